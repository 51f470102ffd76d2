"""Values to words, by a language's formats. The listener reads back whatever this writes."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property

from dlgkit.nlu.phrases import numbered_in, setting
from dlgkit_dsl.model import types
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import ANY, SlotType, Value


class Display:
    def __init__(self, language: Language) -> None:
        self._language = language

    @cached_property
    def _names(self) -> dict[str, dict[int, str]]:
        """The first word listed for each month and weekday."""
        lists = {name: numbered_in(self._language, name) for name in ("months", "weekdays")}
        return {name: {number: word for word, number in reversed(words)} for name, words in lists.items()}

    def value(self, slot_type: SlotType, value: Value, now: dt.datetime) -> str:
        if isinstance(slot_type, types.ListType | types.ManyType) and isinstance(value, str | list):
            names = [value] if isinstance(value, str) else value
            return self.join([name.replace("_", " ") for name in names])
        if isinstance(slot_type, types.NumberType) and isinstance(value, float) and value % 1:
            # A range from 0.01 is money, which is written 500.50.
            places = max(len(_decimals(each or 0)) for each in (value, slot_type.low, slot_type.high))
            return f"{value:.{places}f}".replace(".", self._phrase("decimal_mark"))
        return self.plain(value, now)

    def plain(self, value: object, now: dt.datetime) -> str:
        match value:
            case bool():
                return self._phrase("value_yes" if value else "value_no")
            case float():
                return f"{value:.{len(_decimals(value))}f}".replace(".", self._phrase("decimal_mark"))
            case dt.datetime():
                return self._phrase(
                    "moment_format", date=self._date(value, now), time=self._time(value.time())
                )
            case dt.date():
                return self._date(value, now)
            case dt.time():
                return self._time(value)
            case list() | tuple():
                return self.join([self.plain(item, now) for item in value])
        return self._phrase("value_any") if value is ANY else str(value)

    def join(self, items: Sequence[str], *, alternatives: bool = False) -> str:
        if len(items) < 2:
            return "".join(items)
        name = "alternatives_format" if alternatives else "list_format"
        return self._phrase(name, items=", ".join(items[:-1]), last=items[-1])

    def sample(self, slot_type: SlotType, now: dt.datetime) -> str | None:
        """Words for some valid value. There are none for text, a pattern or a row."""
        match slot_type:
            case types.ListType(choices) | types.ManyType(choices) if choices:
                return self.value(slot_type, choices[0].name, now)
            case types.NumberType(low, high, whole):
                number = min(max(2, 2 if low is None else low), float("inf") if high is None else high)
                return self.plain(int(number) if whole else number, now)
            case types.DateType(past):
                return self._date(now.date() + dt.timedelta(-2 if past else 2), now)
            case types.TimeType(earliest):
                return self._time(dt.time(14, 30) if earliest is None else earliest)
            case types.YesNoType():
                return self._phrase("value_yes")
        return None

    def _phrase(self, name: str, /, **fields: object) -> str:
        return self._language.phrases[name].format_map(fields)

    def _date(self, date: dt.date, now: dt.datetime) -> str:
        return self._phrase(
            "date_format" if date.year == now.year else "date_format_with_year",
            weekday=self._names["weekdays"].get(date.isoweekday(), ""),
            day=date.day,
            month=self._names["months"].get(date.month, date.month),
            year=date.year,
        )

    def _time(self, time: dt.time) -> str:
        twelve = setting(self._language, "clock_hours", ("12", "24")) == "12"
        return self._phrase(
            "time_format" if time.minute else "whole_hour_format",
            hour=time.hour % 12 or 12 if twelve else f"{time.hour:02}",
            minute=f"{time.minute:02}",
            half=self._phrase("before_noon" if time.hour < 12 else "after_noon") if twelve else "",
        ).strip()


def _decimals(number: float) -> str:
    return f"{number:.9f}".partition(".")[2].rstrip("0")
