"""The training of one task: rounds of dialogues, each longer than the last, until it stops improving."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from attrs import evolve, frozen

from dlgkit.hierarchy import Hierarchy, Policy
from dlgkit.learning.evaluation import SHARDS, play_together
from dlgkit.learning.methods import MEMORY, METHODS, view
from dlgkit.learning.scores import Score, score
from dlgkit.learning.simulation.simulation_state import ACTIONS, Simulation
from dlgkit.learning.simulator import CURVE, Backend, Play, new_lab, new_learner
from dlgkit.learning.users import population

FIRST_ROUND, GROWTH = 400, 1.2
FEWEST_DIALOGUES, MOST_DIALOGUES = 50_000, 600_000
LAST_ROUNDS, SETTLED = 4, 0.0007
"""Training stops when that many rounds have gained less than this share of the reward, on average."""
CURVE_DIALOGUES = 400
TRIAL_DIALOGUES = 2_000
"""For each hand-written strategy that training might start from."""


@frozen
class Point:
    """How a task's policy did, without exploring, after this much training."""

    task: str
    dialogues: int
    score: Score


class TrainingLoop:
    def __init__(self, policy: Policy, task: str, budget: int | None, seed: int, backend: Backend) -> None:
        self._policy, self._task = policy, policy.hierarchy.tasks[task]
        self._budget, self._seed, self._backend = budget, seed, backend
        self._user = population(self._task)
        self.dialogues = self.actions = 0

    def run(self, starts: Sequence[Hierarchy]) -> Iterator[Point]:
        """Fill in the policy's values. `starts` are its hierarchy with other fallbacks to begin from."""
        start = self._best_of([evolve(self._policy, hierarchy=it) for it in starts] or [self._policy])
        method = METHODS[start.method](start, self._task.name, self._user, self._seed)
        shards = [self._backend(sim) for sim in method.labs]
        exam = self._exam(self._policy)
        size, remembered, gains = float(FIRST_ROUND), 0.0, [math.inf]
        with ThreadPoolExecutor(SHARDS) as pool:
            while count := min(int(size), self._left(gains)):
                play_together(pool, shards, self.dialogues, count, len(self._task.slots))
                self.dialogues += count
                size, remembered = size * GROWTH, remembered * MEMORY + count
                gain = method.improve() / remembered
                result = self._sit(*exam, CURVE_DIALOGUES)
                gains.append(gain / (abs(result.reward) or 1.0))
                yield Point(self._task.name, self.dialogues, result)
        self.actions += int(sum(sim.tally[ACTIONS] for sim in method.labs))

    def _left(self, gains: list[float]) -> int:
        if self._budget is not None:
            return self._budget - self.dialogues
        settled = fmean(gains[-LAST_ROUNDS:]) < SETTLED and self.dialogues >= FEWEST_DIALOGUES
        return 0 if settled else MOST_DIALOGUES - self.dialogues

    def _best_of(self, policies: list[Policy]) -> Policy:
        """Frames improve one by one, so they could miss a strategy that pays only if all adopt it."""
        if len(policies) == 1:
            return policies[0]
        trial = min(TRIAL_DIALOGUES, (self._budget or MOST_DIALOGUES) // (10 * len(policies)))
        self.dialogues += trial * len(policies)
        return max(policies, key=lambda policy: self._sit(*self._exam(policy), trial).reward)

    def _exam(self, policy: Policy) -> tuple[Simulation, Play]:
        learner = new_learner(self._task.task)
        sim = new_lab(policy.start(self._task.name), self._user, learner, self._seed, CURVE)
        return sim, self._backend(sim)

    def _sit(self, sim: Simulation, play: Play, dialogues: int) -> Score:
        view(sim.tally).fill(0)
        play(0, dialogues)
        self.actions += int(sim.tally[ACTIONS])
        return score(sim.tally)
