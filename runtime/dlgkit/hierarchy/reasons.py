"""Why an SMDP chose what it did, worked out by taking its decision again, one rule at a time."""

from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.observations import observe, survey
from dlgkit.engine.state import State
from dlgkit.engine.structure import Node
from dlgkit.hierarchy.assembly import CompiledTask
from dlgkit.hierarchy.moves import Decision, Option
from dlgkit.hierarchy.observations import describe_row
from dlgkit_dsl.model.subtasks import Rule


def explain_decision(task: CompiledTask, state: State) -> Decision:
    """The decision that the top of the stack takes in this state."""
    node = state.task.nodes[state.node]
    survey(state, node)
    row = observe(state, node)
    chosen = action_selection.choose(state, node, row)
    options: dict[str, Option] = {}
    for column, verdict in enumerate(verdicts(task, state, node)):
        name = task.action_name(node, column)
        value = state.values[node.offset + row * len(node.choices) + column] if state.values else c.UNTRIED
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


def verdicts(task: CompiledTask, state: State, node: Node) -> list[str]:
    """For each column, why the policy was not free to choose it."""
    reasons = ["illegal"] * len(node.choices)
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
            elif rule.always and before != after and len({node.choices[it].twin for it in after}) == 1:
                reasons[column] = f"forced by {cite(source)}"
    return reasons


def cite(rule: Rule) -> str:
    return f"`{'always' if rule.always else 'never'} {', '.join(rule.actions)}` on line {rule.span.line}"
