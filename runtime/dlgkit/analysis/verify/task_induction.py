"""Proving a task part by part, whatever its conditions are, once each of its frames is proved.

A search must tell apart each set of parts that is done or skipped, and those sets multiply. This proof never
asks which part comes next, and so grows only with their number. It has three steps.

1. *Some part can start.* No `never` names one, and the compiler has refused parts that wait for each other.
   An offer cannot start while its query has no rows, so that query must be sure to run again before it.
2. *The task ends.* With a helpful user, each step makes one of these gains, and can lose only those that are
   listed after it: a call, `say`, `look` or `set` is done; a slot gets nearer to confirmed; so does a row
   that the slot helps to find; a query, a `confirm` or a frame is done. Conditions change only a finite
   number of times on the way.
3. *Consent is kept.* The engine never holds a yes that the verifier's own account lacks, and no call runs
   without one. Each part is begun in each state of consent that any part can leave behind.

The gain of each part, and all of the third step, are tried on the real engine. Orders that no conversation
has are tried too, so a failure is not yet a fault: that task is searched.
"""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from itertools import product
from operator import le

from attrs import evolve

from dlgkit.analysis.verify.events import changes, helpful, outcomes, verdicts, wants_verdict
from dlgkit.analysis.verify.frame_induction import Lemma
from dlgkit.analysis.verify.layouts import lay_out
from dlgkit.analysis.verify.search import signals_in
from dlgkit.analysis.verify.search_state import ALL_VALUES, SearchState
from dlgkit.analysis.verify.stretches import has_bans
from dlgkit.engine import codes as c
from dlgkit.engine.acts import just_agreed_to_all
from dlgkit.engine.structure import CompiledSlot, Node, Op
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.dependencies import is_sure_to_follow


def prove_task(start: SearchState) -> Lemma:
    if not is_regular(start.world.task):
        return Lemma(holds=False)
    world = copy(start.world)
    world.values = {}  # They decide only which part comes next.
    return TaskInduction(evolve(start, world=world)).prove()


def is_regular(task: CompiledTask) -> bool:
    """Whether the first two steps hold, if each part makes its gain."""
    nodes = task.tree.nodes
    return (
        not any(has_bans(node) for node in nodes if node.kind == c.SUBTASK)
        and all(is_steady(op, node, nodes) for node in nodes for op in signals_in([node.when]))
        and all(follows_its_query(task, node) for node in nodes if node.offer and node.table != c.NONE)
    )


def is_steady(signal: Op, part: Node, nodes: Sequence[Node]) -> bool:
    """Whether a `when` can read it, and not be turned over by the starting or skipping of its own part."""
    if signal.code in (c.PART_DONE, c.PROGRESS):
        return nodes[signal.subject].end <= part.index
    return signal.code in (c.FACT, c.SLOT_STATUS, c.RESULT, c.RETRIES, c.TROUBLE, c.VOLUNTEERED)


def follows_its_query(task: CompiledTask, offer: Node) -> bool:
    """Whether its table has one query, which comes first and is skipped only if the offer is."""
    query, *others = (it for it in task.tree.nodes if it.kind == c.QUERY and it.table == offer.table)
    if others or query.index > offer.index:
        return False
    is_next = query.index + 1 == offer.index and query.parent == offer.parent
    if is_next and (query.when, query.once) == (offer.when, offer.once):
        return True
    return is_sure_to_follow(task.outline.places[query.index], task.outline.places[offer.index])


