"""Verifying a policy: an exhaustive search of the engine's states, one frame at a time.

The states of a whole task are the product of those of its frames, which is far too many. So the task is
searched with each frame cut down to what can be seen of it from outside, and then each frame is searched in
full, from every context in which the task enters it. Both run the real engine, so each state that they reach
comes with a conversation that leads to it.
"""

import datetime as dt
from collections.abc import Iterator

from dlgkit.analysis.verify.frames import FrameSearch
from dlgkit.analysis.verify.search import Finding, Violation
from dlgkit.analysis.verify.search_state import Fault, Parameters, SearchState, World
from dlgkit.analysis.verify.tasks import TaskSearch
from dlgkit.hierarchy import Policy

__all__ = ["STEPS", "Fault", "Finding", "Parameters", "Violation", "verify"]

STEPS = 500_000
"""How many steps one search may try."""


def verify(
    policy: Policy, steps: int = STEPS, parameters: Parameters | None = None, today: dt.date | None = None
) -> Iterator[Finding]:
    """For each task, a finding on the whole and then one on each frame that it reaches.

    A call locks the slots among its hook's `parameters`. One that is not listed there locks none.
    """
    for task in policy.hierarchy.tasks.values():
        world = World(task, parameters or {}, today or dt.date.today())
        start = SearchState(world, policy.start(task.name), {})
        starts = [start, start.listening()]
        whole = TaskSearch(world)
        finding = whole.run(starts, steps)
        yield finding
        entries = whole.entries
        if not finding.proved:
            # It may have stopped before the later frames, which a search with no repairs soon gets to.
            plain = TaskSearch(world, repairs=False)
            plain.run([start], steps)
            entries = [*entries, *plain.entries]
        for frame in sorted({point.state.node for point in entries}):
            search = FrameSearch(world, frame)
            yield search.run(search.starts(entries), steps)
