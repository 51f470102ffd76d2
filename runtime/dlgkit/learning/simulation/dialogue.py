"""One loop plays the engine against the simulated user, whether to learn or to score a policy.

`step` does one of two things. If `sim.row` is NONE the stack has just changed, so it leaves the top or looks
at it. Otherwise the top chooses an action, the user or a table responds, and the reward is credited to the
pending action of every SMDP on the stack. An SMDP learns from its action when it next decides, or ends.
"""

from dlgkit.engine import action_selection, transitions
from dlgkit.engine import codes as c
from dlgkit.engine.observations import evaluate, focus_status, holds, observe, read, survey
from dlgkit.engine.state import EngineState, restart
from dlgkit.engine.structure import Action, CompiledSlot, Node, RewardClause
from dlgkit.learning.simulation import actor_critic, conditions, hsmq, user
from dlgkit.learning.simulation import simulation_state as k
from dlgkit.learning.simulation.simulation_state import Simulation, happens, reseed

ALWAYS_FITTED, FITTED_ONE_IN = 10_000, 8
SET_FILLS = 0.5


def begin(sim: Simulation, number: int) -> None:
    reseed(sim, number)
    restart(sim.state)
    user.arrive(sim)
    if happens(sim, sim.learner.head_start):
        user.speak_first(sim)
    conditions.reveal_all(sim)
    sim.learner.fitting = number < ALWAYS_FITTED or number % FITTED_ONE_IN == 0
    for pending in sim.learner.pending_actions:
        pending.column = c.NONE
    sim.row, sim.ending = c.NONE, k.UNDER_WAY
    sim.actions = sim.turns = 0
    sim.reward = 0.0


def conclude(sim: Simulation, node: Node, terminal: bool) -> None:
    """An SMDP stops. If it was only interrupted, its last step is not learned from."""
    if terminal and sim.learner.method == k.HSMQ:
        hsmq.learn(sim, node, 0.0)
    elif terminal and sim.learner.method == k.ACTOR_CRITIC:
        actor_critic.conclude(sim, node)
    sim.learner.pending_actions[node.index].column = c.NONE


def settle(sim: Simulation, node: Node) -> None:
    """After the stack has changed, leave the top if it is over, or else look at it."""
    state = sim.state
    if sim.ending == k.GAVE_UP:
        state.node = node.parent
    elif not action_selection.pop(state) and not state.done[0]:
        survey(state, node)
        sim.row = observe(state, node)
        return
    conclude(sim, node, sim.ending == k.GAVE_UP or state.done[node.index] != 0)
    if node.parent == c.NONE and sim.ending == k.UNDER_WAY:
        sim.ending = k.COMPLETED
    conditions.review_watchful(sim)


def note_decision(sim: Simulation, node: Node, column: int) -> None:
    entry = node.offset + sim.row * len(node.actions) + column
    for count in sim.state.counts:
        entry = entry * k.JOURNAL_BASE + min(count, k.JOURNAL_BASE - 1)
    if sim.journal[0] + 1 < len(sim.journal):
        sim.journal[0] += 1
        sim.journal[sim.journal[0]] = entry * k.JOURNAL_BASE + focus_status(sim.state, node)


def decide(sim: Simulation, node: Node) -> int:
    method = sim.learner.method
    if method == k.ACTOR_CRITIC:
        column = actor_critic.decide(sim, node)
    elif method == k.HSMQ:
        column = hsmq.decide(sim, node)
    else:
        column = action_selection.choose(sim.state, node, sim.row)
        if len(sim.journal) and column != c.NONE and (node.kind == c.FRAME or node.any_order):
            note_decision(sim, node, column)
    pending = sim.learner.pending_actions[node.index]
    pending.row, pending.column = sim.row, column
    pending.reward, pending.bonus, pending.discount = 0.0, 0.0, 1.0
    return column


def supply(sim: Simulation, slot: CompiledSlot) -> None:
    """A `set` may have no value that fits. One that it has is right."""
    if sim.state.status[slot.index] == c.EMPTY and happens(sim, SET_FILLS):
        transitions.fill(sim.state, slot, c.CONFIRMED)
        sim.user.wrong[slot.index] = 0


def respond(sim: Simulation, act: int) -> None:
    """The user, the table or the hook does its part."""
    state = sim.state
    if c.is_question(act):
        sim.turns += 1
        state.registers[c.READ] = 0 if act == c.WHICH else state.reading
        user.reply(sim)
    elif act == c.QUERY:
        user.look_up(sim, state.task.nodes[state.part])
    elif c.awaits_finish(act):
        if act == c.SET:
            supply(sim, state.task.nodes[state.part].slots[0])
        transitions.finish(state)
    elif c.is_ending(act):
        sim.ending = k.COMPLETED
    if sim.user.failures >= sim.user.patience:
        sim.ending = k.GAVE_UP
    conditions.reveal(sim, act)


