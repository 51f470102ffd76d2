"""Applying a line's values to a task: new ones, corrections, rejections and edits of lists.

A change is refused, and the old value stays, if a call has acted on the slot or if it would break a `check`.
Nor is it made if the slot's belief still favours the old value.
"""

from attrs import Factory, define

from dlgkit.conversation import beliefs
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy import Status, UserTurn
from dlgkit.nlg.acts import AskChange, Noted, Offer, OutOfRange, Prompt, TooLate
from dlgkit.nlu.understanding import Understanding
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import broken_checks

Changes = dict[str, Value | None]
"""What slots should now hold. None is no value."""


@define
class SlotUpdates:
    turn: Turn
    task: Task
    heard: Understanding
    user_turn: UserTurn = Factory(UserTurn)
    """The same changes, as the engine is to be told of them."""
    disputed: set[str] = Factory(set)
    """The slots that the user tried to change, whether or not they could."""
    outweighed: set[str] = Factory(set)
    """The slots for which another value was heard, but too faintly."""
    _believed: dict[str, beliefs.Belief] = Factory(dict)

    def apply(self) -> Outcome:
        task = self.task
        for slot in (*self.heard.values, *self.heard.rejected, *self.heard.named):
            task.set_aside.pop(slot, None)
        wanted = self._wanted()
        changes = {slot: value for slot, value in wanted.items() if value != task.said.get(slot)}
        invalid = [slot for slot in self.heard.invalid if slot in task.slots and slot not in wanted]
        self.disputed = {*changes, *invalid}
        for slot in invalid:
            self.turn.say(OutOfRange(slot, self.heard.faults.get(slot, "")))

        unlocked = {slot: value for slot, value in changes.items() if self.may_change(slot)}
        for slot, value in self._passing_checks(unlocked).items():
            if value is None:
                self.clear(slot)
            else:
                self._fill(slot, value)
        unchanged = [slot for slot in wanted if slot not in changes and slot in task.said]
        for slot in unchanged:
            self._reweigh(slot)

        if self.user_turn.filled or self.user_turn.emptied:
            return Outcome.PROGRESS
        if self.disputed:
            return Outcome.REFUSED
        return self._acknowledge([slot for slot in unchanged if slot in self.heard.values])

    def may_change(self, slot: str) -> bool:
        if locked := self.task.run.locked(slot):
            self.turn.say(TooLate(slot))
        return not locked

    def clear(self, slot: str) -> None:
        denied = self.task.said.pop(slot, None)
        if slot in self.task.beliefs:
            self.task.beliefs[slot] = beliefs.without(self.task.beliefs[slot], [denied])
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
                wanted[slot] = self._likeliest(slot, said)
            elif isinstance(held, list):
                wanted[slot] = self._edited_list(slot, held, None)
            elif held is not None and held in heard.rejected.get(slot, ()):
                wanted[slot] = None
        return wanted

    def _likeliest(self, slot: str, said: Value) -> Value:
        """Of the value held and those just heard."""
        task, heard = self.task, self.heard
        held, before = task.said.get(slot), task.beliefs.get(slot, [])
        confidence, rivals = heard.confidence.get(slot, 1.0), heard.rivals.get(slot, ())
        is_uncontested = held is None and not (before or rivals) and confidence >= beliefs.SURE
        if is_uncontested or self.turn.resources.spec.slots[slot].secret:
            return said
        hypotheses = [(said, confidence), *rivals]
        if held is not None and all(value != held for value, _ in before):
            before = [(held, beliefs.BY_STATUS[task.run.status(slot)])]
        denied = [*heard.rejected.get(slot, ()), *([held] if said != held and self._objects_to(slot) else [])]
        belief = beliefs.updated(beliefs.without(before, denied), hypotheses)
        self._believed[slot] = belief
        candidates = [said, *(it for it in (held, *(value for value, _ in hypotheses)) if it not in denied)]
        likeliest = next(value for value, _ in belief if value in candidates)
        if likeliest == held != said:
            self.outweighed.add(slot)
        return likeliest

    def _objects_to(self, slot: str) -> bool:
        """Whether another value for it is a correction, which stands however faint it is."""
        question, answer = self.turn.state.question, self.heard.answer
        if slot == question.asking or slot in self.heard.named:
            return True
        if isinstance(question, AskChange):
            return slot in question.options
        if slot in question.reading and answer is None:
            return self.task.run.status(slot) is not Status.CONFIRMED
        return answer is False and slot in (
            question.searched if isinstance(question, Offer) else question.reading
        )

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
        turn, task, status = self.turn, self.task, self._believe(name, value)
        slot, asked = turn.resources.spec.slots[name], turn.state.question.asking
        surprising = name in task.values or status < Status.HIGH or slot.default is not None
        off_the_question = asked is not None and asked not in self.heard.values
        if slot.secret:
            task.expire_looks(given=name)
        if slot.secret and not (slot.type.choices or slot.type.yes_no):
            turn.state.secrets.append(str(value))
        if (surprising or off_the_question) and not slot.secret:
            turn.say(Noted(name, value))
        if name in task.said and not (slot.secret or isinstance(value, list)):
            turn.corrected[name] = task.said[name], value
        task.said[name] = value
        task.tries.pop(name, None)
        turn.filled[name] = self.user_turn.filled[name] = status

    def _reweigh(self, slot: str) -> None:
        """The value stays, surer or less sure than it was. What was read out is left alone, for its yes."""
        run, status = self.task.run, min(self._believe(slot, self.task.said[slot]), Status.HIGH)
        if slot not in self.turn.state.question.reading and run.status(slot) is not Status.CONFIRMED:
            run.reweigh(slot, status if slot in self._believed else max(status, run.status(slot)))

    def _acknowledge(self, unchanged: list[str]) -> Outcome:
        """Saying a value again is no failure. It gives way to a command, which may be the line's point."""
        slots = self.turn.resources.spec.slots
        repeated = [slot for slot in unchanged if slot not in self.outweighed and not slots[slot].secret]
        if not repeated or self.heard.command or self.heard.question:
            return Outcome.NOT_UNDERSTOOD
        self.turn.say(*(Noted(slot, self.task.said[slot]) for slot in repeated))
        return Outcome.PROGRESS

    def _believe(self, name: str, value: Value) -> Status:
        """The slot holds this value from now on. Returns how surely."""
        confidence = self.heard.confidence.get(name, 1.0)
        self.task.beliefs.pop(name, None)
        if belief := self._believed.get(name):
            confidence = beliefs.weight_of(belief, value)
            if kept := beliefs.worth_keeping(belief, value):
                self.task.beliefs[name] = kept
        if (status := beliefs.status_of(confidence)) < Status.HIGH:
            return status
        # Reading back a yes would only ask the same question again.
        is_yes_no = self.turn.resources.spec.slots[name].type.yes_no
        return Status.CONFIRMED if is_yes_no and name == self.turn.state.question.asking else Status.HIGH
