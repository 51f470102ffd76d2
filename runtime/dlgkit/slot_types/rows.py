"""Rows on offer: which one an utterance picks, or what it asks about them.

A row is picked by its label, its place, an extreme ("the cheapest"), its cells or a pointer ("that one"),
tried in that order. Words that are negated or only a remark pick nothing, and words that fit several rows are
asked about.
"""

import datetime as dt
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dlgkit.nlu.lexicon import ActList, MarkList
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, ParseState
from dlgkit.nlu.picker import find_places
from dlgkit.nlu.slot_values import Findings
from dlgkit.nlu.understanding import RowQuestion
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import Speller, words_of
from dlgkit.slot_types import Phrase, TypeHandler
from dlgkit.slot_types.row_index import RowIndex, time_of
from dlgkit.slot_types.row_remarks import RowRemarks
from dlgkit.slot_types.times import TimeExtractor
from dlgkit_dsl.model.expressions import SlotValue
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import ListType, Row, RowType

Times = Mapping[range, set[dt.time]]
"""The spans that could be times, each with what it could mean as a pick."""
Skips = Callable[[range], bool]
"""Whether some words pick nothing, though they fit a row."""

_MOST_ASKED_ABOUT = 8
_EXTREMES: tuple[MarkList, ...] = ("earliest_row", "latest_row", "cheapest_row")
_NOT_ASKING: tuple[ActList, ...] = ("changes", "objections", "any", "any_of", "more")


class RowHandler(TypeHandler[RowType]):
    """It has no extractor, since a row is picked among those on offer, and its slot's `label` shows it."""

    @property
    def look(self) -> Hashable:
        return self.type

    def question(self, label: str) -> Phrase:
        return Phrase("ask_list")

    def hint(self, now: dt.datetime) -> Phrase:
        return Phrase("hint_row")


class Pick(NamedTuple):
    rows: Sequence[Row]
    """Several where the words fit them all."""
    positions: frozenset[int]
    confidence: float = HIGH
    is_refusal: bool = False
    """The rows are turned down."""


class RowTalk(NamedTuple):
    slot: str
    pick: Pick | None
    question: RowQuestion | None
    beaten: Sequence[Entity]
    """Entities whose words went to the row."""


def row_talk(parse: ParseState, entities: Sequence[Entity], clock: TimeExtractor) -> RowTalk | None:
    utterance = parse.utterance
    for slot in parse.slots_of(RowType):
        shown, chosen = parse.context.offered.get(slot.name, ()), parse.known.get(slot.name)
        if not (shown or isinstance(chosen, dict)):
            continue
        pick = _pick(parse, slot, shown, clock)
        beaten = [each for each in entities if pick and not pick.positions.isdisjoint(each.span)]

        columns = list(chosen if isinstance(chosen, dict) else shown[0])
        if question := _question(parse, columns, pick):
            beaten += [each for each in entities if utterance.is_question(each.start)]
            # "The first, please. What's its address?" both picks and asks.
            chooses = pick and _stands_apart(utterance, min(pick.positions))
            return RowTalk(slot.name, pick if chooses else None, question, beaten)

        if pick is None or not pick.positions.isdisjoint(utterance.inquiries):
            continue
        # "Italian", with several such rows, narrows the search.
        is_listed = any(isinstance(kind, ListType) for each in beaten for kind in parse.types_of(each))
        if pick.is_refusal or not (is_listed and len(pick.rows) > 1):
            return RowTalk(slot.name, pick, None, beaten)
    return None


def take_row(parse: ParseState, found: Findings, talk: RowTalk) -> None:
    if pick := talk.pick:
        parse.taken |= pick.positions
        if pick.is_refusal:
            for row in pick.rows:
                found.reject(talk.slot, row)
        elif len(pick.rows) == 1:
            found.fill(talk.slot, pick.rows[0], pick.confidence)
        elif pick.rows:
            text = parse.utterance.source(min(pick.positions), max(pick.positions) + 1)
            found.ask(text, [(talk.slot, row) for row in pick.rows[:_MOST_ASKED_ABOUT]])


