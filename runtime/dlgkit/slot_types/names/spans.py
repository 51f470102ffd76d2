"""How like a name each word is, and how far a name runs."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache

from dlgkit.nlu.free_text import after_title, spec_words, task_words
from dlgkit.nlu.lexicon import Lexicon, MarkList
from dlgkit.nlu.parse_state import MEDIUM, Entity, ParseState, SlotCandidate
from dlgkit.nlu.word_list import WordList, words_in
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import NameType

_MOST_WORDS = 6
_FEWEST_SPELLED = 3
_MOST_SPELLED = 40
_SHORTEST_ROOT = 3
_AFTER_A_NAME: tuple[MarkList, ...] = ("requests", "thanks", "subjects")
_ONE_DOUBLE_INSIDE = re.compile(r".([aeiou])\1(?!\1).")


class Likeness(IntEnum):
    """How like a name a word is."""

    GRAMMAR = 0
    """A small word, a figure, a command, or part of another value."""
    EVERYDAY = 1
    EITHER = 2
    NAME = 3


class Vocabulary:
    """What the language and the spec say of names."""

    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        language = spec.language
        self.titles = WordList(language, "name_titles")
        self.labels = WordList(language, "name_labels")
        self.introductions = WordList(language, "name_introductions")
        self.tails = WordList(language, "name_tails")
        self.hints = WordList(language, "name_hints")
        self.searches = WordList(language, "searches")
        self.links = WordList(language, "name_links")
        self.surnames = WordList(language, "surname_leads")
        self.either = words_in(language, "names_and_words")
        self._lexicon = lexicon
        self.task_words, self.spec_words = task_words(spec), spec_words(spec)
        self._everyday = words_in(language, "never_names") | self.spec_words | lexicon.known
        self._endings = tuple(words_in(language, "never_name_endings"))
        others = words_in(language, "other_people")
        self.for_speaker = {
            slot.name for slot in spec.slots.values() if not _is_anothers(slot, lexicon, others)
        }

    def is_everyday(self, word: str) -> bool:
        """Only forms that are no longer count: "Tim" is not the singular of "times"."""
        forms = {word, *(form for form in self._lexicon.inflections.forms(word) if len(form) <= len(word))}
        return word[_SHORTEST_ROOT:].endswith(self._endings) or not self._everyday.isdisjoint(forms)


def _is_anothers(slot: Slot, lexicon: Lexicon, other_people: set[str]) -> bool:
    """A payee is not the speaker, whom "I'm Sam" names."""
    receives = any(("change_links", 0) in lexicon.markers.get(" ".join(words_of(cue))) for cue in slot.cues)
    others = set(lexicon.stems(list(other_people)))
    return receives or not others.isdisjoint(lexicon.stems(words_of(slot.label)))


class Spans:
    """The names that could start at each position of one utterance."""

    def __init__(self, known: Vocabulary, parse: ParseState, earlier: Sequence[Entity]) -> None:
        self._known, self._parse, self._utterance = known, parse, parse.utterance
        self._words = parse.utterance.typed
        self._asked = any(parse.is_asked(slot.name) for slot in parse.slots_of(NameType))
        sure = [each for each in earlier if any(not option.needs for option in each.options.values())]
        if self._asked:  # the York of "Sarah York" is a surname, once its list has a value
            earlier = [each for each in earlier if not self._is_settled_choice(each)]
        self.in_values = {at for each in earlier for at in each.span}
        self.in_sure_values = {at for each in sure for at in each.span}
        self._in_longer_values = {at for each in sure if len(each.span) > 1 for at in each.span}
        self._in_tails = {at for span in known.tails.spans(self._words) for at in span}
        self.likeness = cache(self._judge)

    def _is_settled_choice(self, entity: Entity) -> bool:
        parse = self._parse
        is_choice = all(kind.choices and not kind.many for kind in parse.types_of(entity))
        return is_choice and entity.options.keys() <= parse.known.keys() and not parse.repairs

    # How far a name runs

    def at(self, start: int, least: Likeness, *, surely: bool = False) -> range | None:
        """The name that starts here, if its first word is enough like one. A title is no part of it."""
        words = self._words
        if (titled := self._known.titles.past(words, start)) > start and titled < len(words):
            start, least = titled, Likeness.EVERYDAY
        if start >= len(words):
            return None
        if spelled := self._spelled(start):
            return spelled
        first = self._past_initials(start)
        linked = self._known.links.past(words, first)  # "van der Berg"
        if linked > first and self._utterance.joined(linked) and self.likeness(linked) == Likeness.NAME:
            first = linked
        if first == len(words) or self.likeness(first) < least:
            return None
        is_also_grammar = self._utterance.small[first] and not self.has_capital(first)

        end = first + 1
        while end - start < _MOST_WORDS and (following := self._next_word(end)) is not None:
            likeness = self.likeness(following)
            is_announced = surely or least == Likeness.EVERYDAY
            is_surname = is_announced and end == first + 1 and self._is_spare(following)
            if likeness < Likeness.EITHER and not (likeness == Likeness.EVERYDAY and is_surname):
                break
            if self._utterance.small[following] and not self.closes_line(following + 1):
                break  # the "will" of "Ana will come"
            end = following + 1
        is_a_verb = self._utterance.starts("subjects", end) or not self.closes_line(end)
        if end == first + 1 and is_also_grammar and is_a_verb:
            return None  # "will you", "May I"
        is_last_initial = end < len(words) and self._is_letter(end) and self.closes_line(end + 1)
        return range(start, end + (is_last_initial and self._utterance.joined(end)))

    def _next_word(self, position: int) -> int | None:
        """The word that could carry a name on, past any initial or "van der"."""
        utterance = self._utterance
        if position == len(utterance) or not (utterance.joined(position) or after_title(utterance, position)):
            return None
        if not utterance.joined(position) and len(self._words[position - 1]) > 1:
            return None
        linked = self._known.links.past(self._words, position)
        runs_on = position < linked < len(utterance) and (
            utterance.joined(linked) or after_title(utterance, linked)
        )
        if runs_on and self.likeness(linked) >= Likeness.EITHER:  # "van Dyke", "St. Clair"
            return linked
        following = self._past_initials(position)
        return following if following < len(utterance) else None

    def _past_initials(self, position: int) -> int:
        utterance = self._utterance
        while position + 1 < len(utterance) and self._is_letter(position):
            if utterance.small[position] and not utterance.gap_after(position).startswith("."):
                break
            position += 1
        return position

    def _spelled(self, start: int) -> range | None:
        end = start
        while end < min(len(self._words), start + _MOST_SPELLED) and self._is_letter(end):
            end += 1
        return range(start, end) if end - start >= _FEWEST_SPELLED and self.closes_line(end) else None

    def _is_letter(self, position: int) -> bool:
        word = self._words[position]
        return len(word) == 1 and word.isascii() and word.isalpha()

    def _is_spare(self, position: int) -> bool:
        """Whether an everyday word ends its phrase and has nothing else to do, so may be a surname."""
        utterance = self._utterance
        is_cue = position in self._parse.hits_from and not self._only_hints(position)
        is_used = position in self.in_values or is_cue or utterance.marks[position]
        return not is_used and self.ends_phrase(range(position, position + 1))

    def ends_phrase(self, name: range) -> bool:
        end = name.stop
        goes_on = end in self.in_values or end in self._in_tails or end in self._utterance.figures
        return goes_on or self._utterance.ends_phrase(end) or end in self._parse.hits_from

    def closes_line(self, end: int) -> bool:
        """Whether only a new clause, a value or a "please" comes next."""
        utterance = self._utterance
        if not utterance.joined(end) or utterance.starts("and", end) or end in self._in_tails:
            return True
        return end in self._parse.hits_from or any(utterance.starts(role, end) for role in _AFTER_A_NAME)

    def stands_alone(self, name: range) -> bool:
        """Whether nothing but other values, or a new statement, follows it in its clause."""
        rest = range(name.stop, self._utterance.clauses[name.stop - 1].stop)
        if self._utterance.starts("relatives", name.stop) or self._parse.does(name.stop, "negations"):
            return self.likeness(name.start) == Likeness.NAME  # "Tom from accounts", "Jon not John"
        return self.closes_line(name.stop) or (self.ends_phrase(name) and not self.strangers(rest, name))

    def strangers(self, span: range, name: range) -> list[int]:
        """The words beside a name that nothing explains."""
        others = (at for at in self._parse.unexplained(span) if self._words[at] not in self._known.titles)
        return [at for at in others if not (at in name or at in self.in_values or at in self._in_tails)]

    # Words

    def _judge(self, position: int) -> Likeness:
        utterance, word = self._utterance, self._words[position]
        if not word[0].isalpha() or position in self._in_longer_values or position in self._in_tails:
            return Likeness.GRAMMAR
        if position in self._parse.taken or word in self._known.labels:
            return Likeness.GRAMMAR
        if word in self._known.either:
            return Likeness.EITHER
        if word != utterance.words[position]:  # "Noor" is taken for a typo of "nor"
            if _ONE_DOUBLE_INSIDE.fullmatch(word) and len(word) == len(utterance.words[position]) + 1:
                return Likeness.EITHER
            return Likeness.GRAMMAR if position in utterance.act_at else Likeness.EVERYDAY
        is_subject = utterance.starts("subjects", position) and not utterance.small[position]  # "shes"
        if position in utterance.act_at or utterance.starts("requests", position) or is_subject:
            return Likeness.GRAMMAR
        if position in utterance.figures and not utterance.small[position]:
            return Likeness.EITHER if self._asked and self._completes_a_name(position) else Likeness.GRAMMAR
        is_small = utterance.small[position]
        if not (is_small or self._known.is_everyday(word)):
            return Likeness.NAME
        if self.has_capital(position):
            return Likeness.EITHER
        is_cue = position in self._parse.in_cues and not (self._asked and self._only_hints(position))
        return Likeness.GRAMMAR if is_small or is_cue else Likeness.EVERYDAY

    def _only_hints(self, position: int) -> bool:
        """The "Street" of "Mark Street" hints at an address, and nothing follows for it to point to."""
        hits = self._parse.hits_from.get(position, ())
        return all(hit.cue.kind == "hint" for hit in hits) and not self._utterance.joined(position + 1)

    def _completes_a_name(self, position: int) -> bool:
        """A month or a day beside an unknown word: "April Jones", "Jo March"."""
        utterance, words = self._utterance, self._words
        if position in utterance.numbers:
            return False
        beside = [position + 1] if utterance.joined(position + 1) else []
        if utterance.joined(position) and position not in self.in_values:
            beside.append(position - 1)
        return any(words[at].isalpha() and not self._known.is_everyday(words[at]) for at in beside)

    def has_capital(self, position: int) -> bool:
        """One that says something, as none does at the start of a clause, Or In A Line Like This."""
        utterance = self._utterance
        is_headline = len(utterance) > 3 and utterance.text.istitle()
        return utterance.joined(position) and utterance.capitalised(position) and not is_headline

    def text(self, name: range) -> str:
        utterance = self._utterance
        if len(name) >= _FEWEST_SPELLED and all(map(self._is_letter, name)):
            return "".join(self._words[name.start : name.stop]).capitalize()
        title = self._known.titles.until(self._words, name.start)
        start = title[0] if title and len(name) == 1 else name.start  # "Smith" alone would be rude
        start += start < name.start and utterance.starts("articles", start)
        text = " ".join(utterance.source(start, name.stop).split())
        return text[:-2] if utterance.names_owner(name.stop - 1) else text

    def entity(self, name: range, slots: Sequence[str], confidence: float) -> Entity:
        text = self.text(name)
        likeness = {self.likeness(at) for at in name if self._words[at] not in self._known.links}
        if Likeness.NAME not in likeness or Likeness.EVERYDAY in likeness:
            confidence = min(confidence, MEDIUM)
        title = self._known.titles.until(self._words, name.start)
        candidate = SlotCandidate(text if NameType().accepts(text) else None, confidence)
        return Entity(title[0] if title else name.start, name.stop, dict.fromkeys(slots, candidate))
