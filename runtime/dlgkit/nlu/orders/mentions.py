"""Mentions: the stretches of a line that each speak of one item, or of some parts of one.

In "swap the red vase for a fern", "the red vase" is a mention whose `verb` is CHANGE, whose `marks` are THE
and HEAD, and whose one part is "red". "A fern" is another, with TO as its `lead`.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from attrs import Factory, define, evolve

from dlgkit.nlu.orders.menu import Kind
from dlgkit.nlu.orders.terms import Role
from dlgkit.nlu.understanding import Edit
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import Value


class Part(NamedTuple):
    """A value in a mention. Which slot it is for depends on the kind of item."""

    options: Mapping[str, Value | None]
    negated: bool = False
    cues: frozenset[str] = frozenset()
    attached: bool = False
    """It came after "with", or after a word such as "extra"."""

    @property
    def value(self) -> Value | None:
        return next(iter(self.options.values()))

    def misfit(self, slot: Slot) -> tuple[bool, ...]:
        """Least for the slot whose cue it has, then for a plain one, and after "with" for a list."""
        is_an_addition = self.attached or self.negated
        return (
            slot.name not in self.cues,
            slot.unwanted,
            bool(slot.cues),
            is_an_addition and not slot.type.many,
        )


@define
class Mention:
    start: int
    end: int
    kinds: list[Kind]
    """Those that could hold all its parts."""
    lead: set[Role]
    """The roles of the words between the mention before and this one."""
    verb: Role | None
    marks: set[Role] = Factory(set)
    """The roles of its own determiners and head, and of any "instead", "too" or "off" just after it.

    NOT is here if something else was turned down for it, as in "no soil in the fern".
    """
    count: float | None = None
    place: int | None = None
    """From 0, or -1 for the last."""
    parts: list[Part] = Factory(list)
    strangers: list[range] = Factory(list)
    is_strange: bool = False
    """It ends in a stranger, which names the thing. So it is not on the menu, whatever came before."""
    is_plural: bool = False
    """It speaks of several items, and gave no count before them."""
    is_approved: bool = False
    """As in "two vases is fine"."""
    confidence: float = 1.0
    first_word: int = -1
    """Where it starts, but for its lead and its determiners."""

    @property
    def words(self) -> range:
        return range(self.first_word if self.first_word >= 0 else self.start, self.end)

    @property
    def has_content(self) -> bool:
        return bool(self.parts) or Role.HEAD in self.marks

    @property
    def says_something(self) -> bool:
        """Unlike the "it" of "is it far?"."""
        return self.has_content or self.verb is not None or self.place is not None or bool(self.count)

    @property
    def is_named(self) -> bool:
        return Role.HEAD in self.marks or self.has_a_noun

    @property
    def has_a_noun(self) -> bool:
        """Whether one of its values could stand for an item by itself."""
        return any(kind.noun in part.options for kind in self.kinds for part in self.parts)

    @property
    def only_qualifies(self) -> bool:
        """Whether it says what an item is like, but not what it is: "a large"."""
        if not self.parts or Role.HEAD in self.marks or any(part.negated for part in self.parts):
            return False
        return not any(
            name in kind.identifying or kind.slots[name].type.many
            for kind in self.kinds
            for name in slots_for(kind, self.parts) or ()
        )

    @property
    def is_counted(self) -> bool:
        return self.count is not None or Role.ARTICLE in self.marks

    @property
    def refers(self) -> bool:
        """Whether it points to what has been ordered already."""
        return self.place is not None or not self.marks.isdisjoint((Role.THE, Role.EVERY, Role.IT))

    @property
    def article(self) -> int | None:
        """The count that "a" gives."""
        return 1 if Role.ARTICLE in self.marks else None

    @property
    def units(self) -> float | None:
        """The "one" of "one of the red ones"."""
        return None if Role.EVERY in self.marks else self.count

    @property
    def removes(self) -> bool:
        if self.verb is Role.REMOVE or not self.marks.isdisjoint((Role.OFF, Role.FEWER)):
            return True
        return Role.NOT in self.lead and all(part.negated for part in self.parts)

    @property
    def is_a_change(self) -> bool:
        return self.verb is Role.CHANGE or not self.lead.isdisjoint((Role.MEANT, Role.ONLY))


def slots_for(kind: Kind, parts: Sequence[Part]) -> list[str] | None:
    """The slot of each part, or None if the kind cannot hold them all."""
    slots: list[str] = []
    filled: dict[str, Value | None] = {}
    for part in parts:
        free = [slot for name, slot in kind.slots.items() if name in part.options]
        if not part.negated:
            clashing = {name for name, value in filled.items() if part.options.get(name) != value}
            free = [slot for slot in free if not slot.unwanted and slot.name not in clashing]
        if not free:
            return None
        best = min(free, key=part.misfit) if len(free) > 1 else free[0]
        slots.append(best.name)
        if not (best.type.many or part.negated):
            filled[best.name] = part.options[best.name]
    return slots


def identifies(kind: Kind, parts: Sequence[Part]) -> bool:
    """Whether the parts are enough to order an item of this kind."""
    slots = slots_for(kind, parts) or []
    bare = (slot for slot, part in zip(slots, parts, strict=False) if not (part.negated or part.attached))
    return not kind.identifying.isdisjoint(bare)


def as_edit(kind: Kind, parts: Sequence[Part], *, replacing: bool = False) -> Edit:
    """With `replacing`, the list that identifies the item is emptied first."""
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


def without_denied_counts(mentions: Sequence[Mention]) -> list[Mention]:
    """ "Not three, two" corrects a count, and removes nothing."""

    def is_a_bare_count(mention: Mention) -> bool:
        return mention.marks - {Role.ONE} == {Role.NUMBER} and not mention.parts

    kept = [it for it in mentions if not (is_a_bare_count(it) and Role.NOT in it.lead)]
    if len(kept) == len(mentions):
        return kept
    return [evolve(it, lead={Role.MEANT}) if it.count else it for it in kept]


def share_one_each(mentions: Sequence[Mention]) -> None:
    """ "Three vases, red, white and blue" is one of each."""
    for index, first in enumerate(mentions):
        if not (first.count and first.parts and Role.HEAD in first.marks) or first.refers:
            continue
        *shared, last = first.parts
        others = list(takewhile(partial(_is_only_another_value, last), mentions[index + 1 :]))
        if others and len(others) + 1 == first.count:
            for mention in (first, *others):
                mention.parts = [*shared, mention.parts[-1]]
                mention.count, mention.kinds, mention.marks = 1, first.kinds, set(first.marks)


def _is_only_another_value(like: Part, mention: Mention) -> bool:
    is_bare = not mention.marks and mention.lead <= {Role.COMMA, Role.AND}
    return is_bare and [part.options.keys() for part in mention.parts] == [like.options.keys()]


def complete_pairs(mentions: Sequence[Mention]) -> None:
    """Give each of two contrasted mentions what only the other says."""
    for first, second in pairwise(mentions):
        are_new = first.is_counted and second.is_counted and not (first.refers or second.refers)
        kinds = [kind for kind in second.kinds if kind in first.kinds]
        if not (are_new and kinds and Role.AND in second.lead):
            continue
        firsts, seconds = (slots_for(kinds[0], it.parts) or [] for it in (first, second))
        lends_its_head = Role.HEAD in second.marks and first is mentions[0] and not first.is_named
        if lends_its_head:  # "two red and one white vase"
            first.kinds = kinds
        if set(firsts).isdisjoint(seconds):
            continue
        if first.only_qualifies and Role.ONE not in first.marks:  # "a small and a large rose"
            first.kinds = kinds
            first.parts += [
                part
                for slot, part in zip(seconds, second.parts, strict=True)
                if slot not in firsts and not (part.attached or part.negated)
            ]
        elif Role.ONE in second.marks and kinds[0].identifying.isdisjoint(seconds):  # "and a small one"
            second.kinds = kinds
            second.parts += [
                part for slot, part in zip(firsts, first.parts, strict=True) if slot in kinds[0].identifying
            ]
