"""Conversations without their words, and simulated dialogues told as such.

A story is the engine's moves, and what users, tables and hooks do in between.
"""

import itertools
import random
from collections.abc import Iterator
from typing import Any, Literal

from attrs import evolve, frozen

from dlgkit.analysis.samples import Subject, comes_true, telling_values
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.state import EngineState, copy_state
from dlgkit.engine.structure import Node
from dlgkit.hierarchy import Policy
from dlgkit.hierarchy.audiences import TYPIST
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.moves import Move
from dlgkit.hierarchy.run import latest_move
from dlgkit.learning.evaluation import ENDINGS
from dlgkit.learning.orders import item_simulation, shopping_lists, without_items
from dlgkit.learning.simulation import dialogue
from dlgkit.learning.simulation.simulation_state import Simulation
from dlgkit.learning.simulator import scoring_simulation
from dlgkit_dsl.model.types import OrderType, item_task

Reply = Literal["says", "takes_back", "skips", "yes", "no", "withdraws", "unheard"]
Circumstance = Literal["finds", "returns", "fails", "refuses", "sets", "given", "kept", "supposed", "orders"]


@frozen
class Event:
    kind: Reply | Circumstance
    subject: str = ""
    """The slot, table, function or signal that it is about."""
    value: Any = None
    """A number of rows, a hook's result, or a slot's value if it matters which."""
    status: int = c.HIGH
    misheard: bool = False


Story = tuple[Move | Event, ...]


ROWS_FOUND = {c.NO_ROWS: 0, c.FEW_ROWS: 1, c.MANY_ROWS: c.PAGE_SIZE + 1}
TRIES = 500


@frozen
class Simulated:
    task: CompiledTask
    user: str
    story: Story
    ending: str
    reward: float
    wishes: dict[Subject, Any]
    """Values under which the task's conditions come out as they did."""


def decisions(sim: Simulation, number: int) -> Iterator[Node]:
    """Play one dialogue, and pause just before each decision, with its SMDP surveyed."""
    dialogue.begin(sim, number)
    while not dialogue.is_over(sim):
        if sim.row != c.NONE:
            yield sim.state.task.nodes[sim.state.node]
        dialogue.step(sim)


def simulate(policy: Policy, count: int, seed: int) -> Iterator[Simulated]:
    """The first of the dialogues that `evaluate` scores with this seed, taking the tasks in turn.

    One that takes an order has the dialogue of each item inside it.
    """
    hierarchy = policy.hierarchy
    tasks = without_items(hierarchy, list(hierarchy.tasks))
    tasks = [task for task in tasks if hierarchy.tasks[task].slots] or tasks
    lists = {task: shopping_lists(hierarchy, task, seed) for task in tasks[:count]}
    dialogues = {task: _dialogues(policy, task, scoring_simulation(policy, task, seed)) for task in lists}
    for task in itertools.islice(itertools.cycle(tasks), count):
        items = []
        for item in next(lists[task]):
            if item not in dialogues:
                dialogues[item] = _dialogues(policy, item, item_simulation(policy, item, seed))
            items.append(next(dialogues[item]))
        yield _with_items(next(dialogues[task]), items)


def _with_items(whole: Simulated, items: list[Simulated]) -> Simulated:
    """They come after the reply that first gives the order."""
    slots, story = whole.task.outline.spec.slots, list(whole.story)
    events = ((at, it) for at, it in enumerate(story) if isinstance(it, Event) and it.kind == "says")
    given = next(
        ((at, it.subject) for at, it in events if isinstance(slots[it.subject].type, OrderType)), None
    )
    if given is None or not items:
        return whole
    at, order = given
    end = next((after for after in range(at, len(story)) if isinstance(story[after], Move)), len(story))
    story[end:end] = [Event("orders", order, item) for item in items]
    kinds = {item_task(kind): kind for kind in whole.task.outline.spec.items}
    return evolve(
        whole,
        story=tuple(story),
        reward=whole.reward + sum(item.reward for item in items),
        wishes=whole.wishes | {order: [{OrderType.KIND: kinds[item.task.name]} for item in items]},
    )


def _dialogues(policy: Policy, name: str, sim: Simulation) -> Iterator[Simulated]:
    task, users = policy.hierarchy.tasks[name], policy.hierarchy.spec.users or (TYPIST,)
    for number in itertools.count():
        story = tuple(watch(task, sim, number))
        ending = next(name for name, code in ENDINGS.items() if code == sim.ending)
        wishes = wishes_behind(task, sim.user.goals[sim.user.goal].facts)
        yield Simulated(task, users[sim.user.kind].name, story, ending, sim.reward, wishes)


def watch(task: CompiledTask, sim: Simulation, number: int) -> Iterator[Move | Event]:
    posed: EngineState | None = None
    for node in decisions(sim, number):
        if posed:
            yield from outcome(task, posed, sim)
        posed = copy_state(sim.state)
        act = c.WHICH if posed.which else action_selection.decide(posed, node)
        if act == c.NONE or c.is_silent(act):
            posed = None
        else:
            yield latest_move(task, posed)
    if posed:
        yield from outcome(task, posed, sim)


def outcome(task: CompiledTask, posed: EngineState, sim: Simulation) -> Iterator[Event]:
    if posed.act == c.QUERY:
        table = posed.task.nodes[posed.part].table
        yield Event("finds", list(task.outline.tables)[table], ROWS_FOUND[sim.state.results[table]])
    elif posed.act == c.SET:
        slot = posed.task.nodes[posed.part].slots[0].index
        if sim.state.status[slot] != posed.status[slot]:
            yield Event("sets", task.slots[slot])
    elif c.is_question(posed.act):
        yield from list(reply(task, posed, sim)) or [Event("unheard")]


def reply(task: CompiledTask, posed: EngineState, sim: Simulation) -> Iterator[Event]:
    after, read = sim.state, posed.read[: posed.reading]
    disputed = [slot for slot in read if not after.awaiting_confirmation[slot]]
    if not posed.which and (read or posed.act == c.GO_AHEAD):
        yield Event("no" if disputed or after.which else "yes")
    for slot, name in enumerate(task.slots):
        status, misheard = after.status[slot], bool(sim.user.wrong[slot])
        if status != c.EMPTY and (slot in disputed or posed.status[slot] == c.EMPTY):
            yield Event("says", name, status=status, misheard=misheard)
        elif slot in disputed and misheard and len(read) > 1:
            yield Event("takes_back", name)


def wishes_behind(task: CompiledTask, facts: tuple[int, ...]) -> dict[Subject, Any]:
    values, draw = telling_values(task), random.Random(0)
    for _ in range(TRIES):
        wishes = {subject: draw.choice(each) for subject, each in values.items()}
        if tuple(comes_true(fact, wishes) for fact in task.facts) == facts:
            return wishes
    return {}
