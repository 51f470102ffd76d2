"""Mentions to what they do: the items that a line adds, and its edits to those already ordered.

An edit of an item from the same line is made here, so only its result is passed on. Where an edit fits
several items, one from the same line is meant; then, if nothing points to any, the one under discussion.
Otherwise the edit is left unclear, and the user is asked.
"""

from collections.abc import Sequence
from itertools import pairwise

from attrs import evolve

from dlgkit.nlu.orders.mentions import Mention, Part, slots_for
from dlgkit.nlu.orders.menu import KIND, Kind, Menu
from dlgkit.nlu.orders.references import Referents, by_place
from dlgkit.nlu.orders.terms import Role
from dlgkit.nlu.understanding import Draft, Edit
from dlgkit_dsl.model.types import OrderType, Row, Value

_LINKS = (Role.ON, Role.TO, Role.OFF)
_MORE = (Role.ADD, Role.AND, Role.ANOTHER)


class Editor:
    def __init__(self, menu: Menu, draft: Draft, asking: str | None, *, is_open: bool) -> None:
        """`asking` is the slot asked for, and `is_open` whether the bot is waiting for items."""
        self._menu, self._draft, self._asking, self._is_open = menu, draft, asking, is_open
        self._order = Referents(menu, draft)
        self._sharing_out: int | None = None
        self._previous: Mention | None = None
        self.edits = self._order.edits
        self.absent: list[Mention] = []
        """Those that point to something that is not in the order."""

    @property
    def added(self) -> list[Row]:
        return [item for line in self._order.lines[self._order.held :] for item in line]

    def follow(self, mentions: Sequence[Mention]) -> None:
        for mention, following in pairwise(mentions):  # "two red and one white vase"
            shares_head = Role.HEAD in following.marks and following.kinds[0] in mention.kinds
            if shares_head and mention.count and Role.AND in following.lead and mention is mentions[0]:
                mention.kinds = following.kinds
        queue = list(reversed(mentions))
        while queue and len(self._order.lines) - self._order.held <= OrderType.MOST_ITEMS:  # or it is refused
            mention = queue.pop()
            new = queue.pop() if queue and _replaces(queue[-1], mention) else None
            target = queue.pop() if queue and _is_target(queue[-1], new or mention) else None
            if new:
                self._swap(mention, new, target)
            elif target:
                self._edit(target, mention, mention.parts, replacing=_is_a_change(mention))
            else:
                self._follow_one(mention)
            self._previous = mention

    def chosen(self, mention: Mention) -> list[int]:
        """Which of the items that the bot asked about it picks."""
        places = [at for at in self._draft.choosing if self._order.matches(at, mention, mention.parts)]
        return by_place(places, mention)

    # What a mention does

    def _follow_one(self, mention: Mention) -> None:
        if _removes(mention):
            self._remove(mention)
        elif Role.OR in mention.lead and self._leave_open(mention):
            return
        elif Role.ANOTHER in mention.marks:
            self._repeat(mention)
        elif mention.refers and self._points_back(mention):
            self._edit_by_its_own_parts(mention)
        elif not (self._answer(mention) or self._share_out(mention) or self._amend(mention)):
            self._add(mention)

    def _add(self, mention: Mention) -> None:
        if not (Role.HEAD in mention.marks or any(not part.negated for part in mention.parts)):
            if mention.parts:
                self.absent.append(mention)
            return
        kind = self._likeliest_kind(mention)
        edit = _as_edit(kind, mention.parts)
        count = mention.count
        if count is None and not mention.marks.isdisjoint((Role.ARTICLE, Role.ANOTHER)):
            count = 1
        (item,) = self._menu.edited(kind.blank(), evolve(edit, count=count))
        # A kind with no quantity is ordered once for each. One too many is enough to be refused.
        copies = 1 if kind.quantity else min(int(1 if count is None else count), OrderType.MOST_ITEMS + 1)
        self._order.lines += [[dict(item)] for _ in range(copies)]
        self._sharing_out = len(self._order.lines) - 1 if kind.count(item) > 1 else None

    def _likeliest_kind(self, mention: Mention) -> Kind:
        """One that a part identifies, else that of the latest item that could be meant."""
        named = [kind for kind in mention.kinds if _identifies(kind, mention.parts)]
        kinds = {kind.name: kind for kind in named or mention.kinds}
        latest = (self._order.item(at)[KIND] for at in reversed(self._order.places()))
        return kinds[next((name for name in latest if name in kinds), next(iter(kinds)))]

    def _repeat(self, mention: Mention) -> None:
        """ "Another", "two more of those": as before, unless only the kind is named."""
        same = self._order.under_discussion(self._order.matching(mention, mention.parts))
        similar = self._order.under_discussion(self._order.fitting(mention, mention.parts))
        names_its_own = Role.HEAD in mention.marks or any(
            _identifies(it, mention.parts) for it in mention.kinds
        )
        if similar and mention.parts and not names_its_own:  # "the same again, but small"
            item = self._order.item(similar[-1])
            edit = _as_edit(self._menu.kind_of(item), mention.parts)
            self._order.lines.append(self._menu.edited(item, evolve(edit, count=mention.count or 1)))
        elif (len(same) == 1 and mention.parts) or (same and not mention.has_content):
            self._make(same, Edit(repeats=mention.count or 1))
        else:
            self._add(mention)

    def _remove(self, mention: Mention) -> None:
        """The item, or else just the values named, if the item can do without them."""
        parts = [part._replace(negated=False) for part in mention.parts]
        places = by_place(self._order.matching(mention, parts), mention)
        if self._are_only_parts(mention) and not self._are_the_whole(places, mention):
            negated = [part._replace(negated=True) for part in parts]
            self._change(
                self._order.under_discussion(places or self._order.fitting(mention, negated)),
                mention,
                negated,
            )
            return

        if not mention.has_content and mention.place is None and Role.EVERY not in mention.marks:
            if mention.marks.isdisjoint((Role.IT, Role.ONE, Role.NUMBER)):
                return
            places = self._order.under_discussion(places)
        units = _units(mention) or (1 if Role.ARTICLE in mention.marks else None)
        if places:
            self._make(places, Edit(removes=True, units=units), every=Role.EVERY in mention.marks)
        else:
            self.absent.append(mention)

    def _are_only_parts(self, mention: Mention) -> bool:
        slots = self._menu.slots
        is_item = mention.count or mention.place is not None or {Role.HEAD, Role.ONE} & mention.marks
        of_lists = (
            any(slots[it].type.many or slots[it].type.yes_no for it in p.options) for p in mention.parts
        )
        return bool(mention.parts) and not is_item and all(of_lists)

    def _are_the_whole(self, places: Sequence[int], mention: Mention) -> bool:
        """ "Drop the roses", of a bunch that has nothing else."""
        named = {str(part.value) for part in mention.parts}
        items = [self._order.item(at) for at in places]
        emptied = (
            named.issuperset(item[slot] or ()) and self._menu.slots[slot].type.many
            for item in items
            for slot in self._menu.kind_of(item).identifying
        )
        return (mention.refers or mention.verb is Role.REMOVE) and any(emptied)

    def _points_back(self, mention: Mention) -> bool:
        """ "I'll have the roses" points to the menu, and "the roses in red" to the order."""
        if {Role.THE, Role.ONE} <= mention.marks and self._order.places() and Role.WANT not in mention.lead:
            return self._draft.focus is None or bool(self._order.described(mention, keep=0)[0])
        if mention.verb is Role.CHANGE or mention.place is not None or Role.THE not in mention.marks:
            return bool(self._order.places()) or not mention.has_content or mention.verb is Role.CHANGE
        places, rest = self._order.described(mention, keep=0)
        is_a_wish = self._is_open and mention.lead.isdisjoint((Role.WITH, *_LINKS))
        return bool(places) and (bool(rest) or not is_a_wish)

    def _edit_by_its_own_parts(self, mention: Mention) -> None:
        """ "The small one in red": the parts that pick out no item are what is to change."""
        replacing = _is_a_change(mention)
        places, rest = self._order.described(mention, keep=int(replacing or Role.EVERY in mention.marks))
        if rest:
            self._change(places, mention, rest, replacing=replacing, units=_units(mention))
        elif mention.count and not mention.has_content and Role.IT in mention.marks:  # "three of those"
            self._make(places, Edit(count=mention.count))

    def _edit(self, target: Mention, mention: Mention, parts: Sequence[Part], *, replacing: bool) -> None:
        """The parts go on the item that the target picks out, or come off it."""
        if _removes(mention) or Role.OFF in target.lead:
            parts = [part._replace(negated=True) for part in parts]
        places, rest = self._order.described(target, keep=0, changes=parts)
        self._change(places, target, [*parts, *rest], replacing=replacing, units=_units(target))

    def _swap(self, old: Mention, new: Mention, target: Mention | None) -> None:
        if target:  # "swap the ribbon for twine on the small one"
            gone = [part._replace(negated=True) for part in old.parts]
            self._edit(target, new, [*gone, *new.parts], replacing=False)
            return
        places = by_place(self._order.matching(old, old.parts), old)
        if not old.has_content and old.place is None and Role.EVERY not in old.marks:
            self._correct(new, places, units=_units(old))
        elif places:
            self._become(places, new, old, every=Role.EVERY in old.marks)
        else:
            self.absent.append(old)

    def _answer(self, mention: Mention) -> bool:
        """Give an unfinished item what it lacks, starting with the one that was asked about."""
        focus = self._draft.focus
        if focus is None or mention.verb is Role.CHANGE or not mention.parts:
            return False
        answered = {at for edit in self.edits for at in edit.places}
        for place in dict.fromkeys([focus, *(range(self._order.held) if answered else ())]):
            if not self._order.lines[place] or not self._completes(place, mention):
                continue
            item = self._order.item(place)
            kind = self._menu.kind_of(item)
            count = mention.count or (1 if Role.ARTICLE in mention.marks else None)
            edit = _as_edit(kind, mention.parts)
            is_more = count is not None and (count > kind.count(item) or kind.quantity in kind.lacks(item))
            self._make([place], evolve(edit, count=count) if is_more else evolve(edit, units=count))
            return True
        return False

    def _completes(self, place: int, mention: Mention) -> bool:
        item = self._order.item(place)
        kind = self._menu.kind_of(item)
        slots = slots_for(kind, mention.parts) if kind in mention.kinds else None
        if slots is None:
            return False
        wanted = [(slot, part) for slot, part in zip(slots, mention.parts, strict=True) if not part.negated]
        fills = any(item[slot] is None or slot == self._asking for slot, _ in wanted)
        is_counted = mention.is_counted or Role.HEAD in mention.marks
        asked = [slot for slot, _ in wanted if slot == self._asking]
        if is_counted and not mention.lead.isdisjoint(_MORE) and not self.edits and not asked:
            return False
        return fills and not (is_counted and self._differs(item, wanted))

    def _differs(self, item: Row, wanted: Sequence[tuple[str, Part]]) -> bool:
        kind = self._menu.kind_of(item)
        return any(
            item[slot] and not part.attached and not kind.holder(item, [slot], part.options[slot])
            for slot, part in wanted
            if slot in kind.identifying or not kind.slots[slot].type.many
        )

    def _share_out(self, mention: Mention) -> bool:
        """ "Two bunches, one red and one white" is two bunches, and not four."""
        place = self._sharing_out
        if place is None or not mention.count or not mention.parts or Role.HEAD in mention.marks:
            return False
        item, has_begun = self._order.item(place), len(self._order.lines[place]) > 1
        kind = self._menu.kind_of(item)
        slots = slots_for(kind, mention.parts)
        if slots is None or mention.count > kind.count(item) - (not has_begun):
            return False
        wanted = [
            (slot, part._replace(attached=False))
            for slot, part in zip(slots, mention.parts, strict=True)
            if not part.negated
        ]
        lists_differ = any(item[slot] and kind.slots[slot].type.many for slot, _ in wanted)
        if self._differs(item, wanted) or lists_differ or (Role.AND in mention.lead and not has_begun):
            return False
        if mention.count == kind.count(item):
            self._sharing_out = None
        self._make([place], evolve(_as_edit(kind, mention.parts), units=mention.count))
        return True

    def _leave_open(self, mention: Mention) -> bool:
        """ "Red or white" is neither, so the bot will ask."""
        place = len(self._order.lines) - 1
        if place < self._order.held or not self._order.fits(place, mention, mention.parts):
            return False
        edit = _as_edit(self._menu.kind_of(self._order.item(place)), mention.parts)
        self._make([place], Edit(replaced=tuple(edit.values)))
        return True

    def _amend(self, mention: Mention) -> bool:
        """Take a mention that points to nothing as an edit, if it corrects or could not stand alone."""
        parts = mention.parts
        turned_down = [part._replace(negated=False) for part in parts if part.negated]
        having = self._order.matching(evolve(mention, parts=[]), turned_down) if turned_down else []
        is_counted = mention.is_counted or Role.HEAD in mention.marks
        if self._are_only_parts(mention) and not any(_identifies(kind, parts) for kind in mention.kinds):
            is_counted = False  # "add some ribbon"
        swaps = any(not self._menu.slots[next(iter(part.options))].type.many for part in turned_down)
        if having and (swaps or not is_counted):  # "red, not white"
            self._change(self._order.under_discussion(having), mention, parts, count=mention.count)
            return True
        if self._is_a_correction(mention):
            return self._correct(mention, self._order.places())
        if not parts:
            return self._count_afterwards(mention)

        fitting = self._order.fitting(mention, parts)
        tops_up = self._are_only_parts(mention) and not (mention.lead | mention.marks).isdisjoint(_MORE)
        stands_alone = any(_identifies(kind, parts) for kind in mention.kinds) and not tops_up
        if is_counted or stands_alone or not fitting:
            return False
        self._change(
            self._order.under_discussion(fitting), mention, parts, replacing=Role.ONLY in mention.lead
        )
        return True

    def _is_a_correction(self, mention: Mention) -> bool:
        lead = mention.lead
        if mention.verb is Role.CHANGE or Role.MEANT in lead | mention.marks:
            return True
        if not (lead | mention.marks).isdisjoint(_MORE):
            return False
        recounts = mention.count is not None and bool(self._order.matching(mention, mention.parts))
        if recounts and not lead.isdisjoint((Role.SORRY, Role.ONLY)):
            return True
        return (
            Role.SORRY in lead and Role.WANT not in lead and bool(self._order.fitting(mention, mention.parts))
        )

    def _count_afterwards(self, mention: Mention) -> bool:
        """ "Roses, two"."""
        previous, place = self._previous, len(self._order.lines) - 1
        if (
            not (previous and mention.count)
            or mention.has_content
            or previous.count
            or place < self._order.held
        ):
            return False
        self._make([place], Edit(count=mention.count))
        return True

    def _correct(self, mention: Mention, places: list[int], units: float | None = None) -> bool:
        """Make it the item that it best fits: one that it describes, one of its kind, or the latest."""
        if not (mention.has_content or mention.count):
            return True
        described = [at for at in places if self._order.matches(at, mention, mention.parts)]
        fitting = [at for at in places if self._order.fits(at, mention, mention.parts)]
        places = self._order.under_discussion((described if mention.count else []) or fitting or places)
        if not places or not (fitting or len(places) == 1):
            return False
        previous = self._previous
        just_said = previous and places[0] >= self._order.held and mention.verb is not Role.CHANGE
        old = evolve(previous, parts=previous.parts[-1:]) if previous and just_said else None
        self._become(places, mention, old, units=units)
        return True

    def _become(
        self,
        places: list[int],
        new: Mention,
        old: Mention | None,
        *,
        every: bool = False,
        units: float | None = None,
    ) -> None:
        """A new value takes the place of the old one from its list, or else of the whole list."""
        fitting = [at for at in places if self._order.fits(at, new, new.parts)]
        kind = self._menu.kind_of(self._order.item(fitting[0])) if fitting else self._likeliest_kind(new)
        edit = _as_edit(kind, new.parts, replacing=True)
        gone = [
            part for part in (old.parts if old else ()) if not part.options.keys().isdisjoint(edit.values)
        ]
        if gone and fitting:
            edit = evolve(edit, replaced=(), rejected=(*edit.rejected, *(str(part.value) for part in gone)))
        units = units or (_units(old) if old and old.verb is Role.CHANGE else None)
        edit = evolve(edit, becomes=None if fitting else kind.name, count=new.count, units=units)
        self._make(fitting or places, edit, every=every)

    # Making edits

    def _change(
        self,
        places: list[int],
        target: Mention,
        parts: Sequence[Part],
        *,
        replacing: bool = False,
        units: float | None = None,
        count: float | None = None,
    ) -> None:
        if not places:
            self.absent.append(target)
            return
        every = Role.EVERY in target.marks
        by_kind: dict[str, list[int]] = {}
        for place in places:
            by_kind.setdefault(self._order.item(place)[KIND], []).append(place)
        edits = [_as_edit(self._menu.kinds[kind], parts, replacing=replacing) for kind in by_kind]
        values = {slot: value for edit in edits for slot, value in edit.values.items()}
        self._make(places, evolve(edits[0], values=values, units=units, count=count), every=every)

    def _make(self, places: list[int], edit: Edit, *, every: bool = False) -> None:
        places = [
            at for at in places if self._menu.edited(self._order.item(at), edit) != [self._order.item(at)]
        ] or places
        if not every and places and (places[-1] >= self._order.held or self._are_alike(places)):
            places = places[-1:]
        if len(places) > 1 and not every:
            self.edits.append(evolve(edit, places=tuple(places), unclear=True))
            return
        if held := tuple(at for at in places if at < self._order.held):
            self.edits.append(evolve(edit, places=held))
        for place in places:
            self._order.lines[place][-1:] = self._menu.edited(self._order.item(place), edit)

    def _are_alike(self, places: Sequence[int]) -> bool:
        return all(self._order.item(at) == self._order.item(places[0]) for at in places)


