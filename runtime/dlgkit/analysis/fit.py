"""Fitting the simulated user to logged conversations, by maximum likelihood.

First the logs are boiled down to evidence: each answer, and what later became of each value in it. An answer
can come about in many ways, since a slot that nobody asked for may have been given instead, added, or
misheard into the line. The likelihood sums them all, so an unchecked value counts for just what it shows.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations_with_replacement, product

import numpy as np
from attrs import Factory, define, evolve, frozen

from dlgkit.conversation.logs import Exchange
from dlgkit.engine import codes as c
from dlgkit.learning.estimates import Floats
from dlgkit.learning.evaluation import Z_95
from dlgkit.learning.simulation.user import EVEN_TIERS, RIGHT_TIERS, WRONG_TIERS
from dlgkit_dsl.model.spec import RATES, Spec

# The evidence

MOST_OTHERS = 12
"""An answer with more empty slots than this beside the one asked could have come about in too many ways."""


@frozen(order=True)
class Fate:
    """What became of one value that was heard."""

    status: int
    may_be_right: bool = True
    may_be_wrong: bool = True
    slipped: tuple[str, ...] = ()
    """The style of each echo that passed it."""
    caught: tuple[tuple[str, int], ...] = ()
    """The style of the echo at which the user objected, and how many of its values were wrong."""


@frozen
class SlotAnswer:
    style: str
    others: int
    """The other slots that could have been given."""
    asked: Fate | None
    added: tuple[Fate, ...]


@frozen
class Objection:
    style: str
    wrong: int
    corrected: bool


@define
class Evidence:
    answers: Counter[SlotAnswer] = Factory(Counter)
    objections: Counter[Objection] = Factory(Counter)


def gather(spec: Spec, conversations: Iterable[Iterable[Exchange]]) -> Evidence:
    evidence = Evidence()
    for exchanges in conversations:
        reader = Hindsight(spec)
        for exchange in exchanges:
            reader.read(exchange)
        reader.add_to(evidence)
    return evidence


class Hindsight:
    """Reads one conversation. A value is known by its place in `_fates`, which later turns revise."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._fates: list[Fate] = []
        self._held: dict[str, int] = {}
        self._answers: list[tuple[str, int, int | None, list[int]]] = []
        self._objections: list[tuple[str, list[int], bool]] = []
        self._style = "plain"
        self._refused: Exchange | None = None
        """The read-back whose no has yet to be explained."""

    def read(self, turn: Exchange) -> None:
        for slot in turn.empty:
            self._held.pop(slot, None)
        self._style = (turn.asking and turn.style) or self._style
        refused, self._refused = self._refused, None
        objects = self._objects(turn)
        if objects:
            read = [self._held[slot] for slot in turn.reading if slot in self._held]
            self._objections.append((self._style, read, any(slot in turn.filled for slot in turn.reading)))
            self._blame(turn, turn)
        elif refused and turn.asks_what_to_change:
            self._blame(refused, turn)
        elif turn.answer or turn.asking in turn.filled:
            self._pass(turn)
        for slot, status in turn.filled.items():
            self._held[slot] = len(self._fates)
            self._fates.append(Fate(status))
        if not objects:
            self._note_answer(turn)

    def _objects(self, turn: Exchange) -> bool:
        disputes = any(slot in turn.filled or slot in turn.rejected for slot in turn.reading)
        return disputes or (bool(turn.reading) and turn.answer is False and turn.asking not in turn.filled)

    def _blame(self, read_back: Exchange, turn: Exchange) -> None:
        """What the user changes was wrong, and the rest of what was read back was right."""
        read = read_back.reading
        wrong = [slot for slot in read if slot in turn.filled or slot in turn.rejected or len(read) == 1]
        if not wrong:
            self._refused = read_back
            return
        caught = ((self._style, len(wrong)),) if read_back.asking else ()
        for slot in self._held.keys() & read:
            if slot in wrong:
                self._revise(slot, may_be_right=False, may_be_wrong=True, caught=caught)
            else:
                self._revise(slot, may_be_wrong=False)
        for slot in wrong:
            self._held.pop(slot, None)

    def _pass(self, turn: Exchange) -> None:
        for slot in self._held.keys() & turn.reading:
            if turn.asking:
                self._revise(slot, slipped=(*self._fates[self._held[slot]].slipped, self._style))
            else:
                self._revise(slot, may_be_wrong=False)

    def _revise(self, slot: str, **changes: object) -> None:
        place = self._held[slot]
        self._fates[place] = evolve(self._fates[place], **changes)  # type: ignore[arg-type]

    def _note_answer(self, turn: Exchange) -> None:
        """A digression is no answer, and neither is what the simulated user never garbles."""
        slots = self._spec.slots
        asked = slots.get(turn.asking or "")
        if not (asked and turn.style) or asked.secret or asked.type.yes_no:
            return
        others = [it for it in turn.empty if it != asked.name and it in slots and not slots[it].secret]
        given = {slot: self._held[slot] for slot in (asked.name, *others) if slot in turn.filled}
        tried_to_answer = given or turn.failed or (turn.reading and turn.answer)
        if tried_to_answer and len(others) <= MOST_OTHERS:
            self._answers.append((turn.style, len(others), given.pop(asked.name, None), list(given.values())))

    def add_to(self, evidence: Evidence) -> None:
        fates = self._fates
        for style, others, asked, added in self._answers:
            fate_of_asked = None if asked is None else fates[asked]
            fates_of_added = tuple(sorted(fates[it] for it in added))
            evidence.answers[SlotAnswer(style, others, fate_of_asked, fates_of_added)] += 1
        for style, read, corrected in self._objections:
            wrong = sum(not fates[it].may_be_right for it in read)
            evidence.objections[Objection(style, max(wrong, 1), corrected)] += 1


