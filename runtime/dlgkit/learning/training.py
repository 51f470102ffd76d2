"""Training a policy for every task of a spec.

Each task is trained alone, in rounds of dialogues. Each round is longer than the last, and ends with the
method improving its values and a test without exploration. Training stops when rounds no longer gain.
"""

import math
import time
from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from typing import Literal

from attrs import evolve, frozen

from dlgkit.hierarchy import Hierarchy, Policy, PolicyError
from dlgkit.learning.evaluation import (
    SHARDS,
    Score,
    by_hand,
    play_together,
    score,
    shares,
    styles_of,
    tasks_with_choices,
)
from dlgkit.learning.methods import MEMORY, METHODS, view
from dlgkit.learning.simulation.simulation_state import ACTIONS, SimulatedUser, Simulation
from dlgkit.learning.simulator import CURVE, Backend, Play, compiled, new_learner, new_simulation
from dlgkit.learning.users import likeness, population

FIRST_ROUND, GROWTH = 400, 1.2
FEWEST_DIALOGUES, MOST_DIALOGUES = 50_000, 600_000
LAST_ROUNDS, SETTLED = 4, 0.0007
"""Training stops when that many rounds have gained less than this share of the reward, on average."""
LONG_TRAINING, FLAT_ROUNDS, FLAT = 8_000_000, 3, 0.005
"""In a large task, noise in the many tables passes for gains. So after this many actions it also stops when
that many rounds score less than this share above those before them."""
CURVE_DIALOGUES = 400
TRIAL_DIALOGUES = 2_000
"""For each hand-written strategy that training might start from."""
SMALL_TASK = 40
"""In slots. A longer dialogue holds more evidence, so a larger task needs fewer of each of those."""
FEW_TASKS, LEAST_SHARE = 4, 0.25
"""More tasks than this share the time that so many would get. The last half percent takes most of it."""


@frozen
class Point:
    """How a task's policy did, without exploring, after this much training."""

    task: str
    dialogues: int
    score: Score


class TrainingLoop:
    def __init__(
        self,
        policy: Policy,
        task: str,
        user: SimulatedUser,
        budget: int | None,
        share: float,
        seed: int,
        backend: Backend,
    ) -> None:
        self._policy, self._task, self._user = policy, policy.hierarchy.tasks[task], user
        self._budget, self._share, self._seed, self._backend = budget, share, seed, backend
        self.dialogues = self.actions = 0
        self._rewards: list[float] = []

    def run(self, starts: Sequence[Hierarchy]) -> Iterator[Point]:
        """Fill in the policy's values. `starts` are its hierarchy with other fallbacks to begin from."""
        start = self._best_of([evolve(self._policy, hierarchy=it) for it in starts] or [self._policy])
        method = METHODS[start.method](start, self._task.name, self._user, self._seed)
        shards = [self._backend(sim) for sim in method.simulations]
        test_bed = self._test_bed(self._policy)
        size, remembered, gains = float(FIRST_ROUND), 0.0, [math.inf]
        with ThreadPoolExecutor(SHARDS) as pool:
            while count := min(int(size), self._left(gains, method.simulations)):
                play_together(pool, shards, self.dialogues, count, len(self._task.slots))
                self.dialogues += count
                size, remembered = size * GROWTH, remembered * MEMORY + count
                gain = method.improve() / remembered
                result = self._test(*test_bed, self._scaled(CURVE_DIALOGUES))
                gains.append(gain / (abs(result.reward) or 1.0))
                self._rewards.append(result.reward)
                yield Point(self._task.name, self.dialogues, result)
        self.actions += int(sum(sim.tally[ACTIONS] for sim in method.simulations))

    def _left(self, gains: list[float], simulations: Sequence[Simulation]) -> int:
        if self._budget is not None:
            return self._budget - self.dialogues
        is_long = sum(sim.tally[ACTIONS] for sim in simulations) > LONG_TRAINING * self._share**2
        settled = fmean(gains[-LAST_ROUNDS:]) < SETTLED or (is_long and self._is_flat())
        is_enough = settled and self.dialogues >= self._scaled(FEWEST_DIALOGUES * self._share)
        return 0 if is_enough else MOST_DIALOGUES - self.dialogues

    def _scaled(self, dialogues: float) -> int:
        return math.ceil(dialogues * SMALL_TASK / max(len(self._task.slots), SMALL_TASK))

    def _is_flat(self) -> bool:
        before, latest = self._rewards[-2 * FLAT_ROUNDS : -FLAT_ROUNDS], self._rewards[-FLAT_ROUNDS:]
        return bool(before) and fmean(latest) - fmean(before) < FLAT * abs(fmean(latest))

    def _best_of(self, policies: list[Policy]) -> Policy:
        """Frames improve one by one, so they could miss a strategy that pays only if all adopt it."""
        if len(policies) == 1:
            return policies[0]
        affordable = (self._budget or MOST_DIALOGUES) // (10 * len(policies))
        trial = min(self._scaled(TRIAL_DIALOGUES * self._share), affordable)
        self.dialogues += trial * len(policies)
        return max(policies, key=lambda policy: self._test(*self._test_bed(policy), trial).reward)

    def _test_bed(self, policy: Policy) -> tuple[Simulation, Play]:
        learner = new_learner(self._task.tree)
        sim = new_simulation(policy.start(self._task.name), self._user, learner, self._seed, CURVE)
        return sim, self._backend(sim)

    def _test(self, sim: Simulation, play: Play, dialogues: int) -> Score:
        view(sim.tally).fill(0)
        play(0, dialogues)
        self.actions += int(sim.tally[ACTIONS])
        return score(sim.tally)


