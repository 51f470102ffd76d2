"""A reading must account for its neighbours. This stage holds every value of every type to that.

Extractors are free to read as little as they can, since what they leave is looked at here. A word is
*explained* if it is in a value, a task's phrase or a cue. What is left beside a value can do two things:

- It *alters* the value, which is then withheld, and the user hears which words were not taken. So does
  another number run into it ("30-40"), a unit that is not the slot's ("154 lbs"), arithmetic ("half of 80"),
  the rest of a code or a date ("next year on 4 July"), or any of the `retractions` ("50, no wait").
- It *qualifies* the value, which is then of low confidence: a bound ("more than 5", "before Friday"), a rate
  ("50 each"), an owner ("Ana's savings"), or a number or a count of days that may be about something else.

A value with neither is left to `remarks`.

A type's traits say which neighbours bear on it, so a new type needs nothing here. An `ordered` one is a
quantity, and all do. One with `choices` is altered only by a retraction. Free text has its neighbours in it.
Any other is a code. A number that nobody asked for, and that has no cue, is dropped without a word.
"""

import datetime as dt
import enum
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from dlgkit.nlu.lexicon import Lexicon, MarkList
from dlgkit.nlu.numbers import Number
from dlgkit.nlu.parse_state import HIGH, LOW, Entity, ParseState
from dlgkit.nlu.remarks import most_confidence
from dlgkit.nlu.retractions import amendment, figure_put_right, retracted
from dlgkit.nlu.units import UNITS, units_of
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import DateType, NumberType

_LENGTHS: tuple[MarkList, ...] = ("minute_units", "day_units", "month_units")
_ARITHMETIC_SIGNS = frozenset("*×÷^/")
_BOUNDING_SIGNS = frozenset("<>≤≥±")
_CODE_JOINTS = frozenset("._-+")
_YEAR = re.compile(r"(19|20)\d\d")


class Effect(enum.IntEnum):
    QUALIFIES = 1
    ALTERS = 2


class Neighbour(NamedTuple):
    effect: Effect
    start: int
    end: int


_MODIFIERS_BY_EFFECT: tuple[tuple[Effect, MarkList, MarkList], ...] = (
    (Effect.ALTERS, "alterations_before", "alterations_after"),
    (Effect.QUALIFIES, "qualifiers_before", "qualifiers_after"),
)
_MODIFIERS = frozenset(role for _, *roles in _MODIFIERS_BY_EFFECT for role in roles)


class Neighbours:
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        numeric = (slot for slot in spec.slots.values() if isinstance(slot.type, NumberType))
        self._units = {slot.name: units_of(slot, lexicon) for slot in numeric}

    def account_for(self, parse: ParseState, entities: Sequence[Entity]) -> list[Entity]:
        """The entities, each as sure as its neighbours allow."""
        if _has_nothing_to_explain(parse, entities):
            return list(entities)
        standing = []
        altering: set[int] = set()
        taken_back = retracted(parse, entities)
        for entity in entities:
            slot = parse.slots[next(iter(entity.options))]
            refused = entity.unread or any(each.fault for each in entity.options.values())
            if entity.start in altering and parse.is_stray_number(entity):
                continue
            if entity.negated or refused or slot.type.free_text:
                standing.append(entity)
                continue
            found = list(_Surroundings(parse, entity, slot, self._units.get(slot.name)).neighbours())
            if phrase := taken_back.get(entity):
                about_something_else = len(parse.unexplained(range(entity.end, phrase.start))) > 1
                effect = Effect.QUALIFIES if about_something_else else Effect.ALTERS
                found.append(Neighbour(effect, phrase.start, phrase.stop))
            altering.update(*(range(it.start, it.end) for it in found if it.effect is Effect.ALTERS))
            if not found:
                standing.append(entity.at_most(most_confidence(parse, entity)))
            elif not parse.is_stray_number(entity):
                standing.append(_doubted(parse.utterance, entity, found))
        return standing


def _has_nothing_to_explain(parse: ParseState, entities: Sequence[Entity]) -> bool:
    """As for most lines that give only lists' values."""
    utterance = parse.utterance
    if not utterance.roles.isdisjoint(("retractions", "alterations_before", "owners", "copulas")):
        return False
    for entity in entities:
        if not parse.slots.listed.issuperset(entity.options):
            return False
    for number in utterance.numbers.values():
        if number.value != 1:
            return False
    return not (parse.unexplained(utterance.span) or parse.acts("nothing"))


