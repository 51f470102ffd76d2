"""Each subtask by itself: its parts, their names, its frames, and the tuning of their policies.

Every part gets a name that is unique in its subtask, since rules, rewards and stored policies refer to it.
All parts are named before any is read, because a reward may name a part of another subtask.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Any

from attrs import evolve

from dlgkit_dsl.checking.expressions import ExpressionReader
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.references import Scope, Use, read_template
from dlgkit_dsl.checking.tables import check_queried_column
from dlgkit_dsl.model.expressions import Constant, Observable, Signal
from dlgkit_dsl.model.subtasks import (
    Call,
    Confirm,
    Do,
    Finish,
    Frame,
    HandOver,
    Look,
    Part,
    Query,
    RewardClause,
    Rule,
    Say,
    SetSlot,
    Stop,
    Subtask,
    Suggest,
    Tuning,
)
from dlgkit_dsl.syntax.trees import Tree, Word, listed_after, text_of
from dlgkit_dsl.values import slots_in

_NAMED_AFTER = {"do": Signal.SUBTASK, "query": Signal.TABLE, "call": Signal.PART, "look": Signal.PART}
_WAITING_OR_DONE = ("say", "call", "look")
_BARE: dict[str, Callable[..., Part]] = {
    "finish": Finish,
    "stop": Stop,
    "hand_over": HandOver,
    "suggest": Suggest,
}


def declare_parts(names: Names) -> None:
    """Conditions and prompts anywhere may name a part's function, or a `say`, `call` or `look` part."""
    for subtask in names.all("subtask"):
        for part in subtask.each("part"):
            head, alias, *_ = part.children
            if head.data in ("call", "look"):
                names.declared["function"].setdefault(head.children[0], head.children[0])
                alias = alias or head.children[0]
            if alias and head.data in _WAITING_OR_DONE:
                names.declared["part"].setdefault(alias, alias)


def read_subtasks(names: Names) -> tuple[dict[str, Subtask], Collection[str]]:
    """The subtasks, and every action that a reward may name."""
    part_names = {node: _part_names(list(node.each("part")), names) for node in names.all("subtask")}
    every_part = (name for own in part_names.values() for name in own)
    actions = dict.fromkeys([*ACTS, *names.declared["style"], *every_part])
    subtasks = names.read_all("subtask", lambda node, _: _subtask(node, part_names[node], actions, names))
    return {subtask.name: subtask for subtask in subtasks}, actions


def _part_names(parts: list[Tree], names: Names) -> list[str]:
    """A part with no `as` is named after its subtask, table, function or keyword, and numbered if need be."""
    aliases: dict[str, Word] = {}
    for alias in filter(None, (part.children[1] for part in parts)):
        if (first := aliases.setdefault(alias, alias)) is not alias:
            names.problems.duplicate(alias, "part", first.span)
    taken, counts, chosen = set(aliases), Counter[str](), []
    for head, name, *_ in (part.children for part in parts):
        base = head.children[0] if head.data in _NAMED_AFTER else head.data
        while name is None:
            counts[base] += 1
            numbered = f"{base}_{counts[base]}" if counts[base] > 1 else base
            name = None if numbered in taken else numbered
        taken.add(name)
        chosen.append(str(name))
    return chosen


def _subtask(node: Tree, part_names: list[str], actions: Collection[str], names: Names) -> Subtask:
    name = node.children[0]
    named = dict(zip(part_names, node.each("part"), strict=False))
    scope = Scope(Use.STATE, parts=_observables(named))
    triggers = listed_after(node, "triggers")
    for text in triggers:
        if not any(map(str.isalnum, text)):
            names.problems.error(text.span, "This phrase has no words.", "Write what a user would say.")
        elif (event := text_of(text)) in ("gave_up", "not_understood"):
            names.problems.warn(
                text.span, "In quotes, this is a phrase for users to say.", f"Write `on {event}`."
            )
    return Subtask(
        str(name),
        tuple(_part(part, part_name, scope, names) for part_name, part in named.items()),
        any_order=bool(names.only(node.each("any_order"))),
        triggers=tuple(map(text_of, triggers)),
        on_gave_up=bool(names.only(node.each("on_gave_up"))),
        on_not_understood=bool(names.only(node.each("on_not_understood"))),
        tuning=read_tuning(node, scope, named, actions, names),
        span=name.span,
    )


def _observables(parts: dict[str, Tree]) -> dict[str, Observable]:
    observables = {}
    for name, part in parts.items():
        head = part.children[0]
        if head.data in _WAITING_OR_DONE:
            observables[name] = Observable(Signal.PART, name)
        elif head.data in _NAMED_AFTER:
            observables[name] = Observable(_NAMED_AFTER[head.data], str(head.children[0]))
    return observables


def _part(node: Tree, name: str, scope: Scope, names: Names) -> Part:
    head, _, guard, *_ = node.children
    step: dict[str, Any] = {
        "name": name,
        "when": ExpressionReader(names, scope).guard(guard),
        "span": head.span,
    }
    match head.data, head.children:
        case "collect" | "offer", _:
            return _frame(node, step, scope, names)
        case "do", [subtask]:
            names.find("subtask", subtask, f"Declare it with `subtask {subtask}`.")
            return Do(str(subtask), **step)
        case "query", [table, by]:
            return Query(str(table), _query_slots(table, by.children if by else [], names), **step)
        case "call", [function, without]:
            return Call(str(function), asks=without is None, **step)
        case "look", [function]:
            return Look(str(function), **step)
        case "set", [slot, value]:
            return _set(slot, value, step, names)
        case "confirm" | "say", [text]:
            return (Say if head.data == "say" else Confirm)(read_template(text, names), **step)
    return _BARE[head.data](**step)


