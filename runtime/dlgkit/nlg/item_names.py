"""Items as a person would say them: "two small rose bouquets with ribbon"."""

import datetime as dt
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dlgkit.nlu.orders.menu import Kind, Menu, given
from dlgkit.nlu.words import fold, phrases_in
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import ANY, OrderType, Row, Value

if TYPE_CHECKING:
    from dlgkit.nlg.wording import Wording

_MOST_BEFORE_THE_NOUN = 2


class ItemNamer:
    def __init__(self, wording: "Wording", order: OrderType) -> None:
        self._wording = wording
        self._words = wording.spec.language.words
        self._adjectives = phrases_in(wording.spec.language, "order_quality_labels")
        self.menu = Menu(wording.spec, order)

    def listing(self, items: Sequence[Row], now: dt.datetime) -> str:
        names = [self.counted(item, now) for item in items]
        links = [self._wording.display.join(["", ""]), self._parts([""], []), self._parts([], [""])]
        if len(names) > 1 and any(link in names[-2] for link in links):  # A bare "and" would add a part.
            return self._wording.phrase("order_long_list", items=", ".join(names[:-1]), last=names[-1])
        return self._wording.display.join(names)

    def counted(self, item: Row, now: dt.datetime) -> str:
        kind = self.menu.kind_of(item)
        item = kind.blank() | item  # Another recogniser may leave slots out.
        count, name = kind.count(item), self.bare(item, now)
        has_plural_name = self._is_plural(self._noun(kind, item, now))
        measure = self._measure(count) if has_plural_name else ""
        name = f"{measure} {name}".strip()
        if count != 1:
            spelled = self._words.get("order_count_words", ())[count - 2 : count - 1]
            return f"{spelled[0] if spelled else count} {name}"
        if has_plural_name and not measure:
            article = "order_one_plural"
        else:
            starts_with_vowel = fold(name).startswith(self._words.get("order_vowels", ()))
            article = "order_one_before_vowel" if starts_with_vowel else "order_one"
        return f"{self._wording.phrase(article)} {name}".strip()

    def _measure(self, count: int) -> str:
        """The "order of" that lets a plural name be counted."""
        entries = self._words.get("order_measures") or ("",)
        for_one, _, for_several = entries[-1].partition("=")
        return (for_one if count == 1 else for_several).strip()

    def definite(self, item: Row, now: dt.datetime) -> str:
        are_several = self.menu.kind_of(item).count(item) > 1
        return self._wording.phrase("order_the", item=(self.counted if are_several else self.bare)(item, now))

    def bare(self, item: Row, now: dt.datetime) -> str:
        """With no number or article, but in the plural if there are several."""
        kind, wording = self.menu.kind_of(item), self._wording
        qualities, sorts, added, left_out, notes = [], [], [], [], []
        for name, value in given(item).items():
            slot = kind.slots[name]
            if (name in (kind.quantity, kind.noun) and value is not ANY) or value == []:
                continue
            is_short = not isinstance(value, list) or len(value) <= _MOST_BEFORE_THE_NOUN
            if value is ANY or not slot.type.choices:
                notes += [self._note(slot, value, now)] if value != slot.default_value else []
            elif slot.unwanted:
                left_out += self._each(slot, value, now)
            elif name in kind.identifying and is_short and slot.label not in self._adjectives:
                sorts.append(wording.show(slot, value, now))
            elif slot.cues:
                added += [wording.attribute(slot, text) for text in self._each(slot, value, now)]
            elif slot.type.many:
                added += self._each(slot, value, now)
            else:
                qualities.append(wording.show(slot, value, now))

        noun = self._noun(kind, item, now)
        if kind.count(item) > 1:
            noun = self.plural(noun)
            agree = wording.phrase("order_head_word") == "first"
            qualities = [self.plural(quality) for quality in qualities] if agree else qualities
        text = wording.phrase(
            "order_item",
            noun=noun,
            qualities=" ".join(qualities),
            sort=wording.phrase("order_sort", values=" ".join(sorts)) if sorts else "",
            parts=self._parts(added, left_out),
        )
        return " ".join(text.split()) + (f" ({', '.join(notes)})" if notes else "")

    def example(self, now: dt.datetime) -> str:
        kind = next(iter(self.menu.kinds.values()))
        item = kind.blank()
        for slot in (kind.slots[name] for name in kind.lacks(item)):
            if slot.type.choices:
                item[slot.name] = slot.type.from_constant(slot.type.choices[0].name)
        return self.counted(item, now)

    def plural(self, name: str) -> str:
        words = name.split()
        head = 0 if self._wording.phrase("order_head_word") == "first" else -1
        if words[head][-1:].isalpha() and not self._is_plural(name):
            rules = (map(str.strip, rule.split("=")) for rule in self._words.get("order_plurals", ()))
            old, new = next(((old, new) for old, new in rules if words[head].endswith(old)), ("", ""))
            words[head] = words[head].removesuffix(old) + new
        return " ".join(words)

    def _is_plural(self, name: str) -> bool:
        head = name.split()[0 if self._wording.phrase("order_head_word") == "first" else -1]
        plural, singular = (self._words.get(it, ()) for it in ("plural_endings", "singular_endings"))
        return head.endswith(plural) and not head.endswith(singular)

    def _noun(self, kind: Kind, item: Row, now: dt.datetime) -> str:
        if kind.noun and isinstance(item[kind.noun], str):
            return self._wording.show(kind.slots[kind.noun], item[kind.noun], now)
        return kind.name.replace("_", " ")

    def _each(self, slot: Slot, value: Value, now: dt.datetime) -> list[str]:
        return [self._wording.show(slot, it, now) for it in (value if isinstance(value, list) else [value])]

    def _note(self, slot: Slot, value: Value, now: dt.datetime) -> str:
        if slot.type.free_text and isinstance(value, str):
            return self._wording.phrase(
                "mention_labelled", label=slot.label, value=self._wording.quoted(value)
            )
        return slot.label if value is True else self._wording.mention(slot, value, now)

    def _parts(self, added: Sequence[str], left_out: Sequence[str]) -> str:
        wording = self._wording
        fields = {"added": wording.display.join(added), "left_out": wording.either(left_out)}
        if added and left_out:
            return wording.phrase("order_with_and_without", **fields)
        if added or left_out:
            return wording.phrase("order_parts_with" if added else "order_parts_without", **fields)
        return ""
