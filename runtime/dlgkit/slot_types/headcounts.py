"""People, added up: "me, my wife and two kids", "3 couples".

A *party* is a list of members, each a speaker, a noun for people with its count, or a bare number. A member
goes to the slot that its noun is a cue for, and else to the slot that counts people in general. A party with
a member of unknown size ("me and the kids") is not guessed at. A sum is never of high confidence.
"""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from dlgkit.nlu.lexicon import Lexicon, MarkList
from dlgkit.nlu.parse_state import LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Mark, Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import NumberType

NOUNS: tuple[MarkList, ...] = ("couples", "children", "companions", "people")
_MOST_ADJECTIVES = 2


class _Member(NamedTuple):
    start: int
    end: int
    heads: int | None
    """None for a plural with no number."""
    kind: MarkList
    """The list that its noun is in, `speakers`, or `numbers` if it has no noun."""
    noun: int = 0
    counted: bool = False
    """It has a number or an "a" of its own."""

    @property
    def may_be_total(self) -> bool:
        return self.kind in ("numbers", "people")


class Headcounts:
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._kinds: dict[str, set[MarkList]] = {}
        for slot in spec.slots.values():
            if isinstance(slot.type, NumberType) and (kinds := _kinds_counted(slot, lexicon)):
                self._kinds[slot.name] = kinds

    def counts_people(self, slot: Slot) -> bool:
        return slot.name in self._kinds

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        utterance = parse.utterance
        speaker_and_more = "speakers" in utterance.roles and utterance.numbers
        if utterance.roles.isdisjoint(NOUNS) and not speaker_and_more:
            return
        slots = [name for name in self._kinds if name in parse.slots]
        # The figures of a plain date or time are nobody.
        plain = (each for each in earlier if each.sole or not any(it.needs for it in each.options.values()))
        dated = {at for each in plain for at in each.span if at in utterance.figures}
        yield from self._less_their_children(parse, slots)
        for party in _parties(utterance, dated) if slots else ():
            owners = [self._owner(parse, slots, member) for member in party]
            for slot, run in itertools.groupby(zip(owners, party, strict=True), key=lambda pair: pair[0]):
                members = [member for _, member in run]
                all_own = [member for owner, member in zip(owners, party, strict=True) if owner == slot]
                if slot and (entity := self._added_up(parse, slot, members, all_own)):
                    yield entity

    def _less_their_children(self, parse: ParseState, slots: Sequence[str]) -> Iterator[Entity]:
        """ "Four, two of them children" has two adults, where another slot counts the children."""
        utterance = parse.utterance
        adults = [slot for slot in slots if self._kinds[slot] == {"companions"}]
        if not (adults and any(self._kinds[slot] == {"children"} for slot in slots)):
            return
        for total, some in itertools.pairwise(utterance.numbers.values()):
            noun = utterance.past("subsets", some.end)
            is_a_subset = noun > some.end or utterance.follows("subsets", some.start)
            counts_adults = utterance.starts("companions", total.end)
            if is_a_subset and utterance.starts("children", noun) and not counts_adults:
                kind = parse.slots[adults[0]].type
                assert isinstance(kind, NumberType)
                candidate = SlotCandidate(kind.fit(total.value - some.value), MEDIUM)
                yield Entity(
                    total.start, utterance.past("people", total.end), {adults[0]: candidate}, sole=True
                )

    def _owner(self, parse: ParseState, slots: Sequence[str], member: _Member) -> str | None:
        named = [hit.cue for hit in parse.hits_from.get(member.noun, ()) if hit.cue.slot in slots]
        if member.kind not in ("speakers", "numbers"):
            for cue in named:
                if cue.kind in ("name", "after"):
                    return cue.slot
        for_children = [slot for slot in slots if self._kinds[slot] == {"children"}]
        if member.kind == "children" and for_children:
            return for_children[0]
        general = [slot for slot in slots if slot not in for_children]
        return max(general, key=parse.expects, default=None)

    def _added_up(
        self, parse: ParseState, slot: str, run: Sequence[_Member], members: Sequence[_Member]
    ) -> Entity | None:
        """Each run of a slot's members has their whole sum: "me, 2 kids and my wife" has 2 adults."""
        start, end, kind = run[0].start, run[-1].end, parse.slots[slot].type
        assert isinstance(kind, NumberType)
        counts = [member.heads for member in members if member.heads is not None]
        if len(counts) < len(members):
            unknown = {slot: SlotCandidate(None, LOW, Needs.INVITATION)}
            return Entity(start, end, unknown, unread=parse.utterance.quoted(start, end))
        first = members[0]
        is_plain_count = first.counted and first.kind != "couples" and first.noun in parse.hits_from
        if len(members) == 1 and is_plain_count:
            return None  # "2 adults" needs no adding
        # A slot for adults alone may not be meant to count children.
        strays = self._kinds[slot] == {"companions"} and any(member.kind == "children" for member in members)
        return Entity(start, end, {slot: SlotCandidate(kind.fit(sum(counts)), LOW if strays else MEDIUM)})


