"""What the commands that simulate have in common: their options, their policy, and their progress line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dlgkit.conversation.bot import cached_policy
from dlgkit.hierarchy import Hierarchy, Policy

if TYPE_CHECKING:  # a chat with a cached policy never loads numpy
    from dlgkit.learning import Progress

COMPILING = (
    "numba is compiling the simulator, which takes 10 to 20 seconds. "
    "It does so once for this installation, and never again for a new or edited spec."
)
CLEAR_LINE = "\r\x1b[K"

seed_option = click.option(
    "--seed", type=int, default=0, show_default=True, help="The same seed gives the same result."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for other programs.")


def announce_compiling() -> None:
    click.echo(COMPILING, err=True)


def show_progress(progress: "Progress") -> None:
    """One line on standard error, kept up to date on a terminal. Use it inside `progress_line`."""
    if progress.point is None:
        announce_compiling()
    elif sys.stderr.isatty():
        point = progress.point
        news = f"{point.dialogues:,} dialogues, reward {point.score.reward:.2f}"
        click.echo(f"{CLEAR_LINE}Training {point.task}: {news}", err=True, nl=False)


@contextmanager
def progress_line() -> Iterator[None]:
    try:
        yield
    finally:
        if sys.stderr.isatty():
            click.echo(CLEAR_LINE, err=True, nl=False)


def policy_for(hierarchy: Hierarchy, path: Path | None) -> Policy:
    """The policy in a file, or else the cached one, trained if need be."""
    if path is not None:
        return Policy.load(path, hierarchy)
    with progress_line():
        return cached_policy(hierarchy, show_progress)
