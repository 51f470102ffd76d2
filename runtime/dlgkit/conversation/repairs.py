"""What a user may ask for at any time, whatever the policy wanted."""

from collections.abc import Callable
from functools import partial

from attrs import evolve

from dlgkit.conversation import questions
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.conversation.task_stack import end_conversation, end_task, open_task, own_up, own_up_to_not_acting
from dlgkit.hierarchy import Status, UserTurn
from dlgkit.nlg.acts import (
    AskChange,
    Asks,
    AskTask,
    Choices,
    GoAhead,
    Notice,
    Offer,
    Pick,
    RowDetails,
    SoFar,
)
from dlgkit.nlu.understanding import Command, RowQuestion
from dlgkit_dsl.model.subtasks import SetSlot
from dlgkit_dsl.model.types import ANY, Row


def cancel(turn: Turn) -> Outcome:
    task = turn.state.task
    if task is None:
        turn.say(Notice("still_stands" if turn.state.calls else "nothing_to_cancel"))
        return Outcome.PROGRESS
    turn.say(Notice("cancelled"))
    own_up_to_not_acting(turn, task)
    end_task(turn, "cancelled")
    return Outcome.PROGRESS


def restart(turn: Turn) -> Outcome:
    state = turn.state
    turn.say(Notice("restarted"))
    if state.task is None:
        state.kept = {}
        turn.question = AskTask()
    else:
        own_up(turn)
        abandoned = state.tasks.pop()
        state.kept = {slot: value for slot, value in state.kept.items() if slot not in abandoned.slots}
        open_task(turn, abandoned.name)
    return Outcome.PROGRESS


def leave(turn: Turn) -> Outcome:
    task = turn.state.task
    unfinished = task is not None and turn.state.question.kind is not Asks.REQUEST
    if task and unfinished and (task.said or task.drafts or isinstance(turn.state.question, GoAhead)):
        own_up_to_not_acting(turn, task)
    turn.say(Notice("goodbye"))
    end_conversation(turn, "cancelled" if unfinished else "done")
    return Outcome.PROGRESS


def repeat(turn: Turn) -> Outcome:
    turn.say(*turn.state.statements)
    turn.question = turn.state.question
    return Outcome.ASIDE


def ask_again(turn: Turn, notice: str | None = None) -> Outcome:
    """Put the same question, after something that was no answer and no failure."""
    if notice:
        turn.say(Notice(notice))
    question = turn.state.question
    # "Would you like that?" must follow the row that it is about.
    after_row = any(isinstance(act, RowDetails) for act in turn.statements[-1:])
    names_row = isinstance(question, Offer) and question.wants_yes_or_no and not after_row
    turn.question = evolve(question, form="full" if names_row else "brief", hint=False, commands=False)
    return Outcome.ASIDE


def given_by_the_user(turn: Turn, task: Task) -> list[str]:
    """In the order given. No secret, and nothing `set`, which the author may not mean the user to hear."""
    resources = turn.resources
    parts = (part for subtask in resources.spec.subtasks.values() for part in subtask.parts)
    private = {*resources.secrets.slots, *(part.slot for part in parts if isinstance(part, SetSlot))}
    return [slot for slot in task.said if slot not in private]


def recap(turn: Turn, task: Task, only: str | None = None) -> Outcome:
    given = given_by_the_user(turn, task)
    values = {slot: task.said[slot] for slot in task.slots if slot in given and only in (None, slot)}
    if not values:
        return Outcome.NOT_UNDERSTOOD if only else give_help(turn)
    question = turn.state.question
    reads_them = question.wants_yes_or_no and not question.prompt and values.keys() <= question.reading.keys()
    if only or not reads_them:
        turn.say(SoFar(values))
    return ask_again(turn)


def tell_choices(turn: Turn, task: Task, name: str) -> Outcome:
    """Only of a slot that the user has given or is about to be asked for, since a list may be private."""
    question, slot = turn.state.question, turn.resources.spec.slots[name]
    if name == question.asking:
        return give_help(turn)
    about_to_be_asked = question.decision.empty if question.decision else ()
    if (
        slot.secret
        or not slot.type.choices
        or name not in (*about_to_be_asked, *given_by_the_user(turn, task))
    ):
        return Outcome.NOT_UNDERSTOOD
    turn.say(Choices(name))
    return ask_again(turn)


