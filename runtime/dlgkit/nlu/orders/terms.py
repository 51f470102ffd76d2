"""An utterance as a row of terms: the menu's words, numbers, and the words that hold an order together.

From left to right, the longest phrase wins. Words that carry nothing leave no term, so two terms are
neighbours whatever such words lie between them. Any other word is a stranger.
"""

import enum
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from dlgkit.nlu.cues import Cues
from dlgkit.nlu.extraction import select_entities
from dlgkit.nlu.lexicon import ActList, Lexicon
from dlgkit.nlu.orders.menu import KIND, Menu
from dlgkit.nlu.orders.short_names import ShortNames
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, OpenSlots, ParseState
from dlgkit.nlu.slot_assignment import assign_slots
from dlgkit.nlu.understanding import DialogueContext
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import PhraseIndex, numbered_in, phrases_in, words_of
from dlgkit.slot_types import Extractors
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import EnumValue, ListType, NumberType, Value


class Role(enum.Enum):
    VALUE = enum.auto()
    HEAD = enum.auto()
    """The name of a kind of item."""
    CUE = enum.auto()
    NUMBER = enum.auto()
    PLACE = enum.auto()
    COMMA = enum.auto()
    STOP = enum.auto()
    STRANGER = enum.auto()

    # The rest are the language's phrases.
    ENOUGH = enum.auto()
    RECAP = enum.auto()
    CHECK = enum.auto()
    AVAILABLE = enum.auto()
    REMOVE = enum.auto()
    ADD = enum.auto()
    CHANGE = enum.auto()
    KEEP = enum.auto()
    MEANT = enum.auto()
    SORRY = enum.auto()
    ONLY = enum.auto()
    ANOTHER = enum.auto()
    SAME = enum.auto()
    FEWER = enum.auto()
    DEGREE = enum.auto()
    ON_THE = enum.auto()
    TO_THE = enum.auto()
    ON_EVERY = enum.auto()
    ARTICLE = enum.auto()
    THE = enum.auto()
    EVERY = enum.auto()
    IT = enum.auto()
    ONE = enum.auto()
    LAST = enum.auto()
    TIMES = enum.auto()
    WITH = enum.auto()
    ON = enum.auto()
    TO = enum.auto()
    OFF = enum.auto()
    NOT = enum.auto()
    WANT = enum.auto()
    AND = enum.auto()
    OR = enum.auto()
    BUT = enum.auto()
    QUESTION = enum.auto()
    FILLER = enum.auto()


_WORD_LISTS = {
    Role.ENOUGH: ("order_enough",),
    Role.RECAP: ("order_recaps",),
    Role.CHECK: ("order_checking",),
    Role.AVAILABLE: ("order_availability",),
    Role.REMOVE: ("order_removing",),
    Role.ADD: ("order_adding",),
    Role.CHANGE: ("order_changing",),
    Role.KEEP: ("order_keeping",),
    Role.MEANT: ("order_meant",),
    Role.SORRY: ("order_sorry",),
    Role.ONLY: ("order_only",),
    Role.DEGREE: ("order_more_of", "order_less_of"),
    Role.ANOTHER: ("order_another",),
    Role.SAME: ("order_same",),
    Role.FEWER: ("order_fewer",),
    Role.ON_THE: ("order_on_the",),
    Role.TO_THE: ("order_to_the",),
    Role.ON_EVERY: ("order_on_every",),
    Role.ARTICLE: ("order_articles",),
    Role.THE: ("order_definite",),
    Role.EVERY: ("order_every",),
    Role.IT: ("order_it",),
    Role.ONE: ("order_one",),
    Role.LAST: ("last_row",),
    Role.TIMES: ("order_times",),
    Role.WITH: ("order_with",),
    Role.ON: ("order_on",),
    Role.TO: ("order_to",),
    Role.OFF: ("order_off",),
    Role.NOT: ("order_without", "negations", "removals"),
    Role.WANT: ("order_wanting",),
    Role.AND: ("and", "order_and"),
    Role.OR: ("or",),
    Role.BUT: ("but",),
    Role.QUESTION: ("order_questions",),
    Role.FILLER: ("order_fillers",),
}
"""A phrase that is in several lists has the first of their roles."""
CONTENT = (Role.VALUE, Role.HEAD)
SEPARATORS = (Role.STOP, Role.COMMA, Role.AND, Role.BUT)


