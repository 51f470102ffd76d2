"""What the bot says about one slot: its question, examples, hints and limits, and the rows on offer."""

import datetime as dt
from collections.abc import Sequence

from dlgkit.nlg.wording import Wording
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import (
    DateType,
    ListType,
    ManyType,
    NumberType,
    Row,
    RowType,
    TimeType,
    YesNoType,
)

MOST_CHOICES_SAID = 8
MOST_SLOTS_IN_EXAMPLE = 3


class Prompts:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._choices: dict[str, tuple[str, ...]] = {}
        self.yes_or_no = (wording.phrase("value_yes"), wording.phrase("value_no"))

    def default_question(self, slot: Slot) -> str:
        match slot.type:
            case ListType() | ManyType() | RowType():
                name = "ask_list"
            case DateType() | TimeType():
                name = "ask_when"
            case YesNoType():
                name = "ask_yesno"
            case _:
                name = "ask_count" if self._wording.counts_things(slot) else "ask_other"
        return self._wording.sentence(name, label=slot.label)

    def styled(self, question: str, style: str, slot: Slot, others: Sequence[Slot], now: dt.datetime) -> str:
        """`others` are the frame's other empty slots, which an open example fills too."""
        template = self._wording.spec.styles[style]
        if "{example" not in template:
            return template.format(question=question)
        example = self.example(slot, now)
        if example is None:
            return question
        examples = self._examples([slot, *others], now)
        if len(examples) < 2 and style == "open":
            template = self._wording.spec.styles["guided"]
        return template.format(question=question, example=example, examples=", ".join(examples))

    def example(self, slot: Slot, now: dt.datetime) -> str | None:
        if slot.example or slot.secret:
            return slot.example
        sample = self._wording.display.sample(slot.type, now)
        if sample is None or isinstance(slot.type, YesNoType) or not slot.cues:
            return sample
        return self._wording.attribute(slot, sample, singular=sample == "1")

    def choices(self, slot: Slot) -> tuple[str, ...]:
        """Every answer to a slot that has a closed set of them."""
        if slot.secret:
            return ()
        if isinstance(slot.type, YesNoType):
            return self.yes_or_no
        if not isinstance(slot.type, ListType | ManyType):
            return ()
        if slot.name not in self._choices:
            self._choices[slot.name] = tuple(choice.name.replace("_", " ") for choice in slot.type.choices)
        return self._choices[slot.name]

    def hint(self, slot: Slot, now: dt.datetime) -> str:
        """What would be understood, for a user who is lost."""
        hints = [self._how_to_answer(slot, now), self._wording.sentence("hint_any") if slot.allow_any else ""]
        return " ".join(filter(None, hints))

    def some_of(self, choices: Sequence[str]) -> str:
        name = "hint_choices" if len(choices) <= MOST_CHOICES_SAID else "hint_some_choices"
        return self._wording.sentence(name, choices=self._wording.either(choices[:MOST_CHOICES_SAID]))

    def limits(self, slot: Slot, now: dt.datetime) -> str:
        """Why a value was not taken."""
        ends: tuple[object, ...] = ()
        match slot.type:
            case NumberType(low, high, whole) if low is not None and high is not None:
                name = "need_whole_between" if whole else "need_between"
                ends = (int(low), int(high)) if whole else (low, high)
            case TimeType(earliest, latest) if earliest is not None:
                name, ends = "need_time_between", (earliest, latest)
            case DateType(past):
                name = "need_past" if past else "need_future"
            case _:
                name = "need_other"
        shown = {
            end: self._wording.cell(value, now) for end, value in zip(("low", "high"), ends, strict=False)
        }
        return self._wording.sentence(name, label=slot.label, **shown)

    def listing(self, slot: Slot, shown: Sequence[Row], start: int, count: int, now: dt.datetime) -> str:
        """`shown` is a page of `count` rows, from the index `start`."""
        say = self._wording.sentence
        labels = [self._wording.row(slot, row, now) for row in shown]
        if count == 1:
            return say("one_row", row=labels[0])
        end = start + len(shown)
        title = say("rows_later") if start else say("rows" if end == count else "rows_first", count=count)
        lines = [f"  {number}. {label}" for number, label in enumerate(labels, 1)]
        return "\n".join([title, *lines, say("rows_more") if end < count else ""])

    def details(self, slot: Slot, row: Row, columns: Sequence[str], now: dt.datetime) -> str:
        wording = self._wording
        label = wording.row(slot, row, now)
        cells = {column: wording.cell(row.get(column), now) for column in columns}
        news = {column: cell for column, cell in cells.items() if cell != label} or cells
        details = [
            wording.phrase("row_detail", column=column.replace("_", " "), value=cell)
            for column, cell in news.items()
        ]
        return wording.sentence("row_details", row=label, details="; ".join(details))

    def _how_to_answer(self, slot: Slot, now: dt.datetime) -> str:
        wording = self._wording
        if isinstance(slot.type, YesNoType | RowType):
            return wording.sentence("hint_row" if isinstance(slot.type, RowType) else "hint_yes_no")
        if choices := self.choices(slot):
            return self.some_of(choices)
        if getattr(slot.type, "low", None) is not None or getattr(slot.type, "earliest", None) is not None:
            return self.limits(slot, now)
        example = self.example(slot, now)
        return wording.sentence("hint_example", example=example) if example else ""

    def _examples(self, slots: Sequence[Slot], now: dt.datetime) -> list[str]:
        """Examples that can share a line: one for each type, unless the author wrote them."""
        examples: list[str] = []
        seen = []
        for slot in slots:
            repeats = not slot.example and slot.type in seen
            unclear = bool(examples) and isinstance(slot.type, YesNoType)
            if not (repeats or unclear or slot.secret) and (example := self.example(slot, now)):
                examples.append(example)
                seen.append(slot.type)
            if len(examples) == MOST_SLOTS_IN_EXAMPLE:
                break
        return examples
