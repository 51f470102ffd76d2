"""What a user may ask for at any time, whatever the policy wanted."""

from collections.abc import Callable

from attrs import evolve

from dlgkit.conversation import questions
from dlgkit.conversation.state import Asks
from dlgkit.conversation.task_stack import end_conversation, end_task, open_task, own_up
from dlgkit.conversation.turn import Turn
from dlgkit.hierarchy import Status
from dlgkit.nlu.understanding import Command, RowQuestion
from dlgkit_dsl.model.types import ANY, RowType


def cancel(turn: Turn) -> None:
    task = turn.state.task
    turn.taken = True
    if task is None:
        turn.say("nothing_to_cancel")
        return
    turn.say("cancelled")
    own_up(turn)
    end_task(turn, "cancelled")


def restart(turn: Turn) -> None:
    state = turn.state
    turn.taken = True
    turn.say("restarted")
    if state.task is None:
        state.kept = {}
        questions.ask_for_task(turn, Asks.TASK)
        return
    own_up(turn)
    abandoned = state.tasks.pop()
    state.kept = {slot: value for slot, value in state.kept.items() if slot not in abandoned.slots}
    open_task(turn, abandoned.name)


def leave(turn: Turn) -> None:
    unfinished = turn.state.task is not None and turn.state.question.kind is not Asks.REQUEST
    turn.taken = True
    turn.say("goodbye")
    end_conversation(turn, "cancelled" if unfinished else "done")


def repeat(turn: Turn) -> None:
    turn.excused = True
    turn.lines.append(turn.state.text)
    turn.question = turn.state.question


def ask_again(turn: Turn, phrase: str | None = None) -> None:
    """Put the same question, after something that was no answer and no failure."""
    turn.excused = True
    if phrase:
        turn.say(phrase)
    turn.ask(turn.state.question)


def give_help(turn: Turn) -> None:
    question, task = turn.state.question, turn.state.task
    if question.asking and question.rows and task:
        turn.excused = True
        questions.offer_rows(turn, task, turn.resources.spec.slots[question.asking], question)
    else:
        ask_again(turn)
    questions.add_hint(turn)
    turn.say("hint_commands")


def skip(turn: Turn) -> None:
    name, task = turn.state.question.asking, turn.state.task
    if name is None or task is None:
        return
    slot = turn.resources.spec.slots[name]
    if slot.default:
        task.reset(name)
    elif slot.allow_any:
        task.fill(name, ANY, Status.CONFIRMED)
    else:
        turn.say("cannot_skip")
        return
    turn.taken = True
    turn.say("okay")


def show_more_rows(turn: Turn) -> None:
    """After the last page, the way to other rows is another query."""
    question, task = turn.state.question, turn.state.task
    if not (question.asking and question.rows and task):
        return
    slot = turn.resources.spec.slots[question.asking]
    assert isinstance(slot.type, RowType)
    search = task.searches[slot.type.table]
    turn.excused = True
    search.start += len(question.rows)
    if search.start < len(task.rows(slot.type.table)):
        questions.offer_rows(turn, task, slot, question)
        return
    search.start = 0
    turn.say("no_more_rows")
    questions.ask_what_to_change(turn, task, list(search.wanted))


def describe_row(turn: Turn, asked: RowQuestion) -> None:
    """Answer for the row meant, else the one chosen, else each one on show."""
    state, spec = turn.state, turn.resources.spec
    for name in state.task.slots if state.task else ():
        slot = spec.slots[name]
        if not isinstance(slot.type, RowType):
            continue
        chosen = state.values.get(name)
        rows = (
            [chosen]
            if isinstance(chosen, dict)
            else state.question.rows
            if state.question.asking == name
            else []
        )
        known = spec.tables[slot.type.table].columns
        columns = [column for column in asked.columns or known if column in known]
        if rows and columns:
            for row in [asked.row] if asked.row else rows:
                turn.lines.append(turn.resources.prompts.details(slot, row, columns, turn.now) + "\n")
            state.question = evolve(state.question, discussed=asked.row)
            turn.excused = True
            return


OVERRIDING: dict[Command | None, Callable[[Turn], None]] = {Command.CANCEL: cancel, Command.RESTART: restart}
"""These come before anything else in the line."""

ALONE: dict[Command | None, Callable[[Turn], None]] = {
    Command.GOODBYE: leave,
    Command.REPEAT: repeat,
    Command.HELP: give_help,
    Command.SKIP: skip,
    Command.MORE: show_more_rows,
    Command.GREETING: lambda turn: ask_again(turn, "hello"),
    Command.THANKS: lambda turn: ask_again(turn, "welcome"),
    Command.WAIT: lambda turn: ask_again(turn, "waiting"),
}
"""These count only in a line that does nothing else: "hello, two large" is an order."""
