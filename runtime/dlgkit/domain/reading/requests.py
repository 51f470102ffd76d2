"""Split a line's spans into requests at each "and", and let each borrow what it leaves to the others."""

from collections.abc import Sequence

from dlgkit.domain.reading.spans import DEEDS, NOUNS, TARGETS, Span, any_has


def requests_in(spans: Sequence[Span]) -> list[list[Span]]:
    """There are two in "hall and porch lights off", and in "open the blind and dim the lamp"."""
    pieces = _pieces(spans)
    if len(pieces) < 2:
        return pieces
    return [_completed(pieces, at) for at in range(len(pieces))]


def _completed(pieces: Sequence[list[Span]], at: int) -> list[Span]:
    """A piece with the verb, the kind or the room that it leaves to its neighbours."""
    piece, last = pieces[at], pieces[-1]
    neighbours = [*reversed(pieces[:at]), *pieces[at + 1 :]]
    if not _acts(piece):  # "open the blind and the window"
        lender = next(filter(_acts, neighbours), [])
        piece = [span for span in lender if not span.has(*TARGETS, "in") or _acts([span])] + piece
    if any_has(piece, "room") and not any_has(piece, *NOUNS):  # "hall and porch lights"
        lender = next((other for other in neighbours if any_has(other, "room")), [])
        return piece + [span for span in lender if span.has("kind", "plural")]
    if any_has(piece, "kind", "plural") and not any_has(piece, "room", "name") and not _acts(last):
        return piece + [span for span in last if span.has("room")]  # "the lamp and the fan in the study"
    return piece


def _pieces(spans: Sequence[Span]) -> list[list[Span]]:
    """Words that hold no request stay with the piece beside them, as does all that follows "except"."""
    cut: list[list[Span]] = [[]]
    for span in spans:
        if span.has("and") and not any_has(cut[-1], "except"):
            cut.append([])
        cut[-1].append(span)
    pieces = cut[:1]
    for piece in cut[1:]:
        if _stands_alone(piece) and _stands_alone(pieces[-1]):
            pieces.append(piece)
        else:
            pieces[-1] += piece
    return pieces


def _stands_alone(piece: Sequence[Span]) -> bool:
    return _acts(piece) or any_has(piece, *NOUNS, "room", "part")


def _acts(piece: Sequence[Span]) -> bool:
    return any(
        span.has(*DEEDS, "number")
        and not span.has("fillers", "articles", "verbs", "to")
        and (span.opening or not span.has(*NOUNS))
        for span in piece
    )
