"""One task under way: the values that the engine knows only by their status.

A slot is in `said` only while the engine holds it non-empty. The engine may empty a slot by itself, as
when a changed value undoes the row that it found, so each step ends by forgetting such values.
"""

from collections.abc import Iterable
from typing import Any

from attrs import Factory, define

from dlgkit.conversation.beliefs import Belief, without
from dlgkit.conversation.branches import is_needed
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.spec_hooks import Result
from dlgkit.hierarchy import Run, Status, UserTurn
from dlgkit.hierarchy.dependencies import locked_with
from dlgkit.hierarchy.moves import Move
from dlgkit.nlg.acts import Prompt
from dlgkit.nlu.understanding import Draft
from dlgkit.records import record
from dlgkit_dsl.model.expressions import HookResult, Template
from dlgkit_dsl.model.subtasks import Query
from dlgkit_dsl.model.types import Row, Value
from dlgkit_dsl.values import Results

record(Draft)


@record
@define
class Search:
    """The latest query of one table."""

    wanted: dict[str, Value]
    live_rows: list[Row] | None = None
    """The first of those that a hook gave. Rows from a file are found again from `wanted`."""
    token: str | None = None
    """If there are more, what the bot's cache has them under."""
    start: int = 0
    """The index of the first row on show."""
    given: dict[str, Value] = Factory(dict)
    """The values that the table's hook took, beside those wanted. The rows depend on them as well."""

    @property
    def slots(self) -> list[str]:
        return [*self.wanted, *self.given]


@record
@define
class Looked:
    """What a look was last given."""

    inputs: str
    """As a digest."""
    slots: list[str]
    """Those that had a value."""
    stale: bool = False


@record
@define
class SetAside:
    """A value that is being asked for again, since a search found nothing."""

    value: Value
    status: int
    beside: dict[str, Value | None]
    """The search's other values. If the user changes one of those instead, this one stands."""


