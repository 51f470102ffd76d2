"""How the commands that converse get their bot, and where they keep its files."""

import hashlib
import os
from pathlib import Path

import click
import platformdirs

import dlgkit
from dlgkit.cli.training import progress_line, show_progress

policy_option = click.option(
    "--policy",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file from `dlg train -o`. Default: the cached policy, trained if need be.",
)
log_option = click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Append each turn to this file, as JSON Lines for `dlg fit`. Secrets are left out.",
)


def file_stem(spec: Path) -> str:
    """Tells apart specs of one name in different folders."""
    return f"{spec.stem}-{hashlib.sha256(os.fsencode(spec.resolve())).hexdigest()[:8]}"


def default_store(spec: Path) -> Path:
    return platformdirs.user_data_path("dlgkit") / f"{file_stem(spec)}.sqlite"


def load_bot(spec: Path, policy: Path | None, store: Path) -> dlgkit.Bot:
    with progress_line():
        return dlgkit.load(spec, policy=policy, store=store, progress=show_progress)
