"""Prompts, split at their holes."""

from itertools import groupby

from dlgkit_dsl.checking import references
from dlgkit_dsl.checking.language import HOLE, lone_brace
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.observables import Scope, Use
from dlgkit_dsl.model.expressions import HookResult, SlotValue, Template
from dlgkit_dsl.syntax.trees import Word, unescape

Piece = str | SlotValue | HookResult


def read_template(text: Word, names: Names) -> Template:
    pieces: list[Piece] = []
    position = 1
    for match in HOLE.finditer(text):
        pieces.append(unescape(text[position : match.start()]))
        position = match.end()
        if match[1] is not None:
            pieces.append(_hole(text, *match.span(1), names) or "")
        elif len(match[0]) == 2:
            pieces.append(match[0][0])
        else:
            lone_brace(text, match, names.problems)
    pieces.append(unescape(text[position:-1]))
    if not text[1:-1].strip():
        names.problems.error(text.span, "This text is blank.", "Write what the bot should say.")
    return Template(tuple(_joined(pieces)), span=text.span)


def _joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for is_text, group in groupby(filter(None, pieces), key=lambda piece: isinstance(piece, str)):
        run = list(group)
        joined += ["".join(map(str, run))] if is_text else run
    return joined


def _hole(text: Word, start: int, end: int, names: Names) -> SlotValue | HookResult | None:
    whole = text.part(start, end)
    owner, dot, key = whole.partition(".")
    if not owner.isidentifier() or (dot and not key.isidentifier()):
        hint = "Write `{slot}`, `{row.column}` or `{function.key}`. To show a brace, double it."
        names.problems.error(text.part(start - 1, end + 1).span, f"`{{{whole[:40]}}}` names no value.", hint)
        return None
    if owner in names.secrets:
        hint = "Take it out of the text. A hook can return what is safe to show."
        names.problems.error(whole.span, f"`{owner}` is secret, so it cannot be in a prompt.", hint)
        return None
    if not dot:
        hint = f"To show what `{owner}` returns, name a key: `{{{owner}.key}}`." * names.has(
            "function", owner
        )
        return SlotValue(str(whole), span=whole.span) if names.find("slot", whole, hint) else None
    middle = text.index(".", start)
    words = text.part(start, middle), text.part(middle + 1, end)
    term = references.member(*words, whole.span, Scope(Use.PROMPT), names)
    return term.expression if term and isinstance(term.expression, SlotValue | HookResult) else None
