"""Summing up counted decisions as a list of rules, of which the first that fits applies."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import frozen

from dlgkit.analysis.explain.features import Condition, Situation
from dlgkit.learning.estimates import Floats

MOST_RULES, MOST_CONDITIONS, BEAM = 10, 3, 20
MISTAKE_COSTS = (8.0, 2.0)
"""A rule must get this many decisions right for each that it gets wrong: the first if any rule can."""
LENIENT_COST = 0.3
CONDITION_COST = 0.003
"""The share of all decisions that a condition must be worth."""


@frozen
class Rule:
    conditions: tuple[str, ...]
    """Empty in the last rule, which takes all that is left."""
    action: str
    share: float
    """Of all the decisions, those that it covers."""
    agreement: float
    """Of those, the ones in which the policy does as it says."""


def decision_list(
    counts: Mapping[tuple[Situation, str], int], conditions: Sequence[Condition]
) -> tuple[Rule, ...]:
    if not counts:
        return ()
    actions = sorted({action for _, action in counts})
    situations = np.array([seen for seen, _ in counts])
    left: Floats = np.array(
        [[times * (action == it) for it in actions] for (_, action), times in counts.items()]
    )
    left = left / left.sum()
    fits = np.ones((len(conditions), len(counts)))
    for row, it in zip(fits, conditions, strict=True):
        row *= (it.low <= situations[:, it.feature]) & (situations[:, it.feature] <= it.high)
    rules: list[Rule] = []
    while left.any():
        shares = left.sum(axis=0)
        last = len(rules) == MOST_RULES - 1 or shares.sum() - shares.max() < CONDITION_COST
        chosen = () if last else best_conditions(fits, left)
        covered = left * fits[list(chosen)].prod(axis=0)[:, None]
        shares, texts = covered.sum(axis=0), tuple(conditions[it].text for it in chosen)
        rules.append(Rule(texts, actions[shares.argmax()], shares.sum(), shares.max() / shares.sum()))
        left = left - covered
    return tuple(rules)


def best_conditions(fits: Floats, left: Floats) -> tuple[int, ...]:
    """Those of the rule that is worth most; none if no rule is worth anything."""
    for mistake_cost in MISTAKE_COSTS:
        worths = [
            it for right in left.T for it in candidates(fits, right, left.sum(axis=1) - right, mistake_cost)
        ]
        worth, chosen = max(worths, key=lambda it: it[0], default=(0.0, ()))
        if worth > 0:
            return chosen
    return ()


def candidates(
    fits: Floats, right: Floats, wrong: Floats, mistake_cost: float
) -> Iterator[tuple[float, tuple[int, ...]]]:
    """A beam search for one action's rules. It is lenient with those that another condition may yet mend."""
    beam: list[tuple[int, ...]] = [()]
    for length in range(1, MOST_CONDITIONS + 1):
        scores: dict[tuple[int, ...], tuple[float, float]] = {}
        for chosen in beam:
            narrowed = fits * fits[list(chosen)].prod(axis=0)
            for added, score in enumerate(
                zip((narrowed @ right).tolist(), (narrowed @ wrong).tolist(), strict=True)
            ):
                if added not in chosen:
                    scores[tuple(sorted((*chosen, added)))] = score
        for chosen, (hits, mistakes) in scores.items():
            yield round(hits - mistake_cost * mistakes - CONDITION_COST * length, 9), chosen
        beam = sorted(scores, key=lambda it: LENIENT_COST * scores[it][1] - scores[it][0])[:BEAM]
