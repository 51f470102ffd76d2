"""Slot types: all that is true of one in any human language, and the Python values that they hold.

Other code asks a type a question (`.many`, `.accepts(value)`), and does not test its class. What
needs a language, such as finding a value in an utterance or showing it, is in `dlgkit.slot_types`.
"""

import datetime as dt
import enum
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar, Final, NamedTuple, Self

from attrs import field, frozen

from dlgkit_dsl.model.source import Located
from dlgkit_dsl.patterns import matches

if TYPE_CHECKING:
    from random import Random

    from dlgkit_dsl.model.spec import Table

SOME_DAY = dt.date(2030, 1, 1)
"""The day around which sample dates lie."""
SOME_TEXT = "…"
"""Stands for all the strings that no condition names."""

_MINUTES_A_DAY = 24 * 60
_STEPS_ALONG_A_SCALE = 200
_MOST_CHOICES_COMBINED = 6


class Indifference(enum.Enum):
    ANY = "any"

    def __repr__(self) -> str:
        return "dlgkit.ANY"


ANY: Final = Indifference.ANY
"""The value of a slot with `allow any` once the user has said that they don't mind."""

Row = dict[str, Any]
"""Column to cell. Cells from a file are strings; a hook's are whatever it returned."""

Value = str | int | float | Decimal | bool | dt.date | dt.time | list[Any] | Row | Indifference
"""A list holds a `many`'s strings, or an order's items."""
Tables = Mapping[str, "Table"]


@frozen
class EnumValue(Located):
    name: str
    """The value in Python, as the author or the table wrote it."""
    synonyms: tuple[str, ...] = ()


class CellFormat(NamedTuple):
    """What a table's cell is read as, to be compared with a slot, and how to write one."""

    python_type: type
    example: str


class SlotType(ABC):
    """The defaults suit a type whose values are strings of no fixed list.

    A landmark is a constant that the spec's conditions compare a slot with. Sample values fall on
    both sides of it, so that training and the verifier meet each branch.
    """

    __slots__ = ()

    noun: ClassVar[str] = "text"
    """What an error calls it. Two types with one noun can be compared."""
    literal_hint: ClassVar[str] = "Put it in double quotes."
    """For an author who wrote a value of another type."""
    cell_format: ClassVar[CellFormat | None] = None
    """None where a cell is compared as text."""
    many: ClassVar[bool] = False
    """Whether a value is a list."""
    ordered: ClassVar[bool] = False
    """Whether `<` and `>` apply."""
    yes_no: ClassVar[bool] = False
    """Whether a bare yes or no answers its question."""
    free_text: ClassVar[bool] = False
    """Whether any words at all can be a value."""

    @property
    def choices(self) -> tuple[EnumValue, ...]:
        """The values that the spec lists, if it does."""
        return ()

    @property
    def table(self) -> str | None:
        """The table whose rows are the values, if there is one."""
        return None

    @property
    def counts(self) -> bool:
        """Whether the values are whole numbers."""
        return False

    @abstractmethod
    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        """Whether a Python value is of this type and in its range. Without `today`, any date will do."""

    def from_constant(self, value: Value) -> Value:
        """A value as the spec writes it, in the form that a slot holds."""
        return value

    def out_of_range(self, value: object) -> bool:
        """Whether a constant is of the right sort, yet no value can equal it."""
        return False

    @property
    def family(self) -> Hashable | None:
        """Equal for types whose values look alike. None for one that is filled only when it is named."""
        return None

    def overlaps(self, other: Self) -> bool:
        """Whether it shares a value with another type of its family."""
        return True

    def draw(self, random: "Random", landmark: Value | None, tables: Tables) -> Value:
        """A value that a simulated user might want."""
        return landmark if landmark is not None and random.random() < 0.5 else ""

    def spread(self, landmarks: Sequence[Any], tables: Tables) -> Sequence[Value]:
        """Values from all over the type, with those at and beside each landmark."""
        return [SOME_TEXT, *landmarks]


# Lists


@frozen(cache_hash=True)
class ListType(SlotType):
    choices: tuple[EnumValue, ...]
    """Values from table columns are already among them, each once."""
    columns: tuple[tuple[str, str], ...] = field(default=(), eq=False, repr=False)
    """Those columns, each after its table."""

    noun = "one of a list"

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return any(choice.name == value for choice in self.choices)

    @property
    def family(self) -> Hashable:
        return frozenset(choice.name for choice in self.choices)

    def draw(self, random: "Random", landmark: Value | None, tables: Tables) -> Value:
        return random.choice(self.choices).name

    def spread(self, landmarks: Sequence[Any], tables: Tables) -> Sequence[Value]:
        return [choice.name for choice in self.choices]


