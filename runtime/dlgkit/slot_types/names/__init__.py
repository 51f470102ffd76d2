"""People's names, in any letter case, without the words around them.

There is no list of names. A word may be one if neither the language nor the spec has another use for it, or
if the language lists it as both ("Will", "Baker"). A capital only ever adds to that evidence. How much a name
needs depends on what points to it:

- Announced, or the whole answer to the question: any word that is no part of the grammar, so that nobody is
  locked out by their name. One made of everyday words is only a guess.
- After a small word ("I'm _", "to _", "I meant _"): a word that is likely a name.
- With nothing to point to it: a first name and a surname, and then it is only a guess.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import evolve

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import words_of
from dlgkit.slot_types import Extractor, Phrase
from dlgkit.slot_types.contacts import ContactHandler
from dlgkit.slot_types.names.search import Search
from dlgkit.slot_types.names.spans import Vocabulary
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import NameType

_LETTER = re.compile(r"[^\W\d](['’]s)?")


class NameExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._vocabulary = Vocabulary(spec, lexicon)

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        if parse.slots_of(NameType):
            yield from Search(self._vocabulary, parse, earlier).entities()

    def revise(self, parse: ParseState, entities: list[Entity]) -> list[Entity]:
        """A name that is said again, spelled out or in full ("Lee, Kim Lee") is one name."""
        names = [each for each in entities if each.slot and isinstance(parse.slots[each.slot].type, NameType)]
        repeated = [
            first
            for first, second in pairwise(names)
            if first.slot == second.slot
            and not (first.negated or second.negated)
            and set(words_of(str(first.option.value))) <= set(words_of(str(second.option.value)))
        ]
        return [_as_held(parse, each) if each in names else each for each in entities if each not in repeated]


def _as_held(parse: ParseState, name: Entity) -> Entity:
    """ "It's Lee with two e's" only spells a part of Kim Lee."""
    ((slot, option),) = name.options.items()
    held, utterance = parse.known.get(slot), parse.utterance
    is_a_part = isinstance(held, str) and set(words_of(str(option.value))) < set(words_of(held))
    remark = utterance.typed[name.end : utterance.clauses[name.start].stop]
    spells = (
        len(remark) > 1 and _LETTER.fullmatch(remark[-1]) and not parse.has_any_act("yes", "approvals", "no")
    )
    return evolve(name, options={slot: option._replace(value=held)}) if is_a_part and spells else name


class NameHandler(ContactHandler[NameType]):
    extractor = NameExtractor
    need = "need_name"

    def question(self, label: str) -> Phrase:
        """ "What is the customer?" asks for no name."""
        names = WordList(self.language, "name_labels").spans(words := words_of(label))
        if not names:
            return Phrase("ask_whose_name")
        return Phrase("ask_your" if len(names[0]) == len(words) else "ask_other")

    @property
    def look(self) -> None:
        return None

    def example(self, now: dt.datetime) -> str:
        return self._phrase("example_name")
