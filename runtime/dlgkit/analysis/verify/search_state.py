"""A point in a conversation, as the search sees it.

A point is the engine's state, how it was reached, and what the user has agreed to. The last is kept here,
apart from the engine's own record, so that the one can be checked against the other.
"""

import datetime as dt
import enum
from collections.abc import Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Self

from attrs import define

from dlgkit.analysis.samples import Subject, comes_true, telling_values
from dlgkit.analysis.stories import Event, Story
from dlgkit.analysis.verify.checks import check_groups
from dlgkit.engine import action_selection, transitions
from dlgkit.engine import codes as c
from dlgkit.engine.state import EngineState, copy_state
from dlgkit.engine.structure import CompiledSlot, Node
from dlgkit.engine.turn import stage, take_turn
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.dependencies import locked_with
from dlgkit.hierarchy.moves import Move
from dlgkit.hierarchy.run import latest_move
from dlgkit_dsl.model.spec import Check
from dlgkit_dsl.model.subtasks import Call

Trail = tuple["Trail", Move | Event] | None
Parameters = Mapping[str, Sequence[str]]
"""For each hook, the slots that it is given."""

ALL_VALUES = -1
"""Among the go-aheads agreed to: the last answer was a yes to every value of the task."""
FOR_ONE_CALL = -2
"""Beside it: that yes was to a written `confirm`."""


class Fault(enum.Enum):
    NO_ACTION = "no action is left"
    SILENT_LOOP = "the bot loops without a word"
    NO_WAY_ON = "a user who answers every question never reaches the goal"
    NO_VALUE = "the bot asks for a slot whose every value breaks a check"
    NO_GO_AHEAD = "a call runs without its go-ahead"


class World:
    """What the points of one task share."""

    def __init__(self, task: CompiledTask, parameters: Parameters, today: dt.date) -> None:
        self.task = task

        def slots_for(hook: str) -> Sequence[str]:
            return parameters.get(hook, ())

        calls = {it.index: it.part.function for it in task.outline.places if isinstance(it.part, Call)}
        self.locks = {it: locked_with(task.outline, slots_for(hook), slots_for) for it, hook in calls.items()}
        """By call, the slots that it locks if they have values."""
        # What the last part to ask anything locks is never in a user's way.
        last = max((it.index for it in task.outline.of_kind(c.FRAME, c.GO_AHEAD, c.CALL)), default=0)
        lockable = {slot for index, slots in self.locks.items() if index < last for slot in slots}
        self.check_groups = check_groups(task, lockable, today)
        self.values = telling_values(task)
        """For each thing that a condition reads or a trap needs, the values that stand for all."""
        self._trapped = [group for group in self.check_groups if group.traps]
        self.trap_slots = [slot for group in self._trapped for slot in group.slots]
        for trap in (trap for group in self._trapped for trap in group.traps):
            for slot, value in trap.items():
                if value not in self.values.setdefault(slot, []):
                    self.values[slot].append(value)
        self._facts: dict[Hashable, list[int]] = {}

    @property
    def uncovered_checks(self) -> tuple[Check, ...]:
        return tuple(check for group in self.check_groups if not group.covered for check in group.checks)

    def facts(self, state: EngineState, wishes: dict[Subject, int]) -> list[int]:
        held = self._held(state, wishes)
        if held not in self._facts:
            known = self._known(held)
            self._facts[held] = [int(comes_true(fact, known)) for fact in self.task.facts]
        return self._facts[held]

    def could_pass_checks(
        self, state: EngineState, wishes: dict[Subject, int], adding: str | None = None
    ) -> bool:
        """Whether the filled slots, and one more, have any values that go with the locked ones."""
        index = self.task.outline.slots
        for group in self._trapped:
            known = self._known(self._held(state, wishes))
            filled = [it for it in group.slots if it in known or state.status[index[it]] != c.EMPTY]
            locked = {it: known[it] for it in filled if it in known and state.locked[index[it]]}
            if not group.allows(locked, [it for it in group.slots if it in filled or it == adding]):
                return False
        return True

    def _held(self, state: EngineState, wishes: dict[Subject, int]) -> frozenset[tuple[Subject, int]]:
        """A wish counts only while the slot is filled with it."""
        outline = self.task.outline
        return frozenset(
            (subject, wish)
            for subject, wish in wishes.items()
            if subject not in outline.frames_of or state.status[outline.slots[str(subject)]] != c.EMPTY
        )

    def _known(self, held: Iterable[tuple[Subject, int]]) -> dict[Any, Any]:
        return {**self.task.defaults, **{subject: self.values[subject][wish] for subject, wish in held}}


