"""Training a policy for every task of a spec."""

import time
from array import array
from collections.abc import Callable
from typing import Literal

from attrs import frozen

from dlgkit.hierarchy import Hierarchy, Policy, PolicyError
from dlgkit.learning.evaluation import by_hand, shares, styles_of, tasks_with_choices
from dlgkit.learning.methods import METHODS
from dlgkit.learning.simulator import Backend, compiled
from dlgkit.learning.training_loop import Point, TrainingLoop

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


def untrained(hierarchy: Hierarchy, method: str, style: str | None) -> Policy:
    if style is not None and style not in styles_of(hierarchy):
        raise PolicyError(f"no frame asks in the style {style!r}; there is {', '.join(styles_of(hierarchy))}")
    first = array("d", [METHODS[method].first_value])
    tables: dict[object, array[float]] = {}
    values = {}
    for name in tasks_with_choices(hierarchy):
        task = hierarchy.tasks[name]
        # Tasks that differ only in their names, as a home's many one-slot questions do, share their values.
        likeness = name if task.facts or task.task.tables else (task.task, task.styles)
        values[name] = tables.setdefault(likeness, first * task.task.cells)
    return Policy(hierarchy, values, method, style)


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
    policy, report = untrained(hierarchy, method, style), progress or (lambda _: None)
    tasks = list({id(table): task for task, table in policy.values.items()}.values())
    if not tasks:
        return Training(policy, 0, 0, 0.0, ())
    backend = backend or compiled(lambda: report(Progress("compiling")))
    dialogues = dialogues or (PAPER_DIALOGUES * len(tasks) if method == "paper" else None)
    budgets = [None] * len(tasks) if dialogues is None else shares(dialogues, len(tasks))
    started, curve, played, actions = time.perf_counter(), [], 0, 0
    starts = [] if method == "paper" else list(by_hand(hierarchy).values())
    for task, budget in zip(tasks, budgets, strict=True):
        course = TrainingLoop(policy, task, budget, seed, backend)
        for point in course.run(starts):
            curve.append(point)
            report(Progress("training", point))
        played, actions = played + course.dialogues, actions + course.actions
    return Training(policy, played, actions, time.perf_counter() - started, tuple(curve))
