"""The simulated user. It works on acts, and remembers which of the system's values are wrong.

It stages what the system hears, and ends each reply with the engine's `take_turn`, as a conversation does.
"""

from dlgkit.engine import codes as c
from dlgkit.engine import transitions
from dlgkit.engine.observations import frame_status
from dlgkit.engine.structure import CompiledSlot, Node
from dlgkit.engine.turn import stage, take_turn
from dlgkit.learning.simulation.simulation_state import Rates, Simulation, below, happens, uniform


def rates(sim: Simulation) -> Rates:
    return sim.user.kinds[sim.user.kind].rates[sim.user.style]


def hear(sim: Simulation, slot: CompiledSlot, wrong: bool) -> None:
    user, rate = sim.user, rates(sim)
    low = rate.wrong_low if wrong else rate.right_low
    medium = low + (rate.wrong_medium if wrong else rate.right_medium)
    draw = uniform(sim)
    stage(sim.state, slot.index, c.LOW + (draw >= low) + (draw >= medium))
    user.wrong[slot.index] = wrong
    user.progressed = 1


def is_free(sim: Simulation, slot: CompiledSlot) -> bool:
    """Whether it is empty, and could be filled without being asked."""
    if slot.secret or frame_status(sim.state, slot.index) != c.EMPTY:
        return False
    return not sim.user.saying[slot.index] and sim.state.edits[slot.index] == c.NONE


def any_free(sim: Simulation, node: Node) -> int:
    """One of the node's free slots, chosen evenly; NONE if it has none."""
    free = 0
    for slot in node.slots:
        free += is_free(sim, slot)
    skip = below(sim, free)
    for slot in node.slots:
        skip -= is_free(sim, slot)
        if skip < 0:
            return slot.index
    return c.NONE


def utter(sim: Simulation, node: Node, slot: CompiledSlot) -> None:
    """Say a value. If garbled it is lost, replaced, or joined by a wrong value."""
    draw, rate = uniform(sim), rates(sim)
    if draw < rate.error * rate.lost:
        return
    replaced = draw < rate.error * (rate.lost + rate.replaced)
    hear(sim, slot, replaced)
    if draw < rate.error and not replaced:
        inserted = any_free(sim, node)
        if inserted != c.NONE:
            hear(sim, sim.state.task.slots[inserted], True)


def as_heard(sim: Simulation, verdict: int) -> int:
    """What the system makes of a bare yes or no."""
    rate = rates(sim)
    if rate.yesno_lost > 0 and happens(sim, rate.yesno_lost):
        return c.NO_VERDICT
    if rate.yesno_flipped > 0 and happens(sim, rate.yesno_flipped):
        return c.YES + c.NO - verdict
    return verdict


def settle_outright(sim: Simulation, slot: CompiledSlot) -> None:
    """Give a secret, or the yes or no that a slot asked for. Neither is read back by its frame."""
    heard = c.YES if slot.secret else as_heard(sim, c.YES)
    if heard != c.NO_VERDICT:
        stage(sim.state, slot.index, c.CONFIRMED)
        sim.user.wrong[slot.index] = heard != c.YES
        sim.user.progressed = 1


def answer(sim: Simulation, frame: Node) -> None:
    """Choose which slots to say: the one asked or another instead, and perhaps more. Then say them."""
    state, user = sim.state, sim.user
    asked = state.task.slots[state.asked]
    user.saying[asked.index] = 1
    instead = c.NONE if asked.secret or happens(sim, rates(sim).obey) else any_free(sim, frame)
    if instead != c.NONE:
        user.saying[instead] = 1
    for slot in frame.slots:
        if not asked.secret and is_free(sim, slot) and happens(sim, rates(sim).extra):
            user.saying[slot.index] = 1
    user.saying[asked.index] = instead == c.NONE

    for slot in frame.slots:
        if user.saying[slot.index] and slot.index == asked.index and (slot.yes_no or slot.secret):
            settle_outright(sim, slot)
        elif user.saying[slot.index]:
            utter(sim, frame, slot)
    for slot in frame.slots:
        user.saying[slot.index] = 0


def is_wrong(sim: Simulation, slot: int) -> bool:
    return sim.user.wrong[slot] != 0 and sim.state.status[slot] != c.EMPTY


