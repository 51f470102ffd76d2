"""The critic: how much reward is still to come in an SMDP, judging by more than its policy may see.

It is told the kind of user, the exact counts, and which values are wrong. For each frame and kind it has two
linear models: one for a state on the way, and one for what the state that a frame ends in will cost later,
at a go-ahead. Their least-squares equations are added up here, and solved between rounds.
"""

from dlgkit.engine import codes as c
from dlgkit.engine.parts import just_agreed_to_all
from dlgkit.engine.structure import Node
from dlgkit.learning.simulation import lab as k
from dlgkit.learning.simulation.lab import Decision, Lab
from dlgkit.learning.simulation.user import is_wrong, rates

GAIN, ROW_DAMPING, GROUP_DAMPING = 3.0, 100.0, 30.0
"""The critic's own terms move by GAIN / (visits + damping) of each error."""
STAND_IN = 0.8
"""A read-back that spares a go-ahead gets less than full credit: the real one says that it will act."""


def extra_error(lab: Lab, frame: Node) -> float:
    """Corrections are garbled at the rate of the last question's style, so that style lingers."""
    return rates(lab).error - lab.user.kinds[lab.user.kind].rates[frame.styles[0]].error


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
    features[k.ANY_CONFIRMED] = state.counts[c.CONFIRMED] > 0
    features[k.BIAS] = 1.0
    features[k.EXTRA_ERROR] = extra_error(lab, frame)
    features[k.FAILING] = lab.user.failures > 0
    features[k.DESPERATE] = lab.user.failures + 1 >= lab.user.patience
    features[k.TROUBLED] = state.trouble > 0


def model_of(lab: Lab, decision: Decision, model: int) -> int:
    return (decision.critic * len(lab.user.kinds) + lab.user.kind) * k.MODELS + model


def predict(lab: Lab, model: int, features: list[float]) -> float:
    total = 0.0
    for feature in range(k.FEATURES):
        total += lab.learner.weights[model * k.FEATURES + feature] * features[feature]
    return total


def appraise(lab: Lab, node: Node) -> float:
    """The linear model, plus terms for the row and for rows like it."""
    learner = lab.learner
    decision = learner.decisions[node.index]
    row = decision.first_row + lab.row
    worth = learner.rows[row * k.ROW_SIZE + k.CORRECTION]
    worth += learner.group_rows[learner.groups[row] * k.ROW_SIZE + k.CORRECTION]
    if node.kind == c.FRAME:
        describe(lab, node)
        worth += predict(lab, model_of(lab, decision, k.ON_THE_WAY), learner.features)
    return worth


def add_equations(lab: Lab, model: int, features: list[float], reward: float, going_on: float) -> None:
    """Least-squares TD: the sums of f (f - f') and of f r, where f' are the learner's present features."""
    learner = lab.learner
    for feature in range(k.FEATURES):
        scale = features[feature]
        if scale != 0:
            first = (model * k.FEATURES + feature) * (k.FEATURES + 1)
            for other in range(k.FEATURES):
                learner.equations[first + other] += scale * (
                    features[other] - going_on * learner.features[other]
                )
            learner.equations[first + k.FEATURES] += scale * reward


def appraise_ending(lab: Lab, frame: Node) -> float:
    """A wrong value will need a repair, and one yes to every value may spare the go-ahead."""
    decision, features = lab.learner.decisions[frame.index], lab.learner.features
    for feature in range(k.FEATURES):
        features[feature] = 0.0
    for slot in frame.slots:
        features[k.LEFT_WRONG] += is_wrong(lab, slot.index)
    features[k.ANY_WRONG] = features[k.LEFT_WRONG] > 0
    features[k.EXTRA_ERROR] = extra_error(lab, frame)
    features[k.ALL_AGREED] = just_agreed_to_all(lab.state)
    if not decision.ended:
        decision.ended, decision.aftermath = 1, lab.learner.aftermath
        for feature in range(k.FEATURES):
            decision.ending[feature] = features[feature]
        decision.ending[k.BIAS] = 1.0
    features[k.ALL_AGREED] *= STAND_IN
    return predict(lab, model_of(lab, decision, k.AT_THE_END), features)


def note_reward(lab: Lab, node: Node, reward: float) -> None:
    """The aftermath of a frame is the go-aheads after it, and the repairs that they lead to."""
    if lab.state.act == c.GO_AHEAD or lab.learner.decisions[node.index].ended:
        lab.learner.aftermath += reward


def review_endings(lab: Lab) -> None:
    for decision in lab.learner.decisions:
        if decision.ended:
            later = lab.learner.aftermath - decision.aftermath
            add_equations(lab, model_of(lab, decision, k.AT_THE_END), decision.ending, later, 0.0)
            decision.ended = 0
    lab.learner.aftermath = 0.0


def correct(lab: Lab, row: int, error: float) -> None:
    rows, group_rows = lab.learner.rows, lab.learner.group_rows
    group = lab.learner.groups[row] * k.ROW_SIZE
    group_rows[group + k.VISITS] += 1
    group_rows[group + k.CORRECTION] += GAIN * error / (group_rows[group + k.VISITS] + GROUP_DAMPING)
    rows[row * k.ROW_SIZE + k.CORRECTION] += GAIN * error / (rows[row * k.ROW_SIZE + k.VISITS] + ROW_DAMPING)
