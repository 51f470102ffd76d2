"""Clocks: the zone that a user names beside a time, and arithmetic that respects daylight saving.

A naive `now` is the machine's wall clock. A zone that is named but not known is never ignored.
"""

import datetime as dt
from functools import cache
from typing import NamedTuple

from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Language

_LONGEST_CITY = 3
_FURTHEST_OFFSET = 14


class NamedZone(NamedTuple):
    end: int
    zone: dt.tzinfo | None
    """None for one that is unknown, or whose name several share."""


class ZoneReader:
    def __init__(self, language: Language) -> None:
        self._names = WordList(language, "time_zones")

    def after(self, utterance: Utterance, end: int) -> NamedZone | None:
        """The zone named just after a time: "PST", "UTC+2", "Tokyo time"."""
        if end == len(utterance) or utterance.sentences[end] != utterance.sentences[end - 1]:
            return None
        start = utterance.past("zone_leads", end)
        if listed := self._names.at(utterance.typed, start):
            stop, key = listed
            if key == "UTC" and (offset := _offset(utterance, stop)):
                return offset
            closed = utterance.past("zone_endings", stop)
            if closed > stop or start > end or utterance.ends_phrase(stop) or stop in utterance.figures:
                return NamedZone(closed, _zone(key))

        for stop in range(start + 1, min(start + _LONGEST_CITY, len(utterance)) + 1):
            closed = utterance.past("zone_endings", stop)
            if closed == stop and start == end:
                continue
            words = tuple(utterance.typed[start:stop])
            if city := _cities().get(words):
                return NamedZone(closed, _zone(city))
            is_whole = closed > stop or utterance.ends_phrase(stop)
            like_a_name = "".join(words).isalpha() and not any(utterance.small[start:stop])
            if is_whole and like_a_name and not all(map(utterance.lexicon.is_known, words)):
                return NamedZone(closed, None)
        return None

    def place_after(self, utterance: Utterance, end: int) -> range | None:
        """A place that may mean its zone, though nothing says so: "3pm Sydney", "3pm in Boston"."""
        start = utterance.past("place_leads", end)
        if not (start < len(utterance) and utterance.unexplained([start])):
            return None
        if listed := self._names.at(utterance.typed, start):
            return range(start, listed[0])
        if start > end and utterance.capitalised(start):
            return range(start, start + 1)
        stops = range(min(start + _LONGEST_CITY, len(utterance)), start, -1)
        return next(
            (range(start, stop) for stop in stops if tuple(utterance.typed[start:stop]) in _cities()), None
        )


def _offset(utterance: Utterance, start: int) -> NamedZone | None:
    """The "+2" of "UTC+2", or the "-03:30" of "GMT-03:30"."""
    is_ahead = utterance.words[start : start + 1] == ["+"]
    figure = start + is_ahead
    if figure >= len(utterance) or not (is_ahead or utterance.tokens[start].gap.strip() in ("-", "−")):
        return None
    hours, _, minutes = utterance.words[figure].partition(":")
    is_a_clock = len(hours) <= 2 and len(minutes) <= 2 and (hours + minutes).isdecimal()
    if not is_a_clock or int(hours) > _FURTHEST_OFFSET:
        return NamedZone(figure + 1, None)
    offset = dt.timedelta(hours=int(hours), minutes=int(minutes or 0))
    return NamedZone(figure + 1, dt.timezone(offset if is_ahead else -offset))


def _zone(key: str) -> dt.tzinfo | None:
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(key)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError):
        return None


@cache
def _cities() -> dict[tuple[str, ...], str]:
    import zoneinfo

    keys = sorted(key for key in zoneinfo.available_timezones() if "/" in key and not key.startswith("Etc/"))
    return {words_of(key.rpartition("/")[2]): key for key in keys}


def minutes_later(moment: dt.datetime, minutes: int) -> dt.datetime:
    """On the same clock, once so many real minutes have passed."""
    return (moment.astimezone(dt.UTC) + dt.timedelta(minutes=minutes)).astimezone(moment.tzinfo)


def on_our_clock(day: dt.date, time: dt.time, zone: dt.tzinfo, now: dt.datetime) -> dt.datetime:
    return dt.datetime.combine(day, time, zone).astimezone(now.tzinfo)
