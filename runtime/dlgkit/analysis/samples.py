"""Values that stand for all the others: one for each way that a task's conditions can come out."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any

from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit_dsl.model import expressions as e
from dlgkit_dsl.model import types as t
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.values import holds, slots_in, walk

Subject = str | tuple[str, str]
"""What a condition reads: a slot, or a function and a key of its result."""
THE_DAY = (e.CLOCK, e.TODAY.key)


def subjects_of(condition: e.Expression) -> list[Subject]:
    """Where `today` is compared with something else that varies, one day does for all."""
    results = [(it.function, it.key) for it in walk(condition) if isinstance(it, e.HookResult)]
    subjects: list[Subject] = list(dict.fromkeys([*slots_in(condition), *results]))
    return [it for it in subjects if it != THE_DAY] or subjects


def comes_true(condition: e.Expression, known: Mapping[Subject, Any]) -> bool:
    results: dict[str, dict[str, Any]] = {e.CLOCK: {e.TODAY.key: t.SOME_DAY}}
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
    """Sorts a subject's values by which facts they make true, and keeps one of each sort.

    What is compared with another subject keeps a low, a middle and a high value of each sort.
    """
    constants = [node.value for fact in facts for node in walk(fact) if isinstance(node, e.Constant)]
    landmarks = [value for value in constants if value is not None and value is not t.ANY]
    if any(e.TODAY in walk(fact) for fact in facts):
        landmarks += _days_from_today(landmarks)
    if subject == THE_DAY:
        values = list(t.DateType().spread(landmarks, {}))
    elif isinstance(subject, tuple):
        values = _results_of_a_hook(landmarks)
    else:
        indifference = [t.ANY] if spec.slots[subject].allow_any else []
        values = [*values_of(spec, subject, landmarks), *indifference]

    sorts: dict[tuple[bool, ...], list[Any]] = {}
    for value in values:
        truths = tuple(comes_true(fact, {subject: value}) for fact in facts)
        sorts.setdefault(truths, []).append(value)
    if all(len(subjects_of(fact)) == 1 for fact in facts):
        return [sort[0] for sort in sorts.values()]
    return [sort[at] for sort in sorts.values() for at in sorted({0, len(sort) // 2, len(sort) - 1})]


def values_of(spec: Spec, slot: str, landmarks: Sequence[Any] = ()) -> list[t.Value]:
    """A spread of the values that a slot accepts, with those at and beside each landmark."""
    values = list(spec.slots[slot].type.spread(landmarks, spec.tables))
    checks = [check.condition for check in spec.checks if subjects_of(check.condition) == [slot]]
    return [value for value in values if all(comes_true(check, {slot: value}) for check in checks)] or values


def _days_from_today(landmarks: Sequence[Any]) -> list[dt.date]:
    """Any number in the condition may count days, forwards or back."""
    counts = [it for it in landmarks if isinstance(it, int | float)]
    return [t.day_at(t.SOME_DAY.toordinal() + int(days) * sign) for days in (0, *counts) for sign in (1, -1)]


def _results_of_a_hook(landmarks: Sequence[Any]) -> list[Any]:
    """A result has no type, so each landmark is taken on the scale that it belongs to."""
    values: list[Any] = [True, False, 0, 1]
    for landmark in landmarks:
        values.append(landmark)
        for scale in (t.NumberType(), t.DateType(), t.TimeType()):
            values += scale.around(landmark)
    return [*values, None]
