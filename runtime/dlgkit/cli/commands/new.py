"""`dlg new`."""

import re
import shlex
from pathlib import Path

import click

from dlgkit.cli.arguments import bundled_examples
from dlgkit_dsl.checking.names import path_of
from dlgkit_dsl.errors import DlgError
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
def command(folder: Path, example: str) -> None:
    """Start a bot that works at once, in the folder NAME. Nothing is overwritten."""
    stem = folder.resolve().name.removesuffix(".dlg")
    folder = folder.with_suffix("") if folder.suffix == ".dlg" else folder
    spec = folder / f"{stem}.dlg"
    files = _files(bundled_examples()[example], spec, _dialogue_name(stem))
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


def _files(example: Path, spec: Path, name: str) -> dict[Path, bytes]:
    """The example under its new name, with its hooks and tables."""
    analysis = analyse(example)
    text = re.sub(r"(?m)^dialogue \S+", f"dialogue {name}", analysis.texts[str(example)], count=1)
    beside = [path_of(node.children[-1]) for rule in ("hooks", "table") for node in analysis.names.all(rule)]
    return {spec: text.encode()} | {spec.with_name(path.name): path.read_bytes() for path in beside}
