"""A point in a conversation: the engine's state, how it was reached, and what the user has agreed to.

The last is kept here, apart from the engine's own record, so that the one can be checked against the other.
"""

import enum
from collections.abc import Hashable
from operator import attrgetter
from typing import Any, Self

from attrs import Factory, define

from dlgkit.analysis.events import Event, Story
from dlgkit.engine import codes as c
from dlgkit.engine import stack, transitions
from dlgkit.engine.state import State, copy_state
from dlgkit.engine.structure import Node, Slot
from dlgkit.hierarchy import Policy
from dlgkit.hierarchy.assembly import CompiledTask
from dlgkit.hierarchy.moves import Move
from dlgkit.hierarchy.run import latest_move
from dlgkit.learning.samples import Subject, comes_true, telling_values
from dlgkit_dsl.model.subtasks import Call

Trail = tuple["Trail", Move | Event] | None

ALL_VALUES = -1
"""Among the go-aheads agreed to: the last answer was a yes to every value of the task."""


class Fault(enum.Enum):
    NO_ACTION = "no action is left"
    SILENT_LOOP = "the bot loops without a word"
    NO_WAY_ON = "a user who answers every question never reaches the goal"
    NO_GO_AHEAD = "a call runs without its go-ahead"


@define
class World:
    """What the points of one task share."""

    task: CompiledTask
    values: dict[Subject, list[Any]]
    _facts: dict[Hashable, list[int]] = Factory(dict)

    def facts(self, state: State, wishes: dict[Subject, int]) -> list[int]:
        """Conditions see a wish only while the slot is filled with it."""
        outline = self.task.outline
        held = frozenset(
            (subject, wish)
            for subject, wish in wishes.items()
            if subject not in outline.frames_of or state.status[outline.slots[str(subject)]] != c.EMPTY
        )
        if held not in self._facts:
            known: dict[Any, Any] = {subject: self.values[subject][wish] for subject, wish in held}
            known = {**self.task.defaults, **known}
            self._facts[held] = [int(comes_true(fact, known)) for fact in self.task.facts]
        return self._facts[held]


@define
class SearchState:
    """Each step changes the point and returns it, so `fork` it first."""

    world: World
    state: State
    wishes: dict[Subject, int]
    """For each thing that a condition reads, which of the world's values it was last given."""
    trail: Trail = None
    suppositions: int = 0
    turns: int = 0
    events: int = 0
    speaking: bool = False
    """The user has the floor, and may add to their line."""
    fills: int = 0
    changed: bool = False
    """A value has changed since the question was put."""
    agreed: frozenset[int] = frozenset()
    retrying: bool = False
    over: bool = False
    fault: Fault | None = None

    @classmethod
    def first(cls, policy: Policy, name: str) -> Self:
        task = policy.hierarchy.tasks[name]
        return cls(World(task, telling_values(task)), policy.start(name), {})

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
        point.speaking, point.fills, point.changed = True, 0, False
        point.turns += 1
        return point

    def decide(self, node: Node) -> int:
        """The bot takes one step, whose act is returned. A question hands the floor to the user."""
        state = self.state
        act = c.WHICH if state.which else stack.decide(state, node)
        self.speaking = act != c.NONE and act <= c.GO_AHEAD and not stack.is_silent(act)
        if self.speaking:
            self.turns, self.fills, self.changed = self.turns + 1, 0, False
            self.agreed -= {ALL_VALUES}
        if act == c.NONE:
            self.fault = Fault.NO_ACTION
        elif not stack.is_silent(act):
            self.note(latest_move(self.world.task, state))
        if act == c.CALL and not self._may_call(state.task.nodes[state.part]):
            self.fault = Fault.NO_GO_AHEAD
        return act

    def _may_call(self, call: Node) -> bool:
        written = self.world.task.outline.places[call.index].part
        if call.guard != c.NONE and not self.state.skipped[call.guard]:
            return call.guard in self.agreed
        if self.retrying or call.index in self.agreed:
            return call.index in self.agreed
        return ALL_VALUES in self.agreed or not (isinstance(written, Call) and written.asks)

    def say(self, slot: Slot, status: int = c.HIGH, wish: int | None = None) -> Self:
        """With no `wish`, the user wants what they wanted before."""
        name = self.world.task.slots[slot.index]
        value = self.wish(name, self.wishes.get(name, 0) if wish is None else wish)
        transitions.fill(self.state, slot, status)
        self.fills += 1
        transitions.end_turn(self.state, False, self.fills > 1)
        return self.void(slot).note(Event("says", name, value, status))

    def wish(self, subject: Subject, wish: int) -> Any:
        if subject not in self.world.values:
            return None
        self.wishes = {**self.wishes, subject: wish}
        return self.world.values[subject][wish]

    def take_back(self, slot: Slot) -> Self:
        transitions.empty(self.state, slot)
        return self.void(slot).note(Event("takes_back", self.world.task.slots[slot.index]))

    def skip(self, slot: Slot) -> Self:
        transitions.skip(self.state, slot)
        return self.void(slot).note(Event("skips", self.world.task.slots[slot.index]))

    def void(self, slot: Slot | None = None) -> Self:
        if slot is None or not slot.secret:
            self.changed, self.agreed = True, frozenset()
        return self

    def agree(self) -> Self:
        state = self.state
        read = state.read[: state.reading]
        held = (it.index for it in state.task.slots if state.status[it.index] != c.EMPTY and not it.secret)
        if not self.changed and state.act == c.GO_AHEAD:
            self.agreed |= {state.part}
        if not self.changed and state.asked == c.NONE and all(slot in read for slot in held):
            self.agreed |= {ALL_VALUES}
        transitions.agree(state)
        return self.note(Event("yes"))


all_fields = attrgetter(*SearchState.__match_args__)
