"""The simulated user. It works on acts, and remembers which of the system's values are wrong."""

from dlgkit.engine import codes as c
from dlgkit.engine import transitions
from dlgkit.engine.observations import frame_status
from dlgkit.engine.structure import Node, Slot
from dlgkit.learning.simulation.rng import below, happens, uniform
from dlgkit.learning.simulation.simulation_state import Rates, Simulation

# The chance of low confidence, and of low or medium.
RIGHT_TIERS = (0.05, 0.2)
WRONG_TIERS = (0.6, 0.9)
EVEN_TIERS = (1 / 3, 2 / 3)


def rates(sim: Simulation) -> Rates:
    return sim.user.kinds[sim.user.kind].rates[sim.user.style]


def hear(sim: Simulation, slot: Slot, wrong: bool) -> None:
    user = sim.user
    tiers = WRONG_TIERS if wrong else RIGHT_TIERS
    low, medium = tiers if user.kinds[user.kind].informative else EVEN_TIERS
    draw = uniform(sim)
    transitions.fill(sim.state, slot, c.LOW + (draw >= low) + (draw >= medium))
    user.wrong[slot.index] = wrong
    user.progressed = 1
    user.overshared |= slot.index != sim.state.asked and sim.state.asked != c.NONE


def is_free(sim: Simulation, slot: Slot) -> bool:
    """Whether it is empty, and could be filled without being asked."""
    return frame_status(sim.state, slot.index) == c.EMPTY and not (slot.secret or sim.user.saying[slot.index])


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


def utter(sim: Simulation, node: Node, slot: Slot) -> None:
    """Say a value. If garbled it is lost, replaced, or joined by a wrong value, in equal thirds."""
    draw, error = uniform(sim) * 3, rates(sim).error
    if draw < error:
        return
    hear(sim, slot, draw < 2 * error)
    if 2 * error <= draw < 3 * error:
        inserted = any_free(sim, node)
        if inserted != c.NONE:
            hear(sim, sim.state.task.slots[inserted], True)


def answer(sim: Simulation, frame: Node) -> None:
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
            transitions.fill(state, slot, c.CONFIRMED)
            user.wrong[slot.index] = 0
            user.progressed = 1
        elif user.saying[slot.index]:
            utter(sim, frame, slot)
    for slot in frame.slots:
        user.saying[slot.index] = 0


def is_wrong(sim: Simulation, slot: int) -> bool:
    return sim.user.wrong[slot] != 0 and sim.state.status[slot] != c.EMPTY


def correct(sim: Simulation, node: Node) -> None:
    """Take back the wrong values that were read, and say them again."""
    state, user = sim.state, sim.user
    state.asked = c.NONE
    for place in range(state.reading):
        if is_wrong(sim, state.read[place]):
            user.saying[state.read[place]] = 1
            transitions.empty(state, state.task.slots[state.read[place]])
    for place in range(state.reading):
        if user.saying[state.read[place]]:
            utter(sim, node, state.task.slots[state.read[place]])
    for place in range(state.reading):
        user.saying[state.read[place]] = 0
    state.which = 0


def objects(sim: Simulation) -> bool:
    """Whether they notice a wrong value in what was read back. Only an echo can let one slip through."""
    state = sim.state
    for place in range(state.reading):
        if is_wrong(sim, state.read[place]) and (state.asked == c.NONE or happens(sim, rates(sim).notices)):
            return True
    return False


def reply(sim: Simulation) -> None:
    """Take a turn, in answer to the engine's latest move."""
    state, user = sim.state, sim.user
    node = state.task.nodes[state.part]
    if state.act <= c.PRESENT:
        user.style = state.style[node.index]
    read_back = state.reading > 0 or state.act == c.GO_AHEAD
    user.progressed, user.overshared = read_back, 0
    if state.which or objects(sim):
        if state.which or happens(sim, rates(sim).corrects):
            correct(sim, node)
        else:
            transitions.reject(state)
    else:
        if read_back:
            transitions.agree(state)
        if state.asked != c.NONE:
            answer(sim, node)
    user.failures = 0 if user.progressed else user.failures + 1
    transitions.end_turn(state, user.progressed == 0, user.overshared != 0)


def look_up(sim: Simulation, query: Node) -> None:
    """Told that there is nothing, a user settles for something that exists."""
    user = sim.user
    rows = 1
    for place in range(len(user.queries)):
        if user.queries[place] == query.index:
            rows = max(user.goals[user.goal].rows[place], user.relented[query.table])
    user.relented[query.table] |= rows == 0
    transitions.found(sim.state, query, rows)


def reveal(sim: Simulation) -> bool:
    """Show the engine the facts whose slots are filled and whose calls are done. True if any changed."""
    state, user = sim.state, sim.user
    changed = False
    for fact in range(len(user.veils)):
        veil = user.veils[fact]
        hidden = False
        for slot in veil.slots:
            hidden |= state.status[slot] == c.EMPTY
        for call in veil.calls:
            hidden |= state.done[call] == 0
        bit = veil.blank if hidden else user.goals[user.goal].facts[fact]
        changed |= bit != state.facts[fact]
        state.facts[fact] = bit
    return changed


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
        if len(slot.frames) and not slot.secret and not state.task.nodes[slot.frames[0]].offer:
            if happens(sim, settled):
                transitions.fill(state, slot, c.CONFIRMED)
            elif happens(sim, share):
                hear(sim, slot, happens(sim, rates(sim).error * 2 / 3))
    state.volunteered = happens(sim, 0.5)
    state.trouble = below(sim, c.MAX_TROUBLE + 1) if happens(sim, 0.2) else 0
