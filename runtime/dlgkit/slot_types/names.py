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
from enum import IntEnum
from functools import cache

from dlgkit.nlu.cues import CueHit
from dlgkit.nlu.free_text import after_title, past_openers, spec_words, task_words, text_after_cue
from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import fold, phrases_in, words_of
from dlgkit.slot_types import Extractor, Phrase
from dlgkit.slot_types.contacts import ContactHandler
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import NameType

_MOST_WORDS = 6
_FEWEST_SPELLED = 3
_MOST_WORDS_GUESSED = 3
_SHORTEST_ROOT = 3
_ONE_DOUBLE_INSIDE = re.compile(r".([aeiou])\1(?!\1).")


class Likeness(IntEnum):
    """How like a name a word is."""

    GRAMMAR = 0
    """A small word, a figure, a command, or part of another value."""
    EVERYDAY = 1
    EITHER = 2
    NAME = 3


class NameExtractor(Extractor):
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

        def listed(name: str) -> set[str]:
            return {word for phrase in phrases_in(language, name) for word in words_of(phrase)}

        self.either = listed("names_and_words")
        self._lexicon = lexicon
        self.task_words, self.spec_words = task_words(spec), spec_words(spec)
        self._everyday = listed("never_names") | self.spec_words | lexicon.known
        self._endings = tuple(listed("never_name_endings"))
        others = listed("other_people")
        self.for_speaker = {
            slot.name for slot in spec.slots.values() if not _is_anothers(slot, lexicon, others)
        }

    def is_everyday(self, word: str) -> bool:
        """Only forms that are no longer count: "Tim" is not the singular of "times"."""
        forms = {word, *(form for form in self._lexicon.inflections.forms(word) if len(form) <= len(word))}
        return word[_SHORTEST_ROOT:].endswith(self._endings) or not self._everyday.isdisjoint(forms)

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        if parse.slots_of(NameType):
            yield from _Search(self, parse, earlier).entities()


def _is_anothers(slot: Slot, lexicon: Lexicon, other_people: set[str]) -> bool:
    """A payee is not the speaker, whom "I'm Sam" names."""
    receives = any(("change_links", 0) in lexicon.markers.get(" ".join(words_of(cue))) for cue in slot.cues)
    return receives or not other_people.isdisjoint(words_of(slot.label))


