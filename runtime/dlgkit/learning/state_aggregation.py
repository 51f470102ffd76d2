"""Which rows of a table are alike, so that they can learn from each other."""

import numpy as np
from numpy.typing import NDArray

from dlgkit.engine import codes as c
from dlgkit.engine.structure import Node

Integers = NDArray[np.intp]


def groupings(node: Node) -> list[Integers]:
    """Ever finer groups of a frame's rows, each row naming the first of its group. Each splits the last.

    The finest forgets which slot has which status, and the larger counts. The coarsest forgets history too.
    """
    digits: dict[int, list[Integers]] = {c.FRAME_STATUS: [], c.FOCUS: [], c.COUNT: [], c.NONE: []}
    history = digits[c.TROUBLE] = digits[c.VOLUNTEERED] = list[Integers]()
    columns = np.unravel_index(np.arange(node.states), [variable.size for variable in node.variables])
    for variable, digit in zip(node.variables, columns, strict=True):
        alone = variable.program[0].code if len(variable.program) == 1 else c.NONE
        digits.get(alone, digits[c.NONE]).append(digit)
    if len(digits[c.FRAME_STATUS]) == len(node.slots):
        rough, close = summarise_statuses(np.array(digits[c.FRAME_STATUS]), digits[c.FOCUS])
    else:
        rough, close = digits[c.FRAME_STATUS] + digits[c.FOCUS], []
    rough += (
        [np.minimum(count, 1) for count in digits[c.COUNT]] + digits[c.NONE] + [np.zeros(node.states, int)]
    )
    close += [np.minimum(count, 2) for count in digits[c.COUNT]]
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
