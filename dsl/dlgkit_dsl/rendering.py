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
    @cache
    def lines_of(path: str) -> list[str]:
        try:
            return ((sources or {}).get(path) or read_text(Path(path), limits.TABLE_BYTES)).split("\n")
        except FileError:
            return []

    def paint(text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

    def draw(found: Diagnostic) -> Iterator[str]:
        span, other = found.span, found.other
        yield f"{_place(span)}{paint(found.level, found.level)}: {_printable(found.message)}"
        marks = [(span, "^", "", found.level), *([(other.span, "-", other.text, "other")] if other else [])]
        gutter = max(len(str(mark[0].line)) for mark in marks) + 2
        above = None
        for at, sign, label, role in sorted(marks, key=lambda mark: (mark[0].path != span.path, mark[0])):
            if at.line and (source := lines_of(at.path)[at.line - 1 : at.line]):
                shown, start, length = _excerpt(source[0], at)
                if at.path != span.path:
                    yield f"{'':{gutter}} in {_printable(at.path)}"
                if above != (above := (at.path, at.line, shown)):
                    yield f"{at.line:{gutter}} | {shown}".rstrip()
                yield f"{'':{gutter}} | {'':{start}}{paint(f'{sign * length} {label}'.rstrip(), role)}"
        if found.hint:
            yield f"  {paint('Hint', 'hint')}: {_printable(found.hint)}"

    return "\n\n".join("\n".join(draw(found)) for found in diagnostics)


def _place(span: Span) -> str:
    return f"{_printable(str(span))}: " if span.path else ""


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
