"""The commands that simulate users: `dlg train`, `eval` and `explain`."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import attrs
import click

from dlgkit.analysis.decision_lists import SummaryRule
from dlgkit.analysis.explain import Explanation, dialogues_for_each_task, explain
from dlgkit.analysis.stories import simulate
from dlgkit.cli.arguments import json_option, policy_option, seed_option, spec_argument
from dlgkit.cli.loading import (
    announce_compiling,
    compile_file,
    policy_for,
    progress_line,
    show_progress,
    show_status,
)
from dlgkit.cli.plots import interval, learning_curves, plot_curves, plot_option, plot_scores
from dlgkit.cli.transcripts import Narrator
from dlgkit.hierarchy import Policy, cached_policy_path
from dlgkit.hierarchy.audiences import for_callers
from dlgkit.hierarchy.policy import refuse_to_replace
from dlgkit.inert_text import columns, inert
from dlgkit.learning import Score, Training, baselines, evaluate, train
from dlgkit.learning.evaluation import DIALOGUES
from dlgkit.learning.methods import METHODS
from dlgkit.learning.simulator import compiled
from dlgkit_dsl.loading import uncollected

TROUBLES = {
    "gave_up": "the bot ran out of patience",
    "stuck": "no action was left; `dlg test` shows how",
    "cut_short": "the dialogue went on too long, and was cut short",
}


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
def train_command(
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
    hierarchy = compile_file(path)
    if output:
        refuse_to_replace(output)
    learn = partial(train, seed=seed, dialogues=dialogues, method=method, style=style, progress=show_progress)
    # An experiment must not become the policy that people talk to.
    experiment = (dialogues, method, style) != (None, "default", None)
    saved = output or (None if experiment else cached_policy_path(hierarchy))
    with progress_line():
        training = learn(hierarchy)
        spoken = learn(callers) if saved and (callers := for_callers(hierarchy)) else None
    if saved is not None:
        attrs.evolve(training.policy, for_callers=spoken.policy.q_values if spoken else None).save(saved)
    if as_json:
        for_them = spoken and training_as_data(spoken, saved)
        click.echo(json.dumps(training_as_data(training, saved) | {"callers": for_them}))
    else:
        click.echo(training_as_text(training, spoken, saved))
    if plot:
        plot_curves(hierarchy.spec.name, training.curve, plot)


def training_as_data(training: Training, saved: Path | None) -> dict[str, object]:
    curve = [
        {"task": it.task, "dialogues": it.dialogues, "reward": it.score.reward, "actions": it.score.actions}
        for it in training.curve
    ]
    totals = {"dialogues": training.dialogues, "actions": training.actions, "seconds": training.seconds}
    return {**totals, "policy": saved and str(saved), "curve": curve}


def work_of(training: Training) -> str:
    return f"{training.dialogues:,} dialogues ({training.actions:,} actions) in {training.seconds:.2f} s"


def training_as_text(training: Training, spoken: Training | None, saved: Path | None) -> str:
    lines = [
        f"Simulated {work_of(training)}." if training.curve else "This spec leaves nothing to learn.",
        *([f"For callers, simulated {work_of(spoken)}."] if spoken and spoken.curve else []),
        f"Saved the policy to {saved}" if saved else "The policy was not saved. To keep it, add -o POLICY.",
        *learning_curves(training.curve),
    ]
    return "\n".join(lines)


callers_option = click.option(
    "--callers", is_flag=True, help="Take the policy and the users of a spoken conversation."
)


def policy_to_study(path: Path, policy: Path | None, callers: bool) -> Policy:
    chosen = policy_for(compile_file(path), policy, callers=callers)
    return chosen.spoken if callers else chosen


@click.command("eval")
@spec_argument
@policy_option
@callers_option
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
def eval_command(
    path: Path,
    policy: Path | None,
    callers: bool,
    dialogues: int,
    seed: int,
    compare: bool,
    show: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Score a policy on simulated users."""
    chosen = policy_to_study(path, policy, callers)
    hierarchy = chosen.hierarchy
    for text in in_words(chosen, show, seed):
        click.echo(inert(text), err=as_json)
    backend = compiled(announce_compiling)

    def scored(name: str, rival: Policy) -> Score:
        def show_count(played: int) -> None:
            show_status(f"Scoring {name}: {played:,} of {dialogues:,} dialogues")

        return evaluate(rival, dialogues=dialogues, seed=seed, backend=backend, progress=show_count)

    with progress_line():
        own = scored("the policy", chosen)
        rivals = {name: scored(name, rival) for name, rival in baselines(hierarchy)} if compare else {}
    ranked = [("learned", own), *sorted(rivals.items(), key=lambda item: -item[1].reward)]
    if as_json:
        scores = {name: attrs.asdict(score) for name, score in rivals.items()}
        click.echo(json.dumps(attrs.asdict(own) | {"baselines": scores}))
    else:
        click.echo(scores_as_text(own, ranked))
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


def scores_as_text(own: Score, ranked: list[tuple[str, Score]]) -> str:
    rows = [score_row(name, score) for name, score in ranked]
    table = columns([("", "actions", "turns", "reward", "success"), *rows])
    lines = [table, "", f"Means of {own.dialogues:,} simulated dialogues, with 95% intervals."]
    for ending, trouble in TROUBLES.items():
        if share := own.endings[ending]:
            lines.append(f"In {round(share * own.dialogues):,} of them, {trouble}.")
    return "\n".join(lines)


def score_row(name: str, score: Score) -> tuple[str, ...]:
    means = ("{:.2f} ± {:.2f}".format(*interval(score, it)) for it in ("actions", "turns", "reward"))
    return (name, *means, f"{score.success:.1%}")


@click.command("explain")
@spec_argument
@policy_option
@callers_option
def explain_command(path: Path, policy: Path | None, callers: bool) -> None:
    """Sum up a policy as rules."""
    chosen, backend = policy_to_study(path, policy, callers), compiled(announce_compiling)
    with progress_line(), uncollected():
        explained = explain(chosen, backend, lambda task: show_status(f"Explaining {task}"))
        explanations = [explanation_as_text(it) for it in explained]
    legend = (
        "The first rule that fits applies. "
        f"Shares are of the decisions in {dialogues_for_each_task(chosen):,} simulated dialogues."
        "\nPending is filled but not confirmed, and the focus is the slot at hand."
    )
    click.echo("\n\n".join([*explanations, legend]) if explanations else "This spec leaves nothing to learn.")


def explanation_as_text(explanation: Explanation) -> str:
    lines = [
        f"{explanation.smdp}, in {explanation.decisions:,} decisions:",
        rules_as_text(explanation.actions),
    ]
    if explanation.styles:
        lines += ["  When it asks, the style is:", rules_as_text(explanation.styles)]
    return "\n".join(lines)


def rules_as_text(rules: Sequence[SummaryRule]) -> str:
    rows = []
    for rule in rules:
        share = f"{rule.share:.0%}" if rule.share >= 0.005 else "<1%"
        condition = ", ".join(rule.conditions) or ("otherwise" if len(rules) > 1 else "always")
        # Rounded down, so that only a rule with no exception looks like one.
        agreement = f"(in {int(rule.agreement * 100)}% of these)" if rule.agreement < 1 else ""
        rows.append((share.rjust(4), f"{condition}: {rule.action}", agreement))
    return columns(rows, indent="  ")
