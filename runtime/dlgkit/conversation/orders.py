"""Orders: the items that a line adds, its edits, and the question for more.

The items live in the task's `Draft`, and the engine sees the order as one slot. These hold:

- That slot is empty until the user has had enough. If the engine empties it again, as a "no" to a read-back
  does, the order is open again and has lost nothing.
- Once filled, it holds only finished items, so no hook is ever given another.
- Every edit reaches the engine as a change to the slot, which voids any go-ahead.
- An edit that would put a value out of range, or break a `check`, is refused and changes nothing.
"""

from collections.abc import Sequence

from attrs import define, evolve

from dlgkit.conversation import items
from dlgkit.conversation.beliefs import status_of
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy import Status
from dlgkit.nlg.acts import GoAhead, Notice, OutOfRange, Prompt, Question, TooLate
from dlgkit.nlg.orders import AskMore, NotFound, OnTheMenu, Ordered, Recap, WhichItem
from dlgkit.nlu.meta_talk import MetaAct
from dlgkit.nlu.orders.menu import Menu, given
from dlgkit.nlu.understanding import Draft, Edit, OrderTalk, Understanding
from dlgkit_dsl.model.types import OrderType, Row
from dlgkit_dsl.values import broken_checks

_MOST_TO_PICK_FROM = 8


def take(turn: Turn, task: Task, heard: Understanding, question: Question) -> tuple[Outcome, Understanding]:
    """Take what the line says of the task's orders. Returns what is left of it, for the other slots."""
    outcome = Outcome.NOT_UNDERSTOOD
    for slot in task.orders:
        outcome = max(outcome, _Order(turn, task, slot).take(heard, question))
    values = {slot: value for slot, value in heard.values.items() if slot not in task.orders}
    rest = evolve(heard, values=values, order=None)
    if outcome is Outcome.NOT_UNDERSTOOD:
        return outcome, rest

    # A yes or no beside it does not answer a question about the order as it was.
    is_about_it = (
        isinstance(question, GoAhead) or task.item or not question.reading.keys().isdisjoint(task.orders)
    )
    return outcome, evolve(
        rest,
        answer=None if is_about_it else heard.answer,
        hedged=heard.hedged and not is_about_it,
        named=tuple(slot for slot in heard.named if slot not in task.orders),
        invalid=tuple(slot for slot in heard.invalid if slot in task.slots),
    )


def still_fit(resources: BotResources, slot: str, draft: Draft) -> bool:
    """Whether the spec, which may have been edited, still has a saved order's kinds, slots and values."""
    menu = resources.menu(slot)
    return resources.spec.slots[slot].accepts(draft.items) and all(
        item.keys() >= menu.kind_of(item).slots.keys()
        and all(resources.is_live(name) or menu.slots[name].accepts(it) for name, it in given(item).items())
        for item in draft.items
    )


