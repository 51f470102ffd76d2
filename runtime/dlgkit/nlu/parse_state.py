"""Stretches of a line that could be values, and the scene in which they are read."""

import enum
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from attrs import define, field

from dlgkit.nlu.cues import CueHit
from dlgkit.nlu.understanding import DialogueContext
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import Value

HIGH = 0.95
"""The words say exactly this."""
MEDIUM = 0.65
"""A convention, a synonym or a mended typo had a part in it."""
LOW = 0.35
"""A guess."""


class Needs(enum.IntEnum):
    """What it takes for words to count as a value. A bare "8" is a time only where one is expected."""

    NOTHING = 0
    INVITATION = 1
    """The slot was asked for, read back or cued."""
    CUE = 2


class SlotCandidate(NamedTuple):
    value: Value | None
    """None where the words are of the right kind but outside the slot's range."""
    confidence: float = HIGH
    needs: Needs = Needs.NOTHING


@define(eq=False)
class Entity:
    start: int
    end: int
    options: dict[str, SlotCandidate]
    """What the words would mean to each slot that could own them."""
    slot: str | None = None
    """The owner, once there is one."""
    cued: bool = False
    negated: bool = False
    sole: bool = field(default=False, kw_only=True)
    """No other type may have these words, as for the "5" of "5 to 8 August"."""

    @property
    def option(self) -> SlotCandidate:
        assert self.slot is not None
        return self.options[self.slot]


class ParseState:
    """A line, the situation that it was said in, and the slots that it may fill."""

    def __init__(
        self,
        utterance: Utterance,
        context: DialogueContext,
        slots: Mapping[str, Slot],
        hits: Iterable[CueHit],
    ) -> None:
        self.utterance = utterance
        self.context = context
        self.slots = slots
        self.known = {**context.held, **context.reading}
        self._by_type: dict[type, list[Slot]] = {}
        for slot in slots.values():
            self._by_type.setdefault(type(slot.type), []).append(slot)
        self.hits = [hit for hit in hits if hit.cue.slot in slots and not _inside_act(utterance, hit)]
        self.hits_from: dict[int, list[CueHit]] = defaultdict(list)
        self.hits_to: dict[int, list[CueHit]] = defaultdict(list)
        for hit in self.hits:
            self.hits_from[hit.start].append(hit)
            self.hits_to[hit.end].append(hit)
        self.in_cues = {at for hit in self.hits if not hit.cue.implied for at in (hit.start, hit.end - 1)}
        self.mention_at: dict[int, Entity] = {}
        self.taken: set[int] = set()
        """Positions that a value or a task's phrase has won."""
        self.hushed: set[int] = set()
        """Positions just after the name of a secret that was not asked for."""
        repairs = (act for act in utterance.acts if "corrections" in act.roles or "changes" in act.roles)
        self.first_correction = next((act.start for act in repairs), len(utterance))

    def slots_of(self, *types: type) -> list[Slot]:
        return [slot for kind in types for slot in self._by_type.get(kind, ())]

    def expects(self, slot: str) -> bool:
        return slot in self.context.asking or slot in self.context.reading

    def claim(self, entities: Iterable[Entity]) -> None:
        for entity in entities:
            self.mention_at.update(dict.fromkeys(range(entity.start, entity.end), entity))
            self.taken.update(range(entity.start, entity.end))

    def act_at(self, position: int) -> Act | None:
        """The act here, unless something else won its words: "Quit Lane" quits nothing."""
        return self.utterance.act(position, self.taken)

    def does(self, position: int, *roles: str) -> bool:
        act = self.utterance.act_at.get(position)
        return act is not None and not act.roles.isdisjoint(roles) and self.act_at(position) is not None

    def acts(self, *roles: str) -> list[Act]:
        return [
            act for act in self.utterance.acts if not act.roles.isdisjoint(roles) and self.act_at(act.start)
        ]

    def unexplained(self, span: Iterable[int]) -> list[int]:
        """The positions of words that are no value, cue, act or small word."""
        utterance = self.utterance
        return [
            position
            for position in span
            if not (utterance.small[position] or position in self.taken or position in utterance.act_at)
            and position not in self.in_cues
        ]


def _inside_act(utterance: Utterance, hit: CueHit) -> bool:
    """Neither the "of" in "instead of", nor the "to" in "want to", is a cue."""
    act = utterance.act_at.get(hit.start)
    inside = act is not None and act.start < hit.start and hit.end <= act.end
    return hit.light and (inside or utterance.follows("infinitives", hit.end))


def without_overlaps(utterance: Utterance, entities: Sequence[Entity]) -> list[Entity]:
    """Each word goes to the longest mention that wants it. Mentions of the same words become one."""
    by_span: dict[tuple[int, int], Entity] = {}
    for entity in entities:
        first = by_span.setdefault((entity.start, entity.end), entity)
        if not first.sole:
            first.options = entity.options | first.options

    def rank(entity: Entity) -> tuple[int, float, int]:
        surest = max(option.confidence for option in entity.options.values())
        return entity.end - entity.start, surest, len(utterance.source(entity.start, entity.end))

    taken: set[int] = set()
    kept = []
    for entity in sorted(by_span.values(), key=rank, reverse=True):
        if taken.isdisjoint(span := range(entity.start, entity.end)):
            taken.update(span)
            kept.append(entity)
    return sorted(kept, key=lambda entity: entity.start)
