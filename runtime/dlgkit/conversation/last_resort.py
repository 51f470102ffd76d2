"""`on not_understood`: the subtask that gets a line which nothing understood.

It runs like a digression. If it says something, the line was an aside, and the bot returns to its question.
If one of its looks returns an `Understanding`, the tracker takes that in the line's place, as a guess: no
value is more than medium, no yes is plain, and a task is named as it starts.
Otherwise the line has failed, as it would have anyway.
"""

from attrs import evolve

from dlgkit.conversation import hearing, policy, repairs, tracker
from dlgkit.conversation.beliefs import MEDIUM_FROM
from dlgkit.conversation.errors import UnknownSlot
from dlgkit.conversation.spec_hooks import log
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task_stack import drop_task, start_task
from dlgkit.hooks import Steps
from dlgkit.nlg.acts import Asks
from dlgkit.nlu.understanding import Understanding


def consult(turn: Turn) -> Steps[Outcome]:
    state, name = turn.state, turn.resources.last_resort
    at_secret = turn.answered.asking in turn.resources.secrets.slots
    has_words = any(map(str.isalnum, turn.line or ""))
    if name is None or at_secret or not has_words or any(task.name == name for task in state.tasks):
        return Outcome.NOT_UNDERSTOOD

    said_before = len(turn.statements)
    task = start_task(turn, name)
    while state.task is task and state.status == "open" and not (turn.question or turn.suggested):
        yield from policy.step(turn, task)

    lookup_failed = turn.question is not None and turn.question.kind is Asks.RETRY
    if turn.suggested or lookup_failed:
        drop_task(turn, task)
        turn.question = None
        del turn.statements[said_before:]
        return _take(turn, turn.suggested) if turn.suggested else Outcome.NOT_UNDERSTOOD
    if state.task is task or state.status != "open":  # It has a question of its own, or has ended it all.
        state.question = turn.question or state.question
        return Outcome.ASIDE
    return repairs.ask_again(turn) if turn.statements[said_before:] else Outcome.NOT_UNDERSTOOD


def _take(turn: Turn, suggested: Understanding) -> Outcome:
    confidence = {slot: min(suggested.confidence.get(slot, 1.0), MEDIUM_FROM) for slot in suggested.values}
    guess = evolve(suggested, confidence=confidence, hedged=bool(suggested.answer), guessed=True)
    try:
        turn.heard = hearing.understand(turn, guess)
    except UnknownSlot as error:
        log.error("The last resort returned an Understanding that does not fit. %s", error)
        return Outcome.NOT_UNDERSTOOD
    return tracker.update(turn)
