"""Proving a frame without a search, for every policy, every history and any number of slots.

Two lemmas are enough, and each is tried on the real engine:

- *An act is left*, whatever the statuses are, and whatever else the `never` rules read. No other rule can
  empty a menu, and a table only chooses from it.
- *Every legal act makes progress.* With a helpful reply, it raises a status and lowers none, or ends the
  frame. Statuses can rise only so far, so the frame ends, whichever acts are chosen.

Legality and the rules see the slots that they name, and of the rest only counts, up to the largest number
that a count is compared with. So one *layout* of statuses stands for all that look the same, and their number
does not grow with the frame. Layouts that no conversation reaches are tried too, so a lemma that fails is not
yet a fault: that frame is searched.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import product

from attrs import define, evolve

from dlgkit.analysis.verify.search import signals_in
from dlgkit.analysis.verify.search_state import SearchState, helpful
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.acts import at_goal
from dlgkit.engine.observations import survey
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import CompiledRule, CompiledSlot, Node, Op
from dlgkit.hierarchy.compiler import is_sure_to_follow

Layout = dict[int, int]
"""The status of each of a frame's slots, or SKIP for one that the frame leaves out."""

DOUBTS = (c.LOW, c.MEDIUM, c.HIGH)
LEGALITY_CAPS = {c.EMPTY: 1, c.LOW: 1, c.MEDIUM: 1, c.HIGH: 1, c.CONFIRMED: 0, c.PENDING: 2}
"""`legal_acts` cannot tell a count that is this high from a higher one."""
LEVELS = {
    **dict.fromkeys((c.FACT, c.PART_DONE, c.PRESENTED, c.VOLUNTEERED), 2),
    **dict.fromkeys((c.SLOT_STATUS, c.FRAME_STATUS), c.CONFIRMED + 1),
    **{c.PROGRESS: c.FINISHED + 1, c.RESULT: c.MANY_ROWS + 1},
    **{c.RETRIES: c.MAX_RETRIES + 1, c.TROUBLE: c.MAX_TROUBLE + 1},
}
"""How many values each signal has. One that a layout does not settle is tried at them all."""


@define
class Lemma:
    holds: bool = True
    cases: int = 0
    counterexample: Layout | None = None


class Induction:
    """Frames of one shape share a proof of progress, whichever tasks they are in."""

    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._progress: dict[Hashable, Lemma] = {}

    def prove(self, start: SearchState, frame: Node) -> Lemma:
        if not is_regular(start, frame):
            return Lemma(holds=False)
        sorts = Counter(sort_of(slot) for slot in frame.slots)
        enough = frozenset((sort, min(count, sum(LEGALITY_CAPS.values()))) for sort, count in sorts.items())
        shape = (enough, frame.until_filled, frozenset(action.act for action in frame.actions))
        if shape not in self._progress:
            self._progress[shape] = self._every_act_makes_progress(start, frame)
        progress, left = self._progress[shape], self._an_act_is_left(start.fork().state, frame)
        cases = progress.cases + left.cases
        return Lemma(progress.holds and left.holds and cases <= self._steps, cases, left.counterexample)

    def _every_act_makes_progress(self, start: SearchState, frame: Node) -> Lemma:
        lemma = Lemma()
        for last in {sort_of(slot): slot for slot in frame.slots}.values():  # so that each sort is asked for
            for layout in layouts([*(it for it in frame.slots if it is not last), last], (), LEGALITY_CAPS):
                point = start.fork()
                if lay_out(point.state, frame, layout):
                    acts = {frame.actions[it].act: it for it in point.state.menu[: point.state.options]}
                    lemma.cases += len(acts)
                    lemma.holds &= all(makes_progress(point, frame, column) for column in acts.values())
        return lemma

    def _an_act_is_left(self, state: EngineState, frame: Node) -> Lemma:
        bans = [rule for rule in (*frame.rules, *state.task.fallback) if not rule.always]
        signals = signals_in(rule.condition for rule in bans)
        subjects = {op.subject for op in signals if op.code in (c.SLOT_STATUS, c.FRAME_STATUS)}
        named = [slot for slot in frame.slots if slot.index in subjects]
        own = {Op(code, slot.index) for slot in named for code in (c.SLOT_STATUS, c.FRAME_STATUS)}
        free = [op for op in signals if op not in own and op.code not in (c.COUNT, c.FOCUS_STATUS)]
        # Whether an echo is legal depends on which slot is the next to be empty, which a layout leaves open.
        unsure = (c.ECHO, c.ECHO_ALL) if any(slot.yes_no or slot.secret for slot in frame.slots) else ()
        counted = [slot for slot in frame.slots if slot.index not in subjects]
        caps, cases = caps_of(bans, len(frame.slots)), 0
        for levels in product(*(range(LEVELS.get(op.code, len(frame.slots))) for op in free)):
            rules = with_constants(bans, dict(zip(free, levels, strict=True)))
            for layout in layouts(counted, named, caps):
                cases += 1
                if cases > self._steps:
                    return Lemma(False, cases)
                if lay_out(state, frame, layout):
                    action_selection.obey(state, frame, rules, False)
                    if all(frame.actions[it].act in unsure for it in state.menu[: state.options]):
                        return Lemma(False, cases, layout)
        return Lemma(True, cases)


