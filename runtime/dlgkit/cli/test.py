"""`dlg test`: a spec's scripted conversations, then the verifier."""

import datetime as dt
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from attrs import evolve

from dlgkit.analysis.verify import STEPS, Fault, Finding, Parameters, verify
from dlgkit.cli.arguments import policy_option, spec_argument
from dlgkit.cli.loading import compile_file, policy_for, progress_line, show_status
from dlgkit.cli.transcripts import Narrator
from dlgkit.conversation.bot import Bot
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.scripts import run_script
from dlgkit.hierarchy import Policy
from dlgkit.hooks import HookError
from dlgkit.inert_text import inert, log_to_stderr
from dlgkit_dsl.diagnostics import Diagnostic, render
from dlgkit_dsl.model.subtasks import Call

COLOURS = {"passed": "green", "proved": "green", "FAILED": "red", "unproved": "yellow"}
RULES_HINT = "Look at the `never` and `always` rules that apply there."
HINTS = {
    Fault.NO_ACTION: RULES_HINT,
    Fault.NO_WAY_ON: f"{RULES_HINT} If none is to blame, see `dlg explain`.",
    Fault.NO_VALUE: "Look at the checks on that slot. A call locks the values that its hook takes.",
}
NOT_PROVED = 3


@click.command("test")
@spec_argument
@policy_option
@click.option(
    "--hooks",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file of stand-ins, used instead of the spec's hooks. Default: the real hooks run.",
)
@click.option(
    "--now",
    type=click.DateTime(["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"]),
    metavar="DATE[THH:MM]",
    help="Pin the clock, as in 2030-01-31T09:00.",
)
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    default=STEPS,
    show_default=True,
    help="The most that a search tries.",
)
def test_command(
    path: Path, policy: Path | None, hooks: Path | None, now: dt.datetime | None, steps: int
) -> None:
    """Run a spec's tests, then verify its policy.

    Exits 1 if anything fails, and 3 if nothing does but a search was cut short.
    """
    log_to_stderr("%(message)s")
    chosen = policy_for(compile_file(path), policy, callers=True)
    spec = chosen.hierarchy.spec
    with_hooks = evolve(spec, hooks=hooks or spec.hooks)
    # The hooks are imported only if a test calls them, or if what they lock could meet a check.
    resources = BotResources(with_hooks, chosen, {}, None) if spec.scripts or spec.checks else None
    failed = run_scripts(Bot(resources), now) if resources and spec.scripts else 0

    parameters = hook_parameters(resources) if resources else {}
    today = now.date() if now else None
    findings = prove(chosen, steps, parameters, today)
    violated = show_violations(chosen, findings)
    if chosen.for_callers and not violated:
        click.echo("\nThe policy for callers:")
        spoken = chosen.spoken
        more = prove(spoken, steps, parameters, today)
        findings, violated = findings + more, show_violations(spoken, more)
    proved = all(finding.proved for finding in findings)
    tests = (
        f"{len(spec.scripts) - failed} of {len(spec.scripts)} tests passed." if spec.scripts else "No tests."
    )
    click.echo(f"\n{tests} {conclusion(violated, proved)}")
    if proved:
        for gap in gaps_in_the_proof(findings, locks_known=parameters is not None):
            click.echo(inert(f"Not covered: {gap}."))
    raise click.exceptions.Exit(1 if failed or violated else 0 if proved else NOT_PROVED)


def prove(policy: Policy, steps: int, parameters: Parameters | None, today: dt.date | None) -> list[Finding]:
    def show_search(task: str, states: int) -> None:
        show_status(f"Verifying {task}: {states:,} states")

    with progress_line():
        return [show_finding(it) for it in verify(policy, steps, parameters, today, progress=show_search)]


def hook_parameters(resources: BotResources) -> Parameters | None:
    """None if the hooks are not to be had, as when a program passes them to `dlgkit.load`."""
    parts = [part for subtask in resources.spec.subtasks.values() for part in subtask.parts]
    functions = {part.function for part in parts if isinstance(part, Call)}
    functions |= {table.function for table in resources.spec.tables.values() if table.function}
    try:
        return {function: resources.hooks.slots_for(function) for function in functions}
    except HookError:
        return None


def gaps_in_the_proof(findings: Iterable[Finding], *, locks_known: bool) -> Iterator[str]:
    for span in sorted({check.span for finding in findings for check in finding.uncovered}):
        yield f"whether the check at {span} always leaves a value to give"
    if not locks_known:
        yield "the values that calls lock, since the hooks could not be loaded. Give --hooks"


def conclusion(violated: bool, proved: bool) -> str:
    if violated:
        return "The policy has faults."
    if proved:
        return "The policy is verified: a user who answers can finish, and no call lacks its go-ahead."
    return "No fault was found, but a search was cut short, so nothing is proved of it. Try more --steps."


def show_outcome(outcome: str, subject: str) -> None:
    click.echo(f"{click.style(outcome.ljust(8), fg=COLOURS[outcome])}  {inert(subject)}")


def show_problem(problem: Diagnostic, heading: str, transcript: Iterable[str]) -> None:
    click.echo(f"\n{render([problem])}\n  {heading}")
    click.echo(textwrap.indent(inert("\n".join(transcript)), "    "))


def run_scripts(bot: Bot, now: dt.datetime | None) -> int:
    failed = 0
    for script in bot.spec.scripts:
        failure = run_script(bot, script, now)
        show_outcome("FAILED" if failure else "passed", script.title)
        if failure:
            failed += 1
            problem = Diagnostic(failure.span, f"The test fails, because {failure.found}")
            show_problem(problem, "The conversation:", failure.transcript)
            click.echo()
    return failed


def show_finding(finding: Finding) -> Finding:
    outcome = "FAILED" if finding.violation else "proved" if finding.proved else "unproved"
    place = finding.place
    show_status("")
    name = f"{place.name} ({', '.join(place.slots)})" if place.parent else f"{place.name}, between its frames"
    if outcome != "proved" or ":" not in finding.task:  # The frames for devices' roles are not the author's.
        show_outcome(outcome, f"{name}: {finding.states:,} states{', cut short' * (outcome == 'unproved')}")
    return finding


def show_violations(policy: Policy, findings: Iterable[Finding]) -> bool:
    """A fault in a frame may be found by the search of its task too, so the best story of each is shown."""
    found = [(it.task, it.violation) for it in findings if it.violation]
    ranked = sorted(found, key=lambda pair: (pair[1].certain, -len(pair[1].story)))
    for task, violation in {(it.place, it.fault): (task, it) for task, it in ranked}.values():
        place, fault = violation.place, violation.fault
        problem = Diagnostic(place.part.span, f"In `{place.name}`, {fault.value}.", HINTS.get(fault, ""))
        lines = list(Narrator(policy.hierarchy.tasks[task], {}).tell(violation.story))
        heading = "The shortest conversation that shows it:"
        if not violation.certain:
            heading = "It needs a state that only an unusual history, or none, may lead to:"
        show_problem(problem, heading, lines or ["(it happens before a word is said)"])
    return bool(found)
