"""Two requests in one line: "track 40417 and tell me your opening hours".

The line is cut at each link. A piece that surely asks for something new starts a request, and any other
belongs to the request before it. Each request is then understood alone, and so keeps its own values.
"""

from collections.abc import Callable, Collection
from itertools import pairwise
from typing import NamedTuple

from attrs import evolve

from dlgkit.nlu.meaning.requests import Requests
from dlgkit.nlu.meaning.scope import asks
from dlgkit.nlu.parse_state import MEDIUM
from dlgkit.nlu.understanding import DialogueContext, Understanding
from dlgkit.nlu.utterance import Utterance

Reader = Callable[[str, DialogueContext], Understanding]

_MOST_PARTS = 4
_LONGEST_TO_PART = 60


class _Piece(NamedTuple):
    span: range
    guessed: bool


def in_parts(
    utterance: Utterance, context: DialogueContext, requests: Requests, read: Reader
) -> Understanding | None:
    """The first request, with the others in its `then`. None if there are not several."""
    cuts = _links(utterance, requests)
    if not cuts:
        return None
    text, afresh = utterance.text, DialogueContext(context.now)
    pieces: dict[str, _Piece] = {}
    for first, stop in pairwise([0, *cuts, len(utterance)]):
        start = utterance.tokens[first].start
        heard = read(text[start : utterance.tokens[stop].start if stop < len(utterance) else None], afresh)
        if name := _surely_wanted(heard):
            pieces.setdefault(name, _Piece(range(first, stop), heard.guessed))
    wanted = [
        name
        for name, piece in pieces.items()
        if _stands_alone(utterance, piece, pieces.keys() - {name}, requests)
    ]
    if len(wanted) < 2:
        return None

    starts = [0, *(utterance.tokens[pieces[name].span.start].start for name in wanted[1:])]
    head, *later = (
        read(text[start:end], afresh if start else context) for start, end in pairwise([*starts, len(text)])
    )
    # The first is read in the dialogue's context, where it may turn out to be an answer.
    if [*head.tasks[:1], *map(_surely_wanted, later)] != wanted:
        return None
    return evolve(head, tasks=head.tasks[:1], doubtful=False, then=tuple(_sharing(head, it) for it in later))


def _links(utterance: Utterance, requests: Requests) -> list[int]:
    """Where a second request could start: at an "and" or after a question, inside no phrase or number."""
    if len(requests.intents) < 2 or len(utterance) > _LONGEST_TO_PART:
        return []
    links = [
        at
        for at in utterance.span[1:-1]
        if (utterance.starts("sequels", at) and not utterance.follows("sequels", at))
        or "?" in utterance.tokens[at].gap
    ]
    if not links or requests.phrases.verbatim(utterance):
        return []
    whole = [range(hit.positions[0] + 1, hit.positions[-1] + 1) for hit in requests.phrases.find(utterance)]
    whole += [range(number.start + 1, number.end) for number in utterance.numbers.values()]
    return [at for at in links if not any(at in span for span in whole)][: _MOST_PARTS - 1]


def _stands_alone(utterance: Utterance, piece: _Piece, others: Collection[str], requests: Requests) -> bool:
    """A guess does not if it is a scrap, or fits another request too: "I'm going away and need a flight"."""
    if not (piece.guessed and others):
        return True
    words = [at for at in piece.span if not (utterance.small[at] or at in utterance.figures)]
    if len(words) < 2 and not asks(utterance, piece.span):
        return False
    scores = requests.scores(utterance, piece.span)
    return all(scores[name] < 0 for name in others)


def _surely_wanted(heard: Understanding) -> str | None:
    return heard.tasks[0] if len(heard.tasks) == 1 and not heard.doubtful else None


def _sharing(first: Understanding, later: Understanding) -> Understanding:
    """ "Track 40417 and refund it" is about one order, though not surely."""
    shared = dict.fromkeys(first.values.keys() - later.values.keys(), MEDIUM)
    return evolve(later, values={**first.values, **later.values}, confidence={**shared, **later.confidence})
