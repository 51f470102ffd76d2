"""What a slash command is."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from attrs import frozen

if TYPE_CHECKING:
    from dlgkit.cli.repl.session import Session


@frozen
class SlashCommand:
    name: str
    summary: str
    run: Callable[["Session", str], str]
    """Takes the rest of the line, and gives plain text to show. It refuses by raising a `DlgError`."""
    arguments: str = ""
    """How `/help` writes them. A command without any is refused a line that has some."""
    completions: Callable[["Session"], Iterable[str]] = lambda session: ()
    """Words to offer for its arguments."""
