"""Slots that only some branch of a task collects. Their values go when that branch is left."""

from collections.abc import Iterator, Mapping, Set

from dlgkit_dsl.model.expressions import Expression
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Do, Frame
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import Results, holds, is_about_values, slots_in

Route = tuple[Expression, ...]
"""The `when`s that must all hold for one frame to collect a slot."""


def branch_slots(spec: Spec, task: str) -> dict[str, list[Route]]:
    routes: dict[str, list[Route]] = {}
    for slot, route in _routes(spec, task, ()):
        routes.setdefault(slot, []).append(route)
    return {slot: found for slot, found in routes.items() if all(found) and not spec.slots[slot].keep}


def _routes(spec: Spec, subtask: str, above: Route) -> Iterator[tuple[str, Route]]:
    for part in spec.subtasks[subtask].parts:
        route = above + _on_values(part.when)
        if isinstance(part, Do):
            yield from _routes(spec, part.subtask, route)
        elif isinstance(part, Frame):
            yield from ((slot, route + _on_values(spec.slots[slot].when)) for slot in part.slots)


def _on_values(when: Expression | None) -> Route:
    """A condition on the state of the dialogue says nothing of whether a value still applies."""
    return () if when is None or not is_about_values(when) else (when,)


def is_needed(
    routes: list[Route], values: Mapping[str, Value], results: Results, abandoned: Set[str]
) -> bool | None:
    """None while a slot that decides it is empty, as when the user is in the middle of changing it.

    The `abandoned` slots are empty too, but nobody is going to fill them.
    """

    def failing(route: Route) -> Iterator[Expression]:
        return (when for when in route if not holds(when, values, results))

    def is_settled(when: Expression) -> bool:
        return all(slot in values or slot in abandoned for slot in slots_in(when))

    if any(not any(failing(route)) for route in routes):
        return True
    ruled_out = all(any(map(is_settled, failing(route))) for route in routes)
    return False if ruled_out else None
