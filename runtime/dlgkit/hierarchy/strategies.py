"""Hand-written ways to run a frame, as rules. The first whose act is legal is taken."""

from dlgkit_dsl.model.expressions import Comparison, Constant, Expression, Logic, Observable, Signal
from dlgkit_dsl.model.subtasks import Rule

Strategy = tuple[Rule, ...]


def always(act: str, *conditions: Expression) -> Rule:
    return Rule(True, (act,), Logic("and", conditions) if conditions else None)


def focus_is(status: str) -> Expression:
    return Comparison("is", Observable(Signal.FOCUS_STATUS), Constant(status))


def none_is(status: str) -> Expression:
    return Comparison("is", Observable(Signal.COUNT, status), Constant(0))


def some_is(status: str) -> Expression:
    return Comparison(">", Observable(Signal.COUNT, status), Constant(0))


ASK_THE_REST = (always("ask"), always("advance", some_is("empty")))
CONFIRM_THE_REST = (always("confirm_all"), always("confirm"), always("advance"))

FALLBACK: Strategy = (
    always("confirm", focus_is("low")),
    *ASK_THE_REST,
    always("accept", none_is("low"), none_is("medium")),
    *CONFIRM_THE_REST,
)
"""What a bot does in a state that training saw too little of."""

BASELINES: dict[str, Strategy] = {
    "confirm_all": (*ASK_THE_REST, *CONFIRM_THE_REST),
    "accept_all": (*ASK_THE_REST, always("accept"), *CONFIRM_THE_REST),
    "confirm_each": (always("confirm"), always("ask"), always("advance")),
    "tiers": (
        always("reask", focus_is("low")),
        always("confirm", focus_is("medium")),
        always("echo_all", focus_is("high")),
        always("echo", focus_is("high")),
        always("ask"),
        always("accept"),
        *CONFIRM_THE_REST,
    ),
    "fallback": FALLBACK,
}
"""What people write by hand: ask everything and then confirm it all, or trust it where the frame may;
confirm each value; go by three tiers of confidence."""
