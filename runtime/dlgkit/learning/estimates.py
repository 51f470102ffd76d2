"""From noisy advantages to values that a policy can act on. Pure functions of arrays.

Most rows of a table are seldom visited, so each borrows from the rows that are like it, as far as its own
evidence falls short. Moments have the shape (rows, columns, 3): a count, a sum and a sum of squares.
"""

import numpy as np
from numpy.typing import NDArray

from dlgkit.engine import codes as c
from dlgkit.engine.codes import UNTRIED
from dlgkit.engine.structure import Node, TaskTree

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

ENOUGH = 10.0
"""Tries of an action, in a row and those like it, before its value is trusted."""
LEAST_SPREAD = 0.03
"""How much rows that are alike are taken to differ, at the least, as a share of the noise."""
CLEARLY, ORDER_SLACK = 4.0, 0.5
"""The written order is changed only for this much reward, beyond this many standard errors."""
NOISE_PRIOR = 100.0
"""The weight of a column's noise in each of its cells, in samples."""
TINY = 1e-9


def pool(moments: Floats, groups: Integers) -> Floats:
    """Add up the rows of each group. Groups are numbered from 0."""
    width = moments[0].size
    cells = (groups[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, moments.ravel()).astype(float, copy=False).reshape(-1, *moments.shape[1:])


def mean_and_noise(moments: Floats) -> tuple[Floats, Floats]:
    """The noise is a variance. It leans on its column's, since a few samples can miss a rare disaster."""
    count, total, squares = np.moveaxis(moments, -1, 0)
    mean = total / (count + TINY)
    scatter = np.maximum(squares - mean * total, 0)
    usual = scatter.sum(axis=0) / (count.sum(axis=0) + TINY)
    return mean, (scatter + NOISE_PRIOR * usual) / (count + NOISE_PRIOR) + TINY


def refine(moments: Floats, prior: Floats, doubt: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Empirical Bayes: move each mean from its group's towards its own, as far as the evidence goes."""
    count = moments[..., 0]
    own = moments[..., 1] / (count + TINY)
    excess = (count * (own - prior) ** 2 - noise * (count > 0)).sum(axis=0) / (count.sum(axis=0) + TINY)
    spread = np.maximum(excess, LEAST_SPREAD**2 * noise)
    weight = count * spread / (count * spread + noise)
    return prior + weight * (own - prior), (1 - weight) * spread + (1 - weight) ** 2 * doubt


def shared_estimates(moments: Floats, groupings: list[Integers]) -> tuple[Floats, Floats, Floats]:
    """Each cell's mean, its standard error, and the tries that stand behind it. Coarsest group first."""
    levels, members = [], np.arange(len(moments))
    for grouping in reversed(groupings):
        _, first, parents = np.unique(grouping[members], return_index=True, return_inverse=True)
        levels.append((moments, parents))
        moments, members = pool(moments, parents), members[first]
    mean, noise = mean_and_noise(moments)
    tries = moments[..., 0]
    doubt = noise / (tries + TINY)
    for moments, parents in reversed(levels):
        noise, tries = noise[parents], tries[parents]
        mean, doubt = refine(moments, mean[parents], doubt[parents], noise)
    return mean, np.sqrt(doubt), tries


def trusted(values: Floats, tries: Floats) -> Floats:
    return np.where(tries >= ENOUGH, values, UNTRIED)


def order_values(moments: Floats) -> tuple[Floats, Floats]:
    """A subtask's means, and values that are 0 unless a part is clearly worse than another.

    The engine gives a tie to the first column, so the order stays as written without good reason.
    """
    count = moments[..., 0]
    mean, noise = mean_and_noise(moments)
    margin = CLEARLY * np.sqrt(noise / (count + TINY)) + ORDER_SLACK / 2
    surely_reached = trusted(mean - margin, count).max(axis=1, keepdims=True)
    return mean, trusted(np.minimum(mean + margin - surely_reached, 0), count)


# Which tables, and which of their rows, are alike


def families(task: TaskTree) -> list[list[Node]]:
    """Frames that differ only in which slots they fill, and so can borrow from each other's evidence."""
    alike: dict[object, list[Node]] = {}
    for node in task.nodes:
        slots = tuple((slot.optional, bool(slot.when), slot.yes_no, slot.secret) for slot in node.slots)
        goal = node.until_filled, node.covered, node.offer
        shape = slots, goal, node.variables, node.actions, node.rules
        alike.setdefault(shape if node.kind == c.FRAME else node.index, []).append(node)
    return [family for family in alike.values() if family[0].states]


def groupings(node: Node) -> list[Integers]:
    """Ever finer groups of a frame's rows, each row naming the first of its group. Each splits the last.

    The finest forgets which slot has which status, and the larger counts. The coarsest forgets history too.
    """
    # A row's number has one digit for each variable. Sort the digits by what they observe.
    statuses: list[Integers] = []
    focus: list[Integers] = []
    counts: list[Integers] = []
    history: list[Integers] = []
    others: list[Integers] = [np.zeros(node.states, int)]
    sorts = {c.FRAME_STATUS: statuses, c.FOCUS: focus, c.COUNT: counts}
    sorts |= {c.TROUBLE: history, c.VOLUNTEERED: history}
    digits = np.unravel_index(np.arange(node.states), [variable.size for variable in node.variables])
    for variable, digit in zip(node.variables, digits, strict=True):
        observes = variable.program[0].code if len(variable.program) == 1 else c.NONE
        sorts.get(observes, others).append(digit)

    if len(statuses) == len(node.slots):
        rough, close = summarise_statuses(np.array(statuses), focus)
    else:
        rough, close = statuses + focus, []
    rough += [np.minimum(count, 1) for count in counts] + others
    close += [np.minimum(count, 2) for count in counts]
    return [first_alike(rough), first_alike(rough + history), first_alike(rough + history + close)]


def summarise_statuses(statuses: Integers, places: list[Integers]) -> tuple[list[Integers], list[Integers]]:
    """Digits that leave out how sure the system is of pending values, and digits that put it back."""
    counts = [(statuses == status).sum(axis=0) for status in range(c.CONFIRMED + 1)]
    focus = [np.take_along_axis(statuses, place[None], axis=0)[0] for place in places]
    unsure = [np.digitize(status, [c.LOW, c.CONFIRMED]) for status in focus]
    return [counts[c.EMPTY], counts[c.CONFIRMED], *unsure], [counts[c.LOW], counts[c.MEDIUM], *focus]


def first_alike(digits: list[Integers]) -> Integers:
    keys = np.ravel_multi_index(tuple(digits), [int(digit.max()) + 1 for digit in digits])
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group]
