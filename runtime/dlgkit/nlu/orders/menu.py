"""What an order can hold, and what an edit makes of an item. Nothing here reads or writes words.

An item is a dict with its kind and every slot of that kind. A slot with no value yet holds None.
"""

from collections.abc import Collection, Iterable, Sequence
from copy import copy

from dlgkit.nlu.understanding import Edit
from dlgkit.nlu.words import phrases_in, words_of
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import Item, NumberType, OrderType, Row, Value
from dlgkit_dsl.values import holds, slots_in

KIND = OrderType.KIND


class Kind:
    """One kind of item, with the part that each of its slots plays."""

    def __init__(self, spec: Spec, item: Item, shared: set[str]) -> None:
        """`shared` has the slots of the order's other kinds."""
        self.name = item.name
        self.slots = {name: spec.slots[name] for name in item.slots}
        self.quantity = next((slot.name for slot in self.slots.values() if _counts(slot)), None)

        needed = [it for it in self.slots.values() if it.type.choices and it.default is None]
        nouns = [it.name for it in needed if it.name not in shared and _is_a_noun(spec, item, it)]
        self.noun = nouns[-1] if nouns else None
        """The slot whose value stands for the item, with no need to say its kind."""
        lists = [slot.name for slot in needed if slot.type.many]
        self.identifying = set(nouns[-1:] or lists or [slot.name for slot in needed[-1:]])
        """The slots that tell one item from another, where the rest only qualify it."""

    def blank(self) -> Row:
        return {KIND: self.name} | {name: self.unsaid(name) for name in self.slots}

    def unsaid(self, name: str) -> Value | None:
        """What a slot holds until the user says otherwise. An optional list is never None."""
        slot = self.slots[name]
        return copy(slot.default_value or []) if slot.type.many and slot.default else slot.default_value

    def count(self, item: Row) -> int:
        return int(item[self.quantity] or 1) if self.quantity else 1

    def lacks(self, item: Row) -> list[str]:
        values = given(item)
        empty = (slot for name, slot in self.slots.items() if name not in values)
        return [slot.name for slot in empty if _is_needed(slot, values)]

    def holder(self, item: Row, slots: Iterable[str], value: object) -> str | None:
        """Which of these slots has the value. What is `unwanted` is not had."""
        for name in slots:
            held = item.get(name)
            has = value in held if isinstance(held, list) else held is not None and held == value
            if has and not self.slots[name].unwanted:
                return name
        return None


class Menu:
    def __init__(self, spec: Spec, order: OrderType) -> None:
        self.kinds = {
            item.name: Kind(
                spec, item, {slot for other in order.items if other != item for slot in other.slots}
            )
            for item in order.items
        }
        self.slots = {name: slot for kind in self.kinds.values() for name, slot in kind.slots.items()}

    def kind_of(self, item: Row) -> Kind:
        return self.kinds[item[KIND]]

    def is_a_noun(self, slots: Collection[str]) -> bool:
        """Whether a value of one of these slots can stand for an item by itself."""
        return any(kind.noun in slots for kind in self.kinds.values())

    def is_finished(self, item: Row) -> bool:
        return not self.kind_of(item).lacks(item)

    def edited(self, item: Row, edit: Edit) -> list[Row]:
        """What stands in the item's place. If only some of its units were meant, the others come last."""
        kind = self.kind_of(item)
        if edit.repeats:
            if kind.quantity:
                return [item | {kind.quantity: kind.count(item) + edit.repeats}]
            return [dict(item) for _ in range(min(int(edit.repeats), OrderType.MOST_ITEMS) + 1)]

        changed, rest = dict(item), []
        units = int(edit.units * kind.count(item)) if edit.units and edit.units < 1 else edit.units
        if kind.quantity and units and units < kind.count(item):
            changed[kind.quantity] = units
            rest = [item | {kind.quantity: kind.count(item) - units}]
        if edit.removes:
            return rest

        if edit.becomes and edit.becomes != kind.name:
            kind = self.kinds[edit.becomes]
            carried = {name: value for name, value in given(changed).items() if name in kind.slots}
            changed = kind.blank() | carried
        if edit.count is not None and kind.quantity:
            changed[kind.quantity] = edit.count
        for name in kind.slots.keys() & edit.replaced:
            changed[name] = kind.unsaid(name)
        for gone in edit.rejected:
            _turn_down(kind, changed, gone)
        for name, value in edit.values.items():
            if name in kind.slots:
                _put(kind, changed, name, value)
        return [changed, *rest]


def given(item: Row) -> Row:
    """The slots that have values."""
    return {name: value for name, value in item.items() if name != KIND and value is not None}


def _is_needed(slot: Slot, values: Row) -> bool:
    """As in the engine, a `when` waits until its slots have values."""
    if slot.default:  # It is empty only if its value was refused.
        return slot.default_value is not None
    return slot.when is None or (values.keys() >= set(slots_in(slot.when)) and holds(slot.when, values))


def _counts(slot: Slot) -> bool:
    """A number with a cue measures something else, such as a length."""
    return isinstance(slot.type, NumberType) and (not slot.cues or slot.default_value == 1)


def _is_a_noun(spec: Spec, item: Item, slot: Slot) -> bool:
    if slot.type.many:
        return False
    label = "".join(words_of(slot.label))
    endings = ("".join(words_of(phrase)) for phrase in phrases_in(spec.language, "order_naming_labels"))
    return label.endswith((*endings, "".join(words_of(item.name))))


def _put(kind: Kind, item: Row, name: str, value: object) -> None:
    if not isinstance(value, list):
        item[name] = value
        return
    # To want a value is no longer to turn it down, nor to want more or less of it.
    for other, slot in kind.slots.items():
        if other != name and slot.type.many and (slot.unwanted or slot.cues) and slot.default:
            item[other] = _without(item[other], value)
    item[name] = list(dict.fromkeys([*_without(item[name], ()), *value]))


def _turn_down(kind: Kind, item: Row, value: str) -> None:
    """A value that the item has is only taken off. Any other becomes `unwanted`."""
    holders = [name for name in kind.slots if kind.holder(item, [name], value)]
    for name in holders:
        left = _without(item[name], [value])
        item[name] = left or ([] if isinstance(kind.unsaid(name), list) else None)
    for name, slot in kind.slots.items():
        if slot.unwanted and not holders and slot.accepts([value]):
            item[name] = [*_without(item[name], [value]), value]


def _without(held: object, gone: Sequence[object]) -> list[str]:
    return [each for each in held if each not in gone] if isinstance(held, list) else []
