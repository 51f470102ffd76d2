"""What a request comes to: a task started, queued, replaced or given up, a question answered, or "which?".

A guess costs the user one word at most. It is named, and a "no" in the next turn undoes it. Where "no" could
not undo it, the bot asks first.
"""

from collections.abc import Sequence

from attrs import evolve

from dlgkit.conversation import repairs
from dlgkit.conversation.answers import take_answer
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.conversation.task_stack import (
    can_be_undone,
    drop_task,
    own_up,
    own_up_to_not_acting,
    start_task,
    take_up_again,
)
from dlgkit.nlg.acts import NO_QUESTION, AskTask, GoAhead, NameTask, Notice, Prompt, Question, WhichTask
from dlgkit.nlu.understanding import Understanding
from dlgkit_dsl.model.types import PatternType


def with_choice(heard: Understanding, question: Question) -> Understanding:
    """The line as a request, if it answers "do you mean ...?"."""
    if not isinstance(question, WhichTask):
        return heard
    offered = question.options
    if heard.picked is not None:
        chosen = offered[heard.picked : heard.picked + 1]
    elif len(offered) == 1 and heard.answer and (heard.guessed or not heard.tasks):
        chosen = offered
    else:
        chosen = [name for name in heard.tasks if name in offered]
    if chosen:
        heard = evolve(heard, tasks=tuple(chosen), answer=None, guessed=heard.guessed and not heard.answer)
        heard = evolve(
            heard, doubtful=heard.doubtful and heard.guessed, instead=heard.instead or question.instead
        )
    return evolve(heard, values={**question.early, **heard.values}) if heard.tasks else heard


def take_request(turn: Turn, heard: Understanding, question: Question) -> Outcome:
    running, (name, *rivals) = turn.state.task, heard.tasks
    if running and running.name in heard.tasks:
        outcome = take_answer(turn, running, heard, question)
        outcome = Outcome.ASIDE if outcome is Outcome.NOT_UNDERSTOOD else outcome
        _answer_questions(turn, heard.then)
        _queue_tasks(turn, heard.then)
        return outcome
    if rivals or _must_ask(turn, heard):
        if heard.then and not (rivals or _must_ask(turn, heard.then[0])):
            # The question would lose the later requests, so the next goes first and this one waits.
            following, *rest = heard.then
            return take_request(turn, evolve(following, then=(evolve(heard, then=()), *rest)), question)
        return ask_which(turn, _taking_its_code(turn, heard) or heard.tasks, heard)

    if heard.answer and isinstance(question, GoAhead) and turn.resources.spec.ends_the_conversation(name):
        # There would be no coming back to what the user has all but agreed to.
        _queue_tasks(turn, [evolve(heard, answer=None, hedged=False), *heard.then])
        turn.say(Notice("need_plain_yes"))
        return Outcome.ASIDE
    if running and name not in turn.resources.answers and (heard.instead or _disowns_guess(turn, heard)):
        _give_up(turn, running, heard)
    outcome = _take_own_part(turn, name, heard, question)
    if name in turn.resources.answers:
        return _answer(turn, heard, outcome, question)

    _answer_questions(turn, heard.then)
    if heard.guessed:
        turn.say(NameTask("guessed", name))
    turn.question = None
    turn.state.question = NO_QUESTION
    task = start_task(turn, name)
    task.guessed_at = turn.state.turns if heard.guessed else None
    take_answer(turn, task, heard, NO_QUESTION)
    _queue_tasks(turn, heard.then)
    return Outcome.PROGRESS


def ask_which(turn: Turn, names: Sequence[str], heard: Understanding) -> Outcome:
    replaces = heard.instead or _disowns_guess(turn, heard)
    turn.question = WhichTask(options=list(names), early=dict(heard.values), instead=replaces)
    # Asking twice running is no progress, or this could go on for ever.
    return Outcome.REFUSED if isinstance(turn.answered, WhichTask) else Outcome.ASIDE


def has_room_for(turn: Turn, name: str, heard: Understanding) -> bool:
    """Whether the task has a slot for each of the line's values."""
    slots = set(turn.resources.slots_of.get(name, ()))
    unclear = ({slot for slot, _ in ambiguity.options} for ambiguity in heard.ambiguities)
    return heard.values.keys() <= slots and not any(map(slots.isdisjoint, unclear))


def _taking_its_code(turn: Turn, heard: Understanding) -> list[str]:
    """A booking's reference is not said in passing, as a day or a number may be."""
    slots = turn.resources.spec.slots
    codes = {name for name in heard.values if isinstance(slots[name].type, PatternType)}
    return [name for name in heard.tasks if codes.intersection(turn.resources.slots_of.get(name, ()))]


