"""HSMQ-learning with policy switching, as in the paper of Cuayáhuitl and Montiel-Hernández."""

from dlgkit.engine import codes as c
from dlgkit.engine.action_selection import best, list_permitted, stay_in_member
from dlgkit.engine.structure import Node
from dlgkit.learning.simulation.simulation_state import Simulation, below, happens

STEP_SIZE_SCALE = 100.0


def smdp_update(q_tm1: float, alpha: float, r_t: float, discount_t: float, q_t: float) -> float:
    """`r_t` is the discounted sum of an action's rewards, and `discount_t` is γ to the power of its steps."""
    return (1 - alpha) * q_tm1 + alpha * (r_t + discount_t * q_t)


def learn(sim: Simulation, node: Node, q_t: float) -> None:
    """Update the node's latest action, given the best value of the state that it led to."""
    learner = sim.learner
    pending = learner.pending_actions[node.index]
    if pending.column == c.NONE:
        return
    member = pending.first_member + (node.actions[pending.column].style if node.kind == c.FRAME else 0)
    alpha = STEP_SIZE_SCALE / (STEP_SIZE_SCALE + learner.steps[member])
    learner.steps[member] += 1
    cell = node.offset + pending.row * len(node.actions) + pending.column
    learner.tables[cell] = smdp_update(learner.tables[cell], alpha, pending.reward, pending.discount, q_t)


def decide(sim: Simulation, node: Node) -> int:
    """Learn from the last action, then choose ε-greedily within the member at work, legal or not."""
    state, tables = sim.state, sim.learner.tables
    list_permitted(state, node)
    stay_in_member(state, node)
    if state.options == 0:
        return c.NONE
    first_cell = node.offset + sim.row * len(node.actions)
    learn(sim, node, tables[first_cell + best(state, node, tables, sim.row)])
    if happens(sim, sim.learner.epsilon):
        return state.menu[below(sim, state.options)]
    return best(state, node, tables, sim.row)


def is_interrupted(sim: Simulation, node: Node) -> bool:
    """A member of a competing group hands back to its parent now and then, so that siblings take over."""
    return len(node.styles) > 1 and sim.state.pinned == c.NONE and happens(sim, sim.learner.omega)
