"""Lengths of time, which may come in parts: "an hour and a half", "2 weeks and 3 days", "1h30"."""

from typing import Literal, get_args

from dlgkit.nlu.utterance import Mark, Utterance

Units = Literal["minute_units", "day_units"]
TIME_UNITS: tuple[Units, ...] = get_args(Units)

_MOST_WORDS = 8
_LONGEST = 100_000


def duration_at(utterance: Utterance, start: int, units: Units) -> Mark | None:
    """The length that starts here, in minutes or in days. Each part has a smaller unit than the last."""
    part = _part(utterance, start, units)
    if part is None:
        return None
    total, unit, end = part
    while unit > 1 and end < len(utterance):
        following = utterance.past("and", end)
        part = _part(utterance, following, units) if following < len(utterance) else None
        if part and part[1] < unit:
            total, unit, end = total + part[0], part[1], part[2]
            continue
        fraction, number = utterance.marks[following].get("fractions"), utterance.numbers.get(following)
        if fraction and following > end:
            total, end = total + unit * fraction.number / 100, fraction.end
        elif number and unit == 60 and 5 <= number.value < 60 and _is_bare(utterance, end, number.end):
            total, end = total + number.value, number.end
        break
    return Mark(end, int(total)) if 0 < total < _LONGEST and total % 1 == 0 else None


def offset_before(utterance: Utterance, start: int, units: Units) -> tuple[int, int] | None:
    """Where the "2 hours before" ahead of this position starts, and its length, negative for "before"."""
    link = utterance.marks_ending[start].get("offsets")
    if link is None:
        return None
    for first in reversed(utterance.before(link, _MOST_WORDS)):
        length = duration_at(utterance, first, units)
        if length and length.end == link:
            return first, length.number * utterance.marks[link]["offsets"].number
    return None


def _part(utterance: Utterance, start: int, units: Units) -> tuple[float, int, int] | None:
    """The length, unit and end of one count with its unit."""
    marks, number = utterance.marks[start], utterance.numbers.get(start)
    counts: list[tuple[float, int]] = []
    if fraction := marks.get("fractions"):
        counts.append((fraction.number / 100, fraction.end))
    if number and not number.ordinal:
        counts.append((number.value, number.end))
    if article := marks.get("counts"):
        counts.append((article.number, article.end))
    for count, end in counts:
        if (unit := utterance.marks[end].get(units)) and utterance.joined(end):
            return round(count * unit.number, 6), unit.number, unit.end
    return None


def _is_bare(utterance: Utterance, start: int, end: int) -> bool:
    """Whether a figure after the hours can only be their minutes."""
    return utterance.joined(start) and not utterance.joined(end)
