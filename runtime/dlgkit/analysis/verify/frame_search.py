"""Searching one frame: every status of every slot, with every focus, style and history that it can see."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby

from dlgkit.analysis.samples import subjects_of
from dlgkit.analysis.verify.events import (
    EVERY_STATUS,
    changes,
    helpful,
    unheard,
    verdicts,
    with_volunteered_reversed,
)
from dlgkit.analysis.verify.layouts import Case
from dlgkit.analysis.verify.search import STATUS_SIGNALS, StateSearch, deciding_programs, signals_in
from dlgkit.analysis.verify.search_state import SearchState, World
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.observations import frame_status, read, survey
from dlgkit.engine.structure import CompiledSlot, Op

ANY_STATUS = -1
LOOP_STEPS = c.MAX_RETRIES + 4
"""Enough for a loop on one question to come back to the very same state."""


def frame_signals(world: World, frame: int) -> list[Op]:
    """All that the frame's decisions read, and the conditions under which it and its slots are needed."""
    task = world.task.tree
    node = task.nodes[frame]
    needed = [task.nodes[it.index].when for it in world.task.outline.places[frame].lineage()]
    fallback = [rule.condition for rule in task.fallback]
    return signals_in([*deciding_programs(node), *fallback, *needed, *(slot.when for slot in node.slots)])


class FrameSearch(StateSearch):
    """Neighbouring slots that the frame cannot tell apart are counted rather than listed."""

    def __init__(self, world: World, frame: int) -> None:
        super().__init__(world, frame)
        own, signals = {slot.index for slot in self.node.slots}, frame_signals(world, frame)
        named = {op.subject for op in signals if op.code in STATUS_SIGNALS}
        in_order = any(op.code == c.FOCUS for op in signals)

        def sort_of(slot: CompiledSlot) -> Hashable:
            return slot.index if in_order or slot.index in named else (slot.yes_no, slot.secret)

        self._runs = [[slot.index for slot in run] for _, run in groupby(self.node.slots, sort_of)]
        # The statuses and the focus are in the key already, and so is all that follows from them.
        implied = {Op(c.FOCUS), Op(c.FOCUS_STATUS), *(Op(c.FRAME_STATUS, slot) for slot in own)}
        implied |= {Op(c.COUNT, status) for status in (c.EMPTY, c.LOW, c.MEDIUM, c.HIGH, c.PENDING)}
        self._signals = [op for op in signals if op not in implied]
        self._counts_confirmed = Op(c.COUNT, c.CONFIRMED) in signals
        facts = [world.task.facts[op.subject] for op in signals if op.code == c.FACT]
        self._subjects = list(dict.fromkeys(subject for fact in facts for subject in subjects_of(fact)))
        self._changed: set[Hashable] = set()

    def starts(self, entries: Iterable[SearchState]) -> Iterator[SearchState]:
        for point in entries:
            if point.state.node == self.node.index:
                yield point
                if not point.speaking:
                    yield point.listening().suppose("what follows", "said earlier")

    def faults_at(self, case: Case, entries: Iterable[SearchState]) -> Iterator[SearchState]:
        """Go straight to a case in which induction failed, since it may lie too deep for the search."""
        for point in (it.fork() for it in entries if it.state.node == self.node.index):
            for _ in range(c.MAX_TROUBLE + 1):
                if point.fault or not c.is_question(point.decide(self.node)):
                    break
                for surplus in (c.EMPTY, c.HIGH, c.MEDIUM, c.LOW, c.CONFIRMED):
                    line = self._saying(point.fork(), case, surplus)
                    if faulty := self.played_out(line, LOOP_STEPS):
                        yield faulty
                point = unheard(point)
                if action_selection.decider(point.state) != self.node.index:
                    break

    def _saying(self, point: SearchState, case: Case, surplus: int) -> SearchState:
        layout, node = case.layout, self.node
        for slot in (it for it in self.node.slots if not point.state.locked[it.index]):
            status = surplus if layout[slot.index] == c.SKIP else layout[slot.index]
            if status != c.EMPTY:
                point.say(slot, status).suppositions += slot.secret or status == c.CONFIRMED
        return self._with_focus(point, case.focus) if node.moves_focus else point

    def _with_focus(self, point: SearchState, place: int) -> SearchState:
        if point.state.focus[self.node.index] == place:
            return point
        other = point.fork().suppose("the focus", self.world.task.slots[self.node.slots[place].index])
        other.state.focus[self.node.index] = place
        return other

    def key(self, point: SearchState) -> Hashable:
        return self._context(point), self._statuses(point)

    def _context(self, point: SearchState) -> Hashable:
        state, node = point.state, self.node
        if self._counts_confirmed:
            survey(state, node)
        return (
            state.focus[node.index] if node.moves_focus else c.NONE,
            state.style[node.index],
            state.presented[node.index],
            state.done[node.index] or state.unwinding,
            *[state.locked[slot.index] for slot in node.slots],
            *[read(state, node, op) for op in self._signals],
            *[point.wishes.get(subject) for subject in self._subjects],
        )

    def _statuses(self, point: SearchState, but: int = c.NONE) -> Hashable:
        state, statuses = point.state, []
        for run in self._runs:
            statuses += sorted([ANY_STATUS if slot == but else frame_status(state, slot) for slot in run])
        return tuple(statuses)

    def bot_steps(self, point: SearchState) -> Iterator[tuple[SearchState, bool]]:
        point = point.fork()
        point.over = not point.state.which and action_selection.decider(point.state) != self.node.index
        if not point.over:
            point.decide(self.node)
        if point.over or point.fault or not point.speaking:
            yield point, True
        else:
            yield helpful(point), True
            yield from ((it, False) for it in verdicts(point))

    def additions(self, point: SearchState) -> Iterator[SearchState]:
        """Points that differ in one slot lead to the same ones when it changes, so one of them is enough."""
        context = self._context(point)
        for slot in self.node.slots:
            if point.state.locked[slot.index]:
                continue
            plain = not (slot.optional or slot.when or self.world.task.slots[slot.index] in self._subjects)
            change = (context, self._statuses(point, but=slot.index), None if plain else slot.index)
            if change not in self._changed:
                self._changed.add(change)
                yield from changes(point, slot, EVERY_STATUS)
        if context not in self._changed:
            self._changed.add(context)
            yield from self._other_histories(point)
        # Whether a change sets it depends on what was said before, which the key leaves out.
        if Op(c.VOLUNTEERED) in self._signals:
            yield with_volunteered_reversed(point)

    def _other_histories(self, point: SearchState) -> Iterator[SearchState]:
        """A frame that is reopened, or entered by another route, may start with any of these."""
        node, task = self.node, self.world.task
        if node.moves_focus:
            yield from (self._with_focus(point, place) for place in range(len(node.slots)))
        if point.state.presented[node.index]:
            other = point.fork().suppose("`presented`", "false")
            other.state.presented[node.index] = 0
            yield other
        for style in node.styles:
            other = point.fork().suppose("the style", task.styles[style])
            other.state.style[node.index] = style
            yield other
