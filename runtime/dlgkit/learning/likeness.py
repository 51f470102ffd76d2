"""Which rows of a table are alike, so that they can learn from each other."""

import numpy as np
from numpy.typing import NDArray

from dlgkit.engine import codes as c
from dlgkit.engine.structure import Node

Integers = NDArray[np.intp]


def groupings(node: Node) -> tuple[Integers, Integers]:
    """For each row, the first that is roughly like it, and the first that is much like it.

    Which slot has which status is forgotten, and so are the larger counts. All else is kept.
    """
    rows = np.arange(node.states)
    if not node.variables or node.kind != c.FRAME:
        return rows, rows
    digits: dict[int, list[Integers]] = {c.FRAME_STATUS: [], c.FOCUS: [], c.COUNT: [], c.NONE: []}
    for variable, digit in zip(
        node.variables, np.unravel_index(rows, [it.size for it in node.variables]), strict=True
    ):
        alone = variable.program[0].code if len(variable.program) == 1 else c.NONE
        digits.get(alone, digits[c.NONE]).append(digit)
    rough, close = ([np.minimum(count, cap) for count in digits[c.COUNT]] + digits[c.NONE] for cap in (1, 2))
    if len(digits[c.FRAME_STATUS]) != len(node.slots):
        kept = digits[c.FRAME_STATUS] + digits[c.FOCUS]
        return first_alike(rough + kept), first_alike(close + kept)
    statuses = np.array(digits[c.FRAME_STATUS])
    counts = [(statuses == status).sum(axis=0) for status in range(c.CONFIRMED + 1)]
    focus = [statuses[place, rows] for place in digits[c.FOCUS]]
    outline = [counts[c.EMPTY], counts[c.CONFIRMED], *(np.digitize(it, [c.LOW, c.CONFIRMED]) for it in focus)]
    return first_alike(rough + outline), first_alike(close + counts + focus)


def first_alike(digits: list[Integers]) -> Integers:
    keys = np.ravel_multi_index(tuple(digits), [int(digit.max()) + 1 for digit in digits])
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group]