def _stands_apart(utterance: Utterance, position: int) -> bool:
    return len(utterance.sentences[position]) < len(utterance) and not utterance.is_question(position)


# Picking


def _pick(parse: ParseState, slot: Slot, shown: Sequence[Row], clock: TimeExtractor) -> Pick | None:
    remarks = RowRemarks(parse)
    if not shown:
        return _off_show(parse, slot, remarks.passes_over)
    pick = _among_shown(parse, slot, shown, clock, remarks.passes_over)
    if pick or not remarks.turned_down:
        return pick
    refused = _among_shown(parse, slot, shown, clock, remarks.turned_down.isdisjoint)
    if refused is None:
        return None
    # Its "too early" is then no answer to the whole offer, unless no other row is on show.
    is_all = len(refused.rows) == len(shown)
    positions = refused.positions if is_all else frozenset(parse.utterance.clauses[min(refused.positions)])
    return Pick(refused.rows, positions, is_refusal=True)


def _among_shown(
    parse: ParseState, slot: Slot, shown: Sequence[Row], clock: TimeExtractor, skips: Skips
) -> Pick | None:
    if labelled := _by_label(parse, slot, shown, skips):
        return labelled
    everything, readings = parse.context.found.get(slot.name, ()), clock.readings(parse)
    times = {span: set() if skips(span) else each for span, each in readings.items()}
    place = _by_place(parse, shown, times, skips)
    if place and place.rows:
        return place
    return (
        _off_show(parse, slot, skips)
        or _by_extreme(parse, everything or shown, skips)
        or _by_cells(parse, shown, times, skips)
        or _by_time(everything, times)
        or _by_pointing(parse, shown)
        or (None if parse.repairs else place)  # "Make it 8" is about another slot.
    )


def _off_show(parse: ParseState, slot: Slot, skips: Skips) -> Pick | None:
    """A row that is not on show is picked by its whole label, and only by an utterance with unknown words."""
    if not parse.unexplained(parse.utterance.span):
        return None
    pick = _by_label(parse, slot, parse.context.found.get(slot.name, ()), skips)
    cued = {position for position, entity in parse.entity_at.items() if entity.cued}
    return pick if pick and cued.isdisjoint(pick.positions) else None


def _by_label(parse: ParseState, slot: Slot, rows: Sequence[Row], skips: Skips) -> Pick | None:
    """The rows whose whole label is in the utterance, whatever else its words could mean."""
    said = f" {' '.join(parse.utterance.typed)} "
    found: dict[str, list[Row]] = {}
    for row in _sieved(parse.utterance, slot, rows):
        words = words_of(_label(slot, row))
        name = f" {' '.join(words)} "
        if words and name in said and not "".join(words).isdecimal():
            found.setdefault(name, []).append(row)

    passed: set[int] = set()
    for name in sorted(found, key=lambda name: -len(name.split())):
        start = said[: said.index(name)].count(" ")
        span = range(start, start + len(name.split()))
        if passed.isdisjoint(span) and not skips(span):
            return Pick(found[name], frozenset(span))
        passed.update(span)
    return None


def _sieved(utterance: Utterance, slot: Slot, rows: Sequence[Row]) -> Sequence[Row]:
    """Whole labels are slow to write and read, so only those of likely rows are."""
    columns = label_columns(slot, rows)
    return _indexed(rows).mentioned(columns, utterance.typed) if columns and rows else rows


def label_columns(slot: Slot, rows: Sequence[Row]) -> list[str]:
    if slot.row_label is None:
        return list(rows[0])[:1] if rows else []
    return [each.column for each in slot.row_label.pieces if isinstance(each, SlotValue) and each.column]


def _indexed(rows: Sequence[Row]) -> RowIndex:
    return rows if isinstance(rows, RowIndex) else RowIndex(rows)


