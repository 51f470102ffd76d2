"""Put the pairs that a request allows in order. A ranker never adds or removes one.

The default is a small softmax over habits, state and recency, learned online for the whole home. The
other is the paper's rule. Both give probabilities that sum to 1, and put the speaker's room first.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from attrs import Factory, define
from numpy.typing import NDArray

from dlgkit.domain.answers import Group, Offer, Roles, Suggestion
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.learning.matrices import ALPHA, Matrices
from dlgkit.domain.learning.memory import Memory, Profile, UsageEvent

Array = NDArray[np.float64]

FIRST_WEIGHTS = {
    "chosen_ever": 0.4,
    "chosen_lately": 0.4,
    "chosen_just_now": 0.3,
    "chosen_after_the_previous": 0.5,
    "chosen_at_this_hour": 0.4,
    "used_at_this_hour": 0.3,
    "q_task": 0.2,
    "q_role": 0.2,
    "q_value": 2.0,
    "used_within_minutes": 0.5,
    "used_within_hours": 0.5,
    "after_the_usual_wait": 0.6,
    "previous_device": 0.0,
    "previous_room": 0.7,
    "previous_room_within_minutes": 1.0,
    "changes_nothing": -3.5,
}
_COUNTS, _HISTORY = slice(0, 6), slice(6, 12)
_SAME_DEVICE, _SAME_ROOM, _STILL_THERE, _IDLE = 12, 13, 14, 15
_NEWER = (4, 5, 11, 14)
"""The weights that 0.1 lacked."""

_UNSEEN = 0.7
"""What a count of 0 is worth."""
_HOUSEHOLD_SAY = 3.0
"""How many of a user's own choices the household's habits count for."""
_HABIT = 3.5
"""Until there are some choices to go by, all that rests on them is toned down."""
_MINUTES, _HOURS = 300.0, 7200.0
_RATE = 0.03


@define
class ContextualRanker:
    inventory: Inventory
    weights: Array = Factory(lambda: np.array(list(FIRST_WEIGHTS.values())))

    def restore(self, weights: Sequence[float]) -> None:
        if len(weights) == len(FIRST_WEIGHTS):
            self.weights = np.array(weights)
        else:
            self.weights[np.delete(np.arange(len(FIRST_WEIGHTS)), _NEWER)] = weights

    def probabilities(self, memory: Memory, offers: Sequence[Offer], user: str | None, time: float) -> Array:
        return _softmax(self._features(memory, offers, user, time) @ self.weights)

    def learned(self, memory: Memory, offer: Offer, choice: UsageEvent) -> Array:
        """The weights after one step of gradient ascent on the likelihood of a choice."""
        features = self._features(memory, [offer], choice.user, choice.time)
        expected = _softmax(features @ self.weights) @ features
        gradient = features[offer.groups.index(choice.devices)] - expected
        return np.asarray(self.weights + _RATE * gradient)

    def _features(self, memory: Memory, offers: Sequence[Offer], user: str | None, time: float) -> Array:
        """A row for each pair, and a column for each of `FIRST_WEIGHTS`."""
        total = sum(len(offer.groups) for offer in offers)
        features, own = np.zeros((total, len(FIRST_WEIGHTS))), np.zeros((total, _COUNTS.stop))
        profile = memory.users.get(user) if user is not None else None
        start = 0
        for offer in offers:
            places = dict(zip(offer.groups, range(start, start + len(offer.groups)), strict=True))
            _fill(features[:, _COUNTS], list(memory.household.counts(offer.task, places, time)))
            _fill(own, list(profile.counts(offer.task, places, time)) if profile else [])
            used = memory.last_used.keys() & places.keys()
            histories = [(places[group], _history(memory, offer, group, time)) for group in used]
            _fill(features[:, _HISTORY], histories)
            self._add_context(features, profile or memory.household, offer, places, time)
            start += len(offer.groups)
        counts = features[:, _COUNTS]
        if profile:
            by_others = (counts - own).clip(0)
            counts = own + by_others * _HOUSEHOLD_SAY / (counts.sum(axis=0) + _HOUSEHOLD_SAY)
        seen = counts[:, 0].sum()
        features[:, _COUNTS] = np.log1p(counts / _UNSEEN)
        features[:, :_IDLE] *= (seen + _HABIT / 4) / (seen + _HABIT)
        return features

    def _add_context(
        self, features: Array, profile: Profile, offer: Offer, places: dict[Group, int], time: float
    ) -> None:
        idle = self.inventory.idle[offer.task]
        if idle:
            features[list(places.values()), _IDLE] = list(map(idle.issuperset, places))
        if (previous := profile.previous) is None:
            return
        fresh = math.exp(-abs(time - previous.time) / _HOURS)
        if previous.devices in places:
            features[places[previous.devices], _SAME_DEVICE] = fresh
        if (device := self.inventory.devices.get(previous.devices[0])) and device.room:
            neighbours = zip(self.inventory.in_room[device.room])
            rows = [places[group] for group in neighbours if group in places]
            features[rows, _SAME_ROOM] = fresh
            features[rows, _STILL_THERE] = math.exp(-abs(time - previous.time) / _MINUTES)


def _history(memory: Memory, offer: Offer, group: Group, time: float) -> tuple[float, ...]:
    elapsed = abs(time - memory.last_used[group])
    waits = memory.waits.get((offer.task, group))
    return (
        *memory.matrices[group[0]].worth(offer.task, offer.roles),
        math.exp(-elapsed / _MINUTES),
        math.exp(-elapsed / _HOURS),
        waits.fit(elapsed) if waits else 0.0,
    )


def _fill(columns: Array, rows: list[tuple[int, tuple[float, ...]]]) -> None:
    if rows:
        places, values = zip(*rows, strict=True)
        columns[list(places)] = values


def _softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max())
    return np.asarray(weights / weights.sum())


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
        here = probabilities[near].sum() / (1 - _ELSEWHERE)
        elsewhere = probabilities[~near].sum() / _ELSEWHERE
        probabilities = probabilities / np.where(near, here, elsewhere)
    return near.astype(float), probabilities


def _suggestions(offers: Sequence[Offer], probabilities: Array, order: list[int]) -> list[Suggestion]:
    shares = iter(probabilities.tolist())
    rows: list[tuple[Group, str, Roles, float]] = []
    for offer in offers:
        rows += zip(offer.groups, itertools.repeat(offer.task), itertools.repeat(offer.roles), shares)
    return list(map(Suggestion._make, map(rows.__getitem__, order)))
