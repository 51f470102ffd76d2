"""All that the conversations of one bot share. But for its caches, none of it changes as they talk."""

import copy
import datetime as dt
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve

from dlgkit.conversation.branches import branch_slots
from dlgkit.conversation.live_tables import Cache, following
from dlgkit.conversation.policy_cache import Policies
from dlgkit.conversation.secrets import Secrets
from dlgkit.conversation.spec_hooks import SpecHooks, find_functions
from dlgkit.hierarchy import Policy
from dlgkit.hooks import Function
from dlgkit.nlg.render import Renderer
from dlgkit.nlu.meta_talk import MetaTalkReader
from dlgkit.nlu.pipeline import Pipeline
from dlgkit.records import digest
from dlgkit_dsl.model.expressions import SlotValue
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Confirm, Look, Query, Say
from dlgkit_dsl.model.types import OrderType, Row, Value
from dlgkit_dsl.values import rows_matching

if TYPE_CHECKING:
    from dlgkit.domain import Domain
    from dlgkit.nlu.orders.menu import Menu
    from dlgkit.nlu.spoken.transcripts import Transcripts

MOST_LIVE_ROWS, MOST_VARIANTS = 500_000, 16


class BotResources:
    def __init__(
        self,
        spec: Spec,
        policy: Policy | Policies,
        hooks: Mapping[str, Function],
        store: Path | None,
        hooks_source: bytes | None = None,
    ) -> None:
        self.spec = spec
        self.policies = policy if isinstance(policy, Policies) else Policies(policy)
        self.nlu = Pipeline(spec)
        self.secrets = Secrets(spec, self.nlu.read)
        self.slots_of = {root: spec.slots_under(root) for root in spec.roots}
        orders = {name for name, slot in spec.slots.items() if isinstance(slot.type, OrderType)}
        self.orders_of = {root: [it for it in slots if it in orders] for root, slots in self.slots_of.items()}
        self.branches = {root: branch_slots(spec, root) for root in spec.roots}
        self.tasks = [root for root in spec.roots if spec.subtasks[root].triggers]
        self.answers = {faq.name: faq.answer for faq in spec.faqs}
        self.defaults = {root: spec.defaults_of(slots) for root, slots in self.slots_of.items()}
        self.last_resort = next((root for root in spec.roots if spec.subtasks[root].on_not_understood), None)
        self.tasks_that_look = {
            root for root in spec.roots if any(isinstance(part, Look) for part in spec.parts_under(root))
        }
        self.base = self
        """The bot as its spec has it. A variant has other values in its live lists."""
        self.variants: Cache[BotResources] = Cache(MOST_VARIANTS, lambda _: 1)
        self.live_rows: Cache[list[Row]] = Cache(MOST_LIVE_ROWS, len)
        self._given_hooks, self._hooks_source = hooks, hooks_source
        self._cached_scan: Callable[..., list[Row]] = lru_cache(maxsize=256, typed=True)(self._scan)
        self.domain = self._open_domain(store)
        self.nlg = Renderer(spec, self.domain)

    @property
    def policy(self) -> Policy:
        return self.policies.policy

    @cached_property
    def file_searches(self) -> dict[str, list[Query]]:
        """By task, the queries that can be tried at any time, and whose rows are there to be shown.

        Any other may be checking who the user is, and must not tell which of its values was wrong.
        """
        spec, searches = self.spec, {}
        for root in spec.roots:
            offered = {spec.offered_table(part) for part in spec.parts_under(root)}
            queries = (it for it in spec.parts_under(root) if isinstance(it, Query) and it.table in offered)
            searches[root] = [
                it
                for it in queries
                if not spec.tables[it.table].function and self.secrets.slots.keys().isdisjoint(it.by)
            ]
        return searches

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

    @cached_property
    def live_columns(self) -> dict[str, set[str]]:
        """By table, the columns that lists follow. A hook that names a slot gives only some of the rows."""
        columns: dict[str, set[str]] = {}
        for slot in self.spec.slots.values():
            for table, column in getattr(slot.type, "columns", ()):
                function = self.spec.tables[table].function
                if function and not self.hooks.slots_for(function):
                    columns.setdefault(table, set()).add(column)
        return columns

    @cached_property
    def told_columns(self) -> dict[str, list[str]]:
        """For each row slot, what users may ask about: its table's `tell`, or else what prompts show."""
        spec = self.spec
        parts = [part for subtask in spec.subtasks.values() for part in subtask.parts]
        templates = [part.text for part in parts if isinstance(part, Say | Confirm)]
        templates += [it for slot in spec.slots.values() for it in (*slot.asks, slot.row_label) if it]
        shown = {
            (it.slot, it.column) for text in templates for it in text.pieces if isinstance(it, SlotValue)
        }
        told = {}
        for name, slot in spec.slots.items():
            if slot.type.table:
                table = spec.tables[slot.type.table]
                told[name] = list(table.tell) or [it for it in table.columns if (name, it) in shown]
        return told

    @cached_property
    def meta_talk(self) -> MetaTalkReader:
        return MetaTalkReader(self.spec)

    def menu(self, slot: str) -> "Menu":
        return self.nlg.wording.items(slot).menu

    def is_live(self, slot: str) -> bool:
        return any(
            table in self.live_columns for table, _ in getattr(self.spec.slots[slot].type, "columns", ())
        )

    def with_lists(self, values: Mapping[tuple[str, str], list[str]]) -> tuple[str, "BotResources"]:
        """The variant in which these columns have these values, and its name."""
        name = digest(sorted(values.items()))
        variant = self.variants.get(name)
        if variant is None:
            slots = dict(self.spec.slots)
            for slot in filter(self.is_live, slots):
                slots[slot] = evolve(slots[slot], type=following(self.spec, slots[slot].type, values))
            variant = copy.copy(self)
            variant.spec = evolve(self.spec, slots=slots)
            variant.nlu, variant.nlg = Pipeline(variant.spec), Renderer(variant.spec, self.domain)
            vars(variant).pop("transcripts", None)  # It reads with the old vocabulary.
            self.variants.put(name, variant)
        return name, variant

    def now(self, pinned: dt.datetime | None, metadata: Mapping[str, Any]) -> dt.datetime:
        """In the conversation's zone, or else the spec's. With neither, it is the machine's wall clock."""
        zone = _zone(metadata.get("timezone")) or _zone(self.spec.timezone)
        if pinned is None:
            return dt.datetime.now(zone)
        if zone is None:
            return pinned
        return pinned.astimezone(zone) if pinned.tzinfo else pinned.replace(tzinfo=zone)

    @cached_property
    def transcripts(self) -> "Transcripts":
        """Only speech needs it, so a typed turn never waits for it."""
        from dlgkit.nlu.spoken.transcripts import Transcripts

        return Transcripts(self.spec, self.nlu.read)

    def rows(self, table: str, wanted: Mapping[str, Value]) -> list[Row]:
        """Rows of a table's file. A saved conversation holds the filter, so it is often run again."""
        if any(isinstance(value, list | dict) for value in wanted.values()):
            return self._scan(table, **wanted)
        return self._cached_scan(table, **wanted)

    def _scan(self, table: str, /, **wanted: Any) -> list[Row]:
        from dlgkit.slot_types.row_index import RowIndex

        return RowIndex(self.secrets.dropped_from(rows_matching(self.spec.tables[table].rows, wanted)))

    @cached_property
    def _functions(self) -> dict[str, Function]:
        return find_functions(self.spec, self._given_hooks, self._hooks_source)

    def _open_domain(self, store: Path | None) -> "Domain | None":
        if self.spec.domain is None:
            return None
        from dlgkit.domain import Domain

        return Domain(self.spec, hooks=self._functions, store=store)


def _zone(key: object) -> dt.tzinfo | None:
    """None for what is no zone, since a client may send anything."""
    if not isinstance(key, str):
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(key)
    except (KeyError, ValueError, OSError):
        return None
