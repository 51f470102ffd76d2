"""A policy as short lists of rules, drawn from the decisions that it takes with simulated users."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import frozen

from dlgkit.analysis.stories import decisions
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.observations import evaluate, focus_status
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import Node
from dlgkit.hierarchy import Policy
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.smdps import NO_YES, Observation
from dlgkit.learning.estimates import Floats
from dlgkit.learning.simulation.simulation_state import Simulation
from dlgkit.learning.simulator import scoring_simulation
from dlgkit_dsl.model.expressions import STATUSES

# What a rule may speak of: all that an SMDP observes and, in a frame, its counts and its focus

Situation = tuple[int, ...]
"""The counts in `COUNTED`, the status of the focus, and then each observed variable."""

COUNTED = {"empty": c.EMPTY, "pending": c.PENDING, "low": c.LOW, "medium": c.MEDIUM, "high": c.HIGH}
NUMBERS = ("none", "one", "two", "three", "four")


@frozen
class Range:
    """One number of a situation is within a range."""

    feature: int
    low: int
    high: float
    text: str


def situation(state: EngineState, node: Node) -> Situation:
    observed = [min(int(evaluate(state, node, it.program)), it.size - 1) for it in node.variables]
    return (*[state.counts[it] for it in COUNTED.values()], focus_status(state, node), *observed)


def conditions_of(task: CompiledTask, node: Node) -> Iterator[Range]:
    """The plainest come first, since the first of equals is used."""
    if node.kind == c.FRAME:
        for feature, status in enumerate(COUNTED):
            yield from on_a_count(feature, status, len(node.slots))
        yield from on_a_status(len(COUNTED), "the focus")
    for feature, seen in enumerate(task.observations[node.index], start=len(COUNTED) + 1):
        if seen.values == STATUSES:
            yield from on_a_status(feature, seen.name.removesuffix(".status"))
        elif seen.variable.program[0].code != c.COUNT or len(seen.variable.program) > 1:
            yield from on_a_variable(feature, seen)


def on_a_count(feature: int, status: str, slots: int) -> Iterator[Range]:
    for count, word in enumerate(NUMBERS[: slots + 1]):
        yield Range(feature, count, count, f"{word} {status}")
        if 0 < count < slots:
            yield Range(feature, count, float("inf"), f"{word} or more {status}")
            yield Range(feature, 0, count, f"at most {word} {status}")


def on_a_status(feature: int, name: str) -> Iterator[Range]:
    yield Range(feature, c.LOW, c.HIGH, f"{name} is pending")
    for status, word in enumerate(STATUSES):
        yield Range(feature, status, status, f"{name} is {word}")


def on_a_variable(feature: int, seen: Observation) -> Iterator[Range]:
    for number, word in enumerate(seen.values):
        text = f"{'not ' * (not number)}{seen.name}" if seen.values == NO_YES else f"{seen.name} is {word}"
        yield Range(feature, number, number, text)
        if word.isdigit() and 0 < number < len(seen.values) - 1:
            yield Range(feature, number, float("inf"), f"{seen.name} is {word} or more")
            yield Range(feature, 0, number, f"{seen.name} is at most {word}")


# Summing up counted decisions as a list of rules, of which the first that fits applies

MOST_RULES, MOST_CONDITIONS, BEAM = 10, 3, 20
MISTAKE_COSTS = (8.0, 2.0)
"""A rule must get this many decisions right for each that it gets wrong: the first if any rule can."""
LENIENT_COST = 0.3
CONDITION_COST = 0.003
"""The share of all decisions that a condition must be worth."""


@frozen
class SummaryRule:
    conditions: tuple[str, ...]
    """Empty in the last rule, which takes all that is left."""
    action: str
    share: float
    """Of all the decisions, those that it covers."""
    agreement: float
    """Of those, the ones in which the policy does as it says."""


def decision_list(
    counts: Mapping[tuple[Situation, str], int], conditions: Sequence[Range]
) -> tuple[SummaryRule, ...]:
    """Take the best rule, set aside the decisions that it covers, and go on with those that are left."""
    if not counts:
        return ()
    actions = sorted({action for _, action in counts})
    situations = np.array([seen for seen, _ in counts])
    left: Floats = np.array(
        [[times * (action == it) for it in actions] for (_, action), times in counts.items()]
    )
    left = left / left.sum()
    fits = np.ones((len(conditions), len(counts)))
    for row, it in zip(fits, conditions, strict=True):
        row *= (it.low <= situations[:, it.feature]) & (situations[:, it.feature] <= it.high)
    rules: list[SummaryRule] = []
    while left.any():
        shares = left.sum(axis=0)
        last = len(rules) == MOST_RULES - 1 or shares.sum() - shares.max() < CONDITION_COST
        chosen = () if last else best_conditions(fits, left)
        covered = left * fits[list(chosen)].prod(axis=0)[:, None]
        shares, texts = covered.sum(axis=0), tuple(conditions[it].text for it in chosen)
        rules.append(SummaryRule(texts, actions[shares.argmax()], shares.sum(), shares.max() / shares.sum()))
        left = left - covered
    return tuple(rules)


def best_conditions(fits: Floats, left: Floats) -> tuple[int, ...]:
    """Those of the rule that is worth most; none if no rule is worth anything."""
    for mistake_cost in MISTAKE_COSTS:
        worths: list[tuple[float, tuple[int, ...]]] = []
        for right in left.T:
            worths += candidates(fits, right, left.sum(axis=1) - right, mistake_cost)
        worth, chosen = max(worths, key=lambda it: it[0], default=(0.0, ()))
        if worth > 0:
            return chosen
    return ()


def candidates(
    fits: Floats, right: Floats, wrong: Floats, mistake_cost: float
) -> Iterator[tuple[float, tuple[int, ...]]]:
    """A beam search for one action's rules. It is lenient with those that another condition may yet mend."""
    beam: list[tuple[int, ...]] = [()]
    for length in range(1, MOST_CONDITIONS + 1):
        scores: dict[tuple[int, ...], tuple[float, float]] = {}
        for chosen in beam:
            narrowed = fits * fits[list(chosen)].prod(axis=0)
            hits_and_mistakes = zip((narrowed @ right).tolist(), (narrowed @ wrong).tolist(), strict=True)
            for added, score in enumerate(hits_and_mistakes):
                if added not in chosen:
                    scores[tuple(sorted((*chosen, added)))] = score
        for chosen, (hits, mistakes) in scores.items():
            yield round(hits - mistake_cost * mistakes - CONDITION_COST * length, 9), chosen
        beam = sorted(scores, key=lambda it: LENIENT_COST * scores[it][1] - scores[it][0])[:BEAM]


# Counting the decisions

DIALOGUES = 2_000
"""For each task."""

Taken = Counter[tuple[Situation, int]]
"""How often each column was chosen in each situation."""


@frozen
class Explanation:
    smdp: str
    decisions: int
    actions: tuple[SummaryRule, ...]
    styles: tuple[SummaryRule, ...]
    """For the decisions that ask for a slot, where styles compete."""


def explain(policy: Policy) -> Iterator[Explanation]:
    """One for each frame and `in any order` subtask that the dialogues reach."""
    for task in policy.hierarchy.tasks.values():
        taken = count_decisions(scoring_simulation(policy, task.name, seed=0))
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
        action = node.actions[column]
        name = c.ACT_NAMES[action.act] if node.kind == c.FRAME else task.action_name(node, column)
        actions[seen, name] += times
        if len(node.styles) > 1 and c.asks_for_slot(action.act):
            styles[seen, task.styles[action.style]] += times
    conditions = list(conditions_of(task, node))
    name = task.outline.places[node.index].name
    return Explanation(
        name, taken.total(), decision_list(actions, conditions), decision_list(styles, conditions)
    )
