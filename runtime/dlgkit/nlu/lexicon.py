"""A language's word lists, indexed for reading.

The names of the lists are types, so mypy rejects a misspelt one, and an act's name where a mark's is due.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Literal, get_args

from dlgkit.nlu.numbers import NumberReader
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import Endings, PhraseIndex, Speller, numbered_in, phrases_in, words_of
from dlgkit_dsl.model.spec import Language

# fmt: off
CommandList = Literal[
    "cancel", "restart", "repeat", "help", "skip", "more", "goodbye", "greeting", "thanks", "wait",
]

ActList = Literal[
    CommandList,
    "yes", "approvals", "no", "objections", "doubts", "reservations", "neutral",
    "negations", "removals", "refusals", "changes", "corrections", "fallbacks", "reversals",
    "any", "any_of", "nothing", "everything", "only",
]
"""Lists whose phrases compete for words: the longest wins, so "no problem" is not a "no"."""

NumberedList = Literal[
    "numbers", "ordinals", "multipliers", "loose_numbers", "counts",
    "months", "short_months", "weekdays", "short_weekdays", "holidays", "month_end",
    "relative_days", "next_day", "next_weekday", "weeks", "relative_months", "relative_years",
    "day_units", "month_units", "minute_units", "named_hours", "named_minutes",
    "shifts", "shifted_days", "durations",
]
"""Lists whose phrases each stand for a number."""

CountedList = Literal[
    "fractions", "offsets", "repeats", "spoken_digits", "people", "companions", "children", "couples",
]
"""Lists whose phrases have a number, but are no figures by themselves."""

MarkList = Literal[
    NumberedList, CountedList,
    "alterations_before", "alterations_after", "qualifiers_before", "qualifiers_after", "operators",
    "date_alterations_before", "date_alterations_after", "sum_endings", "subsets",
    "retractions", "speakers", "speaker_subjects", "company_links", "headcounts", "group_leads",
    "spelling_alphabet", "spelling_links", "thinking_aloud", "danglers",
    "zone_leads", "zone_endings", "place_leads", "owners", "copulas", "subordinators", "objects",
    "subjects", "self_introductions", "bygones", "own_means", "amendments",
    "plain_questions", "evasions", "polite_refusals", "secret_names", "secret_fillers",
    "articles", "possessives", "pointers", "relatives", "and", "or", "but", "connectives", "hesitations",
    "bare_yes", "yes_fillers", "praise_leads", "thanks", "inabilities", "additions", "existence", "kinds",
    "change_links", "swap_links", "naming_links", "text_leads", "name_leads", "name_particles",
    "increase_leads", "increases", "value_inquiries", "indirect_questions",
    "idioms", "infinitives", "limits", "conclusions", "respectively", "short_answers",
    "sequels", "replacements", "declines", "prohibitions", "lacks",
    "questions", "inquiries", "inner_inquiries", "requests", "availability", "wishes",
    "plus_one", "approximations", "units", "currencies", "cents", "range_starts", "range_links", "age_leads",
    "date_leads", "past_leads", "time_leads", "oclock", "am_marks", "pm_marks",
    "morning", "afternoon", "night",
    "row_numbers", "last_row", "middle_row", "this_row", "other_row", "earliest_row", "latest_row",
    "cheapest_row", "price_columns", "row_details", "row_faults", "row_limits", "row_ties", "row_reasons",
]
"""Lists whose phrases are all marked in an utterance, overlapping or not."""

GroupList = Literal["synonyms", "opposites", "abbreviations", "same_units", "place_cues", "date_cues"]
"""Lists whose entries are groups of phrases that stand for each other."""

_WORTH_MENDING: tuple[ActList | MarkList, ...] = (
    "numbers", "months", "weekdays", "relative_days", "morning", "afternoon", "night",
    "any", "cancel", "restart", "repeat", "objections", "changes", "corrections",
)
# fmt: on

NUMBERED: frozenset[MarkList] = frozenset(get_args(NumberedList))
_WITH_NUMBERS = NUMBERED | frozenset(get_args(CountedList))

_SHORTEST_MENDED = 5
_SHORTEST_MENDED_YES = 7
_VOWELS = "aeiouy"
_HELD_DOWN = re.compile(r"(.)\1+")


def lexicon_of(language: Language) -> "Lexicon":
    """One for all the bots of a process that have the same words, since building it is most of a start."""
    return _lexicon_of(language.name, tuple(language.phrases.items()), tuple(language.words.items()))


@lru_cache(maxsize=8)
def _lexicon_of(
    name: str, phrases: tuple[tuple[str, str], ...], words: tuple[tuple[str, tuple[str, ...]], ...]
) -> "Lexicon":
    return Lexicon(Language(name, dict(phrases), dict(words)))


class Lexicon:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.numbers = NumberReader(language)
        self.inflections = Endings(language.words.get("inflections", ()))
        self.derivations = Endings(language.words.get("derivations", ()))
        self.known: set[str] = set()
        """Real words, which are never taken for typos."""

        self.acts: PhraseIndex[ActList] = PhraseIndex()
        for role in get_args(ActList):
            self.acts.add_all(self._phrases(role), role)

        self.markers: PhraseIndex[tuple[MarkList, int]] = PhraseIndex()
        for role in get_args(MarkList):
            if role in _WITH_NUMBERS:
                for phrase, number in numbered_in(language, role):
                    self.known.update(words := words_of(phrase))
                    self.markers.add(words, (role, number))
            else:
                self.markers.add_all(self._phrases(role), (role, 0))

        self._alike: dict[tuple[str, tuple[str, ...]], list[tuple[str, ...]]] = {}
        for role in get_args(GroupList):
            for entry in language.words.get(role, ()):
                group = [words_of(phrase) for phrase in entry.split("|")]
                for words in group:
                    self._alike.setdefault((role, words), []).extend(each for each in group if each != words)

        self.spoken_signs = WordList(language, "spoken_signs")
        self.friendly_signs = frozenset("".join(language.words.get("friendly_signs", ())))
        self.hesitations = self._words_in("hesitations")
        self.small_words = self._words_in("small_words")
        self.known |= self.small_words | self._words_in("common_words")
        negations = {word for word in self._words_in("negations") if "negations" in self.acts.get(word)}
        self._kept_whole = self.small_words | negations
        self._apart = {word: f"{word}-" for word in negations}
        self._determiners = self._words_in("articles", "possessives")

    def _phrases(self, role: str) -> list[tuple[str, ...]]:
        """Their words become known."""
        phrases = list(map(words_of, phrases_in(self.language, role)))
        self.known.update(*phrases)
        return phrases

    def _words_in(self, *roles: str) -> set[str]:
        words: set[str] = set()
        for role in roles:
            if role in _WITH_NUMBERS:
                phrases = [phrase for phrase, _ in numbered_in(self.language, role)]
            else:
                phrases = phrases_in(self.language, role)
            words.update(*map(words_of, phrases))
        return words

    @cached_property
    def _number_words(self) -> set[str]:
        return self._words_in("numbers")

    @cached_property
    def worth_mending(self) -> set[str]:
        approvals = {word for word in self._words_in("approvals") if len(word) >= _SHORTEST_MENDED_YES}
        return self._words_in(*_WORTH_MENDING) | approvals

    def synonyms(self, words: tuple[str, ...], role: GroupList = "synonyms") -> Sequence[tuple[str, ...]]:
        return self._alike.get((role, words), ())

    def stems(self, words: Sequence[str]) -> tuple[str, ...]:
        """Small words stay whole: "theses" is not "the". Nor does "note" ever meet "not"."""
        whole, stem, apart = self._kept_whole, self.derivations.stem, self._apart
        return tuple([word if word in whole else apart.get(root := stem(word), root) for word in words])

    def is_determiner(self, word: str) -> bool:
        return word in self._determiners

    def is_known(self, word: str) -> bool:
        return word in self.known or any(form in self.known for form in self.inflections.forms(word))

    def mend(self, word: str, speller: Speller) -> str:
        """The speller's word that this is surely a typo of, or else the word itself."""
        if word in self.known:
            return word
        near, slips = speller.closest(word)
        if len(near) != 1 or near[0][0] != word[0]:
            return word
        if len(word) < _SHORTEST_MENDED and near[0] not in self.small_words:  # "Marc" is no month
            return word
        has_other_letters = not set(word) <= {*near[0], *_VOWELS}
        if has_other_letters and near[0] in self._number_words:  # nor "Steven" a number
            return word
        # No other word is two slips from "Wednesday", but "connection" is from "correction".
        return near[0] if slips == 1 or self.markers.get(near[0]) else word


class Mender:
    """Puts right a typo in a cue, a task's phrase or one of the language's own words."""

    def __init__(self, lexicon: Lexicon, own: set[str], values: set[str]) -> None:
        """`own` has the words of the spec's cues and phrases. Those of its `values` are left as typed."""
        self._lexicon = lexicon
        self._values = values
        self._own = own

    def __call__(self, words: list[str]) -> list[str]:
        unknown = set(words) - self._lexicon.known - self._values
        if not unknown:
            return words
        mended = {word: self._mended(word) for word in unknown if word.isalpha()}
        return [mended.get(word, word) for word in words]

    @cached_property
    def _stems(self) -> set[str]:
        return set(self._lexicon.stems([*self._own, *self._lexicon.known]))

    @cached_property
    def _speller(self) -> Speller:
        targets = self._own | self._lexicon.worth_mending
        return Speller({word for word in targets if len(word) >= _SHORTEST_MENDED})

    def _mended(self, word: str) -> str:
        lexicon = self._lexicon
        calm = _HELD_DOWN.sub(r"\1", word)
        if calm != word and lexicon.acts.get(calm):  # "yesss", "nooo"
            return calm
        if lexicon.stems([word])[0] in self._stems:
            return word
        return lexicon.mend(word, self._speller)