@frozen(cache_hash=True)
class ManyType(SlotType):
    choices: tuple[EnumValue, ...]
    columns: tuple[tuple[str, str], ...] = field(default=(), eq=False, repr=False)

    noun = "several of a list"
    many = True

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, list) and all(map(ListType(self.choices).accepts, value))

    def from_constant(self, value: Value) -> Value:
        return [value] if isinstance(value, str) else value

    @property
    def family(self) -> Hashable:
        return ListType(self.choices).family

    def draw(self, random: "Random", landmark: Value | None, tables: Tables) -> Value:
        count = min(len(self.choices), random.randint(1, 2))
        return [choice.name for choice in random.sample(self.choices, count)]

    def spread(self, landmarks: Sequence[Any], tables: Tables) -> Sequence[Value]:
        alone = [[choice.name] for choice in self.choices]
        named = list(dict.fromkeys(landmarks))[:_MOST_CHOICES_COMBINED]
        together = [list(group) for size in range(2, len(named) + 1) for group in combinations(named, size)]
        return [*alone, *together]


# Orders


@frozen
class Item(Located):
    """A kind of line in an order."""

    name: str
    slots: tuple[str, ...]
    synonyms: tuple[str, ...] = ()


def item_task(kind: str) -> str:
    """The name of the task that finishes an item of this kind. No author's subtask can have it."""
    return f"item {kind}"


@frozen
class OrderType(SlotType):
    """`many ITEM | ITEM`. A value is a list of dicts, each with its kind's slots, and its kind at `KIND`."""

    items: tuple[Item, ...]

    KIND: ClassVar[str] = "item"
    MOST_ITEMS: ClassVar[int] = 100
    noun = "an order"
    literal_hint = "An order can only be `nothing`. To test what is in it, give it to a `look`."

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        """An item may be unfinished. Each of its values is for its own slot to judge."""
        return isinstance(value, list) and len(value) <= self.MOST_ITEMS and all(map(self._is_item, value))

    def _is_item(self, record: object) -> bool:
        return isinstance(record, dict) and any(
            record.get(self.KIND) == item.name and record.keys() <= {self.KIND, *item.slots}
            for item in self.items
        )

    def draw(self, random: "Random", landmark: Value | None, tables: Tables) -> Value:
        return [{self.KIND: item.name} for item in random.choices(self.items, k=random.randint(1, 3))]

    def spread(self, landmarks: Sequence[Any], tables: Tables) -> Sequence[Value]:
        return [[{self.KIND: item.name}] for item in self.items]


# Scales


class Scale(SlotType):
    """A type whose values lie in order."""

    __slots__ = ()

    ordered = True

    @property
    @abstractmethod
    def ends(self) -> tuple[Value, ...]:
        """The ends of its range, or any value where it has none."""

    @abstractmethod
    def at(self, fraction: float, landmark: object) -> Value:
        """The value this far along the range. With no range, it is near the landmark."""

    @abstractmethod
    def around(self, landmark: object) -> Sequence[Value]:
        """A landmark with a step to either side, in range or not. Nothing if it is of another sort."""

    def closest_to(self, landmark: object) -> Sequence[Value]:
        """Like `around`, with steps so small that no other landmark lies within one."""
        return self.around(landmark)

    def draw(self, random: "Random", landmark: Value | None, tables: Tables) -> Value:
        return self.at(random.random(), landmark)

    def spread(self, landmarks: Sequence[Any], tables: Tables) -> Sequence[Value]:
        fractions = [step / _STEPS_ALONG_A_SCALE for step in range(_STEPS_ALONG_A_SCALE)] + [1 - 1e-12]
        along: list[Any] = [self.at(part, landmark) for landmark in landmarks or [None] for part in fractions]
        along = [round(value, 2) if isinstance(value, float) else value for value in along]
        lowest, highest = min(along), max(along)
        near: list[Any] = [value for landmark in landmarks for value in self.around(landmark)]
        return sorted(
            {*along, *(value for value in near if lowest <= value <= highest and self.accepts(value))}
        )