class _Search:
    """One utterance's names. Of two readings of the same words the first stands, so the surest come first."""

    def __init__(self, known: NameExtractor, parse: ParseState, earlier: Sequence[Entity]) -> None:
        self._known, self._parse, self._utterance = known, parse, parse.utterance
        self._words = parse.utterance.typed
        self._slots = [slot.name for slot in parse.slots_of(NameType)]
        self._asked = list(filter(parse.is_asked, self._slots))
        self._speakers = self._asked or [slot for slot in self._slots if slot in known.for_speaker]

        sure = [each for each in earlier if any(not option.needs for option in each.options.values())]
        self._in_values = {at for each in earlier for at in each.span}
        self._in_longer_values = {at for each in sure if len(each.span) > 1 for at in each.span}
        self._in_tails = {at for span in known.tails.spans(self._words) for at in span}
        self._likeness = cache(self._judge)

    def entities(self) -> Iterator[Entity]:
        for search in (
            self._cued,
            self._announced,
            self._answered,
            self._surname_first,
            self._corrected,
            self._introduced,
            self._met,
        ):
            yield from (entity for entity in search() if entity.options)

    # What points to a name

    def _cued(self) -> Iterator[Entity]:
        for hit in self._parse.hits:
            start = self._after(hit) if hit.cue.slot in self._slots else None
            if start is None:
                continue
            # "Under" has other uses, which "the name is" has not.
            is_plain = hit.cue.kind == "name" or hit.end - hit.start > 1 or self._parse.is_asked(hit.cue.slot)
            least = Likeness.EVERYDAY if is_plain and not hit.light else Likeness.EITHER
            if name := self._name_at(self._utterance.past("text_leads", start), least):
                yield self._entity(name, [hit.cue.slot], MEDIUM if hit.light else HIGH)

    def _after(self, hit: CueHit) -> int | None:
        """Cues are found by their stems, but the "named" of "a hotel named Rex" is not "name's"."""
        is_inflected = self._words[hit.end - 1] not in self._known.spec_words
        if hit.cue.kind not in ("before", "name") or is_inflected or self._is_a_things(hit.start):
            return None
        return text_after_cue(self._parse, hit)

    def _is_a_things(self, label: int) -> bool:
        """As in "the street name is Rex"."""
        after_noun = self._utterance.joined(label) and self._parse.unexplained([label - 1])
        is_ours = self._words[label - 1] in self._known.spec_words or self._known.labels.at(
            self._words, label - 1
        )
        return bool(after_noun and not is_ours and self._words[label] in self._known.labels)

    def _announced(self) -> Iterator[Entity]:
        """ "My name is Ana", "surname Sá", "Ana is the name", "Ana speaking"."""
        utterance, known = self._utterance, self._known
        starts = [start for start in utterance.span if utterance.follows("name_leads", start)]
        for label in known.labels.spans(self._words):
            if not self._is_a_things(label.start):
                starts.append(
                    max(utterance.past(link, label.stop) for link in ("naming_links", "change_links"))
                )
        for start in starts:
            is_linked = utterance.follows("naming_links", start) or self._asked
            if name := self._name_at(start, Likeness.EVERYDAY if is_linked else Likeness.EITHER):
                yield self._with_surname(name) or self._entity(name, self._speakers or self._slots, HIGH)

        for tail in known.tails.spans(self._words):
            name = self._name_at(
                past_openers(utterance, utterance.clauses[tail.start].start), Likeness.EITHER
            )
            if name and name.stop == tail.start:
                yield self._entity(name, self._speakers, HIGH if len(tail) > 1 or self._asked else MEDIUM)

    def _with_surname(self, first: range) -> Entity | None:
        """ "... is Ana and my last name is Sá", where one slot holds the whole name."""
        start = self._known.surnames.past(self._words, first.stop)
        last = self._name_at(start, Likeness.EVERYDAY) if start > first.stop else None
        if not (last and len(self._slots) == 1):
            return None
        whole = SlotCandidate(f"{self._text(first)} {self._text(last)}")
        return Entity(first.start, last.stop, dict.fromkeys(self._slots, whole))

    def _answered(self) -> Iterator[Entity]:
        parse, utterance = self._parse, self._utterance
        for clause in dict.fromkeys(utterance.clauses) if self._asked else ():
            opening = past_openers(utterance, clause.start)
            start = utterance.past("text_leads", opening)
            name = (
                self._name_at(clause.start, Likeness.EITHER, surely=True) if opening > clause.start else None
            )
            name = name or self._name_at(start, Likeness.EITHER, surely=True)
            if name and self._stands_alone(name):
                is_all = not self._strangers(utterance.span, name)
                yield self._entity(name, self._asked, HIGH if is_all else MEDIUM)
            elif name := self._name_at(opening, Likeness.EVERYDAY):
                is_whole_line = not any(utterance.small[name.stop :]) or parse.has_entity([name.stop])
                is_whole_line = is_whole_line or utterance.starts("requests", name.stop)
                is_request = "?" in utterance.text or not self._known.task_words.isdisjoint(
                    self._words[name.start : name.stop]
                )
                if is_whole_line and not is_request and not self._strangers(utterance.span, name):
                    yield self._entity(name, self._asked, LOW)

    def _surname_first(self) -> Iterator[Entity]:
        """ "Smith, John" is one name, and no choice of two."""
        utterance = self._utterance
        if len(self._asked) != 1 or len(utterance) != 2 or utterance.gap_after(0).strip() != ",":
            return
        if min(map(self._likeness, utterance.span)) >= Likeness.EITHER:
            name = f"{utterance.source(1, 2)} {utterance.source(0, 1)}"
            yield Entity(0, 2, {self._asked[0]: SlotCandidate(name, MEDIUM)})

    def _corrected(self) -> Iterator[Entity]:
        """ "No, it's Ana", "I meant Joe", "Joe, not John"; and a name that is only said again."""
        parse, utterance = self._parse, self._utterance
        held = [slot for slot in self._slots if isinstance(parse.known.get(slot), str)]
        for slot in held:
            words = list(words_of(str(parse.known[slot])))
            for start in utterance.span:
                if self._words[start : start + len(words)] == words and not utterance.small[start]:
                    again = SlotCandidate(parse.known[slot], HIGH, Needs.INVITATION)
                    yield Entity(start, start + len(words), {slot: again})

        yield from filter(None, map(self._with_one_word_changed, held))

        repairs = parse.acts("no", "corrections", "changes", "negations", "objections")
        alone_read = list(parse.context.reading) == held[:1] and not parse.acts("yes", "approvals")
        if not held or not (repairs or alone_read or parse.context.changing):
            return
        openings = {clause.start for clause in utterance.clauses} | {act.end for act in repairs}
        for opening in sorted(openings):
            start = utterance.past("text_leads", past_openers(utterance, opening))
            name = self._name_at(start, Likeness.EITHER, surely=True)
            if name and self._stands_alone(name) and self._in_values.isdisjoint(name):
                yield self._entity(name, held, MEDIUM)

    def _with_one_word_changed(self, slot: str) -> Entity | None:
        """ "Thomas, not Tom" and "the surname is Sá" leave the rest of the name as it was."""
        utterance, parts = self._utterance, str(self._parse.known[slot]).split()
        folded = list(map(fold, parts))
        likely = [at for at in utterance.span if self._likeness(at) >= Likeness.EITHER]
        new = [at for at in likely if self._words[at] not in folded]
        if len(parts) < 2 or len(new) != 1:
            return None
        wrong = [at for at in likely if self._words[at] in folded and utterance.negation_before(at)]
        if wrong:
            changed, span = folded.index(self._words[wrong[0]]), sorted([wrong[0], new[0]])
        elif len(self._slots) == 1 and (label := self._known.surnames.until(self._words, new[0])):
            changed, span = -1, [label[0], new[0]]
        else:
            return None
        parts[changed] = utterance.source(new[0], new[0] + 1)
        return Entity(span[0], span[1] + 1, {slot: SlotCandidate(" ".join(parts), MEDIUM)})

    def _introduced(self) -> Iterator[Entity]:
        for lead in self._known.introductions.spans(self._words):
            name = self._name_at(lead.stop, Likeness.EITHER)
            if not (name and self._utterance.joined(name.start) and self._ends_phrase(name)):
                continue
            # One word with more to come is as likely a verb: "I'm gunna need two".
            before_value = not self._in_values.isdisjoint((name.stop, name.stop + 1))
            if len(name) > 1 or self._closes_line(name.stop) or before_value or self._has_capital(name.start):
                yield self._entity(name, self._speakers, MEDIUM)

    def _met(self) -> Iterator[Entity]:
        """A whole name that opens a clause, or follows a word such as "for"."""
        utterance = self._utterance
        empty = [slot for slot in self._speakers if slot not in self._parse.known]
        hinted = {hint.stop for hint in self._known.hints.spans(self._words)}
        hinted -= {sought.stop for sought in self._known.searches.spans(self._words)}
        openings = {clause.start for clause in utterance.clauses}
        openings |= {act.end for act in utterance.acts if act.among("greeting", "yes", "doubts")}
        for start in sorted(hinted | openings) if empty else ():
            name = self._name_at(start, Likeness.EITHER)
            if not name or not self._ends_phrase(name) or not self._in_values.isdisjoint(name):
                continue
            has_context = start in hinted or not self._in_values.isdisjoint(utterance.span[name.stop :])
            if not has_context or utterance.asks_about(utterance.clauses[start].start):
                continue
            words = [word for word in self._words[name.start : name.stop] if word not in self._known.links]
            unlisted = [word for word in words if word not in self._known.either and len(word) > 1]
            is_plain = unlisted and not any(map(self._known.is_everyday, unlisted))
            is_whole = is_plain and 1 < sum(len(word) > 1 for word in words) <= _MOST_WORDS_GUESSED
            if is_whole or name.start > start or (self._asked and start in hinted):
                yield self._entity(name, empty, MEDIUM if self._asked else LOW)

    # How far a name runs

    def _name_at(self, start: int, least: Likeness, *, surely: bool = False) -> range | None:
        """The name that starts here, if its first word is enough like one. A title is no part of it."""
        words = self._words
        if (titled := self._known.titles.past(words, start)) > start and titled < len(words):
            start, least = titled, Likeness.EVERYDAY
        if start >= len(words):
            return None
        if spelled := self._spelled(start):
            return spelled
        first = self._past_initials(start)
        if first == len(words) or self._likeness(first) < least:
            return None
        is_also_grammar = self._utterance.small[first] and not self._has_capital(first)

        end = first + 1
        while end - start < _MOST_WORDS and (following := self._next_word(end)) is not None:
            likeness = self._likeness(following)
            is_surname = (
                (surely or least == Likeness.EVERYDAY) and end == first + 1 and self._is_spare(following)
            )
            if likeness < Likeness.EITHER and not (likeness == Likeness.EVERYDAY and is_surname):
                break
            if self._utterance.small[following] and not self._closes_line(following + 1):
                break  # the "will" of "Ana will come"
            end = following + 1
        if end == first + 1 and is_also_grammar and not self._closes_line(end):
            return None  # "will you", "May I"
        is_last_initial = end < len(words) and self._is_letter(end) and self._closes_line(end + 1)
        return range(start, end + (is_last_initial and self._utterance.joined(end)))

    def _next_word(self, position: int) -> int | None:
        """The word that could carry a name on, past any initial or "van der"."""
        utterance = self._utterance
        if position == len(utterance) or not (utterance.joined(position) or after_title(utterance, position)):
            return None
        if not utterance.joined(position) and len(self._words[position - 1]) > 1:
            return None
        linked = self._known.links.past(self._words, position)
        if linked > position and utterance.joined(linked) and self._likeness(linked) >= Likeness.EITHER:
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
        while end < len(self._words) and self._is_letter(end):
            end += 1
        return range(start, end) if end - start >= _FEWEST_SPELLED and self._closes_line(end) else None

    def _is_letter(self, position: int) -> bool:
        return (
            len(self._words[position]) == 1
            and self._words[position].isascii()
            and self._words[position].isalpha()
        )

    def _is_spare(self, position: int) -> bool:
        """Whether an everyday word ends its phrase and has nothing else to do, so may be a surname."""
        utterance = self._utterance
        is_used = (
            position in self._in_values or position in self._parse.hits_from or utterance.marks[position]
        )
        return not is_used and self._ends_phrase(range(position, position + 1))

    def _ends_phrase(self, name: range) -> bool:
        end = name.stop
        goes_on = end in self._in_values or end in self._in_tails or end in self._utterance.figures
        return goes_on or self._utterance.ends_phrase(end) or end in self._parse.hits_from

    def _closes_line(self, end: int) -> bool:
        """Whether only a new clause, a value or a "please" comes next."""
        utterance = self._utterance
        if not utterance.joined(end) or utterance.starts("and", end) or end in self._in_tails:
            return True
        return (
            utterance.starts("requests", end)
            or utterance.starts("thanks", end)
            or end in self._parse.hits_from
        )

    def _stands_alone(self, name: range) -> bool:
        """Whether nothing but other values, or a new statement, follows it in its clause."""
        rest = range(name.stop, self._utterance.clauses[name.stop - 1].stop)
        if self._utterance.starts("relatives", name.stop) or self._parse.does(name.stop, "negations"):
            return self._likeness(name.start) == Likeness.NAME  # "Tom from accounts", "Jon not John"
        return self._closes_line(name.stop) or (self._ends_phrase(name) and not self._strangers(rest, name))

    def _strangers(self, span: range, name: range) -> list[int]:
        """The words beside a name that nothing explains."""
        explained = self._in_values | self._in_tails | set(name)
        unexplained = self._parse.unexplained(span)
        return [at for at in unexplained if at not in explained and self._words[at] not in self._known.titles]

    # Words

    def _judge(self, position: int) -> Likeness:
        utterance, word = self._utterance, self._words[position]
        if not word[0].isalpha() or position in self._in_longer_values or position in self._in_tails:
            return Likeness.GRAMMAR
        if position in self._parse.taken or word in self._known.labels:
            return Likeness.GRAMMAR
        if word in self._known.either:
            return Likeness.EITHER
        if (
            word != utterance.words[position]
        ):  # taken for a typo, as "Noor" is of "nor", and "Marchi" of "March"
            if _ONE_DOUBLE_INSIDE.fullmatch(word) and len(word) == len(utterance.words[position]) + 1:
                return Likeness.EITHER
            return Likeness.GRAMMAR if position in utterance.act_at else Likeness.EVERYDAY
        if position in utterance.act_at or utterance.starts("requests", position):
            return Likeness.GRAMMAR
        if position in utterance.figures and not utterance.small[position]:
            before_surname = (
                self._asked and utterance.joined(position + 1) and position not in utterance.numbers
            )
            is_first_name = before_surname and not self._known.is_everyday(self._words[position + 1])
            return (
                Likeness.EITHER if is_first_name and self._words[position + 1].isalpha() else Likeness.GRAMMAR
            )
        is_small = utterance.small[position]
        if not (is_small or self._known.is_everyday(word)):
            return Likeness.NAME
        if self._has_capital(position):
            return Likeness.EITHER
        return Likeness.GRAMMAR if is_small or position in self._parse.in_cues else Likeness.EVERYDAY

    def _has_capital(self, position: int) -> bool:
        """One that says something, as none does at the start of a clause, Or In A Line Like This."""
        utterance = self._utterance
        is_headline = len(utterance) > 3 and utterance.text.istitle()
        return utterance.joined(position) and utterance.capitalised(position) and not is_headline

    def _text(self, name: range) -> str:
        utterance = self._utterance
        if len(name) >= _FEWEST_SPELLED and all(map(self._is_letter, name)):
            return "".join(self._words[name.start : name.stop]).capitalize()
        title = self._known.titles.until(self._words, name.start)
        start = title[0] if title and len(name) == 1 else name.start  # "Smith" alone would be rude
        text = " ".join(utterance.source(start, name.stop).split())
        return text[:-2] if utterance.names_owner(name.stop - 1) else text

    def _entity(self, name: range, slots: Sequence[str], confidence: float) -> Entity:
        text = self._text(name)
        likeness = {self._likeness(at) for at in name if self._words[at] not in self._known.links}
        if Likeness.NAME not in likeness or Likeness.EVERYDAY in likeness:
            confidence = min(confidence, MEDIUM)
        title = self._known.titles.until(self._words, name.start)
        candidate = SlotCandidate(text if NameType().accepts(text) else None, confidence)
        return Entity(title[0] if title else name.start, name.stop, dict.fromkeys(slots, candidate))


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
