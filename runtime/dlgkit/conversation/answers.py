"""What a line means for the running task: its values, and its yes or no to the question put.

All of it is gathered into one `UserTurn`, which the engine takes at the same entry as a simulated user's.
"""

from attrs import evolve

from dlgkit.conversation import consent, questions, repairs
from dlgkit.conversation.consent import Consent
from dlgkit.conversation.slot_updates import SlotUpdates
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy import UserTurn, Verdict
from dlgkit.nlg.acts import NO_QUESTION, AskChange, AskMeaning, AskRetry, GoAhead, Notice, Offer, Question
from dlgkit.nlu.meta_talk import MetaAct
from dlgkit.nlu.understanding import Understanding

_NO_NEWS = UserTurn()


def take_answer(turn: Turn, task: Task, heard: Understanding, question: Question) -> Outcome:
    """The task's orders come first, then the item that it is finishing, and then its own slots."""
    if not task.orders:
        return _take_for_slots(turn, task, heard, question)
    from dlgkit.conversation import items, orders  # A bot that takes no orders never waits for these.
    from dlgkit.nlg.orders import WhichItem

    outcome, heard = orders.take(turn, task, heard, question)
    if task.item and not isinstance(question, WhichItem) and question.asking not in task.orders:
        outcome = max(outcome, _take_for_slots(turn, task.item, heard, question))
        heard, question = items.after_answer(turn, task, heard), NO_QUESTION
    return max(outcome, _take_for_slots(turn, task, heard, question))


def _take_for_slots(turn: Turn, task: Task, heard: Understanding, question: Question) -> Outcome:
    if isinstance(question, Offer) and question.wants_yes_or_no and heard.answer and not heard.hedged:
        heard = evolve(heard, values={str(question.asking): question.options[0], **heard.values})
    updates = SlotUpdates(turn, task, heard)
    outcome = updates.apply()

    named = [slot for slot in heard.named if slot in task.slots and slot not in updates.disputed]
    unclear = [it for it in heard.ambiguities if all(slot in task.slots for slot, _ in it.options)]
    if named:
        outcome = max(outcome, _reopen(updates, named))
    elif isinstance(question, GoAhead):
        says_more = bool(updates.disputed or updates.outweighed or unclear)
        outcome = max(outcome, _answer_go_ahead(updates, question, says_more))
    elif question.reading and not unclear:
        outcome = max(outcome, _answer_read_back(updates, question))
    elif heard.answer is not None and not updates.disputed:
        outcome = max(outcome, _answer_other(updates, question, heard.answer))
    if updates.user_turn != _NO_NEWS:
        task.take_turn(updates.user_turn)

    if unclear and not turn.question:
        turn.question = AskMeaning(ambiguity=unclear[0], put_off=_still_open(turn, question))
        # Asking twice running is no progress, or this could go on for ever.
        return max(outcome, Outcome.REFUSED if isinstance(question, AskMeaning) else Outcome.ASIDE)
    if heard.rejected and outcome is Outcome.NOT_UNDERSTOOD:
        turn.say(Notice("okay"))
        return Outcome.ASIDE
    return outcome


def _still_open(turn: Turn, question: Question) -> Question | None:
    """Not for free text or a secret, which any line at all could be taken for."""
    if not question.asking or turn.filled:
        return None
    slot = turn.resources.spec.slots[question.asking]
    return None if slot.secret or slot.type.free_text else evolve(question, reading={})


def _give(updates: SlotUpdates, verdict: Verdict) -> Outcome:
    updates.user_turn.verdict = verdict
    return Outcome.PROGRESS


def _reopen(updates: SlotUpdates, named: list[str]) -> Outcome:
    """The user wants to change these slots, and has not said to what."""
    turn, slots = updates.turn, [slot for slot in named if updates.may_change(slot)]
    if not slots:
        return Outcome.REFUSED
    for slot in slots:
        updates.clear(slot)
    if not turn.resources.spec.slots[slots[0]].type.table:
        turn.question = questions.for_slot(turn, updates.task, slots[0])
    return Outcome.PROGRESS


