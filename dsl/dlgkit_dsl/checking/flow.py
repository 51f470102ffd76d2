"""How subtasks fit together: which start a conversation, what each part needs, and where consent is asked.

`find_roots` comes first, and proves that `do` makes a tree of bounded size. The rest walks each task of
that tree in the order written, as a list of `Visit`s.

- A `call` asks for a go-ahead of its own, unless it is written `without asking`, or a `confirm` that is
  sure to have run stands just before it. Between the two may come only a `look`, or secrets collected.
- A frame may stop at `filled`, short of `confirmed`, only if a later go-ahead or offer says its slots.
- A subtask may be done from several places, so each saving holds only if it holds at all of them.

Parts that say the same are equal, so they are told apart here by `id`.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from attrs import evolve

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Label, Problems, one_of
from dlgkit_dsl.model.expressions import Expression, HookResult, Logic, Observable, SlotValue
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call, Confirm, Do, Frame, Look, Part, Query, Say, SetSlot, Subtask
from dlgkit_dsl.values import slots_in, walk

Subtasks = Mapping[str, Subtask]


class Visit(NamedTuple):
    """A part as one task reaches it."""

    part: Part
    subtask: Subtask
    through: tuple[tuple[Subtask, Do], ...]
    """The `do` parts that lead to it, each with its subtask."""

    @property
    def way(self) -> list[tuple[Subtask, Part]]:
        """From the task's root down to the part itself."""
        return [*self.through, (self.subtask, self.part)]


def visits(subtasks: Subtasks, name: str, through: tuple[tuple[Subtask, Do], ...] = ()) -> Iterator[Visit]:
    """All the parts under a subtask but `do`, in the order written."""
    subtask = subtasks[name]
    for part in subtask.parts:
        if isinstance(part, Do):
            yield from visits(subtasks, part.subtask, (*through, (subtask, part)))
        else:
            yield Visit(part, subtask, through)


def find_roots(spec: Spec, at: Span, problems: Problems) -> tuple[tuple[str, ...], str | None]:
    """The subtasks that a conversation can start, and the main one if there are no tasks to ask for."""
    subtasks = spec.subtasks
    for subtask in subtasks.values():
        if not subtask.parts:
            hint = "Indent a part under it, such as `collect`, `say` or `do`."
            problems.error(subtask.span, f"The subtask `{subtask.name}` has no parts.", hint)
    children = {part.subtask for each in subtasks.values() for part in each.parts if isinstance(part, Do)}
    if not children.issubset(subtasks) or (sizes := _sizes(subtasks, problems)) is None:
        return (), None
    _only_one("gave_up", [each for each in subtasks.values() if each.on_gave_up], problems)
    _only_one("not_understood", [each for each in subtasks.values() if each.on_not_understood], problems)
    tasks = {name: each for name, each in subtasks.items() if each.is_task}
    candidates = [each for name, each in subtasks.items() if name not in children and name not in tasks]
    asks = any(each.triggers for each in subtasks.values()) or (spec.faqs and not candidates)
    main = None if asks else _main(candidates, at, problems)
    roots = (main, *tasks) if main else tuple(tasks)
    if sum(sizes[root] for root in roots) > limits.PARTS:
        hint = "A subtask's parts count each time that it is done."
        problems.error(at, f"This dialogue has more parts than the limit of {limits.PARTS:,}.", hint)
    return roots, main


def _only_one(event: str, subtasks: Sequence[Subtask], problems: Problems) -> None:
    for other in subtasks[1:]:
        label = Label(subtasks[0].span, "this one has it too")
        problems.error(other.span, f"Only one subtask can have `on {event}`.", "Remove one.", label)


def _main(mains: Sequence[Subtask], at: Span, problems: Problems) -> str | None:
    if not mains:
        hint = "Add a `subtask`, with a part such as `collect` or `say` indented under it."
        problems.error(at, "This dialogue has nothing to do.", hint)
    for other in mains[1:]:
        message = f"Both `{mains[0].name}` and `{other.name}` could start the conversation."
        hint = 'Have one `do` the other, or make each a task with `on "PHRASE"`.'
        problems.error(other.span, message, hint, Label(mains[0].span, "the other"))
    return mains[0].name if mains else None


def _sizes(subtasks: Subtasks, problems: Problems) -> dict[str, int] | None:
    """How many parts each subtask has, with its descendants'. None if they loop or nest too deep."""
    dos = {name: [part for part in each.parts if isinstance(part, Do)] for name, each in subtasks.items()}
    children = {name: [part.subtask for part in parts] for name, parts in dos.items()}
    try:
        order = list(TopologicalSorter(children).static_order())
    except CycleError as error:
        *loop, first = reversed(error.args[1])
        way = f", by way of {one_of((f'`{name}`' for name in loop[1:]), 'and')}" if loop[1:] else ""
        hint = "Subtasks form a tree. To repeat something, make it a task that the user can ask for again."
        closing = next(part for part in dos[loop[-1]] if part.subtask == first)
        problems.error(closing.span, f"The subtask `{first}` does itself{way}.", hint)
        return None
    depths: dict[str, int] = {}
    sizes: dict[str, int] = {}
    for name in order:
        depths[name] = 1 + max((depths[child] for child in children[name]), default=0)
        sizes[name] = len(subtasks[name].parts) + sum(sizes[child] for child in children[name])
        if depths[name] > limits.NESTING:
            message = f"Subtasks nest deeper under `{name}` than the limit of {limits.NESTING}."
            problems.error(subtasks[name].span, message)
            return None
    return sizes


