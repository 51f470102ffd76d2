"""Putting questions to the user: the policy's, and those that repairs need."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from dlgkit.conversation.state import Asks, PolicyDecision, Question
from dlgkit.conversation.task import Task
from dlgkit.conversation.task_stack import values_for
from dlgkit.conversation.turn import Turn
from dlgkit.hierarchy.moves import Move, MoveKind
from dlgkit.nlu.understanding import Ambiguity
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.subtasks import Call, Confirm, Frame
from dlgkit_dsl.model.types import RowType, Value

ROWS_AT_A_TIME = 5


def ask_for_slot(turn: Turn, task: Task, name: str, choice: PolicyDecision | None = None) -> None:
    """Each failure brings more help: the author's next wording if there is one, else our hint."""
    slot, prompts = turn.resources.spec.slots[name], turn.resources.prompts
    tries = task.tries.get(name, 0)
    text = (
        turn.render(slot.asks[min(tries, len(slot.asks) - 1)])
        if slot.asks
        else prompts.default_question(slot)
    )
    question = Question(Asks.SLOT, text, asking=name, choice=choice)
    if isinstance(slot.type, RowType):
        offer_rows(turn, task, slot, question)
    elif tries and len(slot.asks) > 1:
        turn.apology = ""
        turn.ask(question)
    elif choice:
        others = [turn.resources.spec.slots[other] for other in choice.empty if other != name]
        turn.lines.append(prompts.styled(text, choice.style, slot, others, turn.now))
        turn.question = question
    else:
        turn.ask(question)


def offer_rows(turn: Turn, task: Task, slot: Slot, question: Question) -> None:
    assert isinstance(slot.type, RowType)
    rows, start = task.rows(slot.type.table), task.searches[slot.type.table].start
    shown = rows[start : start + ROWS_AT_A_TIME]
    turn.lines.append(turn.resources.prompts.listing(slot, shown, start, len(rows), turn.now))
    if len(rows) == 1:
        question = evolve(question, text=turn.resources.wording.sentence("take_it"))
    labels = [turn.resources.wording.row(slot, row, turn.now) for row in shown]
    turn.ask(evolve(question, rows=shown, answers=labels))


def ask_as_moved(turn: Turn, task: Task, move: Move) -> None:
    """Any of a frame's acts that asks for a slot."""
    assert move.asking
    reading = values_for(move.reading, task.values)
    if move.kind is MoveKind.REASK:
        turn.noted.pop(move.asking, None)
        task.tries[move.asking] = task.tries.get(move.asking, 0) + 1
        turn.apology = turn.apology or turn.resources.wording.sentence("ask_again")
    if reading and reading != turn.state.question.reading:
        # One "OK, ..." serves for both.
        shown, turn.noted = turn.noted | reading, {}
        turn.say(
            "so_far" if turn.apology else "noted", values=turn.resources.wording.mentions(shown, turn.now)
        )
    ask_for_slot(turn, task, move.asking, _choice(task, move))
    assert turn.question
    turn.question = evolve(turn.question, reading=reading)


def read_back(turn: Turn, task: Task, move: Move) -> None:
    wording = turn.resources.wording
    reading = values_for(move.reading, task.values)
    text = wording.sentence("confirm", values=wording.mentions(reading, turn.now))
    turn.ask(Question(Asks.READ_BACK, text, reading=reading, choice=_choice(task, move)))


def ask_go_ahead(turn: Turn, task: Task, move: Move) -> None:
    wording, values = turn.resources.wording, turn.state.values
    if isinstance(move.part, Confirm):
        reading, text = values_for(move.reading, values), turn.render(move.part.text)
    else:
        assert isinstance(move.part, Call)
        # Defaults and kept values are acted on too, though the engine has not heard of them.
        given = turn.resources.hooks.slots_for(move.part.function)
        named = [slot for slot in (*task.slots, *given) if slot in move.reading or slot in given]
        reading = values_for(
            tuple(slot for slot in named if not turn.resources.spec.slots[slot].secret), values
        )
        listed = wording.mentions(reading, turn.now) if reading else ""
        text = wording.sentence("go_ahead" if reading else "go_ahead_bare", values=listed)
    turn.ask(Question(Asks.GO_AHEAD, text, reading=reading, choice=_choice(task, move)))


