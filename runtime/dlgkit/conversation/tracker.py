"""The state tracker: whom the user's line is for, and whether it got anywhere.

It edits the state and leaves acts on the turn, but runs no hook and takes none of the policy's decisions.
Its edits come first, so a repair always beats the policy. A line is offered, in this order, to the
devices, to the commands that override all else, to the task that it names, and to the running task.
"""

from attrs import evolve

from dlgkit.conversation import repairs, switching
from dlgkit.conversation.answers import take_answer
from dlgkit.conversation.beliefs import MEDIUM_FROM
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.conversation.task_stack import give_up
from dlgkit.hierarchy import UserTurn
from dlgkit.nlg.acts import (
    NO_QUESTION,
    Apology,
    AskAnythingElse,
    AskChange,
    AskRetry,
    AskTask,
    GoAhead,
    Noted,
    Notice,
    Offer,
    Question,
    ReadBack,
    WhichTask,
    Withheld,
)
from dlgkit.nlu.meta_talk import MetaAct, MetaTalk
from dlgkit.nlu.understanding import Command, Understanding
from dlgkit_dsl.model.types import ANY, Value


def update(turn: Turn) -> Outcome:
    if turn.answered.stale and turn.heard.answer:
        turn.say(Notice("changed_since"))  # The policy puts the question again, as things now stand.
        return Outcome.PROGRESS
    task, at_secret = turn.state.task, turn.answered.asking in turn.resources.secrets.slots
    if task and at_secret and turn.heard.answer is False:
        task.run.revoke_consent()  # whatever else the line asks for, and whether or not the engine was asking
    outcome = _offer_to_devices(turn) or _take(turn, turn.heard)
    if task and at_secret:
        _doubt_the_yes(turn, task)
    if turn.withheld:
        turn.say(Withheld(turn.withheld))
        if outcome is Outcome.NOT_UNDERSTOOD:
            return repairs.ask_again(turn)
    return outcome


def _doubt_the_yes(turn: Turn, task: Task) -> None:
    """Other talk at a secret's question may be an objection, so the go-ahead is asked for once more.

    That waits until the secret has come, which any other question could take for another slot's value.
    """
    task.is_yes_in_doubt |= turn.heard.hedged
    if task.is_yes_in_doubt and turn.answered.asking in turn.filled:
        task.is_yes_in_doubt = False
        task.run.revoke_consent()


def _offer_to_devices(turn: Turn) -> Outcome | None:
    if turn.request is None:
        return None
    from dlgkit.conversation.devices.tracker import track

    return track(turn, turn.request)


def _take(turn: Turn, heard: Understanding) -> Outcome:
    question, outcome = turn.answered, Outcome.NOT_UNDERSTOOD
    agrees = heard.answer and not isinstance(question, AskTask | AskAnythingElse)  # "OK, bye"
    if heard.command is Command.GOODBYE and not (agrees or heard.values):
        return repairs.leave(turn)
    heard = switching.with_choice(heard, question)
    running = turn.state.task
    if heard.called_off:
        outcome = switching.call_off(turn, heard)
        if not heard.tasks:
            return outcome
        if turn.state.task is not running:
            question, heard = NO_QUESTION, evolve(heard, instead=False)
    elif (override := repairs.OVERRIDING.get(heard.command)) and (running or not heard.tasks):
        question, outcome = NO_QUESTION, override(turn)
        if turn.state.status != "open" or (heard.command is Command.CANCEL and not heard.tasks):
            return outcome
        heard = evolve(heard, instead=False)
    elif not heard.tasks and (undone := switching.undo_guess(turn, heard)):
        return undone

    outcome = max(outcome, _route(turn, heard, question))
    if heard.question:
        outcome = max(outcome, repairs.describe_row(turn, heard.question))

    if outcome is Outcome.ASIDE and not turn.question:
        return repairs.ask_again(turn)
    if outcome is not Outcome.NOT_UNDERSTOOD:
        return outcome
    if repair := repairs.ALONE.get(heard.command):
        return repair(turn)
    task = turn.state.task
    if task and turn.meta_talk:
        return _take_meta_talk(turn, task, turn.meta_talk, question)
    is_okay = heard == Understanding(answer=True) and question.form == "brief" and _was_told_something(turn)
    if task and is_okay:  # "Take your time. Where to?" "OK."
        return repairs.ask_again(turn)
    return Outcome.NOT_UNDERSTOOD


def _take_meta_talk(turn: Turn, task: Task, talk: MetaTalk, question: Question) -> Outcome:
    slots = turn.resources.spec.slots
    match talk.act:
        case MetaAct.WANTS_RECAP | MetaAct.ASKS_ABOUT if talk.slot in task.said:
            return repairs.recap(turn, task, only=talk.slot)
        case MetaAct.WANTS_RECAP:
            return repairs.recap(turn, task)
        case MetaAct.WANTS_CHOICES if talk.slot in task.said and not slots[talk.slot].type.choices:
            return repairs.recap(turn, task, only=talk.slot)  # "What address have you got?"
        case MetaAct.ASKS_ABOUT | MetaAct.WANTS_CHOICES if talk.slot:
            return repairs.tell_choices(turn, task, talk.slot)
        case MetaAct.HAS_MISGIVINGS:
            return _take_misgivings(turn, task, question)
        case MetaAct.GOES_BACK:
            return _go_back(turn, task, question)
        case MetaAct.DOES_NOT_KNOW if question.asking and slots[question.asking].allow_any:
            return _choose_for_the_user(turn, task, question, ANY)
        case MetaAct.DOES_NOT_MIND if isinstance(question, Offer):
            return _choose_for_the_user(turn, task, question, question.options[0])
    return Outcome.NOT_UNDERSTOOD


