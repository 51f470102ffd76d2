"""The rates that describe a simulated user, and what each is where the author says nothing."""

from collections.abc import Mapping

CHANCES = {
    **{"obey": 0.82, "extra": 0.1, "error": 0.05, "corrects": 0.8, "notices": 0.8},
    **{"yesno_lost": 0.0, "yesno_flipped": 0.0},
}
"""The first two are how people typed in the WOZ 2.0 corpus. The others are estimates."""

ERRORS = ("lost", "replaced", "inserted")
RIGHT = ("right_low", "right_medium", "right_high")
WRONG = ("wrong_low", "wrong_medium", "wrong_high")
EVEN = (1 / 3, 1 / 3, 1 / 3)
MIXES = {ERRORS: EVEN, RIGHT: (0.05, 0.15, 0.8), WRONG: (0.6, 0.3, 0.1)}
"""Shares that add up to 1: what an error does to a value, and the confidence of right and wrong values."""
ROUNDING = 0.02
"""How far from 1 the shares of a mix may add up to."""

RATES = (*CHANCES, *(share for mix in MIXES for share in mix))


def all_rates(*layers: Mapping[str, float], informative: bool = True) -> dict[str, float]:
    """Each layer of written rates overrides the last. Shares left out of a mix divide what is left."""
    rates = dict(CHANCES)
    for mix, shares in MIXES.items():
        rates |= zip(mix, shares if informative else EVEN, strict=True)
    for written in layers:
        for mix in MIXES:
            if written.keys() & mix:
                rates |= _mixed({share: rates[share] for share in mix}, written)
        rates |= {name: written[name] for name in CHANCES if name in written}
    return rates


def _mixed(before: Mapping[str, float], written: Mapping[str, float]) -> dict[str, float]:
    shares = {name: written[name] for name in before if name in written}
    left = max(1 - sum(shares.values()), 0.0)
    others = {name: share for name, share in before.items() if name not in shares}
    weight = sum(others.values())
    shares |= {name: left * (share / weight if weight else 1 / len(others)) for name, share in others.items()}
    return {name: share / sum(shares.values()) for name, share in shares.items()}
