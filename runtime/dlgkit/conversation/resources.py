"""All that the conversations of one bot share. None of it changes as they talk."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dlgkit.conversation.secrets import Secrets
from dlgkit.conversation.spec_hooks import SpecHooks, find_functions
from dlgkit.hierarchy import Policy
from dlgkit.hooks import Function
from dlgkit.nlg.render import Renderer
from dlgkit.nlu.pipeline import Pipeline
from dlgkit_dsl.model.expressions import Expression, Observable
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Do, Frame
from dlgkit_dsl.model.types import Row, Value
from dlgkit_dsl.values import rows_matching, walk

if TYPE_CHECKING:
    from dlgkit.domain import Domain

Route = tuple[Expression, ...]
"""The `when`s that must all hold for one frame to collect a slot."""


class BotResources:
    def __init__(self, spec: Spec, policy: Policy, hooks: Mapping[str, Function], store: Path | None) -> None:
        self.spec = spec
        self.policy = policy
        self.nlu = Pipeline(spec)
        self.secrets = Secrets(spec)
        self.slots_of = {root: spec.slots_under(root) for root in spec.roots}
        self.branches = {root: _branch_slots(spec, root) for root in spec.roots}
        self.tasks = [root for root in spec.roots if spec.subtasks[root].triggers]
        self.defaults = {root: spec.defaults_of(slots) for root, slots in self.slots_of.items()}
        self._given_hooks = hooks
        self._cached_scan: Callable[..., list[Row]] = lru_cache(maxsize=256, typed=True)(self._scan)
        self.domain = self._open_domain(store)
        self.nlg = Renderer(spec, self.domain)

    @cached_property
    def hooks(self) -> SpecHooks:
        """Found on first use, so that a bot that only understands lines needs none."""
        return SpecHooks(self.spec, self._functions)

    @cached_property
    def terms(self) -> str:
        """A digest of all that decides what a go-ahead says and does. No yes outlives a change in it."""
        spec = self.spec
        slots = [(it.name, it.label, it.row_label, it.cues, it.default) for it in spec.slots.values()]
        parts = [(subtask.name, subtask.parts) for subtask in spec.subtasks.values()]
        return digest([slots, parts, spec.checks, spec.language.phrases])

    def rows(self, table: str, wanted: Mapping[str, Value]) -> list[Row]:
        """Rows of a table's file. A saved conversation holds the filter, so it is often run again."""
        if any(isinstance(value, list | dict) for value in wanted.values()):
            return self._scan(table, **wanted)
        return self._cached_scan(table, **wanted)

    def _scan(self, table: str, /, **wanted: Any) -> list[Row]:
        return rows_matching(self.spec.tables[table].rows, wanted)

    @cached_property
    def _functions(self) -> dict[str, Function]:
        return find_functions(self.spec, self._given_hooks)

    def _open_domain(self, store: Path | None) -> "Domain | None":
        if self.spec.domain is None:
            return None
        from dlgkit.domain import Domain

        return Domain(self.spec, hooks=self._functions, store=store)


def digest(contents: object) -> str:
    return hashlib.blake2b(ascii(contents).encode(), digest_size=12).hexdigest()


def _branch_slots(spec: Spec, task: str) -> dict[str, list[Route]]:
    """The slots that only some branch of a task collects, so that their values can go when it is left."""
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
    return () if when is None or any(isinstance(node, Observable) for node in walk(when)) else (when,)
