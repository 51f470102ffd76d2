"""Whether a spec's `check`s can leave a user with no value to give.

The engine knows no values, so this is worked out beside it. Checks that share slots form a group. A user may
change any slot that is not locked, so a group is safe if its other slots can be completed, whatever values
its locked ones have. Locked values with no completion are a *trap*. The search gives its users the traps'
values, and so finds out whether a conversation really leads to a question that cannot be answered.

Lists and tables are tried in full. On a scale, comparisons can tell only where a value lies among the others,
the constants and the ends of the range, so the values at and beside those stand for all. Where that argument
fails, or there is too much to try, the group is left uncovered: it is neither proved nor reported as a fault.
"""

import datetime as dt
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from attrs import evolve

from dlgkit.analysis.samples import subjects_of
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit_dsl.model import expressions as e
from dlgkit_dsl.model.spec import Check
from dlgkit_dsl.model.types import ANY, NumberType, Scale, Value
from dlgkit_dsl.values import broken_checks, context, holds, read_as, slots_in, walk

TRIES = 50_000
"""The values that may be tried for one group."""
LONGEST_RANGE = 1_000
"""Arithmetic needs every number tried, which is done for whole ranges up to this long."""

Values = Mapping[str, Value]


class OutOfTries(Exception):
    pass


class CheckGroup:
    def __init__(self, task: CompiledTask, checks: Sequence[Check], today: dt.date) -> None:
        self._task, self._today = task, today
        self._spec = evolve(task.outline.spec, checks=tuple(checks))
        self._terms = [term for check in checks for term in walk(check.condition)]
        self._computes = any(isinstance(term, e.Arithmetic) for term in self._terms)
        self._tries_left = TRIES
        self._completable: dict[Hashable, bool] = {}
        self.checks = checks
        self.slots = list(dict.fromkeys(slot for check in checks for slot in slots_in(check.condition)))
        self.traps: list[Values] = []
        self.covered = False

    def find_traps(self, lockable: Collection[str]) -> None:
        """Keep one trap for each course that a conversation could take with it."""
        if not all(map(self._is_known, (it for check in self.checks for it in subjects_of(check.condition)))):
            return
        lockable = [slot for slot in self.slots if slot in lockable]
        sizes = range(min(len(lockable) + 1, len(self.slots)))
        traps: dict[Hashable, Values] = {}
        try:
            for locked in (subset for size in sizes for subset in combinations(lockable, size)):
                for values in self._completions({}, locked):
                    if not self._can_complete(values, self.slots):
                        blocked = [not self._can_complete(values, [slot]) for slot in self.slots]
                        branches = [holds(fact, values) for fact in self._task.facts]
                        traps.setdefault((locked, *blocked, *branches), values)
        except OutOfTries:
            return
        if all(map(self._is_exact, self.slots)):
            self.traps, self.covered = list(traps.values()), True
        else:  # One completion is proof enough if nothing is locked. The lack of one proves nothing.
            self.covered = not traps and len(sizes) == 1

    def allows(self, locked: Values, slots: Sequence[str]) -> bool:
        """Whether these slots have any values that pass the checks, beside the locked ones."""
        try:
            return self._can_complete(locked, slots)
        except OutOfTries:
            self.covered = False
            return True

    def _is_known(self, subject: object) -> bool:
        """Nothing is known of a hook's results or rows, nor of what another task left."""
        if not isinstance(subject, str) or subject not in self._task.outline.frames_of:
            return False
        table = self._spec.slots[subject].type.table
        return table is None or not self._spec.tables[table].function

    def _is_exact(self, slot: str) -> bool:
        """Whether its candidates stand for all its values."""
        kind = self._spec.slots[slot].type
        if isinstance(kind, Scale):
            return not self._computes or bool(whole_range(kind))
        return bool(kind.choices or kind.table or kind.yes_no)

    def _can_complete(self, fixed: Values, slots: Sequence[str]) -> bool:
        free = [slot for slot in slots if slot not in fixed]
        key = repr((fixed, free))
        if key not in self._completable:
            self._completable[key] = next(self._completions(fixed, free), None) is not None
        return self._completable[key]

    def _completions(self, values: Values, free: Sequence[str]) -> Iterator[Values]:
        """Each way to add the free slots to the values with no check broken."""
        self._tries_left -= 1
        if self._tries_left < 0:
            raise OutOfTries
        if any(broken_checks(self._spec, values, context(self._today, {}))):
            return
        if not free:
            yield values
            return
        for value in self._candidates(free[0], values):
            yield from self._completions({**values, free[0]: value}, free[1:])

    def _candidates(self, name: str, others: Values) -> Iterator[Value]:
        slot = self._spec.slots[name]
        constants = [term.value for term in self._terms if isinstance(term, e.Constant)]
        landmarks = [value for value in constants if value is not None and value is not ANY]
        if not isinstance(slot.type, Scale):
            values = slot.type.spread(landmarks, self._spec.tables)
        elif self._computes and whole_range(slot.type):
            values = whole_range(slot.type)
        else:
            values = self._beside([*landmarks, *others.values(), *self._ends_and_cells(slot.type)], slot.type)
        yield from (value for value in values if slot.accepts(value, self._today))
        if slot.allow_any:
            yield ANY

    def _ends_and_cells(self, scale: Scale) -> Iterator[Any]:
        """The ends of every range in the group, and the cells that the checks read."""
        yield self._today  # the one end that a range of dates has
        for kind in (self._spec.slots[slot].type for slot in self.slots):
            if isinstance(kind, Scale):
                yield from (end for end in kind.ends if not isinstance(end, dt.date))
        for term in self._terms:
            if isinstance(term, e.SlotValue) and term.column and scale.cell_format:
                rows: Sequence[Any] = self._spec.slots[term.slot].type.spread((), self._spec.tables)
                cells = dict.fromkeys(row.get(term.column, "") for row in rows)
                yield from (read_as(scale.cell_format.python_type, cell) for cell in cells)

    def _beside(self, landmarks: Sequence[Any], scale: Scale) -> list[Value]:
        """Far enough to either side of each landmark for all the group's slots to stand in a row."""
        values = list(landmarks)
        for _ in self.slots:
            values = list(dict.fromkeys(near for value in values for near in scale.closest_to(value)))
        return values


def whole_range(scale: Scale) -> range:
    """All its values, if they are whole numbers and few enough."""
    if not isinstance(scale, NumberType) or not scale.whole or scale.low is None or scale.high is None:
        return range(0)
    return range(int(scale.low), int(scale.high) + 1) if scale.high - scale.low < LONGEST_RANGE else range(0)


def check_groups(task: CompiledTask, lockable: Collection[str], today: dt.date) -> list[CheckGroup]:
    """The checks that can refuse a value in this task, grouped, with their traps found."""
    spec, collected = task.outline.spec, task.outline.frames_of
    linked: list[tuple[set[str], list[Check]]] = []
    for check in task.checks:
        slots, checks = set(slots_in(check.condition)), [check]
        foreign = [spec.slots[slot] for slot in slots if slot not in collected]
        never_ready = any(not slot.keep and slot.default is None for slot in foreign)
        if len(foreign) == len(slots) or never_ready:
            continue
        for other in [it for it in linked if it[0] & slots]:
            linked.remove(other)
            slots, checks = slots | other[0], other[1] + checks
        linked.append((slots, checks))
    groups = [CheckGroup(task, checks, today) for _, checks in linked]
    for group in groups:
        group.find_traps(lockable)
    return groups
