"""Read a written value by the type that it must have."""

import datetime as dt
from collections.abc import Mapping
from functools import lru_cache

from attrs import frozen

from dlgkit_dsl.diagnostics import Problems, suggest
from dlgkit_dsl.model.expressions import Constant
from dlgkit_dsl.model.types import (
    ANY,
    DateType,
    ListType,
    ManyType,
    NumberType,
    PatternType,
    RowType,
    SlotType,
    TextType,
    TimeType,
    YesNoType,
)
from dlgkit_dsl.syntax.trees import Node, Word, number_of, text_of
from dlgkit_dsl.values import spoken

_YES_NO = {"yes": True, "no": False, "true": True, "false": False}


@frozen
class Levels:
    """The type of an observable with named values, from the least to the most."""

    names: tuple[str, ...]


Kind = SlotType | Levels | None
"""None is for a cell or a hook's result, which is read by the type of whatever it is compared with."""

_KINDS: dict[type, Kind] = {
    bool: YesNoType(),
    int: NumberType(),
    float: NumberType(),
    str: TextType(),
    dt.date: DateType(),
    dt.time: TimeType(),
}
_DESCRIPTIONS: dict[type, str] = {
    ListType: "one of a list",
    ManyType: "several of a list",
    Levels: "one of a list",
    NumberType: "a number",
    DateType: "a date",
    TimeType: "a time",
    YesNoType: "yes or no",
    TextType: "text",
    PatternType: "text",
    RowType: "a row",
}
_EXAMPLES: dict[type, str] = {
    NumberType: "Write digits, as in 12 or 4.5.",
    DateType: "Write it as year-month-day, as in 2030-12-25.",
    TimeType: "Write it on the 24-hour clock, as in 19:30.",
    YesNoType: "Write `yes` or `no`.",
    RowType: "Compare one of its columns, as in `row.column is VALUE`.",
}


def describe(kind: Kind) -> str:
    return _DESCRIPTIONS.get(type(kind), "text")


def time_of(word: Word, problems: Problems) -> dt.time | None:
    hour, minute = map(int, word.split(":"))
    if hour < 24 and minute < 60:
        return dt.time(hour, minute)
    problems.error(word.span, f"There is no time {word}.", "Times go from 00:00 to 23:59.")
    return None


def date_of(word: Word, problems: Problems) -> dt.date | None:
    try:
        return dt.date.fromisoformat(word)
    except ValueError:
        problems.error(word.span, f"There is no date {word}.", _EXAMPLES[DateType])
        return None


def named_value(word: Word, kind: Kind) -> str | None:
    """The value of a list that this word spells, if any."""
    return values_of(kind).get(spoken(text_of(word)))


@lru_cache(maxsize=32)
def values_of(kind: Kind) -> Mapping[str, str]:
    """Each one's name, by how it is spoken."""
    if isinstance(kind, ListType | ManyType):
        return {spoken(choice.name): choice.name for choice in kind.choices}
    return {spoken(name): name for name in kind.names} if isinstance(kind, Levels) else {}


def literal(word: Word | Node, problems: Problems) -> Constant | None:
    """A value read by its own form."""
    if isinstance(word, Node) or word.type == "NUMBER":
        return Constant(number_of(word), span=word.span)
    if word.type in ("TIME", "DATE"):
        value = (time_of if word.type == "TIME" else date_of)(word, problems)
        return None if value is None else Constant(value, span=word.span)
    return Constant(_YES_NO.get(word, text_of(word)), span=word.span)


def kind_of_value(value: object) -> Kind:
    return _KINDS.get(type(value))


def constant(
    word: Word | Node, kind: Kind, owner: str, problems: Problems, allow_any: bool
) -> Constant | None:
    """A value that `owner`, which is of that kind, could have. None after a mistake."""
    if isinstance(word, Node) and not word.children[0]:
        word = word.children[1]
    if isinstance(word, Word) and (name := named_value(word, kind)) is not None:
        return Constant(name, span=word.span)
    if word == "nothing" and not isinstance(kind, Levels):
        return Constant(None, span=word.span)
    if word == "any" and allow_any:
        return Constant(ANY, span=word.span)
    if word == "any" and not isinstance(kind, Levels | None):
        problems.error(word.span, f"`{owner}` cannot be `any`.", "Give the slot `allow any`.")
    elif isinstance(word, Word) and values_of(kind):
        _not_listed(word, kind, owner, problems)
    elif found := literal(word, problems):
        own = describe(kind_of_value(found.value))
        if kind is None or describe(kind) == own:
            return found
        hint = _EXAMPLES.get(type(kind), "Put it in double quotes.")
        problems.error(word.span, f"`{owner}` is {describe(kind)}, but this is {own}.", hint)
    return None


def _not_listed(word: Word, kind: Kind, owner: str, problems: Problems) -> None:
    if problems.full:
        return
    text = text_of(word)
    choices = kind.choices if isinstance(kind, ListType | ManyType) else ()
    meant = next(
        (each.name for each in choices for synonym in each.synonyms if spoken(synonym) == spoken(text)), None
    )
    hint = (
        f"It is a synonym. Write the value, `{meant}`." if meant else suggest(text, values_of(kind).values())
    )
    problems.error(word.span, f"`{text}` is not a value of `{owner}`.", hint)


def out_of_range(value: object, kind: Kind) -> bool:
    match kind, value:
        case NumberType(low, high, whole), int() | float() if low is not None and high is not None:
            return not low <= value <= high or (whole and value % 1 != 0)
        case TimeType(dt.time() as first, dt.time() as last), dt.time():
            return last < value < first if last < first else not first <= value <= last
    return False
