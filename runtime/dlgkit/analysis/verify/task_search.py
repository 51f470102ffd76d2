"""Searching a whole task: its parts in every order that corrections, queries and calls can bring about.

The search tells apart only what can be seen of the frames from outside them. What goes on inside each is left
to the proof of that frame. One that needs a search starts from the points at which this one enters it.
"""

from collections.abc import Collection, Hashable, Iterator
from itertools import islice
from typing import Any

from dlgkit.analysis.samples import Subject
from dlgkit.analysis.stories import Event
from dlgkit.analysis.verify.abstraction import Abstraction
from dlgkit.analysis.verify.events import (
    EVERY_STATUS,
    changes,
    fill_up,
    helpful,
    outcomes,
    verdicts,
    wants_verdict,
    with_volunteered_reversed,
)
from dlgkit.analysis.verify.search import StateSearch, loop_since
from dlgkit.analysis.verify.search_state import SearchState, World
from dlgkit.analysis.verify.stretches import SURE_TO_END
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.acts import first_open, just_agreed_to_all
from dlgkit.engine.state import EngineState, fingerprint
from dlgkit.engine.structure import CompiledSlot, Node
from dlgkit.hierarchy.outline import Place
from dlgkit_dsl.model.expressions import CLOCK, METADATA, STATUSES


def is_unavoidable(place: Place) -> bool:
    return not any(it.part.when or it.subtask.any_order for it in place.lineage())


