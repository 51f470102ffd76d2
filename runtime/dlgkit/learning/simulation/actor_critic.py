"""The default method's inner loop: it measures how much better each action does than the policy's own.

Q-learning on the observed state alone credits an action with whatever it happens to reveal, and misses
whatever it hides. Measured against a critic that sees the hidden state, an action gets only what it causes.

The critic says how much reward is still to come in an SMDP. It is told the kind of user, the exact counts,
and which values are wrong. For each frame and kind it has two linear models: one for a state on the way, and
one for what the state that a frame ends in will cost later, at a go-ahead or an offer. Their least-squares
equations are added up here, and solved between rounds.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.action_selection import best, fallback_choice, list_permitted
from dlgkit.engine.acts import just_agreed_to_all
from dlgkit.engine.structure import Node
from dlgkit.learning.simulation import simulation_state as k
from dlgkit.learning.simulation.simulation_state import PendingAction, Simulation, below, uniform
from dlgkit.learning.simulation.user import is_wrong, rates

# The critic

GAIN, ROW_DAMPING, GROUP_DAMPING = 3.0, 100.0, 30.0
"""The critic's own terms move by GAIN / (visits + damping) of each error."""
STAND_IN = 0.8
"""A read-back that spares a go-ahead gets less than full credit: the real one says that it will act."""


def extra_error(sim: Simulation, frame: Node) -> float:
    """Corrections are garbled at the rate of the last question's style, so that style lingers."""
    return rates(sim).error - sim.user.kinds[sim.user.kind].rates[frame.styles[0]].error


def describe(sim: Simulation, frame: Node) -> None:
    state, features = sim.state, sim.learner.features
    for status in range(c.CONFIRMED):
        features[status] = state.counts[status]
        features[k.WRONG_BY_STATUS + c.LOW + status] = 0.0
    features[k.ANY_WRONG] = 0.0
    for slot in frame.slots:
        status = state.status[slot.index]
        if sim.user.wrong[slot.index] == 1 and status != c.EMPTY:
            features[k.WRONG_BY_STATUS + status] += 1
            features[k.ANY_WRONG] = max(features[k.ANY_WRONG], 1.0 * (status != c.CONFIRMED))
    features[k.ANY_EMPTY] = state.counts[c.EMPTY] > 0
    features[k.ANY_PENDING] = state.counts[c.PENDING] > 0
    features[k.ANY_CONFIRMED] = state.counts[c.CONFIRMED] > 0
    features[k.BIAS] = 1.0
    features[k.EXTRA_ERROR] = extra_error(sim, frame)
    features[k.FAILING] = sim.user.failures > 0
    features[k.DESPERATE] = sim.user.failures + 1 >= sim.user.patience
    features[k.TROUBLED] = state.trouble > 0


def model_of(sim: Simulation, pending: PendingAction, model: int) -> int:
    return (pending.critic * len(sim.user.kinds) + sim.user.kind) * k.MODELS + model


def predict(sim: Simulation, model: int, features: list[float]) -> float:
    total = 0.0
    for feature in range(k.FEATURES):
        total += sim.learner.weights[model * k.FEATURES + feature] * features[feature]
    return total


def appraise(sim: Simulation, node: Node) -> float:
    """The linear model, plus terms for the row and for rows like it."""
    learner = sim.learner
    pending = learner.pending_actions[node.index]
    row = pending.first_row + sim.row
    worth = learner.rows[row * k.ROW_SIZE + k.CORRECTION]
    worth += learner.group_rows[learner.groups[row] * k.ROW_SIZE + k.CORRECTION]
    if node.kind == c.FRAME:
        describe(sim, node)
        worth += predict(sim, model_of(sim, pending, k.ON_THE_WAY), learner.features)
    return worth


def add_equations(sim: Simulation, model: int, features: list[float], reward: float, going_on: float) -> None:
    """Least-squares TD: the sums of f (f - f') and of f r, where f' are the learner's present features."""
    learner = sim.learner
    for feature in range(k.FEATURES):
        scale = features[feature]
        if scale != 0:
            first = (model * k.FEATURES + feature) * (k.FEATURES + 1)
            for other in range(k.FEATURES):
                difference = features[other] - going_on * learner.features[other]
                learner.equations[first + other] += scale * difference
            learner.equations[first + k.FEATURES] += scale * reward