@define
class _Order:
    turn: Turn
    task: Task
    slot: str

    @property
    def draft(self) -> Draft:
        return self.task.draft(self.slot)

    @property
    def menu(self) -> Menu:
        return self.turn.resources.menu(self.slot)

    def take(self, heard: Understanding, question: Question) -> Outcome:
        turn, slot = self.turn, self.slot
        talk = heard.order if heard.order and heard.order.slot == slot else OrderTalk(slot)
        added, edits = heard.values.get(slot), list(talk.edits)
        if isinstance(question, WhichItem) and question.slot == slot and (talk.chosen or talk.spared):
            first, *others = question.edits
            places = talk.chosen or tuple(at for at in first.places if at not in talk.spared)
            edits = [evolve(first, places=places, unclear=not talk.chosen and len(places) > 1), *others]
        elif talk.undo:
            return self._undo(question)
        elif question.asking == slot and turn.meta_talk and turn.meta_talk.act is MetaAct.GOES_BACK:
            return self._ask_what_to_change(question)

        if slot in heard.named and not (added or edits):  # It is about to be opened again.
            self.draft.is_closed = True

        outcome = Outcome.NOT_UNDERSTOOD
        if added or edits:
            turn.say(*(OutOfRange(name) for name in heard.invalid if name in self.menu.slots))
            status = status_of(heard.confidence.get(slot, 1.0))
            outcome = self._revise(added if isinstance(added, list) else [], edits, status)
        outcome = max(outcome, self._answer_asides(talk))
        if talk.enough and outcome is not Outcome.REFUSED and not talk.unknown:
            return max(outcome, self._close())
        if outcome is Outcome.NOT_UNDERSTOOD and not (heard.command or heard.tasks or heard.named):
            return self._answer_question(heard, question)
        return outcome

    def _answer_asides(self, talk: OrderTalk) -> Outcome:
        turn, slot = self.turn, self.slot
        if talk.unknown:
            turn.say(NotFound("menu", list(talk.unknown)))
        if talk.absent:
            turn.say(NotFound("order", list(talk.absent)))
        turn.say(*(OnTheMenu(slot, None if part == slot else part) for part in talk.listing))
        if talk.recap:
            turn.say(Recap(slot, list(self.draft.items)))
        if talk.recap or talk.listing:
            return Outcome.ASIDE
        return Outcome.REFUSED if talk.unknown or talk.absent else Outcome.NOT_UNDERSTOOD

    def _answer_question(self, heard: Understanding, question: Question) -> Outcome:
        """The line left the order as it was."""
        turn = self.turn
        if isinstance(question, AskMore) and question.asking == self.slot:
            if heard.answer is False or heard.values:
                return self._close()
            if heard.answer and question.phrase == "order_more":
                turn.question = evolve(question, phrase="order_what_else", reading={}, echo=False, hint=False)
                return Outcome.ASIDE
        elif isinstance(question, WhichItem) and question.slot == self.slot and not heard.values:
            if heard.answer is False:
                turn.say(Notice("okay"))
                return Outcome.PROGRESS
            turn.question = question
        return Outcome.NOT_UNDERSTOOD

    def _close(self) -> Outcome:
        if self.task.run.status(self.slot) is not Status.EMPTY:
            return Outcome.ASIDE
        self.task.drafts[self.slot] = self.draft
        self.task.run.fill(self.slot, Status.HIGH)
        self.turn.filled[self.slot] = Status.HIGH
        items.publish(self.turn, self.task, self.slot)
        return Outcome.PROGRESS

    # Changing the items

    def _undo(self, question: Question) -> Outcome:
        """Only the latest change is remembered. For any other, the user is asked."""
        turn, slot, previous = self.turn, self.slot, self.draft.previous
        if previous is not None and still_fit(turn.resources, slot, Draft(previous)):
            self.task.drafts[slot] = Draft(previous)
            items.publish(turn, self.task, slot)
            turn.say(Notice("order_undone"), Recap(slot, list(previous)))
            return Outcome.PROGRESS
        return self._ask_what_to_change(question)

    def _ask_what_to_change(self, question: Question) -> Outcome:
        if not (isinstance(question, AskMore) and self.draft.items):
            return Outcome.NOT_UNDERSTOOD
        self.turn.question = evolve(question, phrase="order_what_change", reading={}, echo=False, hint=False)
        return Outcome.ASIDE

    def _revise(self, added: Sequence[Row], edits: Sequence[Edit], status: Status) -> Outcome:
        turn, task, draft = self.turn, self.task, self.draft
        if task.run.locked(self.slot):
            turn.say(TooLate(self.slot))
            return Outcome.REFUSED

        lines = [[item] for item in draft.items]
        removed, said_before = [], len(turn.statements)
        for edit in (edit for edit in edits if not edit.unclear):
            removed += self._apply(edit, lines)
        for item in added:
            self._append(self._admitted(item), lines)
        before = [[item] for item in draft.items]
        touched = {place for place, line in enumerate(lines) if [line] != before[place : place + 1]}
        # The reader stops past the limit, so a line that long is refused even if its items would merge.
        if max(len(added), sum(map(len, lines))) > OrderType.MOST_ITEMS:
            turn.say(OutOfRange(self.slot))
            return Outcome.REFUSED

        was_refused = not touched and len(turn.statements) > said_before
        if touched:
            items.announce(turn, self._news(lines, removed))
        elif not (was_refused or any(edit.unclear for edit in edits)):
            turn.say(Recap(self.slot, list(draft.items)))  # It was so already, which the user should hear.
        places = self._keep(lines, touched, status)

        unclear = [evolve(it, places=tuple(places[at] for at in it.places if at in places)) for it in edits]
        if unclear := [edit for edit in unclear if edit.unclear and edit.places]:
            self._ask_which(unclear)
        return Outcome.REFUSED if was_refused else Outcome.PROGRESS

    def _apply(self, edit: Edit, lines: list[list[Row]]) -> list[Row]:
        """Returns what it removed."""
        removed = []
        for line in (lines[place] for place in edit.places if place < len(lines) and lines[place]):
            item = line[-1]
            results = self.menu.edited(item, edit)
            if any(self._faults(result) for result in results):
                continue
            line[-1:] = results
            if edit.removes and not results:
                removed.append(item)
        return removed

    def _admitted(self, item: Row) -> Row:
        """A new item is kept whatever is wrong with it. The bot says what, and asks for that part."""
        item = self.menu.kind_of(item).blank() | item
        while faults := self._faults(item):
            item |= dict.fromkeys(faults)
        return item

    def _faults(self, item: Row) -> list[str]:
        """Say what is wrong with the item, and return the slots to blame."""
        turn, values = self.turn, given(item)
        if invalid := [name for name, value in values.items() if not self.menu.slots[name].accepts(value)]:
            self._say_once([OutOfRange(name) for name in invalid])
            return invalid
        known = turn.state.values | values
        for check, slots in broken_checks(turn.resources.spec, known, turn.results):
            if culprits := [name for name in slots if name in values]:
                self._say_once([Prompt.of(check.message, known, turn.results)])
                return culprits[:1]
        return []

    def _say_once(self, statements: Sequence[OutOfRange | Prompt]) -> None:
        self.turn.say(*(it for it in statements if it not in self.turn.statements))

    def _append(self, item: Row, lines: list[list[Row]]) -> None:
        """More of a finished item only raises its quantity."""
        kind = self.menu.kind_of(item)
        for line in lines:
            if kind.quantity and line and self.menu.is_finished(item):
                total = kind.count(item) + self.menu.kind_of(line[-1]).count(line[-1])
                merged = item | {kind.quantity: total}
                is_same = line[-1] | {kind.quantity: total} == merged and self.menu.is_finished(line[-1])
                breaks = any(broken_checks(self.turn.resources.spec, given(merged), {}))
                if is_same and kind.slots[kind.quantity].accepts(total) and not breaks:
                    line[-1] = merged
                    return
        lines.append([item])

    def _news(self, lines: Sequence[list[Row]], removed: list[Row]) -> Ordered:
        """An unfinished item is named by its questions instead, unless they must wait."""
        news, is_finished = Ordered(self.slot, removed=removed), self.menu.is_finished
        for place, (before, line) in enumerate(zip(self.draft.items, lines, strict=False)):
            if line != [before]:
                in_hand = int(place == self.draft.focus)
                (news.changed if is_finished(before) else news.added).extend(
                    filter(is_finished, line[in_hand:])
                )
        must_wait = self.draft.focus is not None
        new = [item for line in lines[len(self.draft.items) :] for item in line]
        news.added.extend(item for item in new if must_wait or is_finished(item))
        return news

    def _keep(self, lines: Sequence[list[Row]], touched: set[int], status: Status) -> dict[int, int]:
        """Make these the order's items. Returns where each old place now is."""
        draft, places = self.task.drafts.setdefault(self.slot, self.draft), {}
        if touched and draft.focus is None:  # An item's answers are undone together with the item.
            draft.previous = draft.items
        draft.items = []
        latest: list[int] = []
        for place, line in enumerate(lines):
            if line:
                places[place] = len(draft.items)
            latest += range(len(draft.items), len(draft.items) + len(line)) if place in touched else ()
            draft.items += line
        if not touched:
            return places

        draft.latest = latest
        if draft.focus is not None:
            items.follow_edit(self.turn, self.task, self.slot, places.get(draft.focus), status)
        items.publish(self.turn, self.task, self.slot)
        return places

    def _ask_which(self, edits: list[Edit]) -> None:
        first = evolve(edits[0], places=edits[0].places[-_MOST_TO_PICK_FROM:])
        options = [self.draft.items[place] for place in first.places]
        self.turn.question = WhichItem(slot=self.slot, options=options, edits=[first, *edits[1:]])
