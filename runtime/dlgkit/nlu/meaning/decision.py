"""The one rule that turns any scorer's log odds into a choice: start an intent, ask which, or neither.

The odds become probabilities, with "none of them" as one more candidate.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

MOST_CHOICES = 3
_WORTH_OFFERING = 0.04
"""A choice's probability, as a part of the best one's."""
_USUAL_SIZE, _CROWDING = 12, 1.25


class Thresholds(NamedTuple):
    """Each scorer has one set, for all bots."""

    lead: float
    """To start, the best intent must have this share of the odds of all intents."""
    start: float
    """It must also be this likely against none."""
    ask: float
    """How likely the choices must be, together, to be asked about."""


class Choice(NamedTuple):
    intents: tuple[str, ...] = ()
    sure: bool = False


def odds_of_none(intents: int) -> float:
    """The more intents a bot has, the likelier that one of them resembles a line by chance."""
    return math.pow(max(intents / _USUAL_SIZE, 1.0), _CROWDING)


def choose(scores: Mapping[str, float], none: float, by_phrase: Collection[str], needs: Thresholds) -> Choice:
    """`by_phrase` has the intents with the longest phrase in the line. They are at least asked about."""
    odds = dict(zip(scores, map(math.exp, scores.values()), strict=True))
    total = none + sum(odds.values())
    best = sorted(odds, key=odds.__getitem__, reverse=True)[:MOST_CHOICES]
    if not best:
        return Choice(tuple(by_phrase)[:MOST_CHOICES])

    top = best[0]
    if odds[top] >= needs.lead * (total - none) and odds[top] >= needs.start * (odds[top] + none):
        return Choice((top,), sure=True)
    likely = [name for name in best if odds[name] >= _WORTH_OFFERING * odds[top]]
    if sum(map(odds.__getitem__, likely)) / total < needs.ask:
        likely = []
    phrased = sorted(by_phrase, key=lambda name: -odds.get(name, 0.0))
    offered = list(dict.fromkeys([*likely[:1], *phrased, *likely]))[:MOST_CHOICES]
    return Choice(tuple(sorted(offered, key=lambda name: -odds.get(name, 0.0))))
