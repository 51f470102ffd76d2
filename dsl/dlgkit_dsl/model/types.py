"""Slot types, and the Python values that they hold."""

import datetime as dt
import enum
import math
import re
from typing import Any, Final

from attrs import frozen

from dlgkit_dsl.model.source import Located


class Indifference(enum.Enum):
    ANY = "any"

    def __repr__(self) -> str:
        return "dlgkit.ANY"


ANY: Final = Indifference.ANY
"""The value of a slot with `allow any` once the user has said that they don't mind."""

Row = dict[str, Any]
"""Column to cell. Cells from a file are strings; a hook's are whatever it returned."""

Value = str | int | float | bool | dt.date | dt.time | list[str] | Row | Indifference


@frozen
class EnumValue(Located):
    name: str
    """The value in Python, as the author or the table wrote it."""
    synonyms: tuple[str, ...] = ()


@frozen(cache_hash=True)
class ListType:
    choices: tuple[EnumValue, ...]
    """Values from table columns are already among them, each once."""

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return any(choice.name == value for choice in self.choices)


@frozen(cache_hash=True)
class ManyType:
    choices: tuple[EnumValue, ...]

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, list) and all(map(ListType(self.choices).accepts, value))


@frozen
class NumberType:
    low: float | None = None
    high: float | None = None
    whole: bool = False

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        if isinstance(value, float) and (self.whole or not math.isfinite(value)):
            return False
        return (self.low is None or self.low <= value) and (self.high is None or value <= self.high)


@frozen
class DateType:
    past: bool = False

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        if isinstance(value, dt.datetime) or not isinstance(value, dt.date):
            return False
        return today is None or (value <= today if self.past else value >= today)


@frozen
class TimeType:
    """A range whose `latest` is before its `earliest` runs past midnight."""

    earliest: dt.time | None = None
    latest: dt.time | None = None

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        if not isinstance(value, dt.time):
            return False
        earliest, latest = self.earliest or dt.time.min, self.latest or dt.time.max
        return earliest <= value <= latest if earliest <= latest else not latest < value < earliest


@frozen
class YesNoType:
    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, bool)


@frozen
class TextType:
    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, str)


@frozen
class PatternType:
    regex: str

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, str) and re.fullmatch(self.regex, value) is not None


@frozen
class RowType:
    table: str

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, dict)


SlotType = (
    ListType | ManyType | NumberType | DateType | TimeType | YesNoType | TextType | PatternType | RowType
)
