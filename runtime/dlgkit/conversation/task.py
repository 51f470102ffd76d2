"""One task under way: the values that the engine knows only by their status."""

from typing import Any

from attrs import Factory, define

from dlgkit.conversation.branches import is_needed
from dlgkit.conversation.resources import BotResources
from dlgkit.hierarchy import Run, Status
from dlgkit.hierarchy.moves import Move
from dlgkit_dsl.model.types import Row, RowType, Value


@define
class Search:
    """The latest query of one table."""

    wanted: dict[str, Value]
    live_rows: list[Row] | None = None
    """What a hook gave. Rows from a file are found again from `wanted`."""
    start: int = 0
    """The index of the first row on show."""


@define
class Task:
    name: str
    resources: BotResources
    run: Run
    said: dict[str, Value] = Factory(dict)
    results: dict[str, dict[str, Any]] = Factory(dict)
    searches: dict[str, Search] = Factory(dict)
    spent: list[str] = Factory(list)
    """Slots that a finished call has acted on. It never runs again, so they cannot change."""
    tries: dict[str, int] = Factory(dict)
    """How often the question for each slot has gone wrong."""
    visits: dict[str, int] = Factory(dict)
    """How often each reply has been given with the same values, by a checksum of both."""
    on_branch: list[str] = Factory(list)
    """Slots that are needed because some `when` holds."""

    @property
    def slots(self) -> tuple[str, ...]:
        return self.resources.slots_of[self.name]

    @property
    def values(self) -> dict[str, Value]:
        """What the user said, and defaults for the rest."""
        return self.resources.defaults[self.name] | self.said

    def fill(self, slot: str, value: Value, status: Status) -> None:
        self.said[slot] = value
        self.run.fill(slot, status)

    def empty(self, slot: str) -> None:
        self.said.pop(slot, None)
        self.run.empty(slot)

    def reset(self, slot: str) -> None:
        """Back to its default."""
        self.said.pop(slot, None)
        self.run.skip(slot)

    def spend(self, slots: list[str]) -> None:
        """A chosen row takes with it the slots that found it, since changing one would empty it."""
        for slot in slots:
            kind = self.resources.spec.slots[slot].type
            search = self.searches.get(kind.table) if isinstance(kind, RowType) else None
            used = [slot, *(search.wanted if search else ())]
            self.spent += [name for name in used if name in self.values and name not in self.spent]

    def drop_emptied(self) -> None:
        """Forget the values that the engine has emptied."""
        self.said = {slot: v for slot, v in self.said.items() if self.run.status(slot) is not Status.EMPTY}

    def next_move(self, kept: dict[str, Value]) -> Move:
        self.drop_emptied()
        self._drop_abandoned(kept)
        self.run.judge(kept | self.values, self.results)
        move = self.run.next()
        self.drop_emptied()
        return move

    def rows(self, table: str) -> list[Row]:
        search = self.searches.get(table)
        if search is None:
            return []
        return self.resources.rows(table, search.wanted) if search.live_rows is None else search.live_rows

    def _drop_abandoned(self, kept: dict[str, Value]) -> None:
        """An address given for a delivery must not outlive a change to collection."""
        values = kept | self.values
        abandoned: set[str] = set()
        for slot, routes in self.resources.branches[self.name].items():
            needed = is_needed(routes, values, self.results, abandoned)
            if needed and slot not in self.on_branch:
                self.on_branch.append(slot)
            elif needed is False and slot in self.on_branch:
                self.on_branch.remove(slot)
                abandoned.add(slot)
                if slot in self.said and slot not in self.spent:
                    self.reset(slot)
                    values = kept | self.values
