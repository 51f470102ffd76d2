"""Fitting the simulated user to logged conversations, by maximum likelihood."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from attrs import frozen

from dlgkit.analysis.fit.evidence import gather
from dlgkit.analysis.fit.likelihood import Likelihood
from dlgkit.conversation.logs import Exchange
from dlgkit.learning.estimates import Floats
from dlgkit.learning.scores import Z_95
from dlgkit_dsl.model.spec import RATES, Spec

WIDEST_INTERVAL = 0.1
"""A rate whose interval is wider is not given: the logs hold too little on it."""
DECISIVE = 5.0
"""The lead in log-likelihood that settles whether confidence is informative."""
MOST_STEPS, NUDGE, SETTLED = 100, 1e-5, 1e-3


@frozen
class Estimate:
    value: float
    low: float
    high: float


@frozen
class Rates:
    answers: int
    estimates: Mapping[str, Estimate]
    """Those that the logs can show."""


@frozen
class Fit:
    overall: Rates
    by_style: Mapping[str, Rates]
    informative: bool | None


@frozen
class Peak:
    """The likeliest rates, as log-odds, with a row for each group of styles."""

    odds: Floats
    errors: Floats
    height: float

    def estimates(self, group: int) -> dict[str, Estimate]:
        ends = sigmoid(self.odds[group] + np.outer([0, -Z_95, Z_95], self.errors[group]))
        found = {rate: Estimate(*it) for rate, it in zip(RATES, ends.T.tolist(), strict=True)}
        return {rate: it for rate, it in found.items() if it.high - it.low <= WIDEST_INTERVAL}


def fit(spec: Spec, conversations: Iterable[Iterable[Exchange]]) -> Fit:
    evidence = gather(spec, conversations)
    answers = dict.fromkeys(spec.styles, 0)
    for answer, count in evidence.answers.items():
        answers[answer.style] = answers.get(answer.style, 0) + count
    styles = [style for style in spec.styles if answers[style]]
    pooled = Likelihood(evidence, defaultdict(int))
    peaks = {informative: climb(pooled, 1, informative) for informative in (True, False)}
    lead = peaks[True].height - peaks[False].height
    # The first row is for styles that the spec no longer has.
    groups = defaultdict(int, {style: row for row, style in enumerate(styles, start=1)})
    apart = climb(Likelihood(evidence, groups), len(styles) + 1, lead > 0)
    return Fit(
        Rates(evidence.answers.total(), peaks[lead > 0].estimates(0)),
        {style: Rates(answers[style], apart.estimates(groups[style])) for style in styles},
        lead > 0 if abs(lead) > DECISIVE and "error" in peaks[lead > 0].estimates(0) else None,
    )


def sigmoid(odds: Floats) -> Floats:
    rates: Floats = 1 / (1 + np.exp(-odds))
    return rates


def climb(likelihood: Likelihood, groups: int, informative: bool) -> Peak:
    """Newton's method, with the outer product of the scores for the curvature.

    Each rate is also given one success and one failure, so that an unseen one has a wide interval, not none.
    """
    odds = np.zeros(groups * len(RATES))
    counts = np.concatenate([likelihood.counts, np.ones(2 * len(odds))])

    def logs(odds: Floats) -> Floats:
        rates = sigmoid(odds)
        return np.concatenate(
            [likelihood.logs(rates.reshape(groups, -1), informative), np.log([*rates, *1 - rates])]
        )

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
    return Peak(
        odds.reshape(groups, -1), np.sqrt(covariance.diagonal()).reshape(groups, -1), float(counts @ here)
    )
