"""A small belief for each slot: the values that it may have, and how likely each is.

Each turn's hypotheses take their own probability, and what they leave goes to what was believed before. So a
value that is heard twice becomes surer, a sure value replaces any other, and a faint one replaces only a
doubtful one. A slot with no belief of its own is as sure of its value as its status says.
"""

from collections.abc import Iterable

from dlgkit.hierarchy import Status
from dlgkit_dsl.model.types import Value

MEDIUM_FROM = 0.5
HIGH_FROM = 0.8
SURE = 0.9
BY_STATUS = {Status.LOW: 0.3, Status.MEDIUM: 0.65, Status.HIGH: SURE, Status.CONFIRMED: 1.0}

MOST_VALUES = 4
FAINTEST = 0.02

Belief = list[tuple[Value, float]]
"""A list, since a row has no hash."""


def status_of(confidence: float) -> Status:
    if confidence >= HIGH_FROM:
        return Status.HIGH
    return Status.MEDIUM if confidence >= MEDIUM_FROM else Status.LOW


def weight_of(belief: Belief, value: Value | None) -> float:
    return sum(weight for other, weight in belief if other == value)


def without(belief: Belief, values: Iterable[Value | None]) -> Belief:
    gone = list(values)
    return [(value, weight) for value, weight in belief if value not in gone]


def updated(before: Belief, heard: Belief) -> Belief:
    """The likeliest first. Of two that tie, the one just heard leads."""
    heard = [(value, min(weight, 1.0) if weight > 0 else 0.0) for value, weight in heard]
    total = max(sum(weight for _, weight in heard), 1.0)
    evidence = [(value, weight / total) for value, weight in heard]
    left = 1 - sum(weight for _, weight in evidence)
    evidence += [(value, left * weight) for value, weight in before]
    after: Belief = []
    for value, _ in evidence:
        if all(value != known for known, _ in after):
            after.append((value, round(weight_of(evidence, value), 4)))
    return sorted(after, key=lambda pair: -pair[1])


def worth_keeping(belief: Belief, held: Value) -> Belief:
    """Nothing, if it says no more than that the value held is sure."""
    kept = [pair for place, pair in enumerate(belief) if pair[0] == held or _is_a_rival(place, pair[1])]
    return [] if len(kept) == 1 and kept[0][1] >= SURE else kept


def _is_a_rival(place: int, weight: float) -> bool:
    return place < MOST_VALUES and weight >= FAINTEST
