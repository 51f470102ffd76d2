"""What a rule may speak of: all that an SMDP observes and, in a frame, its counts and its focus."""

from collections.abc import Iterator

from attrs import frozen

from dlgkit.engine import codes as c
from dlgkit.engine.observations import evaluate, focus_status
from dlgkit.engine.state import State
from dlgkit.engine.structure import Node
from dlgkit.hierarchy.assembly import CompiledTask
from dlgkit.hierarchy.observations import NO_YES, Observation

Situation = tuple[int, ...]
"""The counts in `COUNTED`, the status of the focus, and then each observed variable."""

COUNTED = {"empty": c.EMPTY, "pending": c.PENDING, "low": c.LOW, "medium": c.MEDIUM, "high": c.HIGH}
NUMBERS = ("none", "one", "two", "three", "four")


@frozen
class Condition:
    """One number of a situation is within a range."""

    feature: int
    low: int
    high: float
    text: str


def situation(state: State, node: Node) -> Situation:
    observed = [min(int(evaluate(state, node, it.program)), it.size - 1) for it in node.variables]
    return (*[state.counts[it] for it in COUNTED.values()], focus_status(state, node), *observed)


def conditions_of(task: CompiledTask, node: Node) -> Iterator[Condition]:
    """The plainest come first, since the first of equals is used."""
    if node.kind == c.FRAME:
        for feature, status in enumerate(COUNTED):
            yield from on_a_count(feature, status, len(node.slots))
        yield from on_a_status(len(COUNTED), "the focus")
    for feature, seen in enumerate(task.observations[node.index], start=len(COUNTED) + 1):
        if seen.values == c.STATUS_NAMES:
            yield from on_a_status(feature, seen.name.removesuffix(".status"))
        elif seen.variable.program[0].code != c.COUNT or len(seen.variable.program) > 1:
            yield from on_a_variable(feature, seen)


def on_a_count(feature: int, status: str, slots: int) -> Iterator[Condition]:
    for count, word in enumerate(NUMBERS[: slots + 1]):
        yield Condition(feature, count, count, f"{word} {status}")
        if 0 < count < slots:
            yield Condition(feature, count, float("inf"), f"{word} or more {status}")
            yield Condition(feature, 0, count, f"at most {word} {status}")


def on_a_status(feature: int, name: str) -> Iterator[Condition]:
    yield Condition(feature, c.LOW, c.HIGH, f"{name} is pending")
    for status, word in enumerate(c.STATUS_NAMES):
        yield Condition(feature, status, status, f"{name} is {word}")


def on_a_variable(feature: int, seen: Observation) -> Iterator[Condition]:
    for number, word in enumerate(seen.values):
        text = f"{'not ' * (not number)}{seen.name}" if seen.values == NO_YES else f"{seen.name} is {word}"
        yield Condition(feature, number, number, text)
        if word.isdigit() and 0 < number < len(seen.values) - 1:
            yield Condition(feature, number, float("inf"), f"{seen.name} is {word} or more")
            yield Condition(feature, 0, number, f"{seen.name} is at most {word}")
