"""A whole turn: an event comes in, hooks are yielded, and acts go out.

Only `hearing` reads the user's words, and only the NLG, after the turn, writes the bot's. All that lies
between works on an `Understanding` and on acts, so no change of wording can change what happens.
"""

from collections.abc import Callable

from attrs import evolve

from dlgkit.conversation import hearing, last_resort, policy, repairs, searches, task_stack, tracker
from dlgkit.conversation.hearing import Event
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.hooks import Steps
from dlgkit.nlg.acts import NO_QUESTION, AskMeaning, Asks, Notice, Preamble, Question
from dlgkit.nlu.understanding import NOTHING, Command

TRANSCRIPT_LINES = 200


def take_turn(turn: Turn, event: Event) -> Steps[None]:
    turn.answered = turn.state.question
    yield from searches.recall(turn)
    turn.heard = hearing.understand(turn, event)
    if isinstance(turn.answered, AskMeaning) and turn.answered.put_off and turn.heard == NOTHING:
        _hear_as_answer_to(turn, turn.answered.put_off, event)
    yield from _track(turn)
    tracker.keep_count(turn)
    yield from policy.respond(turn)
    close(turn)


def _hear_as_answer_to(turn: Turn, earlier: Question, event: Event) -> None:
    """The line settles nothing, so the user may have passed over "do you mean ...?"."""
    latest = turn.answered
    turn.answered = turn.state.question = earlier
    heard = hearing.understand(turn, event)
    if earlier.asking in heard.values:
        turn.heard = heard
    else:
        turn.answered = turn.state.question = latest


def _track(turn: Turn) -> Steps[None]:
    turn.state.turns += 1
    _transcribe(turn, "user", lambda: turn.line)
    is_silence = turn.speech is not None and turn.speech.is_silence
    turn.outcome = repairs.take_silence(turn) if is_silence else tracker.update(turn)
    if turn.outcome is Outcome.NOT_UNDERSTOOD:
        turn.outcome = yield from last_resort.consult(turn)


def open_conversation(turn: Turn) -> Steps[None]:
    yield from searches.recall(turn)
    if main := turn.resources.spec.main:
        task_stack.start_task(turn, main)
        yield from policy.advance(turn)
    else:
        turn.say(Notice("hello"))
        yield from policy.advance(turn)
        assert turn.question
        turn.question = evolve(turn.question, hint=True)
    close(turn)


def take_first_turn(turn: Turn, line: Event) -> Steps[bool]:
    """The user spoke before seeing the opening, so the line answers no question and is no failure.

    Returns whether there was anything in it. If not, the opening stands.
    """
    state = turn.state
    yield from searches.recall(turn)
    turn.begun, turn.open_before = turn.open_before, []  # The opening is no turn of its own in a log.
    welcome, opening = state.statements, state.question
    takes_requests = opening.kind is Asks.REQUEST
    state.question = turn.answered = opening if takes_requests else NO_QUESTION
    heard = turn.heard = hearing.understand(turn, line)
    is_request = takes_requests and heard.command is not Command.GREETING
    is_news = is_request or heard.values or heard.tasks or heard.ambiguities or heard.invalid or heard.order
    if not is_news:
        state.question = turn.answered = opening
        if heard != NOTHING or not turn.resources.last_resort:
            return False
    unseen, state.transcript = state.transcript, []
    yield from _track(turn)
    if turn.outcome is Outcome.NOT_UNDERSTOOD and not is_news:  # The last resort made nothing of it either.
        state.turns, state.transcript = 0, unseen
        return False
    tracker.keep_count(turn)
    yield from policy.respond(turn)
    turn.statements = [Preamble(welcome), *turn.statements]
    close(turn)
    return True


def recover(turn: Turn) -> Steps[None]:
    """A side effect was cut short. It may have happened, so only a new yes repeats it."""
    state = turn.state
    turn.say(Notice("call_interrupted"))
    state.calling = False
    state.devices = None
    yield from searches.recall(turn)
    if state.task:
        state.task.run.call_failed()
    yield from policy.advance(turn)
    close(turn)


def close(turn: Turn) -> None:
    state, resources = turn.state, turn.resources
    task_stack.share_kept(turn)
    state.statements, state.question = turn.statements, turn.question or NO_QUESTION
    state.after_secret = not turn.filled.keys().isdisjoint(resources.secrets.slots)
    _transcribe(turn, "bot", lambda: resources.nlg.render(state.statements, state.question, turn.now))


def _transcribe(turn: Turn, speaker: str, words: Callable[[], str | None]) -> None:
    state, resources = turn.state, turn.resources
    if resources.hooks.any_takes("transcript") and (text := words()):
        state.transcript.append((speaker, resources.secrets.masked(text, state.secrets)))
        del state.transcript[:-TRANSCRIPT_LINES]