def _set(slot: Word, syntax: Tree | Word, step: dict[str, Any], names: Names) -> SetSlot:
    names.find("slot", slot, "Declare it with `slot NAME: TYPE`.")
    value = ExpressionReader(names, Scope(Use.VALUES)).value_for(slot, syntax)
    problems, slot_type = names.problems, names.slot_types.get(slot)
    if slot in names.secrets:
        problems.error(slot.span, f"`{slot}` is secret, so it cannot be set.", "Only the user can give it.")
    elif secret := next((name for name in slots_in(value) if name in names.secrets), None):
        problems.error(syntax.span, f"`{secret}` is secret, so it cannot be copied to a slot that is not.")
    elif slot_type and slot_type.table:
        problems.error(slot.span, f"`{slot}` is a row, so the user must choose it.", f"Use `offer {slot}`.")
    elif value == Constant(None):
        problems.error(syntax.span, "`set` fills an empty slot, and cannot empty one.", "Remove this part.")
    return SetSlot(str(slot), value, **step)


def _query_slots(table: Word, by: list[Word], names: Names) -> tuple[str, ...]:
    slots = names.find_each("slot", by)
    if names.find("table", table):
        for word in by:
            if word in slots:
                check_queried_column(table, word, names)
    return slots


def _frame(node: Tree, step: dict[str, Any], scope: Scope, names: Names) -> Frame:
    head = node.children[0]
    offer = head.data == "offer"
    words = head.children if offer else head.children[0].children
    slots = names.find_each("slot", words, "Declare it with `slot NAME: TYPE`.")
    for word in words:
        _check_framed(word, offer, names)
    compete, until = names.only(node.each("compete")), names.only(node.each("until"))
    styles = names.find_each("style", compete.children[0].children) if compete else ("plain",)
    actions = [*ACTS, *styles]
    return Frame(
        slots,
        offer,
        until_filled=until is not None and until.children[0] == "filled",
        styles=styles,
        tuning=read_tuning(node, evolve(scope, frame=tuple(map(str, words))), actions, actions, names),
        **step,
    )


def _check_framed(slot: Word, offer: bool, names: Names) -> None:
    if slot not in names.slot_types or bool(names.slot_types[slot].table) == offer:
        return
    if offer:
        names.problems.error(slot.span, f"`{slot}` is not a `row of` slot.", f"Use `collect {slot}`.")
    else:
        hint = f"Use `offer {slot}` on a line of its own."
        names.problems.error(slot.span, f"`{slot}` is a row, which is offered rather than collected.", hint)


ACTS = ("ask", "reask", "echo", "echo_all", "confirm", "confirm_all", "advance", "present", "which", "accept")


def read_tuning(
    node: Tree, scope: Scope, own: Collection[str], paid: Collection[str], names: Names
) -> Tuning:
    """`own` are the actions of this subtask or frame, and `paid` those that its rewards may name."""
    if not any(node.each("observe", "rule", "rewards")):
        return Tuning()
    observer = ExpressionReader(names, scope)
    return Tuning(
        observe=tuple(observer.observed(item) for line in node.each("observe") for item in line.children),
        rules=tuple(_rule(line, scope, own, names) for line in node.each("rule")),
        rewards=read_rewards(node.each("rewards"), scope, paid, names),
    )


def read_rewards(
    blocks: Iterable[Tree], scope: Scope, actions: Collection[str], names: Names
) -> tuple[RewardClause, ...]:
    reader = ExpressionReader(names, evolve(scope, use=Use.REWARD))
    clauses = []
    for block in blocks:
        for clause in block.children:
            amount, listed, ending = clause.children
            condition = reader.guard(ending) if isinstance(ending, Tree) else None
            clauses.append(
                RewardClause(
                    reader.amount(amount), _actions(listed, actions, names), condition, span=clause.span
                )
            )
    return tuple(clauses)


def _rule(node: Tree, scope: Scope, actions: Collection[str], names: Names) -> Rule:
    keyword, listed, guard = node.children
    if keyword == "always" and len(listed.children) > 1:
        names.problems.error(
            listed.span, "`always` takes one action.", "Write a rule for each; the first wins."
        )
    if "which" in listed.children and "which" in actions:
        names.problems.warn(
            node.span, "`which` ignores rules, since it is then the only legal act.", "Remove it."
        )
    condition = ExpressionReader(names, scope).guard(guard)
    return Rule(keyword == "always", _actions(listed, actions, names), condition, span=node.span)


def _actions(listed: Tree | None, actions: Collection[str], names: Names) -> tuple[str, ...]:
    words = listed.children if listed else []
    for word in words:
        if word in actions:
            kinds = [kind for kind in ("style", "subtask", "table", "part") if names.has(kind, word)]
            if kinds:
                names.references.append((word, kinds[0]))
        elif word in ACTS or names.has("style", word):
            hint = "Put the rule under a `collect` or an `offer`."
            if "ask" in actions:
                hint = "Add it to this frame's `compete`."
            names.problems.error(word.span, f"`{word}` is not an action here.", hint)
        else:
            names.problems.unknown(word, "action", actions)
    return tuple(map(str, words))
