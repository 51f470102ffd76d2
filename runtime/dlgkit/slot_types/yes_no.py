"""Yes/no slots, found by the words that name the thing: "with parking", "no parking"."""

import datetime as dt
from collections.abc import Iterator, Sequence

from dlgkit.nlu.cues import CueHit
from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.parse_state import Entity, ParseState, SlotCandidate
from dlgkit.nlu.words import words_of
from dlgkit.slot_types import Extractor, Phrase, TypeHandler
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import YesNoType


class YesNoExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._words = {
            slot.name: set(words_of(" ".join([slot.name, slot.label, *slot.cues])))
            for slot in spec.slots.values()
        }

    def _names_another(self, parse: ParseState, hit: CueHit) -> bool:
        """Cues are found by their stems, but "policy" is no "police" where another slot is called so."""
        word = parse.utterance.words[hit.start]
        is_anothers = any(word in self._words[other.cue.slot] for other in parse.hits_from[hit.start])
        return is_anothers and word not in self._words[hit.cue.slot]

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        """A negation turns the value round later."""
        for hit in parse.hits:
            slot = parse.slots[hit.cue.slot]
            is_named = slot.type.yes_no and hit.cue.kind != "hint" and not hit.light
            if is_named and not self._names_another(parse, hit):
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