def _doubted(utterance: Utterance, entity: Entity, found: Sequence[Neighbour]) -> Entity:
    if max(neighbour.effect for neighbour in found) is Effect.QUALIFIES:
        return entity.at_most(LOW)
    start = min(entity.start, *(neighbour.start for neighbour in found))
    end = max(entity.end, *(neighbour.end for neighbour in found))
    return evolve(entity, unread=utterance.quoted(start, end))


def _altering(words: range | None) -> list[Neighbour]:
    return [Neighbour(Effect.ALTERS, words.start, words.stop)] if words else []


class _Surroundings:
    """What stands on either side of one value."""

    def __init__(
        self, parse: ParseState, entity: Entity, slot: Slot, units: frozenset[tuple[str, ...]] | None
    ) -> None:
        """`units` is None for a slot that is no plain number."""
        self._parse, self._utterance = parse, parse.utterance
        self._entity, self._type, self._units = entity, slot.type, units
        self._is_amount = slot.type.noun == NumberType.noun
        self._start, self._end = entity.start, entity.end

    def neighbours(self) -> Iterator[Neighbour]:
        if self._type.ordered:
            yield from _altering(figure_put_right(self._parse, self._entity))
            yield from self._glued_letters()
            yield from self._foreign_units()
            yield from self._signs()
            yield from self._modifiers()
            yield from self._later_changes()
            yield from self._operands()
            yield from self._shifts()
            yield from self._rest_of_date()
            yield from self._other_days()
            yield from self._numbers()
        elif self._type.choices or self._type.yes_no or self._type.table:
            yield from self._amounts()
            yield from self._owner()
        else:
            yield from _altering(figure_put_right(self._parse, self._entity))
            yield from _altering(amendment(self._parse, self._entity))
            yield from self._rest_of_code()
            yield from self._numbers()

    # Quantities

    def _glued_letters(self) -> Iterator[Neighbour]:
        """The "TR" of "TR0552", and the "O" of "4O"."""
        utterance, start, end = self._utterance, self._start, self._end
        tokens, words = utterance.tokens, utterance.words

        def is_stray(at: int) -> bool:
            return words[at].isalpha() and bool(self._parse.unexplained([at]))

        has_prefix = start > 0 and tokens[start].gap in ("", "-") and words[start][:1].isdecimal()
        if has_prefix and is_stray(start - 1) and not utterance.marks[start - 1]:
            yield Neighbour(Effect.ALTERS, start - 1, start)
        has_suffix = end < len(utterance) and not tokens[end].gap and words[end - 1].isdecimal()
        if has_suffix and is_stray(end) and utterance.marks[end].keys().isdisjoint((*UNITS, "operators")):
            yield Neighbour(Effect.QUALIFIES, end, end + 1)

    def _foreign_units(self) -> Iterator[Neighbour]:
        """A unit is passed over, so that what lies beyond it is a neighbour too: "£50 each"."""
        utterance = self._utterance
        if self._units is None:
            sign = utterance.marks_ending[self._start].get("currencies")
            if sign is not None and not utterance.tokens[self._start].gap and self._leads(sign):
                yield Neighbour(Effect.ALTERS, sign, self._start)  # "£7.30" is no time
            return
        beside = []
        first = utterance.marks_ending[self._start].get("currencies")
        if first is not None and utterance.joined(self._start) and self._leads(first):
            is_glued = first > 0 and not utterance.tokens[first].gap and utterance.words[first - 1].isalpha()
            first -= is_glued and not utterance.small[first - 1]  # "R$" is not "$"
            beside.append((first, self._start))
            self._start = first
        last = max(utterance.past(role, self._end) for role in UNITS)
        if last > self._end and utterance.joined(self._end) and self._end not in self._parse.taken:
            beside.append((self._end, last))
            self._end = last
        elif self._units and not beside and self._is_unknown_word(self._end):  # "40 cedis"
            yield Neighbour(Effect.ALTERS, self._end, self._end + 1)

        for start, end in beside:
            if self._units:
                if utterance.stems[start:end] not in self._units and not self._names_it(start):
                    yield Neighbour(Effect.ALTERS, start, end)
            elif utterance.starts("cents", start):
                yield Neighbour(Effect.ALTERS, start, end)
            elif not (self._own_cue_end(start) or self._is_common_currency(start, end)):
                yield Neighbour(Effect.QUALIFIES, start, end)
        if utterance.joined(self._end):
            self._end = self._own_cue_end(self._end) or self._end

    def _is_unknown_word(self, position: int) -> bool:
        parse, utterance = self._parse, self._utterance
        is_last = utterance.joined(position) and utterance.ends_phrase(position + 1)
        if not (is_last and parse.unexplained([position])):
            return False
        word = utterance.typed[position]
        return word.isalpha() and not (utterance.lexicon.is_known(word) or utterance.capitalised(position))

    def _leads(self, currency: int) -> bool:
        """Whether a currency belongs to the number after it, and not to one before."""
        return currency not in self._parse.taken and currency not in self._utterance.numbers_ending

    def _names_it(self, position: int) -> bool:
        hits = self._parse.hits_from.get(position, ())
        return any(hit.cue.slot in self._entity.options and hit.cue.kind != "hint" for hit in hits)

    def _is_common_currency(self, start: int, end: int) -> bool:
        """One that the language takes for money as such, as it does "dollars" for "amount"."""
        lexicon, words = self._utterance.lexicon, tuple(self._utterance.words[start:end])
        names = (words, *lexicon.synonyms(words, "same_units"))
        return self._utterance.starts("currencies", start) and any(map(lexicon.synonyms, names))

    def _own_cue_end(self, position: int) -> int:
        hits = self._parse.hits_from.get(position, ())
        own = (hit for hit in hits if hit.cue.slot in self._entity.options and hit.cue.kind != "before")
        return max((hit.end for hit in own), default=0)

    def _signs(self) -> Iterator[Neighbour]:
        """The tokens leave these in their gaps: ">5", "-$5"."""
        utterance, start = self._utterance, self._start
        gap = utterance.tokens[start].gap
        if not _BOUNDING_SIGNS.isdisjoint(gap) and not gap.rstrip().endswith(("->", "=>")):
            yield Neighbour(Effect.QUALIFIES, start, start + 1)
        dashed = gap.endswith((" -", "−")) or (start == 0 and gap == "-")
        if dashed and utterance.starts("currencies", start):
            yield Neighbour(Effect.ALTERS, start, start + 1)

    def _modifiers(self) -> Iterator[Neighbour]:
        utterance, end = self._utterance, self._end
        if utterance.roles.isdisjoint(_MODIFIERS):
            return
        for effect, before, after in _MODIFIERS_BY_EFFECT:
            for edge in self._left_edges():
                first = utterance.marks_ending[edge].get(before)
                at_a_distance = edge < self._start - 1 and not (self._is_amount and effect is Effect.ALTERS)
                if first is not None and not at_a_distance and self._parse.is_loose(first, edge):
                    yield Neighbour(effect, first, edge)
            last = utterance.past(after, end)
            # A set phrase reaches over a comma: "four, not counting me".
            is_near = utterance.joined(end) or (effect is Effect.ALTERS and last > end + 1)
            if last > end and is_near and self._parse.is_loose(end, last) and self._looks_back(end, last):
                yield Neighbour(effect, end, last)

    def _left_edges(self) -> Iterator[int]:
        """Where a modifier may end: at the value, or before the small words of "half of my £80"."""
        utterance, edge = self._utterance, self._start
        for _ in range(4):
            if not utterance.joined(edge):
                return
            yield edge
            if not utterance.small[edge - 1] or edge - 1 in self._parse.taken or edge in self._parse.hits_to:
                edge = utterance.marks_ending[edge].get("approximations", 0)
            else:
                edge -= 1

    def _looks_back(self, start: int, end: int) -> bool:
        """Whether a modifier is this value's, unlike the "less" of "Friday less than 50"."""
        utterance = self._utterance
        bound_end = max(utterance.past("qualifiers_before", at) for at in (start, end - 1))
        if bound_end > end and not utterance.figures.isdisjoint((bound_end, bound_end + 1)):
            return False
        added = all(
            each.confidence < HIGH and slot in self._parse.known
            for slot, each in self._entity.options.items()
        )
        if added and utterance.starts("increases", start):  # "one more" has been read
            return False
        following = self._parse.entity_at.get(end)
        if following and utterance.joined(end):
            return False
        return self._is_amount or end - start > 1 or utterance.ends_phrase(end)

    def _later_changes(self) -> Iterator[Neighbour]:
        """A number further on that adds to this one or takes from it: "it was 5, now one more"."""
        utterance = self._utterance
        if not self._is_amount or "alterations_after" not in utterance.roles:
            return
        for at in range(self._end, utterance.sentences[self._entity.start].stop):
            if at in self._parse.taken:
                return
            number = utterance.numbers.get(at)
            end = utterance.past("alterations_after", number.end) if number else 0
            if number and end > number.end and not utterance.joined(end):
                yield Neighbour(Effect.ALTERS, at, end)

    def _operands(self) -> Iterator[Neighbour]:
        """Another date or time that this one counts from or to: "the Monday before Christmas"."""
        parse, utterance = self._parse, self._utterance
        if self._is_amount or "operators" not in utterance.roles:
            return
        after = utterance.past("operators", self._end)
        before = utterance.marks_ending[self._start].get("operators", self._start)
        others = [parse.entity_at.get(utterance.past("articles", after))] if after > self._end else []
        others += [parse.entity_at.get(before - 1)] if before < self._start else []
        for other in filter(None, others):
            is_alike = any(kind.noun == self._type.noun for kind in parse.types_of(other))
            if is_alike and other is not self._entity:
                yield Neighbour(Effect.ALTERS, other.start, other.end)

    def _shifts(self) -> Iterator[Neighbour]:
        """A day that is counted from this one, further on: "I'm paid on Friday, so the day after"."""
        utterance = self._utterance
        if self._type.noun != DateType.noun or "shifted_days" not in utterance.roles:
            return
        for at in range(self._end, len(utterance)):
            shift = utterance.marks[at].get("shifted_days")
            if shift and shift.number and self._parse.is_loose(at, shift.end):
                yield Neighbour(Effect.QUALIFIES, at, shift.end)

    def _rest_of_date(self) -> Iterator[Neighbour]:
        """A month or a year that no form joined to it, a length before it, or the other end of its range."""
        utterance, start = self._utterance, self._start
        day = next(iter(self._entity.options.values())).value
        if not isinstance(day, dt.date):
            return
        years_on = day.year - self._parse.context.now.year
        before, after = utterance.beside(start, self._end)
        for at in filter(self._parse.is_loose_figure, (*before, *after, *self._afterthoughts())):
            marks = utterance.marks[at]
            month, year, unit = marks.get("months"), marks.get("relative_years"), marks.get("day_units")
            between = (at + 1, start) if at < start else (self._end, at)
            if month and month.number != day.month:
                yield Neighbour(Effect.ALTERS, at, month.end)
            elif year and year.number != years_on:
                yield Neighbour(Effect.ALTERS, at, year.end)
            elif self._is_year(at) and utterance.numbers[at].value != day.year:
                yield Neighbour(Effect.ALTERS, at, at + 1)
            elif unit and unit.end == start and unit.number > 1:
                yield Neighbour(Effect.ALTERS, at - utterance.follows("counts", at), start)
            elif "short_weekdays" in marks and utterance.linked(*between, "range_links", "or"):
                yield Neighbour(Effect.ALTERS, at, at + 1)

    def _other_days(self) -> Iterator[Neighbour]:
        """ "Every Monday" and "Easter Monday" are not the coming one. "50 each tomorrow" alters nothing."""
        utterance, start, end = self._utterance, self._start, self._end
        if self._type.noun != DateType.noun or utterance.starts("relative_days", start):
            return
        first = utterance.marks_ending[start].get("date_alterations_before")
        if first is not None and utterance.joined(start) and self._parse.is_loose(first, start):
            yield Neighbour(Effect.ALTERS, first, start)
        last = utterance.past("date_alterations_after", end)
        if last > end and utterance.joined(end) and self._parse.is_loose(end, last):
            yield Neighbour(Effect.ALTERS, end, last)

    def _afterthoughts(self) -> Iterator[int]:
        """The one word that matters in a clause next to the value's: "Friday, in July", "1985, 3 May"."""
        utterance = self._utterance
        edges = utterance.clauses[self._start].start - 1, utterance.clauses[self._end - 1].stop
        for clause in (utterance.clauses[at] for at in edges if at in utterance.span):
            words = self._parse.unexplained(clause)
            is_other_business = self._parse.has_entity(clause) or self._parse.has_act(clause, "negations")
            if len(words) == 1 and not is_other_business:
                yield from words

    def _is_year(self, position: int) -> bool:
        utterance = self._utterance
        is_like_one = position in utterance.numbers and _YEAR.fullmatch(utterance.words[position])
        is_sum_or_hour = any(utterance.follows(lead, position) for lead in ("currencies", "time_leads"))
        return bool(is_like_one) and utterance.ends_phrase(position + 1) and not is_sum_or_hour

    # Other numbers

    def _numbers(self) -> Iterator[Neighbour]:
        utterance = self._utterance
        if not utterance.numbers:
            return
        for at in range(self._end, min(self._end + 4, len(utterance))):
            if number := utterance.numbers.get(at):
                if at == self._end + 1 and self._is_spoken_zero(self._end):  # "twelve oh three"
                    yield Neighbour(Effect.ALTERS, self._end, number.end)
                edge = at - utterance.follows("currencies", at) if at > self._end else at
                yield from self._beside(number, self._end, edge)
                break
        for at in range(self._start, max(self._start - 4, 0), -1):
            if number := utterance.numbers_ending.get(at):
                unit_end = max(utterance.past(role, at) for role in UNITS)
                yield from self._beside(number, min(unit_end, self._start), self._start)
                break

    def _is_spoken_zero(self, position: int) -> bool:
        utterance = self._utterance
        in_one_clause = utterance.joined(position) and utterance.joined(position + 1)
        is_between = in_one_clause and position in utterance.numbers_ending
        return is_between and utterance.starts("spoken_digits", position)

    def _beside(self, number: Number, left: int, right: int) -> Iterator[Neighbour]:
        """`left` and `right` are the ends of what lies between the value and the number."""
        utterance, entity = self._utterance, self._entity
        other = self._parse.entity_at.get(number.start)
        if other is entity or (other is None and not self._parse.is_loose(number.start, number.end)):
            return
        if other is None and number.start in utterance.act_at:  # "one way"
            return
        by_word = left < right and utterance.linked(left, right, "operators")  # "minus" negates too
        if other and ((other.negated and not by_word) or other.options.keys().isdisjoint(entity.options)):
            return
        values = [each.value for each in other.options.values()] if other else [None]
        if other and values == [each.value for each in entity.options.values()] and left == right:
            return  # "2, 2"
        first, last = (other.start, other.end) if other else (number.start, number.end)

        gap = utterance.tokens[right].gap.strip() if left == right else ""
        in_figures = self._is_amount or self._edge_is_figure(after=number.start >= entity.end)
        by_operator = by_word or gap in _ARITHMETIC_SIGNS
        in_range = utterance.make_range(min(self._start, number.start), left, right)
        is_bare = self._is_bare(number, left)
        is_a_length = (by_word or in_range) and any(utterance.starts(unit, number.end) for unit in _LENGTHS)
        like_it = self._is_amount or other is not None or (in_figures and is_bare) or is_a_length

        after_a_noun = left not in (entity.end, last) and other is not None and other.cued != entity.cued
        if in_range and None not in values and not (after_a_noun and not utterance.starts("or", left)):
            return  # both ends were read, so the user is asked which
        if (by_operator or in_range) and like_it:
            yield Neighbour(Effect.ALTERS, first, last)
        elif left == right and utterance.joined(right) and not (number.may_be_pronoun and not in_figures):
            runs_into = in_figures and is_bare and (other is None or self._is_amount)
            if runs_into or other is None:
                yield Neighbour(Effect.ALTERS if runs_into else Effect.QUALIFIES, first, last)
        elif self._is_further_part(number, left, right) or self._is_worked_from(number):
            yield Neighbour(Effect.ALTERS, first, min(last + 1, len(utterance)))
        elif self._is_amount and self._is_rival(number, other, range(left, right)):
            yield Neighbour(Effect.QUALIFIES, first, last)

    def _is_bare(self, number: Number, left: int) -> bool:
        """Whether a number has no noun of its own, so may be part of the value."""
        utterance, end = self._utterance, number.end
        is_larger_part = bool(self._units) and end < self._start  # "11 stone 4"
        return utterance.ends_phrase(end) or end in (self._start, left) or is_larger_part

    def _is_rival(self, number: Number, other: Entity | None, between: range) -> bool:
        """The other number of "fifty-ish or sixty", "£40, well, 45" and "30 and 30"."""
        utterance = self._utterance
        if other:
            is_alike = other.options == self._entity.options
            return is_alike and utterance.linked(between.start, between.stop, "and")
        stands_alone = utterance.clauses[number.start] == range(number.start, number.end)
        return utterance.has("or", between) or (stands_alone and number.start >= self._end)

    def _edge_is_figure(self, *, after: bool) -> bool:
        """Whether the value has a figure on the side where its neighbour is."""
        utterance, entity = self._utterance, self._entity
        if not after:
            start = entity.start
            is_month = utterance.starts("months", start) or utterance.starts("short_months", start)
            return is_month or start in utterance.numbers or utterance.words[start][:1].isdecimal()
        last = entity.end - 1
        number = utterance.numbers_ending.get(entity.end)
        return not number.ordinal if number else utterance.words[last][:1].isdecimal()

    def _is_worked_from(self, number: Number) -> bool:
        """The 3 of "3 lots of 40"."""
        utterance, start = self._utterance, self._start
        operator = utterance.marks_ending[start].get("operators")
        if operator is None or not self._is_amount or number.end > operator:
            return False
        return (
            utterance.clauses[number.start] == utterance.clauses[start]
            and self._parse.is_loose(operator, start)
            and not utterance.follows("group_leads", start)
        )

    def _is_further_part(self, number: Number, left: int, right: int) -> bool:
        """The 3 of "in a month and 3 days"."""
        utterance = self._utterance
        ends_in_unit = utterance.follows("units", self._entity.end) and number.start >= self._entity.end
        return ends_in_unit and utterance.linked(left, right, "and") and utterance.starts("units", number.end)

    # Lists and codes

    def _amounts(self) -> Iterator[Neighbour]:
        """The "3" of "3 large", and the "half" of "half mushroom", where no slot takes them."""
        utterance, start = self._utterance, self._start
        if not utterance.joined(start):
            return
        number = utterance.numbers_ending.get(start)
        counted = number.start if number and number.value != 1 and not number.ordinal else None
        first = utterance.marks_ending[start].get("alterations_before", counted)
        if first is not None and self._parse.is_loose(first, start):
            yield Neighbour(Effect.QUALIFIES, first, start)

    def _owner(self) -> Iterator[Neighbour]:
        """A list has the user's own things, so "Ana's savings" and "her savings" may be none of them."""
        utterance, at = self._utterance, self._start - 1
        if not (utterance.joined(self._start) and self._parse.is_loose(at, self._start)):
            return
        if utterance.names_owner(at) or utterance.starts("owners", at):
            yield Neighbour(Effect.QUALIFIES, at, self._start)

    def _rest_of_code(self) -> Iterator[Neighbour]:
        """The "kim." of "kim. lee@example.org": an unknown word, with which the value would be one too."""
        utterance, start, end = self._utterance, self._start, self._end
        value = next(iter(self._entity.options.values())).value
        for at, joint in ((start - 1, start), (end, end)):
            if not (isinstance(value, str) and 0 < joint < len(utterance) and self._parse.unexplained([at])):
                continue
            gap, word = utterance.tokens[joint].gap, utterance.source(at, at + 1)
            sign = "." if gap == "," and "@" in value else gap.strip()  # the key next to the dot
            if utterance.lexicon.is_known(utterance.typed[at]) or (sign and sign not in _CODE_JOINTS):
                continue
            if not self._type.accepts(word + sign + value if at < start else value + sign + word):
                continue
            # An email takes any word, so a space may be a slip: "kim lee@". But "kim kim@" names its owner.
            is_split = "@" in value and utterance.typed[at] not in value.lower()
            alters = (sign and at < start) or (is_split and (sign or at < start or len(word) == 2))
            yield Neighbour(Effect.ALTERS if alters else Effect.QUALIFIES, at, at + 1)
