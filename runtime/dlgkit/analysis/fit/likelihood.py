"""How likely the evidence is, for given rates.

An answer can come about in many ways, since a slot that nobody asked for may have been given instead, added,
or misheard into the line. The likelihood sums them all, so an unchecked value counts for just what it shows.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement, product

import numpy as np

from dlgkit.analysis.fit.evidence import MOST_OTHERS, Evidence, Fate
from dlgkit.engine import codes as c
from dlgkit.learning.estimates import Floats
from dlgkit_dsl.model import rates as named

Rates = Mapping[str, float]

LOST, CLEAN, REPLACED, JOINED = range(4)
"""What happens to a value said. A joined one is kept, and brings a wrong one with it."""
UNFILLED, RIGHT, WRONG = range(3)
OUTCOMES = (MOST_OTHERS + 1, 3, MOST_OTHERS + 1, MOST_OTHERS + 1)
"""By the other empty slots; the state of the one asked; and how many others were filled, and wrongly."""

Way = tuple[tuple[int, int, int, int], float, tuple[int, ...]]
"""Its outcome; its weight; and how often `obey`, `extra` and `error` came true in it, how often they did
not, and how often each kind of error was made."""


def ways_to_answer(others: int) -> Iterator[Way]:
    for obeys in (True, False) if others else (True,):
        spare = others - (not obeys)
        for extras, asked in product(range(spare + 1), range(4) if obeys else [None]):
            for lots in combinations_with_replacement(range(4), extras + (not obeys)):
                orders = math.factorial(len(lots)) / math.prod(map(math.factorial, Counter(lots).values()))
                said = [*lots, *([] if asked is None else [asked])]
                garbled = len(said) - said.count(CLEAN)
                powers = (obeys and others > 0, extras, garbled, not obeys, spare - extras, said.count(CLEAN))
                kinds = tuple(said.count(kind) for kind in (LOST, REPLACED, JOINED))
                for outcome, chance in outcomes(others, asked, lots):
                    yield outcome, chance * math.comb(spare, extras) * orders, powers + kinds


def outcomes(
    others: int, asked: int | None, lots: tuple[int, ...]
) -> Iterator[tuple[tuple[int, int, int, int], float]]:
    """Wrong values are inserted in slots that were not said, which may include the one asked."""
    unsaid = others - len(lots) + (asked is None)
    inserted = min(lots.count(JOINED) + (asked == JOINED), unsaid)
    filled, wrong = len(lots) - lots.count(LOST) + inserted, lots.count(REPLACED) + inserted
    if asked is not None:
        yield (others, {LOST: UNFILLED, REPLACED: WRONG}.get(asked, RIGHT), filled, wrong), 1.0
        return
    if inserted:
        yield (others, WRONG, filled - 1, wrong - 1), inserted / unsaid
    if inserted < unsaid:
        yield (others, UNFILLED, filled, wrong), 1 - inserted / unsaid


class Likelihood:
    """`groups` says which row of rates each style has."""

    def __init__(self, evidence: Evidence, groups: Mapping[str, int]) -> None:
        self._groups, answers = groups, list(evidence.answers)
        self._objections = list(evidence.objections)
        self._corrections = list(evidence.corrections)
        tallies = (evidence.answers, evidence.objections, evidence.corrections)
        verdicts = (evidence.unheard, evidence.yeses + evidence.noes, evidence.withdrawn, evidence.yeses)
        self.counts = np.array([*(count for tally in tallies for count in tally.values()), *verdicts], float)
        ways = [way for others in {0, *(it.others for it in answers)} for way in ways_to_answer(others)]
        self._outcomes = np.ravel_multi_index(tuple(np.array([it[0] for it in ways]).T), OUTCOMES)
        # Which of the filled slots are the wrong ones is known, or summed over, later.
        self._weights = np.array([weight / math.comb(*outcome[2:]) for outcome, weight, _ in ways])
        self._powers = np.array([it[2] for it in ways], float)
        self._fates = list({fate: None for it in answers for fate in (it.asked, *it.added) if fate})
        places = {fate: place for place, fate in enumerate([None, *self._fates])}
        self._shapes = np.array(
            [(groups[it.style], it.others, len(it.added)) for it in answers], int
        ).reshape(-1, 3)
        self._asked = np.array([places[it.asked] for it in answers], int)
        self._added = np.zeros((len(answers), self._shapes[:, 2].max(initial=0)), int)
        for row, answer in zip(self._added, answers, strict=True):
            row[: len(answer.added)] = [places[fate] for fate in answer.added]

    def logs(self, rates: Sequence[Rates]) -> Floats:
        """The logarithm of the chance of each thing in `counts`."""
        others = []
        for it in self._objections:
            corrected = correcting(rates[self._groups[it.style]], it.wrong)
            others.append(corrected if it.corrected else 1 - corrected)
        for style, fate in self._corrections:
            rate = rates[self._groups[style]]
            right, wrong = self._chances(fate, rates)
            replaced = rate["error"] * rate["replaced"] / (1 - rate["error"] * rate["lost"])
            others.append(right * (1 - replaced) + wrong * replaced)
        lost, flipped = rates[0]["yesno_lost"], rates[0]["yesno_flipped"]
        chances = np.concatenate([self._answers(rates), others, [lost, 1 - lost, flipped, 1 - flipped]])
        logs: Floats = np.log(chances + np.finfo(float).tiny)
        return logs

    def _answers(self, rates: Sequence[Rates]) -> Floats:
        right, wrong = np.array([(1, 0), *(self._chances(it, rates) for it in self._fates)]).T
        # The chance of the added values' fates if none of them was wrong, if one was, and so on.
        by_wrong = np.eye(1, MOST_OTHERS + 1).repeat(len(self._added), axis=0)
        for fates in self._added.T:
            by_wrong = by_wrong * right[fates, None] + np.roll(by_wrong, 1, axis=1) * wrong[fates, None]
        answered = self._asked > 0
        asked = np.stack([~answered, right[self._asked] * answered, wrong[self._asked]], axis=1)
        group, others, filled = self._shapes.T
        tables = np.stack([self._table(rate) for rate in rates])
        chances: Floats = np.einsum("paw,pa,pw->p", tables[group, others, :, filled], asked, by_wrong)
        return chances

    def _table(self, rate: Rates) -> Floats:
        choices = np.array([rate["obey"], rate["extra"], rate["error"]])
        logs = np.log([*choices, *(1 - choices), *(rate[kind] for kind in named.ERRORS)])
        chances = self._weights * np.exp(self._powers @ logs)
        return np.bincount(self._outcomes, chances, math.prod(OUTCOMES)).astype(float).reshape(OUTCOMES)

    def _chances(self, fate: Fate, rates: Sequence[Rates]) -> tuple[float, float]:
        """Of this fate for a right value, and for a wrong one."""
        tier = min(fate.status, c.HIGH) - c.LOW
        right, wrong = rates[0][named.RIGHT[tier]], rates[0][named.WRONG[tier]]
        for style in fate.slipped:
            wrong *= 1 - rates[self._groups[style]]["notices"]
        for style, count in fate.caught:
            wrong *= (1 - (1 - rates[self._groups[style]]["notices"]) ** count) ** (1 / count)
        for style in fate.denied:
            right *= rates[0]["yesno_flipped"]
            wrong *= 1 - correcting(rates[self._groups[style]], 1)
        return right * fate.may_be_right, wrong * fate.may_be_wrong


def correcting(rate: Rates, wrong: int) -> float:
    """The chance that an objection to this many values comes with a new one, if it is heard at all."""
    corrects, all_lost = rate["corrects"], (rate["error"] * rate["lost"]) ** wrong
    return corrects * (1 - all_lost) / (1 - (1 - corrects) * rate["yesno_lost"])
