"""How likely the evidence is under the simulated user's rates.

An answer can come about in many ways: a slot that nobody asked for may have been given instead, added, or
misheard into the line. All of them are summed, so an unchecked value counts for just what it shows.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement, product

import numpy as np

from dlgkit.analysis.fit.evidence import MOST_OTHERS, Evidence, Fate
from dlgkit.engine import codes as c
from dlgkit.learning.estimates import Floats
from dlgkit.learning.simulation.user import EVEN_TIERS, RIGHT_TIERS, WRONG_TIERS
from dlgkit_dsl.model.spec import RATES

OBEY, EXTRA, ERROR, CORRECTS, NOTICES = range(len(RATES))

LOST, CLEAN, REPLACED, JOINED = range(4)
"""What happens to a value said. A joined one is kept, and brings a wrong one with it."""
UNFILLED, RIGHT, WRONG = range(3)
OUTCOMES = (MOST_OTHERS + 1, 3, MOST_OTHERS + 1, MOST_OTHERS + 1)
"""By the other empty slots; the state of the one asked; and how many others were filled, and wrongly."""

Way = tuple[tuple[int, int, int, int], float, tuple[int, ...]]
"""Its outcome; its weight; and how often `obey`, `extra` and `error` came true in it, and then did not."""


def ways_to_answer(others: int) -> Iterator[Way]:
    for obeys in (True, False) if others else (True,):
        spare = others - (not obeys)
        for extras, asked in product(range(spare + 1), range(4) if obeys else [None]):
            for lots in combinations_with_replacement(range(4), extras + (not obeys)):
                orders = math.factorial(len(lots)) / math.prod(map(math.factorial, Counter(lots).values()))
                said = [*lots, *([] if asked is None else [asked])]
                garbled = len(said) - said.count(CLEAN)
                powers = (obeys and others > 0, extras, garbled, not obeys, spare - extras, said.count(CLEAN))
                for outcome, chance in outcomes(others, asked, lots):
                    yield outcome, chance * math.comb(spare, extras) * orders / 3**garbled, powers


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
        self.counts = np.array([*evidence.answers.values(), *evidence.objections.values()], float)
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

    def logs(self, rates: Floats, informative: bool) -> Floats:
        """The logarithm of the chance of each distinct answer, and then of each distinct objection."""
        rows = rates.tolist()
        objections = []
        for it in self._objections:
            row = rows[self._groups[it.style]]
            heard = row[CORRECTS] * (1 - (row[ERROR] / 3) ** it.wrong)
            objections.append(heard if it.corrected else 1 - heard)
        chances = np.concatenate([self._answers(rates, informative), objections])
        logs: Floats = np.log(chances + np.finfo(float).tiny)
        return logs

    def _answers(self, rates: Floats, informative: bool) -> Floats:
        rows = rates.tolist()
        right, wrong = np.array([(1, 0), *(self._chances(it, rows, informative) for it in self._fates)]).T
        # The chance of the added values' fates if none of them was wrong, if one was, and so on.
        by_wrong = np.eye(1, MOST_OTHERS + 1).repeat(len(self._added), axis=0)
        for fates in self._added.T:
            by_wrong = by_wrong * right[fates, None] + np.roll(by_wrong, 1, axis=1) * wrong[fates, None]
        answered = self._asked > 0
        asked = np.stack([~answered, right[self._asked] * answered, wrong[self._asked]], axis=1)
        group, others, filled = self._shapes.T
        tables = np.stack([self._table(row[: ERROR + 1]) for row in rates])
        chances: Floats = np.einsum("paw,pa,pw->p", tables[group, others, :, filled], asked, by_wrong)
        return chances

    def _table(self, rates: Floats) -> Floats:
        chances = self._weights * np.exp(self._powers @ np.log([*rates, *(1 - rates)]))
        return np.bincount(self._outcomes, chances, math.prod(OUTCOMES)).astype(float).reshape(OUTCOMES)

    def _chances(self, fate: Fate, rates: list[list[float]], informative: bool) -> tuple[float, float]:
        """Of this fate for a right value, and for a wrong one."""
        right, wrong = (
            (low, medium - low, 1 - medium)[min(fate.status, c.HIGH) - c.LOW]
            for low, medium in ((RIGHT_TIERS, WRONG_TIERS) if informative else (EVEN_TIERS, EVEN_TIERS))
        )
        for style in fate.slipped:
            wrong *= 1 - rates[self._groups[style]][NOTICES]
        for style, count in fate.caught:
            wrong *= (1 - (1 - rates[self._groups[style]][NOTICES]) ** count) ** (1 / count)
        return right * fate.may_be_right, wrong * fate.may_be_wrong