def ask_which(turn: Turn, task: Task, move: Move) -> None:
    """A go-ahead may have read defaults too, of which the engine knows nothing."""
    before = turn.state.question
    ask_what_to_change(
        turn, task, [*before.reading] or before.changeable or move.reading, _choice(task, move)
    )


def ask_what_to_change(
    turn: Turn, task: Task, slots: Sequence[str], choice: PolicyDecision | None = None
) -> None:
    wording = turn.resources.wording
    changeable = [slot for slot in slots if slot in task.slots and slot not in task.spent]
    labels = [turn.resources.spec.slots[slot].label for slot in changeable]
    phrase = "change_it" if len(labels) == 1 else "what_to_change"
    text = wording.sentence(phrase, labels=wording.slots_named(changeable)) if labels else ""
    turn.ask(Question(Asks.CHANGE, text, answers=labels, changeable=changeable, choice=choice))
    if len(labels) != 1:
        turn.say("change_or_cancel")


def ask_meaning(turn: Turn, ambiguity: Ambiguity) -> None:
    wording, slots = turn.resources.wording, turn.resources.spec.slots
    owners = [slots[slot] for slot, _ in ambiguity.options]
    if len({slot.name for slot in owners}) == len(owners):
        answers = [slot.label for slot in owners]
        named = wording.slots_named(slot.name for slot in owners)
        text = wording.sentence("which_slot", text=ambiguity.text, labels=named)
    else:
        name = wording.show if len({slot.name for slot in owners}) == 1 else wording.mention
        answers = [name(slots[slot], value, turn.now) for slot, value in ambiguity.options]
        text = wording.sentence("which_value", values=wording.either(answers))
    turn.ask(Question(Asks.MEANING, text, answers=answers, ambiguity=ambiguity))


def ask_for_task(turn: Turn, kind: Asks) -> None:
    text = turn.resources.wording.sentence("ask_task" if kind is Asks.TASK else "ask_anything_else")
    turn.ask(Question(kind, text, answers=[_trigger(turn, task) for task in turn.resources.tasks]))


def ask_which_task(turn: Turn, tasks: Sequence[str], early: Mapping[str, Value]) -> None:
    wording = turn.resources.wording
    answers = [_trigger(turn, task) for task in tasks]
    text = wording.sentence("which_task", tasks=wording.either(map(wording.quoted, answers)))
    turn.ask(Question(Asks.WHICH_TASK, text, answers=answers, tasks=list(tasks), early=dict(early)))


def add_hint(turn: Turn) -> None:
    """Say what would answer the question just put."""
    question, wording = turn.question, turn.resources.wording
    assert question
    if question.kind in (Asks.TASK, Asks.ANYTHING_ELSE):
        turn.lines.append(turn.resources.prompts.some_of([wording.quoted(it) for it in question.answers]))
    elif question.wants_yes_or_no:
        turn.say("hint_yes_no")
    elif question.asking:
        hint = turn.resources.prompts.hint(turn.resources.spec.slots[question.asking], turn.now)
        # The style may have given the same example.
        turn.lines.append("" if hint in turn.lines[-1] else hint)


def _trigger(turn: Turn, task: str) -> str:
    """A phrase that starts this task and no other."""
    subtasks = turn.resources.spec.subtasks
    taken = {phrase for other in turn.resources.tasks if other != task for phrase in subtasks[other].triggers}
    return next(
        (phrase for phrase in subtasks[task].triggers if phrase not in taken), subtasks[task].triggers[0]
    )


def _choice(task: Task, move: Move) -> PolicyDecision:
    slots = move.part.slots if isinstance(move.part, Frame) else ()
    empty = [slot for slot in slots if task.run.missing(slot)]
    return PolicyDecision(move.kind.value, move.style, move.subtask, empty)
