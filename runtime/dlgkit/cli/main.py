"""The `dlg` entry point. A subcommand's module is imported only when it runs, to keep start-up short."""

import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from dlgkit.inert_text import inert
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.loading import uncollected

COMMANDS = {
    "new": "authoring",
    "chat": "chat.loop",
    "check": "authoring",
    "fmt": "authoring",
    "compile": "compile",
    "train": "policies",
    "eval": "policies",
    "test": "test",
    "explain": "policies",
    "fit": "fit",
    "review": "review",
    "serve": "serve",
    "homeassistant": "homeassistant",
    "lsp": "authoring",
}
"""The module that holds each, as `NAME_command`."""


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name == "explain":
            # Threads only slow its many small matrix products. numpy reads this as it is imported.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        with uncollected():
            module = importlib.import_module(f"dlgkit.cli.{COMMANDS[cmd_name]}")
        gc.freeze()  # Code lives until the exit, so no collection need look at it again.
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def main(self, *arguments: Any, **options: Any) -> Any:
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # it was closed before we began
                setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().main(*arguments, **options)
        except OSError as error:  # such as a full disk behind standard output
            click.echo(inert(f"dlg cannot go on: {error}."), err=True)
            sys.stdout = None  # or what it still holds would fail again at exit
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DlgError as error:
            click.echo(inert(str(error)), err=True)
            ctx.exit(1)


@click.group(
    cls=LazyGroup, context_settings={"max_content_width": 120, "help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="dlgkit")
def dlg() -> None:
    """Write a dialogue as a short spec, let it learn when to ask and confirm, and talk to it."""
