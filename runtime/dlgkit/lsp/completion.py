"""What can be typed at the cursor: the keywords that the grammar allows there, and the names that fit.

Only the cursor's line and the headings of the blocks around it are parsed, so a mistake elsewhere in the
file costs nothing. The parser then says which words may follow. Where a name may, the nearest keyword
says of which kind.
"""

import re
from collections.abc import Iterable

from dlgkit_dsl.checking.names import Names, built_in_names
from dlgkit_dsl.checking.references import CONTEXT_WORDS, SIGNALS, Scope, Use, bare_name
from dlgkit_dsl.checking.settings import read_countries, read_currencies, read_zones
from dlgkit_dsl.checking.subtasks import ACTS
from dlgkit_dsl.checking.types import CONTACTS, values_of
from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.model.expressions import COUNTED, STATUSES
from dlgkit_dsl.model.rates import RATES
from dlgkit_dsl.syntax.grammar import Automaton
from dlgkit_dsl.syntax.mistakes import keywords_among
from dlgkit_dsl.syntax.parser import marker
from dlgkit_dsl.syntax.scanner import COMMENT, STRAY, scan, words_in
from dlgkit_dsl.syntax.trees import Word

Offers = dict[str, str]
"""Text to what it is."""

_CURSOR = "§"
"""Scanned as a word, so that even an empty line has its place in a block."""

_KINDS_AFTER = {
    **dict.fromkeys(("collect", "offer", "by", "asked", "reading", "set", "item"), ("slot",)),
    **dict.fromkeys(("call", "look", "called"), ("function",)),
    **dict.fromkeys(("query", "of"), ("table",)),
    **dict.fromkeys(("compete", "with"), ("style",)),
    **dict.fromkeys(("never", "always", "for"), ("action", "style", "subtask", "table", "part")),
    **dict.fromkeys(
        ("when", "unless", "observe"), ("slot", "context", "observable", "subtask", "table", "part")
    ),
    **dict.fromkeys(("check", "expect", "to"), ("slot", "context", "function")),
    **dict.fromkeys(("use", "language"), ("built-in file",)),
    **dict.fromkeys(("slot", "type"), ("built-in type", "type", "table")),
    "many": ("type", "item", "table"),
    "do": ("subtask",),
    "phrase": ("phrase",),
    "words": ("words",),
    "device": ("kind",),
    "kind": ("kind",),
    "in": ("room",),
}
"""By the nearest of these keywords before the cursor."""


def complete(before: str, names: Names) -> Offers:
    """`before` is the file's text up to the cursor."""
    before = re.sub(r"\b\w++\Z", "", before)  # The editor filters by the word begun.
    on_this_line = list(words_in(before.rpartition("\n")[2], "", 0))
    if on_this_line and on_this_line[-1].type == COMMENT:
        return {}
    if on_this_line and on_this_line[-1].type == STRAY:  # A string that is still open.
        if on_this_line[0] == "timezone":
            return dict.fromkeys(read_zones(), "time zone")
        hole = re.search(r"\{(?:(\w+)\.)?\Z", on_this_line[-1])
        return _in_prompt(hole[1], names) if hole else {}
    words, own = _context(before)
    automaton = Automaton()
    if automaton.run(words) < len(words):
        return {}
    expected = automaton.expected()
    offers = dict.fromkeys(keywords_among(expected), "keyword")
    if "NAME" in expected:
        offers |= _names(own, words[:2], names)
    return offers


def _context(before: str) -> tuple[list[Word], list[Word]]:
    """The words of the lines that enclose the cursor and of its own, and then just those of its own."""
    lines = scan(before + _CURSOR, "", Problems())
    words: list[Word] = []
    while lines and lines[-1].block:
        heading = lines[-1].words
        words += [*heading, marker("_NL", heading[-1]), marker("_INDENT", heading[-1])]
        lines = lines[-1].block
    own = lines[-1].words[:-1] if lines else []
    return words + own, own


def _names(own: list[Word], heading: list[Word], names: Names) -> Offers:
    """`heading` is the first two words of the declaration that the cursor is in."""
    match own:
        case ["tell", *_] if heading[0] == "table":
            return _members(heading[1], names)
        case ["region"]:
            return {code: f"region: {country}" for code, country in read_countries().items()}
        case ["slot" | "type", _, ":", "money"]:
            return dict.fromkeys(read_currencies(), "currency")
        case ["default"] if slot_type := names.slot_types.get(heading[-1]):
            return _values([*values_of(slot_type).values(), *["yes", "no"] * slot_type.yes_no, "nothing"])
        case [*_, owner, "."]:
            return _members(owner, names)
        case [*_, "count", "("]:
            return dict.fromkeys(COUNTED, "value")
        case [*_, ".", "status", "is"] | [*_, ".", "status", "is", "not"]:
            return dict.fromkeys(STATUSES, "value")
        case [*_, left, "is" | "to"] | [*_, left, "is", "not"] if term := bare_name(
            left, Scope(Use.REWARD), names
        ):
            return _declared(["slot", "context"], names) | _values(values_of(term.kind).values())
        case [] | [*_, ":" | ","] if heading[:1] == ["user"]:
            return dict.fromkeys(RATES if own else (*RATES, "share"), "rate")
        case ["slot" | "type" | "item" | "device" | "kind"] | [*_, "as"]:
            return {}
    keyword = next((word for word in reversed(own) if word.type != "NAME" and word in _KINDS_AFTER), "")
    return _declared(_KINDS_AFTER.get(keyword, ()), names)


def _declared(kinds: Iterable[str], names: Names) -> Offers:
    built_in = {
        "action": ACTS,
        "observable": SIGNALS,
        "context": CONTEXT_WORDS,
        "built-in type": CONTACTS,
        "built-in file": built_in_names(),
    }
    offers: Offers = {}
    for kind in kinds:
        written = (node.children[0] for node in names.declarations if node.first == kind)
        offers |= dict.fromkeys([*built_in.get(kind, ()), *names.declared[kind], *written], kind)
    return offers


def _values(values: Iterable[str]) -> Offers:
    return {value if value.isidentifier() else f'"{value}"': "value" for value in values}


def _in_prompt(owner: str | None, names: Names) -> Offers:
    if owner:
        return {name: kind for name, kind in _members(owner, names).items() if kind == "column"}
    offers = _declared(["slot", "function"], names)
    return {name: kind for name, kind in offers.items() if name not in names.secrets}


def _members(owner: str, names: Names) -> Offers:
    slot_type = names.slot_types.get(owner)
    sheet = names.sheets.get(slot_type.table if slot_type and slot_type.table else owner)
    status = {"status": "observable"} if slot_type or owner == "focus" else {}
    return status | dict.fromkeys(sheet.columns if sheet else (), "column")
