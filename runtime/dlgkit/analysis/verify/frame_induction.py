"""Proving a frame without a search, for every history and any number of slots.

Two lemmas are enough, and each is tried on the real engine:

- *An act is left*, whatever the statuses are, and whatever else the `never` rules read. No other rule can
  empty a menu, and a table only chooses from it.
- *Every legal act makes progress.* With a helpful reply, it raises a status and lowers none, moves the focus
  to a lower status, shows an offer's rows, or ends the frame. None can go on for ever, so the frame ends,
  whichever acts are chosen.

One act gets nowhere: a `reask` of a value heard with high confidence, which is legal only in a frame that
moves its focus. There a third lemma is needed: in no case is it chosen. Only the paper's method lets a table
choose it, so only there do the cases include the table's rows.

Layouts that no conversation reaches are tried too, so a lemma that fails is not yet a fault: that frame is
searched.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import islice, product

from attrs import define, evolve

from dlgkit.analysis.verify.events import helpful
from dlgkit.analysis.verify.layouts import (
    IN_EVERY_LAYOUT,
    LEGALITY_CAPS,
    Case,
    Cases,
    lay_out,
    sort_of,
    with_each_focus,
)
from dlgkit.analysis.verify.search import signals_in
from dlgkit.analysis.verify.search_state import SearchState
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.observations import focus_status, observe
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import CompiledRule, Node

Test = Callable[[EngineState, Node], bool]
DISPENSABLE = (c.REASK, c.ECHO, c.ECHO_ALL, c.CONFIRM_ALL, c.ACCEPT)
"""A frame can always end without these acts."""


@define
class Lemma:
    holds: bool = True
    cases: int = 0
    counterexample: Case | None = None


class FrameInduction:
    """Frames of one shape share a proof of progress, whichever tasks they are in."""

    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._progress: dict[Hashable, Lemma] = {}

    def prove(self, start: SearchState, frame: Node) -> Lemma:
        if not is_regular(start, frame):
            return Lemma(holds=False)
        sorts = Counter(sort_of(slot) for slot in frame.slots)
        most = sum(LEGALITY_CAPS.values()) + frame.moves_focus
        enough = frozenset((sort, min(count, most)) for sort, count in sorts.items())
        acts = frozenset(action.act for action in frame.actions)
        shape = (enough, frame.until_filled, frame.moves_focus, acts)
        if shape not in self._progress:
            self._progress[shape] = every_act_makes_progress(start, frame)
        lemmas = [self._progress[shape]]
        for state in (point.state for point in before_and_after_presenting(start, frame)):
            lemmas += [self._an_act_is_left(state, frame), self._no_reask_in_vain(state, frame)]
        cases = sum(lemma.cases for lemma in lemmas)
        counterexample = next((it.counterexample for it in lemmas if it.counterexample), None)
        return Lemma(all(it.holds for it in lemmas) and cases <= self._steps, cases, counterexample)

    def _an_act_is_left(self, state: EngineState, frame: Node) -> Lemma:
        """Each condition multiplies the cases, so as many bans as possible are taken to hold throughout."""
        bans = [rule for rule in (*frame.rules, *state.task.fallback) if not rule.always]
        bans.sort(key=lambda rule: (bool(rule.condition), rule.act not in DISPENSABLE))
        for assumed in range(len(bans), sum(not rule.condition for rule in bans) - 1, -1):
            stricter = [evolve(rule, condition=()) for rule in bans[:assumed]]
            bound = evolve(frame, rules=(*stricter, *bans[assumed:], *without_echoes(frame)), variables=())
            lemma = self._in_every_case(state, bound, has_an_act)
            if lemma.holds or lemma.cases > self._steps:
                break
        return lemma

    def _no_reask_in_vain(self, state: EngineState, frame: Node) -> Lemma:
        if not frame.moves_focus:
            return Lemma()
        fallback_reads = signals_in(rule.condition for rule in state.task.fallback)
        if any(op.code not in IN_EVERY_LAYOUT for op in fallback_reads):
            return Lemma(holds=False)
        seen = frame.variables if state.may_err else ()
        bound = evolve(frame, rules=(*without_echoes(frame), *frame.rules), variables=seen)
        return self._in_every_case(state, bound, keeps_what_was_heard_well, focus=c.HIGH)

    def _in_every_case(self, state: EngineState, frame: Node, holds: Test, focus: int | None = None) -> Lemma:
        """With `focus`, only in those where the focus has that status."""
        cases, tried = Cases(frame, state.task.fallback), 0
        variants = list(islice(cases.variants(), self._steps + 1))
        for layout, place in cases.layouts():
            is_wanted = focus in (None, layout[frame.slots[place].index])
            if not (is_wanted and lay_out(state, frame, layout, place)):
                continue
            for variant in (it for it in variants if cases.agree(it, place)):
                tried += 1
                if max(tried, len(variants)) > self._steps:
                    return Lemma(False, self._steps + 1)
                if not holds(state, variant.frame):
                    return Lemma(False, tried, cases.case(layout, place, variant))
        return Lemma(True, tried)


def without_echoes(frame: Node) -> list[CompiledRule]:
    """Whether an echo is legal may depend on which slot is asked for next, and a layout leaves that open."""
    is_unsure = any(slot.yes_no or slot.secret for slot in frame.slots)
    return [CompiledRule(False, act, c.NONE, c.NONE, ()) for act in (c.ECHO, c.ECHO_ALL) if is_unsure]


def has_an_act(state: EngineState, frame: Node) -> bool:
    action_selection.list_legal(state, frame)
    action_selection.obey(state, frame, frame.rules, False)
    return state.options > 0


def keeps_what_was_heard_well(state: EngineState, frame: Node) -> bool:
    """Whichever style is at work, since that breaks ties."""
    for style in frame.styles:
        state.style[frame.index] = style
        # A table that has no value for the row, or chooses what is not legal, gives way to the fallback.
        columns = [action_selection.fallback_choice(state, frame)]
        if state.may_err:
            columns.append(action_selection.choose(state, frame, observe(state, frame)))
        else:
            action_selection.list_permitted(state, frame)
            columns += state.menu[: state.options]
        if any(column == c.NONE or frame.actions[column].act == c.REASK for column in columns):
            return False
    return True


def is_regular(start: SearchState, frame: Node) -> bool:
    """Whether the lemmas apply: a slot asked for can be given and kept."""
    world, nodes = start.world, start.state.task.nodes
    undone = (nodes[it] for slot in frame.slots for it in slot.dependents)
    empties_its_own_row = any(it.kind == c.FRAME and it.slots[0] in frame.slots for it in undone)
    may_be_trapped = any(world.task.slots[slot.index] in world.trap_slots for slot in frame.slots)
    return not (empties_its_own_row or may_be_trapped)


def before_and_after_presenting(start: SearchState, frame: Node) -> Iterator[SearchState]:
    for presented in range(1 + frame.offer):
        point = start.fork()
        point.state.presented[frame.index] = presented
        yield point


def every_act_makes_progress(start: SearchState, frame: Node) -> Lemma:
    lemma = Lemma()
    for last in {sort_of(slot): slot for slot in frame.slots}.values():  # so that each sort is asked for
        slots = [*(slot for slot in frame.slots if slot is not last), last]
        layouts = with_each_focus(frame, slots, (), LEGALITY_CAPS)
        for (layout, focus), before in product(layouts, before_and_after_presenting(start, frame)):
            point = before.fork()
            if lay_out(point.state, frame, layout, focus):
                columns = {frame.actions[it].act: it for it in point.state.menu[: point.state.options]}
                if focus_status(point.state, frame) == c.HIGH and frame.moves_focus:
                    columns.pop(c.REASK, None)
                lemma.cases += len(columns)
                lemma.holds &= all(makes_progress(point, frame, column) for column in columns.values())
    return lemma


def makes_progress(before: SearchState, frame: Node, column: int) -> bool:
    after = before.fork()
    if c.is_question(action_selection.take(after.state, frame, column)):
        after = helpful(after)
    was, now = before.state, after.state
    presented = now.presented[frame.index] > was.presented[frame.index]
    rises = [now.status[slot.index] - was.status[slot.index] for slot in frame.slots]
    focus_fell = focus_status(now, frame) < focus_status(was, frame)
    return min(rises) >= 0 and (max(rises) > 0 or focus_fell or presented or now.done[frame.index] != 0)
