"""Verifying a policy, part by part, since the states of a whole task are the product of those of its frames.

Most frames are proved by induction, whatever their size. The task is then searched with each frame, or each
stretch of them, cut down to what can be seen from outside. A frame that induction could not prove is searched
in full, from every context in which the task enters it. The searches run the real engine, so each state that
they reach comes with a conversation that leads to it.
"""

import datetime as dt
from collections.abc import Callable, Iterator
from functools import partial

from dlgkit.analysis.verify.frames import FrameSearch
from dlgkit.analysis.verify.induction import Induction
from dlgkit.analysis.verify.search import Finding, Report, Violation
from dlgkit.analysis.verify.search_state import Fault, Parameters, SearchState, World
from dlgkit.analysis.verify.tasks import TaskSearch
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
    induction = Induction(steps) if by_induction else None
    for task in policy.hierarchy.tasks.values():
        progress(task.name, 0)
        world = World(task, parameters or {}, today or dt.date.today())
        start = SearchState(world, policy.start(task.name), {})
        yield from verify_task(start, induction, steps, partial(progress, task.name))


def verify_task(
    start: SearchState, induction: Induction | None, steps: int, report: Report
) -> Iterator[Finding]:
    world, task = start.world, start.world.task
    frames = [node for node in task.task.nodes if node.kind == c.FRAME]
    lemmas = {frame.index: induction.prove(start, frame) for frame in frames} if induction else {}
    proved = {frame for frame, lemma in lemmas.items() if lemma.holds}

    whole = TaskSearch(world, proved)
    finding = whole.run([start, start.listening()], steps, report)
    yield finding
    entries = whole.entries
    if not finding.proved:
        # It may have stopped before the later frames, which a search with no repairs soon gets to.
        plain = TaskSearch(world, proved, repairs=False)
        plain.run([start], steps, report)
        entries = [*entries, *plain.entries]

    entered = {point.state.node for point in entries}
    for frame in (it.index for it in frames):
        if frame in proved:
            yield Finding(task.name, task.outline.places[frame], lemmas[frame].cases, proved=True)
        elif frame in entered:
            search = FrameSearch(world, frame)
            layout = lemmas[frame].counterexample if induction and len(search.node.slots) > NARROW else None
            dead_ends = list(search.dead_ends(entries, layout)) if layout else []
            yield search.run(dead_ends or search.starts(entries), steps, report)
