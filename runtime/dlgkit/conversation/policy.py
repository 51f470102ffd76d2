"""The bot's side of a turn: follow the engine's moves until one is a question, or the conversation ends."""

import zlib

from attrs import evolve

from dlgkit.conversation import actions, looks, questions, searches
from dlgkit.conversation.spec_hooks import log
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.conversation.task_stack import end_conversation, end_task, give_up
from dlgkit.hierarchy.moves import Move, MoveKind
from dlgkit.hooks import Steps
from dlgkit.nlg.acts import Apology, Ask, AskAnythingElse, Asks, AskTask, GoAhead, Noted, Notice, Offer
from dlgkit_dsl.model.subtasks import Call, Frame, Look, Query, Say, SetSlot


def respond(turn: Turn) -> Steps[None]:
    """Advance, and then help a user who is failing, or give up on a conversation that gets nowhere."""
    state = turn.state
    if state.task and state.task.looked:
        yield from looks.before_acting(turn, state.task)
    if turn.question is None:
        yield from advance(turn)
        _spare_the_list(turn)
    question = turn.question
    if question is None:
        return
    if isinstance(question, GoAhead) and state.task and state.task.keys:
        _warn_of_the_earlier_try(turn)
    if turn.outcome is Outcome.PROGRESS and _goes_in_circles(turn):
        give_up(turn)
        yield from advance(turn)
    elif turn.outcome.failed and state.failures:
        reworded = isinstance(question, Ask) and question.reworded
        hint = turn.outcome is Outcome.NOT_UNDERSTOOD and not reworded
        turn.question = evolve(question, hint=hint, commands=state.failures > 1 and state.task is not None)


def _warn_of_the_earlier_try(turn: Turn) -> None:
    """Each time that a retry is proposed, since it may do the same thing twice."""
    if not any(Notice(name) in turn.statements for name in ("call_failed", "may_stand")):
        turn.say(Notice("may_stand"))


def _spare_the_list(turn: Turn) -> None:
    """Rows that a reader has just been shown are not listed again, until they seem to be lost."""
    offer, before, state = turn.question, turn.answered, turn.state
    if not (isinstance(offer, Offer) and isinstance(before, Offer)) or state.spoken or state.failures > 1:
        return
    if len(offer.options) > 1 and (offer.asking, offer.options) == (before.asking, before.options):
        turn.question = evolve(offer, form="brief")


def advance(turn: Turn) -> Steps[None]:
    state = turn.state
    still_waiting = turn.outcome.failed and isinstance(turn.answered, AskTask)
    while state.status == "open" and turn.question is None:
        if task := state.task:
            yield from step(turn, task)
        elif turn.outcome is Outcome.NOT_UNDERSTOOD or not state.turns or still_waiting:
            turn.question = AskTask()
        else:
            turn.question = AskAnythingElse()


def step(turn: Turn, task: Task) -> Steps[None]:
    """Bring what the task has looked up into date, and then make one move."""
    if turn.state.spoken:
        yield from turn.resources.policies.ready_for_callers()
    if task.drafts:
        from dlgkit.conversation import items

        if items.ask(turn, task):
            return
    if task.resumed:
        task.resumed = False
        task.expire_looks()
        yield from searches.after_resuming(turn, task)
    if task.searches:
        yield from searches.follow_corrections(turn, task)
    if task.looked:
        yield from looks.refresh(turn, task)
        if turn.question or turn.state.task is not task or turn.state.status != "open":
            return
    yield from _make(turn, task, task.next_move(turn.state.kept, turn.results, turn.state.spoken))


def _make(turn: Turn, task: Task, move: Move) -> Steps[None]:
    match move.kind, move.part:
        case MoveKind.SAY, Say(text):
            prompt = turn.prompt(text)
            turn.say(prompt)
            task.tell(prompt)
            task.run.finish()
        case MoveKind.QUERY, Query() as query:
            yield from searches.query(turn, task, query)
        case MoveKind.LOOK, Look() as look:
            yield from looks.look(turn, task, look)
        case MoveKind.SET, SetSlot() as assignment:
            actions.set_slot(turn, task, assignment)
        case MoveKind.CALL, Call() as call:
            yield from actions.call(turn, task, call)
        case MoveKind.SUGGEST, _:
            from dlgkit.conversation.devices import policy as devices

            yield from devices.advance(turn)
        case MoveKind.STOP, _:
            end_conversation(turn, "done")
        case MoveKind.HAND_OVER, _:
            end_conversation(turn, "handed_over")
        case MoveKind.DONE | MoveKind.FINISH, _:
            end_task(turn, "done")
        case MoveKind.STUCK, _:
            turn.say(Notice("stuck"))
            end_task(turn, "failed")
        case _, Frame() as frame if searches.report_if_empty(turn, task, frame):
            pass
        case _:
            _ask(turn, task, move)


def _ask(turn: Turn, task: Task, move: Move) -> None:
    question = questions.for_move(turn, task, move)
    if isinstance(question, GoAhead):
        if question.prompt and not question.prompt.is_complete:  # Nobody can agree to what cannot be said.
            log.error(
                "The go-ahead at %s lacks a value that a hook should have given", move.part and move.part.span
            )
            turn.say(Notice("lookup_failed"))
            end_task(turn, "failed")
            return
        if task.looked:
            looks.retell(turn, task, move.part)
    turn.question = question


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
    values += [draft.items for draft in task.drafts.values()]
    mark = f"{zlib.crc32(ascii((statements, asked, values)).encode()):x}"
    times = task.visits[mark] = task.visits.get(mark, 0) + 1
    guessing = question.asking is not None and spec.slots[question.asking].secret
    return times > 1 and times >= spec.patience * (1 if guessing else 2)
