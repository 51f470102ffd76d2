"""All the words that one bot knows: its language's, and its spec's."""

from collections.abc import Collection
from functools import cached_property

from dlgkit.nlu.cues import Cues
from dlgkit.nlu.free_text import corrected_text, cued_texts
from dlgkit.nlu.intents import Triggers
from dlgkit.nlu.lexicon import SHORTEST_MENDED, Lexicon
from dlgkit.nlu.negation import doubt_words_in_passing
from dlgkit.nlu.parse_state import Entity, ParseState, without_overlaps
from dlgkit.nlu.slot_assignment import invited
from dlgkit.nlu.spelling import Speller
from dlgkit.nlu.understanding import DialogueContext
from dlgkit.nlu.utterance import Utterance
from dlgkit.slot_types import Extractors
from dlgkit.slot_types.times import TimeExtractor
from dlgkit_dsl.model.spec import Spec

_HUSHED_WORDS = 3


class Vocabulary:
    def __init__(self, spec: Spec) -> None:
        self._spec, self._slots = spec, spec.slots
        self._places = {name: place for place, name in enumerate(spec.slots)}
        self._lexicon = lexicon = Lexicon(spec.language)
        self._cues = Cues(spec, lexicon)
        self.extractors = Extractors(spec, lexicon)
        self.triggers = Triggers(spec, lexicon)
        own = self._cues.words | self.triggers.words
        self._stems = set(lexicon.stems([*own, *lexicon.known]))
        self._speller = Speller(
            {word for word in own | lexicon.worth_mending if len(word) >= SHORTEST_MENDED}
        )

    @cached_property
    def times(self) -> TimeExtractor:
        """Rows are picked by their times, in a spec with no time slot too."""
        return TimeExtractor(self._spec, self._lexicon)

    def read(self, text: str) -> Utterance:
        return Utterance(text, self._lexicon, self._mend)

    def _mend(self, word: str) -> str:
        """Puts right a typo in a cue, a task's phrase or one of the language's own words."""
        lexicon = self._lexicon
        if word in lexicon.known or not word.isalpha():
            return word
        if (calm := lexicon.unstretched(word)) != word:
            return calm
        if word in self.extractors.words or lexicon.stems([word])[0] in self._stems:
            return word
        return lexicon.mend(word, self._speller)

    def parse(self, utterance: Utterance, context: DialogueContext, names: Collection[str]) -> ParseState:
        """A secret slot is in the scene only when it is asked for."""
        public = (name for name in names if not self._slots[name].secret)
        declared = sorted({*public, *context.asking}, key=self._places.__getitem__)
        slots = {name: self._slots[name] for name in declared}
        hits = list(self._cues.find(utterance))
        parse = ParseState(utterance, context, slots, hits)
        for hit in hits:  # "My PIN is 1234", out of turn, must not end up as an amount
            if hit.cue.slot not in slots and self._slots[hit.cue.slot].secret and not hit.light:
                parse.hushed.update(range(hit.end, hit.end + _HUSHED_WORDS))
        return parse

    def entities(self, parse: ParseState) -> list[Entity]:
        """Every value in the line, no two sharing a word."""
        proposed = self.extractors.find(parse)
        worded = {name for name, slot in parse.slots.items() if slot.type.choices or slot.type.yes_no}
        doubt_words_in_passing(parse, [each for each in proposed if not worded.isdisjoint(each.options)])
        entities = without_overlaps(
            parse.utterance, invited(parse, [each for each in proposed if _stands(parse, each)])
        )
        texts = list(corrected_text(parse)) or list(cued_texts(parse, entities))
        inside = {position for text in texts for position in range(text.start, text.end)}
        kept = [each for each in entities if inside.isdisjoint(range(each.start, each.end))]
        return sorted([*kept, *texts], key=lambda entity: entity.start)


def _stands(parse: ParseState, entity: Entity) -> bool:
    """A longer set phrase takes a value's words ("one moment"), unless the value answers the question."""
    if entity.start in parse.hushed and entity.start in parse.utterance.numbers:
        return False
    act = parse.utterance.act_at.get(entity.start)
    asked = any(slot in parse.context.asking for slot in entity.options)
    if act and act.end >= entity.end and not act.roles.isdisjoint(("yes", "no")) and not asked:
        wants_answer = parse.context.yes_no or parse.context.reading
        if wants_answer and parse.first_correction > entity.start:  # though a list has a "yes" too
            return False
    if act is None or act.end < entity.end or act.end - act.start == entity.end - entity.start:
        return True
    idiom = not {"neutral", "wait", "greeting"}.isdisjoint(act.roles)
    return asked and not idiom
