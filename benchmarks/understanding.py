"""Time for one line: python benchmarks/understanding.py [FOLDER]

FOLDER may hold NAME.dlg beside NAME.jsonl, whose rows have `text` and `asked`; they are timed too.
Times are of this process's CPU.
"""

import datetime as dt
import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.understanding import DialogueContext
from dlgkit_dsl import load_spec

NOW = dt.datetime(2027, 6, 10, 9, 0)
SPEC = """dialogue bench
table towns: "towns.csv"
slot origin: towns.name
  cue "from"
slot destination: towns.name
  cue "to"
slot day: date
slot hour: time
slot seats: number 1..8
  cue "for", "_ seats"
slot insurance: yesno
slot extras: many wifi | lunch | bicycle
slot voucher: pattern "[A-Z]{2}[0-9]{4}"
slot name: text
  cue "under"
subtask trip
  on "book", "ticket"
  collect origin, destination, day, hour, seats, insurance, extras, voucher, name
"""
LINES = [
    "{0}",
    "yes please",
    "from {0} to {1} next Friday",
    "no, make it 3 seats at half past 7",
    "I'd like a ticket to {0} on the 12th of July for two, with wifi but no insurance",
    "does it stop at {0}? I'd rather not change there",
]
SYLLABLES = [
    start + vowel + end for start in "bcdfghklmnprstvw" for vowel in "aeiou" for end in ("", "n", "r", "l")
]


def towns(count: int, draw: random.Random) -> list[str]:
    """Made-up names, a quarter of them with a first word that many share."""
    names: dict[str, None] = {}
    while len(names) < count:
        word = "".join(draw.choices(SYLLABLES, k=draw.randint(2, 3))) + draw.choice(
            ["", "ton", "ham", "ford"]
        )
        names[(draw.choice(["Upper ", "St ", "New "]) if draw.random() < 0.25 else "") + word.title()] = None
    return list(names)


def mistyped(name: str, draw: random.Random) -> str:
    at = draw.randrange(len(name) - 4, len(name) - 1)
    return draw.choice([name[:at] + name[at + 1 :], name[:at] + name[at + 1] + name[at] + name[at + 2 :]])


def listener_for(names: list[str]) -> Pipeline:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "towns.csv").write_text("\n".join(["name", *names]), encoding="utf-8")
        Path(folder, "bench.dlg").write_text(SPEC, encoding="utf-8")
        return Pipeline(load_spec(Path(folder, "bench.dlg")))


def milliseconds(listener: Pipeline, line: str, asking: Iterable[str] = ("origin",)) -> float:
    situation = DialogueContext(NOW, tuple(asking))
    start = time.process_time()
    listener.understand(line, situation)
    return 1000 * (time.process_time() - start)


def report(title: str, times: list[float]) -> None:
    slow = statistics.quantiles(times, n=100)[98]
    print(f"  {title:<32} median {statistics.median(times):.3f} ms, 99th percentile {slow:.3f} ms")


def short_lines(count: int) -> Pipeline:
    draw = random.Random(count)
    names = towns(count, draw)
    listener = listener_for(names)
    print(f"{count:,} values: first line, with indexing, {milliseconds(listener, names[0]):.0f} ms")
    for title, spell in (
        ("spelled right", lambda name: name),
        ("with typos", lambda name: mistyped(name, draw)),
    ):
        lines = [line.format(*map(spell, draw.sample(names, 2))) for line in LINES * 200]
        report(title, [milliseconds(listener, line) for line in lines])
    return listener


def long_lines(listener: Pipeline) -> None:
    draw = random.Random(1)
    kinds = {
        "sentences": lambda: draw.choice(LINES).format(*towns(2, draw)) + ". ",
        "numbers, no punctuation": lambda: f"{draw.randrange(40)} ",
        "yes, no and negations": lambda: draw.choice(["yes ", "not ", "no ", "any ", "cancel ", "fine "]),
        "cues and values": lambda: draw.choice(["under ", "to ", "wifi ", "seats ", "monday ", "book "]),
        "unknown words": lambda: "".join(draw.choices(SYLLABLES, k=3)) + " ",
    }
    print("Long lines, ms at 100, 1,000 and 10,000 characters")
    for title, piece in kinds.items():
        text = "".join(piece() for _ in range(5000))
        times = [min(milliseconds(listener, text[:size]) for _ in range(3)) for size in (100, 1000, 10_000)]
        print(f"  {title:<32}" + "".join(f"{each:8.1f}" for each in times))


def corpus(folder: Path) -> None:
    print(f"Turns in {folder}")
    for path in sorted(folder.glob("*.dlg")):
        spec = load_spec(path)
        listener = Pipeline(spec)
        turns = map(json.loads, path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines())
        report(path.stem, [milliseconds(listener, t["text"], spec.slots.keys() & t["asked"]) for t in turns])


if __name__ == "__main__":
    small = short_lines(50)
    short_lines(50_000)
    long_lines(small)
    for argument in sys.argv[1:]:
        corpus(Path(argument))
