"""Split a line at "and" into requests, each of which borrows what it leaves unsaid."""

from collections.abc import Sequence

from dlgkit.domain.reading.clauses import DEEDS, TARGETS
from dlgkit.domain.reading.spans import NOUNS, Span


def requests_in(spans: Sequence[Span]) -> list[list[Span]]:
    """There are two in "hall and porch lights off", and in "open the blind and dim the lamp"."""
    pieces = _pieces(spans)
    if len(pieces) < 2:
        return pieces
    whole = []
    for at, piece in enumerate(pieces):
        neighbours = [*reversed(pieces[:at]), *pieces[at + 1 :]]
        if not _acts(piece):
            lender = next(filter(_acts, neighbours), [])
            piece = [*(span for span in lender if not span.has(*TARGETS, "in") or _acts([span])), *piece]
        if _has(piece, "room") and not _has(piece, *NOUNS):
            lender = next((other for other in neighbours if _has(other, "room")), [])
            piece = [*piece, *(span for span in lender if span.has("kind", "plural"))]
        elif _has(piece, "kind", "plural") and not _has(piece, "room", "name") and not _acts(pieces[-1]):
            piece = [*piece, *(span for span in pieces[-1] if span.has("room"))]
        whole.append(piece)
    return whole


def _pieces(spans: Sequence[Span]) -> list[list[Span]]:
    """Words that hold no request stay with the piece beside them, as does all that follows "except"."""
    cut: list[list[Span]] = [[]]
    for span in spans:
        if span.has("and") and not _has(cut[-1], "except"):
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
    return _acts(piece) or _has(piece, *NOUNS, "room", "part")


def _acts(piece: Sequence[Span]) -> bool:
    return any(
        span.has(*DEEDS, "number")
        and not span.has("fillers", "articles", "verbs", "to")
        and (span.opening or not span.has(*NOUNS))
        for span in piece
    )


def _has(piece: Sequence[Span], *senses: str) -> bool:
    return any(span.has(*senses) for span in piece)