@frozen
class NumberType(Scale):
    low: float | None = None
    high: float | None = None
    whole: bool = False

    noun = "a number"
    literal_hint = "Write digits, as in 12 or 4.5."
    cell_format = CellFormat(float, "12.5")

    @property
    def counts(self) -> bool:
        return self.whole

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        if isinstance(value, float) and (self.whole or not math.isfinite(value)):
            return False
        return not self.out_of_range(value)

    def out_of_range(self, value: object) -> bool:
        if not isinstance(value, int | float):
            return False
        too_low = self.low is not None and value < self.low
        too_high = self.high is not None and value > self.high
        return too_low or too_high or (self.whole and value % 1 != 0)

    def fit(self, number: float) -> int | float | None:
        """A number as the int or float that the slot holds. None if it is out of range."""
        if self.out_of_range(number):
            return None
        if self.whole:
            return int(number)
        return number if self.low is None else float(number)

    @property
    def family(self) -> Hashable:
        return NumberType

    def overlaps(self, other: Self) -> bool:
        if self.low is None or self.high is None or other.low is None or other.high is None:
            return True
        return self.low <= other.high and other.low <= self.high

    @property
    def ends(self) -> tuple[float, float]:
        return self.low or 0, self.high or 0

    def at(self, fraction: float, landmark: object) -> Value:
        low = self.low or 0
        middle = landmark if isinstance(landmark, int | float) else 5
        high = low + 2 * middle if self.high is None else self.high
        return int(low + fraction * (high - low + 1)) if self.whole else low + fraction * (high - low)

    def around(self, landmark: object) -> Sequence[Value]:
        if not isinstance(landmark, int | float):
            return []
        middle = int(landmark) if self.whole else landmark
        return [middle - 1, middle, middle + 1]

    def closest_to(self, landmark: object) -> Sequence[Value]:
        if self.whole or not isinstance(landmark, int | float):
            return self.around(landmark)
        return [landmark - 1e-6, landmark, landmark + 1e-6]


@frozen
class MoneyType(Scale):
    currency: str
    """Three capital letters, from ISO 4217."""
    low: Decimal | None = None
    high: Decimal | None = None

    noun = NumberType.noun
    literal_hint = "Write digits with no currency sign, as in 12 or 4.50."
    cell_format = NumberType.cell_format

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, Decimal) and value.is_finite() and not self.out_of_range(value)

    def from_constant(self, value: Value) -> Value:
        return _decimal(value) if isinstance(value, int | float) else value

    def out_of_range(self, value: object) -> bool:
        """With no range, an amount is zero or more."""
        if not isinstance(value, int | float | Decimal):
            return False
        return _decimal(value) < (self.low or 0) or (self.high is not None and _decimal(value) > self.high)

    @property
    def family(self) -> Hashable:
        return MoneyType, self.currency

    def overlaps(self, other: Self) -> bool:
        return not self.out_of_range(other.ends[0]) or not other.out_of_range(self.ends[0])

    @property
    def ends(self) -> tuple[Decimal, Decimal]:
        return self.low or _decimal(0), self.high or _decimal(0)

    def at(self, fraction: float, landmark: object) -> Value:
        low = self.ends[0]
        middle = landmark if isinstance(landmark, int | float | Decimal) else 50
        high = low + 2 * _decimal(middle) if self.high is None else self.high
        return low + round(_decimal(fraction) * (high - low), 2)

    def around(self, landmark: object) -> Sequence[Value]:
        if not isinstance(landmark, int | float | Decimal):
            return []
        return [_decimal(landmark) + _decimal(step) for step in (-0.01, 0, 0.01)]


def _decimal(number: float | Decimal) -> Decimal:
    """By way of its digits, so that 0.1 is exact."""
    return Decimal(str(number))


@frozen
class DateType(Scale):
    past: bool = False

    noun = "a date"
    literal_hint = "Write it as year-month-day, as in 2030-12-25."
    cell_format = CellFormat(dt.date, "2030-12-25")

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        if isinstance(value, dt.datetime) or not isinstance(value, dt.date):
            return False
        return today is None or (value <= today if self.past else value >= today)

    @property
    def family(self) -> Hashable:
        return self

    @property
    def ends(self) -> tuple[Value, ...]:
        return (dt.date.max,)

    def at(self, fraction: float, landmark: object) -> Value:
        """Within a week of the landmark."""
        middle = landmark if isinstance(landmark, dt.date) else SOME_DAY
        return day_at(middle.toordinal() + int(fraction * 15) - 7)

    def around(self, landmark: object) -> Sequence[Value]:
        if not isinstance(landmark, dt.date):
            return []
        return [day_at(landmark.toordinal() + step) for step in (-1, 0, 1)]


def day_at(ordinal: int) -> dt.date:
    """The nearest day that is on the calendar."""
    return dt.date.fromordinal(min(max(ordinal, 1), dt.date.max.toordinal()))


