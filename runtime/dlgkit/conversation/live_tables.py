"""What a bot keeps of the tables that hooks give: their rows, and the lists that follow them."""

import threading
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from attrs import evolve

from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import EnumValue, ListType, ManyType, SlotType
from dlgkit_dsl.values import spoken

T = TypeVar("T")


class Cache(Generic[T]):
    """Keeps what was used last, up to a total size. Safe in many threads."""

    def __init__(self, capacity: int, size: Callable[[T], int]) -> None:
        self._room, self._size = capacity, size
        self._items: dict[str | None, T] = {}
        self._lock = threading.Lock()

    def get(self, key: str | None) -> T | None:
        with self._lock:
            if (item := self._items.pop(key, None)) is not None:
                self._items[key] = item
            return item

    def put(self, key: str, item: T) -> None:
        with self._lock:
            if key not in self._items:
                self._items[key] = item
                self._room -= self._size(item)
            while self._room < 0:
                self._room += self._size(self._items.pop(next(iter(self._items))))


def following(spec: Spec, kind: SlotType, live: Mapping[tuple[str, str], list[str]]) -> SlotType:
    """The list with live values in place of its files'. The spec's own values and synonyms stay."""
    assert isinstance(kind, ListType | ManyType)
    known = {spoken(choice.name): choice for choice in kind.choices}
    choices = dict(known)
    for table, column in (it for it in kind.columns if it in live):
        for row in spec.tables[table].rows:
            choices.pop(spoken(row[column]), None)
    for source in kind.columns:
        table, column = source
        cells = live[source] if source in live else [row[column] for row in spec.tables[table].rows]
        for cell in cells:
            if (key := spoken(cell)) and key not in choices:
                choices[key] = EnumValue(cell, known[key].synonyms if key in known else ())
    return evolve(kind, choices=tuple(choices.values()))
