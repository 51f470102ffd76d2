"""Resolve a name in a condition or a prompt: to a slot, a column, a hook's result or an observable."""

from typing import NamedTuple

from dlgkit_dsl.checking.literals import Kind
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.observables import COUNTED, SIGNALS, Scope, kind_of
from dlgkit_dsl.model.expressions import Expression, HookResult, Observable, Signal, SlotValue
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.types import RowType
from dlgkit_dsl.syntax.trees import Word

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
        if names.problems.full:
            return None
        visible = [word for word, signal in SIGNALS.items() if not scope.refusal(signal)]
        visible += [word for kind in _DECLARED for word in names.declared[kind] if visible]
        kind = "slot or observable" if visible else "slot"
        names.problems.unknown(name, kind, [*names.declared["slot"], *visible])
        return None
    if found and not scope.refusal(found.signal):
        message = f"`{name}` is both a slot and an observable, so it is unclear which is meant."
        names.problems.error(name.span, message, "Rename the slot.")
        return None
    names.find("slot", name)
    slot_type = names.slot_types.get(name)
    return Term(SlotValue(str(name), span=name.span), slot_type, name) if slot_type else None


def member(owner: Word, key: Word, span: Span, scope: Scope, names: Names) -> Term | None:
    """`SLOT.status`, `focus.status`, `ROW.column` or `FUNCTION.key`."""
    text, slot_type = f"{owner}.{key}", names.slot_types.get(owner)
    is_column = isinstance(slot_type, RowType) and (
        key != "status" or "status" in getattr(names.sheets.get(slot_type.table), "columns", ())
    )
    if text == "focus.status":
        return _observed(Signal.FOCUS_STATUS, "", text, span, scope, names)
    if is_column and isinstance(slot_type, RowType) and names.find("slot", owner):
        column = names.column(slot_type.table, key)
        return Term(SlotValue(str(owner), column, span=span), None, text) if column else None
    if names.has("slot", owner) and key == "status" and names.find("slot", owner):
        return _observed(Signal.SLOT_STATUS, str(owner), text, span, scope, names)
    if names.has("function", owner) and names.find("function", owner):
        return Term(HookResult(str(owner), str(key), span=span), None, text)
    if slot_type:
        hint = "Only a `row of` slot has columns; any slot has a `.status`."
        names.problems.error(key.span, f"The slot `{owner}` has no `{key}`.", hint)
    elif not names.has("slot", owner):
        candidates = [*names.declared["slot"], *names.declared["function"], "focus"]
        hint = "Before a dot comes a `row of` slot, or the function of a `call`."
        names.problems.unknown(owner, "slot or called function", candidates, hint)
    return None


def count(status: Word, span: Span, scope: Scope, names: Names) -> Term | None:
    if status not in COUNTED:
        names.problems.unknown(status, "status", COUNTED)
        return None
    return _observed(Signal.COUNT, str(status), f"count({status})", span, scope, names)


def observable(name: Word, scope: Scope, names: Names) -> Observable | None:
    if name in SIGNALS and (not scope.refusal(SIGNALS[name]) or not _declared(name, scope, names)):
        return Observable(SIGNALS[name])
    return _declared(name, scope, names)


def _declared(name: Word, scope: Scope, names: Names) -> Observable | None:
    """This subtask's own parts come first, then subtasks and tables, then any other's parts."""
    kinds = (kind for kind in ("subtask", "table", "part") if names.has(kind, name))
    return scope.parts.get(name) or next((Observable(_DECLARED[kind], str(name)) for kind in kinds), None)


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