PAPER_DIALOGUES = 100_000


@frozen
class Progress:
    stage: Literal["compiling", "training"]
    """numba compiles once for each installation, which takes some seconds."""
    point: Point | None = None


@frozen
class Training:
    policy: Policy
    dialogues: int
    actions: int
    """Simulated in all, those of the learning curve included."""
    seconds: float
    """In the learner, after the kernel was loaded."""
    curve: tuple[Point, ...]


def untrained(
    hierarchy: Hierarchy, method: str, style: str | None
) -> tuple[Policy, dict[str, SimulatedUser]]:
    """Also the tasks to train, with their users. Those that differ only in their names share one table."""
    if style is not None and style not in styles_of(hierarchy):
        raise PolicyError(f"no frame asks in the style {style!r}; there is {', '.join(styles_of(hierarchy))}")
    values: dict[str, array[float]] = {}
    firsts: dict[Hashable, str] = {}
    users = {}
    for name in tasks_with_choices(hierarchy):
        task = hierarchy.tasks[name]
        user = population(task)
        first = firsts.setdefault(likeness(task, user), name)
        if first == name:
            users[name], values[name] = user, array("d", [METHODS[method].first_value]) * task.tree.cells
        values[name] = values[first]
    return Policy(hierarchy, values, method, style), users


def train(
    hierarchy: Hierarchy,
    *,
    seed: int = 0,
    dialogues: int | None = None,
    method: str = "default",
    style: str | None = None,
    progress: Callable[[Progress], None] | None = None,
    backend: Backend | None = None,
) -> Training:
    """`dialogues` are shared among the tasks. `style` keeps to one style, with no switching."""
    policy, tasks = untrained(hierarchy, method, style)
    report = progress or (lambda _: None)
    if not tasks:
        return Training(policy, 0, 0, 0.0, ())
    backend = backend or compiled(lambda: report(Progress("compiling")))
    if not dialogues:  # The default method can tell when to stop, and the paper's cannot.
        dialogues = PAPER_DIALOGUES * len(tasks) if method == "paper" else None
    budgets = [None] * len(tasks) if dialogues is None else shares(dialogues, len(tasks))
    started, curve, played, actions = time.perf_counter(), [], 0, 0
    starts = [] if method == "paper" else list(by_hand(hierarchy).values())
    share = min(max(FEW_TASKS / len(tasks), LEAST_SHARE), 1.0)
    for (task, user), budget in zip(tasks.items(), budgets, strict=True):
        loop = TrainingLoop(policy, task, user, budget, share, seed, backend)
        for point in loop.run(starts):
            curve.append(point)
            report(Progress("training", point))
        played, actions = played + loop.dialogues, actions + loop.actions
    return Training(policy, played, actions, time.perf_counter() - started, tuple(curve))
