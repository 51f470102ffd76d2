"""What a name in a condition or a prompt refers to: a slot, a column, a hook's result or an observable.

`today` and `metadata` are built in, and give way to anything that the author has called so.

An observable is what the engine can tell without knowing any value, and `Scope` says which may be used
where. A bare name that could be both a slot and an observable there is an error, never a guess.
A prompt is split at its holes here, once, and can name no secret.
"""

import enum
import math
from collections.abc import Mapping
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from dlgkit_dsl.checking.language import HOLE, lone_brace
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.types import Kind, Levels
from dlgkit_dsl.model.expressions import (
    COUNTED,
    LEVELS,
    METADATA,
    TODAY,
    Expression,
    HookResult,
    Observable,
    Signal,
    SlotValue,
    Template,
)
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.types import DateType, NumberType, OrderType, YesNoType
from dlgkit_dsl.syntax.trees import Word, unescape

OF_ANY_STATE = {"retries": Signal.RETRIES, "trouble": Signal.TROUBLE, "volunteered": Signal.VOLUNTEERED}
OF_A_FRAME = {"slots": Signal.SLOTS, "focus": Signal.FOCUS, "presented": Signal.PRESENTED}
OF_A_STEP = {
    "done": Signal.DONE,
    "illegal": Signal.ILLEGAL,
    "stalled": Signal.STALLED,
    "repeated": Signal.REPEATED,
    "read": Signal.READ,
    "wrong": Signal.WRONG,
    "gave_up": Signal.GAVE_UP,
}
SIGNALS = OF_ANY_STATE | OF_A_FRAME | OF_A_STEP
RESERVED = (*OF_ANY_STATE, *OF_A_FRAME, "nothing")
"""No slot may be called so."""
CONTEXT_WORDS = (TODAY.key, "metadata")

_INSIDE_AN_ORDER = "To get at an order's items, give it to a `look`."
_DAYS_MEANT = {"tomorrow": "today + 1", "yesterday": "today - 1", "now": "today"}
_NEEDS_FRAME = (*OF_A_FRAME.values(), Signal.COUNT, Signal.FOCUS_STATUS)

_KINDS: dict[Signal, Kind] = {
    **{signal: Levels(names) for signal, names in LEVELS.items()},
    Signal.RETRIES: NumberType(0, 4, whole=True),
    Signal.TROUBLE: NumberType(0, 2, whole=True),
    Signal.COUNT: NumberType(0, math.inf, whole=True),
    Signal.READ: NumberType(0, math.inf, whole=True),
    Signal.WRONG: NumberType(0, math.inf, whole=True),
}


class Use(enum.Enum):
    VALUES = "a `check`, a slot's `when`, a `set` or an `expect`"
    PROMPT = "a prompt"
    STATE = "`observe`, a rule or a part's `when`"
    REWARD = "a reward"


@frozen
class Scope:
    """Where an expression stands."""

    use: Use
    frame: tuple[str, ...] | None = None
    """The slots of the frame that it is in. A reward outside any frame may apply in all."""
    parts: Mapping[str, Observable] = Factory(dict)
    """What the names of this subtask's parts stand for."""

    def refusal(self, signal: Signal) -> str | None:
        """Why that cannot be observed here."""
        if self.use in (Use.VALUES, Use.PROMPT):
            return f"cannot be used in {self.use.value}, where only values count"
        if signal in OF_A_STEP.values() and self.use is not Use.REWARD:
            return "describes the step just taken, so only a reward can use it"
        if signal is Signal.SLOTS:
            return "can only stand by itself in a frame's `observe`"
        if signal in _NEEDS_FRAME and self.frame is None and self.use is not Use.REWARD:
            return "is only known inside a frame, on the lines under a `collect` or an `offer`"
        return None


def kind_of(signal: Signal, frame: tuple[str, ...]) -> Kind:
    return Levels(frame) if signal is Signal.FOCUS else _KINDS.get(signal, YesNoType())


_DECLARED = {"part": Signal.PART, "subtask": Signal.SUBTASK, "table": Signal.TABLE}


class Term(NamedTuple):
    expression: Expression
    kind: Kind
    text: str
    """How a message calls it."""


def bare_name(name: Word, scope: Scope, names: Names) -> Term | None:
    """None after a mistake, as with all of these."""
    found = observable(name, scope, names)
    if not names.has("slot", name):
        if found:
            _note(name, found.signal, names)
            return _observed(found.signal, found.subject, name, name.span, scope, names)
        if name == TODAY.key:
            return Term(evolve(TODAY, span=name.span), DateType(), name)
        _report_unknown(name, scope, names)
        return None
    if found and not scope.refusal(found.signal):
        message = f"`{name}` is both a slot and an observable, so it is unclear which is meant."
        names.problems.error(name.span, message, "Rename the slot.")
        return None
    names.find("slot", name)
    slot_type = names.slot_types.get(name)
    return Term(SlotValue(str(name), span=name.span), slot_type, name) if slot_type else None


