"""The protocol's requests, each answered from the documents as they now stand.

An edit is answered at once with its errors. The warnings and the compiler take longer, so they wait for a
pause in the typing.
"""

import asyncio
import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import Workspace

from dlgkit.lsp.completion import complete
from dlgkit.lsp.rechecking import Rechecker
from dlgkit.lsp.symbols import COLOURS, Symbols
from dlgkit_dsl import SpecError
from dlgkit_dsl.diagnostics import Diagnostic
from dlgkit_dsl.loading import Analysis, uncollected
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.syntax.formatting import format_text
from dlgkit_dsl.syntax.incremental import IncrementalParser

TYPING_PAUSE = 0.3
"""Seconds."""
_BURST = 0.005
"""Edits that come within this many seconds of each other are answered as one."""

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_ICONS = {
    "keyword": types.CompletionItemKind.Keyword,
    "slot": types.CompletionItemKind.Variable,
    "value": types.CompletionItemKind.EnumMember,
    "column": types.CompletionItemKind.Field,
    "subtask": types.CompletionItemKind.Function,
    "function": types.CompletionItemKind.Method,
}


class Documents:
    """The files open in an editor: which spec each belongs to, and positions in the editor's units.

    This is a snapshot, to be replaced after any change.
    """

    def __init__(
        self, workspace: Workspace, parser: IncrementalParser, recheckers: dict[Path, Rechecker]
    ) -> None:
        self._parser, self._recheckers = parser, recheckers
        self._workspace = workspace
        self._units = workspace.position_codec.client_num_units
        self._analyses: dict[Path, Analysis] = {}
        self._rows: dict[str, list[str]] = {}
        opened = {self.path(each.uri): each for each in workspace.text_documents.values()}
        self.uris = {path: each.uri for path, each in opened.items()}
        self.texts = {
            path: re.sub(r"\r\n?", "\n", each.source).removeprefix("\ufeff") for path, each in opened.items()
        }

    def path(self, uri: str) -> Path:
        return Path(os.path.realpath(self._workspace.get_text_document(uri).path))

    def text(self, path: Path) -> str:
        """An editor may ask about a file that it has not opened. That is read from disk, if it can be."""
        return self.texts[path] if path in self.texts else self._analysis_of(path).texts.get(str(path), "")

    def analysis(self, path: Path) -> tuple[Analysis, str]:
        """Of the spec that this file is or belongs to, with the file's path as its spans give it."""
        own = self._analysis_of(path)
        if own.is_whole:
            return own, str(path)
        for other in map(self._analysis_of, self._neighbours(path)):
            spellings = [used for used in other.texts if Path(os.path.realpath(used)) == path]
            if other.is_whole and spellings:
                return other, spellings[0]
        return own, str(path)

    def symbols(self, path: Path) -> Symbols:
        analysis, spelling = self.analysis(path)
        return Symbols(analysis, spelling, self._parser.words(spelling))

    def uri(self, path: str) -> str:
        real = Path(os.path.realpath(path))
        return self.uris.get(real) or real.as_uri()

    def range(self, span: Span) -> types.Range:
        start = self._position(span.path, span.line, span.column)
        end = self._position(span.path, span.end_line, span.end_column)
        return types.Range(start, end)

    def place(self, path: Path, position: types.Position) -> tuple[int, int]:
        """The line and column, as in a span."""
        line = position.line + 1
        row = "".join(self.text(path).split("\n")[line - 1 : line])
        ends = list(accumulate(map(self._units, row)))
        return line, 1 + bisect_right(ends, position.character)

    def _position(self, path: str, line: int, column: int) -> types.Position:
        row, characters = self._row(path, line), column - 1
        units = characters if row.isascii() else self._units(row[:characters])
        return types.Position(line - 1, units)

    def _row(self, path: str, line: int) -> str:
        if path not in self._rows:
            read = (each.texts[path] for each in self._analyses.values() if path in each.texts)
            self._rows[path] = (self.texts.get(Path(path)) or next(read, "")).split("\n")
        return "".join(self._rows[path][line - 1 : line])

    def _analysis_of(self, path: Path) -> Analysis:
        if path not in self._analyses:
            rechecker = self._recheckers.setdefault(path, Rechecker(path, self._parser.parse))
            self._analyses[path] = rechecker.analyse(self.texts)
        return self._analyses[path]

    def _neighbours(self, path: Path) -> Iterator[Path]:
        """Files that may use this one: those open, then those beside and just above it."""
        yield from self.texts
        for folder in path.parents[:2]:
            yield from sorted(folder.glob("*.dlg"))


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("dlg", version("dlgkit"), text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self._documents: Documents | None = None
        self._parser = IncrementalParser()
        self._recheckers: dict[Path, Rechecker] = {}
        self._found_closer = False
        """Whether the last close look found anything."""
        self._timer: asyncio.TimerHandle | None = None
        self._marked: set[str] = set()

    @property
    def documents(self) -> Documents:
        self._documents = self._documents or Documents(self.workspace, self._parser, self._recheckers)
        return self._documents

    def changed(self) -> None:
        self._documents = None
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_BURST, self._glance)

    def location(self, span: Span) -> types.Location:
        return types.Location(self.documents.uri(span.path), self.documents.range(span))

    def _analyses(self) -> list[Analysis]:
        """For every open file, since one may use another."""
        found = (self.documents.analysis(path)[0] for path in self.documents.texts)
        return list({analysis.path: analysis for analysis in found}.values())

    @uncollected()
    def _glance(self) -> None:
        analyses = self._analyses()
        # With nothing new to say, the warnings on show stay, so that they do not flicker.
        if not self._found_closer or any(analysis.problems.failed for analysis in analyses):
            self._publish(_diagnostics(analyses))
            self._found_closer = False
        self._timer = asyncio.get_running_loop().call_later(TYPING_PAUSE, self._look_closer)

    def _look_closer(self) -> None:
        analyses = self._analyses()
        at_a_glance = _diagnostics(analyses)
        texts = self.documents.texts
        found = _diagnostics(
            [self._recheckers[each.path].check_fully(texts) if each.spec else each for each in analyses]
        )
        if self._found_closer or found != at_a_glance:
            self._publish(found)
        self._found_closer = found != at_a_glance

    def _publish(self, found: list[Diagnostic]) -> None:
        """To every open file, and to closed ones where a mistake lies."""
        documents = self.documents
        by_uri = defaultdict(list)
        for diagnostic in found:
            if diagnostic.span.path:
                by_uri[documents.uri(diagnostic.span.path)].append(self._converted(diagnostic))
        # A file that had a mistake last time must be told that it has gone.
        uris = {*documents.uris.values(), *by_uri, *self._marked}
        self._marked = set(by_uri)
        for uri in sorted(uris):
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, by_uri[uri]))

    def _converted(self, found: Diagnostic) -> types.Diagnostic:
        others = [found.other] if found.other else []
        return types.Diagnostic(
            self.documents.range(found.span),
            f"{found.message}\n{found.hint}".rstrip(),
            _SEVERITIES[found.level],
            source="dlg",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(other.span), other.text) for other in others
            ],
        )


