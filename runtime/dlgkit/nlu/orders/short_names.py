"""Long names cut short: "eucalyptus" for "eucalyptus leaves", the "tea" of "tea and moss roses"."""

from collections import Counter
from collections.abc import Iterable, Iterator

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import Value

Options = dict[str, Value | None]
"""What some words are to each slot; None if they could be several of its values."""

_MOST_OWN_WORDS = 2


class ShortNames:
    def __init__(self, slots: Iterable[Slot], lexicon: Lexicon) -> None:
        self.by_first_word: dict[str, Options] = {}
        self._by_stems: dict[tuple[str, ...], Options] = {}
        long_names = set()
        for slot in slots:
            for choice in slot.type.choices:
                for written in (choice.name, *choice.synonyms):
                    stems = tuple(lexicon.stems(words_of(written)))
                    self._by_stems.setdefault(stems, {})[slot.name] = choice.name
                words = words_of(choice.name)
                if len(words) > 1 and words[0].isalpha():
                    options = self.by_first_word.setdefault(words[0], {})
                    options[slot.name] = None if slot.name in options else choice.name
                    long_names.add(words)
        self.endings = Counter(lexicon.stems(words)[-1] for words in long_names)
        """How many long names end in each stem."""

    def sharing_words(self, utterance: Utterance, name: range) -> Iterator[tuple[range, Options]]:
        """The names listed beside this one that borrow its last or its first words."""
        stems = tuple(utterance.stems)
        for cut in name[1:]:
            yield from self._listed_before(utterance, name.start, ending=stems[cut : name.stop])
            if name.stop < len(utterance) and utterance.starts("and", name.stop):
                start = name.stop + 1
                for end in range(start + 1, min(start + _MOST_OWN_WORDS, len(stems)) + 1):
                    if options := self._by_stems.get(stems[name.start : cut] + stems[start:end]):
                        yield range(start, end), options

    def _listed_before(
        self, utterance: Utterance, start: int, ending: tuple[str, ...]
    ) -> Iterator[tuple[range, Options]]:
        end = start
        while end and (utterance.small[end - 1] or end - 1 in utterance.numbers):  # "and one"
            end -= 1
        has_link = any(utterance.starts(link, at) for at in range(end, start) for link in ("and", "or"))
        if not (end and (has_link or not utterance.joined(end))):
            return
        for first in range(max(end - _MOST_OWN_WORDS, 0), end):
            if options := self._by_stems.get((*utterance.stems[first:end], *ending)):
                yield range(first, end), options
                yield from self._listed_before(utterance, first, ending)
                return
