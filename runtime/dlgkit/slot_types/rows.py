"""Picks among offered rows by number, ordinal, label or a cell's value, and questions about a row."""

import datetime as dt
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, ParseState
from dlgkit.nlu.spelling import Speller
from dlgkit.nlu.tokens import words_of
from dlgkit.nlu.utterance import Utterance
from dlgkit.slot_types import Phrase, TypeHandler
from dlgkit_dsl.model.types import Row, RowType

_CLOCK = re.compile(r"(\d\d?):(\d\d)(:\d\d)?")
_AMOUNT = re.compile(r"\d+([.,]\d+)?")


class Pick(NamedTuple):
    rows: Sequence[Row]
    """Several where the words fit them all."""
    positions: frozenset[int]
    confidence: float = HIGH


def by_place(parse: ParseState, rows: Sequence[Row], in_times: set[int]) -> Pick | None:
    """ "The second", "number 2", "2", "the last one". A place past the end picks no row."""
    utterance, places = parse.utterance, {}
    for number in utterance.numbers.values():
        span = range(number.start, number.end)
        free = isinstance(number.value, int) and number.start not in in_times
        if free and _is_place(parse, number.start, number.end, ordinal=number.ordinal):
            places[span] = int(number.value)
    for start, marks in enumerate(utterance.marks):
        if (mark := marks.get("last_row")) and utterance.ends_phrase(mark.end):
            places[range(start, mark.end)] = len(rows)
        if (mark := marks.get("middle_row")) and len(rows) % 2:
            places[range(start, mark.end)] = len(rows) // 2 + 1
    wanted = {span: place for span, place in places.items() if not negation_before(parse, span.start)}
    if not wanted:
        return None
    picked = [row for place, row in enumerate(rows, 1) if place in wanted.values()]
    return Pick(picked, frozenset(position for span in places for position in span))


def _is_place(parse: ParseState, start: int, end: int, *, ordinal: bool) -> bool:
    utterance = parse.utterance
    if utterance.follows("row_numbers", start):
        return True
    entity = parse.mention_at.get(start)
    if entity and (entity.end - entity.start > end - start + 1 or entity.cued):
        return False
    if ordinal:
        return start not in utterance.act_at and not utterance.follows(
            "date_leads", start - utterance.follows("articles", start)
        )
    pronoun = (
        utterance.numbers[start].spelled
        and utterance.numbers[start].value == 1
        and len(utterance.clauses[start]) > 2
    )
    after_ordinal = utterance.joined(start) and not (
        utterance.small[start - 1] or start - 1 in utterance.act_at
    )
    led = utterance.follows("time_leads", start) or (
        utterance.follows("pointers", start) and utterance.numbers[start].spelled
    )
    return not (pronoun or after_ordinal or led) and utterance.ends_phrase(end)


def by_cells(parse: ParseState, rows: Sequence[Row], times: Mapping[range, set[dt.time]]) -> Pick | None:
    """The rows that have most of the line's words in their cells. Words that all share say nothing."""
    utterance = parse.utterance
    words = [{word for cell in row.values() for word in words_of(str(cell))} for row in rows]
    wanted: list[tuple[Sequence[int], set[int]]] = []
    confidence, speller = HIGH, Speller(set().union(*words))
    for position, word in _telling_words(parse, times):
        having = {index for index, own in enumerate(words) if word in own}
        if not having and not utterance.lexicon.is_known(word) and (mended := speller.nearest(word)):
            having, confidence = {index for index, own in enumerate(words) if mended in own}, MEDIUM
        wanted.append(([position], having))
    for span, readings in times.items():
        wanted.append((span, {index for index, row in enumerate(rows) if readings & set(_times(row))}))
    wanted = [
        (span, having) for span, having in wanted if having and (len(having) < len(rows) or len(rows) == 1)
    ]
    if not wanted:
        return None
    scores = [sum(index in having for _, having in wanted) for index in range(len(rows))]
    best = [row for row, score in zip(rows, scores, strict=True) if score == max(scores)]
    return Pick(best, frozenset(position for span, _ in wanted for position in span), confidence)


def _telling_words(parse: ParseState, times: Mapping[range, set[dt.time]]) -> Iterator[tuple[int, str]]:
    utterance, seen = parse.utterance, set()
    timed = {position for span in times for position in span}
    for position, word in enumerate(utterance.typed):
        entity = parse.mention_at.get(position)
        free = not (entity and (entity.negated or entity.cued)) and position not in timed
        everyday = (
            utterance.small[position] or position in utterance.act_at or (word.isdecimal() and len(word) < 2)
        )
        if free and not everyday and word not in seen and not _turned_down(parse, position):
            seen.add(word)
            yield position, word


def _turned_down(parse: ParseState, position: int) -> bool:
    utterance = parse.utterance
    return any(negation_before(parse, at) for at in (position, position - 1) if utterance.joined(at))


