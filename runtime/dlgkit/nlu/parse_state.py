"""Entities, which are stretches of an utterance that could be values, and the state of reading one utterance.

An entity never changes. Each stage returns new ones, and `ParseState.claim` records the latest.
"""

import enum
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve, field, frozen

from dlgkit.nlu.cues import CueHit
from dlgkit.nlu.lexicon import ActList
from dlgkit.nlu.understanding import DialogueContext
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import NumberType, SlotType, Value

HIGH = 0.95
"""The words say exactly this."""
MEDIUM = 0.65
"""A convention, a synonym or a mended typo had a part in it."""
LOW = 0.35
"""A guess."""

_REPAIRS: tuple[ActList, ...] = ("corrections", "changes")


class Needs(enum.IntEnum):
    """What it takes for words to count as a value. A bare "8" is a time only where one is expected."""

    NOTHING = 0
    INVITATION = 1
    """The slot was asked for, read back or cued."""
    CUE = 2


class SlotCandidate(NamedTuple):
    """What an entity's words would mean to one slot."""

    value: Value | None
    """None where the words are of the right kind but outside the slot's range."""
    confidence: float = HIGH
    needs: Needs = Needs.NOTHING
    fault: str = ""
    """Why there is no value, where its type can say more than its limits. Only its handler reads this."""

    def at_most(self, confidence: float) -> "SlotCandidate":
        return self._replace(confidence=confidence) if self.confidence > confidence else self


@frozen(eq=False, slots=False)
class Entity:
    start: int
    end: int
    options: Mapping[str, SlotCandidate]
    """The slots that could own the words. Slot assignment leaves one, or those that the user must settle."""
    sole: bool = field(default=False, kw_only=True)
    """No other type may have these words, as for the "5" of "5 to 8 August"."""
    rivals: Sequence[str] = field(default=(), kw_only=True)
    """The values of one list that the words fit equally, as a typo of two names does."""
    negated: bool = field(default=False, kw_only=True)
    cued: bool = field(default=False, kw_only=True)
    """A cue gave it to its slot."""
    in_remark: bool = field(default=False, kw_only=True)
    """It may be only mentioned, so the user is asked before it replaces a value."""
    unread: str = field(default="", kw_only=True)
    """The words that it is only a part of, such as "half of 80". With any, it gives no value."""

    @property
    def span(self) -> range:
        return range(self.start, self.end)

    @property
    def slot(self) -> str | None:
        """The owner, once just one slot is left."""
        return next(iter(self.options)) if len(self.options) == 1 else None

    @property
    def option(self) -> SlotCandidate:
        """What the words mean to their owner."""
        (only,) = self.options.values()
        return only

    def at_most(self, confidence: float) -> "Entity":
        return evolve(self, options={slot: each.at_most(confidence) for slot, each in self.options.items()})


