"""A task's parts as a numbered tree, with their names and what the spec says of them.

Places are numbered root first, in the order written, and a place's number is that of its node in the engine.
A subtask that is done in two places appears in both.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from attrs import Factory, define

from dlgkit.engine import codes as c
from dlgkit_dsl.diagnostics import Diagnostic, SpecError
from dlgkit_dsl.model import subtasks as m
from dlgkit_dsl.model.expressions import Template
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.values import slots_in

KINDS: dict[type, int] = {
    m.Frame: c.FRAME,
    m.Do: c.SUBTASK,
    m.Confirm: c.GO_AHEAD,
    m.Say: c.SAY,
    m.Query: c.QUERY,
    m.Call: c.CALL,
    m.Suggest: c.SUGGEST,
    m.Stop: c.STOP,
    m.Look: c.LOOK,
    m.SetSlot: c.SET,
    m.Finish: c.FINISH,
    m.HandOver: c.HAND_OVER,
}


def refusal(span: Span, problem: str, hint: str = "") -> SpecError:
    return SpecError([Diagnostic(span, f"{problem[0].upper()}{problem[1:]}.", hint)])


@define(eq=False, repr=False)
class Place:
    index: int
    part: m.Part
    parent: "Place | None"
    subtask: m.Subtask
    """The one that it does, or else the one that it is written in."""
    path: str
    kind: int
    end: int = 0
    children: list["Place"] = Factory(list)

    @property
    def name(self) -> str:
        """What its SMDP is called."""
        return self.subtask.name if self.kind == c.SUBTASK else f"{self.subtask.name}.{self.part.name}"

    @property
    def tuning(self) -> m.Tuning:
        return self.part.tuning if isinstance(self.part, m.Frame) else self.subtask.tuning

    @property
    def styles(self) -> tuple[str, ...]:
        return self.part.styles if isinstance(self.part, m.Frame) else ("plain",)

    @property
    def slots(self) -> tuple[str, ...]:
        """Those that it collects, filters by, says or sets."""
        match self.part:
            case m.Frame(slots=slots) | m.Query(by=slots):
                return slots
            case m.Confirm(text=Template(slots=slots)) | m.Say(text=Template(slots=slots)):
                return slots
            case m.SetSlot(slot=slot):
                return (slot,)
        return ()

    @property
    def function(self) -> str | None:
        return self.part.function if isinstance(self.part, m.Call | m.Look) else None

    def lineage(self) -> Iterator["Place"]:
        """Itself, then its ancestors."""
        place: Place | None = self
        while place is not None:
            yield place
            place = place.parent


class Outline:
    def __init__(self, spec: Spec, task: str, trusts_offers: bool = True) -> None:
        self.spec = spec
        self._trusts_offers = trusts_offers
        self.places: list[Place] = []
        root = spec.subtasks[task]
        self._add(m.Do(task, name=task, span=root.span), None, root)
        self.frames_of: dict[str, list[Place]] = {}
        for frame in self.of_kind(c.FRAME):
            for slot in frame.slots:
                self.frames_of.setdefault(slot, []).append(frame)
        used = [slot for place in self.places for slot in place.slots]
        self.slots = {slot: index for index, slot in enumerate(dict.fromkeys([*self.frames_of, *used]))}
        tables = dict.fromkeys(place.part.table for place in self.places if isinstance(place.part, m.Query))
        self.tables = {table: index for index, table in enumerate(tables)}
        self.looks, self.sets = self.of_kind(c.LOOK), self.of_kind(c.SET)
        self.styles = {style: index for index, style in enumerate(self._styles_used())}

    def _add(self, part: m.Part, parent: Place | None, subtask: m.Subtask) -> Place:
        if isinstance(part, m.Do):
            subtask = self.spec.subtasks[part.subtask]
        path = f"{parent.path}/{part.name}" if parent else part.name
        place = Place(len(self.places), part, parent, subtask, path, KINDS[type(part)])
        self.places.append(place)
        if place.kind == c.SUBTASK:
            place.children = [self._add(child, place, subtask) for child in subtask.parts]
        place.end = len(self.places)
        return place

    def _styles_used(self) -> dict[str, None]:
        return dict.fromkeys(style for place in self.places for style in place.styles)

    def of_kind(self, *kinds: int) -> list[Place]:
        return [place for place in self.places if place.kind in kinds]

    def frames_for(self, slots: Iterable[str]) -> list[Place]:
        """Those that collect any of these slots."""
        return [frame for slot in slots for frame in self.frames_of.get(slot, ())]

    def under(self, place: Place) -> list[Place]:
        """Itself and its descendants."""
        return self.places[place.index : place.end]

    @cached_property
    def _by_name(self) -> dict[str, list[Place]]:
        named: dict[str, list[Place]] = {}
        for place in self.places:
            for name in {place.part.name, place.name}:
                named.setdefault(name, []).append(place)
        return named

    def nearest(self, name: str, place: Place) -> Place | None:
        """The part or subtask that a name means when it is written at this place."""
        named = self._by_name.get(name, [])
        inside = (it for scope in place.lineage() for it in named if scope.index <= it.index < scope.end)
        return next(inside, None)

    def is_left_to_an_offer(self, place: Place) -> bool:
        """Whether a frame can count on an offer to show up a wrong value.

        Not under the author's own rewards, which may put no price on the repair.
        """
        has_rewards = self.spec.rewards or any(it.tuning.rewards for it in place.lineage())
        return (
            self._trusts_offers
            and isinstance(place.part, m.Frame)
            and place.part.searched
            and not has_rewards
        )

    def may_accept(self, place: Place) -> bool:
        return isinstance(place.part, m.Frame) and (
            place.part.until_filled or self.is_left_to_an_offer(place)
        )

    def condition_slots(self, place: Place) -> tuple[str, ...]:
        return () if place.part.when is None else slots_in(place.part.when)
