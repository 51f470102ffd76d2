"""Why an SMDP chose what it did, worked out by taking its decision again, one rule at a time."""

from attrs import frozen

from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.observations import observe, survey
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import Node
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.smdps import describe_row
from dlgkit_dsl.model.subtasks import Rule


@frozen
class Option:
    action: str
    value: float | None
    """What the policy expects of it; None if training never tried it here."""
    verdict: str = ""
    """Why it was not free to choose: illegal, or the rule that forbade or forced it."""


@frozen
class Decision:
    """Why one SMDP chose what it did."""

    smdp: str
    observed: dict[str, str]
    options: tuple[Option, ...]
    chosen: str
    by_fallback: bool = False


def explain_decision(task: CompiledTask, state: EngineState) -> Decision:
    """The decision that the top of the stack takes in this state."""
    node = state.task.nodes[state.node]
    survey(state, node)
    row = observe(state, node)
    chosen = action_selection.choose(state, node, row)
    first_cell = node.offset + row * len(node.actions)
    options: dict[str, Option] = {}
    for column, verdict in enumerate(constraints(task, state, node)):
        name = task.action_name(node, column)
        value = state.q_values[first_cell + column] if state.q_values else c.UNTRIED
        # Columns that differ only in style can share a name. The one chosen speaks for them, or a free one.
        if name not in options or column == chosen or (options[name].verdict and not verdict):
            options[name] = Option(name, None if value == c.UNTRIED else value, verdict)
    free = sum(not option.verdict for option in options.values())
    return Decision(
        smdp=task.outline.places[node.index].name,
        observed=describe_row(task.observations[node.index], row),
        options=tuple(options.values()),
        chosen="" if chosen == c.NONE else task.action_name(node, chosen),
        by_fallback=free > 1 and action_selection.learned_choice(state, node, row) == c.NONE,
    )


def constraints(task: CompiledTask, state: EngineState, node: Node) -> list[str]:
    """For each column, why the policy was not free to choose it."""
    reasons = ["illegal"] * len(node.actions)
    action_selection.list_legal(state, node)
    for column in state.menu[: state.options]:
        reasons[column] = ""
    for rule, source in zip(node.rules, task.rule_sources[node.index], strict=True):
        before = state.menu[: state.options]
        action_selection.obey(state, node, (rule,), True)
        after = state.menu[: state.options]
        for column in before:
            if column not in after:
                reasons[column] = f"ruled out by {cite(source)}"
            elif rule.always and before != after and len({node.actions[it].twin for it in after}) == 1:
                reasons[column] = f"forced by {cite(source)}"
    permitted = state.menu[: state.options]
    action_selection.drop_futile(state, node)
    for column in set(permitted).difference(state.menu[: state.options]):
        reasons[column] = reasons[column] or "not for a value that was heard well"
    return reasons


def cite(rule: Rule) -> str:
    return f"`{'always' if rule.always else 'never'} {', '.join(rule.actions)}` on line {rule.span.line}"
