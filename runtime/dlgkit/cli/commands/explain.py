"""`dlg explain`."""

from collections.abc import Sequence
from pathlib import Path

import click

from dlgkit.analysis.explain import DIALOGUES, Explanation, explain
from dlgkit.analysis.explain.rules import Rule
from dlgkit.cli.arguments import spec_argument
from dlgkit.cli.loading import policy_option
from dlgkit.cli.training import policy_for
from dlgkit.hierarchy import compile_spec
from dlgkit.inert_text import columns
from dlgkit_dsl import load_spec


@click.command("explain")
@spec_argument
@policy_option
def command(path: Path, policy: Path | None) -> None:
    """Sum up a policy as rules, with the share of its decisions that each covers."""
    hierarchy = compile_spec(load_spec(path))
    explanations = [as_text(it) for it in explain(policy_for(hierarchy, policy))]
    legend = (
        f"The first rule that fits applies. Shares are of the decisions in {DIALOGUES:,} simulated dialogues."
        "\nPending is filled but not confirmed, and the focus is the slot at hand."
    )
    click.echo("\n\n".join([*explanations, legend]) if explanations else "This spec leaves nothing to learn.")


def as_text(explanation: Explanation) -> str:
    lines = [f"{explanation.smdp}, in {explanation.decisions:,} decisions:", listed(explanation.actions)]
    if explanation.styles:
        lines += ["  When it asks, the style is:", listed(explanation.styles)]
    return "\n".join(lines)


def listed(rules: Sequence[Rule]) -> str:
    default = "otherwise" if len(rules) > 1 else "always"
    return columns(
        (
            (
                f"{rule.share:.0%}".rjust(4) if rule.share >= 0.005 else " <1%",
                f"{', '.join(rule.conditions) or default}: {rule.action}",
                # Rounded down, so that only a rule with no exception looks like one.
                f"(in {int(rule.agreement * 100)}% of these)" if rule.agreement < 1 else "",
            )
            for rule in rules
        ),
        indent="  ",
    )
