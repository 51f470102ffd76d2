"""Fitting the simulated user to logged conversations: the likeliest rates, and how sure they are."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from attrs import frozen

from dlgkit.analysis.fit.evidence import gather
from dlgkit.analysis.fit.likelihood import Likelihood, Rates
from dlgkit.analysis.log_reading import Exchange
from dlgkit.learning.estimates import Floats
from dlgkit.learning.evaluation import Z_95
from dlgkit_dsl.model.rates import MIXES, RATES
from dlgkit_dsl.model.spec import Spec

BY_STYLE = ("obey", "extra", "error", "corrects", "notices")
"""The other rates describe the recogniser, and so are the same in every style."""
YES_AND_NO = ("yesno_lost", "yesno_flipped")
SHARES = tuple(share for mix in MIXES for share in mix)

WIDEST_INTERVAL = 0.1
"""A rate whose interval is wider is not given: the logs hold too little on it."""
PRIOR_SHARES = 6.0
"""How many values a mix is taken to have been seen in before the logs, in the shares expected."""
PRIOR_YESES = (0.5, 10.0)
"""Likewise for yeses and noes: how many were misheard, and how many were not."""
MOST_STEPS, NUDGE, SETTLED = 100, 1e-5, 1e-3


@frozen
class Estimate:
    value: float
    low: float
    high: float


@frozen
class FittedRates:
    answers: int
    estimates: Mapping[str, Estimate]
    """Those that the logs can show."""


@frozen
class FittedUser:
    overall: FittedRates
    by_style: Mapping[str, FittedRates]


def fit(spec: Spec, conversations: Iterable[Iterable[Exchange]], expected: Rates) -> FittedUser:
    """The mixes are given with `error`, which means little without them. They start out as `expected`."""
    evidence = gather(spec, conversations)
    answers = dict.fromkeys(spec.styles, 0)
    for answer, count in evidence.answers.items():
        answers[answer.style] = answers.get(answer.style, 0) + count
    styles = [style for style in spec.styles if answers[style]]
    [pooled] = climb(Likelihood(evidence, defaultdict(int)), 1, expected)
    # The first row is for styles that the spec no longer has.
    groups = defaultdict(int, {style: row for row, style in enumerate(styles, start=1)})
    apart = climb(Likelihood(evidence, groups), len(styles) + 1, expected)
    overall = narrow(pooled, BY_STYLE) | narrow(apart[0], YES_AND_NO)
    if "error" in overall:
        overall |= {share: apart[0][share] for share in SHARES}
    return FittedUser(
        FittedRates(evidence.answers.total(), overall),
        {style: FittedRates(answers[style], narrow(apart[groups[style]], BY_STYLE)) for style in styles},
    )


def narrow(estimates: Mapping[str, Estimate], rates: Sequence[str]) -> dict[str, Estimate]:
    return {it: estimates[it] for it in rates if estimates[it].high - estimates[it].low <= WIDEST_INTERVAL}


SHARED_ODDS = len(YES_AND_NO) + 2 * len(MIXES)


def rates_at(odds: Floats) -> list[dict[str, float]]:
    """The log-odds are those of yes and no, two for each mix against its last share, then each group's."""
    shared = dict(zip(YES_AND_NO, sigmoid(odds).tolist(), strict=False))
    for mix, pair in zip(MIXES, odds[len(YES_AND_NO) : SHARED_ODDS].reshape(-1, 2), strict=True):
        weights = np.exp([*pair, 0.0])
        shared |= zip(mix, (weights / weights.sum()).tolist(), strict=True)
    rows = sigmoid(odds[SHARED_ODDS:]).reshape(-1, len(BY_STYLE)).tolist()
    return [shared | dict(zip(BY_STYLE, row, strict=True)) for row in rows]


def sigmoid(odds: Floats) -> Floats:
    rates: Floats = 1 / (1 + np.exp(-odds))
    return rates


def climb(likelihood: Likelihood, groups: int, expected: Rates) -> list[dict[str, Estimate]]:
    """Newton's method, with the outer product of the scores for the curvature.

    Each rate is also given some successes and failures, so that an unseen one has a wide interval, not none.
    """
    odds = np.zeros(SHARED_ODDS + groups * len(BY_STYLE))
    odds[: len(YES_AND_NO)] = np.log(PRIOR_YESES[0] / PRIOR_YESES[1])
    shares = [PRIOR_SHARES * expected[share] + 0.1 for share in SHARES]
    priors = [*shares, *PRIOR_YESES * len(YES_AND_NO), *[1.0] * (2 * groups * len(BY_STYLE))]
    counts = np.concatenate([likelihood.counts, priors])

    def logs(odds: Floats) -> Floats:
        rates = rates_at(odds)
        chances = [*(rates[0][it] for it in YES_AND_NO), *(row[it] for row in rates for it in BY_STYLE)]
        imagined = [*(rates[0][it] for it in SHARES), *(it for rate in chances for it in (rate, 1 - rate))]
        return np.concatenate([likelihood.logs(rates), np.log(imagined)])

    for _ in range(MOST_STEPS):
        here = logs(odds)
        scores = np.array([logs(odds + nudge) - here for nudge in NUDGE * np.eye(len(odds))]) / NUDGE
        covariance = np.linalg.inv(scores * counts @ scores.T)
        step = np.clip(covariance @ scores @ counts, -2, 2)
        while np.abs(step).max() > SETTLED and counts @ logs(odds + step) < counts @ here:
            step /= 2
        if np.abs(step).max() <= SETTLED:
            break
        odds = odds + step
    return estimates_at(odds, covariance)


def estimates_at(odds: Floats, covariance: Floats) -> list[dict[str, Estimate]]:
    """Each interval is even about its rate's own log-odds."""

    def own_odds(odds: Floats) -> Floats:
        rates = np.array([row[name] for row in rates_at(odds) for name in RATES])
        own: Floats = np.log(rates / (1 - rates))
        return own

    here = own_odds(odds)
    slopes = np.array([own_odds(odds + nudge) - here for nudge in NUDGE * np.eye(len(odds))]) / NUDGE
    errors = np.sqrt((slopes.T @ covariance @ slopes).diagonal())
    ends = sigmoid(here + np.outer([0, -Z_95, Z_95], errors)).T.reshape(-1, len(RATES), 3).tolist()
    return [{name: Estimate(*it) for name, it in zip(RATES, row, strict=True)} for row in ends]