class OpenSlots(dict[str, Slot]):
    """The slots that an utterance may fill, as declared. The turns of a task share one."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        super().__init__((slot.name, slot) for slot in slots)
        self.by_type: dict[type, list[Slot]] = {}
        for slot in slots:
            self.by_type.setdefault(type(slot.type), []).append(slot)
        self.switches = {slot.name for slot in slots if slot.type.yes_no}
        self.listed = {slot.name for slot in slots if slot.type.choices}
        self.numbers = {slot.name for slot in slots if isinstance(slot.type, NumberType)}


class ParseState:
    """An utterance, its context, the slots that it may fill, and which of its words are accounted for."""

    def __init__(
        self,
        utterance: Utterance,
        context: DialogueContext,
        slots: OpenSlots,
        hits: Iterable[CueHit],
    ) -> None:
        self.utterance = utterance
        self.context = context
        self.slots = slots
        self.known = {**context.held, **context.reading}

        self.hits: list[CueHit] = []
        self.hits_from: dict[int, list[CueHit]] = defaultdict(list)
        self.hits_to: dict[int, list[CueHit]] = defaultdict(list)
        self.in_cues: set[int] = set()
        self.cued_slots: set[str] = set()
        for hit in hits:
            if hit.cue.slot in slots:
                self.hits.append(hit)
                self.cued_slots.add(hit.cue.slot)
                self.hits_from[hit.start].append(hit)
                self.hits_to[hit.end].append(hit)
                if not hit.cue.implied:
                    self.in_cues.update((hit.start, hit.end - 1))

        self.entity_at: dict[int, Entity] = {}
        self.taken: set[int] = set()
        """Positions that a value or a task's phrase has won."""
        self.hushed: set[int] = set()
        """Positions just after the name of a secret that was not asked for."""
        self._roles = utterance.act_roles
        self.first_correction = len(utterance.tokens)
        """Where the first "actually" or "change" is, or the end if there is none."""
        if not self._roles.isdisjoint(_REPAIRS):
            self.first_correction = next(act.start for act in utterance.acts if act.among(*_REPAIRS))

    # Slots

    def slots_of(self, *types: type) -> list[Slot]:
        slots: list[Slot] = []
        for kind in types:
            slots += self.slots.by_type.get(kind, ())
        return slots

    def types_of(self, entity: Entity) -> list[SlotType]:
        return [self.slots[slot].type for slot in entity.options]

    def expects(self, slot: str) -> bool:
        return slot in self.context.asking or slot in self.context.reading

    def is_asked(self, slot: str) -> bool:
        """Whether the bot asked for the slot, or asked if some words were meant for it."""
        settling = self.context.settling
        unsettled = settling is not None and any(slot == name for name, _ in settling.options)
        return unsettled or slot in self.context.asking

    def holds(self, slot: str, entity: Entity) -> bool:
        """Whether the slot already has the entity's value."""
        known, value = self.known.get(slot), entity.options[slot].value
        if value is None:
            return False
        return value in known if isinstance(known, list) else value == known

    def is_stray_number(self, entity: Entity) -> bool:
        """One that was neither asked for nor cued."""
        is_number = self.slots.numbers.issuperset(entity.options)
        return is_number and not (entity.cued or any(map(self.expects, entity.options)))

    # Words

    @property
    def repairs(self) -> bool:
        """Whether the utterance has a word of correction."""
        return self.first_correction < len(self.utterance)

    def only_corrects(self, positions: Collection[int]) -> bool:
        """Whether the line is a correction that gives just these words: "no, July", "pm, not am"."""
        utterance = self.utterance
        if not (positions and self.acts("no", "corrections", "changes", "negations")):
            return False
        is_grammar = any(
            utterance.follows("subjects", at) or utterance.starts("subjects", at + 1) for at in positions
        )
        return not is_grammar and all(at in positions for at in self.unexplained(utterance.span))

    def claim(self, entities: Iterable[Entity]) -> None:
        for entity in entities:
            for position in range(entity.start, entity.end):
                self.entity_at[position] = entity
                self.taken.add(position)

    def act_at(self, position: int) -> Act | None:
        """The act here, unless something else won its words."""
        return self.utterance.act(position, self.taken)

    def does(self, position: int, *roles: ActList) -> bool:
        act = self.act_at(position) if position in self.utterance.act_at else None
        return act is not None and act.among(*roles)

    def has_any_act(self, *roles: ActList) -> bool:
        """A quick test, which also counts an act whose words something else won."""
        return not self._roles.isdisjoint(roles)

    def acts(self, *roles: ActList) -> list[Act]:
        if self._roles.isdisjoint(roles):
            return []
        return [act for act in self.utterance.acts if act.among(*roles) and self.act_at(act.start)]

    def firm_yeses(self) -> list[Act]:
        """Such as "yes" and "go ahead". An "OK" may only acknowledge."""
        return [act for act in self.acts("yes") if not act.among("approvals")]

    def has_act(self, span: Iterable[int], *roles: ActList) -> bool:
        return any(self.does(position, *roles) for position in span)

    def has_entity(self, span: Iterable[int]) -> bool:
        return not self.entity_at.keys().isdisjoint(span)

    def unexplained(self, span: Iterable[int]) -> list[int]:
        """The positions of words that are no value, cue, act or small word."""
        unexplained = self.utterance.unexplained(span, self.taken)
        return [at for at in unexplained if at not in self.in_cues] if self.in_cues else unexplained

    def is_loose(self, start: int, end: int) -> bool:
        """Whether these words are in no value, task's phrase or cue that the author wrote."""
        hits = (*self.hits_to.get(end, ()), *self.hits_from.get(start, ()))
        is_cue = any(hit.start <= start and end <= hit.end and hit.cue.kind != "hint" for hit in hits)
        return not is_cue and self.taken.isdisjoint(range(start, end))

    def is_loose_figure(self, position: int) -> bool:
        """A word such as "may" has other uses, which "next year" has not."""
        utterance = self.utterance
        if position not in utterance.figures or not self.is_loose(position, position + 1):
            return False
        return bool(utterance.unexplained([position])) or utterance.starts("relative_years", position)
