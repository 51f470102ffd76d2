"""Mentions to what they do: the items that a line adds, and its edits to those already ordered.

An edit of an item from the same line is made here, so only its result is passed on. Where an edit fits
several items, one from the same line is meant; then, if nothing points to any, the one under discussion.
Otherwise the edit is left unclear, and the user is asked.
"""

from collections.abc import Sequence

from attrs import evolve

from dlgkit.nlu.orders.mentions import (
    Mention,
    Part,
    as_edit,
    complete_pairs,
    identifies,
    share_one_each,
    slots_for,
    without_denied_counts,
)
from dlgkit.nlu.orders.menu import KIND, Kind, Menu
from dlgkit.nlu.orders.terms import Role
from dlgkit.nlu.orders.working_order import WorkingOrder, by_place
from dlgkit.nlu.understanding import Draft, Edit
from dlgkit_dsl.model.types import OrderType, Row

_LINKS = (Role.ON, Role.TO, Role.OFF)
_WISHES = (Role.WANT, Role.AND)
_MORE = (Role.ADD, Role.AND, Role.ANOTHER)


class Editor:
    def __init__(self, menu: Menu, draft: Draft, asking: str | None, *, is_open: bool) -> None:
        """`asking` is the slot asked for, and `is_open` whether the bot is waiting for items."""
        self._menu, self._draft, self._asking, self._is_open = menu, draft, asking, is_open
        self._order = WorkingOrder(menu, draft)
        self._sharing_out: int | None = None
        self._previous: Mention | None = None
        self.edits, self.absent = self._order.edits, self._order.absent
        self.unavailable: list[list[Mention]] = []
        """A quality that an item does not come in, and that item."""

    @property
    def added(self) -> list[Row]:
        return [item for line in self._order.lines[self._order.held :] for item in line]

    def follow(self, mentions: Sequence[Mention]) -> None:
        if self._draft.focus is None:  # Otherwise a bare "a large" is an answer.
            complete_pairs(mentions)
        share_one_each(mentions)
        queue = list(reversed(without_denied_counts(mentions)))
        while queue and len(self._order.lines) - self._order.held <= OrderType.MOST_ITEMS:  # or it is refused
            mention = queue.pop()
            new = queue.pop() if queue and _replaces(queue[-1], mention) else None
            target = queue.pop() if queue and _is_target(queue[-1], new or mention) else None
            if new:
                self._swap(mention, new, target)
            elif target:
                self._edit(target, mention, mention.parts, replacing=mention.is_a_change)
            else:
                self._follow_one(mention)
            self._previous = mention

    def chosen(self, mention: Mention) -> list[int]:
        """Which of the items that the bot asked about it picks."""
        places = [at for at in self._draft.choosing if self._order.matches(at, mention, mention.parts)]
        return by_place(places, mention)

    def leave(self, places: tuple[int, ...]) -> None:
        """An edit that changes nothing has the order read back."""
        if places:
            self.edits.append(Edit(places))

    def new_items(self, mention: Mention) -> list[Row]:
        """What it would add to the order."""
        kind = self._likeliest_kind(mention)
        edit = as_edit(kind, mention.parts)
        count = mention.count
        if count is None and not mention.marks.isdisjoint((Role.ARTICLE, Role.ANOTHER)):
            count = 1
        (item,) = self._menu.edited(kind.blank(), evolve(edit, count=count))
        if kind.quantity and mention.is_plural and mention.count is None:
            item[kind.quantity] = None  # "Some vases": the bot asks how many.
        # A kind with no quantity is ordered once for each. One too many is enough to be refused.
        copies = 1 if kind.quantity else min(int(1 if count is None else count), OrderType.MOST_ITEMS + 1)
        return [dict(item) for _ in range(copies)]

    # What a mention does

    def _follow_one(self, mention: Mention) -> None:
        if self._keeps_only(mention) or self._spread(mention) or self._only_agrees(mention):
            return
        if {Role.NOT, Role.WANT} <= mention.lead and Role.OFF in mention.marks:  # "Don't take the fern off"
            self.edits.append(Edit())
        elif mention.removes:
            self._remove(mention)
        elif Role.NOT in mention.marks and not self._order.described(mention, keep=0)[0]:
            self.absent.append(mention)
        elif self._is_a_second_choice(mention) and self._leave_open(mention):
            return
        elif Role.ANOTHER in mention.marks:
            if not self._share_out(mention):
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
        items = self.new_items(mention)
        self._order.lines += [[item] for item in items]
        is_several = any(self._menu.kind_of(item).count(item) > 1 for item in items)
        self._sharing_out = len(self._order.lines) - 1 if is_several else None

    def _likeliest_kind(self, mention: Mention) -> Kind:
        """One that a part identifies, else that of the latest item that could be meant."""
        named = [kind for kind in mention.kinds if identifies(kind, mention.parts)]
        by_noun = [kind for kind in named if kind.noun and Role.ONE not in mention.marks]
        kinds = {kind.name: kind for kind in by_noun or named or mention.kinds}
        latest = (self._order.item(at)[KIND] for at in reversed(self._order.places()))
        return kinds[next((name for name in latest if name in kinds), next(iter(kinds)))]

    def _repeat(self, mention: Mention) -> None:
        """ "Another", "two more of those": as before, unless only the kind is named."""
        same = self._order.under_discussion(by_place(self._order.matching(mention, mention.parts), mention))
        similar = self._order.under_discussion(self._order.fitting(mention, mention.parts))
        identifies_one = any(identifies(kind, mention.parts) for kind in mention.kinds)
        is_a_variant = Role.SAME in mention.marks or not (identifies_one or Role.HEAD in mention.marks)
        if similar and mention.parts and is_a_variant:  # "the same but small"
            item = self._order.item(similar[-1])
            edit = as_edit(self._menu.kind_of(item), mention.parts, replacing=True)
            count = self._count_again(mention, similar[-1:])
            self._order.lines.append(self._menu.edited(item, evolve(edit, count=count)))
        elif (len(same) == 1 and mention.parts) or (same and not mention.has_content):
            self._order.make(same, Edit(repeats=self._count_again(mention, same)))
        else:
            self._add(mention)

    def _count_again(self, mention: Mention, places: Sequence[int]) -> float:
        """ "Another" is one more, and "the same again" as many as before."""
        is_as_many = Role.SAME in mention.marks and len(places) == 1
        return mention.count or (self._order.count(places[0]) if is_as_many else 1)

    def _only_agrees(self, mention: Mention) -> bool:
        """ "Two vases is fine", where there are two, orders no more."""
        if not (mention.is_approved and mention.is_counted and mention.has_content) or mention.refers:
            return False
        matching = self._order.matching(mention, mention.parts) if self._draft.focus is None else ()
        places = tuple(at for at in matching if self._order.count(at) == (mention.count or 1))
        self.leave(places)
        return bool(places)

    def _keeps_only(self, mention: Mention) -> bool:
        """ "Remove everything but the fern", "I only want the fern"."""
        is_excepted = mention.verb is Role.REMOVE and {Role.REMOVE, Role.NOT} <= mention.lead
        is_wanted = not mention.lead.isdisjoint((Role.WANT, Role.KEEP))
        is_all_wanted = is_wanted and Role.ONLY in mention.lead and not self._are_only_parts(mention)
        if not (mention.refers and (is_excepted or is_all_wanted)) or self._previous:
            return False
        parts = [part._replace(negated=False) for part in mention.parts]
        kept = by_place(self._order.matching(mention, parts), mention)
        others = [at for at in self._order.places() if at not in kept]
        if kept and others:
            self._order.make(others, Edit(removes=True), every=True)
        return bool(kept and others)

    def _spread(self, mention: Mention) -> bool:
        """The "on both" of "a rose and a tulip with ribbon on both"."""
        is_bare = Role.EVERY in mention.marks and Role.ON in mention.lead and not mention.has_content
        if not (is_bare and self._previous and self.added):
            return False
        shared = [part for part in self._previous.parts if part.attached or part.negated]
        places = [at for at in self._order.fitting(mention, shared) if at >= self._order.held]
        if shared and len(places) > 1:
            self._order.change(places[:-1], mention, shared)
        return True

    def _remove(self, mention: Mention) -> None:
        """The item, or else just the values named, if the item can do without them."""
        parts = [part._replace(negated=False) for part in mention.parts]
        places = by_place(self._order.matching(mention, parts), mention)
        if self._are_only_parts(mention) and not self._are_the_whole(places, mention):
            negated = [part._replace(negated=True) for part in parts]
            self._order.change(
                self._order.under_discussion(places or self._order.fitting(mention, negated)),
                mention,
                negated,
            )
            return

        if not mention.has_content and mention.place is None and Role.EVERY not in mention.marks:
            if mention.marks.isdisjoint((Role.IT, Role.ONE, Role.NUMBER)):
                return
            places = self._order.under_discussion(places)
        units = mention.units or mention.article
        if places:
            self._order.make(places, Edit(removes=True, units=units), every=Role.EVERY in mention.marks)
        else:
            self.absent.append(mention)

    def _are_only_parts(self, mention: Mention) -> bool:
        """Whether it speaks of things that go on an item, and of no item."""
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
        stays = not mention.lead.isdisjoint((Role.ONLY, Role.KEEP))
        is_a_wish = self._is_open and not stays and not mention.lead.isdisjoint(_WISHES)
        return bool(places) and (bool(rest) or not is_a_wish)

    def _edit_by_its_own_parts(self, mention: Mention) -> None:
        """ "The small one in red": the parts that pick out no item are what is to change."""
        replacing = mention.is_a_change
        names_what_is_there = Role.ONLY in mention.lead and not self._are_only_parts(mention)
        if names_what_is_there and self._order.matching(mention, mention.parts):  # "just the fern"
            replacing = False
        places, rest = self._order.described(mention, keep=int(replacing or Role.EVERY in mention.marks))
        if not places and mention.verb is None:  # "ten vases, the red ones"
            fitting = self._order.fitting(mention, rest)
            places = [at for at in fitting if self._order.would_complete(at, rest)][-1:]
        if rest:
            self._order.change(places, mention, rest, replacing=replacing, units=mention.units)
        elif mention.count and not mention.has_content and Role.IT in mention.marks:  # "three of those"
            self._order.make(places, Edit(count=mention.count))
        elif mention.has_content and mention.verb is not Role.CHANGE:
            self._order.make(places, Edit(), every=True)  # Nothing changes, so the order is read back.

    def _edit(self, target: Mention, mention: Mention, parts: Sequence[Part], *, replacing: bool) -> None:
        """The parts go on the item that the target picks out, or come off it."""
        if mention.removes or Role.OFF in target.lead:
            parts = [part._replace(negated=True) for part in parts]
        places, rest = self._order.described(target, keep=0, changes=parts)
        self._order.change(places, target, [*parts, *rest], replacing=replacing, units=target.units)

    def _swap(self, old: Mention, new: Mention, target: Mention | None) -> None:
        if target:  # "swap the ribbon for twine on the small one"
            gone = [part._replace(negated=True) for part in old.parts]
            self._edit(target, new, [*gone, *new.parts], replacing=False)
            return
        places = by_place(self._order.matching(old, old.parts), old)
        if not old.has_content and old.place is None and Role.EVERY not in old.marks:
            self._correct(new, places, units=old.units)
        elif places:
            self._become(places, new, old, every=Role.EVERY in old.marks)
        else:
            self.absent.append(old)

    # A mention that points to nothing: an answer, a share of a new item, or an amendment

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
            count = mention.count or mention.article
            edit = as_edit(kind, mention.parts)
            is_more = count is not None and (count > kind.count(item) or kind.quantity in kind.lacks(item))
            self._order.make([place], evolve(edit, count=count) if is_more else evolve(edit, units=count))
            return True
        return False

    def _completes(self, place: int, mention: Mention) -> bool:
        """Whether the mention fills a gap in this item, and is not plainly another one."""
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
            not (part.attached or kind.holder(item, [slot], part.options[slot]))
            for slot, part in wanted
            if item[slot] not in (None, [], kind.unsaid(slot))
            and (slot in kind.identifying or not kind.slots[slot].type.many)
        )

    def _share_out(self, mention: Mention) -> bool:
        """ "Two bunches, one red and one white" is two bunches, and not four."""
        place = self._sharing_out
        count = mention.count or mention.article or int(Role.ANOTHER in mention.marks)
        if place is None or not count or Role.HEAD in mention.marks:
            return False
        item, has_begun = self._order.item(place), len(self._order.lines[place]) > 1
        if not has_begun and (Role.ANOTHER in mention.marks or not mention.parts):
            return False
        kind = self._menu.kind_of(item)
        slots = slots_for(kind, mention.parts)
        if slots is None or count > kind.count(item) - (not has_begun):
            return False
        wanted = [
            (slot, part._replace(attached=False))
            for slot, part in zip(slots, mention.parts, strict=True)
            if not part.negated
        ]
        lists_differ = any(item[slot] and kind.slots[slot].type.many for slot, _ in wanted)
        if self._differs(item, wanted) or lists_differ or (Role.AND in mention.lead and not has_begun):
            return False
        if count == kind.count(item):
            self._sharing_out = None
        self._order.make([place], evolve(as_edit(kind, mention.parts), units=count))
        return True

    def _is_a_second_choice(self, mention: Mention) -> bool:
        """After "or", or after "and" where an item can have only one: "a vase in red and white"."""
        if Role.OR in mention.lead:
            return True
        previous = self._previous
        if not (previous and previous.parts and mention.only_qualifies) or mention.marks:
            return False
        return (
            mention.lead == {Role.AND}
            and mention.parts[0].options.keys() == previous.parts[-1].options.keys()
        )

    def _leave_open(self, mention: Mention) -> bool:
        """ "Red or white" is neither, so the bot will ask."""
        place = len(self._order.lines) - 1
        if place < self._order.held or not self._order.fits(place, mention, mention.parts):
            return False
        edit = as_edit(self._menu.kind_of(self._order.item(place)), mention.parts)
        self._order.make([place], Edit(replaced=tuple(edit.values)))
        return True

    def _amend(self, mention: Mention) -> bool:
        """Take a mention that points to nothing as an edit, if it corrects or could not stand alone."""
        parts = mention.parts
        turned_down = [part._replace(negated=False) for part in parts if part.negated]
        having = self._order.matching(evolve(mention, parts=[]), turned_down) if turned_down else []
        is_counted = mention.is_counted or Role.HEAD in mention.marks
        if self._are_only_parts(mention) and not any(identifies(kind, parts) for kind in mention.kinds):
            is_counted = False  # "add some ribbon"
        wanted = {slot for part in parts if not part.negated for slot in part.options}
        swaps = any(
            slot in wanted and not self._menu.slots[slot].type.many
            for it in turned_down
            for slot in it.options
        )
        if having and (swaps or not is_counted):  # "red, not white"
            self._order.change(self._order.under_discussion(having), mention, parts, count=mention.count)
            return True
        if self._is_a_correction(mention):
            return self._correct(mention, self._order.places())
        if not parts:
            return self._count_afterwards(mention)

        fitting = self._order.fitting(mention, parts)
        tops_up = self._are_only_parts(mention) and not (mention.lead | mention.marks).isdisjoint(_MORE)
        # "Three vases for the hall, red" says more of the vases.
        completes = (
            bool(fitting) and Role.AND not in mention.lead and self._order.would_complete(fitting[-1], parts)
        )
        stands_alone = any(identifies(kind, parts) for kind in mention.kinds) and not (tops_up or completes)
        if is_counted or stands_alone or not fitting:
            return False
        places = self._order.under_discussion(fitting)
        if self._would_rename(places[-1], parts):
            return False
        self._order.change(places, mention, parts, replacing=Role.ONLY in mention.lead)
        return True

    def _would_rename(self, place: int, parts: Sequence[Part]) -> bool:
        """Only a correction may turn one thing into another. Otherwise the first would be lost."""
        item = self._order.item(place)
        kind = self._menu.kind_of(item)
        return kind.noun in as_edit(kind, parts).values and item[kind.noun or ""] is not None

    def _is_a_correction(self, mention: Mention) -> bool:
        lead = mention.lead
        if mention.is_counted and self.edits and self.edits[-1].removes:  # "Drop the fern, a vase instead"
            return False
        if mention.verb is Role.CHANGE or Role.MEANT in lead | mention.marks:
            return True
        if not (lead | mention.marks).isdisjoint(_MORE):
            return False
        recounts = mention.count is not None and bool(self._order.matching(mention, mention.parts))
        if recounts and not lead.isdisjoint((Role.SORRY, Role.ONLY)):
            return True
        takes_back = Role.SORRY in lead and Role.WANT not in lead
        return takes_back and bool(self._order.fitting(mention, mention.parts))

    def _count_afterwards(self, mention: Mention) -> bool:
        """ "Roses, two"."""
        previous, place = self._previous, len(self._order.lines) - 1
        follows_an_uncounted_item = previous is not None and not previous.count and place >= self._order.held
        if not (follows_an_uncounted_item and mention.count) or mention.has_content:
            return False
        self._order.make([place], Edit(count=mention.count))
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
        if not fitting and new.only_qualifies:  # "Make the fern large" must not make it a large bouquet.
            self.unavailable.append([new, old] if old and old.has_content else [new])
            return
        kind = self._menu.kind_of(self._order.item(fitting[0])) if fitting else self._likeliest_kind(new)
        edit = as_edit(kind, new.parts, replacing=True)
        gone = [str(it.value) for it in (old.parts if old else ()) if it.options.keys() & edit.values.keys()]
        if gone and fitting:
            edit = evolve(edit, replaced=(), rejected=(*edit.rejected, *gone))
        if units is None and old and (old.verb is Role.CHANGE or old.refers):
            units = old.units or old.article
        is_whole_item = new.is_named or (Role.ONLY in new.lead and identifies(kind, new.parts))
        count = new.article if new.count is None and is_whole_item else new.count
        edit = evolve(edit, becomes=None if fitting else kind.name, count=count, units=units)
        self._order.make(fitting or places, edit, every=every)


def _replaces(new: Mention, old: Mention) -> bool:
    """ "Change the red to white", "make the small one large", "make that two", "the red should be white"."""
    names_an_old_one = old.refers and old.has_content and not old.verb and Role.WANT not in old.lead
    if names_an_old_one and new.lead == {Role.MEANT}:
        return new.has_content or bool(new.count)
    if old.verb is not Role.CHANGE or new.verb is not Role.CHANGE or not (new.has_content or new.count):
        return False
    return new.lead <= {Role.TO, Role.WITH} and (Role.TO in new.lead or old.refers or bool(old.count))


def _is_target(target: Mention, mention: Mention) -> bool:
    """ "A ribbon on the second", where the first mention is no item of its own."""
    is_item = Role.HEAD in mention.marks or (mention.refers and not mention.removes and mention.verb is None)
    is_object = not (target.lead or mention.refers or mention.count) and mention.verb is Role.ADD
    linked = (is_object or not target.lead.isdisjoint(_LINKS)) and target.refers
    could_be_parts = any(kind.noun not in (slots_for(kind, mention.parts) or ()) for kind in mention.kinds)
    return linked and bool(mention.parts) and not is_item and (could_be_parts or mention.verb is Role.CHANGE)
