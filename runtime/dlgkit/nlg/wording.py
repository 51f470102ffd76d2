"""Fill the language's phrases and the author's prompts, and name values as a person would."""

import datetime as dt
import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dlgkit.nlg.agreement import Agreement
from dlgkit.nlg.display import Display
from dlgkit.nlu.words import fold, phrases_in, words_of
from dlgkit_dsl.model.expressions import HookResult, SlotValue, Template
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import ANY, OrderType, Row, Value

if TYPE_CHECKING:
    from dlgkit.nlg.item_names import ItemNamer

Values = Mapping[str, Value]
Results = Mapping[str, Mapping[str, Any]]


class Wording:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.display = Display(spec.language, spec.region)
        self._namers: dict[str, ItemNamer] = {}

    def items(self, slot: str) -> "ItemNamer":
        """For a slot that holds an order."""
        if slot not in self._namers:
            from dlgkit.nlg.item_names import ItemNamer

            order = self.spec.slots[slot].type
            if not isinstance(order, OrderType):  # as for any other thing that a saved act speaks of
                raise KeyError(slot)
            self._namers[slot] = ItemNamer(self, order)
        return self._namers[slot]

    @cached_property
    def _agreement(self) -> Agreement:
        return Agreement(self.spec.language)

    def phrase(self, name: str, /, **fields: object) -> str:
        return self.spec.language.phrases[name].format_map(fields)

    def sentence(self, name: str, /, **fields: object) -> str:
        text = self.phrase(name, **fields)
        return text[:1].upper() + text[1:]

    def either(self, items: Iterable[str]) -> str:
        return self.display.join(list(items), alternatives=True)

    def slots_named(self, slots: Iterable[str]) -> str:
        return self.either(self.phrase("slot_named", label=self.spec.slots[slot].label) for slot in slots)

    def quoted(self, text: str) -> str:
        return self.phrase("quoted", text=text)

    def render(self, template: Template, values: Values, results: Results, now: dt.datetime) -> str:
        texts, counted = [], None
        for piece in template.pieces:
            text = self._piece(piece, values, results, now)
            texts.append(
                self._agreement.after_one(counted, text) if counted and isinstance(piece, str) else text
            )
            counted = (
                self.spec.slots[piece.slot]
                if isinstance(piece, SlotValue) and values.get(piece.slot) == 1
                else None
            )
        return "".join(texts)

    def show(self, slot: Slot, value: Value | None, now: dt.datetime) -> str:
        """The value alone: "Friday 11 June"."""
        if value is None or value == []:
            return self.phrase("no_value")
        if isinstance(slot.type, OrderType) and isinstance(value, list):
            return self.items(slot.name).listing(value, now)
        if isinstance(value, dict):
            return self.row(slot, value, now)
        return self.display.value(slot.type, value, now)

    def row(self, slot: Slot, row: Row, now: dt.datetime) -> str:
        if slot.row_label:
            return self.render(slot.row_label, {slot.name: row}, {}, now)
        assert slot.type.table
        return self.cell(row.get(self.spec.tables[slot.type.table].columns[0]), now)

    def cell(self, value: Any, now: dt.datetime) -> str:
        if isinstance(value, str):
            return value
        return self.phrase("no_value") if value is None else self.display.plain(value, now)

    def mention(self, slot: Slot, value: Value, now: dt.datetime, *, cued: bool = True) -> str:
        """The value with just enough to tell whose it is: "from Leeds", "3 seats", "large"."""
        if value is ANY:
            return self.phrase("mention_any", label=slot.label)
        if value is True:
            return self.phrase("mention_with", label=slot.label)
        if value is False or value == []:
            return self.phrase("mention_without", label=slot.label)
        return self.attribute(slot, self.show(slot, value, now), singular=value == 1, cued=cued)

    def mentions(self, values: Values, now: dt.datetime) -> str:
        return ", ".join(self.mention(self.spec.slots[name], value, now) for name, value in values.items())

    def about_search(self, phrase: str, values: Values, now: dt.datetime) -> str:
        """ "From Leeds" can follow a colon, but not "I looked for"."""
        cued, slots = ": {values}" in self.spec.language.phrases[phrase], self.spec.slots
        mentions = [self.mention(slots[name], value, now, cued=cued) for name, value in values.items()]
        return self.sentence(phrase, values=", ".join(mentions)) if values else ""

    def attribute(self, slot: Slot, text: str, *, singular: bool = False, cued: bool = True) -> str:
        """Mark some words as this slot's, by a cue if it has one. Unless `cued`, no cue comes before them."""
        cues = [cue for cue in slot.cues if self._suits_the_bot(slot, cue) and (cued or cue[0] == "_")]
        around = [cue for cue in cues if "_" in cue.split()]
        if around:  # An author may give both "_ person" and "_ people".
            fitting = next((cue for cue in around if self._agreement.is_plural(cue) != singular), around[0])
            before, _, after = f" {fitting} ".partition(" _ ")
            return f"{before} {text} {self._agreement.singular(after) if singular else after}".strip()
        if cues:
            return f"{cues[0]} {text}"
        if self.display.handler(slot.type).counts_things(slot.label):
            label = self._agreement.singular(slot.label) if singular else slot.label
            return self.phrase("mention_count", label=label, value=text)
        if slot.name in self._unmistakable:
            return text
        return self.phrase("mention_labelled", label=slot.label, value=text)

    def _suits_the_bot(self, slot: Slot, cue: str) -> bool:
        """A cue is written for the user's mouth. "Under" fits the bot's too, but "my name is" does not."""
        words = words_of(cue)
        return self._users_words.isdisjoint(words) and not (slot.type.free_text and len(words) > 1)

    @cached_property
    def _users_words(self) -> frozenset[str]:
        return frozenset(map(fold, phrases_in(self.spec.language, "users_words")))

    @cached_property
    def _unmistakable(self) -> frozenset[str]:
        """Slots whose values speak for themselves, since no other slot has their type."""
        looks = {slot.name: self.display.handler(slot.type).look for slot in self.spec.slots.values()}
        sharing = Counter(looks.values())
        return frozenset(name for name, look in looks.items() if look is not None and sharing[look] == 1)

    def _piece(
        self, piece: str | SlotValue | HookResult, values: Values, results: Results, now: dt.datetime
    ) -> str:
        if isinstance(piece, str):
            return piece
        if isinstance(piece, HookResult):
            result = results.get(piece.function, {})
            if piece.key not in result:
                logging.getLogger("dlgkit").error("%s: %s gave no %s", piece.span, piece.function, piece.key)
            return self.cell(result.get(piece.key), now)
        value = values.get(piece.slot)
        if piece.column and isinstance(value, dict):
            if piece.column not in value:
                logging.getLogger("dlgkit").error("%s: the row has no %s", piece.span, piece.column)
            return self.cell(value.get(piece.column), now)
        return self.show(self.spec.slots[piece.slot], value, now)
