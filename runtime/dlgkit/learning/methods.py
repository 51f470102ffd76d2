"""The two ways to learn a task. Each plays its dialogues in rounds, and may improve its values in between.

The kernel and this module share their numbers: `view` gives numpy the very arrays that a simulation holds.
They are changed here only between rounds, while no shard plays, and never resized.
"""

from array import array
from collections.abc import Sequence

import numpy as np

from dlgkit.engine import codes as c
from dlgkit.engine.structure import Node
from dlgkit.hierarchy import Policy
from dlgkit.learning import estimates
from dlgkit.learning.estimates import Floats, families, groupings
from dlgkit.learning.evaluation import SHARDS
from dlgkit.learning.simulation import simulation_state as k
from dlgkit.learning.simulation.simulation_state import SimulatedUser
from dlgkit.learning.simulator import TRAINING, first_rows, new_learner, new_simulation, zeros

CAUTION, HOPE = 0.5, 2.0
"""Standard errors taken off a value to act on it, and added to see whether it is worth trying."""
MEMORY = 0.85
"""What is left of older evidence after each round, since the policy that it measured has moved on."""
FEWEST_VISITS = 2.0
WARM_UP = 2
"""Rounds that only fit the critic: first to endings, then to the states that lead to them."""
RIDGE = 1.0
EPSILON, CURIOSITY, HEAD_START = 0.07, 0.1, 0.1
"""More exploration than this changes what the hidden state is like in each row, and so misleads."""


def view(numbers: Sequence[float], *shape: int) -> Floats:
    assert isinstance(numbers, array)
    return np.frombuffer(numbers).reshape(shape or -1)


class PaperMethod:
    """HSMQ-learning with the paper's settings. Each update feeds the next, so it takes one core."""

    first_value = 0.0

    def __init__(self, policy: Policy, task: str, user: SimulatedUser, seed: int) -> None:
        state = policy.start(task)
        learner = new_learner(state.task, k.HSMQ, tables=state.q_values, gamma=1.0, epsilon=0.01, omega=0.01)
        self.simulations = [new_simulation(state, user, learner, seed, TRAINING)]

    def improve(self) -> float:
        return float("inf")


