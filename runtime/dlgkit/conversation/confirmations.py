"""What a line means for the running task: its values, and its yes or no to the question put."""

from attrs import evolve

from dlgkit.conversation import questions, repairs
from dlgkit.conversation.slot_updates import apply_values, may_change
from dlgkit.conversation.state import Asks, Question
from dlgkit.conversation.task import Task
from dlgkit.conversation.turn import Turn
from dlgkit.hierarchy import Status
from dlgkit.nlu.understanding import Understanding
from dlgkit_dsl.model.types import RowType


def take_answer(turn: Turn, task: Task, heard: Understanding, question: Question) -> None:
    if question.asking and len(question.rows) == 1 and heard.answer and not heard.hedged:
        heard = evolve(heard, values={question.asking: question.rows[0], **heard.values})
    disputed = apply_values(turn, task, heard)
    named = [slot for slot in heard.named if slot in task.slots and slot not in disputed]
    ambiguities = [a for a in heard.ambiguities if all(slot in task.slots for slot, _ in a.options)]
    if named:
        _reopen(turn, task, named)
    elif question.kind is Asks.GO_AHEAD and not (disputed or ambiguities):
        _answer_go_ahead(turn, task, heard, question)
    elif question.reading and question.kind is not Asks.GO_AHEAD and not ambiguities:
        _answer_read_back(turn, task, heard, question, disputed)
    elif not disputed and heard.answer is not None:
        _answer_other(turn, task, heard.answer, question)
    if ambiguities and not turn.question:
        # Asking twice running is no progress, or this could go on for ever.
        turn.excused = question.kind is not Asks.MEANING
        questions.ask_meaning(turn, ambiguities[0])
    if heard.rejected and not (turn.taken or turn.lines):
        turn.excused = True
        turn.say("okay")


def _reopen(turn: Turn, task: Task, named: list[str]) -> None:
    slots = [turn.resources.spec.slots[slot] for slot in named if may_change(turn, task, slot)]
    if not slots:
        return
    turn.taken = True
    task.run.withdraw()
    for slot in slots:
        task.empty(slot.name)
    if not isinstance(slots[0].type, RowType):
        questions.ask_for_slot(turn, task, slots[0].name)


def _answer_go_ahead(turn: Turn, task: Task, heard: Understanding, question: Question) -> None:
    if (heard.answer is None and not heard.hedged) or (heard.hedged and heard.question):
        return
    if heard.answer and heard.hedged:
        turn.say("need_plain_yes")
        return
    turn.taken = True
    if heard.answer and not heard.rejected:
        task.run.agree()
    elif any(slot in task.slots and slot not in task.spent for slot in question.reading):
        task.run.reject()
    else:
        repairs.cancel(turn)


def _answer_read_back(
    turn: Turn, task: Task, heard: Understanding, question: Question, disputed: set[str]
) -> None:
    read = question.reading.keys()
    if read & disputed:
        if heard.answer and read & disputed <= turn.filled.keys():
            task.run.agree()
        return
    restated = read <= heard.values.keys()
    moved_on = question.asking is not None and question.asking in turn.filled
    if heard.answer is False and not (moved_on or restated or disputed):
        turn.taken = True
        task.run.reject()
        if len(read) == 1:
            turn.say("my_mistake")
    elif moved_on or (heard.answer and not (heard.hedged or disputed)):
        turn.taken = True
        task.run.agree()
    elif restated or heard.answer:
        # This confirms the values, but unlike a plain yes it cannot stand in for a go-ahead.
        turn.taken = True
        for slot in read:
            task.run.fill(slot, Status.CONFIRMED)


def _answer_other(turn: Turn, task: Task, answer: bool, question: Question) -> None:
    if len(question.changeable) == 1 and answer:
        _reopen(turn, task, question.changeable)
    elif len(question.changeable) == 1 and question.choice:
        repairs.cancel(turn)
    elif question.kind is Asks.CHANGE:
        turn.taken = True
        task.run.withdraw()
        turn.say("okay")
    elif question.asking and turn.resources.spec.slots[question.asking].secret and not answer:
        _reconsider(turn, task)
    elif question.kind is Asks.MEANING and not answer:
        turn.say("okay")
    elif question.kind is Asks.RETRY:
        turn.taken = True
        if not answer:
            repairs.cancel(turn)
    elif question.rows and not answer:
        repairs.show_more_rows(turn)


def _reconsider(turn: Turn, task: Task) -> None:
    """An objection in place of the secret takes back the go-ahead that led to it."""
    if said := [slot for slot in task.said if not turn.resources.spec.slots[slot].secret]:
        turn.taken = True
        task.run.call_failed()
        questions.ask_what_to_change(turn, task, said)
