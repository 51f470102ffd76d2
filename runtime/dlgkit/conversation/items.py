"""Unfinished items. Each in turn is a task, pushed on the one that holds the order, and returns a record.

Its frame is learned like any other. It ends in a go-ahead that is never put: in training that stands for the
bot's saying the finished item back, when the user can still correct it. While a task has an item pushed on
it, it makes no move of its own, and none of its looks runs.
"""

from attrs import asdict, evolve

from dlgkit.conversation import questions
from dlgkit.conversation.state import Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy import Run, Status, UserTurn, Verdict
from dlgkit.hierarchy.moves import MoveKind
from dlgkit.nlg.acts import Ask, Prompt, Question, ReadBack
from dlgkit.nlg.orders import AskPart, CheckItem, Ordered
from dlgkit.nlu.orders.menu import KIND, given
from dlgkit.nlu.understanding import Understanding
from dlgkit_dsl.model.types import Row, item_task


def ask(turn: Turn, task: Task) -> bool:
    """Put the next question about an item, if any is unfinished."""
    while item_in_hand := task.item or _push(turn, task):
        move = item_in_hand.next_move({}, {}, turn.state.spoken)
        slot, item = _note(turn, task)
        if move.kind not in (MoveKind.GO_AHEAD, MoveKind.DONE):
            turn.question = _naming(turn, task, questions.for_move(turn, item_in_hand, move))
            return True
        assert turn.resources.menu(slot).is_finished(item), "the item's frame ended too soon"
        draft = task.drafts[slot]
        draft.latest = [draft.focus or 0]
        task.item = draft.focus = None
        announce(turn, Ordered(slot, added=[item]))
        publish(turn, task, slot)
    return False


def _note(turn: Turn, task: Task) -> tuple[str, Row]:
    """Bring the order up to date with the item in hand. Returns the order's slot, and the item."""
    slot, place = next((slot, it.focus) for slot, it in task.drafts.items() if it.focus is not None)
    in_hand, items = task.at_work, task.drafts[slot].items
    wanting = dict.fromkeys(filter(in_hand.run.missing, in_hand.slots))
    items[place] = turn.resources.menu(slot).kind_of(items[place]).blank() | in_hand.said | wanting
    return slot, items[place]


def after_answer(turn: Turn, task: Task, heard: Understanding) -> Understanding:
    """The item in hand has taken its part of a line. Returns the rest."""
    _, item = _note(turn, task)
    turn.retract_notes(item)
    if type(turn.question) is Ask:
        turn.question = _naming(turn, task, turn.question)
    values = {slot: value for slot, value in heard.values.items() if slot not in item}
    return evolve(heard, values=values, answer=None)


def _naming(turn: Turn, task: Task, question: Question) -> Question:
    """The same question, about the item in hand."""
    slot, item = _note(turn, task)
    fields = asdict(question, recurse=False)
    if isinstance(question, ReadBack):
        return CheckItem(**fields, slot=slot, item=item)
    if not (isinstance(question, Ask) and question.asking in item):
        return question
    prompt = question.prompt and Prompt.of(
        question.prompt.template, turn.state.values | given(item), turn.results
    )
    return evolve(AskPart(**fields, slot=slot, item=item), prompt=prompt, echo=False)


def follow_edit(turn: Turn, task: Task, slot: str, place: int | None, status: Status) -> None:
    """The order was edited, and the item in hand is now at this place, or gone."""
    draft, in_hand = task.drafts[slot], task.at_work
    if place is None or item_task(draft.items[place][KIND]) != in_hand.name:
        if place is not None and turn.resources.menu(slot).is_finished(draft.items[place]):
            announce(turn, Ordered(slot, changed=[draft.items[place]]))
        task.item = draft.focus = None
        return
    draft.focus = place
    user_turn = _told(turn, in_hand, slot, draft.items[place], status)
    if turn.answered.asking in user_turn.filled and turn.answered.reading:
        user_turn.verdict = Verdict.YES
    turn.filled |= user_turn.filled
    in_hand.take_turn(user_turn)


def publish(turn: Turn, task: Task, slot: str) -> None:
    """Tell the engine that the order has changed. One that has lost its last item is open again."""
    draft, spec = task.drafts[slot], turn.resources.spec
    is_closed = task.run.status(slot) is not Status.EMPTY
    draft.is_closed = is_closed and bool(draft.items or spec.slots[slot].default)
    if draft.is_closed:
        task.said[slot] = list(filter(turn.resources.menu(slot).is_finished, draft.items))
        task.run.fill(slot, Status.HIGH)
    else:
        task.empty(slot)


def announce(turn: Turn, news: Ordered) -> None:
    """All that a turn does to an order is said together."""
    for index, said in enumerate(turn.statements):
        if isinstance(said, Ordered) and said.slot == news.slot:
            turn.statements[index] = Ordered(
                news.slot, news.added + said.added, said.changed + news.changed, said.removed + news.removed
            )
            return
    if news != Ordered(news.slot):
        turn.say(news)


def _push(turn: Turn, task: Task) -> Task | None:
    resources = turn.resources
    for slot, draft in task.drafts.items():
        for place, item in enumerate(draft.items):
            if not resources.menu(slot).is_finished(item):
                name = item_task(item[KIND])
                task.item, draft.focus = Task(name, resources, Run(resources.policy, name)), place
                task.item.run.trouble, task.item.run.volunteered = task.run.trouble, task.run.volunteered
                task.item.take_turn(_told(turn, task.item, slot, item, Status.HIGH))
                return task.item
    return None


def _told(turn: Turn, in_hand: Task, slot: str, item: Row, status: Status) -> UserTurn:
    """Give the task the item's values. Returns the changes, as its engine is to be told of them."""
    kind, user_turn = turn.resources.menu(slot).kind_of(item), UserTurn()
    before = kind.blank() | in_hand.said
    for name in kind.slots:
        value = item[name]
        is_answer = name == turn.answered.asking and in_hand.run.missing(name)
        if value is None and before[name] is not None:
            user_turn.emptied.append(name)
        elif value is not None and (value != before[name] or is_answer):
            in_hand.said[name] = value
            user_turn.filled[name] = status
    return user_turn
