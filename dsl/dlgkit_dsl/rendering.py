"""Draw diagnostics: the place, the cause, the source line with a mark under it, and the way out."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Diagnostic
from dlgkit_dsl.files import FileError, read_text
from dlgkit_dsl.model.source import Span

WIDTH = 100
"""Characters shown of a long line."""

_COLOURS = {"error": "1;31", "warning": "1;33", "other": "36", "hint": "1"}


def render(
    diagnostics: Iterable[Diagnostic], sources: Mapping[str, str] | None = None, *, colour: bool = False
) -> str:
    return "\n\n".join("\n".join(lines) for lines in map(_Painter(sources or {}, colour).draw, diagnostics))


class _Painter:
    def __init__(self, sources: Mapping[str, str], colour: bool) -> None:
        self._sources, self._colour = sources, colour
        self._lines = cache(self._read)

    def draw(self, found: Diagnostic) -> Iterator[str]:
        place = f"{_printable(str(found.span))}: " if found.span.path else ""
        yield f"{place}{self._paint(found.level, found.level)}: {_printable(found.message)}"
        yield from self._marked_source(found)
        if found.hint:
            yield f"  {self._paint('Hint', 'hint')}: {_printable(found.hint)}"

    def _marked_source(self, found: Diagnostic) -> Iterator[str]:
        span, other = found.span, found.other
        marks = [(span, "^", "", found.level), *([(other.span, "-", other.text, "other")] if other else [])]
        margin, above = " " * (2 + max(len(str(mark[0].line)) for mark in marks)), None
        for at, sign, label, role in sorted(marks, key=lambda mark: (mark[0].path != span.path, mark[0])):
            for source in self._lines(at.path)[at.line - 1 : at.line]:
                shown, start, length = _excerpt(source, at)
                if at.path != span.path:
                    yield f"{margin} in {_printable(at.path)}"
                if (at.path, at.line, shown) != above:
                    yield f"{at.line:{len(margin)}} | {shown}".rstrip()
                above = at.path, at.line, shown
                yield f"{margin} | {' ' * start}{self._paint(f'{sign * length} {label}'.rstrip(), role)}"

    def _read(self, path: str) -> list[str]:
        try:
            return (self._sources.get(path) or read_text(Path(path), limits.TABLE_BYTES)).split("\n")
        except FileError:
            return []

    def _paint(self, text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if self._colour else text


def _excerpt(line: str, span: Span) -> tuple[str, int, int]:
    """The part of a line around a span, with the span's place and length in it, in terminal cells."""
    start = span.column - 1
    end = span.end_column - 1 if span.end_line == span.line else len(line)
    first = max(0, start - WIDTH // 2) if len(line) > WIDTH else 0
    last = first + WIDTH
    before = "..." * (first > 0) + _printable(line[first:start])
    marked = _printable(line[start : min(end, last)])
    after = _printable(line[end:last]) + "..." * (len(line) > last)
    return before + marked + after, _cells(before), max(1, _cells(marked))


def _printable(text: str) -> str:
    """Spell out whatever a terminal would act on or hide."""
    return "".join(c if c.isprintable() else " " if c in "\t\xa0" else ascii(c)[1:-1] for c in text)


def _cells(text: str) -> int:
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in shown)
