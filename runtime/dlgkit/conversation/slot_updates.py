"""Applying a line's values to a task: new ones, corrections, rejections and edits of lists.

A change is refused, and the old value stays, if a call has acted on the slot or if it would break a `check`.
"""

from attrs import Factory, define

from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy import Status, UserTurn
from dlgkit.nlg.acts import Noted, OutOfRange, Prompt, TooLate
from dlgkit.nlu.understanding import Understanding
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import broken_checks

MEDIUM_FROM = 0.5
HIGH_FROM = 0.8

Changes = dict[str, Value | None]
"""What slots should now hold. None is no value."""


def status_of(confidence: float) -> Status:
    if confidence >= HIGH_FROM:
        return Status.HIGH
    return Status.MEDIUM if confidence >= MEDIUM_FROM else Status.LOW


@define
class SlotUpdates:
    turn: Turn
    task: Task
    heard: Understanding
    user_turn: UserTurn = Factory(UserTurn)
    """The same changes, as the engine is to be told of them."""
    disputed: set[str] = Factory(set)
    """The slots that the user tried to change, whether or not they could."""

    def apply(self) -> Outcome:
        task = self.task
        wanted = self._wanted()
        changes = {slot: value for slot, value in wanted.items() if value != task.said.get(slot)}
        invalid = [slot for slot in self.heard.invalid if slot in task.slots and slot not in wanted]
        self.disputed = {*changes, *invalid}
        self.turn.say(*(OutOfRange(slot, self.heard.faults.get(slot, "")) for slot in invalid))

        unlocked = {slot: value for slot, value in changes.items() if self.may_change(slot)}
        for slot, value in self._passing_checks(unlocked).items():
            if value is None:
                self.clear(slot)
            else:
                self._fill(slot, value)
        for slot in wanted:
            if slot not in changes:
                self._restate(slot)

        if self.user_turn.filled or self.user_turn.emptied:
            return Outcome.PROGRESS
        return Outcome.REFUSED if self.disputed else Outcome.NOT_UNDERSTOOD

    def may_change(self, slot: str) -> bool:
        if locked := self.task.run.locked(slot):
            self.turn.say(TooLate(slot))
        return not locked

    def clear(self, slot: str) -> None:
        self.task.said.pop(slot, None)
        self.user_turn.filled.pop(slot, None)
        self.user_turn.emptied.append(slot)

    def _wanted(self) -> Changes:
        """For each slot that the line touches, in the task's order."""
        heard, values = self.heard, self.task.values
        wanted: Changes = {}
        for slot in self.task.slots:
            if slot not in heard.values and slot not in heard.rejected:
                continue
            held, said = values.get(slot), heard.values.get(slot)
            if isinstance(said, list):
                wanted[slot] = self._edited_list(slot, held, said)
            elif said is not None:
                wanted[slot] = said
            elif isinstance(held, list):
                wanted[slot] = self._edited_list(slot, held, None)
            elif held is not None and held in heard.rejected.get(slot, ()):
                wanted[slot] = None
        return wanted

    def _edited_list(self, slot: str, held: Value | None, added: list[str] | None) -> list[str] | None:
        items = list(held) if isinstance(held, list) and slot not in self.heard.replaced else []
        items = list(dict.fromkeys([*items, *(added or [])]))
        for rejected in self.heard.rejected.get(slot, ()):
            gone = rejected if isinstance(rejected, list) else [rejected]
            items = [item for item in items if item not in gone]
        # A list that loses its last item is asked for again, unless the user said "none" or need not answer.
        may_be_empty = added == [] or self.turn.resources.spec.slots[slot].default
        return items if items or may_be_empty else None

    def _passing_checks(self, changes: Changes) -> Changes:
        """They are tried together, so that two values can be swapped. The last one to blame is refused."""
        turn, task, spec = self.turn, self.task, self.turn.resources.spec
        while changes and spec.checks:
            merged = turn.state.kept | task.values | changes
            values = {slot: value for slot, value in merged.items() if value is not None}
            results = turn.current_results(changes)
            for check, slots in broken_checks(spec, values, results):
                if culprits := [slot for slot in changes if slot in slots]:
                    del changes[culprits[-1]]
                    message = Prompt.of(check.message, values, results)
                    if message not in turn.statements:
                        turn.say(message)
                    break
            else:
                break
        return changes

    def _fill(self, name: str, value: Value) -> None:
        turn, task, status = self.turn, self.task, self._status(name)
        slot, asked = turn.resources.spec.slots[name], turn.state.question.asking
        surprising = name in task.values or status < Status.HIGH or slot.default is not None
        off_the_question = asked is not None and asked not in self.heard.values
        if slot.secret:
            task.expire_looks(given=name)
        if slot.secret and not (slot.type.choices or slot.type.yes_no):
            turn.state.secrets.append(str(value))
        if (surprising or off_the_question) and not slot.secret:
            turn.say(Noted(name, value))
        task.said[name] = value
        task.tries.pop(name, None)
        turn.filled[name] = self.user_turn.filled[name] = status

    def _restate(self, slot: str) -> None:
        """Saying a doubtful value again makes it surer. What was read out is left alone, for its yes."""
        if slot in self.task.said and slot not in self.turn.state.question.reading:
            status = self._status(slot)
            if self.task.run.status(slot) < status:
                self.user_turn.filled[slot] = status

    def _status(self, name: str) -> Status:
        if (status := status_of(self.heard.confidence.get(name, 1.0))) < Status.HIGH:
            return status
        # Reading back a yes would only ask the same question again.
        is_yes_no = self.turn.resources.spec.slots[name].type.yes_no
        return Status.CONFIRMED if is_yes_no and name == self.turn.state.question.asking else Status.HIGH