@define
class SearchState:
    """Each step changes the point and returns it, so `fork` it first."""

    world: World
    state: EngineState
    wishes: dict[Subject, int]
    """For each thing that a condition reads, which of the world's values it was last given."""
    trail: Trail = None
    suppositions: int = 0
    turns: int = 0
    events: int = 0
    speaking: bool = False
    """The user has the floor, and may add to their line."""
    changed: bool = False
    """A value has changed since the question was put."""
    agreed: frozenset[int] = frozenset()
    failed: frozenset[int] = frozenset()
    """The calls that have failed, and have not run since."""
    over: bool = False
    fault: Fault | None = None

    def fork(self) -> "SearchState":
        twin = SearchState(*all_fields(self))
        twin.state = copy_state(self.state)
        return twin

    def story(self) -> Story:
        story, trail = [], self.trail
        while trail:
            trail, last = trail
            story.append(last)
        return tuple(reversed(story))

    def note(self, event: Move | Event) -> Self:
        self.trail = (self.trail, event)
        self.events += 1
        if self.world.values and (facts := self.world.facts(self.state, self.wishes)) != self.state.facts:
            self.state.facts[:] = facts
            transitions.review(self.state)
        return self

    def suppose(self, subject: str, value: str) -> Self:
        """Some longer conversation may lead here. It is searched after all those that surely do."""
        self.suppositions += 1
        return self.note(Event("supposed", subject, value))

    def listening(self) -> "SearchState":
        point = self.fork()
        point.speaking, point.changed = True, False
        point.turns += 1
        return point

    def decide(self, node: Node) -> int:
        """The bot takes one step, whose act is returned. A question hands the floor to the user."""
        return self._acted(c.WHICH if self.state.which else action_selection.decide(self.state, node))

    def take(self, node: Node, column: int) -> int:
        """As `decide`, whatever the policy would choose."""
        return self._acted(action_selection.take(self.state, node, column))

    def start(self, part: Node) -> int:
        return self.take(self.state.task.nodes[part.parent], part.column)

    def _acted(self, act: int) -> int:
        state = self.state
        self.speaking = c.is_question(act)
        if self.speaking:
            self.turns, self.changed = self.turns + 1, False
            self.agreed -= {ALL_VALUES, FOR_ONE_CALL}
        if act == c.NONE:
            self.fault = Fault.NO_ACTION
        elif not c.is_silent(act):
            self.note(latest_move(self.world.task, state))
        if act == c.CALL and not self._may_call(state.task.nodes[state.part]):
            self.fault = Fault.NO_GO_AHEAD
        if c.asks_for_slot(act) and self._is_unanswerable():
            self.fault = Fault.NO_VALUE
        return act

    def _is_unanswerable(self) -> bool:
        """Whether the checks refuse every value of the slot asked for, whatever else the user changes."""
        world, state = self.world, self.state
        answerable = world.could_pass_checks(state, self.wishes, adding=world.task.slots[state.asked])
        return not answerable and world.could_pass_checks(state, self.wishes)

    def _may_call(self, call: Node) -> bool:
        written = self.world.task.outline.places[call.index].part
        if call.guard != c.NONE and not self.state.skipped[call.guard]:
            return call.guard in self.agreed
        if call.index in self.failed or call.index in self.agreed:
            return call.index in self.agreed
        return ALL_VALUES in self.agreed or not (isinstance(written, Call) and written.asks)

    def say(self, slot: CompiledSlot, status: int = c.HIGH, wish: int | None = None) -> Self:
        """With no `wish`, the user wants what they wanted before."""
        name = self.world.task.slots[slot.index]
        if wish is None:
            wish = self.wishes.get(name, 0)
        value = self.wish(name, wish)
        return self._edit(slot, status).note(Event("says", name, value, status))

    def wish(self, subject: Subject, wish: int) -> Any:
        if subject not in self.world.values:
            return None
        self.wishes = {**self.wishes, subject: wish}
        return self.world.values[subject][wish]

    def take_back(self, slot: CompiledSlot) -> Self:
        return self._edit(slot, c.EMPTY).note(Event("takes_back", self.world.task.slots[slot.index]))

    def skip(self, slot: CompiledSlot) -> Self:
        return self._edit(slot, c.SKIP).note(Event("skips", self.world.task.slots[slot.index]))

    def _edit(self, slot: CompiledSlot, edit: int) -> Self:
        stage(self.state, slot.index, edit)
        return self.answer(c.NO_VERDICT).void(slot)

    def answer(self, verdict: int, *, failed: bool = False) -> Self:
        take_turn(self.state, verdict, failed)
        return self

    def void(self, slot: CompiledSlot | None = None) -> Self:
        if slot is None or not slot.secret:
            self.changed, self.agreed = True, frozenset()
        return self

    def reads_all_values(self) -> bool:
        state = self.state
        held = (it.index for it in state.task.slots if state.status[it.index] != c.EMPTY and not it.secret)
        return set(state.read[: state.reading]).issuperset(held)

    def agree(self) -> Self:
        state = self.state
        if not self.changed and state.act == c.GO_AHEAD:
            self.agreed |= {state.part}
        if not self.changed and state.asked == c.NONE and self.reads_all_values():
            written = state.task.nodes[state.part].kind == c.GO_AHEAD
            self.agreed |= {ALL_VALUES, FOR_ONE_CALL} if written else {ALL_VALUES}
        return self.answer(c.YES).note(Event("yes"))


all_fields = attrgetter(*SearchState.__match_args__)
