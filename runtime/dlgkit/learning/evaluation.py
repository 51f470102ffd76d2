"""Scoring a policy, and the strategies that people write by hand, on the same simulated users."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from dlgkit.engine.codes import FRAME
from dlgkit.hierarchy import Hierarchy, Policy, compile_spec
from dlgkit.hierarchy.strategies import BASELINES
from dlgkit.learning.scores import Score, score
from dlgkit.learning.simulator import Backend, Play, compiled, testing_lab

DIALOGUES = 10_000
SHARDS = 2
"""Fixed, so that a seed gives the same result on any number of cores."""
SLOTS_A_BATCH = 200_000
"""The kernel cannot be interrupted, so it gets a fraction of a second's work at a time."""


def shares(total: int, ways: int) -> list[int]:
    return [total // ways + (way < total % ways) for way in range(ways)]


def play_together(
    pool: ThreadPoolExecutor, shards: Sequence[Play], first: int, count: int, slots: int
) -> None:
    batch = max(SLOTS_A_BATCH // (slots + 1), 1) * len(shards)
    for start in range(first, first + count, batch):
        sizes = shares(min(batch, first + count - start), len(shards))
        runs = [pool.submit(play, start + sum(sizes[:at]), sizes[at]) for at, play in enumerate(shards)]
        for run in runs:
            run.result()


def tasks_with_choices(hierarchy: Hierarchy) -> list[str]:
    tasks = hierarchy.tasks.values()
    return [it.name for it in tasks if any(node.kind == FRAME or node.any_order for node in it.task.nodes)]


def evaluate(
    policy: Policy, *, dialogues: int = DIALOGUES, seed: int = 0, backend: Backend | None = None
) -> Score:
    """The dialogues are shared evenly among the tasks that leave a policy something to choose."""
    backend = backend or compiled()
    hierarchy, tallies = policy.hierarchy, []
    tasks = tasks_with_choices(hierarchy) or list(hierarchy.tasks)
    with ThreadPoolExecutor(SHARDS) as pool:
        for task, count in zip(tasks, shares(dialogues, len(tasks)), strict=True):
            labs = [testing_lab(policy, task, seed) for _ in range(SHARDS)]
            play_together(pool, [backend(sim) for sim in labs], 0, count, len(hierarchy.tasks[task].slots))
            tallies += [sim.tally for sim in labs]
    return score(*tallies)


def styles_of(hierarchy: Hierarchy) -> list[str]:
    """The styles that some frame can ask in."""
    places = (place for task in hierarchy.tasks.values() for place in task.outline.places)
    styles = dict.fromkeys(style for place in places if place.kind == FRAME for style in place.styles)
    return list(styles) or ["plain"]


def by_hand(hierarchy: Hierarchy) -> dict[str, Hierarchy]:
    """The hierarchy with each hand-written strategy as its fallback, under the spec's own rules."""
    return {name: compile_spec(hierarchy.spec, fallback=strategy) for name, strategy in BASELINES.items()}


def baselines(hierarchy: Hierarchy) -> Iterator[tuple[str, Policy]]:
    for name, ruled in by_hand(hierarchy).items():
        for style in styles_of(hierarchy):
            yield f"{name}/{style}", Policy(ruled, {}, style=style)
