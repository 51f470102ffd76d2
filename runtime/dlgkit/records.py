"""attrs objects as JSON, and back.

A record is written as its class's name and the fields that differ from their defaults. So the names of
a `@record` and of its fields are part of a stored format: a new field needs a default, and a rename
needs a migration. Only classes that are registered here are ever built from a file.
"""

import datetime as dt
import decimal
import hashlib
import json
import typing
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar

import attrs

from dlgkit_dsl.model.types import ANY

C = TypeVar("C", bound=type)
TAG, OBJECT = "$record", "$object"

# JSON lacks these, so each is written as {tag: text}. A datetime is a date too, so it comes first.
SCALARS: dict[str, tuple[type, Callable[[str], object]]] = {
    "$datetime": (dt.datetime, dt.datetime.fromisoformat),
    "$date": (dt.date, dt.date.fromisoformat),
    "$time": (dt.time, dt.time.fromisoformat),
    "$decimal": (decimal.Decimal, decimal.Decimal),
    "$any": (type(ANY), lambda _: ANY),
}
_RECORDS: dict[str, type] = {}


def record(cls: C) -> C:
    """Let an attrs class be saved. Fields that take no part in its equality are left out."""
    assert cls.__name__ not in _RECORDS, f"two records are called {cls.__name__}"
    _RECORDS[cls.__name__] = cls
    return cls


def to_json(value: object) -> str:
    return _ENCODER.encode(value)


def from_json(text: str) -> Any:
    return json.loads(text, object_hook=_decode)


def digest(contents: object) -> str:
    return hashlib.blake2b(ascii(contents).encode(), digest_size=12).hexdigest()


def _encode(value: object) -> object:
    name = type(value).__name__
    if _RECORDS.get(name) is type(value):
        fields: dict[str, object] = {TAG: name}
        for field, default in _defaults(name):
            if (held := getattr(value, field)) != default:
                fields[field] = held
        return fields
    if isinstance(value, SimpleNamespace):
        return {OBJECT: vars(value)}
    for tag, (kind, _) in SCALARS.items():
        if isinstance(value, kind):
            return {tag: str(value)}
    # Whatever else a hook returned is only ever shown.
    return str(value)


def _decode(fields: dict[str, Any]) -> object:
    if TAG in fields:
        name = fields.pop(TAG)
        for field in _tuple_fields(name) & fields.keys():
            fields[field] = tuple(fields[field])
        return _RECORDS[name](**fields)
    if len(fields) == 1:
        [(tag, text)] = fields.items()
        if tag == OBJECT:
            return SimpleNamespace(**text)
        if tag in SCALARS:
            return SCALARS[tag][1](text)
    return fields


@cache
def _defaults(name: str) -> list[tuple[str, object]]:
    def default(field: "attrs.Attribute[Any]") -> object:
        factory = getattr(field.default, "factory", None)
        return factory() if factory in (list, dict) else field.default

    return [(field.name, default(field)) for field in attrs.fields(_RECORDS[name]) if field.eq]


@cache
def _tuple_fields(name: str) -> set[str]:
    return {field.name for field in attrs.fields(_RECORDS[name]) if typing.get_origin(field.type) is tuple}


_ENCODER = json.JSONEncoder(default=_encode, separators=(",", ":"), skipkeys=True)
