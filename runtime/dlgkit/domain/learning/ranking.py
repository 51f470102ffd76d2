"""Put the pairs that a request allows in order, by the paper's rule or by given probabilities."""

import itertools
from collections.abc import Sequence

import numpy as np

from dlgkit.domain.answers import Group, Offer, Roles, Suggestion
from dlgkit.domain.learning.contextual import Array
from dlgkit.domain.learning.matrices import ALPHA, Matrices
from dlgkit.domain.learning.memory import Memory

_ELSEWHERE = 0.05
"""The chance that a request is for another room, where something in the speaker's own fits."""


def by_the_paper(memory: Memory, offers: Sequence[Offer], nearby: set[str]) -> list[Suggestion]:
    """Devices outrank tasks, and tasks outrank roles. A pair's probability is its share of the Q-values."""
    pairs = [(group, offer) for offer in offers for group in offer.groups]
    blank = Matrices()
    cells = [
        min(memory.matrices.get(device, blank).worth(offer.task, offer.roles) for device in group)
        for group, offer in pairs
    ]
    best: dict[Group, tuple[float, int]] = {}
    for at, ((group, _), cell) in enumerate(zip(pairs, cells, strict=True)):
        q, first = best.get(group, (cell[0], -at))
        best[group] = max(q, cell[0]), first
    shares = np.array([max(0.0, cell[0]) + ALPHA for cell in cells])
    near, shares = _favouring(nearby, offers, shares / shares.sum())
    order = sorted(range(len(pairs)), key=lambda at: (near[at], best[pairs[at][0]], cells[at]), reverse=True)
    return _suggestions(offers, shares, order)


def by_probability(offers: Sequence[Offer], probabilities: Array, nearby: set[str]) -> list[Suggestion]:
    near, probabilities = _favouring(nearby, offers, probabilities)
    return _suggestions(offers, probabilities, np.argsort(-probabilities - near, kind="stable").tolist())


def _favouring(nearby: set[str], offers: Sequence[Offer], probabilities: Array) -> tuple[Array, Array]:
    """Which pairs are in the speaker's room, and the probabilities once that is known."""
    if not nearby:
        return np.zeros(len(probabilities)), probabilities
    near = np.array([nearby.issuperset(group) for offer in offers for group in offer.groups])
    if near.any() and not near.all():
        here, elsewhere = (
            probabilities[near].sum() / (1 - _ELSEWHERE),
            probabilities[~near].sum() / _ELSEWHERE,
        )
        probabilities = probabilities / np.where(near, here, elsewhere)
    return near.astype(float), probabilities


def _suggestions(offers: Sequence[Offer], probabilities: Array, order: list[int]) -> list[Suggestion]:
    shares = iter(probabilities.tolist())
    rows: list[tuple[Group, str, Roles, float]] = []
    for offer in offers:
        rows += zip(offer.groups, itertools.repeat(offer.task), itertools.repeat(offer.roles), shares)
    return list(map(Suggestion._make, map(rows.__getitem__, order)))