def _answer_go_ahead(updates: SlotUpdates, question: GoAhead, says_more: bool) -> Outcome:
    talk = updates.turn.meta_talk
    heard = updates.heard
    is_unsure = (
        talk is not None and talk.act is MetaAct.DOES_NOT_KNOW and heard.answer is None and not heard.command
    )
    asks_again = heard.answer and heard.tasks and not (says_more or heard.named)  # "yes, another payment"
    match Consent.HEDGED if is_unsure or asks_again else consent.judge(heard, says_more=says_more):
        case Consent.GIVEN if updates.task.looked:
            updates.turn.held_yes = updates.task
            return Outcome.PROGRESS
        case Consent.GIVEN:
            return _give(updates, Verdict.YES)
        case Consent.DENIED if updates.task.changeable(question.reading):
            return _give(updates, Verdict.NO)
        case Consent.DENIED:
            return repairs.cancel(updates.turn)
        case Consent.HEDGED:
            updates.turn.say(Notice("need_plain_yes"))
            return Outcome.REFUSED
    return Outcome.NOT_UNDERSTOOD


def _answer_read_back(updates: SlotUpdates, question: Question) -> Outcome:
    """Whether it was asked outright, or echoed before the next question."""
    turn, heard, read = updates.turn, updates.heard, question.reading.keys()
    if corrected := read & updates.disputed:
        # "Yes, but Friday" confirms the rest, if the new value was taken.
        if heard.answer and corrected <= turn.filled.keys():
            return _give(updates, Verdict.YES)
        return Outcome.NOT_UNDERSTOOD

    restated = read <= heard.values.keys() - updates.outweighed
    moved_on = question.asking in turn.filled
    if heard.answer is False and not (moved_on or restated or updates.disputed):
        if len(read) == 1:
            turn.say(Notice("my_mistake"))
        return _give(updates, Verdict.NO)
    # A plain yes can stand in for a go-ahead, but not where a look may yet have a price to tell.
    says_more = heard.hedged or updates.disputed or updates.outweighed
    is_plain = not (says_more or updates.task.name in turn.resources.tasks_that_look)
    if moved_on or (heard.answer and is_plain):
        return _give(updates, Verdict.YES)
    if restated or heard.answer:
        return _give(updates, Verdict.VOUCH)
    return Outcome.NOT_UNDERSTOOD


def _answer_other(updates: SlotUpdates, question: Question, yes: bool) -> Outcome:
    turn = updates.turn
    match question:
        case AskChange(wants_yes_or_no=True) if yes:
            return _reopen(updates, question.options)
        case AskChange(wants_yes_or_no=True) if question.decision:
            return repairs.cancel(turn)
        case AskChange(declined=True) if turn.meta_talk and turn.meta_talk.act is MetaAct.REFUSES:
            return repairs.cancel(turn)
        case AskChange():
            turn.say(Notice("okay"))
            return _give(updates, Verdict.WITHDRAW)
        case AskRetry():
            return Outcome.PROGRESS if yes else repairs.cancel(turn)
        case AskMeaning() if not yes:
            turn.say(Notice("okay"))
            return Outcome.REFUSED
        case Offer() if not yes:
            return repairs.show_more_rows(turn)
        case Question(asking=str(slot)) if not yes and turn.resources.spec.slots[slot].secret:
            return _reconsider(updates)
    return Outcome.NOT_UNDERSTOOD


def _reconsider(updates: SlotUpdates) -> Outcome:
    """The user objects in place of giving the secret, so something else must be wrong."""
    turn, task = updates.turn, updates.task
    said = [slot for slot in task.said if not turn.resources.spec.slots[slot].secret]
    if not said:
        return Outcome.NOT_UNDERSTOOD
    turn.question = AskChange(options=task.changeable(said))
    return _give(updates, Verdict.OBJECT)
