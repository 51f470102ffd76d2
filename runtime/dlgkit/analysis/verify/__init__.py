"""Verifying a policy: an exhaustive search of the engine's states, one frame at a time.

The states of a whole task are the product of those of its frames, which is far too many. So the task is
searched with each frame cut down to what can be seen of it from outside, and then each frame is searched in
full, from every context in which the task enters it. Both run the real engine, so each state that they reach
comes with a conversation that leads to it.
"""

from collections.abc import Iterator

from dlgkit.analysis.verify.frames import FrameSearch
from dlgkit.analysis.verify.search import Finding, Violation
from dlgkit.analysis.verify.search_state import Fault, SearchState
from dlgkit.analysis.verify.tasks import TaskSearch
from dlgkit.hierarchy import Policy

__all__ = ["STEPS", "Fault", "Finding", "Violation", "verify"]

STEPS = 500_000
"""How many steps one search may try."""


def verify(policy: Policy, steps: int = STEPS) -> Iterator[Finding]:
    """For each task, a finding on the whole and then one on each frame that it reaches."""
    for task in policy.hierarchy.tasks:
        start = SearchState.first(policy, task)
        starts = [start, start.listening()]
        whole = TaskSearch(start.world)
        finding = whole.run(starts, steps)
        yield finding
        entries = whole.entries
        if not finding.proved:
            # It may have stopped before the later frames, which a search with no repairs soon gets to.
            plain = TaskSearch(start.world, repairs=False)
            plain.run([start], steps)
            entries = [*entries, *plain.entries]
        for frame in sorted({point.state.node for point in entries}):
            search = FrameSearch(start.world, frame)
            yield search.run(search.starts(entries), steps)
