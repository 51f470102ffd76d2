"""The cases of a proof by induction: the ways in which a frame's slots can stand.

Legality and the rules see the slots that they name, and of the rest only counts, up to the largest number
that a count is compared with. So one *layout* of statuses stands for all that look the same, and their number
does not grow with the frame.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from attrs import evolve

from dlgkit.analysis.verify.search import STATUS_SIGNALS, deciding_programs, signals_in
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.acts import at_goal
from dlgkit.engine.observations import survey
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import CompiledRule, CompiledSlot, Node, Op, Program

Layout = dict[int, int]
"""The status of each of a frame's slots, or SKIP for one that the frame leaves out."""

DOUBTS = (c.LOW, c.MEDIUM, c.HIGH)
LEGALITY_CAPS = {c.EMPTY: 1, c.LOW: 1, c.MEDIUM: 1, c.HIGH: 1, c.CONFIRMED: 0, c.PENDING: 2}
"""`legal_acts` cannot tell a count that is this high from a higher one."""
IN_EVERY_LAYOUT = (c.COUNT, c.FOCUS_STATUS, c.PRESENTED)
LEVELS = {
    **dict.fromkeys((c.FACT, c.PART_DONE, c.VOLUNTEERED), 2),
    **dict.fromkeys((c.SLOT_STATUS, c.FRAME_STATUS), c.CONFIRMED + 1),
    **{c.PROGRESS: c.FINISHED + 1, c.RESULT: c.MANY_ROWS + 1},
    **{c.RETRIES: c.MAX_RETRIES + 1, c.TROUBLE: c.MAX_TROUBLE + 1},
}
"""How many values each signal has. One that a layout does not settle is tried at them all."""


class Case(NamedTuple):
    layout: Layout
    focus: int


class Variant(NamedTuple):
    """A frame whose rules and table see a constant in place of each signal that a layout does not settle."""

    frame: Node
    constants: dict[Op, int]


class Cases:
    """All that a frame's rules and table can tell apart: each layout, with each variant that fits it."""

    def __init__(self, frame: Node, fallback: Sequence[CompiledRule]) -> None:
        self._frame = frame
        signals = signals_in(deciding_programs(frame))
        subjects = {op.subject for op in signals if op.code in STATUS_SIGNALS}
        self._named = {place: slot for place, slot in enumerate(frame.slots) if slot.index in subjects}
        own = {Op(code, slot.index) for slot in self._named.values() for code in STATUS_SIGNALS}
        self._free = [op for op in signals if op not in own and op.code not in IN_EVERY_LAYOUT]
        counts = [it for it in frame.variables if [op.code for op in it.program] == [c.COUNT]]
        programs = [rule.condition for rule in (*frame.rules, *fallback)]
        programs += [it.program for it in frame.variables if it not in counts]
        self._caps = caps_of(programs, len(frame.slots))
        for count in counts:  # A table caps these itself.
            status = count.program[0].subject
            self._caps[status] = max(self._caps[status], count.size - 1)

    def layouts(self) -> Iterator[tuple[Layout, int]]:
        counted = [slot for place, slot in enumerate(self._frame.slots) if place not in self._named]
        return with_each_focus(self._frame, counted, list(self._named.values()), self._caps)

    def variants(self) -> Iterator[Variant]:
        frame = self._frame
        for levels in product(*(range(LEVELS.get(op.code, len(frame.slots))) for op in self._free)):
            constants = dict(zip(self._free, levels, strict=True))
            rules = tuple(evolve(it, condition=filled_in(it.condition, constants)) for it in frame.rules)
            variables = tuple(evolve(it, program=filled_in(it.program, constants)) for it in frame.variables)
            yield Variant(evolve(frame, rules=rules, variables=variables), constants)

    def case(self, layout: Layout, focus: int, variant: Variant) -> Case:
        """With the focus on the very slot that the variant sees it on."""
        seen = variant.constants.get(Op(c.FOCUS), focus) if self._frame.moves_focus else focus
        one, other = self._frame.slots[focus].index, self._frame.slots[seen].index
        return Case(layout | {one: layout[other], other: layout[one]}, seen)

    def agree(self, variant: Variant, focus: int) -> bool:
        """A slot that is only counted stands for the others, but not for one that is named."""
        seen = variant.constants.get(Op(c.FOCUS), focus) if self._frame.moves_focus else focus
        return seen == focus or self._named.keys().isdisjoint((seen, focus))


def filled_in(program: Program, constants: dict[Op, int]) -> Program:
    return tuple(Op(c.CONSTANT, number=constants[op]) if op in constants else op for op in program)


def sort_of(slot: CompiledSlot) -> tuple[bool, bool]:
    return slot.yes_no, slot.secret


def with_each_focus(
    frame: Node, counted: Sequence[CompiledSlot], named: Sequence[CompiledSlot], caps: dict[int, int]
) -> Iterator[tuple[Layout, int]]:
    """Layouts, each with the focus's place. If the frame moves that, it is tried on a slot of each sort."""
    if not frame.moves_focus:
        yield from ((layout, 0) for layout in layouts(counted, named, caps))
        return
    one_of_each = {(sort_of(slot), may_be_left_out(slot)): slot for slot in reversed(counted)}
    for focus in (*named, *one_of_each.values()):
        others = [slot for slot in counted if slot is not focus]
        singled_out = named if focus in named else [*named, focus]
        yield from ((layout, frame.slots.index(focus)) for layout in layouts(others, singled_out, caps))


def caps_of(programs: Sequence[Program], slots: int) -> dict[int, int]:
    """For each count, a number past which they see no difference. Arithmetic on it needs them all."""
    caps = dict(LEGALITY_CAPS)
    for program in programs:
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


def lay_out(state: EngineState, frame: Node, layout: Layout, focus: int) -> bool:
    """Put the legal acts on the menu. False if the frame is at its goal, and so has nothing to decide."""
    for slot, status in layout.items():
        state.wanted[slot] = state.said[slot] = status != c.SKIP
        state.status[slot] = c.EMPTY if status == c.SKIP else status
    state.focus[frame.index] = focus
    survey(state, frame)
    action_selection.list_legal(state, frame)
    return not at_goal(state, frame)
