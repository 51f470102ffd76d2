"""Words that could mean two things, so that the bot would have to ask."""

from collections.abc import Hashable

from dlgkit_dsl.diagnostics import Label, Problems
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.subtasks import Subtask
from dlgkit_dsl.model.types import DateType, EnumValue, ListType, ManyType, NumberType, PatternType, TimeType
from dlgkit_dsl.values import spoken


def warn(spec: Spec, problems: Problems) -> None:
    lists = {id(slot.type): slot.type for slot in spec.slots.values()}
    for slot_type in lists.values():
        if isinstance(slot_type, ListType | ManyType):
            _shared_synonyms(slot_type.choices, problems)
    _shared_triggers(spec, problems)
    for root in spec.roots:
        _twin_slots([spec.slots[name] for name in spec.slots_under(root)], problems)


def _shared_synonyms(choices: tuple[EnumValue, ...], problems: Problems) -> None:
    described = [choice for choice in choices if choice.synonyms]
    owners = {spoken(choice.name): choice for choice in choices} if described else {}
    for choice in described:
        for synonym in choice.synonyms:
            if (owner := owners.setdefault(spoken(synonym), choice)) is not choice:
                message = f'"{synonym}" could mean both `{owner.name}` and `{choice.name}`.'
                problems.warn(
                    choice.span, message, "Keep it for one of them.", Label(owner.span, "the other")
                )


def _shared_triggers(spec: Spec, problems: Problems) -> None:
    owners: dict[str, Subtask] = {}
    for subtask in spec.subtasks.values():
        for phrase in subtask.triggers:
            if (owner := owners.setdefault(spoken(phrase), subtask)) is not subtask:
                message = f'"{phrase}" could start both `{owner.name}` and `{subtask.name}`.'
                problems.warn(
                    subtask.span, message, "Keep it for one of them.", Label(owner.span, "the other")
                )


def _twin_slots(slots: list[Slot], problems: Problems) -> None:
    firsts: dict[Hashable, Slot] = {}
    for slot in slots:
        if (values := _values(slot)) is None or slot.secret or not slot.span.path:
            continue
        twin = firsts.setdefault((values, frozenset(map(spoken, slot.cues))), slot)
        if twin is not slot and _overlap(twin, slot):
            message = f"`{twin.name}` and `{slot.name}` take the same values, and no cue tells them apart."
            hint = 'Give each a `cue` of its own, such as "from" and "to", or "_ adults" and "_ children".'
            problems.warn(slot.span, message, hint, Label(twin.span, "the other"))


def _values(slot: Slot) -> Hashable:
    """Equal for slots that a value alone cannot tell apart. None for those filled only when named."""
    match slot.type:
        case ListType(choices) | ManyType(choices):
            return frozenset(choice.name for choice in choices)
        case NumberType():
            return NumberType
        case TimeType():
            return TimeType
    return slot.type if isinstance(slot.type, DateType | PatternType) else None


def _overlap(one: Slot, other: Slot) -> bool:
    match one.type, other.type:
        case NumberType(low, high), NumberType(start, end) if low is not None and start is not None:
            return high is not None and end is not None and low <= end and start <= high
        case TimeType(earliest, latest), TimeType(first, last) if earliest and latest and first and last:
            return latest < earliest or last < first or (earliest <= last and first <= latest)
    return True
