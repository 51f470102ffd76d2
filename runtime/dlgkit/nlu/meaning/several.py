"""Two requests in one line: "track 40417 and tell me your opening hours".

The line is cut at each link. A piece that surely asks for something new starts a request, and any other
belongs to the request before it. Each request is then understood alone, and so keeps its own values.
"""

from collections.abc import Callable
from itertools import pairwise

from attrs import evolve

from dlgkit.nlu.meaning.requests import Requests
from dlgkit.nlu.parse_state import MEDIUM
from dlgkit.nlu.understanding import DialogueContext, Understanding
from dlgkit.nlu.utterance import Utterance

Reader = Callable[[str, DialogueContext], Understanding]


def in_parts(
    utterance: Utterance, context: DialogueContext, requests: Requests, read: Reader
) -> Understanding | None:
    """The first request, with the others in its `then`. None if there are not several."""
    cuts = [utterance.tokens[at].start for at in requests.parts(utterance)]
    if not cuts:
        return None
    text, afresh = utterance.text, DialogueContext(context.now)
    starts: dict[str, int] = {}
    for start, end in pairwise([0, *cuts, len(text)]):
        if name := _surely_wanted(read(text[start:end], afresh)):
            starts.setdefault(name, start if starts else 0)
    if len(starts) < 2:
        return None

    first, *later = (
        read(text[start:end], afresh if start else context)
        for start, end in pairwise([*starts.values(), len(text)])
    )
    if list(map(_surely_wanted, (first, *later))) != list(starts):
        return None
    return evolve(first, then=tuple(_sharing(first, each) for each in later))


def _surely_wanted(heard: Understanding) -> str | None:
    return heard.tasks[0] if len(heard.tasks) == 1 and not heard.doubtful else None


def _sharing(first: Understanding, later: Understanding) -> Understanding:
    """ "Track 40417 and refund it" is about one order, though not surely."""
    shared = dict.fromkeys(first.values.keys() - later.values.keys(), MEDIUM)
    return evolve(later, values={**first.values, **later.values}, confidence={**shared, **later.confidence})
