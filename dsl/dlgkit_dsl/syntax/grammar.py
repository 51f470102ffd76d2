"""The grammar as LALR tables.

Lark builds them from `grammars/*.lark`, and they are then kept as JSON in the user's cache folder.
So a usual start pays for neither the building nor the import of Lark, and unpickles nothing.
"""

import contextlib
import json
import zlib
from functools import cache
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from dlgkit_dsl.files import GRAMMARS, write_atomically

FORMAT = 1
END = "$END"


class Grammar(NamedTuple):
    states: list[dict[str, int]]
    """By symbol, the state to shift to, or `~i` to reduce by rule `i`."""
    rules: list[tuple[str, int, str, bool, list[int | None]]]
    """The symbol made and of how many; the node's name (none, to splice its children into the parent);
    whether a lone child stands for the node; and which symbols become children, None for an absent one."""
    start: int
    accept: int
    patterns: dict[str, str]
    """Terminal to regular expression, in order of priority."""
    literals: dict[str, str]
    """Keyword or mark to terminal."""


def grammar_text() -> str:
    return "\n".join((GRAMMARS / name).read_text(encoding="utf-8") for name in ("dlg.lark", "domain.lark"))


@cache
def load_grammar() -> Grammar:
    text = grammar_text()
    path = user_cache_path("dlgkit") / f"grammar-{FORMAT}-{zlib.crc32(text.encode()):08x}.json"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(path.read_bytes())
        if saved["source"] == text:
            return Grammar(*saved["tables"])
    grammar = _build(text)
    with contextlib.suppress(OSError):  # A read-only home costs time, nothing more.
        write_atomically(path, json.dumps({"source": text, "tables": grammar}).encode())
    return grammar


def _build(text: str) -> Grammar:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(text, parser="lalr", lexer="basic")
    table = lark.parse_interactive().parser_state.parse_conf.parse_table
    index = {rule: i for i, rule in enumerate(lark.rules)}
    states = [
        {symbol: to if action is Shift else ~index[to] for symbol, (action, to) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    terminals = sorted(lark.terminals, key=lambda terminal: -terminal.priority)
    return Grammar(
        states,
        [_shape(rule) for rule in lark.rules],
        table.start_states["start"],
        table.end_states["start"],
        {terminal.name: terminal.pattern.value for terminal in terminals if terminal.pattern.type == "re"},
        {terminal.pattern.value: terminal.name for terminal in terminals if terminal.pattern.type == "str"},
    )


def _shape(rule: Any) -> tuple[str, int, str, bool, list[int | None]]:
    symbols = iter(enumerate(rule.expansion))
    children: list[int | None] = []
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if absent:
            children.append(None)
            continue
        position, symbol = next(symbols)
        if rule.options.keep_all_tokens or not (symbol.is_term and symbol.filter_out):
            children.append(position)
    origin = str(rule.origin.name)
    name = "" if origin.startswith("_") else str(rule.alias or rule.options.template_source or origin)
    return origin, len(rule.expansion), name, rule.options.expand1 and not rule.alias, children
