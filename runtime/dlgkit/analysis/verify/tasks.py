"""Searching a whole task: its parts in every order that corrections, queries and calls can bring about.

The search tells apart only what can be seen of the frames from outside them. What goes on inside each is left
to the search of that frame, which starts from the points at which this one enters it.
"""

from collections.abc import Hashable, Iterator
from itertools import islice

from dlgkit.analysis.stories import Event
from dlgkit.analysis.verify.frames import frame_signals
from dlgkit.analysis.verify.search import StateSearch, deciding_programs, loop_since, signals_in
from dlgkit.analysis.verify.search_state import (
    EVERY_STATUS,
    SearchState,
    World,
    changes,
    fill_up,
    helpful,
    outcomes,
    verdicts,
    wants_verdict,
    with_volunteered_reversed,
)
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.acts import just_agreed_to_all, settled
from dlgkit.engine.observations import read
from dlgkit.engine.state import EngineState, fingerprint
from dlgkit.engine.structure import CompiledSlot, Node, Op
from dlgkit.learning.samples import Subject, subjects_of
from dlgkit_dsl.model.expressions import CLOCK, METADATA

STATUS_SIGNALS = (c.SLOT_STATUS, c.FRAME_STATUS)


def outer_signals(world: World) -> Iterator[tuple[int, Op]]:
    """What subtasks read to choose a part, and what frames read of the task that they cannot change."""
    nodes = world.task.task.nodes
    for node in nodes:
        if node.kind == c.SUBTASK:
            # In written order, a table only picks a frame's first style, and each of those is searched.
            programs = deciding_programs(node) if node.any_order else [it.condition for it in node.rules]
            programs += [nodes[part].when for part in node.parts]
            yield from ((node.index, op) for op in signals_in(programs))
        elif node.kind == c.FRAME:
            own = {slot.index for slot in node.slots}
            for op in frame_signals(world, node.index):
                foreign_status = op.code in STATUS_SIGNALS and op.subject not in own
                if foreign_status or op.code in (c.PROGRESS, c.PART_DONE, c.VOLUNTEERED):
                    yield 0, op