def undo_guess(turn: Turn, heard: Understanding) -> Outcome | None:
    """None unless the line is a bare "no" to a task that has just been guessed."""
    task = turn.state.task
    if task is None or not _disowns_guess(turn, heard) or heard.values or heard.named or heard.rejected:
        return None
    turn.say(Notice("my_mistake"))
    drop_task(turn, task)
    if turn.state.task:
        take_up_again(turn)
    else:
        turn.question = AskTask(hint=True)
    return Outcome.ASIDE


def call_off(turn: Turn, heard: Understanding) -> Outcome:
    """Give up the open tasks that the line names."""
    state = turn.state
    named = [task for task in state.tasks if task.name in heard.called_off]
    if not named and not heard.tasks:
        return repairs.ask_again(turn, "not_under_way") if state.task else repairs.cancel(turn)
    for task in named:
        if task is state.task and not heard.tasks:
            repairs.cancel(turn)
        else:
            _give_up(turn, task, heard)
    return Outcome.PROGRESS


def _disowns_guess(turn: Turn, heard: Understanding) -> bool:
    task = turn.state.task
    return heard.answer is False and task is not None and task.guessed_at == turn.state.turns - 1


def _must_ask(turn: Turn, heard: Understanding) -> bool:
    spec, name = turn.resources.spec, heard.tasks[0]
    return heard.doubtful or (heard.guessed and name in spec.subtasks and not can_be_undone(spec, name))


def _give_up(turn: Turn, task: Task, heard: Understanding) -> None:
    """Nothing is resumed, since the line has more to do. The main task cannot be replaced."""
    if task.name == turn.resources.spec.main:
        return
    if _disowns_guess(turn, heard) and task is turn.state.task:
        turn.say(Notice("my_mistake"))
        own_up(turn, task)
    else:
        turn.say(Notice("cancelled"))
        own_up_to_not_acting(turn, task)
    if task is turn.state.task:
        turn.state.question = NO_QUESTION
    drop_task(turn, task)


def _take_own_part(turn: Turn, name: str, heard: Understanding, question: Question) -> Outcome:
    """The interrupted task first gets what is its own: "four, and when are you open?"."""
    interrupted = turn.state.task
    if interrupted is None or (turn.state.question is NO_QUESTION and turn.answered is not NO_QUESTION):
        return Outcome.NOT_UNDERSTOOD
    theirs = turn.resources.slots_of.get(name, ())
    own = {slot: value for slot, value in heard.values.items() if slot not in theirs}
    # A yes beside a change of subject is not plain enough for a go-ahead.
    agrees = bool(heard.answer) and not isinstance(question, GoAhead)
    parting = Understanding(own, agrees or None, heard.confidence, hedged=agrees and heard.hedged)
    return take_answer(turn, interrupted, parting, question)


def _answer(turn: Turn, heard: Understanding, own_part: Outcome, question: Question) -> Outcome:
    """Answer an faq. The bot's own question stands, unless the line has also moved things on."""
    _say_answer(turn, heard)
    if heard.then:
        following, *rest = heard.then
        return take_request(turn, evolve(following, then=tuple(rest)), NO_QUESTION)
    stands = turn.state.task and question is not NO_QUESTION and not isinstance(question, WhichTask)
    return Outcome.ASIDE if stands and own_part is not Outcome.PROGRESS else Outcome.PROGRESS


def _say_answer(turn: Turn, heard: Understanding) -> None:
    if heard.guessed:
        turn.say(NameTask("guessed_question", heard.tasks[0]))
    turn.say(Prompt.verbatim(turn.resources.answers[heard.tasks[0]]))


def _answer_questions(turn: Turn, later: Sequence[Understanding]) -> None:
    """A line's questions do not wait for its tasks."""
    for heard in filter(_is_settled, later):
        if heard.tasks[0] in turn.resources.answers:
            _say_answer(turn, heard)


def _queue_tasks(turn: Turn, later: Sequence[Understanding]) -> None:
    """They wait under the running task, in the order asked for. Their values are read back in their turn."""
    state, question, said = turn.state, turn.question, list(turn.statements)
    ahead = state.tasks[-1:]
    for heard in filter(_is_settled, later):
        (name,) = heard.tasks
        if name in turn.resources.answers or any(task.name == name for task in ahead):
            continue
        task = start_task(turn, name)
        task.queued, task.guessed_at = True, state.turns if heard.guessed else None
        take_answer(turn, task, heard, NO_QUESTION)
        state.tasks = [*(other for other in state.tasks if not any(other is it for it in ahead)), *ahead]
        ahead.insert(0, task)
    turn.question, turn.statements = question, said


def _is_settled(heard: Understanding) -> bool:
    return len(heard.tasks) == 1 and not heard.doubtful