class Term(NamedTuple):
    role: Role
    start: int
    end: int
    options: Mapping[str, Value | None] = {}
    """For a value, what it is to each slot; None if it could be several. For a cue or a head, the names."""
    number: float = 0
    confidence: float = HIGH
    plural: bool = False
    """It was typed in the plural, where the menu has it in the singular."""


class Scanner:
    def __init__(self, spec: Spec, menu: Menu, lexicon: Lexicon) -> None:
        self._menu, self._lexicon = menu, lexicon
        counts = {kind.quantity for kind in menu.kinds.values()}
        slots = {name: slot for name, slot in menu.slots.items() if name not in counts}
        kinds = tuple(EnumValue(name, spec.items[name].synonyms) for name in menu.kinds)
        listed = [slot for slot in slots.values() if slot.type.choices]
        self._lists = OpenSlots([*listed, Slot(KIND, ListType(kinds), KIND)])
        self._others = OpenSlots([slot for slot in slots.values() if slot.name not in self._lists])
        self._in_lists = Extractors(evolve(spec, slots=self._lists), lexicon)
        self._in_others = Extractors(evolve(spec, slots=self._others), lexicon)
        self._other_cues = Cues(evolve(spec, slots=self._others), lexicon)
        self.words = self._in_lists.words

        self._phrases: PhraseIndex[tuple[Role, int]] = PhraseIndex()
        for role, names in _WORD_LISTS.items():
            for name in names:
                for phrase in phrases_in(spec.language, name):
                    self._phrases.add(words_of(phrase), (role, 0))
        for phrase, number in numbered_in(spec.language, "order_counts"):
            self._phrases.add(words_of(phrase), (Role.NUMBER, number))
        self._mistyped_counts = dict(numbered_in(spec.language, "order_mistyped_counts"))
        labels = (words_of(slot.label) for slot in menu.slots.values() if not (slot.type.yes_no or slot.cues))
        self._labels = {stem for label in labels for stem in lexicon.stems(label)}
        self._cues = self._index_cues(spec)
        self._short = ShortNames((it for it in slots.values() if it.type.choices), lexicon)

    def _index_cues(self, spec: Spec) -> PhraseIndex[str]:
        """A cue for more or less of something brings with it the language's other ways to say so."""
        degrees = [set(map(words_of, phrases_in(spec.language, name))) for name in _WORD_LISTS[Role.DEGREE]]
        index: PhraseIndex[str] = PhraseIndex()
        for name, slot in self._lists.items():
            cues = {words_of(cue) for cue in slot.cues if not cue.startswith("_")}
            for words in cues.union(*(group for group in degrees if group & cues)):
                index.add(words, name)
        return index

    def scan(self, utterance: Utterance, context: DialogueContext) -> list[Term]:
        found = self._menu_terms(utterance, context)
        terms: list[Term] = []
        position = 0
        while position < len(utterance):
            if position and not utterance.joined(position) and utterance.tokens[position].gap != " ":
                stops = utterance.sentences[position].start == position
                terms.append(Term(Role.STOP if stops else Role.COMMA, position, position))
            if self._is_a_heading(utterance, position, found, terms):
                link = -2 if terms[-1].role is Role.THE else -1
                terms[link:] = [Term(Role.COMMA, position, position)]
                position += 1
                continue
            term = self._term_at(utterance, position, found, terms[-1] if terms else None)
            if term.role is Role.STRANGER and terms and terms[-1].role is Role.STRANGER:
                terms[-1] = terms[-1]._replace(end=term.end)
            else:
                terms += _unpacked(term, utterance, found)
            position = term.end
        return terms

    def _is_a_heading(
        self, utterance: Utterance, start: int, found: Mapping[int, Term], before: Sequence[Term]
    ) -> bool:
        """The "paper" of "brown paper for the paper" names a family of values, and orders none of them."""
        if [term.role for term in before[-2:] if term.role is not Role.THE][-1:] != [Role.TO]:
            return False
        value, following = found.get(start), found.get(start + 1)
        names_an_item = value is not None and self._names_an_item(value)
        if names_an_item or (value and value.end > start + 1):
            return False
        is_a_value = value is not None and value.confidence > MEDIUM
        names_a_family = self._short.endings[utterance.stems[start]] > (1 if is_a_value else 0)
        is_an_edit = any(term.role in (Role.CHANGE, Role.ADD) for term in before)
        describes_an_item = following is not None and following.role is Role.HEAD
        return names_a_family and not (is_an_edit or describes_an_item)

    def _term_at(
        self, utterance: Utterance, start: int, found: Mapping[int, Term], last: Term | None
    ) -> Term:
        value = found.get(start)
        if not value and (count := self._mistyped_count(utterance, start, found, last)):
            return Term(Role.NUMBER, start, start + 1, number=count, confidence=MEDIUM)
        if value and _is_everyday(utterance, value) and not (last and last.role in _BEFORE_A_VALUE):
            value = None
        phrase = self._best_phrase(utterance, start, found, last, rivals_a_value=value is not None)

        if phrase and phrase.role is Role.NUMBER and self._counts_a_label(utterance, phrase.end, found):
            return Term(Role.FILLER, start, phrase.end + 1)
        if phrase and phrase.role is Role.PLACE and last and last.role is Role.ARTICLE:
            return phrase._replace(role=Role.FILLER)  # "A second vase" points to none.
        if phrase and value and phrase.end == value.end:
            # A bare number is a count, and a cue is one only before its value.
            return phrase if phrase.role in (Role.CUE, Role.NUMBER) else value
        if phrase and not (value and value.end > phrase.end):
            return phrase

        is_exact = value is not None and (value.confidence > MEDIUM or value.end > start + 1)
        if utterance.stems[start] in self._labels and not (phrase or is_exact):
            return Term(Role.FILLER, start, start + 1)
        if value:
            return value
        if options := self._cut_short(utterance, start, found.get(start + 1), last):
            return Term(Role.VALUE, start, start + 1, options, confidence=MEDIUM)
        act = utterance.act_at.get(start)
        is_empty = utterance.small[start] or (act is not None and found.keys().isdisjoint(range(*act[:2])))
        return Term(Role.FILLER if is_empty else Role.STRANGER, start, start + 1)

    def _mistyped_count(
        self, utterance: Utterance, start: int, found: Mapping[int, Term], last: Term | None
    ) -> int | None:
        """The "to" of "and to large vases" stands where a count is due, unlike in "change it to vases"."""
        count = self._mistyped_counts.get(utterance.typed[start])
        if count is None or (last and last.role not in (*SEPARATORS, Role.WANT, Role.ADD)):
            return None
        end, name = start + 1, None
        while end in found and utterance.joined(end):
            name, end = found[end], found[end].end
        return count if name and name.plural and self._names_an_item(name) else None

    def _names_an_item(self, term: Term) -> bool:
        return term.role is Role.HEAD or self._menu.is_a_noun(term.options)

    def _best_phrase(
        self,
        utterance: Utterance,
        start: int,
        found: Mapping[int, Term],
        last: Term | None,
        *,
        rivals_a_value: bool,
    ) -> Term | None:
        """The longest cue, number or phrase of the language. Of equals, the first that suits its place."""
        rivals = [*self._cue_at(utterance, start, found, last), *self._phrases_at(utterance, start, found)]
        if rivals_a_value and start not in utterance.act_at:
            rivals = [term for term in rivals if term.role is not Role.FILLER]
        if last and last.role not in SEPARATORS:
            rivals = [term for term in rivals if term.role is not Role.QUESTION]
        if last and last.role is Role.NUMBER:  # "Two more" counts items.
            rivals.sort(key=lambda term: term.role not in (Role.ANOTHER, Role.FEWER))
        # "No more roses" does not end the order.
        rivals.sort(key=lambda term: term.role is Role.ENOUGH and not _ends_a_clause(utterance, term.end))
        return max(rivals, key=lambda term: term.end, default=None)

    def _counts_a_label(self, utterance: Utterance, end: int, found: Mapping[int, Term]) -> bool:
        """The "two" of "a two colour print" counts no items."""
        is_label = end < len(utterance) and utterance.stems[end] in self._labels and end not in found
        return is_label and end + 1 in found and found[end + 1].role is Role.HEAD

    def _cut_short(
        self, utterance: Utterance, start: int, following: Term | None, last: Term | None
    ) -> Mapping[str, Value | None]:
        """An everyday word is taken for a name only before a kind of item, and no word for another item's."""
        options = self._short.by_first_word.get(utterance.typed[start], {})
        if not options or (following and following.role is Role.HEAD and not utterance.small[start]):
            return options
        is_pointed_at = last is not None and last.role in (Role.IT, Role.EVERY)  # "make it peace"
        if is_pointed_at and self._menu.is_a_noun(options) and _ends_a_clause(utterance, start + 1):
            return options
        is_a_part = following is None or all(self._lists[name].type.many for name in options)
        return options if is_a_part and not self._lexicon.is_known(utterance.typed[start]) else {}

    def _phrases_at(self, utterance: Utterance, start: int, found: Mapping[int, Term]) -> Iterator[Term]:
        for end, meanings in self._phrases.at(utterance.words, start):
            inside = range(start + 1, end)
            cuts_a_value = any(at in found and found[at].end > end for at in inside)
            if not cuts_a_value and all(utterance.tokens[at].gap.strip() in ("", "-", "/") for at in inside):
                yield from (Term(role, start, end, number=number) for role, number in meanings)
        act = utterance.act_at.get(start)
        if act and act.start == start and act.among(*_SET_PHRASES) and start not in found:
            yield Term(Role.FILLER, start, act.end)
        share = utterance.marks[start].get("fractions")
        if share and utterance.starts("relatives", share.end):  # "half of the vases"
            yield Term(Role.NUMBER, start, share.end, number=share.number / 100)
        if number := utterance.numbers.get(start):
            is_led = utterance.follows("time_leads", start) and not utterance.follows("approximations", start)
            if is_led and number.end not in found:  # "at 7" counts no items
                yield Term(Role.FILLER, start, number.end)
            yield Term(Role.PLACE if number.ordinal else Role.NUMBER, start, number.end, number=number.value)

    def _cue_at(
        self, utterance: Utterance, start: int, found: Mapping[int, Term], last: Term | None
    ) -> Iterator[Term]:
        """A cue stands before a value of its slot, or ends the clause: "glitter, but not too much"."""
        for end, slots in self._cues.at(utterance.words, start):
            if last and last.role in (Role.VALUE, Role.BUT, Role.ONLY) and _ends_a_clause(utterance, end):
                yield Term(Role.CUE, start, end, dict.fromkeys(slots))
                continue
            following = end
            while following < len(utterance) and following not in found and utterance.small[following]:
                following += 1
            if following in found and not found[following].options.keys().isdisjoint(slots):
                yield Term(Role.CUE, start, following, dict.fromkeys(slots))

    def _menu_terms(self, utterance: Utterance, context: DialogueContext) -> dict[int, Term]:
        """The longest that starts at each position."""
        context = evolve(context, asking=(), reading={}, settling=None)
        listed = self._in_lists.find(ParseState(utterance, context, self._lists, ()))
        found: dict[int, Term] = {}
        for entity in sorted([*listed, *self._other_entities(utterance, context)], key=lambda it: it.end):
            confidence = max(option.confidence for option in entity.options.values())
            options = {name: None if entity.rivals else it.value for name, it in entity.options.items()}
            is_guess = confidence <= LOW and len(utterance.typed[entity.start]) < _SHORTEST_GUESS
            if kind := options.get(KIND):
                found[entity.start] = Term(Role.HEAD, entity.start, entity.end, {str(kind): None})
            elif KIND not in options and not is_guess:
                found[entity.start] = Term(Role.VALUE, entity.start, entity.end, options, 0, confidence)
        self._add_short_names(utterance, found)
        return {
            start: term._replace(plural=True)
            if self._is_plural(utterance.typed[term.end - 1], term)
            else term
            for start, term in found.items()
        }

    def _is_plural(self, word: str, term: Term) -> bool:
        """A synonym such as "noodles" for pasta is no plural, though "loaves" for loaf is."""
        name, value = next(iter(term.options.items()))
        name = name if term.role is Role.HEAD else str(value)
        endings = tuple(self._lexicon.language.words.get("plural_endings", ()))
        if not word.endswith(endings) or name.endswith(endings):
            return False
        return word not in self.words or any(word[:2] == each[:2] for each in words_of(name))

    def _add_short_names(self, utterance: Utterance, found: dict[int, Term]) -> None:
        """Words that are a value as they stand are left as that."""
        exact = [term for term in found.values() if term.confidence > MEDIUM]
        taken = {at for term in exact for at in range(term.start, term.end)}
        for name in (range(term.start, term.end) for term in exact if term.end > term.start + 1):
            for span, options in self._short.sharing_words(utterance, name):
                if not taken.issuperset(span):
                    found[span.start] = Term(Role.VALUE, span.start, span.stop, options)

    def _other_entities(self, utterance: Utterance, context: DialogueContext) -> Sequence[Entity]:
        """Values of the slots that are no lists, each with its cue. An uncued number counts items."""
        if not self._others:
            return ()
        parse = ParseState(utterance, context, self._others, self._other_cues.find(utterance))
        entities = select_entities(parse, self._in_others.find(parse))
        parse.claim(entities)
        kept = []
        for entity in assign_slots(parse, entities):
            if entity.cued or not any(isinstance(kind, NumberType) for kind in parse.types_of(entity)):
                before = [it.start for it in parse.hits_to[entity.start] if it.cue.slot in entity.options]
                after = [it.end for it in parse.hits_from[entity.end] if it.cue.slot in entity.options]
                kept.append(evolve(entity, start=min([entity.start, *before]), end=max([entity.end, *after])))
        return kept


