"""The default method's inner loop: it measures how much better each action does than the policy's own.

Q-learning on the observed state alone credits an action with whatever it happens to reveal, and misses
whatever it hides. Measured against a critic that sees the hidden state, an action gets only what it causes.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.action_selection import best, fallback_choice, list_permitted
from dlgkit.engine.structure import Node
from dlgkit.learning.simulation import critic
from dlgkit.learning.simulation import simulation_state as k
from dlgkit.learning.simulation.rng import below, uniform
from dlgkit.learning.simulation.simulation_state import Decision, Simulation


def beyond_usual(sim: Simulation, decision: Decision, part: int) -> float:
    """Every part must be done in the end, so what a child usually costs says nothing of when to do it."""
    child = sim.learner.decisions[part]
    child.entries += 1
    child.usual += (decision.reward - decision.bonus - child.usual) / child.entries
    return decision.reward - child.usual


def learn(sim: Simulation, node: Node, worth: float, going_on: float) -> None:
    """Record the advantage of the node's latest action, given the worth of the state that it led to."""
    learner = sim.learner
    decision = learner.decisions[node.index]
    if decision.column == c.NONE or (node.kind == c.SUBTASK and not node.any_order):
        return
    choice = node.choices[decision.column]
    composite = choice.act == c.FRAME or choice.act == c.SUBTASK
    advantage = (
        (beyond_usual(sim, decision, choice.part) if composite else decision.reward) + worth - decision.worth
    )
    cell = (node.offset + decision.row * len(node.choices) + choice.twin) * k.MOMENTS
    learner.tables[cell] += 1
    learner.tables[cell + 1] += advantage
    learner.tables[cell + 2] += advantage * advantage
    row = decision.first_row + decision.row
    learner.rows[row * k.ROW_SIZE + k.VISITS] += 1
    learner.rows[row * k.ROW_SIZE + k.WORTH] += decision.worth
    if decision.greedy:
        critic.correct(sim, row, advantage)
        if node.kind == c.FRAME and learner.fitting:
            model = critic.model_of(sim, decision, k.ON_THE_WAY)
            critic.add_equations(sim, model, decision.features, decision.reward, going_on)


def conclude(sim: Simulation, node: Node) -> None:
    if node.kind == c.FRAME and sim.learner.has_go_aheads and sim.ending != k.GAVE_UP:
        sim.learner.decisions[node.index].reward += critic.appraise_ending(sim, node)
    learn(sim, node, 0.0, 0.0)


def decide(sim: Simulation, node: Node) -> int:
    """Learn from the last action, then take the policy's, the most hopeful, or any legal one."""
    state, learner = sim.state, sim.learner
    if node.kind == c.SUBTASK and not node.any_order:
        return fallback_choice(state, node)
    decision = learner.decisions[node.index]
    worth = critic.appraise(sim, node)
    learn(sim, node, worth, 1.0)
    decision.worth = worth
    for feature in range(k.FEATURES if learner.fitting else 0):
        decision.features[feature] = learner.features[feature]
    list_permitted(state, node)
    draw, trial = uniform(sim), c.NONE
    if draw < learner.epsilon and state.options:
        trial = state.menu[below(sim, state.options)]
    elif draw < learner.epsilon + learner.curiosity:
        trial = best(state, node, learner.hopes, sim.row)
    column = best(state, node, state.values, sim.row)
    if column == c.NONE:
        column = fallback_choice(state, node)
    decision.greedy = trial == c.NONE or node.choices[trial].twin == node.choices[column].twin
    return column if decision.greedy else trial