def _diagnostics(analyses: list[Analysis]) -> list[Diagnostic]:
    return list(dict.fromkeys(found for analysis in analyses for found in analysis.problems.diagnostics))


server = Server()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def refresh(_params: Any) -> None:
    server.changed()


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "{"]))
def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
    documents = server.documents
    path = documents.path(params.text_document.uri)
    line, column = documents.place(path, params.position)
    *above, row = documents.text(path).split("\n")[:line]
    offers = complete("\n".join([*above, row[: column - 1]]), documents.analysis(path)[0].names)
    return [
        types.CompletionItem(
            str(text), kind=_ICONS.get(kind, types.CompletionItemKind.Reference), detail=kind
        )
        for text, kind in offers.items()
    ]


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    documents = server.documents
    path = documents.path(params.text_document.uri)
    span = documents.symbols(path).definition(*documents.place(path, params.position))
    return server.location(span) if span else None


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    path = server.documents.path(params.text_document.uri)
    text = server.documents.text(path)
    try:
        formatted = format_text(text, str(path))
    except SpecError:  # Its diagnostics already say why.
        return []
    rows = text.split("\n")
    whole = server.documents.range(Span(str(path), 1, 1, len(rows), len(rows[-1]) + 1))
    return [types.TextEdit(whole, formatted)] if formatted != text else []


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(COLOURS, []))
def semantic_tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
    documents = server.documents
    data: list[int] = []
    last = types.Position(0, 0)
    for span, colour in documents.symbols(documents.path(params.text_document.uri)).colours():
        extent = documents.range(span)
        start, length = extent.start, extent.end.character - extent.start.character
        # The protocol places each token relative to the one before.
        down = start.line - last.line
        across = start.character if down else start.character - last.character
        data += [down, across, length, COLOURS.index(colour), 0]
        last = start
    return types.SemanticTokens(data)
