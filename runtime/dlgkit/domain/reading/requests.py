"""Split a line's spans into requests, and let each borrow what it leaves to the others.

A request is cut off at "and", and at a pause between two orders or between the items of a list. Its
exception always comes last, wherever it was said, and holds for every request that shares its verb.
"""

import itertools
from collections.abc import Sequence

from attrs import evolve

from dlgkit.domain.reading.spans import DEEDS, NOUNS, TARGETS, Span, any_has, begins_an_order

Piece = list[Span]


def requests_in(spans: Sequence[Span]) -> list[Piece]:
    """There are two in "hall and porch lights off", and in "open the blind, dim the lamp"."""
    pieces = _pieces(_with_exception_last(spans))
    if len(pieces) < 2:
        return pieces
    mains, exceptions = zip(*map(_split_at_exception, pieces), strict=True)
    requests: list[Piece] = []
    exception: Piece = []
    for at in reversed(range(len(pieces))):
        shares_a_verb = not all(map(_acts, mains[at : at + 2]))
        exception = exceptions[at] or (exception if shares_a_verb else [])
        requests.insert(0, _completed(mains, at) + exception)
    return requests


def _completed(pieces: Sequence[Piece], at: int) -> Piece:
    """A piece with the verb, the kind or the room that it leaves to its neighbours."""
    piece, last = pieces[at], pieces[-1]
    neighbours = [*reversed(pieces[:at]), *pieces[at + 1 :]]
    if not _acts(piece):  # "open the blind and the window"
        lender = next(filter(_acts, neighbours), [])
        piece = [span for span in lender if not span.has(*TARGETS, "in") or _acts([span])] + piece
    if any_has(piece, "room") and not any_has(piece, *NOUNS):  # "hall and porch lights"
        placed = [other for other in neighbours if any_has(other, "room") and any_has(other, *NOUNS)]
        return piece + [span for lender in placed[:1] for span in lender if span.has("kind", "plural")]
    if any_has(piece, "kind", "plural") and not any_has(piece, "room", "name") and not _acts(last):
        return piece + [span for span in last if span.has("room")]  # "the lamp and the fan in the study"
    return piece


# Exceptions


def _with_exception_last(spans: Sequence[Span]) -> Piece:
    """ "Except the hall, turn the lights off" is read the other way round."""
    before, exception = _split_at_exception(spans)
    if any_has(before, *TARGETS, "all") or _acts(before):
        return list(spans)
    for at, span in enumerate(exception):
        if any_has(exception[:at], *TARGETS) and (span.paused or span.has("task", "verbs")):
            return [*before, *exception[at:], *exception[:at]]
    return list(spans)


def _split_at_exception(spans: Sequence[Span]) -> tuple[Piece, Piece]:
    start = next((at for at, span in enumerate(spans) if span.has("except")), len(spans))
    return list(spans[:start]), list(spans[start:])


def _as_an_exception(piece: Piece) -> Piece | None:
    """The "and leave the lamp" of "turn off the lights and leave the lamp"."""
    if _acts(piece) or not any_has(piece, "keep"):
        return None
    return [evolve(span, senses={"except": {}}) if span.has("keep") else span for span in piece]


# Cutting


def _pieces(spans: Piece) -> list[Piece]:
    """Words that hold no request stay with the piece before them, as does a list of exceptions."""
    stretches: list[Piece] = [[]]
    for at, span in enumerate(spans):
        if at and (span.has("and") or span.paused):
            stretches.append([])
        stretches[-1].append(span)

    if len(stretches) > 1 and any_has(stretches[0], "keep") and _is_an_order(stretches[1]):
        stretches.append(stretches.pop(0))  # "leave the lamp on and turn off the lights"

    pieces = stretches[:1]
    for at, stretch in enumerate(stretches[1:], start=1):
        if exception := _as_an_exception(stretch):
            pieces[-1] += exception
        elif _is_another_request(pieces[-1], stretch, stretches[at + 1 :]):
            pieces.append(stretch)
        else:
            pieces[-1] += stretch
    return pieces


def _is_another_request(piece: Piece, stretch: Piece, rest: Sequence[Piece]) -> bool:
    """Whether a stretch that begins with "and" or a pause is apart from the piece before it."""
    if any_has(piece, "except"):
        return _is_an_order(stretch) and _acts(_split_at_exception(piece)[0])
    if stretch[0].has("and"):
        asides = itertools.takewhile(lambda later: not later[0].has("and"), rest)
        return _stands_alone(piece) and any(map(_stands_alone, [stretch, *asides]))
    if _acts(stretch):
        is_plain = not any_has([*piece, *stretch], "is", "questions", "negations", "meant", "it", "or")
        return is_plain and _is_whole(piece) and _is_whole(stretch)
    return _continues_a_list(piece, stretch, rest)


def _continues_a_list(piece: Piece, item: Piece, rest: Sequence[Piece]) -> bool:
    """ "The fan, the lamp and the radio" is a list, but "the lamp, the hall one" is not."""
    last = next((stretch for stretch in rest if stretch[0].has("and")), None)
    if last is None or any(map(begins_an_order, last)) or any_has(item, "except"):
        return False
    return any(any_has(piece, *sort) and any_has(item, *sort) for sort in (NOUNS, ["room"]))


def _stands_alone(piece: Sequence[Span]) -> bool:
    return _acts(piece) or any_has(piece, *NOUNS, "room", "part")


def _is_an_order(piece: Sequence[Span]) -> bool:
    return any(map(begins_an_order, piece)) and _is_whole(piece)


def _is_whole(piece: Sequence[Span]) -> bool:
    """It says both what to do and to what."""
    return _acts(piece) and any(span.has(*NOUNS) and not _acts([span]) for span in piece)


def _acts(piece: Sequence[Span]) -> bool:
    return any(
        span.has(*DEEDS, "number")
        and not span.has("fillers", "articles", "verbs", "to")
        and (span.opening or not span.has(*NOUNS))
        for span in piece
    )
