"""The policy-switching paper's study, with its own method and with the default one.

python benchmarks/paper.py
"""

import math
import shutil
import statistics
import tempfile
from pathlib import Path

from dlgkit.cli.arguments import bundled_examples
from dlgkit.hierarchy import Hierarchy, compile_spec
from dlgkit.inert_text import columns
from dlgkit.learning import Score, evaluate, train
from dlgkit_dsl import load_spec

RUNS, TRAINING_DIALOGUES, TEST_DIALOGUES = 10, 100_000, 1_000
T_95 = 2.262
"""Student's t for ten runs."""
AGENTS = {"plain": "plain", "open": "open", "guided": "guided", "switching": None}
PAPERS_NAMES = {
    **{"ask": "req, ofr", "reask": "apo+req, apo+ofr", "echo": "sic+req", "echo_all": "mic+req"},
    **{
        "confirm": "sec",
        "confirm_all": "mec",
        "advance": "acc",
        "present": "pre+ofr",
        "say": "",
        "query": "",
    },
}
TABLE_5 = {
    "actions": (15.30, 15.07, 16.03, 14.20),
    "advance": (1.65, 1.68, 2.32, 0.36),
    "confirm": (3.19, 3.25, 3.12, 3.11),
    "confirm_all": (0.67, 0.47, 0.22, 0.59),
}
"""The published rows that this project has."""

Study = list[list[Score]]


def study(hierarchy: Hierarchy, method: str, dialogues: int | None) -> Study:
    """By agent, the score of each run."""

    def run(style: str | None, seed: int) -> Score:
        policy = train(hierarchy, method=method, style=style, dialogues=dialogues, seed=seed).policy
        return evaluate(policy, dialogues=TEST_DIALOGUES, seed=seed)

    return [[run(style, seed) for seed in range(RUNS)] for style in AGENTS.values()]


def samples(runs: list[Score], measure: str) -> list[float]:
    return [run.acts[measure] if measure in run.acts else getattr(run, measure) for run in runs]


def cell(runs: list[Score], measure: str, published: float | None) -> str:
    values = samples(runs, measure)
    margin = T_95 * statistics.stdev(values) / math.sqrt(RUNS)
    return f"{statistics.fmean(values):6.2f} ± {margin:.2f}" + (f" [{published:.2f}]" if published else "")


def gain(means: list[float]) -> str:
    *fixed, switching = means
    return f"{1 - switching / statistics.fmean(fixed):.1%}"


def means(results: Study, measure: str) -> list[float]:
    return [statistics.fmean(samples(runs, measure)) for runs in results]


def report(title: str, results: Study, acts: bool = False) -> None:
    rows = [("", *(f" {agent}" for agent in AGENTS))]
    for measure in ("actions", "turns", "reward", *(PAPERS_NAMES if acts else ())):
        published = TABLE_5.get(measure, [None] * len(AGENTS))
        label = f"{measure} ({PAPERS_NAMES[measure]})" if PAPERS_NAMES.get(measure) else measure
        rows.append((label, *(cell(runs, measure, it) for runs, it in zip(results, published, strict=True))))
    medians = (statistics.median(samples(runs, "actions")) for runs in results)
    rows.append(("actions, median run", *(f"{median:6.2f}" for median in medians)))
    looped = (sum(round(run.endings["cut_short"] * TEST_DIALOGUES) for run in runs) for runs in results)
    rows.append(("dialogues cut short", *(f"{count:6}" for count in looped)))
    print(f"\n{title}\n{columns(rows)}")
    saved = f"{gain(means(results, 'actions'))} of actions and {gain(means(results, 'turns'))} of turns"
    print(
        f"Switching saves {saved} over the mean of the three. [{gain(list(TABLE_5['actions']))} of actions]"
    )


def counting_only_actions(flight: Path) -> Hierarchy:
    """The same spec with `illegal` for `stalled`, so that a lost answer costs no more than any other."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(flight.with_name("flights.csv"), folder)
        variant = Path(folder, flight.name)
        variant.write_text(flight.read_text().replace("when stalled", "when illegal"))
        return compile_spec(load_spec(variant))


def main() -> None:
    flight = bundled_examples()["flight"]
    hierarchy = compile_spec(load_spec(flight))
    print(
        f"Means of {RUNS} runs of {TEST_DIALOGUES:,} test dialogues, ± 95% intervals. [The paper's Table 5]"
    )
    budget = f"{TRAINING_DIALOGUES:,} dialogues"
    report(f"The paper's method, {budget}", study(hierarchy, "paper", TRAINING_DIALOGUES), acts=True)
    report(f"The default method, {budget}", study(hierarchy, "default", TRAINING_DIALOGUES), acts=True)
    report("The default method, until it stops", study(hierarchy, "default", None))
    report(
        f"With `illegal` for `stalled`, {budget}",
        study(counting_only_actions(flight), "default", TRAINING_DIALOGUES),
    )


if __name__ == "__main__":
    main()
