"""Check that each part of a task can get the values, rows and results that it uses."""

from collections.abc import Iterator

from attrs import evolve

from dlgkit_dsl.checking.flow import Visit, visits
from dlgkit_dsl.diagnostics import Label, Problems
from dlgkit_dsl.model.expressions import HookResult, SlotValue
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call, Confirm, Frame, Part, Query, Say, Subtask

Need = tuple[str, str]
"""The keyword of the part that would give it, and the slot, table or function."""


def with_implied_queries(spec: Spec) -> dict[str, Subtask]:
    """An offer from a table that nothing queries shows all of its rows."""
    queried = {
        part.table for each in spec.subtasks.values() for part in each.parts if isinstance(part, Query)
    }

    def parts(subtask: Subtask) -> Iterator[Part]:
        for part in subtask.parts:
            if (table := spec.offered_table(part)) and table not in queried:
                yield Query(table, (), name=f"{part.name}:{table}", when=part.when, span=part.span)
            yield part

    return {name: evolve(subtask, parts=tuple(parts(subtask))) for name, subtask in spec.subtasks.items()}


def check_needs(spec: Spec, problems: Problems) -> None:
    for root in spec.roots:
        task = list(visits(spec.subtasks, root))
        givers: dict[Need, tuple[int, Visit]] = {}
        for position, visit in enumerate(task):
            for need in _gives(visit.part):
                givers.setdefault(need, (position, visit))
        for position, visit in enumerate(task):
            for need, user in _needs(visit.part, spec):
                at, giver = givers.get(need, (0, None))
                if giver is None:
                    _report_missing(need, user, root, problems)
                elif at > position and _in_fixed_order(visit, giver) and visit.part.when is None:
                    label = Label(giver.part.span, "it comes from here")
                    problems.error(
                        user.span, f"`{need[1]}` is not there yet.", "Move this part further down.", label
                    )


def _gives(part: Part) -> list[Need]:
    match part:
        case Frame(slots=slots):
            return [("collect", slot) for slot in slots]
        case Query(table=table):
            return [("query", table)]
        case Call(function=function):
            return [("call", function)]
    return []


def _needs(part: Part, spec: Spec) -> Iterator[tuple[Need, Part | SlotValue | HookResult]]:
    if table := spec.offered_table(part):
        yield ("query", table), part
    used = [SlotValue(slot, span=part.span) for slot in part.by] if isinstance(part, Query) else []
    for piece in part.text.pieces if isinstance(part, Say | Confirm) else used:
        if isinstance(piece, HookResult):
            yield ("call", piece.function), piece
        elif isinstance(piece, SlotValue) and not (
            spec.slots[piece.slot].keep or spec.slots[piece.slot].default
        ):
            yield ("collect", piece.slot), piece


def _in_fixed_order(one: Visit, other: Visit) -> bool:
    """Whether the subtask where the ways to two parts fork does its parts as written."""
    ways = ([*visit.through, (visit.subtask, visit.part)] for visit in (one, other))
    return not next(subtask for (subtask, a), (_, b) in zip(*ways, strict=False) if a is not b).any_order


def _report_missing(need: Need, user: Part | SlotValue | HookResult, root: str, problems: Problems) -> None:
    keyword, name = need
    verb = {"collect": "collects", "query": "queries", "call": "calls"}[keyword]
    hint = f"Add `{keyword} {name}` before this."
    if keyword == "collect":
        hint = "Collect it before this, or give the slot `keep` if another task does."
    problems.error(user.span, f"Nothing in `{root}` {verb} `{name}`.", hint)
