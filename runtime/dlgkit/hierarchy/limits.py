"""What the compiler refuses: tables too large to learn, and rules that can never leave an action."""

import math

from dlgkit.engine import codes as c
from dlgkit.engine.action_selection import names
from dlgkit.hierarchy.actions import Actions
from dlgkit.hierarchy.errors import refusal
from dlgkit.hierarchy.observations import Observation
from dlgkit.hierarchy.outline import Place
from dlgkit_dsl.model.subtasks import Frame

MAX_TABLE = 1_000_000
"""State-actions in one subtask or frame, with all its styles."""
MAX_SPEC = 50_000_000
"""State-actions in all."""
VARIABLES_NAMED = 12


def rounded(number: int) -> str:
    """A count that may be too large for a float."""
    if number < 10**12:
        return f"{number:,}"
    exponent, fraction = divmod(math.log10(number), 1)
    return f"{10**fraction:.1f}e{exponent:.0f}"


def check_size(place: Place, seen: tuple[Observation, ...], actions: int, cells_so_far: int) -> None:
    cells = math.prod(it.variable.size for it in seen) * actions
    if cells <= MAX_TABLE and cells_so_far <= MAX_SPEC:
        return
    largest = sorted(seen, key=lambda it: -it.variable.size)
    factors = [f"{it.name} ({it.variable.size})" for it in largest[:VARIABLES_NAMED]]
    if len(largest) > VARIABLES_NAMED:
        factors.append(f"{len(largest) - VARIABLES_NAMED} more")
    problem = f"has {rounded(cells)} state-actions, past the limit of {MAX_TABLE:,}"
    if cells <= MAX_TABLE:
        problem = f"takes the spec past the limit of {MAX_SPEC:,} state-actions"
    raise refusal(
        place.tuning.observe[0].span if place.tuning.observe else place.part.span,
        f"the table of `{place.name}` {problem}: {' × '.join([*factors, f'{actions} actions'])}",
        "Observe less, such as `count(empty)` and `count(pending)` in place of `slots`, or split the work.",
    )


def check_rules(place: Place, actions: Actions) -> None:
    """Rules with conditions are left to the verifier, which can tell when they hold."""
    bans = [
        (rule, source)
        for rule, source in zip(actions.rules, actions.rule_sources, strict=True)
        if not rule.always and not rule.condition
    ]
    for job, ways in indispensable(place) if bans else ():
        choices = [it for it in actions.choices if (it.act if place.kind == c.FRAME else it.part) in ways]
        culprits = [
            [source for rule, source in bans if names(it, rule.act, rule.style, rule.part)] for it in choices
        ]
        if culprits and all(culprits):
            raise refusal(
                culprits[0][0].span,
                f"no action is left for `{place.name}` to {job}",
                "Give the rule a condition, with `when` or `unless`.",
            )


def indispensable(place: Place) -> list[tuple[str, set[int]]]:
    if not isinstance(place.part, Frame):
        return [(f"get `{child.part.name}` done", {child.index}) for child in place.children]
    return [
        ("ask for a value", {c.PRESENT if place.part.offer else c.ASK}),
        ("settle its last value", {c.CONFIRM, c.CONFIRM_ALL, c.ACCEPT}),
    ]
