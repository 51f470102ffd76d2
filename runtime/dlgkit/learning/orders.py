"""Simulated users who order several items.

The kernel plays one task at a time, and an item's task shares no state with the one that holds the order.
So a whole dialogue is that task's, and then one of an item's task for each item that the user wants. The
user names each item with some of its values, and its last turn is the bot's saying it back.
"""

import random
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dlgkit.hierarchy import Hierarchy, Policy
from dlgkit.learning.simulation import simulation_state as k
from dlgkit.learning.simulator import Backend, scoring_simulation
from dlgkit_dsl.model.types import OrderType, item_task

Tallies = NDArray[np.float64]
"""One row for each dialogue."""

MOST_ITEMS = 3
"""A user wants from one to this many, each of any kind."""


def without_items(hierarchy: Hierarchy, tasks: list[str]) -> list[str]:
    """Those of the tasks that a conversation can start with."""
    of_items = set(map(item_task, hierarchy.spec.items))
    return [task for task in tasks if task not in of_items]


def orders_in(hierarchy: Hierarchy, task: str) -> list[OrderType]:
    """Those that its users must fill."""
    slots = (hierarchy.spec.slots[name] for name in hierarchy.spec.slots_under(task))
    return [slot.type for slot in slots if isinstance(slot.type, OrderType) and slot.default is None]


def shopping_lists(hierarchy: Hierarchy, task: str, seed: int) -> Iterator[list[str]]:
    """For each user in turn, the tasks of the items that they want."""
    draw, orders = random.Random(seed), orders_in(hierarchy, task)
    while True:
        wanted = (draw.choices(order.items, k=draw.randint(1, MOST_ITEMS)) for order in orders)
        yield [item_task(item.name) for items in wanted for item in items]


def item_simulation(policy: Policy, task: str, seed: int) -> k.Simulation:
    sim = scoring_simulation(policy, task, seed)
    sim.learner.head_start = 1.0
    return sim


def play_orders(policy: Policy, task: str, dialogues: int, seed: int, backend: Backend) -> list[float]:
    """The tally of whole dialogues. One succeeds only if the task and all its items do."""
    whole = _each(scoring_simulation(policy, task, seed), dialogues, backend)
    users_of: dict[str, list[int]] = {}
    for user, items in zip(range(dialogues), shopping_lists(policy.hierarchy, task, seed), strict=False):
        for item in items:
            users_of.setdefault(item, []).append(user)

    for item, users in users_of.items():
        tallies = _each(item_simulation(policy, item, seed), len(users), backend)
        for summed in (k.ACTIONS, k.TURNS, k.REWARD, slice(k.ACTS, None)):
            np.add.at(whole[:, summed], users, tallies[:, summed])
        np.multiply.at(whole[:, k.SUCCESS], users, tallies[:, k.SUCCESS])
        unfinished = tallies[:, k.ENDINGS + k.COMPLETED] == 0
        whole[np.array(users)[unfinished], k.ENDINGS : k.ACTS] = tallies[unfinished, k.ENDINGS : k.ACTS]

    for measure in (k.ACTIONS, k.TURNS, k.REWARD, k.SUCCESS):
        whole[:, measure + 1] = whole[:, measure] ** 2
    return list(map(float, whole.sum(axis=0)))


def _each(sim: k.Simulation, dialogues: int, backend: Backend) -> Tallies:
    play = backend(sim)
    totals = np.zeros((dialogues + 1, len(sim.tally)))
    for number in range(dialogues):
        play(number, 1)
        totals[number + 1] = sim.tally
    return np.diff(totals, axis=0)