def by_label(utterance: Utterance, rows: Sequence[Row], labels: Sequence[str]) -> Pick | None:
    """The rows whose whole label is in the line, whatever else its words could mean."""
    said = f" {' '.join(utterance.typed)} "
    names = ((words_of(label), row) for label, row in zip(labels, rows, strict=True))
    found = [(name, row) for name, row in names if f" {' '.join(name)} " in said]
    found = [(name, row) for name, row in found if name and not "".join(name).isdecimal()]
    if not found:
        return None
    longest = max((name for name, _ in found), key=len)
    start = said[: said.index(f" {' '.join(longest)} ")].count(" ")
    return Pick(
        [row for name, row in found if name == longest], frozenset(range(start, start + len(longest)))
    )


def by_time(rows: Sequence[Row], times: Mapping[range, set[dt.time]]) -> Pick | None:
    for span, readings in list(times.items())[:1]:
        if picked := [row for row in rows if not readings.isdisjoint(_times(row))]:
            return Pick(picked, frozenset(span))
    return None


def by_pointing(parse: ParseState, rows: Sequence[Row]) -> Pick | None:
    """ "That one": the row just told of, or the only one. "That one is far" and "that one?" pick nothing."""
    utterance = parse.utterance
    discussed, other = parse.context.discussed, utterance.has("other_row", range(len(utterance)))
    meant = [row for row in rows if (row == discussed) != other] if discussed in rows else rows
    role = "other_row" if other and discussed in rows else "this_row"
    for start, marks in enumerate(utterance.marks if len(meant) == 1 else ()):
        if role in marks and not negation_before(parse, start):
            asks = utterance.is_question(start) and not utterance.has("requests", utterance.clauses[start])
            objects = parse.acts("objections", "refusals", "negations", "doubts")
            if not (asks or objects or parse.unexplained(utterance.clauses[start])):
                return Pick(meant, frozenset(range(start, marks[role].end)))
    return None


def by_extreme(parse: ParseState, rows: Sequence[Row]) -> Pick | None:
    """ "The earliest", "the latest", "the cheapest"."""
    utterance = parse.utterance
    for start, marks in enumerate(utterance.marks):
        for role in ("earliest_row", "latest_row", "cheapest_row"):
            if role in marks and not negation_before(parse, start):
                keys = [
                    _price(utterance, row) if role == "cheapest_row" else _first_time(row) for row in rows
                ]
                if known := [key for key in keys if key is not None]:
                    best = max(known) if role == "latest_row" else min(known)
                    picked = [row for row, key in zip(rows, keys, strict=True) if key == best]
                    return Pick(picked, frozenset(range(start, marks[role].end)))
    return None


def _times(row: Row) -> Iterator[dt.time]:
    for cell in row.values():
        if isinstance(cell, dt.time | dt.datetime):
            yield dt.time(cell.hour, cell.minute)
        elif (match := _CLOCK.fullmatch(str(cell))) and int(match[1]) < 24 and int(match[2]) < 60:
            yield dt.time(int(match[1]), int(match[2]))


def _first_time(row: Row) -> float | None:
    return next((time.hour + time.minute / 60 for time in _times(row)), None)


def _price(utterance: Utterance, row: Row) -> float | None:
    for column, cell in row.items():
        priced = any(("price_columns", 0) in utterance.lexicon.markers.get(word) for word in words_of(column))
        if priced and (match := _AMOUNT.fullmatch(str(cell).strip("$€£ "))):
            return float(match[0].replace(",", "."))
    return None


def columns_named(utterance: Utterance, columns: Sequence[str]) -> dict[str, int]:
    """The columns that the line speaks of, each with the position of the word that does."""
    lexicon, places = utterance.lexicon, {stem: position for position, stem in enumerate(utterance.stems)}
    said = f" {' '.join(utterance.stems)} "
    named: dict[str, int] = {}
    for column in columns:
        parts = [(word,) for word in words_of(column) if word not in lexicon.small_words]
        for words in (*parts, *(other for part in parts for other in lexicon.synonyms(part))):
            stems = lexicon.stems(words)
            if f" {' '.join(stems)} " in said and not _numbers_a_row(utterance, places[stems[-1]]):
                named.setdefault(column, places[stems[-1]])
    return named


def _numbers_a_row(utterance: Utterance, position: int) -> bool:
    return utterance.starts("row_numbers", position) and position + 1 in utterance.numbers


def overlapping(entities: Sequence[Entity], pick: Pick) -> list[Entity]:
    return [each for each in entities if not pick.positions.isdisjoint(range(each.start, each.end))]


class RowHandler(TypeHandler[RowType]):
    """It has no extractor, since a row is picked among those on offer, and its slot's `label` shows it."""

    @property
    def look(self) -> Hashable:
        return self.type

    def question(self, label: str) -> Phrase:
        return Phrase("ask_list")

    def hint(self, now: dt.datetime) -> Phrase:
        return Phrase("hint_row")
