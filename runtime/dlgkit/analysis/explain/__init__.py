"""A policy as short lists of rules, drawn from the decisions that it takes with simulated users."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from attrs import frozen

from dlgkit.analysis.explain.features import Situation, conditions_of, situation
from dlgkit.analysis.explain.rules import Rule, decision_list
from dlgkit.analysis.stories import decisions
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.structure import Node
from dlgkit.hierarchy import Policy
from dlgkit.hierarchy.assembly import CompiledTask
from dlgkit.learning.simulation.simulation_state import Simulation
from dlgkit.learning.simulator import testing_lab

DIALOGUES = 2_000
"""For each task."""

Taken = Counter[tuple[Situation, int]]
"""How often each column was chosen in each situation."""


@frozen
class Explanation:
    smdp: str
    decisions: int
    actions: tuple[Rule, ...]
    styles: tuple[Rule, ...]
    """For the decisions that ask for a slot, where styles compete."""


def explain(policy: Policy) -> Iterator[Explanation]:
    """One for each frame and `in any order` subtask that the dialogues reach."""
    for task in policy.hierarchy.tasks.values():
        taken = count_decisions(testing_lab(policy, task.name, seed=0))
        for index in sorted(taken):
            yield summarise(task, task.task.nodes[index], taken[index])


def count_decisions(sim: Simulation) -> dict[int, Taken]:
    taken: dict[int, Taken] = defaultdict(Counter)
    for number in range(DIALOGUES):
        for node in decisions(sim, number):
            if (node.kind == c.FRAME or node.any_order) and not sim.state.which:
                column = action_selection.choose(sim.state, node, sim.row)
                if column != c.NONE:
                    taken[node.index][situation(sim.state, node), column] += 1
    return taken


def summarise(task: CompiledTask, node: Node, taken: Taken) -> Explanation:
    actions, styles = Counter[tuple[Situation, str]](), Counter[tuple[Situation, str]]()
    for (seen, column), times in taken.items():
        choice = node.choices[column]
        name = c.ACT_NAMES[choice.act] if node.kind == c.FRAME else task.action_name(node, column)
        actions[seen, name] += times
        if len(node.styles) > 1 and choice.act <= c.PRESENT:
            styles[seen, task.styles[choice.style]] += times
    conditions = list(conditions_of(task, node))
    name = task.outline.places[node.index].name
    return Explanation(
        name, taken.total(), decision_list(actions, conditions), decision_list(styles, conditions)
    )