def is_regular(start: SearchState, frame: Node) -> bool:
    """Whether the lemmas apply: the engine places the focus, and a slot asked for can be given and kept."""
    world, nodes = start.world, start.state.task.nodes
    places, names = world.task.outline.places, world.task.slots
    if frame.moves_focus or any(nodes[it].offer for slot in frame.slots for it in slot.frames):
        return False
    # An optional slot is locked even if it is empty, so its frame must be over by then.
    optional = {names[slot.index] for slot in frame.slots if slot.optional}
    locking = (call for call, locked in world.locks.items() if optional.intersection(locked))
    if not all(frame.index < it and is_sure_to_follow(places[frame.index], places[it]) for it in locking):
        return False
    return not any(names[slot.index] in world.trap_slots for slot in frame.slots)


def sort_of(slot: CompiledSlot) -> tuple[bool, bool]:
    return slot.yes_no, slot.secret


def makes_progress(before: SearchState, frame: Node, column: int) -> bool:
    after = before.fork()
    if c.is_question(action_selection.take(after.state, frame, column)):
        after = helpful(after)
    rises = [after.state.status[it.index] - before.state.status[it.index] for it in frame.slots]
    return min(rises) >= 0 and (max(rises) > 0 or after.state.done[frame.index] != 0)


def with_constants(rules: Sequence[CompiledRule], values: dict[Op, int]) -> tuple[CompiledRule, ...]:
    constants = {op: Op(c.CONSTANT, number=value) for op, value in values.items()}
    return tuple(evolve(it, condition=tuple(constants.get(op, op) for op in it.condition)) for it in rules)


def caps_of(rules: Sequence[CompiledRule], slots: int) -> dict[int, int]:
    """For each count, a number past which the rules see no difference. Arithmetic on it needs them all."""
    caps = dict(LEGALITY_CAPS)
    for program in (rule.condition for rule in rules):
        compared = {}
        for at in range(len(program) - 2):
            left, right, operator = program[at : at + 3]
            is_comparison = operator.code in (c.EQUAL, c.LESS, c.AT_MOST)
            if is_comparison and {left.code, right.code} == {c.COUNT, c.CONSTANT}:
                compared[at] = compared[at + 1] = int(left.number + right.number) + 1
        for at, op in enumerate(program):
            if op.code == c.COUNT:
                caps[op.subject] = max(caps[op.subject], min(compared.get(at, slots), slots))
    return caps


def layouts(
    counted: Sequence[CompiledSlot], named: Sequence[CompiledSlot], caps: dict[int, int]
) -> Iterator[Layout]:
    """Each status of each named slot, with each tally of the others. The last of those is the first empty."""
    doubtable = [slot.index for slot in counted if not slot.secret]
    each = [
        (c.EMPTY, c.CONFIRMED, *DOUBTS * (not it.secret), *[c.SKIP] * may_be_left_out(it)) for it in named
    ]
    for empty, low, medium, high, confirmed in tallies(counted, caps):
        layout = dict(zip(doubtable, [c.LOW] * low + [c.MEDIUM] * medium + [c.HIGH] * high, strict=False))
        rest = [slot.index for slot in reversed(counted) if slot.index not in layout]
        layout |= dict.fromkeys(rest, c.SKIP)
        layout |= zip(rest, [c.EMPTY] * empty + [c.CONFIRMED] * confirmed, strict=False)
        for statuses in product(*each):
            yield layout | {slot.index: status for slot, status in zip(named, statuses, strict=True)}


def tallies(slots: Sequence[CompiledSlot], caps: dict[int, int]) -> Iterator[tuple[int, ...]]:
    """How many slots have each status. A count at its top stands for any more, so those are left out."""
    tops = [max(caps[it], caps[c.PENDING] * (it in DOUBTS)) for it in range(c.PENDING)]
    doubtable, fewest = sum(not it.secret for it in slots), sum(not may_be_left_out(it) for it in slots)
    seen = set()
    for doubts in product(*(range(tops[it] + 1) for it in DOUBTS)):
        pending = sum(doubts)
        if pending > doubtable:
            continue
        looks = (*map(min, doubts, map(caps.__getitem__, DOUBTS)), min(pending, caps[c.PENDING]))
        for empty, confirmed in product(range(tops[c.EMPTY] + 1), range(tops[c.CONFIRMED] + 1)):
            tally, total = (empty, *doubts, confirmed), empty + pending + confirmed
            if (looks, empty, confirmed) in seen or total > len(slots):
                continue
            if total >= fewest or any(count == top for count, top in zip(tally, tops, strict=True)):
                seen.add((looks, empty, confirmed))
                yield tally


def may_be_left_out(slot: CompiledSlot) -> bool:
    return slot.optional or bool(slot.when)


def lay_out(state: EngineState, frame: Node, layout: Layout) -> bool:
    """Put the legal acts on the menu. False if the frame is at its goal, and so has nothing to decide."""
    for slot, status in layout.items():
        state.wanted[slot] = state.said[slot] = status != c.SKIP
        state.status[slot] = c.EMPTY if status == c.SKIP else status
    survey(state, frame)
    action_selection.list_legal(state, frame)
    return not at_goal(state, frame)
