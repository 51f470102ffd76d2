"""Whether a value may be a slot's: by its type, and by the spec's `check`s."""

import datetime as dt
import math
import re
from collections.abc import Iterator, Mapping, Sequence

from dlgkit.nlg.wording import Results
from dlgkit_dsl.model import types
from dlgkit_dsl.model.spec import Check, Slot, Spec
from dlgkit_dsl.model.types import ANY, Value
from dlgkit_dsl.values import holds, slots_in


def fits(slot: Slot, value: object, today: dt.date | None = None) -> bool:
    """For values that did not come from our own listener. Without `today`, any date will do."""
    if value is ANY:
        return slot.allow_any
    match slot.type, value:
        case types.ListType(choices), str():
            return any(choice.name == value for choice in choices)
        case types.ManyType(choices), list():
            return all(any(choice.name == item for choice in choices) for item in value)
        case types.NumberType(low, high, whole), int() | float() if not isinstance(value, bool):
            in_range = (low is None or low <= value) and (high is None or value <= high)
            return in_range and (isinstance(value, int) or (not whole and math.isfinite(value)))
        case types.DateType(past), dt.date() if not isinstance(value, dt.datetime):
            return today is None or (value <= today if past else value >= today)
        case types.TimeType() as kind, dt.time():
            return kind.accepts(value)
        case types.PatternType(regex), str():
            return re.fullmatch(regex, value) is not None
        case (types.YesNoType(), bool()) | (types.TextType(), str()) | (types.RowType(), dict()):
            return True
    return False


def broken_checks(
    spec: Spec, values: Mapping[str, Value], results: Results
) -> Iterator[tuple[Check, Sequence[str]]]:
    """Each check that fails, with its slots. One waits while a slot is empty, and "any" breaks none."""
    for check in spec.checks:
        slots = slots_in(check.condition)
        if all(values.get(slot, ANY) is not ANY for slot in slots) and not holds(
            check.condition, values, results
        ):
            yield check, slots
