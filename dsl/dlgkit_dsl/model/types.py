"""Slot types, and the Python values that they hold."""

import datetime as dt
import enum
from typing import Any, Final

from attrs import frozen

from dlgkit_dsl.model.source import Node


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
class EnumValue(Node):
    name: str
    """The value in Python, as the author or the table wrote it."""
    synonyms: tuple[str, ...] = ()


@frozen(cache_hash=True)
class ListType:
    choices: tuple[EnumValue, ...]
    """Values from table columns are already among them, each once."""


@frozen(cache_hash=True)
class ManyType:
    choices: tuple[EnumValue, ...]


@frozen
class NumberType:
    low: float | None = None
    high: float | None = None
    whole: bool = False


@frozen
class DateType:
    past: bool = False


@frozen
class TimeType:
    """A range whose `latest` is before its `earliest` runs past midnight."""

    earliest: dt.time | None = None
    latest: dt.time | None = None


@frozen
class YesNoType:
    pass


@frozen
class TextType:
    pass


@frozen
class PatternType:
    regex: str


@frozen
class RowType:
    table: str


SlotType = (
    ListType | ManyType | NumberType | DateType | TimeType | YesNoType | TextType | PatternType | RowType
)
