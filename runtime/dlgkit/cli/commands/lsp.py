"""`dlg lsp`."""

import click

from dlgkit.cli.extras import require_extra


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors always pass it.
def command() -> None:
    """Serve an editor over standard input and output, by the Language Server Protocol."""
    require_extra("lsp")
    from dlgkit.lsp.server import server

    server.start_io()