def correct(sim: Simulation, node: Node) -> None:
    """Take back the wrong values that were read, and say them again."""
    state, user = sim.state, sim.user
    for place in range(state.reading):
        if is_wrong(sim, state.read[place]):
            user.saying[state.read[place]] = 1
            stage(state, state.read[place], c.EMPTY)
    for place in range(state.reading):
        if user.saying[state.read[place]]:
            utter(sim, node, state.task.slots[state.read[place]])
    for place in range(state.reading):
        user.saying[state.read[place]] = 0


def objects(sim: Simulation) -> bool:
    """Whether they notice a wrong value in what was read back. Only an echo can let one slip through."""
    state = sim.state
    for place in range(state.reading):
        if is_wrong(sim, state.read[place]) and (state.asked == c.NONE or happens(sim, rates(sim).notices)):
            return True
    return False


def corrects_search(sim: Simulation, offer: Node) -> bool:
    """An offer says what was searched for, so they say again each value that was wrong. True if one was."""
    state, spoke = sim.state, False
    for index in sim.user.queries:
        query = state.task.nodes[index]
        if query.table == offer.table and state.done[index]:
            for slot in query.slots:
                if is_wrong(sim, slot.index) and not state.locked[slot.index]:
                    utter(sim, query, slot)
                    spoke = True
    return spoke


def say_bare(sim: Simulation, verdict: int) -> None:
    sim.user.verdict = as_heard(sim, verdict)
    sim.user.progressed = sim.user.verdict != c.NO_VERDICT


def reply(sim: Simulation) -> None:
    """Take a turn, in answer to the engine's latest move."""
    state, user = sim.state, sim.user
    node = state.task.nodes[state.part]
    if c.asks_for_slot(state.act):
        user.style = state.style[node.index]
    read_back = state.reading > 0 or state.act == c.GO_AHEAD
    user.progressed = read_back

    if node.offer and not read_back and corrects_search(sim, node):
        user.verdict = c.NO_VERDICT
    elif not (state.which or objects(sim)):
        user.verdict = c.YES if read_back else c.NO_VERDICT
        if state.asked == c.NONE:
            say_bare(sim, c.YES)
        else:
            answer(sim, node)
    elif state.which or happens(sim, rates(sim).corrects):
        user.verdict = c.WITHDRAW if state.which else c.NO_VERDICT
        correct(sim, node)
    else:
        say_bare(sim, c.NO)
    user.failures = 0 if user.progressed else user.failures + 1
    take_turn(state, user.verdict, user.progressed == 0)


def look_up(sim: Simulation, query: Node) -> None:
    """Told that there is nothing, a user settles for something that exists."""
    user = sim.user
    rows = 1
    for place in range(len(user.queries)):
        if user.queries[place] == query.index:
            rows = max(user.goals[user.goal].rows[place], user.relented[query.table])
    user.relented[query.table] |= rows == 0
    transitions.found(sim.state, query, rows)


def arrive(sim: Simulation) -> None:
    """A new user picks up the phone."""
    user = sim.user
    draw = uniform(sim)
    user.kind = 0
    while user.kind + 1 < len(user.kinds) and draw >= user.kinds[user.kind].up_to:
        user.kind += 1
    user.goal = below(sim, len(user.goals))
    user.style = user.failures = 0
    for slot in range(len(user.wrong)):
        user.wrong[slot] = 0
    for table in range(len(user.relented)):
        user.relented[table] = 0


def speak_first(sim: Simulation) -> None:
    """Start as real conversations can: with values given early, kept from before, or corrected late."""
    state = sim.state
    share, settled = uniform(sim), uniform(sim) - 0.5
    for slot in state.task.slots:
        if len(slot.frames) == 0 or slot.secret or state.task.nodes[slot.frames[0]].offer:
            continue
        if happens(sim, settled):
            stage(state, slot.index, c.CONFIRMED)
        elif happens(sim, share):
            hear(sim, slot, happens(sim, rates(sim).error * (1 - rates(sim).lost)))
    take_turn(state, c.NO_VERDICT, False)
    # Both carry over from earlier tasks.
    state.volunteered = happens(sim, 0.5)
    state.trouble = below(sim, c.MAX_TROUBLE + 1) if happens(sim, 0.2) else 0