def _kinds_counted(slot: Slot, lexicon: Lexicon) -> set[MarkList]:
    """The lists of people that a slot's label or its own nouns are in."""
    nouns = [cue for cue in slot.cues if cue.startswith("_")]
    words = words_of(" ".join([slot.label, slot.name, *nouns]))
    roles = {
        role for at in range(len(words)) for _, found in lexicon.markers.at(words, at) for role, _ in found
    }
    if not roles.isdisjoint(("units", "currencies", "age_leads", "price_columns")):  # "the child's age"
        return set()
    return roles.intersection((*NOUNS, "headcounts"))


def noun_after(utterance: Utterance, position: int) -> tuple[int, MarkList, Mark] | None:
    """The noun for people here, or after an adjective or two: its position, its list and its mark."""
    for at in range(position, min(position + _MOST_ADJECTIVES + 1, len(utterance))):
        if at > position and not utterance.joined(at):
            break
        marks = utterance.marks[at]
        nouns = [(marks[role], role) for role in NOUNS if role in marks]
        if nouns:
            mark, role = max(nouns)
            qualifies_next = utterance.joined(mark.end) and not utterance.marks[mark.end].keys().isdisjoint(
                NOUNS
            )
            if not qualifies_next:  # "2 other adults"
                return at, role, mark
        elif utterance.small[at] or at in utterance.figures or utterance.starts("units", at):
            break
    return None


def _parties(utterance: Utterance, dated: Collection[int]) -> Iterator[list[_Member]]:
    position = 0
    while position < len(utterance):
        first = None if position in dated else _member(utterance, position)
        if first is None:
            position += 1
            continue
        party = [first]
        while (following := _next_member(utterance, party)) and following.start not in dated:
            party.append(following)
        while len(party) > 1 and not _closes(utterance, party):
            party.pop()
        if len(party) > 1 or (first.kind == "couples" and first.counted):
            yield party
        position = party[-1].end


def _next_member(utterance: Utterance, party: Sequence[_Member]) -> _Member | None:
    last = party[-1]
    start = utterance.past("and", last.end)
    if last.end < len(utterance) and utterance.words[last.end] == "+":
        start = last.end + 1
    if last.kind == "speakers":
        start = max(start, utterance.past("company_links", last.end))
    if start >= len(utterance) or utterance.sentences[start] != utterance.sentences[last.start]:
        return None
    member = _member(utterance, start)
    if member is None or len(party) > 12:
        return None
    if member.kind == "speakers" and any(each.kind == "speakers" for each in party):
        return None
    if start > last.end:
        return None if member.kind == last.kind == "numbers" else member
    # With no "and", a total is being broken down: "4 people, 2 adults and 2 kids".
    if last.may_be_total or member.may_be_total:
        return None
    return member if not utterance.joined(start) or (last.counted and member.counted) else None


def _closes(utterance: Utterance, party: Sequence[_Member]) -> bool:
    """Whether the last member is one, and not the subject of a new clause: "for 4 and my wife is vegan"."""
    first, before, last = party[0], party[-2], party[-1]
    if last.kind == "numbers":
        return before.kind == "speakers" and utterance.ends_phrase(last.end)
    if last.counted or not utterance.joined(last.end):
        return True
    if last.start == before.end:  # only a comma
        return False
    if last.kind == "speakers" and utterance.starts("speaker_subjects", last.start):
        related = any(
            utterance.starts("possessives", member.start) or not member.counted for member in party[:-1]
        )
        return not first.may_be_total and (related or first.start == 0) and utterance.joined(before.end)
    return last.kind == "speakers" or not first.may_be_total


def _member(utterance: Utterance, start: int) -> _Member | None:
    if speaker := utterance.marks[start].get("speakers"):
        return _Member(start, speaker.end, 1, "speakers")
    position = start
    if position not in utterance.numbers:
        position = utterance.past("possessives", utterance.past("articles", position))
    number, article = utterance.numbers.get(position), utterance.marks[start].get("counts")
    count = None
    if number:
        if number.ordinal or not isinstance(number.value, int) or utterance.follows("time_leads", start):
            return None
        count, position = number.value, number.end
        if utterance.starts("relatives", position) and utterance.starts("possessives", position + 1):
            position += 2  # "3 of my friends"
    elif article and noun_after(utterance, article.end):
        count, position = article.number, article.end

    noun = noun_after(utterance, position) if position == start or utterance.joined(position) else None
    if noun is None or (position == start and noun[0] > start):
        return _Member(start, number.end, count, "numbers") if number else None
    at, kind, mark = noun
    heads = count if count is not None else mark.number or None
    if heads and kind == "couples":
        heads *= 2
    return _Member(start, mark.end, heads, kind, at, counted=count is not None)
