"""Second thoughts within a line: "the lamp, no wait, the fan" and "unlock the door, never mind".

What follows the speaker's interruption takes the place of what it is like: a device of the device, a
number of the number, a deed of the deed. If nothing follows, the request is withdrawn.
"""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import evolve

from dlgkit.domain.reading.spans import DEEDS, NOUNS, TARGETS, Span, any_has
from dlgkit.domain.reading.vocabulary import SCALES
from dlgkit.nlu.lexicon import ActList
from dlgkit.nlu.utterance import Act, Utterance

_WITHDRAWING: tuple[ActList, ...] = ("cancel", "no", "wait")
_AMOUNTS = ("number", "unit", *SCALES)


class Repaired(NamedTuple):
    spans: Sequence[Span]
    """None are left of a request that was withdrawn."""
    is_changed: bool = False
    is_unclear: bool = False
    """The correction may be meant for another part of the line."""


def repaired(utterance: Utterance, spans: Sequence[Span]) -> Repaired:
    for at, span in enumerate(spans):
        acts = _interruption(utterance, span.start) if at else []
        if not acts or not any(map(_has_content, spans[:at])):
            continue
        said = spans[:at]
        within = [other for other in spans[at:] if other.start < acts[-1].end]
        rest = [evolve(other, negated=False) for other in spans[at + len(within) :]]
        if not _interrupts(acts, said, within, rest):
            continue
        if not any(map(_has_content, rest)):
            if any(act.among(*_WITHDRAWING) for act in acts) and all(other.senses for other in rest):
                return Repaired([], is_changed=True)
        elif not any(other.has("and", "too", "negations") for other in rest[:1]):
            start = max((at for at, other in enumerate(said) if other.has("and")), default=0)
            again = repaired(utterance, [*said[:start], *_kept(said[start:], rest), *rest])
            loses_kind = any_has(said, *NOUNS) and not any_has(again.spans, *NOUNS)
            return Repaired(again.spans, True, again.is_unclear or start > 0 or loses_kind)
    return Repaired(spans)


def without_reason(spans: Sequence[Span]) -> Sequence[Span]:
    """A closing "so I can read" does not bear on the order, unless it may hold a condition or a new one."""
    start = next((at for at, span in enumerate(spans) if span.has("reasons")), 0)
    reason = spans[start + 1 :]
    may_say_more = any_has(reason, "later", "negations", "except", "and") or any(it.paused for it in reason)
    return spans[:start] if any_has(spans[:start], *DEEDS) and not may_say_more else spans


def _interruption(utterance: Utterance, position: int) -> list[Act]:
    acts = []
    while (
        (act := utterance.act(position)) and act.start == position and act.among(*_WITHDRAWING, "corrections")
    ):
        acts.append(act)
        position = act.end
    return acts


def _interrupts(acts: list[Act], said: Sequence[Span], within: list[Span], rest: list[Span]) -> bool:
    """These words have other uses: "music, stop", "make it blue", "rather bright", "no dimming"."""
    first, stands_apart = within[0], not rest or rest[0].paused
    if within[-1].end > acts[-1].end or first.has(*TARGETS):
        return False
    has_a_deed = any_has(within, *DEEDS, "verbs", "hint") and not any_has(within, "negations", "subjects")
    if len(acts) == 1 and has_a_deed:
        return first.paused and stands_apart and any_has(said, *DEEDS, "verbs")
    if acts[-1].among("negations"):
        return stands_apart and (first.paused or not acts[0].among("negations") or len(acts) > 1)
    if acts[-1].among("removals"):
        return stands_apart or rest[0].has("articles", "number")
    return first.paused or acts[-1].end - first.start > 1 or not first.has("fillers")


def _kept(said: Sequence[Span], rest: Sequence[Span]) -> list[Span]:
    """What the correction leaves standing of the words before it."""
    replaced: list[str] = []
    if any_has(rest, *NOUNS):
        replaced += [*TARGETS, "all"]
    elif any_has(rest, "room", "part"):
        replaced += ["room", "part", "name", "thing"]
    if any(span.has(*DEEDS) and not span.has(*TARGETS, "in", "fillers") for span in rest):
        replaced += [*DEEDS, *_AMOUNTS, "state", "hint"]
    elif any(span.has("number") and not span.has("fillers", "articles") for span in rest):
        replaced += [*_AMOUNTS, "level"]
    kept = [span for span in said if not span.has(*replaced) or _still_serves(span, replaced)]
    while kept and kept[-1].has("articles", "in") and not kept[-1].has(*DEEDS, "to"):
        kept.pop()
    return kept


def _still_serves(span: Span, replaced: list[str]) -> bool:
    """In another of its senses: "lock" as the verb, or a name such as "lamp" as the kind."""
    is_verb = span.opening and span.has("task", "verbs") and "task" not in replaced
    return is_verb or (span.has("kind", "plural") and span.has("name") and "kind" not in replaced)


def _has_content(span: Span) -> bool:
    return span.has(*TARGETS, *DEEDS, "number") and not span.has("fillers", "articles")
