"""`dlg lsp`."""

from importlib.util import find_spec

import click

from dlgkit_dsl.errors import DlgError


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors always pass it.
def command() -> None:
    """Serve an editor over standard input and output, by the Language Server Protocol."""
    if find_spec("pygls") is None:
        raise DlgError('The language server needs the `lsp` extra: pip install "dlgkit[lsp]"')
    from dlgkit.cli.lsp.server import server

    server.start_io()
