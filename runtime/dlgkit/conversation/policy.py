"""The bot's side of a turn: follow the engine's moves until one is a question, or the conversation ends."""

import zlib

from attrs import evolve

from dlgkit.conversation import actions, questions
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.conversation.task_stack import end_conversation, end_task, give_up
from dlgkit.hierarchy.moves import Move, MoveKind
from dlgkit.hooks import Steps
from dlgkit.nlg.acts import Apology, Ask, AskAnythingElse, Asks, AskTask, Noted, Notice
from dlgkit_dsl.model.subtasks import Call, Query, Say


def respond(turn: Turn) -> Steps[None]:
    """Advance, and then help a user who is failing, or give up on a conversation that gets nowhere."""
    yield from advance(turn)
    state, question = turn.state, turn.question
    if question is None:
        return
    if turn.outcome is Outcome.PROGRESS and _goes_in_circles(turn):
        give_up(turn)
        yield from advance(turn)
    elif turn.outcome.failed and state.failures:
        reworded = isinstance(question, Ask) and question.reworded
        hint = turn.outcome is Outcome.NOT_UNDERSTOOD and not reworded
        turn.question = evolve(question, hint=hint, commands=state.failures > 1 and state.task is not None)


def advance(turn: Turn) -> Steps[None]:
    state = turn.state
    while state.status == "open" and turn.question is None:
        if task := state.task:
            yield from _make(turn, task, task.next_move(state.kept))
        elif turn.outcome is Outcome.NOT_UNDERSTOOD or not state.turns:
            turn.question = AskTask()
        else:
            turn.question = AskAnythingElse()


def _make(turn: Turn, task: Task, move: Move) -> Steps[None]:
    match move.kind, move.part:
        case MoveKind.SAY, Say(text):
            turn.say(turn.prompt(text))
            task.run.finish()
        case MoveKind.QUERY, Query() as query:
            yield from actions.query(turn, task, query)
        case MoveKind.CALL, Call() as call:
            yield from actions.call(turn, task, call)
        case MoveKind.SUGGEST, _:
            from dlgkit.conversation.devices import policy as devices

            yield from devices.advance(turn)
        case MoveKind.STOP, _:
            end_conversation(turn, "done")
        case MoveKind.DONE, _:
            end_task(turn, "done")
        case MoveKind.STUCK, _:
            turn.say(Notice("stuck"))
            end_task(turn, "failed")
        case _:
            turn.question = questions.for_move(turn, task, move)


def _goes_in_circles(turn: Turn) -> bool:
    """Whether the same reply keeps coming with the same values, though each line seems to get somewhere.

    Such are empty queries, "no" after "no", and guesses at a secret, which get fewer tries.
    """
    task, question, spec = turn.state.task, turn.question, turn.resources.spec
    if task is None or question is None or question.kind is Asks.REQUEST:
        return False
    statements = [act for act in turn.statements if not isinstance(act, Apology | Noted)]
    asked = question.kind.value, question.asking, list(question.reading)
    values = [task.said.get(slot) for slot in task.slots if not spec.slots[slot].secret]
    mark = f"{zlib.crc32(ascii((statements, asked, values)).encode()):x}"
    times = task.visits[mark] = task.visits.get(mark, 0) + 1
    guessing = question.asking is not None and spec.slots[question.asking].secret
    return times > 1 and times >= spec.patience * (1 if guessing else 2)