def _report_unknown(name: Word, scope: Scope, names: Names) -> None:
    if names.problems.full:
        return
    observables = [word for word, signal in SIGNALS.items() if not scope.refusal(signal)]
    if observables:
        observables += [word for kind in _DECLARED for word in names.declared[kind]]
    wanted = "slot or observable" if observables else "slot"
    hint = f"Write `{_DAYS_MEANT[name]}`." if name in _DAYS_MEANT else ""
    names.problems.unknown(name, wanted, [*names.declared["slot"], *observables, TODAY.key], hint)


def member(owner: Word, key: Word, span: Span, scope: Scope, names: Names) -> Term | None:
    """`SLOT.status`, `focus.status`, `ROW.column`, `FUNCTION.key` or `metadata.key`."""
    text, slot_type = f"{owner}.{key}", names.slot_types.get(owner)
    if text == "focus.status":
        return _observed(Signal.FOCUS_STATUS, "", text, span, scope, names)
    if slot_type and slot_type.table:
        sheet = names.sheets.get(slot_type.table)
        has_status_column = sheet is not None and "status" in sheet.columns
        if (key != "status" or has_status_column) and names.find("slot", owner):
            column = names.column(slot_type.table, key)
            return Term(SlotValue(str(owner), column, span=span), None, text) if column else None
    if names.has("slot", owner) and key == "status" and names.find("slot", owner):
        return _observed(Signal.SLOT_STATUS, str(owner), text, span, scope, names)
    if names.has("function", owner) and names.find("function", owner):
        return Term(HookResult(str(owner), str(key), span=span), None, text)
    if slot_type:
        hint = "Only a `row of` slot has columns; any slot has a `.status`."
        hint = _INSIDE_AN_ORDER if isinstance(slot_type, OrderType) else hint
        names.problems.error(key.span, f"The slot `{owner}` has no `{key}`.", hint)
    elif owner == "metadata" and not names.has("slot", owner):
        if scope.use is not Use.PROMPT:
            return Term(HookResult(METADATA, str(key), span=span), None, text)
        hint = f"Give it to a slot, whose type will test it: `set SLOT to {text}`."
        names.problems.error(span, "Metadata cannot be in a prompt.", hint)
    elif not names.has("slot", owner):
        candidates = [*names.declared["slot"], *names.declared["function"], "focus", "metadata"]
        hint = "Before a dot comes a `row of` slot, the function of a `call` or a `look`, or `metadata`."
        names.problems.unknown(owner, "slot or called function", candidates, hint)
    return None


def count(status: Word, span: Span, scope: Scope, names: Names) -> Term | None:
    if status not in COUNTED:
        hint = "`count` counts a frame's slots by status. To count a slot's values, give it to a `look`."
        names.problems.unknown(status, "status", COUNTED, hint if names.has("slot", status) else "")
        return None
    return _observed(Signal.COUNT, str(status), f"count({status})", span, scope, names)


def observable(name: Word, scope: Scope, names: Names) -> Observable | None:
    if name in SIGNALS and (not scope.refusal(SIGNALS[name]) or not _declared(name, scope, names)):
        return Observable(SIGNALS[name])
    return _declared(name, scope, names)


def _declared(name: Word, scope: Scope, names: Names) -> Observable | None:
    """This subtask's own parts come first, then subtasks and tables, then any other's parts."""
    if name in scope.parts:
        return scope.parts[name]
    for kind in ("subtask", "table", "part"):
        if names.has(kind, name):
            return Observable(_DECLARED[kind], str(name))
    return None


def _note(name: Word, meant: Signal, names: Names) -> None:
    for kind, signal in _DECLARED.items():
        if signal is meant and names.has(kind, name):
            names.find(kind, name)


def _observed(signal: Signal, subject: str, text: str, span: Span, scope: Scope, names: Names) -> Term | None:
    if refusal := scope.refusal(signal):
        names.problems.error(span, f"`{text}` {refusal}.")
        return None
    frame = (scope.frame or tuple(map(str, names.declared["slot"]))) if signal is Signal.FOCUS else ()
    return Term(Observable(signal, subject, span=span), kind_of(signal, frame), text)


Piece = str | SlotValue | HookResult


def read_template(text: Word, names: Names) -> Template:
    pieces: list[Piece] = []
    plain, position = "", 1
    for match in HOLE.finditer(text):
        plain += unescape(text[position : match.start()])
        position = match.end()
        if match[0] in ("{{", "}}"):
            plain += match[0][0]
        elif match[1] is None:
            lone_brace(text, match, names.problems)
        elif hole := _hole(text, *match.span(1), names):
            pieces += [plain, hole]
            plain = ""
    pieces.append(plain + unescape(text[position:-1]))
    if not text[1:-1].strip():
        names.problems.error(text.span, "This text is blank.", "Write what the bot should say.")
    return Template(tuple(filter(None, pieces)), span=text.span)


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
        hint = ""
        if names.has("function", owner):
            hint = f"To show what `{owner}` returns, name a key: `{{{owner}.key}}`."
        elif owner == TODAY.key:
            hint = "To show it, give it to a slot: `set SLOT to today`."
        return SlotValue(str(whole), span=whole.span) if names.find("slot", whole, hint) else None
    middle = text.index(".", start)
    words = text.part(start, middle), text.part(middle + 1, end)
    term = member(*words, whole.span, Scope(Use.PROMPT), names)
    return term.expression if term and isinstance(term.expression, SlotValue | HookResult) else None
