"""`dlg eval`."""

import json
from collections.abc import Iterator
from pathlib import Path

import attrs
import click

from dlgkit.analysis.stories import simulate
from dlgkit.cli.arguments import spec_argument
from dlgkit.cli.loading import policy_option
from dlgkit.cli.plots import interval, plot_option, plot_scores
from dlgkit.cli.training import announce_compiling, json_option, policy_for, seed_option
from dlgkit.cli.transcripts import Narrator
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit.inert_text import columns, inert
from dlgkit.learning import Score, baselines, evaluate
from dlgkit.learning.evaluation import DIALOGUES
from dlgkit.learning.simulator import compiled
from dlgkit_dsl import load_spec

TROUBLES = {
    "gave_up": "the bot ran out of patience",
    "stuck": "no action was left; `dlg test` shows how",
    "cut_short": "the dialogue went on too long, and was cut short",
}


@click.command("eval")
@spec_argument
@policy_option
@click.option(
    "--dialogues",
    type=click.IntRange(min=1),
    default=DIALOGUES,
    show_default=True,
    help="How many to simulate.",
)
@seed_option
@click.option(
    "--baselines", "compare", is_flag=True, help="Score hand-written strategies too, on the same users."
)
@click.option(
    "--show", type=click.IntRange(min=0), default=0, metavar="N", help="Print N simulated dialogues in words."
)
@plot_option
@json_option
def command(
    path: Path,
    policy: Path | None,
    dialogues: int,
    seed: int,
    compare: bool,
    show: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Score a policy on simulated users: actions, turns, reward and success."""
    hierarchy = compile_spec(load_spec(path))
    chosen = policy_for(hierarchy, policy)
    for text in in_words(chosen, show, seed):
        click.echo(inert(text), err=as_json)
    backend = compiled(announce_compiling)
    own = evaluate(chosen, dialogues=dialogues, seed=seed, backend=backend)
    rivals = {
        name: evaluate(rival, dialogues=dialogues, seed=seed, backend=backend)
        for name, rival in (baselines(hierarchy) if compare else ())
    }
    ranked = [("learned", own), *sorted(rivals.items(), key=lambda item: -item[1].reward)]
    if as_json:
        click.echo(
            json.dumps(attrs.asdict(own) | {"baselines": {k: attrs.asdict(v) for k, v in rivals.items()}})
        )
    else:
        click.echo(as_text(own, ranked))
    if plot:
        plot_scores(hierarchy.spec.name, ranked, plot)


def in_words(policy: Policy, count: int, seed: int) -> Iterator[str]:
    for number, it in enumerate(simulate(policy, count, seed), start=1):
        ending = it.ending.replace("_", " ")
        heading = (
            f"Dialogue {number}: {it.task.name}, with the user {it.user}; {ending}, reward {it.reward:.1f}"
        )
        lines = Narrator(it.task, it.wishes, seed + number).tell(it.story)
        yield "\n".join([heading, *lines]).replace("\n", "\n  ") + "\n"


def as_text(own: Score, ranked: list[tuple[str, Score]]) -> str:
    lines = [columns([("", "actions", "turns", "reward", "success"), *(row(*item) for item in ranked)]), ""]
    lines.append(f"Means of {own.dialogues:,} simulated dialogues, with 95% intervals.")
    lines += [
        f"In {round(own.endings[ending] * own.dialogues):,} of them, {trouble}."
        for ending, trouble in TROUBLES.items()
        if own.endings[ending]
    ]
    return "\n".join(lines)


def row(name: str, score: Score) -> tuple[str, ...]:
    means = ("{:.2f} ± {:.2f}".format(*interval(score, it)) for it in ("actions", "turns", "reward"))
    return (name, *means, f"{score.success:.1%}")
