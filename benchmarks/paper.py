"""The policy-switching paper's study, with its own method and with the default one.

python benchmarks/paper.py
"""

import math
import shutil
import statistics
import tempfile
from collections.abc import Sequence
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
TABLE_5 = [
    ("req 1", "ask", (1.95, 0, 0, 0.63)),
    ("req 2", "ask", (0, 1.75, 0, 1.20)),
    ("req 3", "ask", (0, 0.32, 2.05, 0.22)),
    ("ofr 1", "ask", (0.02, 0, 0, 0)),
    ("ofr 3", "ask", (0, 0.01, 0.09, 0.16)),
    ("apo+req 1", "reask", (0.63, 0, 0, 0.30)),
    ("apo+req 2", "reask", (0, 0.39, 0, 0.16)),
    ("apo+req 3", "reask", (0, 0.02, 0.20, 0.11)),
    ("apo+ofr 1", "reask", (0.03, 0, 0, 0)),
    ("apo+ofr 3", "reask", (0, 0.02, 0.14, 0.03)),
    ("sic+req 1", "echo", (1.07, 0, 0, 0.90)),
    ("sic+req 2", "echo", (0, 1.27, 0, 0.27)),
    ("sic+req 3", "echo", (0, 0, 2.17, 0.29)),
    ("mic+req 1", "echo_all", (0.97, 0, 0, 0.74)),
    ("mic+req 2", "echo_all", (0, 0.82, 0, 0.09)),
    ("mic+req 3", "echo_all", (0, 0, 0.49, 0.04)),
    ("sec", "confirm", (3.19, 3.25, 3.12, 3.11)),
    ("mec", "confirm_all", (0.67, 0.47, 0.22, 0.59)),
    ("acc", "advance", (1.65, 1.68, 2.32, 0.36)),
    ("pre+ofr 1", "present", (1.15, 0, 0, 1.00)),
    ("pre+ofr 3", "present", (0, 1.08, 1.22, 0)),
]
"""The paper's act and style, our act, and its mean for each agent. Four more acts occur once each."""
PUBLISHED_ACTIONS = (15.30, 15.07, 16.03, 14.20)
ACTS = (*dict.fromkeys(ours for _, ours, _ in TABLE_5), "say", "query")

Study = list[list[Score]]


def study(hierarchy: Hierarchy, method: str, dialogues: int | None) -> Study:
    """By agent, the score of each run."""

    def run(style: str | None, seed: int) -> Score:
        policy = train(hierarchy, method=method, style=style, dialogues=dialogues, seed=seed).policy
        return evaluate(policy, dialogues=TEST_DIALOGUES, seed=seed)

    return [[run(style, seed) for seed in range(RUNS)] for style in AGENTS.values()]


def samples(runs: list[Score], measure: str) -> list[float]:
    return [run.acts[measure] if measure in run.acts else getattr(run, measure) for run in runs]


def published(measure: str) -> Sequence[float | None]:
    """By agent. Our tally does not tell styles or offers apart, so the paper's rows for an act are summed."""
    if measure == "actions":
        return PUBLISHED_ACTIONS
    rows = [by_agent for _, ours, by_agent in TABLE_5 if ours == measure]
    return [sum(column) for column in zip(*rows, strict=True)] or [None] * len(AGENTS)


def cell(runs: list[Score], measure: str, papers: float | None) -> str:
    values = samples(runs, measure)
    margin = T_95 * statistics.stdev(values) / math.sqrt(RUNS)
    return f"{statistics.fmean(values):6.2f} ± {margin:.2f}" + (f" [{papers:.2f}]" if papers else "")


def gain(means: Sequence[float]) -> str:
    *fixed, switching = means
    return f"{1 - switching / statistics.fmean(fixed):.1%}"


def means(results: Study, measure: str) -> list[float]:
    return [statistics.fmean(samples(runs, measure)) for runs in results]


def report(title: str, results: Study, acts: bool = False) -> None:
    rows = [("", *(f" {agent}" for agent in AGENTS))]
    for measure in ("actions", "turns", "reward", *(ACTS if acts else ())):
        pairs = zip(results, published(measure), strict=True)
        rows.append((measure, *(cell(runs, measure, papers) for runs, papers in pairs)))
    medians = (statistics.median(samples(runs, "actions")) for runs in results)
    rows.append(("actions, median run", *(f"{median:6.2f}" for median in medians)))
    looped = (sum(round(run.endings["cut_short"] * TEST_DIALOGUES) for run in runs) for runs in results)
    rows.append(("dialogues cut short", *(f"{count:6}" for count in looped)))
    print(f"\n{title}\n{columns(rows)}")
    saved = f"{gain(means(results, 'actions'))} of actions and {gain(means(results, 'turns'))} of turns"
    print(f"Switching saves {saved} over the mean of the three. [{gain(PUBLISHED_ACTIONS)} of actions]")


def print_table_5() -> None:
    rows = [(act, ours, *(f"{mean:.2f}" for mean in by_agent)) for act, ours, by_agent in TABLE_5]
    total = ("sum, as printed", "", *(f"{mean:.2f}" for mean in PUBLISHED_ACTIONS))
    print(f"The paper's Table 5\n{columns([('its act', 'ours', *AGENTS), *rows, total])}\n")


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
    print_table_5()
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