@frozen
class TimeType(Scale):
    """A range whose `latest` is before its `earliest` runs past midnight."""

    earliest: dt.time | None = None
    latest: dt.time | None = None

    noun = "a time"
    literal_hint = "Write it on the 24-hour clock, as in 19:30."
    cell_format = CellFormat(dt.time, "19:30")

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        if not isinstance(value, dt.time):
            return False
        first, last = self.ends
        return first <= value <= last if first <= last else not last < value < first

    def out_of_range(self, value: object) -> bool:
        return isinstance(value, dt.time) and not self.accepts(value)

    @property
    def family(self) -> Hashable:
        return TimeType

    def overlaps(self, other: Self) -> bool:
        return self.accepts(other.ends[0]) or other.accepts(self.ends[0])

    @property
    def ends(self) -> tuple[dt.time, dt.time]:
        return self.earliest or dt.time.min, self.latest or dt.time.max

    def at(self, fraction: float, landmark: object) -> Value:
        """A whole number of half hours from the start."""
        first, last = map(minutes_of, self.ends)
        half_hours = (last - first) % _MINUTES_A_DAY // 30 + 1
        return time_at(first + int(fraction * half_hours) * 30)

    def around(self, landmark: object) -> Sequence[Value]:
        if not isinstance(landmark, dt.time):
            return []
        return [time_at(minutes_of(landmark) + step) for step in (-1, 0, 1)]


def minutes_of(time: dt.time) -> int:
    """Since midnight."""
    return time.hour * 60 + time.minute


def time_at(minutes: int) -> dt.time:
    """What the clock shows this long after any midnight."""
    return dt.time(*divmod(minutes % _MINUTES_A_DAY, 60))


# Contact details. Only their form is known here: their handlers say what is really one.


@frozen
class Contact(SlotType):
    form: ClassVar[str]
    sample: ClassVar[str]

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, str) and re.fullmatch(self.form, value, re.DOTALL) is not None

    @property
    def family(self) -> Hashable:
        return self

    def draw(self, random: "Random", landmark: Value | None, tables: Tables) -> Value:
        return landmark if landmark is not None and random.random() < 0.5 else self.sample

    def spread(self, landmarks: Sequence[Any], tables: Tables) -> Sequence[Value]:
        return [self.sample, *landmarks]


class NameType(Contact):
    form = r"(?=.*[^\W\d_])[^\d@]+"
    sample = "Kim Lee"


class AddressType(Contact):
    form = r"(?=.*[^\W\d_]).+"
    sample = "4 Mill Lane"


class EmailType(Contact):
    form = r"[^\s@]+@[^\s@.]+(\.[^\s@.]+)+"
    sample = "kim@example.com"


class PhoneType(Contact):
    """A value is in E.164."""

    form = r"\+[1-9][0-9]{5,14}"
    sample = "+442079460123"


# The rest


@frozen
class YesNoType(SlotType):
    noun = "yes or no"
    literal_hint = "Write `yes` or `no`."
    cell_format = CellFormat(bool, "yes")
    yes_no = True

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, bool)

    def draw(self, random: "Random", landmark: Value | None, tables: Tables) -> Value:
        return random.random() < 0.5

    def spread(self, landmarks: Sequence[Any], tables: Tables) -> Sequence[Value]:
        return [True, False]


@frozen
class TextType(SlotType):
    free_text = True

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, str)


@frozen
class PatternType(SlotType):
    regex: str

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, str) and matches(self.regex, value)

    @property
    def family(self) -> Hashable:
        return self


@frozen
class RowType(SlotType):
    table: str

    noun = "a row"
    literal_hint = "Compare one of its columns, as in `row.column is VALUE`."

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return isinstance(value, dict)

    def draw(self, random: "Random", landmark: Value | None, tables: Tables) -> Value:
        return random.choice(self.spread((), tables))

    def spread(self, landmarks: Sequence[Any], tables: Tables) -> Sequence[Value]:
        return tables[self.table].rows or [{}]


_BY_PYTHON_TYPE: dict[type, SlotType] = {
    bool: YesNoType(),  # before int, since it is one too
    int: NumberType(),
    float: NumberType(),
    dt.date: DateType(),
    dt.time: TimeType(),
    object: TextType(),
}


def type_of(value: object) -> SlotType:
    """The type of a value that belongs to no slot: a constant, a cell or a hook's result."""
    return next(found for python_type, found in _BY_PYTHON_TYPE.items() if isinstance(value, python_type))
