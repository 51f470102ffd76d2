"""`dlg check`."""

import os
from collections import Counter
from pathlib import Path

import click

from dlgkit.analysis.checking import review
from dlgkit.cli.arguments import SpecPath
from dlgkit_dsl.diagnostics import render


@click.command("check")
@click.argument("paths", metavar="SPEC...", type=SpecPath(), nargs=-1, required=True)
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
def command(paths: tuple[Path, ...], strict: bool) -> None:
    """Report every mistake in some specs or language files.

    No hook is imported, and nothing is trained.
    """
    analyses = [review(path) for path in dict.fromkeys(paths)]
    used = {os.path.realpath(path) for each in analyses if each.is_whole for path in each.texts}
    # A file that one of these specs uses has been checked with it, and may mean nothing alone.
    kept = [each for each in analyses if each.is_whole or os.path.realpath(each.path) not in used]
    diagnostics = dict.fromkeys(found for each in kept for found in each.problems.diagnostics)
    if diagnostics:
        click.echo(render(diagnostics, colour=not os.environ.get("NO_COLOR")) + "\n")
    counts = Counter(found.level for found in diagnostics)
    summary = ", ".join(f"{count} {level}{'s' * (count > 1)}" for level, count in sorted(counts.items()))
    click.echo(f"Found {summary}." if counts else "No problems found.")
    if counts["error"] or (strict and counts):
        raise click.exceptions.Exit(1)
