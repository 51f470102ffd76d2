"""Yes/no slots, found by the words that name the thing: "with parking", "no parking"."""

import datetime as dt
from collections.abc import Iterator, Sequence

from dlgkit.nlu.parse_state import Entity, ParseState, SlotCandidate
from dlgkit.slot_types import Extractor, Phrase, TypeHandler
from dlgkit_dsl.model.types import YesNoType


class YesNoExtractor(Extractor):
    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        """A negation turns the value round later."""
        for hit in parse.hits:
            slot = parse.slots[hit.cue.slot]
            if slot.type.yes_no and hit.cue.kind != "hint" and not hit.light:
                yield Entity(hit.start, hit.end, {slot.name: SlotCandidate(hit.cue.kind != "opposite")})


class YesNoHandler(TypeHandler[YesNoType]):
    extractor = YesNoExtractor

    def show(self, value: bool, now: dt.datetime) -> str:
        return self._phrase("value_yes" if value else "value_no")

    def example(self, now: dt.datetime) -> str:
        return self.show(True, now)

    @property
    def choices(self) -> tuple[str, ...]:
        return self._phrase("value_yes"), self._phrase("value_no")

    def question(self, label: str) -> Phrase:
        return Phrase("ask_yesno")

    def hint(self, now: dt.datetime) -> Phrase:
        return Phrase("hint_yes_no")
