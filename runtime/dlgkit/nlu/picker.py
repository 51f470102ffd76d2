"""Which option of a list an utterance picks by its place: "the second", "number 2", "2", "the last one".

Rows, devices, tasks and the readings of an ambiguity are all picked here, so they take the same words.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from dlgkit.nlu.numbers import Number
from dlgkit.nlu.utterance import Utterance


class Place(NamedTuple):
    option: int
    """From 0. It may lie outside the list, as the "9" of a list of three does."""
    span: range
    negated: bool


def pick(utterance: Utterance, count: int) -> int | None:
    """The option that an utterance picks, from 0, if it picks just one and says nothing else."""
    places = find_places(utterance, count)
    wanted = {place.option for place in places if not place.negated}
    if len(wanted) != 1:
        return None

    picking = {position for place in places for position in place.span}
    says_more = utterance.unexplained(utterance.span, picking)
    refuses = any(act.among("refusals", "objections", "doubts", "cancel") for act in utterance.acts)
    if says_more or refuses or not picking.isdisjoint(utterance.inquiries):
        return None
    (option,) = wanted
    return option if 0 <= option < count else None


def find_places(utterance: Utterance, count: int, values: Collection[int] = ()) -> list[Place]:
    """Every place that an utterance speaks of. `values` has the positions that mean something else."""
    return [
        Place(option, span, negated=utterance.negation_before(span.start, values) is not None)
        for option, span in (*_numbered(utterance, values), *_named(utterance, count))
    ]


def _numbered(utterance: Utterance, values: Collection[int]) -> Iterator[tuple[int, range]]:
    for number in utterance.numbers.values():
        if not isinstance(number.value, int):
            continue
        lead = utterance.marks_ending[number.start].get("row_numbers")
        if lead is not None:  # "option 2"
            yield number.value - 1, range(lead, number.end)
        elif number.start not in values and _is_place(utterance, number):
            yield number.value - 1, range(number.start, number.end + _has_pronoun(utterance, number.end))


def _named(utterance: Utterance, count: int) -> Iterator[tuple[int, range]]:
    for start, marks in enumerate(utterance.marks):
        if (last := marks.get("last_row")) and utterance.ends_phrase(last.end):
            yield count - 1, range(start, last.end + _has_pronoun(utterance, last.end))
        if (middle := marks.get("middle_row")) and count % 2:
            yield count // 2, range(start, middle.end)


def _has_pronoun(utterance: Utterance, end: int) -> bool:
    """The "one" of "the second one"."""
    number = utterance.numbers.get(end)
    return number is not None and number.spelled and number.value == 1 and utterance.joined(end)


def _is_place(utterance: Utterance, number: Number) -> bool:
    start = number.start
    if start in utterance.act_at:  # "one second"
        return False
    if number.ordinal:
        before_article = start - utterance.follows("articles", start)
        return not utterance.follows("date_leads", before_article)  # "on the 2nd"

    if number.spelled and number.value == 1 and len(utterance.clauses[start]) > 2:  # "the cheap one"
        return False
    if number.spelled and utterance.follows("pointers", start):  # "that one", "those two"
        return False
    if utterance.follows("time_leads", start):  # "at 2"
        return False
    after_a_word = utterance.joined(start) and utterance.unexplained([start - 1])  # "room 2"
    return not after_a_word and utterance.ends_phrase(number.end)