class Abstraction:
    """A frame whose progress nothing reads is *unseen*, and matters only once the dialogue gets to it.

    So of those that are open, only the first two are told apart. Corrections can reopen any set of them, and
    without this the search would double with each frame.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        nodes = world.task.task.nodes
        self.signals = [(nodes[node], op) for node, op in dict.fromkeys(outer_signals(world))]
        self.watched = {op.subject for _, op in self.signals if op.code in STATUS_SIGNALS}
        followed = {op.subject for _, op in self.signals if op.code in (c.PROGRESS, c.PART_DONE)}
        self._unseen: dict[int, list[int]] = {}
        """Each with its ancestors."""
        self._facts = {node.index: self._foreign_facts(node) for node in nodes if node.kind == c.FRAME}
        for frame in self._facts:
            lineage = [place.index for place in world.task.outline.places[frame].lineage()]
            is_read = any(slot.index in self.watched for slot in nodes[frame].slots)
            is_followed = any(it in followed or nodes[it].any_order for it in lineage)
            if not (is_read or is_followed or nodes[frame].offer):
                self._unseen[frame] = lineage
        hidden = {index for lineage in self._unseen.values() for index in lineage}
        self._seen = [node.index for node in nodes if node.index not in hidden]
        self._seen_facts = [op.subject for _, op in self.signals if op.code == c.FACT]
        self._seen_facts += [fact for frame in self._seen for fact in self._facts.get(frame, ())]
        self._subjects = [subjects_of(fact) for fact in world.task.facts]
        # A user can change a slot of the task again when it matters, but not these.
        self._settled: list[Subject] = [it for it in world.values if it not in world.task.outline.frames_of]
        self._settled += world.trap_slots
        self._trap_slots = [world.task.outline.slots[name] for name in world.trap_slots]

    def _foreign_facts(self, frame: Node) -> list[int]:
        task = self._world.task
        own = {task.slots[slot.index] for slot in frame.slots}
        facts = [op.subject for op in frame_signals(self._world, frame.index) if op.code == c.FACT]
        return [fact for fact in facts if not own.issuperset(subjects_of(task.facts[fact]))]

    def ahead(self, state: EngineState) -> list[int]:
        """The first two unseen frames that are still to do."""
        still_open = (
            it for it, lineage in self._unseen.items() if not any(settled(state, up) for up in lineage)
        )
        return list(islice(still_open, 2))

    def view(self, point: SearchState) -> Hashable:
        state, ahead = point.state, self.ahead(point.state)
        facts = [*self._seen_facts, *(fact for frame in ahead for fact in self._facts[frame])]
        subjects = [*self._settled, *(subject for fact in facts for subject in self._subjects[fact])]
        return (
            tuple(ahead),
            *[state.done[index] for index in self._seen],
            *state.skipped,
            *state.results,
            *[state.status[slot] == c.EMPTY for slot in self._trap_slots],
            *[read(state, node, op) for node, op in self.signals],
            *[state.facts[fact] for fact in facts],
            *[point.wishes.get(subject) for subject in subjects],
        )


class TaskSearch(StateSearch):
    """A frame is crossed in one step. Of what goes on inside it, the key keeps what is read from outside."""

    def __init__(self, world: World, *, repairs: bool = True) -> None:
        super().__init__(world, 0)
        self.entries: list[SearchState] = []
        """The points at which a frame is about to decide."""
        self._repairs = repairs
        self._outside = Abstraction(world)
        one_of_each_sort = {self._sort_of(slot): slot for slot in world.task.task.slots if slot.frames}
        self._slots = list(one_of_each_sort.values())
        self._calls = any(node.kind == c.CALL for node in world.task.task.nodes)

    def _sort_of(self, slot: CompiledSlot) -> Hashable:
        """A change to any slot of one sort undoes the same work."""
        name = self.world.task.slots[slot.index]
        read_outside = slot.index in self._outside.watched or name in self.world.values
        if read_outside or name in self.world.trap_slots:
            return slot.index
        locked_by = tuple(call for call, slots in self.world.locks.items() if name in slots)
        return slot.frames, slot.dependents, slot.optional, slot.secret, locked_by

    def key(self, point: SearchState) -> Hashable:
        state = point.state
        top = state.task.nodes[state.node]
        consent = (state.consent, just_agreed_to_all(state), point.agreed, point.retrying, *state.failed)
        return (
            state.node,
            bool(state.unwinding),
            top.kind == c.FRAME and action_selection.reached_goal(state, top),
            consent if self._calls else None,
            tuple([state.locked[slot.index] for slot in self._slots]) if self._calls else None,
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
        if node.kind == c.FRAME:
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
            yield from outcomes(point, act)

    def _cross(self, point: SearchState, frame: Node, *, at_once: bool) -> Iterator[tuple[SearchState, bool]]:
        """Go through a frame with a helpful user, and branch off at each of its questions."""
        visited: dict[Hashable, int] = {}
        while not point.fault and (point.state.which or action_selection.decider(point.state) == frame.index):
            if (here := fingerprint(point.state)) in visited:
                point.fault = loop_since(visited[here], point)
                break
            visited[here] = point.turns
            point.decide(frame)
            if point.speaking and not point.fault:
                yield from self._unhelpful(point)
                point = helpful(point, at_once=at_once)
        point.speaking = False
        yield point, True

    def _unhelpful(self, question: SearchState) -> Iterator[tuple[SearchState, bool]]:
        yield from ((it, False) for it in verdicts(question))
        if self._calls and wants_verdict(question):
            # "Yes, but": the conversation makes the change first.
            state = question.state
            slots = self._slots if state.act == c.GO_AHEAD else [state.task.slots[state.read[0]]]
            for slot in slots:
                if not (slot.secret or state.locked[slot.index]):
                    yield question.fork().say(slot).agree(), False

    def additions(self, point: SearchState) -> Iterator[SearchState]:
        if not self._repairs:
            return
        task = self.world.task
        for slot in self._slots:
            statuses = EVERY_STATUS if slot.index in self._outside.watched else (c.HIGH,)
            yield from changes(point, slot, statuses)
        if any(op.code == c.PROGRESS for _, op in self._outside.signals):
            frames = (node for node in task.task.nodes if node.kind == c.FRAME and not node.offer)
            yield from (fill_up(point.fork(), frame) for frame in frames)
        yield from self._changes_outside(point)
        yield from self._other_histories(point)

    def _changes_outside(self, point: SearchState) -> Iterator[SearchState]:
        """What can change between turns: another task's slot, metadata, the day and a look's result."""
        outline = self.world.task.outline
        looked = {look.function for look in outline.looks if point.state.done[look.index]}
        for subject, values in self.world.values.items():
            for wish, value in enumerate(values):
                if isinstance(subject, str):
                    event = None if subject in outline.frames_of else Event("kept", subject, value)
                elif subject[0] in (METADATA, CLOCK):
                    event = Event("given", subject[1], value)
                else:
                    event = (
                        Event("returns", subject[0], {subject[1]: value}) if subject[0] in looked else None
                    )
                if event:
                    other = point.fork()
                    other.wish(subject, wish)
                    yield other.note(event)

    def _other_histories(self, point: SearchState) -> Iterator[SearchState]:
        """Other ways through a frame may leave other counts behind, or the next one finished."""
        places = self.world.task.outline.places
        for frame in self._outside.ahead(point.state)[1:]:
            other = point.fork()
            for slot in other.state.task.nodes[frame].slots:
                other.state.status[slot.index] = c.CONFIRMED
            other.state.done[frame] = 1
            yield other.suppose(places[frame].name, "finished already")
        for node, op in self._outside.signals:
            if op.code == c.VOLUNTEERED:
                yield with_volunteered_reversed(point)
            elif op.code == c.RETRIES and point.state.retries[node.index] > 0:
                for retries in range(1, c.MAX_RETRIES + 1):
                    other = point.fork().suppose(f"`retries` in {places[node.index].name}", str(retries))
                    other.state.retries[node.index] = retries
                    yield other
