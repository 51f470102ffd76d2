"""What the bot says about one slot: its question, examples, hints and limits, and the rows on offer."""

import datetime as dt
from collections.abc import Sequence

from dlgkit.nlg.acts import SPOKEN_OPTIONS
from dlgkit.nlg.wording import Wording
from dlgkit.nlu.understanding import READ_IN_PART
from dlgkit.slot_types import Phrase
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import OrderType, Row

MOST_CHOICES_SAID = 8
MOST_SLOTS_IN_EXAMPLE = 3
_MOST_ON_OFFER = 12


class Prompts:
    def __init__(self, wording: Wording, *, spoken: bool = False) -> None:
        self.wording = wording
        self._spoken = spoken
        self._handler = wording.display.handler
        self.yes_or_no = (wording.phrase("value_yes"), wording.phrase("value_no"))

    def default_question(self, slot: Slot) -> str:
        return self._say(self._handler(slot.type).question(slot.label), slot)

    def styled(
        self, question: str, style: str, slot: Slot, others: Sequence[Slot], now: dt.datetime, *, hinted: bool
    ) -> str:
        """`others` are the frame's other empty slots, which an open example fills too."""
        template = self.wording.spec.styles[style]
        if "{example" not in template:
            return template.format(question=question)
        example = self.example(slot, now)
        if example is None:
            return question
        examples = self._examples([slot, *others], now)
        if len(examples) < 2 and style == "open":
            style, template = "guided", self.wording.spec.styles["guided"]
        if hinted and style == "guided":  # The hint that follows shows how to answer.
            return question
        return template.format(question=question, example=example, examples=", ".join(examples))

    def example(self, slot: Slot, now: dt.datetime) -> str | None:
        if slot.example or slot.secret:
            return slot.example
        if isinstance(slot.type, OrderType):
            return self.wording.items(slot.name).example(now)
        sample = self._handler(slot.type).example(now)
        if sample is None or slot.type.yes_no or not slot.cues:
            return sample
        return self.wording.attribute(slot, sample, singular=sample == "1")

    def choices(self, slot: Slot) -> tuple[str, ...]:
        """Every answer to a slot that has a closed set of them."""
        return () if slot.secret else self._handler(slot.type).choices

    def hint(self, slot: Slot, now: dt.datetime) -> str:
        """What would be understood, for a user who is lost."""
        hints = [self._how_to_answer(slot, now), self.wording.sentence("hint_any") if slot.allow_any else ""]
        return " ".join(filter(None, hints))

    def most_options(self, on_a_screen: int) -> int:
        return SPOKEN_OPTIONS if self._spoken else on_a_screen

    def some_of(self, choices: Sequence[str]) -> str:
        most = self.most_options(MOST_CHOICES_SAID)
        name = "hint_choices" if len(choices) <= most else "hint_some_choices"
        return self.wording.sentence(name, choices=self.wording.either(choices[:most])) if choices else ""

    def on_offer(self, choices: Sequence[str]) -> str:
        most = self.most_options(_MOST_ON_OFFER)
        name = "order_menu" if len(choices) <= most else "order_menu_some"
        return self.wording.sentence(name, choices=self.wording.display.join(choices[:most]))

    def limits(self, slot: Slot, now: dt.datetime, fault: str = "") -> str:
        """Why a value was not taken."""
        if fault.startswith(READ_IN_PART):
            return self._say(Phrase("need_exact", {"words": fault.removeprefix(READ_IN_PART)}), slot)
        handler = self._handler(slot.type)
        return self._say(handler.objection(fault, now) if fault else handler.refusal(now), slot)

    def listing(self, slot: Slot, shown: Sequence[Row], start: int, count: int, now: dt.datetime) -> str:
        """`shown` is a page of `count` rows, from the index `start`."""
        say = self.wording.sentence
        labels = [self.wording.row(slot, row, now) for row in shown]
        if count == 1:
            return say("one_row", row=labels[0])
        end = start + len(shown)
        title = say("rows_later") if start else say("rows" if end == count else "rows_first", count=count)
        lines = [f"  {number}. {label}" for number, label in enumerate(labels, 1)]
        return "\n".join([title, *lines, say("rows_more") if end < count else ""])

    def details(self, slot: Slot, row: Row, columns: Sequence[str], now: dt.datetime) -> str:
        wording = self.wording
        label = wording.row(slot, row, now)
        cells = {column: wording.cell(row.get(column), now) for column in columns}
        news = {column: cell for column, cell in cells.items() if cell != label} or cells
        details = [
            wording.phrase("row_detail", column=column.replace("_", " "), value=cell)
            for column, cell in news.items()
        ]
        return wording.sentence("row_details", row=label, details="; ".join(details))

    def _say(self, phrase: Phrase, slot: Slot) -> str:
        own_example = {"example": slot.example} if slot.example else {}
        return self.wording.sentence(phrase.name, label=slot.label, **{**phrase.fields, **own_example})

    def _how_to_answer(self, slot: Slot, now: dt.datetime) -> str:
        if hint := self._handler(slot.type).hint(now):
            return self._say(hint, slot)
        if choices := self.choices(slot):
            return self.some_of(choices)
        example = self.example(slot, now)
        return self.wording.sentence("hint_example", example=example) if example else ""

    def _examples(self, slots: Sequence[Slot], now: dt.datetime) -> list[str]:
        """Examples that can share a line: one for each type, unless the author wrote them."""
        examples: list[str] = []
        seen = []
        for slot in slots:
            repeats = not slot.example and slot.type in seen
            unclear = bool(examples) and slot.type.yes_no
            if not (repeats or unclear or slot.secret) and (example := self.example(slot, now)):
                examples.append(example)
                seen.append(slot.type)
            if len(examples) == MOST_SLOTS_IN_EXAMPLE:
                break
        return examples
