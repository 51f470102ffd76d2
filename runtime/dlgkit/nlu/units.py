"""The units that a number may be in: those that a slot speaks of, and a currency's hundredths."""

from collections.abc import Sequence

from dlgkit.nlu.lexicon import Lexicon, MarkList
from dlgkit.nlu.numbers import Number
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Slot

UNITS: tuple[MarkList, ...] = ("currencies", "units", "cents")


def units_of(slot: Slot, lexicon: Lexicon) -> frozenset[tuple[str, ...]]:
    """Every name of the units that a slot's label, cues or question speak of. Empty if it could be in any."""

    def units_among(words: Sequence[str]) -> list[tuple[str, ...]]:
        return [
            tuple(words[start:end])
            for start in range(len(words))
            for end, meanings in lexicon.markers.at(words, start)
            if any(role in UNITS for role, _ in meanings)
        ]

    question = [ask.fixed_text for ask in slot.asks]
    named = units_among(words_of(" ".join([slot.label, slot.name, *slot.cues])))
    named = named or units_among(words_of(" ".join(question)))
    alike = [other for unit in named for other in lexicon.synonyms(unit, "same_units")]
    return frozenset(map(lexicon.stems, [*named, *alike]))


def cents_at(utterance: Utterance, start: int) -> Number | None:
    """The 50 of "12 pounds 50" and "12 dollars and 50 cents", but not the 2 of "12 dollars and 2 tickets"."""
    has_and = utterance.starts("and", start)
    cents = utterance.numbers.get(start + has_and) if utterance.joined(start) else None
    if cents is None or cents.ordinal or cents.value not in range(1, 100):
        return None
    if utterance.starts("cents", cents.end):
        return cents._replace(end=utterance.past("cents", cents.end))
    stands_alone = not utterance.joined(cents.end) if has_and else utterance.ends_phrase(cents.end)
    return cents if stands_alone else None