class TaskSearch(StateSearch):
    """A frame or a stretch is crossed in one step. The key keeps what is read of it from outside."""

    def __init__(self, world: World, proved: Collection[int] = (), *, repairs: bool = True) -> None:
        """`proved` are the frames that need no search, whatever state they are entered in."""
        super().__init__(world, 0)
        self.entries: list[SearchState] = []
        """The points at which a frame is about to decide."""
        self._repairs = repairs
        self._outside = Abstraction(world, proved)
        self._calls = [node.index for node in world.task.tree.nodes if node.kind == c.CALL]

    def _changeable(self, state: EngineState) -> Iterator[CompiledSlot]:
        """Of each sort, one slot that is not locked."""
        for alike in self._outside.stage(state).sorts:
            yield from islice((it for it in reversed(alike) if not state.locked[it.index]), 1)

    def _refusable(self, state: EngineState) -> Iterator[CompiledSlot]:
        """Of each sort, one slot that has a value and is locked, and one that has a value and is not."""
        for alike in self._outside.stage(state).sorts:
            filled = (slot for slot in alike if slot.optional or state.status[slot.index] != c.EMPTY)
            yield from {state.locked[slot.index]: slot for slot in filled}.values()

    def _all_locked(self, state: EngineState) -> Hashable:
        """For each sort, whether the user can no longer change any of it."""
        sorts = self._outside.stage(state).sorts if any(state.locked) else ()
        return tuple([all(state.locked[slot.index] for slot in alike) for alike in sorts])

    def key(self, point: SearchState) -> Hashable:
        state = point.state
        # A call that has returned never runs again.
        failed = [state.failed[call] and not state.done[call] for call in self._calls]
        agreed = point.agreed - self._outside.stage(state).spent
        consent = (state.consent, just_agreed_to_all(state), agreed, point.failed, *failed)
        return (
            self._outside.whereabouts(state),
            bool(state.unwinding),
            consent if self._calls else None,
            self._all_locked(state),
            self._outside.view(point),
        )

    def bot_steps(self, point: SearchState) -> Iterator[tuple[SearchState, bool]]:
        for after, helped in self._bot_steps(point.fork()):
            if helped or self._repairs:
                yield after, helped

    def _bot_steps(self, point: SearchState) -> Iterator[tuple[SearchState, bool]]:
        index = point.state.node if point.state.which else action_selection.decider(point.state)
        if index == c.NONE:
            point.over = True
            yield point, True
            return
        node = point.state.task.nodes[index]
        if node.kind == c.FRAME or self._unit_at(point.state, node) in self._outside.stretch_of:
            self.entries.append(point)
            yield from self._cross(point.fork(), node, at_once=False)
            yield from ((it, False) for it, _ in self._cross(point.fork(), node, at_once=True))
            return
        act = point.decide(node)
        if point.fault:
            yield point, True
        elif point.speaking:
            yield helpful(point), True
            yield from self._unhelpful(point)
        else:
            yield from outcomes(point, act, self._refusable(point.state))

    def _unit_at(self, state: EngineState, node: Node) -> int:
        """The stretch that the node is in, or is about to start a part of. Otherwise the node itself."""
        units = self._outside.stage(state).units
        is_within = node.kind == c.FRAME or node.index in units or state.which
        part = node.index if is_within else first_open(state, node)
        return units.get(part, node.index)

    def _cross(self, point: SearchState, node: Node, *, at_once: bool) -> Iterator[tuple[SearchState, bool]]:
        """Go through a frame or a stretch with a helpful user, and branch off at its questions."""
        unit, nodes = self._unit_at(point.state, node), point.state.task.nodes
        visited: dict[Hashable, int] = {}
        while not point.fault:
            index = point.state.node if point.state.which else action_selection.decider(point.state)
            if index == c.NONE or self._unit_at(point.state, nodes[index]) != unit:
                break
            if (here := fingerprint(point.state)) in visited:
                point.fault = loop_since(visited[here], point)
                break
            visited[here] = point.turns
            act = point.decide(nodes[index])
            if act in SURE_TO_END:
                (point, _), *others = outcomes(point, act, self._refusable(point.state))
                yield from ((it, False) for it, _ in others)
            elif point.speaking and not point.fault:
                yield from self._unhelpful(point)
                point = helpful(point, at_once=at_once)
        point.speaking = False
        yield point, True

    def _unhelpful(self, question: SearchState) -> Iterator[tuple[SearchState, bool]]:
        yield from ((it, False) for it in verdicts(question))
        if self._calls and wants_verdict(question):
            # "Yes, but": the conversation makes the change first.
            state = question.state
            slots = self._changeable(state) if state.act == c.GO_AHEAD else [state.task.slots[state.read[0]]]
            for slot in slots:
                if not (slot.secret or state.locked[slot.index]):
                    yield question.fork().say(slot).agree(), False

    def additions(self, point: SearchState) -> Iterator[SearchState]:
        if not self._repairs:
            return
        task = self.world.task
        for slot in self._changeable(point.state):
            statuses = EVERY_STATUS if slot.index in self._outside.watched else (c.HIGH,)
            yield from changes(point, slot, statuses)
        if any(op.code == c.PROGRESS for _, op in self._outside.signals):
            frames = (node for node in task.tree.nodes if node.kind == c.FRAME and not node.offer)
            yield from (fill_up(point.fork(), frame) for frame in frames)
        yield from self._changes_outside(point)
        yield from self._other_histories(point)
        yield from self._other_doubts(point)

    def _changes_outside(self, point: SearchState) -> Iterator[SearchState]:
        """What can change between turns: another task's slot, metadata, the day and a look's result."""
        for subject, values in self.world.values.items():
            for wish, value in enumerate(values):
                if event := self._change_of(subject, value, point.state):
                    other = point.fork()
                    other.wish(subject, wish)
                    yield other.note(event)

    def _change_of(self, subject: Subject, value: Any, state: EngineState) -> Event | None:
        outline = self.world.task.outline
        if isinstance(subject, str):
            return None if subject in outline.frames_of else Event("kept", subject, value)
        source, key = subject
        if source in (METADATA, CLOCK):
            return Event("given", key, value)
        has_looked = any(look.function == source and state.done[look.index] for look in outline.looks)
        return Event("returns", source, {key: value}) if has_looked else None

    def _may_have_reached(self, state: EngineState, part: int) -> bool:
        """Not if it lies beyond a call that has yet to run, and that no conversation can get round."""
        places = self.world.task.outline.places
        return not any(
            call < part and not state.done[call] and is_unavoidable(places[call]) for call in self._calls
        )

    def _other_histories(self, point: SearchState) -> Iterator[SearchState]:
        """Other ways through a frame may leave other counts behind, or the next one finished."""
        places = self.world.task.outline.places
        unseen, all_nodes = self._outside.unseen, point.state.task.nodes
        for joined in list(self._outside.ahead(point.state).values())[1:]:
            if not self._may_have_reached(point.state, joined[0]):
                continue
            other = point.fork()
            nodes = [node for first in joined for node in all_nodes[first : unseen[first][-1].end]]
            for slot in (slot for node in nodes for slot in node.slots):
                other.state.status[slot.index] = c.CONFIRMED
            other.suppose(places[joined[0]].name, "finished already")
            for node in nodes:
                other.state.done[node.index] = 1
            yield other
        for node, op in self._outside.signals:
            if op.code == c.VOLUNTEERED:
                yield with_volunteered_reversed(point)
            elif op.code == c.RETRIES and point.state.retries[node.index] > 0:
                for retries in range(1, c.MAX_RETRIES + 1):
                    other = point.fork().suppose(f"`retries` in {places[node.index].name}", str(retries))
                    other.state.retries[node.index] = retries
                    yield other

    def _other_doubts(self, point: SearchState) -> Iterator[SearchState]:
        """With another history, a frame that may accept its values could have left one less sure."""
        state, task = point.state, self.world.task
        for slot in (state.task.slots[it] for it in sorted(self._outside.watched)):
            frames = [state.task.nodes[it] for it in slot.frames]
            may_be_accepted = frames and all(it.until_filled and state.done[it.index] for it in frames)
            is_open = not (slot.secret or state.locked[slot.index] or state.status[slot.index] == c.EMPTY)
            for status in EVERY_STATUS if may_be_accepted and is_open else ():
                other = point.fork().suppose(task.slots[slot.index], f"left {STATUSES[status]}")
                other.state.status[slot.index] = status
                yield other
