"""What a step earns. The registers describe the step, and hold what the clauses saw before it."""

from dlgkit.engine import codes as c
from dlgkit.engine.observations import evaluate, holds, read
from dlgkit.engine.state import State
from dlgkit.engine.structure import Action, Clause, Node
from dlgkit.learning.simulation.simulation_state import Simulation

READ_COST = 0.1
WRONG_COST = 20.0
GIVING_UP_COST = 50.0


def latch(state: State, node: Node) -> None:
    for register in range(c.FIRST_LATCH):
        state.registers[register] = 0.0
    for place in range(len(node.latches)):
        state.registers[c.FIRST_LATCH + place] = read(state, node, node.latches[place])


def first_match(state: State, node: Node, clauses: tuple[Clause, ...], otherwise: float) -> float:
    for clause in clauses:
        if holds(state, node, clause.condition):
            return evaluate(state, node, clause.amount)
    return otherwise


def step_reward(state: State, node: Node, choice: Action, took_turn: bool) -> float:
    """The first clause that matches, or else the default reward."""
    step = state.registers
    cost = (1.0 + choice.cost if took_turn else step[c.ILLEGAL]) + READ_COST * step[c.READ]
    # A wrong value that a go-ahead will catch costs just the turns of its repair.
    cost += (0.0 if node.covered else WRONG_COST) * step[c.WRONG] + GIVING_UP_COST * step[c.GAVE_UP]
    return first_match(state, node, choice.rewards, -cost)


def count_wrong(sim: Simulation, frame: Node) -> int:
    """The wrong values that a frame leaves behind, each counted once."""
    wrong = 0
    for slot in frame.slots:
        if sim.user.wrong[slot.index] == 1 and sim.state.status[slot.index] != c.EMPTY:
            sim.user.wrong[slot.index] = 2
            wrong += 1
    return wrong


def credit(sim: Simulation, index: int, reward: float, discount: float) -> None:
    """Add a reward to the action under way in this SMDP, and in each one above it."""
    sim.reward += reward
    while index != c.NONE:
        decision = sim.learner.decisions[index]
        decision.reward += decision.discount * reward
        decision.discount *= discount
        index = sim.state.task.nodes[index].parent
