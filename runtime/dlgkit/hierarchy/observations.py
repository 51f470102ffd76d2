"""What each SMDP sees, and so how many states it has."""

from attrs import frozen

from dlgkit.engine import codes as c
from dlgkit.engine.structure import Op, Variable
from dlgkit.hierarchy.outline import Place
from dlgkit.hierarchy.programs import Translator, value_names
from dlgkit_dsl.model.expressions import Expression, Observable, Signal
from dlgkit_dsl.model.subtasks import Frame

COUNT_CAP = 4
DEFAULT_CAPS = {"empty": COUNT_CAP, "low": 2, "medium": 2, "high": COUNT_CAP}
MAX_PARTS_SEEN = 8
"""A subtask that leaves more parts than this in any order learns one ranking of them."""

NO_YES = ("no", "yes")
KEYWORDS = {
    Signal.SLOT_STATUS: "{}.status",
    Signal.FOCUS_STATUS: "focus.status",
    Signal.COUNT: "count({})",
    **dict.fromkeys((Signal.SUBTASK, Signal.PART, Signal.TABLE), "{}"),
}


@frozen
class Observation:
    name: str
    values: tuple[str, ...]
    """What each of its numbers is called."""
    variable: Variable


def observations(place: Place, translator: Translator) -> tuple[Observation, ...]:
    if place.tuning.observe:
        return tuple(it for seen in place.tuning.observe for it in written(seen, place, translator))
    if isinstance(place.part, Frame):
        return by_default(place.part, place, translator)
    if place.subtask.any_order and len(place.children) <= MAX_PARTS_SEEN:
        return tuple(
            named(it.part.name, ("waiting", "done"), Op(c.PART_DONE, it.index)) for it in place.children
        )
    return ()


def by_default(frame: Frame, place: Place, translator: Translator) -> tuple[Observation, ...]:
    counts = [
        named(f"count({name})", numbers(min(cap, len(frame.slots)), len(frame.slots)), Op(c.COUNT, status))
        for status, (name, cap) in enumerate(DEFAULT_CAPS.items())
    ]
    signals = [Signal.TROUBLE, Signal.VOLUNTEERED, *([Signal.PRESENTED] if frame.offer else [])]
    return (*counts, *(it for signal in signals for it in written(Observable(signal), place, translator)))


def written(seen: Expression, place: Place, translator: Translator) -> list[Observation]:
    if isinstance(seen, Observable) and seen.signal is Signal.SLOTS:
        index = translator.outline.slots
        return [named(f"{it}.status", c.STATUS_NAMES, Op(c.FRAME_STATUS, index[it])) for it in place.slots]
    if isinstance(seen, Observable):
        name = KEYWORDS.get(seen.signal, seen.signal.name.lower()).format(seen.subject)
        values = value_names(seen, place) or counted_values(seen.signal, len(place.slots))
    else:
        name, values = f"the condition at {seen.span.line}:{seen.span.column}", NO_YES
    return [named(name, values, *translator.program(seen, place))]


def counted_values(signal: Signal, slots: int) -> tuple[str, ...]:
    if signal is Signal.COUNT:
        return numbers(min(slots, COUNT_CAP), slots)
    highest = {Signal.RETRIES: c.MAX_RETRIES, Signal.TROUBLE: c.MAX_TROUBLE}.get(signal)
    return NO_YES if highest is None else numbers(highest, highest)


def numbers(cap: int, highest: int) -> tuple[str, ...]:
    return (*map(str, range(cap)), f"{cap}+" if cap < highest else str(cap))


def named(name: str, values: tuple[str, ...], *program: Op) -> Observation:
    return Observation(name, values, Variable(program, len(values)))


def describe_row(seen: tuple[Observation, ...], row: int) -> dict[str, str]:
    """The observed state that a table's row stands for."""
    digits = []
    for observation in reversed(seen):
        row, digit = divmod(row, len(observation.values))
        digits.append((observation.name, observation.values[digit]))
    return dict(reversed(digits))