def appraise_ending(sim: Simulation, frame: Node) -> float:
    """A wrong value will need a repair, and one yes to every value may spare the go-ahead."""
    pending, features = sim.learner.pending_actions[frame.index], sim.learner.features
    for feature in range(k.FEATURES):
        features[feature] = 0.0
    for slot in frame.slots:
        features[k.LEFT_WRONG] += is_wrong(sim, slot.index)
    features[k.ANY_WRONG] = features[k.LEFT_WRONG] > 0
    features[k.EXTRA_ERROR] = extra_error(sim, frame)
    features[k.ALL_AGREED] = just_agreed_to_all(sim.state)
    if not pending.ended:
        pending.ended, pending.aftermath = 1, sim.learner.aftermath
        for feature in range(k.FEATURES):
            pending.ending[feature] = features[feature]
        pending.ending[k.BIAS] = 1.0
    features[k.ALL_AGREED] *= STAND_IN
    return predict(sim, model_of(sim, pending, k.AT_THE_END), features)


def note_reward(sim: Simulation, node: Node, reward: float) -> None:
    """The aftermath of a frame is the later go-aheads, the turns that undo earlier work, and the repairs."""
    state = sim.state
    if state.act == c.GO_AHEAD or state.unwinding or sim.learner.pending_actions[node.index].ended:
        sim.learner.aftermath += reward


def review_endings(sim: Simulation) -> None:
    for pending in sim.learner.pending_actions:
        if pending.ended:
            later = sim.learner.aftermath - pending.aftermath
            add_equations(sim, model_of(sim, pending, k.AT_THE_END), pending.ending, later, 0.0)
            pending.ended = 0
    sim.learner.aftermath = 0.0


def correct(sim: Simulation, row: int, error: float) -> None:
    rows, group_rows = sim.learner.rows, sim.learner.group_rows
    group = sim.learner.groups[row] * k.ROW_SIZE
    group_rows[group + k.VISITS] += 1
    group_rows[group + k.CORRECTION] += GAIN * error / (group_rows[group + k.VISITS] + GROUP_DAMPING)
    rows[row * k.ROW_SIZE + k.CORRECTION] += GAIN * error / (rows[row * k.ROW_SIZE + k.VISITS] + ROW_DAMPING)


# The actor


def beyond_usual(sim: Simulation, pending: PendingAction, part: int) -> float:
    """Every part must be done in the end, so what a child usually costs says nothing of when to do it."""
    child = sim.learner.pending_actions[part]
    child.entries += 1
    child.usual += (pending.reward - pending.bonus - child.usual) / child.entries
    return pending.reward - child.usual


def learn(sim: Simulation, node: Node, worth: float, going_on: float) -> None:
    """Record the advantage of the node's latest action, given the worth of the state that it led to."""
    learner = sim.learner
    pending = learner.pending_actions[node.index]
    if pending.column == c.NONE or (node.kind == c.SUBTASK and not node.any_order):
        return
    action = node.actions[pending.column]
    reward = pending.reward
    if action.act == c.FRAME or action.act == c.SUBTASK:
        reward = beyond_usual(sim, pending, action.part)
    advantage = reward + worth - pending.worth
    cell = (node.offset + pending.row * len(node.actions) + action.twin) * k.MOMENTS
    learner.tables[cell] += 1
    learner.tables[cell + 1] += advantage
    learner.tables[cell + 2] += advantage * advantage
    row = pending.first_row + pending.row
    learner.rows[row * k.ROW_SIZE + k.VISITS] += 1
    learner.rows[row * k.ROW_SIZE + k.WORTH] += pending.worth
    if pending.greedy:
        correct(sim, row, advantage)
        if node.kind == c.FRAME and learner.fitting:
            model = model_of(sim, pending, k.ON_THE_WAY)
            add_equations(sim, model, pending.features, pending.reward, going_on)


def conclude(sim: Simulation, node: Node) -> None:
    if node.kind == c.FRAME and sim.learner.has_repairs and sim.ending != k.GAVE_UP:
        sim.learner.pending_actions[node.index].reward += appraise_ending(sim, node)
    learn(sim, node, 0.0, 0.0)


def decide(sim: Simulation, node: Node) -> int:
    """Learn from the last action, then take the policy's, the most hopeful, or any legal one."""
    state, learner = sim.state, sim.learner
    if node.kind == c.SUBTASK and not node.any_order:
        return fallback_choice(state, node)
    pending = learner.pending_actions[node.index]
    worth = appraise(sim, node)
    learn(sim, node, worth, 1.0)
    pending.worth = worth
    for feature in range(k.FEATURES if learner.fitting else 0):
        pending.features[feature] = learner.features[feature]
    list_permitted(state, node)
    draw, trial = uniform(sim), c.NONE
    if draw < learner.epsilon and state.options:
        trial = state.menu[below(sim, state.options)]
    elif draw < learner.epsilon + learner.curiosity:
        trial = best(state, node, learner.hopes, sim.row)
    column = best(state, node, state.q_values, sim.row)
    if column == c.NONE:
        column = fallback_choice(state, node)
    pending.greedy = trial == c.NONE or node.actions[trial].twin == node.actions[column].twin
    return column if pending.greedy else trial