def account(sim: Simulation, node: Node, action: Action, act: int) -> None:
    """Count a primitive action, reward it, and see whether its SMDP goes on."""
    state = sim.state
    if sim.actions < len(sim.trail):
        sim.trail[sim.actions] = act
    sim.actions += 1
    sim.tally[k.ACTS + act] += 1
    survey(state, node)
    row, done = observe(state, node), action_selection.reached_goal(state, node)
    state.registers[c.DONE] = done
    state.registers[c.STALLED] = row == sim.row
    state.registers[c.WRONG] = count_wrong(sim, node) if done else 0
    if act == c.GO_AHEAD and sim.user.verdict == c.YES:
        state.registers[c.WRONG] = count_misheard_consent(sim)
    state.registers[c.GAVE_UP] = sim.ending == k.GAVE_UP
    reward = step_reward(state, node, action, c.is_question(act))
    credit(sim, node.index, reward, sim.learner.gamma)
    actor_critic.note_reward(sim, node, reward)
    sim.row = c.NONE if done or state.unwinding or sim.ending == k.GAVE_UP else row
    if sim.ending == k.UNDER_WAY and sim.actions >= sim.max_actions and not done:
        sim.ending = k.CUT_SHORT
    goes_on = sim.row != c.NONE and not state.which
    if sim.learner.method == k.HSMQ and goes_on and hsmq.is_interrupted(sim, node):
        sim.learner.pending_actions[node.index].column = sim.row = c.NONE
        state.node = node.parent


def attempt(sim: Simulation, node: Node, column: int) -> int:
    """Take an action. An illegal one changes nothing."""
    state, part = sim.state, node.actions[column].part
    if sim.learner.method != k.HSMQ or action_selection.is_legal(state, node, column):
        return action_selection.take(state, node, column)
    state.registers[c.ILLEGAL] = 1.0
    state.registers[c.REPEATED] = 0 if part == c.NONE else state.done[part]
    return k.ILLEGAL_ACT


def step(sim: Simulation) -> int:
    """Move the dialogue on a little. Returns the primitive act taken, if any."""
    state = sim.state
    node = state.task.nodes[state.node]
    if sim.row == c.NONE:
        settle(sim, node)
        return c.NONE
    latch(state, node)
    action, act = node.which, c.WHICH
    if not state.which:
        column = decide(sim, node)
        if column == c.NONE:
            sim.ending = k.STUCK
            return c.NONE
        action, act = node.actions[column], attempt(sim, node, column)
    if act == c.FRAME or act == c.SUBTASK:
        bonus = first_match(state, node, action.bonuses, 0.0)
        sim.learner.pending_actions[node.index].bonus = bonus
        credit(sim, node.index, bonus, 1.0)
        sim.row = c.NONE
        return c.NONE
    respond(sim, act)
    account(sim, node, action, act)
    return act


def is_over(sim: Simulation) -> bool:
    """Giving up ends each SMDP on the stack in turn."""
    return sim.state.node == c.NONE if sim.ending == k.GAVE_UP else sim.ending != k.UNDER_WAY


def measure(sim: Simulation, at: int, value: float) -> None:
    sim.tally[at] += value
    sim.tally[at + 1] += value * value


def play(sim: Simulation, first: int, count: int) -> None:
    for number in range(first, first + count):
        begin(sim, number)
        while not is_over(sim):
            step(sim)
        if sim.learner.has_repairs:
            actor_critic.review_endings(sim)
        success = sim.ending == k.COMPLETED
        for slot in sim.state.task.slots:
            success &= not user.is_wrong(sim, slot.index)
        measure(sim, k.ACTIONS, 1.0 * sim.actions)
        measure(sim, k.TURNS, 1.0 * sim.turns)
        measure(sim, k.REWARD, sim.reward)
        measure(sim, k.SUCCESS, 1.0 * success)
        sim.tally[k.ENDINGS + sim.ending] += 1


# What a step earns. The registers describe the step, and hold what the clauses saw before it.

READ_COST = 0.1
WRONG_COST = 20.0
GIVING_UP_COST = 50.0


def latch(state: EngineState, node: Node) -> None:
    for register in range(c.FIRST_LATCH):
        state.registers[register] = 0.0
    for place in range(len(node.latches)):
        state.registers[c.FIRST_LATCH + place] = read(state, node, node.latches[place])


def first_match(state: EngineState, node: Node, clauses: tuple[RewardClause, ...], otherwise: float) -> float:
    for clause in clauses:
        if holds(state, node, clause.condition):
            return evaluate(state, node, clause.amount)
    return otherwise


def step_reward(state: EngineState, node: Node, action: Action, took_turn: bool) -> float:
    """The first clause that matches, or else the default reward."""
    step = state.registers
    cost = (1.0 + action.cost if took_turn else step[c.ILLEGAL]) + READ_COST * step[c.READ]
    # A wrong value that a go-ahead or an offer will catch costs just the turns of its repair.
    cost += (0.0 if node.covered else WRONG_COST) * step[c.WRONG] + GIVING_UP_COST * step[c.GAVE_UP]
    return first_match(state, node, action.rewards, -cost)


def count_wrong(sim: Simulation, frame: Node) -> int:
    """The wrong values that a frame leaves behind, each counted once."""
    wrong = 0
    for slot in frame.slots:
        if sim.user.wrong[slot.index] == 1 and sim.state.status[slot.index] != c.EMPTY:
            sim.user.wrong[slot.index] = 2
            wrong += 1
    return wrong


def count_misheard_consent(sim: Simulation) -> int:
    """The wrong values that a go-ahead let through, since a no was heard as a yes."""
    wrong = 0
    for place in range(sim.state.reading):
        wrong += user.is_wrong(sim, sim.state.read[place])
    return wrong


def credit(sim: Simulation, index: int, reward: float, discount: float) -> None:
    """Add a reward to the action under way in this SMDP, and in each one above it."""
    sim.reward += reward
    while index != c.NONE:
        pending = sim.learner.pending_actions[index]
        pending.reward += pending.discount * reward
        pending.discount *= discount
        index = sim.state.task.nodes[index].parent
