"""Scoring a policy, and the strategies that people write by hand, on the same simulated users."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from attrs import frozen

from dlgkit.engine import codes as c
from dlgkit.hierarchy import Hierarchy, Policy
from dlgkit.hierarchy.strategies import BASELINES
from dlgkit.learning.orders import orders_in, play_orders, without_items
from dlgkit.learning.simulation import simulation_state as k
from dlgkit.learning.simulator import Backend, Play, compiled, scoring_simulation

Z_95 = 1.96
MEASURES = {"actions": k.ACTIONS, "turns": k.TURNS, "reward": k.REWARD, "success": k.SUCCESS}
ENDINGS = {"completed": k.COMPLETED, "gave_up": k.GAVE_UP, "stuck": k.STUCK, "cut_short": k.CUT_SHORT}
ACTS = {
    **{name: act for act, name in enumerate(c.ACT_NAMES)},
    **{"go_ahead": c.GO_AHEAD, "say": c.SAY, "query": c.QUERY, "call": c.CALL},
    **{"look": c.LOOK, "set": c.SET, "finish": c.FINISH, "hand_over": c.HAND_OVER},
    **{"suggest": c.SUGGEST, "stop": c.STOP, "illegal": k.ILLEGAL_ACT},
}


@frozen
class Score:
    """Means for a dialogue."""

    dialogues: int
    actions: float
    turns: float
    """The actions that the user hears as a question, and answers."""
    reward: float
    success: float
    """The share that reached their end with no wrong value."""
    errors: Mapping[str, float]
    """The standard error of each of those four."""
    acts: Mapping[str, float]
    endings: Mapping[str, float]


def score(*tallies: Sequence[float]) -> Score:
    tally = [sum(counts) for counts in zip(*tallies, strict=True)]
    dialogues = int(sum(tally[k.ENDINGS : k.ACTS]))
    mean = [total / max(dialogues, 1) for total in tally]
    variances = {name: max(mean[at + 1] - mean[at] ** 2, 0.0) for name, at in MEASURES.items()}
    return Score(
        dialogues,
        **{name: mean[at] for name, at in MEASURES.items()},
        errors={name: math.sqrt(variance / max(dialogues - 1, 1)) for name, variance in variances.items()},
        acts={name: mean[k.ACTS + act] for name, act in ACTS.items()},
        endings={name: mean[k.ENDINGS + ending] for name, ending in ENDINGS.items()},
    )


DIALOGUES = 10_000
SHARDS = 2
"""Fixed, so that a seed gives the same result on any number of cores."""
SLOTS_A_BATCH = 200_000
"""The kernel cannot be interrupted, so it gets a fraction of a second's work at a time."""


def shares(total: int, ways: int) -> list[int]:
    return [total // ways + (way < total % ways) for way in range(ways)]


def play_together(
    pool: ThreadPoolExecutor,
    shards: Sequence[Play],
    first: int,
    count: int,
    slots: int,
    progress: Callable[[int], None] = lambda played: None,
) -> None:
    batch = max(SLOTS_A_BATCH // (slots + 1), 1) * len(shards)
    for start in range(first, first + count, batch):
        progress(start)
        sizes = shares(min(batch, first + count - start), len(shards))
        runs = [pool.submit(play, start + sum(sizes[:at]), sizes[at]) for at, play in enumerate(shards)]
        for run in runs:
            run.result()


def tasks_with_choices(hierarchy: Hierarchy) -> list[str]:
    tasks = hierarchy.tasks.values()
    return [it.name for it in tasks if any(node.kind == c.FRAME or node.any_order for node in it.tree.nodes)]


def evaluate(
    policy: Policy,
    *,
    dialogues: int = DIALOGUES,
    seed: int = 0,
    backend: Backend | None = None,
    progress: Callable[[int], None] = lambda played: None,
) -> Score:
    """The dialogues are shared evenly among the tasks that leave a policy something to choose."""
    backend = backend or compiled()
    hierarchy = policy.hierarchy
    tasks = without_items(hierarchy, tasks_with_choices(hierarchy) or list(hierarchy.tasks))
    tallies: list[Sequence[float]] = []
    finished = 0

    def report(in_this_task: int) -> None:
        progress(finished + in_this_task)

    with ThreadPoolExecutor(SHARDS) as pool:
        for task, count in zip(tasks, shares(dialogues, len(tasks)), strict=True):
            if orders_in(hierarchy, task):
                report(0)
                tallies.append(play_orders(policy, task, count, seed, backend))
            else:
                simulations = [scoring_simulation(policy, task, seed) for _ in range(SHARDS)]
                shards = [backend(sim) for sim in simulations]
                play_together(pool, shards, 0, count, len(hierarchy.tasks[task].slots), report)
                tallies += [sim.tally for sim in simulations]
            finished += count
    return score(*tallies)


def styles_of(hierarchy: Hierarchy) -> list[str]:
    """The styles that some frame can ask in."""
    places = (place for task in hierarchy.tasks.values() for place in task.outline.places)
    styles = dict.fromkeys(style for place in places if place.kind == c.FRAME for style in place.styles)
    return list(styles) or ["plain"]


def by_hand(hierarchy: Hierarchy) -> dict[str, Hierarchy]:
    """The hierarchy with each hand-written strategy as its fallback, under the spec's own rules."""
    return {name: hierarchy.with_fallback(strategy) for name, strategy in BASELINES.items()}


def baselines(hierarchy: Hierarchy) -> Iterator[tuple[str, Policy]]:
    for name, ruled in by_hand(hierarchy).items():
        for style in styles_of(hierarchy):
            yield f"{name}/{style}", Policy(ruled, {}, style=style)
