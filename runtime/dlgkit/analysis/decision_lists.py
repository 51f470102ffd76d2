"""Summing up counted decisions as a short list of rules, of which the first that fits applies.

This is sequential covering, with a beam search for each rule. It knows nothing of dialogues. A situation is
a row of numbers. `fits` says which conditions hold in which situations, and `left` holds the share of the
decisions, by situation and action, that no rule covers yet.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import frozen

from dlgkit.learning.estimates import Floats, Integers

MOST_RULES, MOST_CONDITIONS, BEAM = 10, 3, 20
MISTAKE_COSTS = (8.0, 2.0)
"""A rule must get this many decisions right for each that it gets wrong: the first if any rule can."""
LENIENT_COST = 0.3
NO_CONDITIONS: tuple[int, ...] = ()
CONDITION_COST = 0.003
"""The share of all decisions that a condition must be worth."""


@frozen
class Range:
    """One number of a situation is within a range."""

    feature: int
    low: int
    high: float
    text: str


@frozen
class SummaryRule:
    conditions: tuple[str, ...]
    """Empty in the last rule, which takes all that is left."""
    action: str
    share: float
    """Of all the decisions, those that it covers."""
    agreement: float
    """Of those, the ones in which the policy does as it says."""


def decision_list(
    situations: Integers, taken: Sequence[str], times: Integers, conditions: Sequence[Range]
) -> tuple[SummaryRule, ...]:
    """Take the best rule, set aside the decisions that it covers, and go on with those that are left."""
    actions = sorted(set(taken))
    left: Floats = (np.array(taken)[:, None] == np.array(actions)) * (times / times.sum())[:, None]
    features = situations.T[[it.feature for it in conditions]]
    lows, highs = np.array([(it.low, it.high) for it in conditions]).reshape(-1, 2).T[:, :, None]
    fits = 1.0 * ((lows <= features) & (features <= highs))
    rules: list[SummaryRule] = []
    while left.any():
        shares = left.sum(axis=0)
        last = len(rules) == MOST_RULES - 1 or shares.sum() - shares.max() < CONDITION_COST
        chosen = () if last else best_conditions(fits, left)
        covered = left * fits[list(chosen)].prod(axis=0)[:, None]
        shares, texts = covered.sum(axis=0), tuple(conditions[it].text for it in chosen)
        rules.append(SummaryRule(texts, actions[shares.argmax()], shares.sum(), shares.max() / shares.sum()))
        uncovered = ~covered.any(axis=1)
        left, fits = left[uncovered], fits[:, uncovered]
    return tuple(rules)


def best_conditions(fits: Floats, left: Floats) -> tuple[int, ...]:
    """Those of the rule that is worth most; none if no rule is worth anything."""
    totals = left.sum(axis=1)
    best = [(0.0, NO_CONDITIONS)] * len(MISTAKE_COSTS)
    for right in sorted(left.T, key=lambda it: -it.sum()):
        for beam, hits, mistakes in candidates(fits, right, totals - right):
            price = CONDITION_COST * (len(beam[0]) + 1)
            for at, mistake_cost in enumerate(MISTAKE_COSTS):
                worths = (hits - mistake_cost * mistakes - price).round(9)
                row, added = divmod(int(worths.argmax()), len(fits))
                if worths[row, added] > best[at][0]:
                    best[at] = worths[row, added], tuple(sorted((*beam[row], added)))
            if right.sum() - price - CONDITION_COST <= best[0][0]:
                break  # No longer rule for this action could be worth more.
    return next((chosen for _, chosen in best if chosen), NO_CONDITIONS)


def candidates(
    fits: Floats, right: Floats, wrong: Floats
) -> Iterator[tuple[list[tuple[int, ...]], Floats, Floats]]:
    """A beam search for one action's rules: each beam, and its hits and mistakes with each condition added.

    It is lenient with rules that another condition may yet mend.
    """
    beam, longest = [NO_CONDITIONS], min(MOST_CONDITIONS, len(fits))
    for length in range(1, longest + 1):
        covered = fits[np.array(beam, dtype=int)].prod(axis=1)
        hits, mistakes = (covered * right) @ fits.T, (covered * wrong) @ fits.T
        yield beam, hits, mistakes
        if length < longest:
            beam = widened(beam, (LENIENT_COST * mistakes - hits).round(9))


def widened(beam: list[tuple[int, ...]], costs: Floats) -> list[tuple[int, ...]]:
    """The cheapest rules that add a condition, which is a column, to one of the beam, which is a row."""
    longer: dict[tuple[int, ...], None] = {}
    for place in costs.argsort(axis=None, kind="stable"):
        row, added = divmod(int(place), costs.shape[1])
        if added not in beam[row]:
            longer[tuple(sorted((*beam[row], added)))] = None
        if len(longer) == BEAM:
            break
    return list(longer)