def _identifies(kind: Kind, parts: Sequence[Part]) -> bool:
    slots = slots_for(kind, parts) or []
    bare = (slot for slot, part in zip(slots, parts, strict=False) if not (part.negated or part.attached))
    return not kind.identifying.isdisjoint(bare)


def _as_edit(kind: Kind, parts: Sequence[Part], *, replacing: bool = False) -> Edit:
    values: dict[str, Value] = {}
    rejected, replaced = [], []
    for name, part in zip(slots_for(kind, parts) or (), parts, strict=False):
        slot, value = kind.slots[name], part.options[name]
        if value is None:
            continue
        if slot.type.yes_no:
            values[name] = value != part.negated
        elif part.negated:
            rejected.append(str(value))
        elif slot.type.many:
            listed = values.get(name)
            values[name] = [*(listed if isinstance(listed, list) else ()), value]
            replaced += [name] if replacing and not part.attached and name in kind.identifying else []
        else:
            values[name] = value
    return Edit(values=values, rejected=tuple(rejected), replaced=() if rejected else tuple(replaced))


def _units(mention: Mention) -> float | None:
    """The "one" of "one of the red ones"."""
    return None if Role.EVERY in mention.marks else mention.count


def _removes(mention: Mention) -> bool:
    if mention.verb is Role.REMOVE or not mention.marks.isdisjoint((Role.OFF, Role.FEWER)):
        return True
    return Role.NOT in mention.lead and all(part.negated for part in mention.parts)


def _is_a_change(mention: Mention) -> bool:
    return mention.verb is Role.CHANGE or not mention.lead.isdisjoint((Role.MEANT, Role.ONLY))


def _replaces(new: Mention, old: Mention) -> bool:
    """ "Change the red to white", "make the small one large", "make that two"."""
    if old.verb is not Role.CHANGE or new.verb is not Role.CHANGE or not (new.has_content or new.count):
        return False
    return new.lead <= {Role.TO, Role.WITH} and (Role.TO in new.lead or old.refers or bool(old.count))


def _is_target(target: Mention, mention: Mention) -> bool:
    """ "A ribbon on the second", where the first mention is no item of its own."""
    is_item = Role.HEAD in mention.marks or (
        mention.refers and not _removes(mention) and mention.verb is None
    )
    is_object = not (target.lead or mention.refers or mention.count) and mention.verb is Role.ADD
    linked = (is_object or not target.lead.isdisjoint(_LINKS)) and target.refers
    is_named = any(kind.noun in part.options for kind in mention.kinds for part in mention.parts)
    return linked and bool(mention.parts) and not is_item and (not is_named or mention.verb is Role.CHANGE)