class TaskInduction:
    def __init__(self, start: SearchState) -> None:
        tree = start.state.task
        self._start = start
        self._parts = [node for node in tree.nodes if node.kind != c.SUBTASK]
        self._slots = list({(it.secret, it.optional): it for it in tree.slots if it.frames}.values())
        """One of each sort, for the user to change and for hooks to refuse."""
        self._questions: set[Hashable] = set()
        self._lemma = Lemma()

    def prove(self) -> Lemma:
        points = [self._start, having_said(self._start, self._start.state.task.slots)]
        seen = {consent_in(self._start)}
        for point in points:  # It grows with each new state of consent.
            for after in (after for part in self._parts for after in self._courses(point, part)):
                if after.over and not after.fault:
                    continue
                self._lemma.cases += 1
                self._lemma.holds &= not after.fault and is_warranted(after)
                if consent_in(after) not in seen:
                    seen.add(consent_in(after))
                    points.append(after)
        return self._lemma

    def _courses(self, point: SearchState, part: Node) -> Iterator[SearchState]:
        """All that can come of one step of the part."""
        if part.kind == c.FRAME:
            for question in questions_of(point, part):
                yield from self._replies(question)
            return
        for before in beginnings(point, part):
            self._lemma.holds &= gets_done(before, part)
            after = before.fork()
            act = after.start(part)
            if after.speaking:
                yield from self._replies(after)
            else:
                yield from (outcome for outcome, _ in outcomes(after, act, self._slots))

    def _replies(self, question: SearchState) -> Iterator[SearchState]:
        """Questions of one form take their replies alike, whichever part puts them."""
        yield helpful(question)
        if (form := form_of(question)) in self._questions:
            return
        self._questions.add(form)
        for begun in verdicts(question):
            yield begun.fork().answer(c.WITHDRAW)
            yield from (after for slot in self._slots for after in changes(begun, slot, [c.HIGH]))
        if wants_verdict(question):
            yield from (question.fork().say(slot).agree() for slot in self._slots)


def consent_in(point: SearchState) -> Hashable:
    state = point.state
    asker = None if state.consent == c.NONE else state.task.nodes[state.consent].kind
    return asker, state.affirmed, just_agreed_to_all(state)


def form_of(question: SearchState) -> Hashable:
    state = question.state
    asks = None if state.asked == c.NONE else state.task.slots[state.asked].secret
    asker = state.task.nodes[state.part].kind
    return consent_in(question), asker, asks, min(state.reading, 2), question.reads_all_values()


def is_warranted(point: SearchState) -> bool:
    """Whether the engine's record of yeses and failed calls claims no more than the verifier's account."""
    state = point.state
    return (
        (state.consent == c.NONE or state.consent in point.agreed)
        and (ALL_VALUES in point.agreed or not just_agreed_to_all(state))
        and all(state.failed[call] for call in point.failed)
    )


def unlocked(point: SearchState) -> SearchState:
    """A lock only takes edits away from the user."""
    point = point.fork()
    point.state.locked[:] = [0] * len(point.state.locked)
    return point


def having_said(point: SearchState, slots: tuple[CompiledSlot, ...]) -> SearchState:
    point = unlocked(point)
    for slot in slots:
        point.say(slot)
    return point


def questions_of(point: SearchState, frame: Node) -> Iterator[SearchState]:
    """Each that is legal with none, the first or all of the frame's values pending."""
    for pending in {0, 1, len(frame.slots)}:
        layout = dict.fromkeys((slot.index for slot in frame.slots), c.EMPTY)
        layout |= {slot.index: c.HIGH for slot in frame.slots[:pending] if not slot.secret}
        before = unlocked(point)
        state = before.state
        state.presented[frame.index] = frame.offer and pending > 0
        lay_out(state, frame, layout, 0)
        columns = {frame.actions[column].act: column for column in state.menu[: state.options]}
        for column in (column for act, column in columns.items() if c.is_question(act)):
            question = before.fork()
            question.take(frame, column)
            yield question


def beginnings(point: SearchState, part: Node) -> Iterator[SearchState]:
    """The part is still to do. A call may have failed before, and its `confirm` may be skipped."""
    befores = [unlocked(point), having_said(point, part.slots)] if part.slots else [unlocked(point)]
    is_call = part.kind == c.CALL
    is_guarded = is_call and part.guard != c.NONE
    for before, failed, skipped in product(befores, {False, is_call}, {False, is_guarded}):
        variant = before.fork()
        variant.state.done[part.index] = 0
        variant.state.failed[part.index] = failed
        variant.failed = before.failed | {part.index} if failed else before.failed - {part.index}
        if is_guarded:
            variant.state.skipped[part.guard] = skipped
        yield variant


def gets_done(before: SearchState, part: Node) -> bool:
    """Whether the part is done after one yes at the most, and no other work is undone."""
    after = before.fork()
    act = after.start(part)
    if after.speaking:
        after = helpful(after)
        if part.kind == c.CALL:
            act = after.start(part)
    if not c.is_question(act):
        after, _ = next(outcomes(after, act, ()))
    was, now = before.state, after.state
    nothing_is_lost = all(map(le, was.status + was.done, now.status + now.done))
    return not after.fault and (after.over or (bool(now.done[part.index]) and nothing_is_lost))
