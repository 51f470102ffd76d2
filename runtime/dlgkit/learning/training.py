"""Training: rounds of simulated dialogues, each longer than the last, until the policy stops improving."""

import math
import time
from array import array
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from typing import Literal

from attrs import frozen

from dlgkit.hierarchy import Hierarchy, Policy, PolicyError
from dlgkit.learning import methods
from dlgkit.learning.evaluation import SHARDS, play_together, shares, styles_of, tasks_with_choices
from dlgkit.learning.scores import Score, score
from dlgkit.learning.simulation import lab as k
from dlgkit.learning.simulator import CURVE, Backend, compiled, new_lab, new_learner
from dlgkit.learning.users import population

METHODS: dict[str, type[methods.DefaultMethod | methods.PaperMethod]] = {
    "default": methods.DefaultMethod,
    "paper": methods.PaperMethod,
}
PAPER_DIALOGUES = 100_000
FIRST_ROUND, GROWTH = 400, 1.2
FEWEST_DIALOGUES, MOST_DIALOGUES = 50_000, 600_000
SETTLED = 0.0007
"""Training stops when the last few rounds gained less than this share of the reward, on average."""
LAST_ROUNDS = 4
CURVE_DIALOGUES = 400


@frozen
class Point:
    """How a task's policy did, without exploring, after this much training."""

    task: str
    dialogues: int
    score: Score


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
    if style is not None and style not in styles_of(hierarchy):
        raise PolicyError(f"no frame asks in the style {style!r}; there is {', '.join(styles_of(hierarchy))}")
    tasks = tasks_with_choices(hierarchy)
    first = array("d", [METHODS[method].first_value])
    policy = Policy(
        hierarchy, {task: first * hierarchy.tasks[task].task.cells for task in tasks}, method, style
    )
    if not tasks:
        return Training(policy, 0, 0, 0.0, ())
    report = progress or (lambda _: None)
    backend = backend or compiled(lambda: report(Progress("compiling")))
    dialogues = dialogues or (PAPER_DIALOGUES * len(tasks) if method == "paper" else None)
    budgets = [None] * len(tasks) if dialogues is None else shares(dialogues, len(tasks))
    started, curve, played, actions = time.perf_counter(), [], 0, 0
    with ThreadPoolExecutor(SHARDS) as pool:
        for task, budget in zip(tasks, budgets, strict=True):
            course = Course(policy, task, seed, backend, pool)
            while not course.is_over(budget):
                curve.append(course.next_round(budget))
                report(Progress("training", curve[-1]))
            played, actions = played + course.dialogues, actions + course.actions
    return Training(policy, played, actions, time.perf_counter() - started, tuple(curve))


class Course:
    """The training of one task."""

    def __init__(
        self, policy: Policy, task: str, seed: int, backend: Backend, pool: ThreadPoolExecutor
    ) -> None:
        self._task, self._pool = policy.hierarchy.tasks[task], pool
        user = population(self._task)
        self._method = METHODS[policy.method](policy, task, user, seed)
        self._shards = [backend(lab) for lab in self._method.labs]
        self._exam = new_lab(policy.start(task), user, new_learner(self._task.task), seed, CURVE)
        self._examine = backend(self._exam)
        self._round = float(FIRST_ROUND)
        self._remembered = 0.0
        self._gains = [math.inf]
        self._examined = 0
        self.dialogues = 0

    @property
    def actions(self) -> int:
        return self._examined + int(sum(lab.tally[k.ACTIONS] for lab in self._method.labs))

    def is_over(self, budget: int | None) -> bool:
        if budget is not None:
            return self.dialogues >= budget
        settled = fmean(self._gains[-LAST_ROUNDS:]) < SETTLED and self.dialogues >= FEWEST_DIALOGUES
        return settled or self.dialogues >= MOST_DIALOGUES

    def next_round(self, budget: int | None) -> Point:
        count = min(int(self._round), (budget or MOST_DIALOGUES) - self.dialogues)
        play_together(self._pool, self._shards, self.dialogues, count, len(self._task.slots))
        self.dialogues += count
        self._round *= GROWTH
        self._remembered = self._remembered * methods.MEMORY + count
        gain = self._method.improve() / self._remembered
        methods.view(self._exam.tally).fill(0)
        self._examine(0, CURVE_DIALOGUES)
        self._examined += int(self._exam.tally[k.ACTIONS])
        result = score(self._exam.tally)
        self._gains.append(gain / (abs(result.reward) or 1.0))
        return Point(self._task.name, self.dialogues, result)
