"""An order part of the way through a line: which items a mention points to, and the edits made so far."""

from collections.abc import Sequence

from attrs import evolve

from dlgkit.nlu.orders.mentions import Mention, Part, as_edit, slots_for
from dlgkit.nlu.orders.menu import KIND, Kind, Menu, given
from dlgkit.nlu.orders.terms import Role
from dlgkit.nlu.understanding import Draft, Edit
from dlgkit_dsl.model.types import Row


class WorkingOrder:
    """Places count the order's items, and then those that the line adds."""

    def __init__(self, menu: Menu, draft: Draft) -> None:
        self._menu, self._draft = menu, draft
        self.held = len(draft.items)
        self.lines: list[list[Row]] = [[item] for item in draft.items]
        """What now stands at each place."""
        self.edits: list[Edit] = []
        """Those made so far to the items held."""
        self.absent: list[Mention] = []
        """Those that point to something that is not in the order."""

    # Finding items

    def places(self) -> list[int]:
        return [place for place, line in enumerate(self.lines) if line]

    def item(self, place: int) -> Row:
        return self.lines[place][-1]

    def count(self, place: int) -> int:
        return self._menu.kind_of(self.item(place)).count(self.item(place))

    def fits(self, place: int, mention: Mention, parts: Sequence[Part]) -> bool:
        """Whether the item could take the parts."""
        kind = self._menu.kind_of(self.item(place))
        return kind in mention.kinds and slots_for(kind, parts) is not None

    def matches(self, place: int, mention: Mention, parts: Sequence[Part]) -> bool:
        """Whether the item has the parts."""
        item = self.item(place)
        kind = self._menu.kind_of(item)
        return kind in mention.kinds and all(_has(kind, item, part) for part in parts)

    def would_complete(self, place: int, parts: Sequence[Part]) -> bool:
        """Whether the item is new in this line, and has no value yet for the parts."""
        return place >= self.held and _lacks_any(self.item(place), parts)

    def fitting(self, mention: Mention, parts: Sequence[Part]) -> list[int]:
        return [at for at in self.places() if self.fits(at, mention, parts)]

    def matching(self, mention: Mention, parts: Sequence[Part]) -> list[int]:
        return [at for at in self.places() if self.matches(at, mention, parts)]

    def under_discussion(self, places: list[int]) -> list[int]:
        touched = [at for edit in self.edits[-1:] if not edit.unclear for at in edit.places]
        for wanted in (range(self.held, len(self.lines)), touched, [self._draft.focus], self._draft.latest):
            if narrowed := [at for at in places if at in wanted]:
                return narrowed
        return places

    def described(
        self, mention: Mention, keep: int, changes: Sequence[Part] = ()
    ) -> tuple[list[int], list[Part]]:
        """The items that the most of its first parts pick out, and the other parts: at least `keep`."""
        parts = mention.parts
        is_pointed_at = (
            Role.THE not in mention.marks or mention.place is not None or Role.HEAD in mention.marks
        )
        most = 0 if Role.IT in mention.marks else max(len(parts) - keep, 0)
        fewest = 0 if is_pointed_at or not most else 1
        for length in range(most, fewest - 1, -1):
            rest = [*parts[length:], *changes]
            matching = self.matching(mention, parts[:length])
            places = [at for at in matching if self.fits(at, mention, rest)]
            if places and not any(part.negated for part in parts[:length]):
                break
        else:
            return [], parts

        if mention.place is not None:
            counted_from_the_top = by_place(self.places(), mention) if not length else []
            is_named = Role.HEAD in mention.marks
            among_all = [at for at in counted_from_the_top if at in places and not is_named]
            places = among_all or by_place(places, mention)
        elif Role.EVERY in mention.marks:
            places = self._all_of(places, rest)
        elif not length and Role.HEAD not in mention.marks:
            places = self.under_discussion(places)
        return places, parts[length:]

    def _all_of(self, places: list[int], parts: Sequence[Part]) -> list[int]:
        """ "All" is the several that this line has added, or else those that the bot is waiting to finish."""
        new = [at for at in places if at >= self.held]
        if sum(map(self.count, new)) > 1:
            return new
        unfinished = [at for at in places if _lacks_any(self.item(at), parts)]
        return unfinished if unfinished and self._draft.focus is not None else places

    # Making edits

    def change(
        self,
        places: list[int],
        target: Mention,
        parts: Sequence[Part],
        *,
        replacing: bool = False,
        units: float | None = None,
        count: float | None = None,
    ) -> None:
        """Put the parts on the items at these places. If there are none, the target is absent."""
        if not places:
            self.absent.append(target)
            return
        every = Role.EVERY in target.marks
        by_kind: dict[str, list[int]] = {}
        for place in places:
            by_kind.setdefault(self.item(place)[KIND], []).append(place)
        edits = [as_edit(self._menu.kinds[kind], parts, replacing=replacing) for kind in by_kind]
        values = {slot: value for edit in edits for slot, value in edit.values.items()}
        self.make(places, evolve(edits[0], values=values, units=units, count=count), every=every)

    def make(self, places: list[int], edit: Edit, *, every: bool = False) -> None:
        """Unless `every` one is meant, an edit that would change several items is left unclear."""
        affected = [at for at in places if self._menu.edited(self.item(at), edit) != [self.item(at)]]
        places = affected or places
        if not every and places and (places[-1] >= self.held or self._are_alike(places)):
            places = places[-1:]
        if len(places) > 1 and not every:
            self.edits.append(evolve(edit, places=tuple(places), unclear=True))
            return
        if held := tuple(at for at in places if at < self.held):
            self.edits.append(evolve(edit, places=held))
        for place in places:
            line = self.lines[place]
            first = 0 if every and place >= self.held else -1  # A new item may have been shared out.
            line[first:] = [result for item in line[first:] for result in self._menu.edited(item, edit)]

    def _are_alike(self, places: Sequence[int]) -> bool:
        return all(self.item(at) == self.item(places[0]) for at in places)


def by_place(places: list[int], mention: Mention) -> list[int]:
    """Those that it picks by their place: "the second", "the last two"."""
    if mention.place is None:
        return places
    run = int(mention.count or 1) if Role.EVERY in mention.marks else 1
    return places[-run:] if mention.place < 0 else places[mention.place :][:run]


def _has(kind: Kind, item: Row, part: Part) -> bool:
    slots = [name for name in part.options if name in kind.slots]
    if part.value is None:
        return bool(slots)
    return any(kind.holder(item, [name], part.options[name]) for name in slots) != part.negated


def _lacks_any(item: Row, parts: Sequence[Part]) -> bool:
    return any(name in item and name not in given(item) for part in parts for name in part.options)
