"""Searching a whole task: its parts in every order that corrections, queries and calls can bring about."""

from collections.abc import Hashable, Iterator

from dlgkit.analysis.events import Event
from dlgkit.analysis.verify import transitions
from dlgkit.analysis.verify.abstraction import Abstraction
from dlgkit.analysis.verify.search import Search, loop_since
from dlgkit.analysis.verify.search_state import SearchState, World
from dlgkit.engine import codes as c
from dlgkit.engine import stack
from dlgkit.engine.parts import just_agreed_to_all
from dlgkit.engine.state import fingerprint
from dlgkit.engine.structure import Node, Slot


class TaskSearch(Search):
    """A frame is crossed in one step. Of what goes on inside it, the key keeps what is read from outside."""

    def __init__(self, world: World, *, repairs: bool = True) -> None:
        super().__init__(world, 0)
        self.entries: list[SearchState] = []
        """The points at which a frame is about to decide."""
        self._repairs = repairs
        self._outside = Abstraction(world)
        self._slots = list({self._sort_of(it): it for it in world.task.task.slots if it.frames}.values())
        self._calls = any(node.kind == c.CALL for node in world.task.task.nodes)

    def _sort_of(self, slot: Slot) -> Hashable:
        """A change to any slot of one sort undoes the same work."""
        read_outside = (
            slot.index in self._outside.watched or self.world.task.slots[slot.index] in self.world.values
        )
        return slot.index if read_outside else (slot.frames, slot.dependents, slot.optional, slot.secret)

    def key(self, point: SearchState) -> Hashable:
        state = point.state
        top = state.task.nodes[state.node]
        consent = (state.consent, just_agreed_to_all(state), point.agreed, point.retrying, *state.failed)
        return (
            state.node,
            bool(state.unwinding),
            top.kind == c.FRAME and stack.reached_goal(state, top),
            consent if self._calls else None,
            self._outside.view(point),
        )

    def bot_steps(self, point: SearchState) -> Iterator[tuple[SearchState, bool]]:
        for after, helped in self._bot_steps(point.fork()):
            if helped or self._repairs:
                yield after, helped

    def _bot_steps(self, point: SearchState) -> Iterator[tuple[SearchState, bool]]:
        index = point.state.node if point.state.which else stack.decider(point.state)
        node = point.state.task.nodes[index]
        point.over = index == c.NONE
        if node.kind == c.FRAME and not point.over:
            self.entries.append(point)
            yield from self._cross(point.fork(), node, at_once=False)
            yield from ((it, False) for it, _ in self._cross(point.fork(), node, at_once=True))
            return
        act = c.NONE if point.over else point.decide(node)
        if point.over or point.fault:
            yield point, True
        elif point.speaking:
            yield transitions.helpful(point), True
            yield from self._unhelpful(point)
        else:
            yield from transitions.outcomes(point, act)

    def _cross(self, point: SearchState, frame: Node, *, at_once: bool) -> Iterator[tuple[SearchState, bool]]:
        """Go through a frame with a helpful user, and branch off at each of its questions."""
        visited: dict[Hashable, int] = {}
        while not point.fault and (point.state.which or stack.decider(point.state) == frame.index):
            if (here := fingerprint(point.state)) in visited:
                point.fault = loop_since(visited[here], point)
                break
            visited[here] = point.turns
            point.decide(frame)
            if point.speaking:
                yield from self._unhelpful(point)
                point = transitions.helpful(point, at_once=at_once)
        point.speaking = False
        yield point, True

    def _unhelpful(self, question: SearchState) -> Iterator[tuple[SearchState, bool]]:
        yield from ((it, False) for it in transitions.verdicts(question))
        if self._calls and transitions.wants_verdict(question):
            # "Yes, but": the conversation makes the change first.
            state = question.state
            slots = self._slots if state.act == c.GO_AHEAD else [state.task.slots[state.read[0]]]
            yield from ((question.fork().say(it).agree(), False) for it in slots if not it.secret)

    def additions(self, point: SearchState) -> Iterator[SearchState]:
        if not self._repairs:
            return
        task = self.world.task
        for slot in self._slots:
            statuses = transitions.EVERY_STATUS if slot.index in self._outside.watched else (c.HIGH,)
            yield from transitions.changes(point, slot, statuses)
        if any(op.code == c.PROGRESS for _, op in self._outside.signals):
            frames = (node for node in task.task.nodes if node.kind == c.FRAME and not node.offer)
            yield from (transitions.fill_up(point.fork(), frame) for frame in frames)
        for subject, values in self.world.values.items():
            if isinstance(subject, str) and subject not in task.outline.frames_of:
                for wish in range(len(values)):
                    other = point.fork()
                    yield other.note(Event("kept", subject, other.wish(subject, wish)))
        yield from self._other_histories(point)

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
                yield transitions.with_volunteered_reversed(point)
            elif op.code == c.RETRIES and point.state.retries[node.index] > 0:
                for retries in range(1, c.MAX_RETRIES + 1):
                    other = point.fork().suppose(f"`retries` in {places[node.index].name}", str(retries))
                    other.state.retries[node.index] = retries
                    yield other
