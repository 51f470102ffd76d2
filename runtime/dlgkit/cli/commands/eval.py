"""`dlg eval`."""

import json
from pathlib import Path

import attrs
import click

from dlgkit.cli.arguments import spec_argument
from dlgkit.cli.loading import policy_option
from dlgkit.cli.text import columns
from dlgkit.cli.training import announce_compiling, json_option, policy_for, seed_option
from dlgkit.hierarchy import compile_spec
from dlgkit.learning import Score, baselines, evaluate
from dlgkit.learning.evaluation import DIALOGUES
from dlgkit.learning.simulator import compiled
from dlgkit_dsl import load_spec

Z_95 = 1.96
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
@json_option
def command(path: Path, policy: Path | None, dialogues: int, seed: int, compare: bool, as_json: bool) -> None:
    """Score a policy on simulated users: actions, turns, reward and success."""
    hierarchy = compile_spec(load_spec(path))
    chosen = policy_for(hierarchy, policy)
    backend = compiled(announce_compiling)
    own = evaluate(chosen, dialogues=dialogues, seed=seed, backend=backend)
    rivals = {
        name: evaluate(rival, dialogues=dialogues, seed=seed, backend=backend)
        for name, rival in (baselines(hierarchy) if compare else ())
    }
    if as_json:
        click.echo(
            json.dumps(attrs.asdict(own) | {"baselines": {k: attrs.asdict(v) for k, v in rivals.items()}})
        )
    else:
        click.echo(as_text(own, rivals))


def as_text(own: Score, rivals: dict[str, Score]) -> str:
    ranked = [("learned", own), *sorted(rivals.items(), key=lambda item: -item[1].reward)]
    lines = [columns([("", "actions", "turns", "reward", "success"), *(row(*item) for item in ranked)]), ""]
    lines.append(f"Means of {own.dialogues:,} simulated dialogues, with 95% intervals.")
    lines += [
        f"In {round(own.endings[ending] * own.dialogues):,} of them, {trouble}."
        for ending, trouble in TROUBLES.items()
        if own.endings[ending]
    ]
    return "\n".join(lines)


def row(name: str, score: Score) -> tuple[str, ...]:
    means = (
        f"{getattr(score, it):.2f} ± {Z_95 * score.errors[it]:.2f}" for it in ("actions", "turns", "reward")
    )
    return (name, *means, f"{score.success:.1%}")