@define
class Task:
    """But for `resources`, its fields are the keys of a dump."""

    name: str
    resources: BotResources
    run: Run
    said: dict[str, Value] = Factory(dict)
    beliefs: dict[str, Belief] = Factory(dict)
    """For the slots that are in some doubt."""
    set_aside: dict[str, SetAside] = Factory(dict)
    results: dict[str, dict[str, Any]] = Factory(dict)
    returned: dict[str, Any] = Factory(dict)
    """The whole of those results that a later hook takes."""
    keys: dict[str, str] = Factory(dict)
    """The idempotency key of each call that may have acted but did not finish, by a digest of its values."""
    looked: dict[str, Looked] = Factory(dict)
    """The looks that have run and are not settled, in order."""
    told: list[Prompt] = Factory(list)
    """What `say` has read out of those."""
    resumed: bool = False
    """It has been waiting behind another task, and its looks and live rows have not been asked again."""
    searches: dict[str, Search] = Factory(dict)
    is_yes_in_doubt: bool = False
    """Since the go-ahead, the user has said something else in place of a secret."""
    tries: dict[str, int] = Factory(dict)
    """How often the question for each slot has gone wrong."""
    visits: dict[str, int] = Factory(dict)
    """How often each reply has been given with the same values, by a checksum of both."""
    guessed_at: int | None = None
    """The turn in which it was started on a guess."""
    queued: bool = False
    """It was asked for along with another, and has not had its turn yet."""
    on_branch: list[str] = Factory(list)
    """Slots that are needed because some `when` holds."""
    drafts: dict[str, Draft] = Factory(dict)
    """Its orders, by their slots. `said` has one only once the user has had enough."""
    item: "Task | None" = None
    """The task that is finishing one of their items."""

    @property
    def at_work(self) -> "Task":
        return self.item or self

    @property
    def orders(self) -> list[str]:
        return self.resources.orders_of[self.name]

    def draft(self, slot: str) -> Draft:
        if slot in self.drafts:
            return self.drafts[slot]
        kept = self.said.get(slot)
        return Draft(list(kept), is_closed=True) if isinstance(kept, list) else Draft()

    @property
    def slots(self) -> tuple[str, ...]:
        return self.resources.slots_of[self.name]

    @property
    def values(self) -> dict[str, Value]:
        """What the user said, and defaults for the rest."""
        aside = {slot: it.value for slot, it in self.set_aside.items()} if self.set_aside else {}
        return {**self.resources.defaults[self.name], **aside, **self.said}

    def slots_for(self, function: str) -> list[str]:
        """Those of its own slots that a hook is given."""
        return [slot for slot in self.resources.hooks.slots_for(function) if slot in self.slots]

    def keep_result(self, function: str, result: Result) -> None:
        self.results[function] = result.named
        if self.resources.hooks.any_takes(function):
            self.returned[function] = result.whole

    def forget_result(self, function: str) -> None:
        self.results.pop(function, None)
        self.returned.pop(function, None)

    @property
    def has_acted(self) -> bool:
        return not self.resources.hooks.calls.isdisjoint(self.results)

    def expire_looks(self, given: str | None = None) -> None:
        """All of them, or those that were given this slot."""
        for looked in self.looked.values():
            looked.stale |= given is None or given in looked.slots

    def settle_looks(self, call: str) -> None:
        """The call may itself have changed what they would find, as by taking the last seat."""
        taken, given = self.resources.hooks.results_for(call), self.resources.hooks.slots_for(call)
        for name, looked in list(self.looked.items()):
            is_spent = all(map(self.run.locked, looked.slots)) and any(slot in given for slot in looked.slots)
            if name in taken or is_spent:
                self.lock(looked.slots)
                del self.looked[name]

    def reads_a_look(self, template: Template) -> bool:
        return any(isinstance(it, HookResult) and it.function in self.looked for it in template.pieces)

    def tell(self, prompt: Prompt) -> None:
        if self.reads_a_look(prompt.template):
            self.told = [it for it in self.told if it.template != prompt.template] + [prompt]

    def take_turn(self, user_turn: UserTurn) -> None:
        """The values that it filled must be in `said` by now."""
        before = {slot: self.run.status(slot) for slot in self.beliefs}
        self.run.take_turn(user_turn)
        for slot, was in before.items():
            if self.run.status(slot) is Status.EMPTY:  # With that value denied, its rivals are still in play.
                self.beliefs[slot] = without(self.beliefs[slot], [self.said.get(slot)])
            elif self.run.status(slot) is Status.CONFIRMED and was is not Status.CONFIRMED:
                del self.beliefs[slot]
        self._forget_emptied()

    def next_move(self, kept: dict[str, Value], results: Results, spoken: bool) -> Move:
        if spoken:
            self.run.follow_for_callers(self.resources.policy)
        self._forget_emptied()
        self._take_back_up()
        self._drop_abandoned(kept, results)
        self.run.judge(kept | self.values, results)
        move = self.run.next()
        self._forget_emptied()
        return move

    def fill(self, slot: str, value: Value, status: Status) -> None:
        """With a value that is not from the user's line."""
        self.said[slot] = value
        self.beliefs.pop(slot, None)
        self.run.fill(slot, status)
        if slot in self.drafts and self.drafts.pop(slot).focus is not None:
            self.item = None

    def empty(self, slot: str) -> None:
        self.said.pop(slot, None)
        self.beliefs.pop(slot, None)
        self.run.empty(slot)

    def blame(self, query: Query, slot: str) -> None:
        """The query finds nothing, so the slot is asked for again. Its value stays until it is replaced."""
        given = self.searches[query.table].given if query.table in self.searches else {}
        beside = {other: self.said.get(other) for other in (*query.by, *given) if other != slot}
        self.set_aside[slot] = SetAside(self.said.pop(slot), int(self.run.status(slot)), beside)
        self.beliefs.pop(slot, None)
        self.run.blame(query, slot)

    def lock(self, slots: Iterable[str]) -> None:
        outline, values = self.resources.policy.hierarchy.tasks[self.name].outline, self.values
        self.run.lock(slot for slot in locked_with(outline, slots, self.slots_for) if slot in values)

    def changeable(self, slots: Iterable[str]) -> list[str]:
        return [slot for slot in slots if slot in self.slots and not self.run.locked(slot)]

    def rows(self, table: str) -> list[Row]:
        search = self.searches.get(table)
        if search is None:
            return []
        if search.live_rows is None:
            return self.resources.rows(table, search.wanted)
        return self.resources.live_rows.get(search.token) or search.live_rows

    def _forget_emptied(self) -> None:
        for slot in self.run.empty_among(self.said):
            del self.said[slot]

    def _take_back_up(self) -> None:
        for slot, aside in list(self.set_aside.items()):
            if not self.run.missing(slot):
                del self.set_aside[slot]
            elif any(self.said.get(other) != value for other, value in aside.beside.items()):
                self.fill(slot, self.set_aside.pop(slot).value, Status(aside.status))

    def _drop_abandoned(self, kept: dict[str, Value], results: Results) -> None:
        """An address given for a delivery must not outlive a change to collection."""
        abandoned: set[str] = set()
        for slot, routes in self.resources.branches[self.name].items():
            needed = is_needed(routes, kept | self.values, results, abandoned)
            if needed and slot not in self.on_branch:
                self.on_branch.append(slot)
            elif needed is False and slot in self.on_branch:
                self.on_branch.remove(slot)
                abandoned.add(slot)
                if slot in self.said and not self.run.locked(slot):
                    del self.said[slot]
                    self.run.skip(slot)
