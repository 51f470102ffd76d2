"""Setting up simulated dialogues, and running them compiled or as plain Python."""

import logging
from array import array
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import attrs

from dlgkit.engine import codes as c
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import TaskTree
from dlgkit.hierarchy import Policy
from dlgkit.learning.simulation import dialogue
from dlgkit.learning.simulation import simulation_state as k
from dlgkit.learning.simulation.simulation_state import (
    MASK,
    LearnerState,
    PendingAction,
    SimulatedUser,
    Simulation,
    mix,
)
from dlgkit.learning.users import population

Play = Callable[[int, int], None]
"""Plays dialogues, given the number of the first and how many."""
Backend = Callable[[Simulation], Play]

# Training, its learning curve and evaluation never meet the same users, even with the same seed.
TRAINING, CURVE, TESTING = range(3)


def zeros(length: int) -> "array[float]":
    return array("d", [0.0]) * length


def first_rows(task: TaskTree) -> list[int]:
    """Where each node's rows start among those of the task; the last is their total."""
    return [0, *accumulate(node.states for node in task.nodes)]


def new_learner(task: TaskTree, method: int = k.EVALUATE, **settings: Any) -> LearnerState:
    members = 1 + max(max(node.styles) for node in task.nodes)
    frames = [0, *accumulate(node.kind == c.FRAME for node in task.nodes)]
    pending_actions = tuple(
        PendingAction([0.0] * k.FEATURES, [0.0] * k.FEATURES, first_row, node.index * members, critic)
        for node, first_row, critic in zip(task.nodes, first_rows(task), frames, strict=False)
    )
    unused: dict[str, Any] = dict.fromkeys(
        ("tables", "hopes", "rows", "groups", "group_rows", "weights", "equations"), zeros(0)
    )
    steps = zeros(len(task.nodes) * members)
    return LearnerState(method, pending_actions, [0.0] * k.FEATURES, steps=steps, **(unused | settings))


def new_simulation(
    state: EngineState, user: SimulatedUser, learner: LearnerState, seed: int, purpose: int
) -> Simulation:
    own_user = attrs.evolve(
        user,
        wrong=user.wrong.copy(),
        saying=user.saying.copy(),
        relented=user.relented.copy(),
        news=user.news.copy(),
    )
    # Ample for any policy that gets anywhere; the paper's learner needs it to end its first dialogues.
    max_actions = 200 + 40 * (len(state.task.slots) + len(state.task.nodes))
    stream = (mix(seed & MASK) + purpose) & MASK
    tally = zeros(k.TALLY_SIZE)
    return Simulation(state, own_user, learner, tally, array("q"), array("q"), stream, max_actions)


def scoring_simulation(policy: Policy, task: str, seed: int) -> Simulation:
    compiled = policy.hierarchy.tasks[task]
    return new_simulation(policy.start(task), population(compiled), new_learner(compiled.tree), seed, TESTING)


def interpreted(sim: Simulation) -> Play:
    return lambda first, count: dialogue.play(sim, first, count)


def compiled(on_compile: Callable[[], None] = lambda: None) -> Backend:
    """`on_compile` is told if numba has nothing cached, and so is about to take a while."""
    import numba

    if numba.core.config.DISABLE_JIT:
        logging.getLogger("dlgkit").warning("NUMBA_DISABLE_JIT is set, so simulating is far slower.")
        return interpreted
    from dlgkit.learning.kernel import load_kernel
    from dlgkit.learning.kernel.pointers import Packed

    kernel, constants = load_kernel(on_compile), dict[int, Packed]()

    def backend(sim: Simulation) -> Play:
        packed = Packed(sim, Simulation, constants)
        return lambda first, count: kernel(packed.address, first, count)

    return backend