def take_silence(turn: Turn) -> Outcome:
    """It counts as a failure, so that a line which has gone dead is given up. Idle devices just wait."""
    question = turn.state.question
    if question.kind is Asks.REQUEST and not isinstance(question, Pick | GoAhead):
        return ask_again(turn)
    turn.say(Notice("not_heard"))
    return Outcome.REFUSED


def give_help(turn: Turn) -> Outcome:
    question = turn.state.question
    shows_rows = isinstance(question, Offer)
    turn.question = evolve(question, form="full" if shows_rows else "brief", hint=True, commands=True)
    return Outcome.ASIDE


def skip(turn: Turn) -> Outcome:
    name, task = turn.state.question.asking, turn.state.task
    if name is None or task is None:
        return Outcome.NOT_UNDERSTOOD
    slot = turn.resources.spec.slots[name]
    task = task.at_work if name in task.at_work.slots else task
    if slot.default:
        task.take_turn(UserTurn(skipped=[name]))
    elif slot.allow_any:
        task.said[name] = ANY
        task.take_turn(UserTurn(filled={name: Status.CONFIRMED}))
    else:
        turn.say(Notice("cannot_skip"))
        return Outcome.REFUSED
    turn.say(Notice("okay"))
    return Outcome.PROGRESS


def show_more_rows(turn: Turn) -> Outcome:
    """After the last page, the way to other rows is another query."""
    offer, task = turn.state.question, turn.state.task
    if not (isinstance(offer, Offer) and offer.asking and task):
        return Outcome.NOT_UNDERSTOOD
    kind = turn.resources.spec.slots[offer.asking].type
    assert kind.table
    search = task.searches[kind.table]
    search.start += len(offer.options)
    if search.start < len(task.rows(kind.table)):
        turn.question = questions.for_slot(turn, task, offer.asking, offer.decision)
    else:
        search.start = 0
        turn.say(Notice("no_more_rows"))
        turn.question = AskChange(options=task.changeable(search.slots))
    return Outcome.ASIDE


def show_earlier_rows(turn: Turn, task: Task, offer: Offer) -> Outcome:
    assert offer.asking
    search = task.searches[str(turn.resources.spec.slots[offer.asking].type.table)]
    search.start = max(offer.start - turn.state.page_size, 0)
    turn.question = questions.for_slot(turn, task, offer.asking, offer.decision)
    return Outcome.ASIDE


def describe_row(turn: Turn, asked: RowQuestion) -> Outcome:
    """Answer for the row meant, else the one chosen, else each one on show."""
    state = turn.state
    for name in state.task.slots if state.task else ():
        told, rows = turn.resources.told_columns.get(name), _rows_in_view(turn, name)
        if told is None or not rows:
            continue
        if columns := [column for column in asked.columns or told if column in told]:
            turn.say(*(RowDetails(name, row, columns) for row in ([asked.row] if asked.row else rows)))
        else:
            turn.say(Notice("cannot_tell"))
        if isinstance(state.question, Offer):
            state.question = evolve(state.question, discussed=asked.row)
        return Outcome.ASIDE
    return Outcome.NOT_UNDERSTOOD


def _rows_in_view(turn: Turn, slot: str) -> list[Row]:
    chosen, question = turn.state.values.get(slot), turn.state.question
    if isinstance(chosen, dict):
        return [chosen]
    return question.options if isinstance(question, Offer) and question.asking == slot else []


Repair = Callable[[Turn], Outcome]

OVERRIDING: dict[Command | None, Repair] = {Command.CANCEL: cancel, Command.RESTART: restart}
"""These come before anything else in the line."""

ALONE: dict[Command | None, Repair] = {
    Command.GOODBYE: leave,
    Command.REPEAT: repeat,
    Command.HELP: give_help,
    Command.SKIP: skip,
    Command.MORE: show_more_rows,
    Command.GREETING: partial(ask_again, notice="hello"),
    Command.THANKS: partial(ask_again, notice="welcome"),
    Command.WAIT: partial(ask_again, notice="waiting"),
}
"""These count only in a line that does nothing else: "hello, two large" is an order."""
