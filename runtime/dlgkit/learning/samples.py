"""Values that stand for all the others: one for each way that a task's conditions can come out."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from dlgkit.hierarchy.assembly import CompiledTask
from dlgkit.learning.goals import on_a_scale
from dlgkit_dsl.model import expressions as e
from dlgkit_dsl.model import types as t
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.values import holds, slots_in, walk

Subject = str | tuple[str, str]
"""What a condition reads: a slot, or a function and a key of its result."""

STEPS_ALONG_A_RANGE = 200
MOST_ITEMS_COMBINED = 6


def subjects_of(condition: e.Expression) -> list[Subject]:
    results = [(it.function, it.key) for it in walk(condition) if isinstance(it, e.HookResult)]
    return list(dict.fromkeys([*slots_in(condition), *results]))


def comes_true(condition: e.Expression, known: Mapping[Subject, Any]) -> bool:
    results: dict[str, dict[str, Any]] = {}
    for subject, value in known.items():
        if isinstance(subject, tuple):
            results.setdefault(subject[0], {})[subject[1]] = value
    return holds(condition, {it: value for it, value in known.items() if isinstance(it, str)}, results)


def telling_values(task: CompiledTask) -> dict[Subject, list[Any]]:
    tests: dict[Subject, list[e.Expression]] = {}
    for fact in task.facts:
        for subject in subjects_of(fact):
            tests.setdefault(subject, []).append(fact)
    return {subject: told_apart(task.outline.spec, subject, facts) for subject, facts in tests.items()}


def told_apart(spec: Spec, subject: Subject, facts: Sequence[e.Expression]) -> list[Any]:
    """What is compared with another subject gets a low, a middle and a high value of each sort."""
    constants = [it.value for fact in facts for it in walk(fact) if isinstance(it, e.Constant)]
    landmarks = [it for it in constants if it is not None and it is not t.ANY]
    values: list[Any] = [True, False, 0, 1, *around(landmarks), None]
    if isinstance(subject, str):
        values = [*values_of(spec, subject, landmarks), *[t.ANY] * spec.slots[subject].allow_any]
    sorts: dict[tuple[bool, ...], list[Any]] = {}
    for value in values:
        sorts.setdefault(tuple(comes_true(fact, {subject: value}) for fact in facts), []).append(value)
    if all(len(subjects_of(fact)) == 1 for fact in facts):
        return [sort[0] for sort in sorts.values()]
    return [sort[at] for sort in sorts.values() for at in sorted({0, len(sort) // 2, len(sort) - 1})]


def values_of(spec: Spec, slot: str, landmarks: Sequence[Any] = ()) -> list[t.Value]:
    """A spread of the values that a slot accepts, with those at and beside each landmark."""
    values = list(of_type(spec, spec.slots[slot].type, landmarks))
    checks = [it.condition for it in spec.checks if subjects_of(it.condition) == [slot]]
    return [value for value in values if all(holds(check, {slot: value}) for check in checks)] or values


def of_type(spec: Spec, kind: t.SlotType, landmarks: Sequence[Any]) -> Iterable[t.Value]:
    match kind:
        case t.ListType(choices):
            return [choice.name for choice in choices]
        case t.ManyType(choices):
            named = list(dict.fromkeys(landmarks))[:MOST_ITEMS_COMBINED]
            together = (list(it) for size in range(2, len(named) + 1) for it in combinations(named, size))
            return [*([choice.name] for choice in choices), *together]
        case t.RowType(table):
            return spec.tables[table].rows or [{}]
        case t.YesNoType():
            return [True, False]
        case t.NumberType() | t.DateType() | t.TimeType():
            return along(kind, landmarks)
    return ["…", *landmarks]


def along(scale: t.NumberType | t.DateType | t.TimeType, landmarks: Sequence[Any]) -> list[t.Value]:
    fractions = [step / STEPS_ALONG_A_RANGE for step in range(STEPS_ALONG_A_RANGE)] + [1 - 1e-12]
    spread: list[Any] = [on_a_scale(scale, at, it) for at in landmarks or [None] for it in fractions]
    spread = [round(it, 2) if isinstance(it, float) else it for it in spread]
    alike = int | type(spread[0]) if isinstance(scale, t.NumberType) else type(spread[0])
    near = [it for it in around(landmarks) if isinstance(it, alike) and min(spread) <= it <= max(spread)]
    return sorted({*spread, *near})


def around(landmarks: Iterable[Any]) -> Iterator[Any]:
    for landmark in landmarks:
        yield landmark
        if isinstance(landmark, int | float | dt.date):
            step: Any = dt.timedelta(1) if isinstance(landmark, dt.date) else 1
            yield from (landmark - step, landmark + step)
