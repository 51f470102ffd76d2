"""Verifying a policy, part by part, since the states of a whole task are the product of those of its parts.

Induction comes first: each frame is proved for any number of slots, and then the task for any order of its
parts. Where that fails, a search finds the fault or shows that no conversation reaches it. The task is then
searched with its frames cut down to what can be seen from outside, and each frame that is left unproved is
searched in full, from every context in which the task enters it. The searches run the real engine, so each
state that they reach comes with a conversation that leads to it.
"""

import datetime as dt
from collections.abc import Callable, Iterator
from functools import partial

from dlgkit.analysis.verify.frame_induction import FrameInduction
from dlgkit.analysis.verify.frame_search import FrameSearch
from dlgkit.analysis.verify.search import Finding, Report, Violation
from dlgkit.analysis.verify.search_state import Fault, Parameters, SearchState, World
from dlgkit.analysis.verify.task_induction import prove_task
from dlgkit.analysis.verify.task_search import TaskSearch
from dlgkit.engine import codes as c
from dlgkit.hierarchy import Policy

__all__ = ["STEPS", "Fault", "Finding", "Parameters", "Violation", "verify"]

STEPS = 500_000
"""How many steps one search may try."""
NARROW = 5
"""Up to this many slots, a search soon finds the shortest way to a frame's dead end."""


def verify(
    policy: Policy,
    steps: int = STEPS,
    parameters: Parameters | None = None,
    today: dt.date | None = None,
    *,
    progress: Callable[[str, int], None] = lambda task, states: None,
    by_induction: bool = True,
) -> Iterator[Finding]:
    """For each task, a finding on the whole, and then one on each frame that is proved or reached.

    A call locks the slots among its hook's `parameters`. One that is not listed there locks none.
    """
    induction = FrameInduction(steps) if by_induction else None
    for task in policy.hierarchy.tasks.values():
        progress(task.name, 0)
        world = World(task, parameters or {}, today or dt.date.today())
        start = SearchState(world, policy.start(task.name), {})
        yield from verify_task(start, induction, steps, partial(progress, task.name))


def verify_task(
    start: SearchState, induction: FrameInduction | None, steps: int, report: Report
) -> Iterator[Finding]:
    world, task = start.world, start.world.task
    frames = [node for node in task.tree.nodes if node.kind == c.FRAME]
    lemmas = {frame.index: induction.prove(start, frame) for frame in frames} if induction else {}
    proved = {frame for frame, lemma in lemmas.items() if lemma.holds}

    entries: list[SearchState] = []
    if (
        induction
        and len(proved) == len(frames)
        and (lemma := prove_task(start)).holds
        and lemma.cases <= steps
    ):
        yield Finding(task.name, task.outline.places[0], lemma.cases, True, uncovered=world.uncovered_checks)
    else:
        finding, entries = search_task(start, proved, steps, report)
        yield finding

    entered = {point.state.node for point in entries}
    for frame in (it.index for it in frames):
        if frame in proved:
            yield Finding(task.name, task.outline.places[frame], lemmas[frame].cases, proved=True)
        elif frame in entered:
            search = FrameSearch(world, frame)
            case = lemmas[frame].counterexample if induction and len(search.node.slots) > NARROW else None
            faults = list(search.faults_at(case, entries)) if case else []
            yield search.run(faults or search.starts(entries), steps, report)


def search_task(
    start: SearchState, proved: set[int], steps: int, report: Report
) -> tuple[Finding, list[SearchState]]:
    """Also returns the points at which it enters a frame."""
    whole = TaskSearch(start.world, proved)
    finding = whole.run([start, start.listening()], steps, report)
    if finding.proved:
        return finding, whole.entries
    # It may have stopped before the later frames, which a search with no repairs soon gets to.
    plain = TaskSearch(start.world, proved, repairs=False)
    plain.run([start], steps, report)
    return finding, [*whole.entries, *plain.entries]
