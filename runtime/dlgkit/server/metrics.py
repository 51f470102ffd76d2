"""Counts for `/metrics`, in Prometheus's text format.

They live in memory that all workers share. Each adds only to its own row, so none needs a lock, any of them
can report the sums, and a worker's replacement carries on from its counts.
"""

import ctypes
import multiprocessing
import time
from bisect import bisect_left
from itertools import accumulate

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
LATENCY = "dlgkit_answer_seconds"

COUNTERS = {
    "turns": ("Turns taken.", "outcome", ("progress", "aside", "refused", "not_understood")),
    "conversations_ended": ("Conversations ended.", "status", ("done", "cancelled", "failed", "handed_over")),
    "messages_set_aside": (
        "Messages that took no turn.",
        "cause",
        ("duplicate", "nothing_new", "handed_over"),
    ),
    "messages_failed": ("Messages that got an error.", "cause", ("sender_busy", "store", "error")),
    "hook_failures": ("Hooks that failed or ran out of time.", "cause", ("error", "timeout")),
    "calls_interrupted": ("Calls found to have been cut short.", "", ("",)),
    "workers_replaced": ("Workers that died or hung.", "", ("",)),
}
"""Each one's help, its label and that label's values."""

_SERIES = [(name, value) for name, (_, _, values) in COUNTERS.items() for value in values]
_PLACES = {series: place for place, series in enumerate(_SERIES)}
_FIRST_BUCKET = len(_SERIES)
_SECONDS = _FIRST_BUCKET + len(BUCKETS) + 1
_HEARTBEAT = _SECONDS + 1
_WIDTH = _HEARTBEAT + 1


class Metrics:
    """One worker's row. It may be passed to a new process."""

    def __init__(self, table: "ctypes.Array[ctypes.c_double]", row: int) -> None:
        self._table, self._start = table, row * _WIDTH

    @classmethod
    def for_workers(cls, count: int) -> list["Metrics"]:
        table = multiprocessing.RawArray(ctypes.c_double, count * _WIDTH)
        return [cls(table, row) for row in range(count)]

    def count(self, name: str, label: str = "") -> None:
        self._table[self._start + _PLACES[name, label]] += 1

    def answered_in(self, seconds: float) -> None:
        self._table[self._start + _FIRST_BUCKET + bisect_left(BUCKETS, seconds)] += 1
        self._table[self._start + _SECONDS] += seconds

    def beat(self, alive: bool = True) -> None:
        self._table[self._start + _HEARTBEAT] = time.monotonic() if alive else 0

    def silence(self) -> float:
        """Seconds since the last beat; 0 before the first."""
        last: float = self._table[self._start + _HEARTBEAT]
        return last and time.monotonic() - last

    def report(self) -> str:
        sums = [sum(self._table[place::_WIDTH]) for place in range(_WIDTH)]
        lines = []
        for name, (meaning, label, values) in COUNTERS.items():
            lines += [f"# HELP dlgkit_{name}_total {meaning}", f"# TYPE dlgkit_{name}_total counter"]
            for value in values:
                labels = f'{{{label}="{value}"}}' if label else ""
                lines.append(f"dlgkit_{name}_total{labels} {sums[_PLACES[name, value]]:.0f}")
        lines += [f"# HELP {LATENCY} From a message's arrival to its answer.", f"# TYPE {LATENCY} histogram"]
        counts = list(accumulate(sums[_FIRST_BUCKET:_SECONDS]))
        for bound, count in zip((*BUCKETS, "+Inf"), counts, strict=True):
            lines.append(f'{LATENCY}_bucket{{le="{bound}"}} {count:.0f}')
        lines += [f"{LATENCY}_sum {sums[_SECONDS]}", f"{LATENCY}_count {counts[-1]:.0f}"]
        return "\n".join(lines) + "\n"
