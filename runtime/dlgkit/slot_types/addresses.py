"""Postal addresses, as typed, without the words around them. Nothing is looked up: only the shape is known.

A street with a number ("4 Mill Lane", "Rua Augusta 12") counts unasked. Anything less must be asked for or
cued, and one with neither a street nor a number is only a guess. An address is one entity, so the numbers in
it reach no other slot.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from dlgkit.nlu.free_text import after_title, past_openers, spec_words, text_after_cue
from dlgkit.nlu.lexicon import Lexicon, MarkList
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import tokenize, words_of
from dlgkit.slot_types import Extractor
from dlgkit.slot_types.contacts import ContactHandler
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import AddressType, DateType, EmailType, MoneyType, PhoneType, TimeType

_WHOLE_NUMBER = re.compile(r"(?<![^\s,])\d+(?![^\s,])")
_MOST_TOKENS = 40
_MOST_WORDS_IN_A_STREET = 5
_WHEN: tuple[MarkList, ...] = ("relative_days", "weeks", "relative_months", "relative_years")
_NEVER_INSIDE = (DateType, TimeType, MoneyType, EmailType, PhoneType)


class AddressExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        language = spec.language
        self.street_endings = WordList(language, "street_endings")
        self.street_openings = WordList(language, "street_openings")
        self.parts = WordList(language, "address_parts")
        self.links = WordList(language, "address_links")
        self.leads = WordList(language, "address_leads")
        self.ends = WordList(language, "address_ends")
        self.references = WordList(language, "address_references")
        self.spec_words = spec_words(spec)

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        if parse.slots_of(AddressType):
            yield from _Search(self, parse, earlier).entities()


class _Search:
    def __init__(self, known: AddressExtractor, parse: ParseState, earlier: Sequence[Entity]) -> None:
        self._known, self._parse, self._utterance = known, parse, parse.utterance
        self._words = parse.utterance.typed
        self._slots = [slot.name for slot in parse.slots_of(AddressType)]
        self._streets = list(self._find_streets())
        self._later_streets = {street.start for street in self._streets[1:]}
        self._in_streets = {position for street in self._streets for position in street}
        self._other_values = {
            entity.start
            for entity in earlier
            for slot, option in entity.options.items()
            if parse.is_asked(slot)
            or (isinstance(parse.slots[slot].type, _NEVER_INSIDE) and not option.needs)
        }
        if any(map(parse.is_asked, self._slots)):
            self._other_values -= {each.start for each in earlier if self._is_bare_ordinal(each)}

    def _is_bare_ordinal(self, entity: Entity) -> bool:
        """The "5th" of "5th and Main" is a street, though that of "on the 5th" is a day."""
        number = self._utterance.numbers.get(entity.start)
        return number is not None and number.ordinal and number.end == entity.end

    def entities(self) -> Iterator[Entity]:
        parse, utterance = self._parse, self._utterance
        asked = list(filter(parse.is_asked, self._slots))
        announced = [(lead.stop, asked or self._slots) for lead in self._known.leads.spans(self._words)]
        for hit in parse.hits:
            if hit.cue.slot in self._slots and hit.cue.kind in ("before", "name"):
                start = text_after_cue(parse, hit)
                announced += [(start, [hit.cue.slot])] if start is not None else []
        if asked:
            start = utterance.past("text_leads", past_openers(utterance, 0))
            announced += [] if utterance.follows("self_introductions", start) else [(start, asked)]

        for street in self._streets:
            clause = utterance.clauses[street.start]
            if utterance.asks_about(clause.start) and not utterance.has("availability", clause):
                continue  # "how much is it to 4 Mill Lane?"
            span = self._extent(self._with_flat(street.start), generous=bool(asked))
            describes = utterance.joined(street.stop) and not self._closes_street(street.stop)
            needs = Needs.NOTHING if self._has_number(span) and not describes else Needs.INVITATION
            yield self._put_right(self._entity(span, self._slots, needs))
        for start, slots in announced:
            if not self._can_open(start):
                continue
            span = self._extent(start, generous=slots == asked)
            if self._confidence(span) >= (LOW if slots == asked else MEDIUM):
                yield self._entity(span, slots, Needs.NOTHING)
        for slot in self._slots:
            if slot in parse.known:
                yield from filter(None, [self._with_one_word_changed(slot) or self._renumbered(slot)])

    def _entity(self, span: range, slots: Sequence[str], needs: Needs) -> Entity:
        text = self._utterance.source(span.start, span.stop)
        if text.count("(") > text.count(")"):
            text += ")"
        candidate = SlotCandidate(text, max(self._confidence(span), LOW), needs)
        return Entity(span.start, span.stop, dict.fromkeys(slots, candidate), sole=True)

    # Corrections of a part

    def _put_right(self, address: Entity) -> Entity:
        """ "14 Mill Lane, no wait, 15" gives the house another number in the same breath."""
        utterance, words, parts = self._utterance, self._words, self._known.parts
        opened = past_openers(utterance, address.end)
        last = parts.past(words, utterance.past("text_leads", opened))
        if last == len(words) or not words[last].isdecimal() or utterance.joined(last + 1):
            return address
        # "No. 4" corrects nothing, and beside a flat either number may be the flat's.
        is_a_no = (
            self._parse.has_act(range(address.end, opened), "no") and "," in utterance.tokens[opened].gap
        )
        corrects = is_a_no or self._parse.has_act(range(address.end, last), "corrections")
        named = filter(None, (parts.at(words, at) for at in range(address.start, last)))
        candidate = next(iter(address.options.values()))
        text, houses = _WHOLE_NUMBER.subn(words[last], str(candidate.value))
        if not (corrects and houses == 1 and all(part == "house" for _, part in named)):
            return address
        mended = candidate._replace(value=text).at_most(MEDIUM)
        return evolve(address, end=last + 1, options=dict.fromkeys(address.options, mended))

    def _with_one_word_changed(self, slot: str) -> Entity | None:
        """ "32, not 30" and "Mill Road, not Lane" leave the rest of the address as it was."""
        utterance, words, held = self._utterance, self._words, str(self._parse.known[slot])
        parts = {token.word: token for token in reversed(tokenize(held))}
        for negation in self._parse.acts("negations", "no"):
            old = negation.end
            if old == len(words) or words[old] not in parts or not utterance.joined(old):
                continue
            if not utterance.ends_phrase(old + 1) and old + 1 not in utterance.numbers:
                continue
            before = next((at for at in reversed(range(negation.start)) if words[at] not in parts), -1)
            after = utterance.past("text_leads", old + 1)
            new = next((at for at in (before, after) if self._can_replace(at, old)), None)
            if new is not None:
                part = parts[words[old]]
                address = held[: part.start] + utterance.source(new, new + 1) + held[part.end :]
                streets = [street.start for street in self._streets if new in street]
                span = min(new, negation.start, *streets), max(new, old) + 1
                return Entity(*span, {slot: SlotCandidate(address, MEDIUM)})
        return None

    def _can_replace(self, new: int, old: int) -> bool:
        """Whether one word of the same kind is all that is new: "York", but not "New York" or "4a"."""
        if new not in self._utterance.span or not self._is_place_name(new) or self._is_code(new):
            return False
        if self._words[new].isdecimal() or self._words[old].isdecimal():
            return self._words[new].isdecimal() == self._words[old].isdecimal()
        held = {word for slot in self._slots for word in words_of(str(self._parse.known.get(slot, "")))}
        beside = [at for at, joint in ((new - 1, new), (new + 1, new + 1)) if self._utterance.joined(joint)]
        return all(self._words[at] in held for at in self._parse.unexplained(beside))

    def _renumbered(self, slot: str) -> Entity | None:
        """ "No, number 32" changes the number of the house."""
        parse, words, held = self._parse, self._words, str(self._parse.known[slot])
        is_repair = parse.acts("no", "corrections", "changes") or parse.context.changing
        houses = list(_WHOLE_NUMBER.finditer(held))
        numbers = [
            at for at, word in enumerate(words) if word.isdecimal() and self._utterance.ends_phrase(at + 1)
        ]
        if self._streets or not is_repair or not len(houses) == len(numbers) == 1:
            return None
        (house,), (new,) = houses, numbers
        start, part = self._known.parts.until(words, new) or (new, "")
        address = held[: house.start()] + words[new] + held[house.end() :]
        return Entity(start, new + 1, {slot: SlotCandidate(address, MEDIUM)}) if part == "house" else None

    # Streets

    def _find_streets(self) -> Iterator[range]:
        utterance, words = self._utterance, self._words
        for ending in self._known.street_endings.spans(words):  # "4 Mill Lane"
            start = ending.start
            if not utterance.tokens[start].gap:  # the "rd" of "3rd"
                continue
            while ending.start - start < _MOST_WORDS_IN_A_STREET and self._runs_on(start):
                house = self._house_before(start) if start < ending.start else None
                if house is not None:
                    start = house
                    break
                if not self._names_a_place(start - 1):
                    break
                start -= 1
            number = utterance.numbers.get(start)
            is_only_a_number = number and number.end == ending.start and not number.ordinal  # "3 green"
            if start < ending.start and not is_only_a_number:
                yield range(start, ending.stop)
        for opening in self._known.street_openings.spans(words):  # "Rua da Prata"
            end = self._known.links.past(words, opening.stop)
            if self._runs_on(end) and self._names_a_place(end):
                yield range(opening.start, end + 1)

    def _house_before(self, end: int) -> int | None:
        """Where the "12", "12b", "12-14" or "twelve" starts that ends here."""
        utterance, words = self._utterance, self._words
        if end > 1 and len(words[end - 1]) == 1 and not utterance.tokens[end - 1].gap:
            end -= 1
        numbers = [each for each in utterance.numbers.values() if each.end == end and not each.ordinal]
        start = numbers[0].start if numbers else end - 1
        if not (numbers or words[start][0].isdecimal()):
            return None
        is_range = start > 0 and utterance.tokens[start].gap in ("-", "–") and words[start - 1].isdecimal()
        return start - is_range

    def _closes_street(self, position: int) -> bool:
        """Whether a street can end before this word, as that of "2 large park benches" cannot."""
        is_value = position in self._other_values
        return is_value or self._utterance.ends_phrase(position) or self._is_place_name(position)

    def _with_flat(self, start: int) -> int:
        """Back over the "flat 2," before a street."""
        for position in range(max(0, start - 4), start):
            part = self._known.parts.at(self._words, position)
            if part and all(len(word) < 3 or word.isdecimal() for word in self._words[part[0] : start]):
                return position
        return start

    def _names_a_place(self, position: int) -> bool:
        utterance = self._utterance
        if utterance.joined(position) and utterance.capitalised(position):
            return True
        measures = utterance.starts("units", position) or utterance.starts("qualifiers_after", position)
        if measures or self._words[position] in self._known.references:  # "10 minute drive", "20 each way"
            return False
        is_cue = position in self._parse.in_cues or position in self._parse.taken
        after_number = utterance.joined(position) and self._words[position - 1].isdecimal()
        may_be_a_name = after_number or self._parse.does(position, "approvals", "more")  # "2 Stop Lane"
        is_act = position in utterance.act_at and not may_be_a_name
        is_small = utterance.small[position] and not (after_number and utterance.starts("months", position))
        return not (is_small or is_act or is_cue)

    def _runs_on(self, position: int) -> bool:
        utterance = self._utterance
        if not 0 < position < len(utterance):
            return False
        if utterance.joined(position) or after_title(utterance, position):
            return True
        # The full stop of "St." or "Apt." ends nothing, unless a new sentence plainly follows.
        known = self._known
        shortened = (known.street_endings, known.street_openings, known.parts)
        opens_sentence = utterance.small[position] and self._words[position] not in known.links
        if utterance.tokens[position].gap.strip() != "." or opens_sentence:
            return False
        return any(each.until(self._words, position) for each in shortened)

    # How far an address runs

    def _can_open(self, start: int) -> bool:
        utterance = self._utterance
        if start >= len(utterance) or start in self._other_values - self._in_streets:
            return False
        if utterance.starts("subjects", start):  # "I'll come myself"
            return False
        has_article = utterance.starts("articles", start) and start + 1 < len(utterance)
        return self._names_a_place(start + has_article)

    def _extent(self, start: int, *, generous: bool) -> range:
        """To the first word of other business. An answer to the question keeps whatever is in doubt."""
        utterance, end = self._utterance, start + 1
        is_turned_down = utterance.negation_before(start) is not None
        while end < min(len(utterance), start + _MOST_TOKENS):
            opens_another = end in self._later_streets
            if opens_another and (is_turned_down or utterance.starts("range_links", end - 1)):
                break  # "not 4 Mill Lane, 6 Mill Lane", "4 Mill Lane to 6 Oak Road"
            if end not in self._in_streets or not self._runs_on(end):
                if self._turns_away(end, generous):
                    break
                if not self._runs_on(end) and not self._carries_on(end, generous):
                    break
            end += 1
        while end > start + 1 and utterance.small[end - 1] and not self._is_code(end - 1):
            end -= 1
        return range(start, end)

    def _turns_away(self, position: int, generous: bool) -> bool:
        parse, utterance = self._parse, self._utterance
        if self._is_code(position) and position not in utterance.numbers:
            return False
        after_link = self._words[position - 1] in self._known.links and position - 1 in self._in_streets
        if position in self._other_values and not after_link and position not in self._in_streets:
            return True
        if any(utterance.starts(role, position) for role in _WHEN) or self._opens_statement(position):
            return True
        number = utterance.numbers.get(position)
        if number and utterance.joined(number.end) and utterance.starts("units", number.end):  # "20 miles"
            return not self._is_code(number.end)
        cues = [*parse.hits_from.get(position, ()), *(parse.hits_from.get(number.end, ()) if number else ())]
        is_part = self._known.parts.at(self._words, position)
        cues_another = any(
            hit.cue.kind != "hint" and not self._is_own(hit.cue.slot, position) for hit in cues
        )
        if cues_another and not is_part:
            return True
        if position in utterance.act_at or position in parse.taken or utterance.starts("requests", position):
            return not is_part
        if utterance.starts("name_leads", position) or utterance.starts("text_leads", position):
            return True
        if utterance.starts("and", position):  # "Brighton and Hove", but not "Ely and bring a bag"
            after = position + 1
            if after == len(utterance) or not self._names_a_place(after):
                return True
            return utterance.joined(after + 1) and not self._is_place_name(after)
        if utterance.small[position] and not generous:
            following = self._known.links.past(self._words, position)
            return not (position < following < len(utterance) and self._is_place_name(following))
        return False

    def _opens_statement(self, position: int) -> bool:
        """As "we" and "parking" do in "... Road we move on Friday" and "... Road parking is hard"."""
        utterance = self._utterance
        if utterance.starts("subjects", position) or self._known.ends.at(self._words, position):
            return True
        is_subject = utterance.joined(position + 1) and utterance.starts("copulas", position + 1)
        return is_subject and not self._is_place_name(position)

    def _is_own(self, slot: str, position: int) -> bool:
        """A cue of the address being read is part of it, but the "to" before a second address is not."""
        return slot in self._slots and len(self._slots) == 1 and not self._utterance.small[position]

    def _carries_on(self, position: int, generous: bool) -> bool:
        """Whether the clause that opens here is more of the address."""
        utterance = self._utterance
        clause, gap = utterance.clauses[position], utterance.tokens[position].gap
        if utterance.starts("questions", position) or utterance.starts("but", position):
            return False
        words = utterance.unexplained(clause)
        is_place = any(map(self._is_place_name, words[:3])) or len(clause) == 1
        if utterance.sentences[position].start == position and "\n" not in gap:
            return is_place and len(words) == len(clause) and not utterance.is_question(position)
        return is_place or (generous and bool(words))

    def _is_code(self, position: int) -> bool:
        """A piece of a postcode or a flat's number, such as the "AT" of "LS1 4AT" or the "A" of "flat A"."""
        utterance = self._utterance
        touches_last = position > 0 and not utterance.tokens[position].gap
        touches_next = position + 1 < len(utterance) and not utterance.gap_after(position)
        is_letter = len(self._words[position]) == 1 and bool(self._known.parts.until(self._words, position))
        return touches_last or touches_next or is_letter

    def _is_place_name(self, position: int) -> bool:
        utterance, word = self._utterance, self._words[position]
        is_part = position in self._in_streets or word in self._known.parts
        if is_part or word[0].isdecimal() or self._is_code(position):
            return True
        if utterance.starts("subjects", position):  # The capital of "I'll" says nothing.
            return False
        is_the_specs = not self._known.spec_words.isdisjoint(
            (word, *utterance.lexicon.inflections.forms(word))
        )
        has_capital = position > 0 and utterance.capitalised(position) and position not in utterance.figures
        return has_capital or not (is_the_specs or utterance.lexicon.is_known(word))

    def _has_number(self, span: range) -> bool:
        return any(self._words[at][0].isdecimal() or at in self._utterance.numbers for at in span)

    def _confidence(self, span: range) -> float:
        """Zero for what is no address at all."""
        utterance = self._utterance
        has_street, has_number = not self._in_streets.isdisjoint(span), self._has_number(span)
        if has_street:
            return HIGH if has_number else MEDIUM
        words = [at for at in span if self._words[at].isalpha() and at not in utterance.figures]
        places = list(filter(self._is_place_name, words))
        if utterance.is_question(span.start) or not places:
            return 0
        if has_number:
            return MEDIUM
        return LOW if len(words) > 1 and 2 * len(places) >= len(utterance.unexplained(words)) else 0


class AddressHandler(ContactHandler[AddressType]):
    extractor = AddressExtractor
    need = "need_address"

    def example(self, now: dt.datetime) -> str:
        return self._phrase("example_address")