def _label(slot: Slot, row: Row) -> str:
    if slot.row_label is None:
        return str(next(iter(row.values()), ""))
    pieces = slot.row_label.pieces
    return "".join(
        str(row.get(each.column or "", "") if isinstance(each, SlotValue) else each) for each in pieces
    )


def _by_place(parse: ParseState, rows: Sequence[Row], times: Times, skips: Skips) -> Pick | None:
    """A place past the end picks no row. A number that is cued, or part of a longer value, is no place."""
    values = {position for span in times if len(span) > 1 for position in span}
    for start, number in parse.utterance.numbers.items():
        entity = parse.entity_at.get(start)
        if entity and (entity.cued or len(entity.span) > number.end - start + 1):
            values.update(entity.span)

    places = [
        it for it in find_places(parse.utterance, len(rows), values) if it.negated or not skips(it.span)
    ]
    wanted = {place.option for place in places if not place.negated}
    if not wanted:
        return None
    picked = [row for option, row in enumerate(rows) if option in wanted]
    return Pick(picked, frozenset(position for place in places for position in place.span))


def _by_extreme(parse: ParseState, rows: Sequence[Row], skips: Skips) -> Pick | None:
    utterance = parse.utterance
    said = ((start, role) for start in utterance.span for role in _EXTREMES if utterance.starts(role, start))
    for start, role in said:
        if role == "cheapest_row":
            cheapest = (_indexed(rows).cheapest(column) for column in _price_columns(utterance, rows[0]))
            picked = next(filter(None, cheapest), [])
        else:
            picked = _indexed(rows).soonest(latest=role == "latest_row")
        span = range(start, utterance.past(role, start))
        if picked and not skips(span):
            return Pick(picked, frozenset(span))
    return None


def _by_cells(parse: ParseState, rows: Sequence[Row], times: Times, skips: Skips) -> Pick | None:
    """The rows that have most of the utterance's words in their cells. Words that all share say nothing."""
    words = [{word for cell in row.values() for word in words_of(str(cell))} for row in rows]
    known = set().union(*words)
    confidence, speller = HIGH, Speller(known)
    clues: list[tuple[range, set[int]]] = []
    for position, typed in _telling_words(parse, times):
        word = typed
        is_a_word = position in parse.entity_at or parse.utterance.lexicon.is_known(typed)
        may_be_typo = typed not in known and not is_a_word
        if may_be_typo and (mended := speller.nearest(typed)):
            word, confidence = mended, MEDIUM
        clues.append(
            (range(position, position + 1), {index for index, own in enumerate(words) if word in own})
        )
    for span, readings in times.items():
        clues.append(
            (span, {index for index, row in enumerate(rows) if readings & set(map(time_of, row.values()))})
        )

    most_rows = max(len(rows) - 1, 1)
    clues = [(span, having) for span, having in clues if 0 < len(having) <= most_rows and not skips(span)]
    if not clues:
        return None
    scores = [sum(index in having for _, having in clues) for index in range(len(rows))]
    best = [row for row, score in zip(rows, scores, strict=True) if score == max(scores)]
    return Pick(best, frozenset(position for span, _ in clues for position in span), confidence)


def _telling_words(parse: ParseState, times: Times) -> Iterator[tuple[int, str]]:
    utterance, seen = parse.utterance, set()
    elsewhere = {position for span in times for position in span}
    elsewhere.update(at for at, entity in parse.entity_at.items() if entity.negated or entity.cued)
    for position in utterance.unexplained(utterance.span, elsewhere):
        word = utterance.typed[position]
        is_digit = word.isdecimal() and len(word) == 1
        negated = any(negation_before(parse, at) for at in (position, position - 1) if utterance.joined(at))
        if not (is_digit or negated or word in seen):
            seen.add(word)
            yield position, word


def _by_time(rows: Sequence[Row], times: Times) -> Pick | None:
    span = next(filter(times.get, times), None)
    if span is None:
        return None
    picked = _indexed(rows).at(times[span])
    return Pick(picked, frozenset(span)) if picked else None


