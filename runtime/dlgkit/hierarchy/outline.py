"""A task's parts as a numbered tree, and the order among them that no policy can get round.

Places are numbered root first, in the order written, and a place's number is that of its node in the engine.
A subtask that is done in two places appears in both.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from attrs import Factory, define

from dlgkit.engine import codes as c
from dlgkit_dsl.diagnostics import Diagnostic, SpecError
from dlgkit_dsl.model import subtasks as m
from dlgkit_dsl.model.expressions import Expression, Template
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call, Query
from dlgkit_dsl.values import functions_in, slots_in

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


# What must come before what, and what a changed value undoes

COMMITTING = (c.GO_AHEAD, c.CALL, c.LOOK, c.SUGGEST, c.FINISH, c.STOP, c.HAND_OVER)
"""A `look` is among them since only its hook knows which values it takes."""


def feeding_queries(outline: Outline, offer: Place) -> list[Place]:
    """The queries whose rows an offer shows: the last one written before it, or else any."""
    table = outline.spec.offered_table(offer.part)
    if table is None:
        return []
    queries = [it for it in outline.places if isinstance(it.part, Query) and it.part.table == table]
    earlier = [query for query in queries if query.index < offer.index]
    certain = [query.index for query in earlier if query.part.when is None]
    return [query for query in earlier if query.index >= max(certain, default=0)] or queries


def locked_with(
    outline: Outline, given: Iterable[str], slots_for: Callable[[str], Iterable[str]]
) -> list[str]:
    """The slots that a call locks: those that it is given and, for a chosen row, those that found it.

    Changing one of those would empty the row. `slots_for` gives the slots that a table's hook takes.
    """
    spec, locked = outline.spec, list(given)
    for offer in outline.frames_for(tuple(locked)):
        for query in feeding_queries(outline, offer):
            assert isinstance(query.part, Query)
            hook = spec.tables[query.part.table].function
            finders = (*query.slots, *(slots_for(hook) if hook else ()))
            locked += [slot for slot in finders if not spec.slots[slot].secret]
    return [slot for slot in locked if slot in outline.slots]


def feeding_hooks(outline: Outline, place: Place) -> list[Place]:
    """The looks before a part whose results it reads; for a `set`, the calls too."""
    hooks = outline.of_kind(c.LOOK, c.CALL) if place.kind == c.SET else outline.looks
    if not hooks:
        return []
    read: list[object] = [place.part.when]
    match place.part:
        case m.SetSlot(value=value):
            read.append(value)
        case m.Confirm(text=text) | m.Say(text=text):
            read += text.pieces
        case m.Frame(slots=names):
            for slot in (outline.spec.slots[name] for name in names):
                read += [slot.when, *(piece for question in slot.asks for piece in question.pieces)]
            read += [it.condition for it in outline.spec.checks if set(names) & set(slots_in(it.condition))]
    functions = {name for it in read if isinstance(it, Expression) for name in functions_in(it)}
    return [it for it in hooks if it.index < place.index and it.function in functions]


def sources(outline: Outline, place: Place) -> list[Place]:
    """The frames, queries, looks and sets whose results a part uses."""
    slots = [outline.spec.slots[name] for name in place.slots]
    used = list(outline.condition_slots(place))
    if isinstance(place.part, m.SetSlot):
        return outline.frames_for([*used, *slots_in(place.part.value)]) + feeding_hooks(outline, place)
    if place.kind == c.FRAME:
        used += [name for slot in slots for question in slot.asks for name in question.slots]
    else:
        used += place.slots
    frames = outline.frames_for(used)

    deciders = outline.frames_for(name for slot in slots if slot.when for name in slots_in(slot.when))
    if place.kind == c.FRAME:
        # A frame is reopened if a later one makes a slot needed, so two frames may decide each other's.
        deciders = [frame for frame in deciders if frame.index < place.index]
    sets = [it for it in outline.sets if it.index < place.index and it.slots[0] in (*used, *place.slots)]
    return frames + deciders + sets + feeding_queries(outline, place) + feeding_hooks(outline, place)


def commits(outline: Outline, place: Place) -> bool:
    """Whether it must wait for all that is written before it, even in any order."""
    return any(it.kind in COMMITTING for it in outline.under(place))


def needs_of_children(outline: Outline, subtask: Place) -> dict[int, tuple[int, ...]]:
    """For each part of an `in any order` subtask, the siblings that it waits for."""
    owner = {place.index: child for child in subtask.children for place in outline.under(child)}
    needs: dict[int, set[int]] = {}
    last_commit: list[int] = []
    since: list[int] = []
    for child in subtask.children:
        inside = outline.under(child)
        used = (source.index for place in inside for source in sources(outline, place))
        waits = {owner[index].index for index in used if index in owner} - {child.index}
        needs[child.index] = waits
        if commits(outline, child):
            waits.update(last_commit, since)
            last_commit, since = [child.index], []
            continue
        since.append(child.index)
        if any(place.kind == c.SAY or place.part.when is not None for place in inside):
            waits.update(last_commit)  # it may speak of a call, or depend on its result
    return closed_over(needs, outline)


def closed_over(needs: dict[int, set[int]], outline: Outline) -> dict[int, tuple[int, ...]]:
    """A conditional part looks skipped until its own needs are met, so those are waited for too."""
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = [outline.places[index].part for index in reversed(error.args[1])]
        raise refusal(
            cycle[0].span,
            f"no action is left: {' waits for '.join(f'`{part.name}`' for part in cycle)}",
            "A part waits for the values that it uses, and a call for all that is written before it.",
        ) from None
    for index in order:
        for need in tuple(needs[index]):
            if outline.places[need].part.when is not None:
                needs[index] |= needs[need]
    return {index: tuple(sorted(waits)) for index, waits in needs.items()}


def looks_ahead(outline: Outline, place: Place) -> bool:
    """Whether its condition can turn true just because the dialogue goes on, with nothing corrected."""
    if place.part.when is None or place.parent is None or place.parent.subtask.any_order:
        return False
    if any(it.index < place.index and it.function in functions_in(place.part.when) for it in outline.looks):
        return False  # After a correction that look runs again, and may give another result.
    return all(frame.index >= place.index for frame in outline.frames_for(outline.condition_slots(place)))


def guards(outline: Outline) -> dict[int, int]:
    """Pair each `confirm` with the next call, and a call with the `confirm` that is its go-ahead."""
    pairs: dict[int, int] = {}
    waiting: list[int] = []
    adjacent = False
    for place in outline.places:
        if place.kind == c.GO_AHEAD:
            waiting.append(place.index)
            adjacent = True
        elif place.kind == c.FRAME:
            adjacent = adjacent and all(outline.spec.slots[slot].secret for slot in place.slots)
        elif isinstance(place.part, Call):
            pairs |= dict.fromkeys(waiting, place.index)
            if adjacent and not place.part.asks:
                pairs[place.index] = waiting[-1]
            waiting, adjacent = [], False
    return pairs


def dependents(outline: Outline) -> dict[str, tuple[int, ...]]:
    """For each slot, the queries, offers and go-aheads that a change to it undoes."""
    direct: dict[str, list[Place]] = {slot: [] for slot in outline.slots}
    for query in outline.of_kind(c.QUERY):
        for slot in query.slots:
            direct[slot].append(query)
    for offer in outline.of_kind(c.FRAME):
        for query in feeding_queries(outline, offer):
            for slot in query.slots:
                direct[slot].append(offer)
    for go_ahead in outline.of_kind(c.GO_AHEAD):
        for slot in go_ahead.slots:
            direct[slot].append(go_ahead)
    return {slot: with_knock_on(direct, slot) for slot in direct}


def with_knock_on(direct: dict[str, list[Place]], slot: str) -> tuple[int, ...]:
    """An emptied row is a change too."""
    undone = list(direct[slot])
    for place in undone:
        if place.kind == c.FRAME:
            undone += [it for it in direct[place.slots[0]] if it not in undone]
    return tuple(dict.fromkeys(place.index for place in undone))
