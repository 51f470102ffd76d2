"""Whether a channel may hand the latest line to another agent, which would act without our checks."""

from typing import Literal

from dlgkit.conversation.devices import devices_of
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.nlg.acts import Asks

Verdict = Literal["taken", "not_ours", "refused"]

_HELD_BACK = ("negated", "out_of_range")


def verdict_on(turn: Turn) -> Verdict:
    """A line is not ours only if nothing came of it, and no other reading of it could do harm."""
    assert turn.request
    domain, _ = devices_of(turn)
    said = turn.request
    causes = [answer.problem.cause for answer in said.answers if answer.problem]
    if turn.outcome is Outcome.PROGRESS or not (causes or turn.outcome is Outcome.NOT_UNDERSTOOD):
        return "taken"
    if turn.answered.kind is Asks.REQUEST and turn.answered.wants_yes_or_no and not causes:
        return "taken"  # It may be a garbled answer to our own question.
    is_held_back = any(cause in _HELD_BACK for cause in causes)
    return "refused" if is_held_back or (said.parse and domain.is_delicate(said.parse)) else "not_ours"
