"""The kinds of simulated user: those in the spec, or else one who types."""

from itertools import accumulate

from dlgkit.hierarchy.assembly import CompiledTask
from dlgkit.hierarchy.compiler import queries
from dlgkit.learning.goals import GoalSampler, veils
from dlgkit.learning.simulation.simulation_state import Kind, Rates, User
from dlgkit_dsl.model import spec

DEFAULT_RATES = {"obey": 0.82, "extra": 0.1, "error": 0.05, "corrects": 0.8, "notices": 0.8}
"""The first two are how people typed in the WOZ 2.0 corpus. The others are estimates."""

TYPIST = spec.User("typist", rates_by_style={"open": {"extra": 0.3}, "guided": {"obey": 0.95, "error": 0.03}})


def rates_in(user: spec.User, style: str) -> Rates:
    return Rates(**{**DEFAULT_RATES, **user.rates, **user.rates_by_style.get(style, {})})


def population(task: CompiledTask) -> User:
    """The simulated user of a task, who is a new person in each dialogue."""
    users = task.outline.spec.users or (TYPIST,)
    shares = list(accumulate(user.share for user in users))
    return User(
        kinds=tuple(
            Kind(share / shares[-1], user.informative, tuple(rates_in(user, style) for style in task.styles))
            for user, share in zip(users, shares, strict=True)
        ),
        goals=GoalSampler(task).sample(),
        veils=tuple(veils(task)),
        queries=tuple(queries(task)),
        patience=task.outline.spec.patience,
        wrong=[0] * len(task.slots),
        saying=[0] * len(task.slots),
        relented=[0] * task.task.tables,
    )
