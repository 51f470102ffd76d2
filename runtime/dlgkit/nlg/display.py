"""Values to words, each by the handler of its type."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from dlgkit.slot_types import TypeHandler, handler_class
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import ANY, SlotType, type_of


class Display:
    def __init__(self, language: Language, region: str | None = None) -> None:
        self._language, self._region = language, region
        # By identity, since long lists are slow to compare. A handler keeps its type alive.
        self._handlers: dict[int, TypeHandler[Any]] = {}

    def handler(self, slot_type: SlotType) -> TypeHandler[Any]:
        if id(slot_type) not in self._handlers:
            handler = handler_class(type(slot_type))
            self._handlers[id(slot_type)] = handler(slot_type, self._language, self._region)
        return self._handlers[id(slot_type)]

    def value(self, slot_type: SlotType, value: object, now: dt.datetime) -> str:
        if value is ANY:
            return self._phrase("value_any")
        items = value if isinstance(value, list) else [value]
        return self.join([self.word(self.handler(slot_type), item, now) for item in items])

    def word(self, handler: TypeHandler[Any], value: object, now: dt.datetime) -> str:
        return handler.show(value, now)

    def plain(self, value: object, now: dt.datetime) -> str:
        """A cell or a hook's result, which has no type but its Python class."""
        if isinstance(value, dt.datetime):
            date, time = self.plain(value.date(), now), self.plain(value.time(), now)
            return self._phrase("moment_format", date=date, time=time)
        if isinstance(value, list | tuple):
            return self.join([self.plain(item, now) for item in value])
        if isinstance(value, Decimal) and value.is_finite():  # nearly always a price: 13.50, and never 13.5
            places = max(2, -int(value.as_tuple().exponent)) if "." in f"{value:f}" else 0
            marks = ",." if self._phrase("decimal_mark") == "." else ".,"
            return f"{value:,.{places}f}".translate(str.maketrans(",.", marks))
        return self.value(type_of(value), value, now)

    def join(self, items: Sequence[str], *, alternatives: bool = False) -> str:
        if len(items) < 2:
            return "".join(items)
        name = "alternatives_format" if alternatives else "list_format"
        return self._phrase(name, items=", ".join(items[:-1]), last=items[-1])

    def _phrase(self, name: str, /, **fields: object) -> str:
        return self._language.phrases[name].format_map(fields)
