"""Speed and accuracy of understanding: python benchmarks/understanding.py [FOLDER [--misses] [--ablate]]

With no folder, it times made-up utterances, in this process's CPU time.

FOLDER holds NAME.dlg beside NAME.jsonl, which has one labelled turn to a line:
  text         what the user said, on 1 March 2019
  asked        the slots that the bot had asked for
  confirming   slot to value, for what it had read back
  inform       slot to value, for what the user gave: ISO dates and times, "True", or "dontcare"
  acts, system_acts   "affirm" or "negate", in answer to just "confirm", is scored as a yes or no
  dialogue, state     optional: all the values so far, for the joint goal
Free-text slots are not scored.
"""

import argparse
import datetime as dt
import json
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.slot_assignment import WEIGHTS
from dlgkit.nlu.understanding import DialogueContext, Understanding
from dlgkit_dsl import load_spec
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import ANY, DateType, NumberType, SlotType, TimeType, Value, YesNoType

NOW = dt.datetime(2027, 6, 10, 9, 0)
CORPUS_NOW = dt.datetime(2019, 3, 1, 9, 0)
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


def pipeline_for(names: list[str]) -> Pipeline:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "towns.csv").write_text("\n".join(["name", *names]), encoding="utf-8")
        Path(folder, "bench.dlg").write_text(SPEC, encoding="utf-8")
        return Pipeline(load_spec(Path(folder, "bench.dlg")))


def milliseconds(pipeline: Pipeline, line: str, asking: Iterable[str] = ("origin",)) -> float:
    context = DialogueContext(NOW, tuple(asking))
    start = time.process_time()
    pipeline.understand(line, context)
    return 1000 * (time.process_time() - start)


def report(title: str, times: list[float]) -> None:
    slow = statistics.quantiles(times, n=100)[98]
    print(f"  {title:<32} median {statistics.median(times):.3f} ms, 99th percentile {slow:.3f} ms")


def short_lines(count: int) -> Pipeline:
    draw = random.Random(count)
    names = towns(count, draw)
    pipeline = pipeline_for(names)
    print(f"{count:,} values: first line, with indexing, {milliseconds(pipeline, names[0]):.0f} ms")
    for title, spell in (
        ("spelled right", lambda name: name),
        ("with typos", lambda name: mistyped(name, draw)),
    ):
        lines = [line.format(*map(spell, draw.sample(names, 2))) for line in LINES * 200]
        report(title, [milliseconds(pipeline, line) for line in lines])
    return pipeline


def long_lines(pipeline: Pipeline) -> None:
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
        times = [min(milliseconds(pipeline, text[:size]) for _ in range(3)) for size in (100, 1000, 10_000)]
        print(f"  {title:<32}" + "".join(f"{each:8.1f}" for each in times))


# Labelled turns

Pairs = set[tuple[str, Value]]


class Turn(NamedTuple):
    text: str
    context: DialogueContext
    values: Pairs
    answer: bool | None
    """None unless it answers a read-back."""
    dialogue: str | None
    state: Pairs | None


def labelled_value(kind: SlotType, label: str) -> Value:
    if label == "dontcare":
        return ANY
    match kind:
        case NumberType():
            return float(label)
        case DateType():
            return dt.date.fromisoformat(label)
        case TimeType():
            return dt.time.fromisoformat(label)
        case YesNoType():
            return label == "True"
    return label


def scored_pairs(spec: Spec, values: Mapping[str, Value]) -> Pairs:
    return {
        (slot, value.casefold() if isinstance(value, str) else value)
        for slot, value in values.items()
        if not spec.slots[slot].type.free_text
    }


