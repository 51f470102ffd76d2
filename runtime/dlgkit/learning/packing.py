"""Copies a graph of attrs objects into one block of 8-byte words, for the compiled kernel to run on.

An object becomes a pointer to its fields. A sequence becomes a pointer to its length and the address of
its items. An `array` is not copied, so Python sees what the kernel writes to it.
"""

import struct
from array import array
from functools import cache
from typing import Any

import attrs

WORD_SIZE = 8


@cache
def fields_of(cls: type) -> dict[str, Any]:
    """Each field's annotation, in the order that they are laid out."""
    return {field.name: field.type for field in attrs.fields(attrs.resolve_types(cls))}


class Packed:
    def __init__(self, root: object) -> None:
        self._root = root  # keeps the arrays alive, and the ids below unique
        self._words = array("q")
        self._pointers: list[int] = []
        self._places: dict[int, int] = {}
        start = self._place(root, type(root))
        base = self._words.buffer_info()[0]
        for pointer in self._pointers:
            self._words[pointer] = base + WORD_SIZE * self._words[pointer]
        self.address = base + WORD_SIZE * start

    def _reserve(self, words: int) -> int:
        self._words.extend([0] * words)
        return len(self._words) - words

    def _point(self, at: int, to: int) -> None:
        self._words[at] = to
        self._pointers.append(at)

    def _write(self, at: int, value: Any, annotation: Any) -> None:
        if annotation is int or annotation is bool:
            self._words[at] = value
        elif annotation is float:
            (self._words[at],) = struct.unpack("q", struct.pack("d", value))
        else:
            self._point(at, self._place(value, annotation))

    def _place(self, value: Any, annotation: Any) -> int:
        if id(value) not in self._places:
            place = self._object if isinstance(annotation, type) else self._sequence
            self._places[id(value)] = place(value, annotation)
        return self._places[id(value)]

    def _object(self, value: object, cls: type) -> int:
        fields = fields_of(cls)
        start = self._reserve(len(fields))
        for at, (name, annotation) in enumerate(fields.items(), start):
            self._write(at, getattr(value, name), annotation)
        return start

    def _sequence(self, items: Any, annotation: Any) -> int:
        start = self._reserve(2)
        self._words[start] = len(items)
        if isinstance(items, array):
            self._words[start + 1] = items.buffer_info()[0]
            return start
        self._point(start + 1, self._reserve(len(items)))
        for at, item in enumerate(items, start + 2):
            self._write(at, item, annotation.__args__[0])
        return start
