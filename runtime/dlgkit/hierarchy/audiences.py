"""Whom a spec with no `user` is trained for: one policy for those who type, and one for those who speak."""

from attrs import evolve

from dlgkit.hierarchy.compiler import Hierarchy, compile_spec
from dlgkit_dsl.model.spec import User

TYPIST = User("typist", rates_by_style={"open": {"extra": 0.3}, "guided": {"obey": 0.95, "error": 0.03}})

CALLER = User(
    "caller",
    rates={
        **{"error": 0.2, "lost": 0.66, "replaced": 0.15, "inserted": 0.19},
        **{"right_low": 0.002, "right_high": 0.98, "wrong_low": 0.1, "wrong_high": 0.8},
        **{"yesno_lost": 0.25, "yesno_flipped": 0.03},
    },
    rates_by_style={"open": {"extra": 0.3}, "guided": {"obey": 0.95, "error": 0.12}},
)
"""As recognisers did on real calls. docs/tuning.md gives the measurements."""


def for_callers(hierarchy: Hierarchy) -> Hierarchy | None:
    """The same tasks with callers as their users. None if the author has said who the users are."""
    if hierarchy.spec.users:
        return None
    return compile_spec(evolve(hierarchy.spec, users=(CALLER,)), trusts_offers=hierarchy.trusts_offers)
