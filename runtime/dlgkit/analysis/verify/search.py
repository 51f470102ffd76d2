"""The search itself: shortest conversations first, and then a look for states with no way on.

Points are taken in order of their suppositions, then turns, then events, so the first fault has the best
story. Each step that a helpful user would bring about is kept as an edge. Walking those edges back from the
goal marks every point that has a way on, and any point left over is in a loop.
"""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import count

from attrs import evolve, frozen

from dlgkit.analysis.stories import Story
from dlgkit.analysis.verify.search_state import Fault, SearchState, World
from dlgkit.engine import codes as c
from dlgkit.engine.state import fingerprint
from dlgkit.engine.structure import Node, Op, Program
from dlgkit.hierarchy.outline import Place
from dlgkit_dsl.model.spec import Check

Cost = tuple[int, int, int]
Report = Callable[[int], None]
"""Told now and then how many states a search has reached."""
REPORT_EVERY = 100
GOAL = "goal"
STATUS_SIGNALS = (c.SLOT_STATUS, c.FRAME_STATUS)


@frozen
class Violation:
    fault: Fault
    place: Place
    """The frame, subtask or call at fault."""
    story: Story
    certain: bool
    """False if the story rests on a supposition."""


@frozen
class Finding:
    task: str
    place: Place
    """The task's root, or one of its frames."""
    states: int
    proved: bool
    """Whether the search ran to its end, and found nothing wrong."""
    violation: Violation | None = None
    uncovered: tuple[Check, ...] = ()
    """The checks that the proof says nothing of."""


def cost_of(point: SearchState) -> Cost:
    return point.suppositions, point.turns, point.events


def loop_since(turns: int, point: SearchState) -> Fault:
    return Fault.SILENT_LOOP if point.turns == turns else Fault.NO_WAY_ON


def signals_in(programs: Iterable[Program]) -> list[Op]:
    return list(dict.fromkeys(op for program in programs for op in program if c.reads_state(op.code)))


def deciding_programs(node: Node) -> list[Program]:
    return [*(rule.condition for rule in node.rules), *(it.program for it in node.variables)]


class StateSearch(ABC):
    def __init__(self, world: World, node: int) -> None:
        self.world = world
        self.node = world.task.tree.nodes[node]
        self.reached: dict[Hashable, SearchState] = {}
        self._helped_from: dict[Hashable, list[Hashable]] = {}

    @abstractmethod
    def key(self, point: SearchState) -> Hashable:
        """Of the points that share a key, only the first is followed up."""

    @abstractmethod
    def bot_steps(self, point: SearchState) -> Iterator[tuple[SearchState, bool]]:
        """What follows if the bot goes on, and whether it follows from a helpful reply."""

    @abstractmethod
    def additions(self, point: SearchState) -> Iterator[SearchState]:
        """What a user who has the floor can add to their line."""

    def run(self, starts: Iterable[SearchState], steps: int, report: Report = lambda _: None) -> Finding:
        tried, costs = count(), dict[Hashable, Cost]()
        queue = sorted((cost_of(it), next(tried), self._key(it), it) for it in starts)
        while queue and steps > 0:
            _, _, key, point = heapq.heappop(queue)
            if point.fault:
                return self._finding(False, self._violation(point))
            if key == GOAL or key in self.reached:
                continue
            if len(self.reached) % REPORT_EVERY == 0:
                report(len(self.reached))
            # A loop is looked for each time that the search has doubled, so that one is reported early.
            if len(self.reached).bit_count() == 1 and (loop := self._loop_from(self._trapped()[:1])):
                return self._finding(False, loop)
            self.reached[key] = point
            for after, after_key in self._successors(point, key):
                steps -= 1
                cost = cost_of(after)
                if after_key not in costs or cost < costs[after_key]:
                    costs[after_key] = cost
                    heapq.heappush(queue, (cost, next(tried), after_key, after))
        loop = self._loop_from(self._trapped())
        return self._finding(not (queue or loop), loop)

    def _key(self, point: SearchState) -> Hashable:
        if point.fault:
            return point.fault
        return GOAL if point.over else (point.speaking, point.state.which, self.key(point))

    def _successors(self, point: SearchState, key: Hashable) -> Iterator[tuple[SearchState, Hashable]]:
        for after, helped in self.bot_steps(point):
            after_key = self._key(after)
            if helped:
                self._helped_from.setdefault(after_key, []).append(key)
            yield after, after_key
        if point.speaking:
            yield from ((after, self._key(after)) for after in self.additions(point))

    def _trapped(self) -> list[SearchState]:
        """The points from which helpful replies only go round. Any point not searched is a way out."""
        ways_out = [key for key in self._helped_from if key not in self.reached]
        free = set(ways_out)
        for key in ways_out:
            fresh = [it for it in self._helped_from.get(key, ()) if it not in free]
            ways_out += fresh
            free.update(fresh)
        return [point for key, point in self.reached.items() if key not in free]

    def _loop_from(self, trapped: Iterable[SearchState]) -> Violation | None:
        """Points that share a key may only seem to go round, so each is played out to be sure."""
        faulty = next(filter(None, map(self.played_out, trapped)), None)
        return self._violation(faulty) if faulty else None

    def played_out(self, point: SearchState, steps: float = math.inf) -> SearchState | None:
        """The fault that helpful replies lead to within so many steps. A loop is shown by its first round."""
        turns_at: dict[Hashable, int] = {}
        keys: set[Hashable] = set()
        again: SearchState | None = None
        while not (point.over or point.fault) and len(turns_at) < steps:
            if again is None and self._key(point) in keys:
                again = point
            if (here := fingerprint(point.state)) in turns_at:
                return evolve(again or point, fault=loop_since(turns_at[here], point))
            keys.add(self._key(point))
            turns_at[here] = point.turns
            point = next(after for after, helped in self.bot_steps(point) if helped)
        return point if point.fault else None

    def _violation(self, point: SearchState) -> Violation:
        fault = point.fault
        assert fault
        index = point.state.part if fault is Fault.NO_GO_AHEAD else point.state.node
        return Violation(fault, self.world.task.outline.places[index], point.story(), not point.suppositions)

    def _finding(self, proved: bool, violation: Violation | None) -> Finding:
        task = self.world.task
        place = task.outline.places[self.node.index]
        return Finding(task.name, place, len(self.reached), proved, violation, self.world.uncovered_checks)
