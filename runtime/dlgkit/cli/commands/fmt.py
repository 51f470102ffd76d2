"""`dlg fmt`."""

import os
from pathlib import Path

import click

from dlgkit.inert_text import inert
from dlgkit_dsl import limits
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.files import FileError, read_text, write_atomically
from dlgkit_dsl.syntax.formatting import format_text


@click.command("fmt")
@click.argument(
    "paths", metavar="FILE...", type=click.Path(exists=True, path_type=Path), nargs=-1, required=True
)
@click.option("--check", is_flag=True, help="Change nothing; exit 1 if a file would change.")
def command(paths: tuple[Path, ...], check: bool) -> None:
    """Lay out .dlg files, or all those in a folder, in the one standard way."""
    failed = False
    for file in (
        file for path in paths for file in (sorted(path.rglob("*.dlg")) if path.is_dir() else [path])
    ):
        try:
            if _reformat(file, write=not check):
                click.echo(inert(f"{'Would reformat' if check else 'Reformatted'} {file}"))
                failed |= check
        except DlgError as error:
            click.echo(error, err=True)
            failed = True
    if failed:
        raise click.exceptions.Exit(1)


def _reformat(path: Path, *, write: bool) -> bool:
    """Whether its layout differs."""
    text = read_text(path, limits.SPEC_BYTES)
    formatted = format_text(text, str(path))
    if write and formatted != text:
        try:
            write_atomically(path, formatted.replace("\n", os.linesep).encode())
        except OSError as error:
            raise FileError(f"{path} cannot be written: {error.strerror}.") from None
    return formatted != text
