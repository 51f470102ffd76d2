"""Showing the engine the facts about a user's goal, as their slots are filled and their calls are done.

A conversation tests every `when` on every step. Here only those are tested that the step could have moved, so
that a step costs no more in a larger task. After `reveal`, the engine's own `review` would change nothing.
"""

from dlgkit.engine import codes as c
from dlgkit.engine import transitions
from dlgkit.learning.simulation.simulation_state import Simulation


def show(sim: Simulation, fact: int) -> None:
    """Set a fact's bit, and add the fact to the news if that changes it."""
    state, user = sim.state, sim.user
    visibility = user.conditions.visibilities[fact]
    hidden = False
    for slot in visibility.slots:
        hidden |= state.status[slot] == c.EMPTY
    for call in visibility.calls:
        hidden |= state.done[call] == 0
    bit = visibility.blank if hidden else user.goals[user.goal].facts[fact]
    if bit != state.facts[fact]:
        state.facts[fact] = bit
        user.news[user.news_count] = fact
        user.news_count += 1


def reveal_all(sim: Simulation) -> None:
    sim.user.news_count = sim.state.touched_start = sim.state.touched_end = 0
    for fact in range(len(sim.state.facts)):
        show(sim, fact)
    transitions.review(sim.state)


def reveal(sim: Simulation, act: int) -> None:
    state, user, conditions = sim.state, sim.user, sim.user.conditions
    user.news_count = 0
    for slot in range(state.touched_start, state.touched_end):
        for fact in conditions.facts_by_slot[slot]:
            show(sim, fact)
    state.touched_start = state.touched_end = 0
    if act == c.CALL or act == c.LOOK:
        for fact in conditions.facts_of_hooks:
            show(sim, fact)

    for place in range(user.news_count):
        for slot in conditions.visibilities[user.news[place]].slots_waiting:
            transitions.review_slot(state, state.task.slots[slot])
        for part in conditions.visibilities[user.news[place]].parts_waiting:
            transitions.review_part(state, state.task.nodes[part])
    review_watchful(sim)


def review_watchful(sim: Simulation) -> None:
    for part in sim.user.conditions.watchful_parts:
        transitions.review_part(sim.state, sim.state.task.nodes[part])