def read_turn(spec: Spec, row: Mapping[str, Any]) -> Turn:
    def values(key: str) -> dict[str, Value]:
        labels = {slot: label for slot, label in row.get(key, {}).items() if slot in spec.slots}
        return {slot: labelled_value(spec.slots[slot].type, label) for slot, label in labels.items()}

    asked, reading = tuple(slot for slot in row["asked"] if slot in spec.slots), values("confirming")
    answers = row.get("system_acts") == ["confirm"] and not {"affirm", "negate"}.isdisjoint(row["acts"])
    return Turn(
        row["text"],
        DialogueContext(CORPUS_NOW, asked, reading, held=reading),
        scored_pairs(spec, values("inform")),
        answer="affirm" in row["acts"] if answers else None,
        dialogue=row.get("dialogue"),
        state=scored_pairs(spec, values("state")) if "state" in row else None,
    )


class Corpus:
    def __init__(self, path: Path) -> None:
        self.name, self.spec = path.stem, load_spec(path)
        self.pipeline = Pipeline(self.spec)
        rows = path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
        self.turns = [read_turn(self.spec, json.loads(row)) for row in rows]

    def given(self, turn: Turn, heard: Understanding) -> Pairs:
        """The values heard. To repeat one that was read back is no error."""
        repeated = scored_pairs(self.spec, turn.context.reading) - turn.values
        return scored_pairs(self.spec, heard.values) - repeated

    def wrong_values(self) -> int:
        """Those missed and those invented."""
        heard = (self.pipeline.understand(turn.text, turn.context) for turn in self.turns)
        return sum(
            len(self.given(turn, each) ^ turn.values) for turn, each in zip(self.turns, heard, strict=True)
        )

    def report(self, *, misses: bool) -> None:
        count: Counter[str] = Counter()
        states: dict[str | None, dict[str, Value]] = {}
        times = []
        for turn in self.turns:
            start = time.process_time()
            heard = self.pipeline.understand(turn.text, turn.context)
            times.append(1000 * (time.process_time() - start))

            given = self.given(turn, heard)
            count.update(right=len(given & turn.values), given=len(given), labelled=len(turn.values))
            if misses and given != turn.values:
                print(f"  {turn.text!r} missed {turn.values - given}, invented {given - turn.values}")
            if turn.answer is not None:
                count.update(answers=1, right_answers=heard.answer is turn.answer)
                count.update(false_yeses=bool(heard.answer) and not turn.answer)
            if turn.state is not None:
                state = states.setdefault(turn.dialogue, {})
                state.update(heard.values)
                count.update(states=1, right_states=scored_pairs(self.spec, state) == turn.state)

        figures = [f"F1 {2 * count['right'] / (count['given'] + count['labelled']):.3f}"]
        if count["answers"]:
            figures += [f"yes or no {count['right_answers'] / count['answers']:.3f}"]
            figures += [f"false yeses {count['false_yeses']:d}"]
        if count["states"]:
            figures += [f"joint goal {count['right_states'] / count['states']:.3f}"]
        print(f"{self.name}: {', '.join(figures)}")
        report(f"{len(times):,} turns", times)


def ablate(corpora: list[Corpus]) -> None:
    baseline = sum(corpus.wrong_values() for corpus in corpora)
    print(f"{baseline} wrong values. More without each feature of slot assignment:")
    for feature in WEIGHTS:
        with patch.dict(WEIGHTS, {feature: 0.0}):
            print(f"  {feature:<32}{sum(corpus.wrong_values() for corpus in corpora) - baseline:+4}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the turns with a wrong value")
    parser.add_argument("--ablate", action="store_true", help="score again without each feature")
    arguments = parser.parse_args()

    if arguments.folder is None:
        small = short_lines(50)
        short_lines(50_000)
        long_lines(small)
        return
    corpora = [Corpus(path) for path in sorted(arguments.folder.glob("*.dlg"))]
    if not corpora:
        parser.error(f"{arguments.folder} has no .dlg file")
    for corpus in corpora:
        corpus.report(misses=arguments.misses)
    if arguments.ablate:
        ablate(corpora)


if __name__ == "__main__":
    main()
