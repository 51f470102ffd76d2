"""The user's side of a turn: decide whom a line is for, and keep count of failures."""

import zlib

from attrs import evolve

from dlgkit.conversation import questions, repairs
from dlgkit.conversation.actions import advance
from dlgkit.conversation.confirmations import take_answer
from dlgkit.conversation.state import Asks, Question
from dlgkit.conversation.task_stack import give_up, start_task
from dlgkit.conversation.turn import Turn
from dlgkit.nlu.understanding import Command, Understanding

NO_QUESTION = Question(Asks.NOTHING)


def respond(turn: Turn, heard: Understanding, line: str | None) -> None:
    state = turn.state
    if not _is_request(turn, heard, line):
        _take(turn, heard)
    if state.status != "open":
        return
    failed = not (turn.taken or turn.excused)
    if turn.taken or failed:
        _count(turn, failed)
    advance(turn)
    if turn.taken and _goes_in_circles(turn):
        del turn.lines[turn.question_starts :]
        give_up(turn)
        advance(turn)
    elif failed and state.failures and turn.question:
        _help_more(turn)


def _is_request(turn: Turn, heard: Understanding, line: str | None) -> bool:
    if turn.resources.domain is None:
        return False
    from dlgkit.conversation import devices

    return devices.hear(turn, heard, line)


def _take(turn: Turn, heard: Understanding) -> None:
    state = turn.state
    question = state.question
    if heard.command in repairs.OVERRIDING:
        repairs.OVERRIDING[heard.command](turn)
        question = NO_QUESTION
        if heard.command is Command.CANCEL:
            heard = heard if heard.tasks else Understanding()
    elif heard.command is Command.GOODBYE and not (heard.answer or heard.values):
        repairs.leave(turn)
    if state.status != "open":
        return
    _route(turn, heard, question)
    if heard.question:
        repairs.describe_row(turn, heard.question)
    if turn.excused and not (turn.taken or turn.question):
        repairs.ask_again(turn)
    elif heard.command in repairs.ALONE and not (turn.taken or turn.lines):
        repairs.ALONE[heard.command](turn)


def _route(turn: Turn, heard: Understanding, question: Question) -> None:
    """Give the line to the running task, to the one that it asks for, or to both."""
    task = turn.state.task
    wanted = _tasks_wanted(heard, question)
    if task and task.name in wanted:
        take_answer(turn, task, heard, question)
        turn.excused = turn.excused or not turn.lines
    elif len(wanted) == 1:
        _switch(turn, wanted[0], evolve(heard, values=question.early | dict(heard.values)), question)
    elif wanted:
        turn.excused = question.kind is not Asks.WHICH_TASK
        questions.ask_which_task(turn, wanted, heard.values)
    elif question.kind is Asks.WHICH_TASK and heard.answer is False:
        turn.say("okay")
    elif task:
        take_answer(turn, task, heard, question)
    else:
        _between_tasks(turn, heard, question)


def _tasks_wanted(heard: Understanding, question: Question) -> list[str]:
    if len(question.tasks) == 1 and heard.answer and not heard.tasks:
        return question.tasks
    return [task for task in heard.tasks if task in question.tasks] or list(heard.tasks)


def _switch(turn: Turn, name: str, heard: Understanding, question: Question) -> None:
    """The interrupted task first gets what is its own: "four, and when are you open?"."""
    if interrupted := turn.state.task:
        own = {slot: v for slot, v in heard.values.items() if slot not in turn.resources.slots_of[name]}
        # A yes beside a change of subject is not plain enough for a go-ahead.
        answer = None if question.kind is Asks.GO_AHEAD else heard.answer or None
        take_answer(
            turn, interrupted, Understanding(own, answer, heard.confidence, hedged=heard.hedged), question
        )
    turn.question = None
    turn.taken = True
    turn.state.question = NO_QUESTION
    take_answer(turn, start_task(turn, name), heard, NO_QUESTION)


def _between_tasks(turn: Turn, heard: Understanding, question: Question) -> None:
    resources = turn.resources
    fitting = [
        task
        for task in resources.tasks
        if heard.values and heard.values.keys() <= set(resources.slots_of[task])
    ]
    if fitting:
        turn.excused = question.kind is not Asks.WHICH_TASK
        questions.ask_which_task(turn, fitting, heard.values)
    elif question.kind is Asks.ANYTHING_ELSE and heard.answer is False:
        repairs.leave(turn)
    elif heard.answer is False:
        turn.say("okay")
    elif question.kind is Asks.ANYTHING_ELSE and heard.answer:
        turn.excused = True
        questions.ask_for_task(turn, Asks.TASK)
        questions.add_hint(turn)


def _count(turn: Turn, failed: bool) -> None:
    state, asked = turn.state, turn.state.question.asking
    state.failures = state.failures + 1 if failed else 0
    if task := state.task:
        task.run.end_turn(failed=failed, volunteered=len(turn.filled) > 1)
        state.trouble, state.volunteered = task.run.trouble, task.run.volunteered
    if failed and not turn.lines:
        turn.apology = turn.resources.wording.sentence(
            "still_not_understood" if state.failures > 1 else "not_understood"
        )
        if task and asked:
            task.tries[asked] = task.tries.get(asked, 0) + 1
    if state.failures >= turn.resources.spec.patience:
        give_up(turn)


def _goes_in_circles(turn: Turn) -> bool:
    """Whether the same reply keeps coming with the same values, though each line seems to get somewhere.

    Such are empty queries, "no" after "no", and guesses at a secret, which get fewer tries.
    """
    task, question, spec = turn.state.task, turn.question, turn.resources.spec
    if task is None or question is None or question.kind is Asks.REQUEST:
        return False
    values = [task.said.get(slot) for slot in task.slots if not spec.slots[slot].secret]
    mark = f"{zlib.crc32(ascii((turn.lines, values)).encode()):x}"
    times = task.visits[mark] = task.visits.get(mark, 0) + 1
    guessing = question.asking is not None and spec.slots[question.asking].secret
    return times > 1 and times >= spec.patience * (1 if guessing else 2)


def _help_more(turn: Turn) -> None:
    if turn.apology:
        questions.add_hint(turn)
    if turn.state.failures > 1 and turn.state.task:
        turn.say("hint_commands")