class DefaultMethod:
    """Policy iteration. The policy is fixed during a round, so shards can share it out."""

    first_value = c.UNTRIED

    def __init__(self, policy: Policy, task: str, user: SimulatedUser, seed: int) -> None:
        self._task = compiled = policy.hierarchy.tasks[task].tree
        self._q_values = view(policy.q_values[task])
        self._hopes = array("d", [c.UNTRIED]) * compiled.cells
        self._first_rows = first_rows(compiled)
        self._families = families(compiled)
        self._groupings = {it[0].index: groupings(it[0]) for it in self._families if it[0].kind == c.FRAME}
        # All of a subtask's rows are one group, so that a rare one is not thought better for being unknown.
        groups = np.repeat(self._first_rows[:-1], np.diff(self._first_rows)).astype(np.int64)
        for family in self._families:
            for frame in (it for it in family if it.kind == c.FRAME):
                groups[self._rows_of(frame.index)] += self._groupings[family[0].index][-1]
        self._groups = array("q", groups.tobytes())
        frames = sum(node.kind == c.FRAME for node in compiled.nodes)
        self._weights = zeros(frames * len(user.kinds) * k.MODELS * k.FEATURES)
        self._rounds = 0
        self.simulations = [
            new_simulation(policy.start(task), user, self._learner(), seed, TRAINING) for _ in range(SHARDS)
        ]

    def _learner(self) -> k.LearnerState:
        return new_learner(
            self._task,
            k.ACTOR_CRITIC,
            tables=zeros(self._task.cells * k.MOMENTS),
            hopes=self._hopes,
            rows=zeros(len(self._groups) * k.ROW_SIZE),
            groups=self._groups,
            group_rows=zeros(len(self._groups) * k.ROW_SIZE),
            weights=self._weights,
            equations=zeros(len(self._weights) * (k.FEATURES + 1)),
            has_repairs=any(it.kind == c.GO_AHEAD or it.asks or it.covered for it in self._task.nodes),
            epsilon=EPSILON,
            curiosity=CURIOSITY,
            head_start=HEAD_START,
        )

    def _rows_of(self, index: int) -> slice:
        return slice(self._first_rows[index], self._first_rows[index + 1])

    def improve(self) -> float:
        """Returns the reward that the changes are expected to add to a dialogue."""
        self._fit_critic()
        self._rounds += 1
        if self._rounds <= WARM_UP:
            for learner in (sim.learner for sim in self.simulations):
                for numbers in (learner.tables, learner.rows, learner.group_rows, learner.equations):
                    view(numbers).fill(0)
            return float("inf")
        rows = self._merge([sim.learner.rows for sim in self.simulations])
        self._merge([sim.learner.group_rows for sim in self.simulations])
        return sum(self._improve_tables(family, rows) for family in self._families)

    def _fit_critic(self) -> None:
        shards = [view(sim.learner.equations, -1, k.FEATURES, k.FEATURES + 1) for sim in self.simulations]
        equations = np.sum(shards, axis=0)
        weights = np.linalg.solve(equations[..., :-1] + RIDGE * np.eye(k.FEATURES), equations[..., -1:])
        view(self._weights)[:] = weights.ravel()
        for shard in shards:
            shard *= MEMORY

    def _merge(self, tables: list[Sequence[float]]) -> Floats:
        """Give every shard the mean of their rows, and return those."""
        shards = [view(table, -1, k.ROW_SIZE) for table in tables]
        mean: Floats = sum(shards[1:], shards[0]) / len(shards)
        for shard in shards:
            shard[:] = mean
            shard[:, : k.CORRECTION] *= MEMORY
        return mean

    def _improve_tables(self, family: list[Node], every_row: Floats) -> float:
        """Value the actions in the rows that were visited, and return what that is expected to gain."""
        node, columns = family[0], len(family[0].actions)
        tables = np.stack([every_row[self._rows_of(it.index)] for it in family])
        member, seen = np.nonzero(tables[..., k.VISITS])
        if not len(seen):
            return 0.0
        rows, offsets = tables[member, seen], np.array([it.offset for it in family])
        cells = (offsets[member] + seen * columns)[:, None] + np.arange(columns)
        moments = np.zeros((*cells.shape, k.MOMENTS))
        for sim in self.simulations:
            shard = view(sim.learner.tables, -1, k.MOMENTS)
            moments += (own := shard[cells])
            shard[cells] = own * MEMORY

        visits = rows[:, k.VISITS] * SHARDS
        twins = [action.twin for action in node.actions]
        if node.kind == c.FRAME:
            groups = [grouping[seen] for grouping in self._groupings[node.index]]
            same_row = [seen] if len(family) > 1 else []
            mean, error, tries = estimates.shared_estimates(moments, groups + same_row)
            worth = rows[:, k.WORTH, None] / rows[:, k.VISITS, None]
            values = estimates.trusted(worth + mean - CAUTION * error, tries)
            view(self._hopes)[cells] = np.where(tries > 0, mean + HOPE * error, c.UNTRIED)[:, twins]
        else:
            mean, values = estimates.order_values(moments)
        values[visits < FEWEST_VISITS] = c.UNTRIED

        before, after = self._q_values[cells], values[:, twins]
        self._q_values[cells] = after
        return float(visits @ gain(mean[:, twins], before, after))


METHODS: dict[str, type[DefaultMethod | PaperMethod]] = {"default": DefaultMethod, "paper": PaperMethod}


def gain(mean: Floats, before: Floats, after: Floats) -> Floats:
    """For each row, how much better its new choice is than its old, as far as is now known."""
    rows = np.arange(len(mean))
    new = np.where(after.max(axis=1) > c.UNTRIED, mean[rows, after.argmax(axis=1)], 0)
    old = np.where(before.max(axis=1) > c.UNTRIED, mean[rows, before.argmax(axis=1)], 0)
    return np.where(new > old, new - old, 0.0)
