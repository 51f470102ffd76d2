"""The default method's inner loop: it measures how much better each action does than the policy's own.

The critic is told what the policy may never see: the kind of user, the exact counts, and which values are
wrong. Q-learning on the observed state alone credits an action with whatever it happens to reveal, and
misses whatever it hides. Measured against this critic, an action gets only what it causes.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.menu import best, fallback_choice, list_permitted
from dlgkit.engine.structure import Node
from dlgkit.learning.simulation import lab as k
from dlgkit.learning.simulation.chance import below, uniform
from dlgkit.learning.simulation.lab import Decision, Lab

GAIN, ROW_DAMPING, GROUP_DAMPING = 3.0, 100.0, 30.0
"""The critic's own terms move by GAIN / (visits + damping) of each error."""


def describe(lab: Lab, frame: Node) -> None:
    state, features = lab.state, lab.learner.features
    for status in range(c.CONFIRMED):
        features[status] = state.counts[status]
        features[k.WRONG_BY_STATUS + c.LOW + status] = 0.0
    features[k.ANY_WRONG] = 0.0
    for slot in frame.slots:
        status = state.status[slot.index]
        if lab.user.wrong[slot.index] == 1 and status != c.EMPTY:
            features[k.WRONG_BY_STATUS + status] += 1
            features[k.ANY_WRONG] = max(features[k.ANY_WRONG], 1.0 * (status != c.CONFIRMED))
    features[k.ANY_EMPTY] = state.counts[c.EMPTY] > 0
    features[k.ANY_PENDING] = state.counts[c.PENDING] > 0
    features[k.BIAS] = 1.0
    features[k.FAILING] = lab.user.failures > 0
    features[k.DESPERATE] = lab.user.failures + 1 >= lab.user.patience
    features[k.TROUBLED] = state.trouble > 0


def critic_of(lab: Lab, decision: Decision) -> int:
    return decision.critic * len(lab.user.kinds) + lab.user.kind


def appraise(lab: Lab, node: Node) -> float:
    """The reward still to come in this SMDP: a linear part, and terms for the row and for rows like it."""
    learner = lab.learner
    decision = learner.decisions[node.index]
    row = decision.first_row + lab.row
    worth = learner.rows[row * k.ROW_SIZE + k.CORRECTION]
    worth += learner.group_rows[learner.groups[row] * k.ROW_SIZE + k.CORRECTION]
    if node.kind == c.FRAME:
        describe(lab, node)
        first = critic_of(lab, decision) * k.FEATURES
        for feature in range(k.FEATURES):
            worth += learner.weights[first + feature] * learner.features[feature]
    return worth


def add_equations(lab: Lab, decision: Decision, going_on: float) -> None:
    """Least-squares TD: the sums of f (f - f') and of f r."""
    learner = lab.learner
    for feature in range(k.FEATURES):
        scale = decision.features[feature]
        if scale != 0:
            first = (critic_of(lab, decision) * k.FEATURES + feature) * (k.FEATURES + 1)
            for other in range(k.FEATURES):
                change = decision.features[other] - going_on * learner.features[other]
                learner.equations[first + other] += scale * change
            learner.equations[first + k.FEATURES] += scale * decision.reward


def correct_critic(lab: Lab, row: int, error: float) -> None:
    rows, group_rows = lab.learner.rows, lab.learner.group_rows
    group = lab.learner.groups[row] * k.ROW_SIZE
    group_rows[group + k.VISITS] += 1
    group_rows[group + k.CORRECTION] += GAIN * error / (group_rows[group + k.VISITS] + GROUP_DAMPING)
    rows[row * k.ROW_SIZE + k.CORRECTION] += GAIN * error / (rows[row * k.ROW_SIZE + k.VISITS] + ROW_DAMPING)


def beyond_usual(lab: Lab, decision: Decision, part: int) -> float:
    """Every part must be done in the end, so what a child usually costs says nothing of when to do it."""
    child = lab.learner.decisions[part]
    child.entries += 1
    child.usual += (decision.reward - decision.bonus - child.usual) / child.entries
    return decision.reward - child.usual


def learn(lab: Lab, node: Node, worth: float, going_on: float) -> None:
    """Record the advantage of the node's latest action, given the worth of the state that it led to."""
    learner = lab.learner
    decision = learner.decisions[node.index]
    if decision.column == c.NONE or (node.kind == c.SUBTASK and not node.any_order):
        return
    choice = node.choices[decision.column]
    composite = choice.act == c.FRAME or choice.act == c.SUBTASK
    advantage = (
        (beyond_usual(lab, decision, choice.part) if composite else decision.reward) + worth - decision.worth
    )
    cell = (node.offset + decision.row * len(node.choices) + choice.twin) * k.MOMENTS
    learner.tables[cell] += 1
    learner.tables[cell + 1] += advantage
    learner.tables[cell + 2] += advantage * advantage
    row = decision.first_row + decision.row
    learner.rows[row * k.ROW_SIZE + k.VISITS] += 1
    learner.rows[row * k.ROW_SIZE + k.WORTH] += decision.worth
    if decision.greedy:
        correct_critic(lab, row, advantage)
        if node.kind == c.FRAME:
            add_equations(lab, decision, going_on)


def decide(lab: Lab, node: Node) -> int:
    """Learn from the last action, then take the policy's, the most hopeful, or any legal one."""
    state, learner = lab.state, lab.learner
    if node.kind == c.SUBTASK and not node.any_order:
        return fallback_choice(state, node)
    decision = learner.decisions[node.index]
    worth = appraise(lab, node)
    learn(lab, node, worth, 1.0)
    decision.worth = worth
    for feature in range(k.FEATURES):
        decision.features[feature] = learner.features[feature]
    list_permitted(state, node)
    draw, trial = uniform(lab), c.NONE
    if draw < learner.epsilon and state.options:
        trial = state.menu[below(lab, state.options)]
    elif draw < learner.epsilon + learner.curiosity:
        trial = best(state, node, learner.hopes, lab.row)
    column = best(state, node, state.values, lab.row)
    if column == c.NONE:
        column = fallback_choice(state, node)
    decision.greedy = trial == c.NONE or node.choices[trial].twin == node.choices[column].twin
    return column if decision.greedy else trial
