"""Picks among offered rows by number, ordinal, label or a cell's value, and questions about a row."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dlgkit.language.line import Line
from dlgkit.language.mentions import HIGH, MEDIUM, Mention, Scene
from dlgkit.language.spelling import Speller
from dlgkit.language.stance import negation_before
from dlgkit.language.tokens import words_of
from dlgkit_dsl.model.types import Row

_CLOCK = re.compile(r"(\d\d?):(\d\d)(:\d\d)?")
_AMOUNT = re.compile(r"\d+([.,]\d+)?")


class Pick(NamedTuple):
    rows: Sequence[Row]
    """Several where the words fit them all."""
    positions: frozenset[int]
    confidence: float = HIGH


def by_place(scene: Scene, rows: Sequence[Row], in_times: set[int]) -> Pick | None:
    """ "The second", "number 2", "2", "the last one". A place past the end picks no row."""
    line, places = scene.line, {}
    for number in line.numbers.values():
        span = range(number.start, number.end)
        free = isinstance(number.value, int) and number.start not in in_times
        if free and _is_place(scene, number.start, number.end, ordinal=number.ordinal):
            places[span] = int(number.value)
    for start, marks in enumerate(line.marks):
        if (mark := marks.get("last_row")) and line.ends_phrase(mark.end):
            places[range(start, mark.end)] = len(rows)
        if (mark := marks.get("middle_row")) and len(rows) % 2:
            places[range(start, mark.end)] = len(rows) // 2 + 1
    wanted = {span: place for span, place in places.items() if not negation_before(scene, span.start)}
    if not wanted:
        return None
    picked = [row for place, row in enumerate(rows, 1) if place in wanted.values()]
    return Pick(picked, frozenset(position for span in places for position in span))


def _is_place(scene: Scene, start: int, end: int, *, ordinal: bool) -> bool:
    line = scene.line
    if line.follows("row_numbers", start):
        return True
    mention = scene.mention_at.get(start)
    if mention and (mention.end - mention.start > end - start + 1 or mention.cued):
        return False
    if ordinal:
        return start not in line.act_at and not line.follows(
            "date_leads", start - line.follows("articles", start)
        )
    pronoun = line.numbers[start].spelled and line.numbers[start].value == 1 and len(line.clauses[start]) > 2
    after_ordinal = line.joined(start) and not (line.small[start - 1] or start - 1 in line.act_at)
    led = line.follows("time_leads", start) or (
        line.follows("pointers", start) and line.numbers[start].spelled
    )
    return not (pronoun or after_ordinal or led) and line.ends_phrase(end)


def by_cells(scene: Scene, rows: Sequence[Row], times: Mapping[range, set[dt.time]]) -> Pick | None:
    """The rows that have most of the line's words in their cells. Words that all share say nothing."""
    line = scene.line
    words = [{word for cell in row.values() for word in words_of(str(cell))} for row in rows]
    wanted: list[tuple[Sequence[int], set[int]]] = []
    confidence, speller = HIGH, Speller(set().union(*words))
    for position, word in _telling_words(scene, times):
        having = {index for index, own in enumerate(words) if word in own}
        if not having and not line.lexicon.is_known(word) and (mended := speller.nearest(word)):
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


def _telling_words(scene: Scene, times: Mapping[range, set[dt.time]]) -> Iterator[tuple[int, str]]:
    line, seen = scene.line, set()
    timed = {position for span in times for position in span}
    for position, word in enumerate(line.typed):
        mention = scene.mention_at.get(position)
        free = not (mention and (mention.negated or mention.cued)) and position not in timed
        everyday = line.small[position] or position in line.act_at or (word.isdecimal() and len(word) < 2)
        if free and not everyday and word not in seen and not _turned_down(scene, position):
            seen.add(word)
            yield position, word


def _turned_down(scene: Scene, position: int) -> bool:
    line = scene.line
    return any(negation_before(scene, at) for at in (position, position - 1) if line.joined(at))


def by_label(line: Line, rows: Sequence[Row], labels: Sequence[str]) -> Pick | None:
    """The rows whose whole label is in the line, whatever else its words could mean."""
    said = f" {' '.join(line.typed)} "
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


def by_pointing(scene: Scene, rows: Sequence[Row]) -> Pick | None:
    """ "That one": the row just told of, or the only one. "That one is far" and "that one?" pick nothing."""
    line = scene.line
    discussed, other = scene.situation.discussed, line.has("other_row", range(len(line)))
    meant = [row for row in rows if (row == discussed) != other] if discussed in rows else rows
    role = "other_row" if other and discussed in rows else "this_row"
    for start, marks in enumerate(line.marks if len(meant) == 1 else ()):
        if role in marks and not negation_before(scene, start):
            asks = line.is_question(start) and not line.has("requests", line.clauses[start])
            objects = scene.acts("objections", "refusals", "negations", "doubts")
            if not (asks or objects or scene.unexplained(line.clauses[start])):
                return Pick(meant, frozenset(range(start, marks[role].end)))
    return None


def by_extreme(scene: Scene, rows: Sequence[Row]) -> Pick | None:
    """ "The earliest", "the latest", "the cheapest"."""
    line = scene.line
    for start, marks in enumerate(line.marks):
        for role in ("earliest_row", "latest_row", "cheapest_row"):
            if role in marks and not negation_before(scene, start):
                keys = [_price(line, row) if role == "cheapest_row" else _first_time(row) for row in rows]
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


def _price(line: Line, row: Row) -> float | None:
    for column, cell in row.items():
        priced = any(("price_columns", 0) in line.lexicon.markers.get(word) for word in words_of(column))
        if priced and (match := _AMOUNT.fullmatch(str(cell).strip("$€£ "))):
            return float(match[0].replace(",", "."))
    return None


def columns_named(line: Line, columns: Sequence[str]) -> dict[str, int]:
    """The columns that the line speaks of, each with the position of the word that does."""
    lexicon, places = line.lexicon, {stem: position for position, stem in enumerate(line.stems)}
    said = f" {' '.join(line.stems)} "
    named: dict[str, int] = {}
    for column in columns:
        parts = [(word,) for word in words_of(column) if word not in lexicon.small_words]
        for words in (*parts, *(other for part in parts for other in lexicon.synonyms(part))):
            stems = lexicon.stems(words)
            if f" {' '.join(stems)} " in said and not _numbers_a_row(line, places[stems[-1]]):
                named.setdefault(column, places[stems[-1]])
    return named


def _numbers_a_row(line: Line, position: int) -> bool:
    return line.starts("row_numbers", position) and position + 1 in line.numbers


def overlapping(mentions: Sequence[Mention], pick: Pick) -> list[Mention]:
    return [each for each in mentions if not pick.positions.isdisjoint(range(each.start, each.end))]
