"""The files open in an editor: which spec each belongs to, and positions in the editor's units."""

import os
import re
from collections.abc import Iterator
from itertools import accumulate, takewhile
from pathlib import Path

from lsprotocol import types
from pygls.workspace import Workspace

from dlgkit.analysis.checking import review
from dlgkit_dsl.loading import Analysis
from dlgkit_dsl.model.source import Span


class Documents:
    """A snapshot, to be replaced after any change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._units = workspace.position_codec.client_num_units
        self._reviews: dict[Path, Analysis] = {}
        self._rows: dict[str, list[str]] = {}
        opened = {self.path(each.uri): each for each in workspace.text_documents.values()}
        self.uris = {path: each.uri for path, each in opened.items()}
        self.texts = {
            path: re.sub(r"\r\n?", "\n", each.source).removeprefix("\ufeff") for path, each in opened.items()
        }

    def path(self, uri: str) -> Path:
        return Path(os.path.realpath(self._workspace.get_text_document(uri).path))

    def analysis(self, path: Path) -> tuple[Analysis, str]:
        """Of the spec that this file is or belongs to, with the file's path as its spans give it."""
        own = self._review(path)
        for other in () if own.is_whole else map(self._review, self._neighbours(path)):
            for spelling in other.texts if other.is_whole else ():
                if Path(os.path.realpath(spelling)) == path:
                    return other, spelling
        return own, str(path)

    def uri(self, path: str) -> str:
        real = Path(os.path.realpath(path))
        return self.uris.get(real) or real.as_uri()

    def range(self, span: Span) -> types.Range:
        start, end = (
            self._position(span.path, span.line, span.column),
            self._position(span.path, span.end_line, span.end_column),
        )
        return types.Range(start, end)

    def place(self, path: Path, position: types.Position) -> tuple[int, int]:
        """The line and column, as in a span."""
        widths = accumulate(map(self._units, self._row(str(path), position.line + 1)))
        return position.line + 1, 1 + len(list(takewhile(lambda width: width <= position.character, widths)))

    def _position(self, path: str, line: int, column: int) -> types.Position:
        row = self._row(path, line)
        return types.Position(
            line - 1, column - 1 if not row or row.isascii() else self._units(row[: column - 1])
        )

    def _row(self, path: str, line: int) -> str:
        if path not in self._rows:
            read = (each.texts[path] for each in self._reviews.values() if path in each.texts)
            self._rows[path] = (self.texts.get(Path(path)) or next(read, "")).split("\n")
        return "".join(self._rows[path][line - 1 : line])

    def _review(self, path: Path) -> Analysis:
        if path not in self._reviews:
            self._reviews[path] = review(path, self.texts)
        return self._reviews[path]

    def _neighbours(self, path: Path) -> Iterator[Path]:
        """Files that may use this one: those open, then those beside and just above it."""
        yield from self.texts
        for folder in path.parents[:2]:
            yield from sorted(folder.glob("*.dlg"))
