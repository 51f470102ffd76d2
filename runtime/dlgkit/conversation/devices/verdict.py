"""Whether a channel may hand the latest line to another agent, which would act without our checks."""

from typing import Literal

from dlgkit.conversation.devices import devices_of
from dlgkit.conversation.devices.hearing import DeviceUnderstanding
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.nlg.devices import AskRequest

Verdict = Literal["taken", "not_ours", "refused"]

_HELD_BACK = ("negated", "out_of_range")


def verdict_on(turn: Turn) -> Verdict:
    """A line is not ours only if nothing came of it, and no other reading of it could do harm."""
    assert turn.request
    domain, _ = devices_of(turn)
    said = turn.request
    causes = [answer.problem.cause for answer in said.answers if answer.problem]
    if turn.called or said.correction or said.here or any(answer.suggestions for answer in said.answers):
        return "taken"
    if not causes and _was_for_the_conversation(turn, said):
        return "taken"
    is_held_back = any(cause in _HELD_BACK for cause in causes)
    return "refused" if is_held_back or (said.parse and domain.is_delicate(said.parse)) else "not_ours"


def _was_for_the_conversation(turn: Turn, said: DeviceUnderstanding) -> bool:
    was_understood = turn.outcome is not Outcome.NOT_UNDERSTOOD
    if turn.heard.tasks or not isinstance(turn.answered, AskRequest):
        return was_understood or turn.answered.wants_yes_or_no  # It may be a garbled answer to our question.
    # "Cancel" is a command of ours, but "cancel my timer" is not.
    utterance = said.parse and said.parse.utterance
    return was_understood and not (utterance and utterance.unexplained(utterance.span))
