"""`dlg train`."""

import json
from pathlib import Path

import click

from dlgkit.cli.arguments import spec_argument
from dlgkit.cli.curves import learning_curves
from dlgkit.cli.plots import plot_curves, plot_option
from dlgkit.cli.training import json_option, progress_line, seed_option, show_progress
from dlgkit.hierarchy import cached_policy_path, compile_spec
from dlgkit.hierarchy.policy import refuse_to_replace
from dlgkit.learning import Training, train
from dlgkit.learning.methods import METHODS
from dlgkit_dsl import load_spec


@click.command("train")
@spec_argument
@click.option(
    "-o",
    "--output",
    metavar="POLICY",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to save the policy. Default: the cache that `dlg chat` reads.",
)
@click.option(
    "--dialogues", type=click.IntRange(min=1), help="How many to simulate. Default: until it stops improving."
)
@seed_option
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="default",
    help="`paper` is HSMQ-learning with policy switching, with its published settings.",
)
@click.option("--style", metavar="NAME", help="Keep to one style, with no switching.")
@plot_option
@json_option
def command(
    path: Path,
    output: Path | None,
    dialogues: int | None,
    seed: int,
    method: str,
    style: str | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Learn a policy from simulated users."""
    hierarchy = compile_spec(load_spec(path))
    if output:
        refuse_to_replace(output)
    with progress_line():
        training = train(
            hierarchy, seed=seed, dialogues=dialogues, method=method, style=style, progress=show_progress
        )
    # An experiment must not become the policy that people talk to.
    experiment = (dialogues, method, style) != (None, "default", None)
    saved = output or (None if experiment else cached_policy_path(hierarchy))
    if saved is not None:
        training.policy.save(saved)
    click.echo(json.dumps(as_data(training, saved)) if as_json else as_text(training, saved))
    if plot:
        plot_curves(hierarchy.spec.name, training.curve, plot)


def as_data(training: Training, saved: Path | None) -> dict[str, object]:
    curve = [
        {"task": it.task, "dialogues": it.dialogues, "reward": it.score.reward, "actions": it.score.actions}
        for it in training.curve
    ]
    totals = {"dialogues": training.dialogues, "actions": training.actions, "seconds": training.seconds}
    return {**totals, "policy": saved and str(saved), "curve": curve}


def as_text(training: Training, saved: Path | None) -> str:
    work = f"{training.dialogues:,} dialogues ({training.actions:,} actions) in {training.seconds:.2f} s"
    lines = [
        f"Simulated {work}." if training.curve else "This spec leaves nothing to learn.",
        f"Saved the policy to {saved}" if saved else "The policy was not saved. To keep it, add -o POLICY.",
        *learning_curves(training.curve),
    ]
    return "\n".join(lines)