def _take_misgivings(turn: Turn, task: Task, question: Question) -> Outcome:
    """They are about a value if there is one to change, and the user has not just been asked which."""
    options = task.changeable(repairs.given_by_the_user(turn, task))
    if isinstance(question, AskChange) or not (options or task.drafts):
        return repairs.cancel(turn)
    if task.drafts or question.asking in turn.resources.secrets.slots:
        return Outcome.NOT_UNDERSTOOD
    turn.question = AskChange(options=options)
    return Outcome.REFUSED


def _choose_for_the_user(turn: Turn, task: Task, question: Question, value: Value) -> Outcome:
    """With less than high confidence, so that they are told of it."""
    slot = str(question.asking)
    return take_answer(turn, task, Understanding({slot: value}, confidence={slot: MEDIUM_FROM}), question)


def _go_back(turn: Turn, task: Task, question: Question) -> Outcome:
    """To the page before, or else to the value last given. Where several were read out, it is a no."""
    if isinstance(question, Offer) and question.start:
        return repairs.show_earlier_rows(turn, task, question)
    if question.asking in turn.resources.secrets.slots:  # The secret may be on its way.
        return Outcome.NOT_UNDERSTOOD
    if isinstance(question, GoAhead | ReadBack):
        return take_answer(turn, task, Understanding(answer=False), question)
    if task.drafts and not task.item:  # An order has its own words for taking something off.
        return Outcome.NOT_UNDERSTOOD
    given = repairs.given_by_the_user(turn, task.at_work)
    just_noted = [act.slot for act in turn.state.statements if isinstance(act, Noted) and act.slot in given]
    if latest := task.at_work.changeable(just_noted or given):
        return take_answer(turn, task, Understanding(named=(latest[-1],)), question)
    return Outcome.NOT_UNDERSTOOD


def _route(turn: Turn, heard: Understanding, question: Question) -> Outcome:
    """Give the line to the running task, to the one that it asks for, or to both."""
    task = turn.state.task
    if heard.tasks:
        return switching.take_request(turn, heard, question)
    if isinstance(question, WhichTask) and heard.answer is False:
        turn.say(Notice("okay"))
        turn.question = None if task else AskTask()
        return Outcome.REFUSED
    if isinstance(question, WhichTask) and heard.answer:  # "Yes" picks neither of two.
        repairs.ask_again(turn, "pick_one")
        return Outcome.REFUSED
    if task:
        return take_answer(turn, task, heard, question)
    return _between_tasks(turn, heard, question)


def _between_tasks(turn: Turn, heard: Understanding, question: Question) -> Outcome:
    resources = turn.resources
    if heard.values or heard.ambiguities:
        fitting = [task for task in resources.tasks if switching.has_room_for(turn, task, heard)]
        offered = [task for task in fitting if isinstance(question, WhichTask) and task in question.options]
        if offered and heard.answer is not False:  # "Do you mean tracking?" "40417."
            chosen = evolve(heard, tasks=tuple(offered), guessed=True)
            return switching.take_request(turn, switching.with_choice(chosen, question), question)
        if fitting and heard.values:
            return switching.ask_which(turn, fitting, heard)
    if heard.answer is False and heard.command is not Command.WAIT:
        notice = Notice("still_stands" if turn.state.calls else "okay")
        if isinstance(question, AskAnythingElse) and heard.hedged and notice not in turn.state.statements:
            turn.say(notice)  # "No, that's wrong."
            return Outcome.PROGRESS
        if isinstance(question, AskAnythingElse):
            return repairs.leave(turn)
        turn.say(Notice("okay"))
        return Outcome.REFUSED
    if heard.answer and isinstance(question, AskAnythingElse):
        turn.question = AskTask(hint=True)
        return Outcome.ASIDE
    return Outcome.NOT_UNDERSTOOD


def keep_count(turn: Turn) -> None:
    """Of failed turns: the policy observes them, questions are reworded by them, and patience runs out."""
    state, task, asked, outcome = turn.state, turn.state.task, turn.answered.asking, turn.outcome
    if state.status != "open" or outcome is Outcome.ASIDE:
        return
    state.failures = state.failures + 1 if outcome.failed else 0
    if task:
        task = task.at_work
        if outcome.failed:
            task.take_turn(UserTurn(failed=True))
        state.trouble, state.volunteered = task.run.trouble, task.run.volunteered
    if outcome is Outcome.NOT_UNDERSTOOD:
        turn.say(_apology(turn))
        if isinstance(turn.answered, AskRetry):  # The policy would take any line for a yes.
            turn.question = turn.question or turn.answered
        if task and asked:
            task.tries[asked] = task.tries.get(asked, 0) + 1
    if state.failures >= turn.resources.spec.patience:
        give_up(turn)


def _was_told_something(turn: Turn) -> bool:
    """If so, a yes or no may be about that, and not about the question."""
    return any(not isinstance(act, Apology) for act in turn.state.statements)


def _apology(turn: Turn) -> Apology:
    """A user who will not or cannot give a value was understood, though the turn has failed."""
    says_no = turn.heard == Understanding(answer=False) and not _was_told_something(turn)
    shrugs = turn.meta_talk and turn.meta_talk.is_shrug
    if turn.answered.asking and (says_no or shrugs):
        return Apology("cannot_skip")
    return Apology("still_not_understood" if turn.state.failures > 1 else "not_understood")