def _by_pointing(parse: ParseState, rows: Sequence[Row]) -> Pick | None:
    """The row just told of, or the only one, is "that one". "That one is far" picks nothing."""
    utterance, discussed = parse.utterance, parse.context.discussed
    role: MarkList = "this_row"
    if discussed in rows and utterance.has("other_row", utterance.span):
        role, rows = "other_row", [row for row in rows if row != discussed]
    elif discussed in rows:
        rows = [row for row in rows if row == discussed]
    if len(rows) != 1 or parse.acts("objections", "refusals", "negations", "doubts"):
        return None

    for start in (at for at in utterance.span if utterance.starts(role, at)):
        clause = utterance.clauses[start]
        asks = utterance.is_question(start) and not utterance.has("requests", clause)
        if not (asks or negation_before(parse, start) or parse.unexplained(clause)):
            return Pick(rows, frozenset(range(start, utterance.past(role, start))))
    return None


def _price_columns(utterance: Utterance, row: Row) -> list[str]:
    markers = utterance.lexicon.markers
    return [it for it in row if any(("price_columns", 0) in markers.get(word) for word in words_of(it))]


# Asking


def _question(parse: ParseState, columns: Sequence[str], pick: Pick | None) -> RowQuestion | None:
    utterance, picking = parse.utterance, pick.positions if pick else frozenset()
    named = _columns_named(utterance, columns)
    asked = tuple(column for column, at in named.items() if at not in picking and _is_asked_about(parse, at))
    if asked or utterance.has("row_details", utterance.span) or _is_only_asked_about(utterance, picking):
        return RowQuestion(asked, pick.rows[0] if pick and len(pick.rows) == 1 else None)
    return None


def _is_only_asked_about(utterance: Utterance, picking: frozenset[int]) -> bool:
    """As the row is in "which is cheapest?", but not in "can I have the first?" or "is the first free?"."""
    if not picking or picking & utterance.inquiries:
        return bool(picking)
    clause = utterance.clauses[min(picking)]
    lead_in = range(clause.start, min(picking))
    is_wanted = utterance.has("requests", lead_in) or utterance.has("wishes", lead_in[1:])
    proposes = is_wanted or any(utterance.starts("availability", at) for at in clause if at not in picking)
    asks_how_it_is = utterance.starts("plain_questions", clause.start) or utterance.has("copulas", clause)
    is_a_question = utterance.asks_about(clause.start) and clause.start not in picking
    return is_a_question and asks_how_it_is and not proposes


def _columns_named(utterance: Utterance, columns: Sequence[str]) -> dict[str, int]:
    """The columns that the utterance speaks of, each with the position of the word that does."""
    lexicon, places = utterance.lexicon, {stem: position for position, stem in enumerate(utterance.stems)}
    said = f" {' '.join(utterance.stems)} "
    named: dict[str, int] = {}
    for column in columns:
        parts = [(word,) for word in words_of(column) if word not in lexicon.small_words]
        synonyms = [other for part in parts for other in lexicon.synonyms(part)]
        for stems in map(lexicon.stems, (*parts, *synonyms)):
            if f" {' '.join(stems)} " not in said:
                continue
            position = places[stems[-1]]
            numbers_a_row = utterance.starts("row_numbers", position) and position + 1 in utterance.numbers
            if not numbers_a_row:  # "number 2" asks for no phone number
                named.setdefault(column, position)
    return named


def _is_asked_about(parse: ParseState, position: int) -> bool:
    """A column's name asks for its cell, unless it comes with a value or a wish to change it."""
    if position in parse.utterance.inquiries:
        return True
    before, after = parse.utterance.beside(position, position + 1)
    around = range(before.start, after.stop)
    if parse.has_entity(around) or parse.has_act(around, *_NOT_ASKING):
        return False
    if position in parse.hits_from and (parse.context.changing or parse.acts("no")):
        return False  # it names a slot to change
    return parse.utterance.is_question(position) or not parse.unexplained([*before, *after])
