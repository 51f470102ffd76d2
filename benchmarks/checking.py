"""Time `dlg check` and `dlg fmt --check` as whole processes, as specs and tables grow.

python benchmarks/checking.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DLG = str(Path(sys.executable).with_name("dlg"))
RUNS = 5

TASK = """
slot size_{n}: small | medium | large ("big", "family size")
  ask "What size?"
  example "a large one"
slot guests_{n}: number 1..12
  cue "for", "_ people"
slot day_{n}: date
slot code_{n}: pattern "[A-Z]{{2}}[0-9]+"
  when guests_{n} > 6
check guests_{n} < 10 or size_{n} is large else "That is too small for {{guests_{n}}}."

subtask task_{n}
  on "order number {n}"
  collect size_{n}, guests_{n}, day_{n}, code_{n}
    compete plain, guided
    never confirm_all when count(pending) > 3
  confirm "Order {{size_{n}}} for {{guests_{n}}} on {{day_{n}}}?"
  call order_{n}
  say "Done: {{order_{n}.reference}}."
# The end of task {n}.
"""

SEARCH = """dialogue search
table homes: "homes.csv"
slot town: homes.town
slot day: date
slot home: row of homes
subtask main
  collect town, day
  query homes by town, day
  offer home
"""


def measure(*arguments):
    """The best of several runs, after one that fills the caches: seconds, CPU seconds and peak MiB."""
    runs = []
    for _ in range(RUNS + 1):
        start = time.perf_counter()
        with subprocess.Popen([DLG, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return "{:6.2f} s {:6.2f} s CPU {:5.0f} MiB".format(*map(min, zip(*runs[1:], strict=True)))


def main(folder):
    spec = folder / "bot.dlg"
    for lines in (200, 2_000, 20_000):
        tasks = (TASK.format(n=n) for n in range(lines // TASK.count("\n")))
        spec.write_text("dialogue large\n" + "".join(tasks), encoding="utf-8")
        print(f"check {lines:7,} lines {measure('check', '--strict', spec)}")
        print(f"fmt   {lines:7,} lines {measure('fmt', '--check', spec)}")
    spec.write_text(SEARCH, encoding="utf-8")
    for count in (2_000, 20_000, 200_000):
        rows = (f"Home {n};Town {n % 500};2030-01-{n % 28 + 1:02};{n % 900},5\n" for n in range(count))
        (folder / "homes.csv").write_text("name;town;day;price\n" + "".join(rows), encoding="utf-8")
        print(f"check {count:7,} rows  {measure('check', '--strict', spec)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
