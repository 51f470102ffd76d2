"""A language's word lists, indexed for reading."""

import re
from collections.abc import Sequence

from dlgkit.nlu.numbers import NumberReader
from dlgkit.nlu.phrases import PhraseIndex, numbered_in, phrases_in
from dlgkit.nlu.spelling import Endings, Speller
from dlgkit.nlu.tokens import words_of
from dlgkit.nlu.understanding import Command
from dlgkit_dsl.model.spec import Language

_ACTS = (
    *(command.value for command in Command),
    *("yes", "approvals", "no", "objections", "doubts", "reservations", "neutral"),
    *("negations", "removals", "refusals", "changes", "corrections", "fallbacks", "reversals"),
    *("any", "any_of", "nothing", "everything", "only"),
)
"""Lists whose phrases compete for words: the longest wins, so "no problem" is not a "no"."""

_MARKERS = (
    *("articles", "possessives", "pointers", "relatives", "and", "or", "but", "connectives"),
    *("bare_yes", "yes_fillers", "praise_leads", "thanks", "inabilities", "additions", "existence", "kinds"),
    *("change_links", "swap_links", "naming_links", "text_leads", "name_leads", "name_particles"),
    *("increase_leads", "increases", "value_inquiries", "indirect_questions", "other_row"),
    *("idioms", "infinitives", "limits", "conclusions", "respectively", "short_answers", "past_leads"),
    *("questions", "inquiries", "inner_inquiries", "requests", "availability", "wishes"),
    *("plus_one", "approximations", "units", "currencies", "cents", "range_starts", "range_links"),
    *(
        "age_leads",
        "date_leads",
        "time_leads",
        "oclock",
        "am_marks",
        "pm_marks",
        "morning",
        "afternoon",
        "night",
    ),
    *("row_numbers", "last_row", "middle_row", "this_row", "earliest_row", "latest_row", "cheapest_row"),
    *("price_columns", "row_details"),
)
"""Lists whose phrases are all marked, overlapping or not."""

NUMBERED = frozenset(
    {
        *("numbers", "ordinals", "multipliers", "loose_numbers", "counts"),
        *("months", "short_months", "weekdays", "short_weekdays", "holidays", "month_end"),
        *("relative_days", "next_day", "next_weekday", "weeks", "relative_months", "relative_years"),
        *("day_units", "month_units", "minute_units", "named_hours", "named_minutes"),
        *("shifts", "shifted_days", "durations"),
    }
)
"""Markers that stand for a number."""

_WORTH_MENDING = (
    *("numbers", "months", "weekdays", "relative_days", "morning", "afternoon", "night"),
    *("any", "cancel", "restart", "repeat", "objections", "changes", "corrections"),
)
SHORTEST_MENDED = 5
_SHORTEST_MENDED_YES = 7
_HELD_DOWN = re.compile(r"(.)\1+")


class Lexicon:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.numbers = NumberReader(language)
        self.inflections = Endings(language.words.get("inflections", ()))
        self.derivations = Endings(language.words.get("derivations", ()))
        self.acts: PhraseIndex[str] = PhraseIndex()
        self.markers: PhraseIndex[tuple[str, int]] = PhraseIndex()
        self._words: dict[str, set[str]] = {}
        for role in _ACTS:
            for words in self._listed(role):
                self.acts.add(words, role)
        for role in _MARKERS:
            for words in self._listed(role):
                self.markers.add(words, (role, 0))
        for role in NUMBERED:
            for phrase, number in numbered_in(language, role):
                self._words.setdefault(role, set()).update(words := words_of(phrase))
                self.markers.add(words, (role, number))
        self.small_words = {word for words in self._listed("small_words") for word in words}
        self._listed("common_words")
        self.known = set().union(*self._words.values())
        """Real words, which are never taken for typos."""
        self.worth_mending = {word for role in _WORTH_MENDING for word in self._words.get(role, ())}
        self.worth_mending |= {word for word in self._words["approvals"] if len(word) >= _SHORTEST_MENDED_YES}
        self._alike: dict[tuple[str, tuple[str, ...]], list[tuple[str, ...]]] = {}
        for role in ("synonyms", "opposites", "abbreviations", "place_cues", "date_cues"):
            for entry in language.words.get(role, ()):
                group = [words_of(phrase) for phrase in entry.split("|")]
                for words in group:
                    self._alike.setdefault((role, words), []).extend(each for each in group if each != words)

    def _listed(self, role: str) -> list[tuple[str, ...]]:
        phrases = [words_of(phrase) for phrase in phrases_in(self.language, role)]
        self._words[role] = {word for words in phrases for word in words}
        return phrases

    def synonyms(self, words: tuple[str, ...], role: str = "synonyms") -> Sequence[tuple[str, ...]]:
        return self._alike.get((role, words), ())

    def stems(self, words: Sequence[str]) -> tuple[str, ...]:
        """Small words stay whole: "theses" is not "the"."""
        return tuple(word if word in self.small_words else self.derivations.stem(word) for word in words)

    def is_determiner(self, word: str) -> bool:
        return word in self._words["articles"] or word in self._words["possessives"]

    def unstretched(self, word: str) -> str:
        """ "Yesss" and "nooo", without the letters held down."""
        calm = _HELD_DOWN.sub(r"\1", word)
        return calm if calm != word and self.acts.get(calm) else word

    def mend(self, word: str, speller: Speller) -> str:
        """The speller's word that this is surely a typo of, or else the word itself."""
        if word in self.known:
            return word
        near, slips = speller.closest(word)
        if len(near) != 1 or near[0][0] != word[0]:
            return word
        if len(word) < SHORTEST_MENDED and near[0] not in self.small_words:  # "Marc" is no month
            return word
        # No other word is two slips from "Wednesday", but "connection" is from "correction".
        return near[0] if slips == 1 or self.markers.get(near[0]) else word

    def is_known(self, word: str) -> bool:
        return word in self.known or any(form in self.known for form in self.inflections.forms(word))
