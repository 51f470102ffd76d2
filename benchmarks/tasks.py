"""How well first lines start their tasks, and the weights that the scorers should have.

    python benchmarks/tasks.py score SPEC... [--model NAME] [--draw SEED]
    python benchmarks/tasks.py fit SPEC... [--model NAME] [--draw SEED]
    python benchmarks/tasks.py time

Beside BOT.ANYTHING.dlg lies BOT.jsonl, with lines such as {"text": "...", "task": "refund"}. A line out of
scope has the task null, and the "scope" "far", or "near" if it is of the bot's own domain.
--draw puts ten new bots in each spec's place: 12 of its tasks, each with its name and four other phrases.
"""

import argparse
import datetime as dt
import json
import random
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from attrs import evolve

import dlgkit
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit.nlu.lexicon import lexicon_of
from dlgkit.nlu.meaning.decision import odds_of_none
from dlgkit.nlu.meaning.intent import Query, intents_of
from dlgkit.nlu.meaning.scorer import scorer_for
from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.understanding import DialogueContext
from dlgkit.nlu.words import words_of
from dlgkit_dsl import load_spec

NEAR_WEIGHT = 0.3
"""Five phrases cannot rule out every line of the bot's own domain, so those count for less."""


def lines_for(spec):
    """Those of tasks that the spec lacks are left out."""
    path = spec.path.with_name(spec.path.name.split(".")[0] + ".jsonl")
    tasks = {None, *(intent.name for intent in intents_of(spec))}
    lines = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line["task"] in tasks]


def drawn_from(spec, rng):
    tasks = {}
    for name in rng.sample(list(spec.roots), 12):
        title, *others = spec.subtasks[name].triggers
        tasks[name] = evolve(spec.subtasks[name], triggers=(title, *rng.sample(others, 4)))
    return evolve(spec, subtasks=tasks, roots=tuple(tasks))


def score(specs):
    rows = [shares_for(spec) for spec in specs]
    print(f"{'':26} right  after asking  wrong  false start  asked  near start")
    for name, shares in [
        *zip((spec.path.stem for spec in specs), rows, strict=True),
        ("mean", np.mean(rows, 0)),
    ]:
        print(f"{name:24}", *(f"{share:9.1%}" for share in shares))


def shares_for(spec):
    pipeline, counts = Pipeline(spec), Counter()
    for line in lines_for(spec):
        heard = pipeline.understand(line["text"], DialogueContext(dt.datetime.now()))
        scope, starts = line.get("scope", "in"), len(heard.tasks) == 1 and not heard.doubtful
        found = line["task"] in heard.tasks and not heard.then
        counts[scope] += 1
        counts[scope, "found"] += found
        counts[scope, "right" if found else "wrong"] += starts
        counts[scope, "asked"] += bool(heard.tasks) and not starts
    columns = ("in", "right"), ("in", "found"), ("in", "wrong"), ("far", "wrong"), ("far", "asked")
    return [counts[it] / max(counts[it[0]], 1) for it in (*columns, ("near", "wrong"))]


def fit(specs):
    """Maximum likelihood for a softmax over each line's intents and "none", by Newton's method."""
    cases = [case for spec in specs for case in evidence_for(spec)]
    weights = np.zeros(cases[0][0].shape[1])
    for step in range(14):
        slope, curvature, loss = 1e-4 * weights, 1e-4 * np.eye(len(weights)), 0
        for rows, offsets, wanted, weight in cases:
            odds = np.exp(rows @ weights + offsets)
            chances, weight = odds / odds.sum(), weight / len(specs)
            centred = rows - chances @ rows
            slope -= weight * centred[wanted]
            curvature += weight * (centred.T * chances) @ centred
            loss -= weight * np.log(chances[wanted])
        weights -= np.linalg.solve(curvature, slope) * (0.5 if step < 5 else 1)
    print(f"Weights {weights[:-1].round(1).tolist()}, bias {weights[-1]:.1f}, loss {loss:.3f}")


def evidence_for(spec):
    """For each line: a row for each intent and for none, fixed log odds, the right row, and a weight."""
    lexicon = lexicon_of(spec.language)
    scorer = scorer_for(spec, intents_of(spec), lexicon)
    names, lines = [*scorer.names, None], lines_for(spec)
    offsets = np.append(np.zeros(len(scorer.names)), np.log(odds_of_none(len(scorer.names))))
    for line in lines:
        words = words_of(line["text"])
        query = Query(line["text"], words, lexicon.stems(words))
        columns = [*(measure.likeness(query) for measure in scorer.weights), np.ones(len(scorer.names))]
        weight = (NEAR_WEIGHT if line.get("scope") == "near" else 1) / len(lines)
        yield np.pad(np.column_stack(columns), ((0, 1), (0, 0))), offsets, names.index(line["task"]), weight


def time_large_bot():
    """200 tasks, each with slots of its own."""
    verbs = "order return insure repair rent inspect clean deliver engrave paint".split()  # noqa: SIM905
    things = "bike boat piano lamp sofa drone camera tent watch laptop".split()  # noqa: SIM905
    things += [f"{size} {thing}" for size, thing in zip(["vintage", "folding"] * 5, things, strict=True)]
    source = "dialogue large\n"
    for number, (verb, thing) in enumerate((verb, thing) for verb in verbs for thing in things):
        source += f"slot count{number}: number 1..99\nslot day{number}: date\n"
        source += f"slot colour{number}: red | green | shade{number}\n"
        source += f'subtask task{number}\n  on "{verb} a {thing}", "I need to {verb} my {thing}"\n'
        source += f"  collect count{number}, day{number}, colour{number}\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.dlg")
        path.write_text(source)
        Policy.fallback(compile_spec(load_spec(path))).save(Path(folder, "untrained"))
        bot = dlgkit.load(path, policy=Path(folder, "untrained"))
    bot.start().send("hello there")
    for name, line, times in [
        ("A request", "could you repair 2 red pianos on Friday", 50),
        ("A line not understood", "my neighbour has 3 zebras on Friday", 50),
        ("9,600 characters of numbers", "12 7 345 " * 1066, 3),
    ]:
        seconds = []
        for chat in (bot.start() for _ in range(times)):
            start = time.process_time()
            chat.send(line)
            seconds.append(time.process_time() - start)
        print(f"{name}: {1000 * statistics.median(seconds):.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["score", "fit", "time"])
    parser.add_argument("specs", nargs="*", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--draw", type=int)
    arguments = parser.parse_args()
    specs = [evolve(load_spec(path), model=arguments.model) for path in arguments.specs]
    if arguments.draw is not None:
        rng = random.Random(arguments.draw)
        specs = [drawn_from(spec, rng) for spec in specs for _ in range(10)]
    {"score": score, "fit": fit, "time": lambda _: time_large_bot()}[arguments.job](specs)
