"""All that the conversations of one bot share. None of it changes as they talk."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dlgkit.conversation.branches import branch_slots
from dlgkit.conversation.hooks import Function, Hooks, find_functions
from dlgkit.hierarchy import Policy
from dlgkit.nlg.prompts import Prompts
from dlgkit.nlg.wording import Wording
from dlgkit.nlu.pipeline import Pipeline
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import Row, Value
from dlgkit_dsl.values import rows_matching

if TYPE_CHECKING:
    from dlgkit.domain import Domain


class BotResources:
    def __init__(self, spec: Spec, policy: Policy, hooks: Mapping[str, Function], store: Path | None) -> None:
        self.spec = spec
        self.policy = policy
        self.nlu = Pipeline(spec)
        self.wording = Wording(spec)
        self.prompts = Prompts(self.wording)
        self.slots_of = {root: spec.slots_under(root) for root in spec.roots}
        self.branches = {root: branch_slots(spec, root) for root in spec.roots}
        self.tasks = [root for root in spec.roots if spec.subtasks[root].triggers]
        self.defaults = {root: spec.defaults_of(slots) for root, slots in self.slots_of.items()}
        self._given_hooks = hooks
        self._cached_scan: Callable[..., list[Row]] = lru_cache(maxsize=256, typed=True)(self._scan)
        self.domain = self._open_domain(store)

    @cached_property
    def hooks(self) -> Hooks:
        """Found on first use, so that a bot that only understands lines needs none."""
        return Hooks(self.spec, self._functions)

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