_SHORTEST_GUESS = 8
_CONTRACTED = {
    Role.SAME: (Role.ANOTHER, Role.SAME),
    Role.ON_THE: (Role.ON, Role.THE),
    Role.TO_THE: (Role.TO, Role.THE),
    Role.ON_EVERY: (Role.ON, Role.EVERY),
}
_SET_PHRASES: tuple[ActList, ...] = ("neutral", "wait", "thanks", "greeting", "doubts", "repeat", "restart")
_BEFORE_A_VALUE = (Role.WITH, Role.VALUE, Role.NUMBER, Role.ARTICLE, Role.NOT)


def _unpacked(term: Term, utterance: Utterance, found: Mapping[int, Term]) -> list[Term]:
    """The terms that a phrase stands for. A filler stands for none, and a few phrases for two."""
    if term.role is Role.FILLER:
        return []
    if term.role in _CONTRACTED:
        return [term._replace(role=role) for role in _CONTRACTED[term.role]]
    if term.role is Role.NUMBER and term.number < 0 and utterance.typed[term.start].isalpha():  # "minus one"
        return [Term(Role.REMOVE, term.start, term.start + 1), term._replace(number=-term.number)]
    act = utterance.act_at.get(term.start)
    if term.role is Role.BUT and act and act.among("negations"):  # "any colour but white"
        return [term._replace(role=Role.NOT)]
    value = found.get(term.start)
    if term.role is Role.NOT and value and value.end < term.end and value.confidence > MEDIUM:
        return [value, term._replace(start=value.end)]  # "everything but", where the menu has "everything"
    return [term]


def _ends_a_clause(utterance: Utterance, end: int) -> bool:
    if end == len(utterance) or not utterance.joined(end):
        return True
    return utterance.starts("and", end) or end in utterance.act_at


def _is_everyday(utterance: Utterance, value: Term) -> bool:
    """Such as the "can" of "can I have"."""
    if value.end - value.start > 1:
        return False
    if utterance.small[value.start] and utterance.starts("requests", value.start):
        return True
    return utterance.small[value.start] or value.start in utterance.act_at
