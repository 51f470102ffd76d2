"""What shapes a policy: `observe`, rules and rewards."""

from collections.abc import Collection, Iterable

from attrs import evolve

from dlgkit_dsl.checking.expressions import ExpressionReader
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.observables import Scope, Use
from dlgkit_dsl.model.subtasks import RewardClause, Rule, Tuning
from dlgkit_dsl.syntax.trees import Node

ACTS = ("ask", "reask", "echo", "echo_all", "confirm", "confirm_all", "advance", "present", "which", "accept")


def read_tuning(
    node: Node, scope: Scope, own: Collection[str], paid: Collection[str], names: Names
) -> Tuning:
    """`own` are the actions of this subtask or frame, and `paid` those that its rewards may name."""
    observer = ExpressionReader(names, scope)
    return Tuning(
        observe=tuple(observer.observed(item) for line in node.each("observe") for item in line.children),
        rules=tuple(_rule(line, scope, own, names) for line in node.each("rule")),
        rewards=read_rewards(node.each("rewards"), scope, paid, names),
    )


def read_rewards(
    blocks: Iterable[Node], scope: Scope, actions: Collection[str], names: Names
) -> tuple[RewardClause, ...]:
    reader = ExpressionReader(names, evolve(scope, use=Use.REWARD))
    clauses = []
    for block in blocks:
        for clause in block.children:
            amount, listed, ending = clause.children
            condition = reader.guard(ending) if isinstance(ending, Node) else None
            clauses.append(
                RewardClause(
                    reader.amount(amount), _actions(listed, actions, names), condition, span=clause.span
                )
            )
    return tuple(clauses)


def _rule(node: Node, scope: Scope, actions: Collection[str], names: Names) -> Rule:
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


def _actions(listed: Node | None, actions: Collection[str], names: Names) -> tuple[str, ...]:
    words = listed.children if listed else []
    for word in words:
        if word in actions:
            names.references += [
                (word, kind) for kind in ("style", "subtask", "table", "part") if names.has(kind, word)
            ][:1]
        elif word in ACTS or names.has("style", word):
            hint = "Put the rule under a `collect` or an `offer`."
            if "ask" in actions:
                hint = "Add it to this frame's `compete`."
            names.problems.error(word.span, f"`{word}` is not an action here.", hint)
        else:
            names.problems.unknown(word, "action", actions)
    return tuple(map(str, words))
