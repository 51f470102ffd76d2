"""One loop plays the engine against the simulated user, whether to learn or to score a policy."""

from dlgkit.engine import codes as c
from dlgkit.engine import edits, menu, stack
from dlgkit.engine.signals import observe, survey
from dlgkit.engine.state import restart
from dlgkit.engine.structure import Choice, Node
from dlgkit.learning.simulation import actor_critic, critic, hsmq, rewards, user
from dlgkit.learning.simulation import lab as k
from dlgkit.learning.simulation.chance import happens, reseed
from dlgkit.learning.simulation.lab import Lab

ALWAYS_FITTED, FITTED_ONE_IN = 10_000, 8


def begin(lab: Lab, number: int) -> None:
    reseed(lab, number)
    restart(lab.state)
    user.arrive(lab)
    if happens(lab, lab.learner.head_start):
        user.speak_first(lab)
    user.reveal(lab)
    edits.review(lab.state)
    lab.learner.fitting = number < ALWAYS_FITTED or number % FITTED_ONE_IN == 0
    for decision in lab.learner.decisions:
        decision.column = c.NONE
    lab.row, lab.ending = c.NONE, k.UNDER_WAY
    lab.actions = lab.turns = 0
    lab.reward = 0.0


def conclude(lab: Lab, node: Node, terminal: bool) -> None:
    """An SMDP stops. If it was only interrupted, its last step is not learned from."""
    if terminal and lab.learner.method == k.HSMQ:
        hsmq.learn(lab, node, 0.0)
    elif terminal and lab.learner.method == k.ACTOR_CRITIC:
        actor_critic.conclude(lab, node)
    lab.learner.decisions[node.index].column = c.NONE


def settle(lab: Lab, node: Node) -> None:
    """After the stack has changed, leave the top if it is over, or else look at it."""
    state = lab.state
    if lab.ending == k.GAVE_UP:
        state.node = node.parent
    elif not stack.pop(state) and not state.done[0]:
        survey(state, node)
        lab.row = observe(state, node)
        return
    conclude(lab, node, lab.ending == k.GAVE_UP or state.done[node.index] != 0)
    if node.parent == c.NONE and lab.ending == k.UNDER_WAY:
        lab.ending = k.COMPLETED
    edits.review_parts(state)


def decide(lab: Lab, node: Node) -> int:
    method = lab.learner.method
    if method == k.ACTOR_CRITIC:
        column = actor_critic.decide(lab, node)
    else:
        column = hsmq.decide(lab, node) if method == k.HSMQ else menu.choose(lab.state, node, lab.row)
    decision = lab.learner.decisions[node.index]
    decision.row, decision.column = lab.row, column
    decision.reward, decision.bonus, decision.discount = 0.0, 0.0, 1.0
    return column


def takes_turn(act: int) -> bool:
    return act <= c.GO_AHEAD and not stack.is_silent(act)


def respond(lab: Lab, act: int) -> None:
    """The user, the table or the hook does its part."""
    state = lab.state
    if takes_turn(act):
        lab.turns += 1
        state.registers[c.READ] = 0 if act == c.WHICH else state.reading
        user.reply(lab)
    elif act == c.QUERY:
        user.look_up(lab, state.task.nodes[state.part])
    elif act == c.SAY or act == c.CALL:
        edits.finish(state)
    elif act == c.STOP or act == c.SUGGEST:
        lab.ending = k.COMPLETED
    if lab.user.failures >= lab.user.patience:
        lab.ending = k.GAVE_UP
    if user.reveal(lab):
        edits.review_slots(state)
    edits.review_parts(state)


def account(lab: Lab, node: Node, choice: Choice, act: int) -> None:
    """Count a primitive action, reward it, and see whether its SMDP goes on."""
    state = lab.state
    if lab.actions < len(lab.trail):
        lab.trail[lab.actions] = act
    lab.actions += 1
    lab.tally[k.ACTS + act] += 1
    survey(state, node)
    row, done = observe(state, node), stack.reached_goal(state, node)
    state.registers[c.DONE] = done
    state.registers[c.STALLED] = row == lab.row
    state.registers[c.WRONG] = rewards.count_wrong(lab, node) if done else 0
    state.registers[c.GAVE_UP] = lab.ending == k.GAVE_UP
    reward = rewards.step_reward(state, node, choice, takes_turn(act))
    rewards.credit(lab, node.index, reward, lab.learner.gamma)
    critic.note_reward(lab, node, reward)
    lab.row = c.NONE if done or state.unwinding or lab.ending == k.GAVE_UP else row
    if lab.ending == k.UNDER_WAY and lab.actions >= lab.max_actions and not done:
        lab.ending = k.CUT_SHORT
    if (
        lab.learner.method == k.HSMQ
        and lab.row != c.NONE
        and not state.which
        and hsmq.is_interrupted(lab, node)
    ):
        lab.learner.decisions[node.index].column = lab.row = c.NONE
        state.node = node.parent


def attempt(lab: Lab, node: Node, column: int) -> int:
    """Take a choice. An illegal one changes nothing."""
    state, part = lab.state, node.choices[column].part
    if lab.learner.method != k.HSMQ or menu.is_legal(state, node, column):
        return stack.take(state, node, column)
    state.registers[c.ILLEGAL] = 1.0
    state.registers[c.REPEATED] = 0 if part == c.NONE else state.done[part]
    return k.ILLEGAL_ACT


def step(lab: Lab) -> int:
    """Move the dialogue on a little. Returns the primitive act taken, if any."""
    state = lab.state
    node = state.task.nodes[state.node]
    if lab.row == c.NONE:
        settle(lab, node)
        return c.NONE
    rewards.latch(state, node)
    choice, act = node.which, c.WHICH
    if not state.which:
        column = decide(lab, node)
        if column == c.NONE:
            lab.ending = k.STUCK
            return c.NONE
        choice, act = node.choices[column], attempt(lab, node, column)
    if act == c.FRAME or act == c.SUBTASK:
        bonus = lab.learner.decisions[node.index].bonus = rewards.first_match(
            state, node, choice.bonuses, 0.0
        )
        rewards.credit(lab, node.index, bonus, 1.0)
        lab.row = c.NONE
        return c.NONE
    respond(lab, act)
    account(lab, node, choice, act)
    return act


def is_over(lab: Lab) -> bool:
    """Giving up ends each SMDP on the stack in turn."""
    return lab.state.node == c.NONE if lab.ending == k.GAVE_UP else lab.ending != k.UNDER_WAY


def measure(lab: Lab, at: int, value: float) -> None:
    lab.tally[at] += value
    lab.tally[at + 1] += value * value


def play(lab: Lab, first: int, count: int) -> None:
    for number in range(first, first + count):
        begin(lab, number)
        while not is_over(lab):
            step(lab)
        if lab.learner.has_go_aheads:
            critic.review_endings(lab)
        success = lab.ending == k.COMPLETED
        for slot in lab.state.task.slots:
            success &= not user.is_wrong(lab, slot.index)
        measure(lab, k.ACTIONS, 1.0 * lab.actions)
        measure(lab, k.TURNS, 1.0 * lab.turns)
        measure(lab, k.REWARD, lab.reward)
        measure(lab, k.SUCCESS, 1.0 * success)
        lab.tally[k.ENDINGS + lab.ending] += 1