Need = tuple[str, str]
"""The keyword of the part that would give it, and the slot, table or function."""


def with_implied_queries(spec: Spec) -> dict[str, Subtask]:
    """An offer from a table that nothing queries shows all of its rows."""
    queried = {
        part.table for each in spec.subtasks.values() for part in each.parts if isinstance(part, Query)
    }

    def parts(subtask: Subtask) -> Iterator[Part]:
        for part in subtask.parts:
            if (table := spec.offered_table(part)) and table not in queried:
                yield Query(table, (), name=f"{part.name}:{table}", when=part.when, span=part.span)
            yield part

    return {name: evolve(subtask, parts=tuple(parts(subtask))) for name, subtask in spec.subtasks.items()}


def check_needs(spec: Spec, problems: Problems) -> None:
    for root in spec.roots:
        task = list(visits(spec.subtasks, root))
        givers: dict[Need, tuple[int, Visit]] = {}
        for position, visit in enumerate(task):
            for need in _gives(visit.part):
                givers.setdefault(need, (position, visit))
        for position, visit in enumerate(task):
            if isinstance(visit.part, SetSlot) and ("collect", visit.part.slot) not in givers:
                hint = "Collect it after this. It is asked for only if the value is missing or does not fit."
                problems.error(visit.part.span, f"Nothing in `{root}` collects `{visit.part.slot}`.", hint)
            for need, user in _needs(visit.part, spec):
                at, giver = givers.get(need, (0, None))
                if giver is None:
                    _report_missing(need, user, root, spec, problems)
                elif at > position and _in_fixed_order(visit, giver) and visit.part.when is None:
                    label = Label(giver.part.span, "it comes from here")
                    problems.error(
                        user.span, f"`{need[1]}` is not there yet.", "Move this part further down.", label
                    )


def _gives(part: Part) -> list[Need]:
    match part:
        case Frame(slots=slots):
            return [("collect", slot) for slot in slots]
        case Query(table=table):
            return [("query", table)]
        case Call(function=function) | Look(function=function):
            return [("call", function)]
    return []


def _needs(part: Part, spec: Spec) -> Iterator[tuple[Need, Part | SlotValue | HookResult]]:
    if table := spec.offered_table(part):
        yield ("query", table), part
    used: list[SlotValue | HookResult] = []
    if isinstance(part, Query):
        used += [SlotValue(slot, span=part.span) for slot in part.by]
    if isinstance(part, Say | Confirm):
        used += [piece for piece in part.text.pieces if not isinstance(piece, str)]
    if isinstance(part, SetSlot):
        used += [it for it in walk(part.value) if isinstance(it, HookResult) and not it.is_context]
        used += [it for it in walk(part.value) if isinstance(it, SlotValue)]
    for piece in used:
        if isinstance(piece, HookResult):
            yield ("call", piece.function), piece
            continue
        slot = spec.slots[piece.slot]
        if not (slot.keep or slot.default):
            yield ("collect", slot.name), piece


def _in_fixed_order(one: Visit, other: Visit) -> bool:
    """Whether the subtask where the ways to two parts fork does its parts as written."""
    pairs = zip(one.way, other.way, strict=False)
    fork = next(subtask for (subtask, part), (_, other_part) in pairs if part is not other_part)
    return not fork.any_order


def _report_missing(
    need: Need, user: Part | SlotValue | HookResult, root: str, spec: Spec, problems: Problems
) -> None:
    keyword, name = need
    verb = {"collect": "collects", "query": "queries", "call": "calls"}[keyword]
    hint = f"Add `{keyword} {name}` before this."
    if keyword == "call":
        hint = f"Add `call {name}` before this, or `look {name}` if it has no side effect."
    elif keyword == "collect" and any(name in item.slots for item in spec.items.values()):
        hint = "Each item has its own. Say the whole order, or give it to a `look`."
    elif keyword == "collect":
        hint = "Collect it before this, or give the slot `keep` if another task does."
    problems.error(user.span, f"Nothing in `{root}` {verb} `{name}`.", hint)