# Its likelihood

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
        tiers = (RIGHT_TIERS, WRONG_TIERS) if informative else (EVEN_TIERS, EVEN_TIERS)
        tier = min(fate.status, c.HIGH) - c.LOW
        right, wrong = ((low, medium - low, 1 - medium)[tier] for low, medium in tiers)
        for style in fate.slipped:
            wrong *= 1 - rates[self._groups[style]][NOTICES]
        for style, count in fate.caught:
            wrong *= (1 - (1 - rates[self._groups[style]][NOTICES]) ** count) ** (1 / count)
        return right * fate.may_be_right, wrong * fate.may_be_wrong


# The likeliest rates

WIDEST_INTERVAL = 0.1
"""A rate whose interval is wider is not given: the logs hold too little on it."""
DECISIVE = 5.0
"""The lead in log-likelihood that settles whether confidence is informative."""
MOST_STEPS, NUDGE, SETTLED = 100, 1e-5, 1e-3


@frozen
class Estimate:
    value: float
    low: float
    high: float


@frozen
class FittedRates:
    answers: int
    estimates: Mapping[str, Estimate]
    """Those that the logs can show."""


@frozen
class FittedUser:
    overall: FittedRates
    by_style: Mapping[str, FittedRates]
    informative: bool | None


@frozen
class Peak:
    """The likeliest rates, as log-odds, with a row for each group of styles."""

    odds: Floats
    errors: Floats
    height: float

    def estimates(self, group: int) -> dict[str, Estimate]:
        ends = sigmoid(self.odds[group] + np.outer([0, -Z_95, Z_95], self.errors[group]))
        found = {rate: Estimate(*it) for rate, it in zip(RATES, ends.T.tolist(), strict=True)}
        return {rate: it for rate, it in found.items() if it.high - it.low <= WIDEST_INTERVAL}


def fit(spec: Spec, conversations: Iterable[Iterable[Exchange]]) -> FittedUser:
    evidence = gather(spec, conversations)
    answers = dict.fromkeys(spec.styles, 0)
    for answer, count in evidence.answers.items():
        answers[answer.style] = answers.get(answer.style, 0) + count
    styles = [style for style in spec.styles if answers[style]]
    pooled = Likelihood(evidence, defaultdict(int))
    peaks = {informative: climb(pooled, 1, informative) for informative in (True, False)}
    lead = peaks[True].height - peaks[False].height
    # The first row is for styles that the spec no longer has.
    groups = defaultdict(int, {style: row for row, style in enumerate(styles, start=1)})
    apart = climb(Likelihood(evidence, groups), len(styles) + 1, lead > 0)
    overall = peaks[lead > 0].estimates(0)
    is_decided = abs(lead) > DECISIVE and "error" in overall
    return FittedUser(
        FittedRates(evidence.answers.total(), overall),
        {style: FittedRates(answers[style], apart.estimates(groups[style])) for style in styles},
        lead > 0 if is_decided else None,
    )


def sigmoid(odds: Floats) -> Floats:
    rates: Floats = 1 / (1 + np.exp(-odds))
    return rates


def climb(likelihood: Likelihood, groups: int, informative: bool) -> Peak:
    """Newton's method, with the outer product of the scores for the curvature.

    Each rate is also given one success and one failure, so that an unseen one has a wide interval, not none.
    """
    odds = np.zeros(groups * len(RATES))
    counts = np.concatenate([likelihood.counts, np.ones(2 * len(odds))])

    def logs(odds: Floats) -> Floats:
        rates = sigmoid(odds)
        return np.concatenate(
            [likelihood.logs(rates.reshape(groups, -1), informative), np.log([*rates, *1 - rates])]
        )

    for _ in range(MOST_STEPS):
        here = logs(odds)
        scores = np.array([logs(odds + nudge) - here for nudge in NUDGE * np.eye(len(odds))]) / NUDGE
        covariance = np.linalg.inv(scores * counts @ scores.T)
        step = np.clip(covariance @ scores @ counts, -2, 2)
        while np.abs(step).max() > SETTLED and counts @ logs(odds + step) < counts @ here:
            step /= 2
        if np.abs(step).max() <= SETTLED:
            break
        odds = odds + step
    return Peak(
        odds.reshape(groups, -1), np.sqrt(covariance.diagonal()).reshape(groups, -1), float(counts @ here)
    )
