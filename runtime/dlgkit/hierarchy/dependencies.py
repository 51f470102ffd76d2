"""What each part of a task rests on: what it must wait for, and what a changed value undoes.

No policy can get round any of this, since it is compiled into the engine's nodes and slots.
"""

from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter

from dlgkit.engine import codes as c
from dlgkit.hierarchy.outline import Outline, Place, refusal
from dlgkit_dsl.model import subtasks as m
from dlgkit_dsl.model.expressions import Expression
from dlgkit_dsl.model.subtasks import Call, Query
from dlgkit_dsl.values import functions_in, slots_in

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


def is_sure_to_follow(place: Place, frame: Place) -> bool:
    """Whether no `when` can skip the place without skipping the frame too."""
    apart = [it for it in place.lineage() if not it.index <= frame.index < it.end]
    return all(it.part.when is None for it in apart)