def resolve_go_aheads(
    spec: Spec, roots: Collection[str], secrets: set[str], goals_written: Collection[Span]
) -> dict[str, Subtask]:
    """`goals_written` are the frames whose `until` the author wrote."""
    subtasks = with_implied_queries(spec)
    tasks = [list(visits(subtasks, root)) for root in roots]
    asking = {id(visit.part) for task in tasks for visit in _unconfirmed_calls(task, secrets)}
    bare = {frame for task in tasks for frame in _bare_frames(task, asking, secrets)}
    unsearched = {frame for task in tasks for frame in _unsearched_frames(spec, task, secrets)}

    def resolved(part: Part) -> Part:
        if isinstance(part, Call) and part.asks and id(part) not in asking:
            return evolve(part, asks=False)
        if isinstance(part, Frame) and (part.until_filled or part.span not in goals_written):
            until_filled = part.until_filled or id(part) not in bare
            return evolve(part, until_filled=until_filled, searched=id(part) not in unsearched)
        return part

    reached = {visit.subtask.name for task in tasks for visit in task}
    return {
        name: evolve(subtask, parts=tuple(map(resolved, subtask.parts))) if name in reached else subtask
        for name, subtask in subtasks.items()
    }


def _unconfirmed_calls(task: list[Visit], secrets: set[str]) -> Iterator[Visit]:
    before = None
    for visit in task:
        part = visit.part
        if isinstance(part, Call) and part.asks:
            confirmed = before is not None and _confirms(before, visit, secrets)
            if not confirmed:
                yield visit
        collects_secrets = isinstance(part, Frame) and secrets.issuperset(part.slots)
        if not collects_secrets and not isinstance(part, Look):
            before = visit


def _confirms(confirm: Visit, call: Visit, secrets: set[str]) -> bool:
    """Whether this is a `confirm` that is sure to have run whenever the call does."""
    if not isinstance(confirm.part, Confirm):
        return False
    shared = {id(step) for step in _steps(call)}
    granted = [term for step in _steps(call) for term in _terms(step.when)]
    needed = (term for step in _steps(confirm) if id(step) not in shared for term in _terms(step.when))
    return all(term in granted and _steady(term, secrets) for term in needed)


def _steps(visit: Visit) -> list[Part]:
    return [part for _, part in visit.way]


def _terms(condition: Expression | None) -> list[Expression]:
    """What must all be true for it to hold."""
    if isinstance(condition, Logic) and condition.operator == "and":
        return [term for operand in condition.operands for term in _terms(operand)]
    return [condition] if condition else []


def _steady(condition: Expression, secrets: set[str]) -> bool:
    """Whether it cannot turn true between a skipped `confirm` and its call."""
    observes = any(isinstance(node, Observable) for node in walk(condition))
    return not observes and secrets.isdisjoint(slots_in(condition))


def _bare_frames(task: list[Visit], asking: set[int], secrets: set[str]) -> set[int]:
    """The ids of the frames that no go-ahead could cover, taking every later one to run."""
    parts = [visit.part for visit in task if not isinstance(visit.part, Call) or id(visit.part) in asking]
    frames = {id(part) for part in parts if isinstance(part, Frame)}
    return frames - {id(frame) for frame in covered_frames(parts, secrets)}


def _unsearched_frames(spec: Spec, task: list[Visit], secrets: set[str]) -> Iterator[int]:
    """The ids of the frames with a value that could do harm before, or without, an offer saying it."""
    ahead: list[Visit] = []  # the next offer, and then its query
    searched: set[str] = set()
    acts_unasked = False
    for visit in reversed(task):
        part = visit.part
        if isinstance(part, Frame):
            is_said = searched and searched.union(secrets).issuperset(part.slots)
            if acts_unasked or part.offer or not (is_said and all(_follows(it, visit) for it in ahead)):
                yield id(part)
            if part.offer:
                ahead, searched = [visit], set()
        elif isinstance(part, Query):
            if len(ahead) == 1 and part.table == spec.offered_table(ahead[0].part):
                ahead, searched = [*ahead, visit], set(part.by)
        elif not isinstance(part, Say | Look | SetSlot):
            ahead, searched = [], set()
            acts_unasked |= isinstance(part, Call) and not part.asks


def _follows(later: Visit, visit: Visit) -> bool:
    """Whether no `when` can skip the later part without skipping this one too."""
    shared = {id(step) for step in _steps(visit)}
    return all(step.when is None or id(step) in shared for step in _steps(later))


def covered_frames(parts: Sequence[Part], secrets: Collection[str]) -> Iterator[Frame]:
    """The frames whose values a later go-ahead reads back before any call uses them, if `parts` all run.

    A call that asks reads back everything, and a `confirm` the slots that it names, which are never secret.
    A frame that stands in `parts` twice is covered only if it is so both times.
    """
    covered: dict[int, Frame] = {}
    bare: set[int] = set()
    call_asks, named = False, set[str]()
    for part in reversed(parts):
        if isinstance(part, Call):
            call_asks, named = part.asks, set()
        elif isinstance(part, Confirm):
            named.update(part.text.slots)
        elif isinstance(part, Frame):
            public = set(part.slots).difference(secrets)
            if call_asks or (public and public <= named):
                covered[id(part)] = part
            else:
                bare.add(id(part))
    return (frame for key, frame in covered.items() if key not in bare)
