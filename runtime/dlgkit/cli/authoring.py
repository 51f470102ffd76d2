"""The commands for writing a spec: `dlg new`, `check`, `fmt` and `lsp`. None loads a bot."""

import os
import re
import shlex
from collections import Counter
from pathlib import Path

import click

from dlgkit.cli.arguments import SpecPath, bundled_examples, require_extra
from dlgkit.inert_text import counted, inert
from dlgkit_dsl import limits
from dlgkit_dsl.checking.names import path_of
from dlgkit_dsl.diagnostics import render
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.files import FileError, read_text, write_atomically
from dlgkit_dsl.loading import analyse


@click.command("new")
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
@click.option(
    "--from",
    "example",
    type=click.Choice(list(bundled_examples())),
    default="pizza",
    show_default=True,
    help="The bundled example to start from.",
)
def new_command(folder: Path, example: str) -> None:
    """Start a bot that works at once, in the folder NAME. Nothing is overwritten."""
    stem = folder.resolve().name.removesuffix(".dlg")
    folder = folder.with_suffix("") if folder.suffix == ".dlg" else folder
    spec = folder / f"{stem}.dlg"
    files = _example_files(bundled_examples()[example], spec, _dialogue_name(stem))
    if taken := [str(path) for path in files if path.exists() or path.is_symlink()]:
        raise DlgError(f"Nothing was written, since that would overwrite {', '.join(taken)}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, contents in files.items():
            with path.open("xb") as file:
                file.write(contents)
            click.echo(f"Created {path}")
    except OSError as error:
        raise DlgError(f"{error.filename} cannot be created: {error.strerror}.") from None
    click.echo(f"\nTalk to it:     dlg chat {shlex.quote(str(spec))}")
    click.echo(f"After an edit:  dlg check {shlex.quote(str(spec))}")


def _dialogue_name(stem: str) -> str:
    name = "".join(char if f"_{char}".isidentifier() else "_" for char in stem)
    return name if name.isidentifier() else f"_{name}"


def _example_files(example: Path, spec: Path, name: str) -> dict[Path, bytes]:
    """The example under its new name, with its hooks, tables and questions."""
    analysis = analyse(example)
    text = re.sub(r"(?m)^dialogue \S+", f"dialogue {name}", analysis.texts[str(example)], count=1)
    files = {spec: text.encode()}
    for declaration in (it for kind in ("hooks", "table", "faq") for it in analysis.names.all(kind)):
        source = path_of(next(it for it in declaration.children if getattr(it, "type", "") == "STRING"))
        files[spec.with_name(source.name)] = source.read_bytes()
    return files


@click.command("check")
@click.argument("paths", metavar="SPEC...", type=SpecPath(), nargs=-1, required=True)
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
def check_command(paths: tuple[Path, ...], strict: bool) -> None:
    """Report every mistake in some specs or language files.

    No hook is imported, and nothing is trained.
    """
    from dlgkit.analysis.checking import check_fully

    analyses = [check_fully(path) for path in dict.fromkeys(paths)]
    used = {os.path.realpath(path) for each in analyses if each.is_whole for path in each.texts}
    # A file that one of these specs uses has been checked with it, and may mean nothing alone.
    kept = [each for each in analyses if each.is_whole or os.path.realpath(each.path) not in used]
    diagnostics = dict.fromkeys(found for each in kept for found in each.problems.diagnostics)
    if diagnostics:
        click.echo(render(diagnostics, colour=not os.environ.get("NO_COLOR")) + "\n")
    counts = Counter(found.level for found in diagnostics)
    summary = ", ".join(counted(count, level) for level, count in sorted(counts.items()))
    click.echo(f"Found {summary}." if counts else "No problems found.")
    if counts["error"] or (strict and counts):
        raise click.exceptions.Exit(1)


@click.command("fmt")
@click.argument(
    "paths", metavar="FILE...", type=click.Path(exists=True, path_type=Path), nargs=-1, required=True
)
@click.option("--check", is_flag=True, help="Change nothing; exit 1 if a file would change.")
def fmt_command(paths: tuple[Path, ...], check: bool) -> None:
    """Lay out .dlg files in the one standard way.

    A folder stands for all those in it.
    """
    files: list[Path] = []
    for path in paths:
        files += sorted(path.rglob("*.dlg")) if path.is_dir() else [path]
    failed = False
    for file in files:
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
    from dlgkit_dsl.syntax.formatting import format_text

    text = read_text(path, limits.SPEC_BYTES)
    formatted = format_text(text, str(path))
    if write and formatted != text:
        try:
            write_atomically(path, formatted.replace("\n", os.linesep).encode())
        except OSError as error:
            raise FileError(f"{path} cannot be written: {error.strerror}.") from None
    return formatted != text


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors always pass it.
def lsp_command() -> None:
    """Run the language server, for an editor.

    It speaks the Language Server Protocol on standard input and output.
    """
    require_extra("lsp")
    from dlgkit.lsp.server import server

    server.start_io()
