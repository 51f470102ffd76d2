"""Work out which calls need a go-ahead of their own, and which frames a go-ahead covers.

A subtask may be done from several places, so each holds only if it holds wherever the part is reached.
"""

from collections.abc import Collection, Iterator

from attrs import evolve

from dlgkit_dsl.checking.flow import Subtasks, Visit, visits
from dlgkit_dsl.model.expressions import Expression, Logic, Observable
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.subtasks import Call, Confirm, Frame, Part, Subtask
from dlgkit_dsl.values import slots_in, walk


def resolve_go_aheads(
    subtasks: Subtasks, roots: Collection[str], secrets: set[str], fixed: Collection[Span]
) -> dict[str, Subtask]:
    """`fixed` are the frames whose `until` the author wrote."""
    tasks = [list(visits(subtasks, root)) for root in roots]
    asking = {id(visit.part) for task in tasks for visit in _unconfirmed_calls(task, secrets)}
    bare = {id(frame) for task in tasks for frame in _uncovered_frames(task, asking, secrets)}

    def resolved(part: Part) -> Part:
        if isinstance(part, Call):
            return evolve(part, asks=id(part) in asking)
        if isinstance(part, Frame) and part.span not in fixed:
            return evolve(part, until_filled=id(part) not in bare)
        return part

    reached = {visit.subtask.name for task in tasks for visit in task}
    return {
        name: evolve(subtask, parts=tuple(map(resolved, subtask.parts))) if name in reached else subtask
        for name, subtask in subtasks.items()
    }


def collects_only(part: Part, slots: set[str]) -> bool:
    return isinstance(part, Frame) and slots.issuperset(part.slots)


def _unconfirmed_calls(task: list[Visit], secrets: set[str]) -> Iterator[Visit]:
    before = None
    for visit in task:
        if (
            isinstance(visit.part, Call)
            and visit.part.asks
            and not (before and _vouches(before, visit, secrets))
        ):
            yield visit
        if not collects_only(visit.part, secrets):
            before = visit


def _vouches(confirm: Visit, call: Visit, secrets: set[str]) -> bool:
    """Whether this is a `confirm` that is sure to have run whenever the call does."""
    if not isinstance(confirm.part, Confirm):
        return False
    shared = {id(step) for step in _steps(call)}
    granted = [term for step in _steps(call) for term in _terms(step.when)]
    needed = (term for step in _steps(confirm) if id(step) not in shared for term in _terms(step.when))
    return all(term in granted and _steady(term, secrets) for term in needed)


def _steps(visit: Visit) -> list[Part]:
    return [*(do for _, do in visit.through), visit.part]


def _terms(condition: Expression | None) -> list[Expression]:
    """What must all be true for it to hold."""
    if isinstance(condition, Logic) and condition.operator == "and":
        return [term for operand in condition.operands for term in _terms(operand)]
    return [condition] if condition else []


def _steady(condition: Expression, secrets: set[str]) -> bool:
    """Whether it cannot turn true between a skipped `confirm` and its call."""
    observes = any(isinstance(node, Observable) for node in walk(condition))
    return not observes and secrets.isdisjoint(slots_in(condition))


def _uncovered_frames(task: list[Visit], asking: set[int], secrets: set[str]) -> Iterator[Frame]:
    named: set[str] = set()
    for part in reversed([visit.part for visit in task]):
        if id(part) in asking:
            return
        if isinstance(part, Confirm):
            named.update(part.text.slots)
        elif isinstance(part, Frame):
            public = set(part.slots) - secrets
            if not (public and public <= named):
                yield part
