"""Mistakes as data, and how they are drawn.

Each check words its own mistake and hands it to `Problems`, then goes on, so that one run shows them all.
`render` draws each as its place, its cause, the source line with a mark under it, and the way out.
Whatever it quotes from a file is made printable first.
"""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from attrs import frozen

from dlgkit_dsl import limits
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.files import FileError, read_text
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.syntax.trees import Word

Level = Literal["error", "warning"]


@frozen
class Label:
    span: Span
    text: str


@frozen
class Diagnostic:
    span: Span
    message: str
    hint: str = ""
    """The way out."""
    level: Level = "error"
    other: Label | None = None
    """The second place in a conflict."""


class SpecError(DlgError):
    """A spec has mistakes. `sources` has the text of any file that is not as on disk."""

    def __init__(self, diagnostics: Iterable[Diagnostic], sources: Mapping[str, str] | None = None) -> None:
        self.diagnostics = tuple(diagnostics)
        self.sources = sources
        super().__init__(self.diagnostics, sources)

    def __str__(self) -> str:
        return render(self.diagnostics, self.sources)


class Problems:
    """Collects every mistake of a run, instead of stopping at the first."""

    def __init__(self) -> None:
        self._found: dict[Diagnostic, None] = {}
        self._counts: Counter[Level] = Counter()
        self.excused: set[str] = set()
        """Names on lines that could not be read. Their absence is no second mistake."""
        self.incomplete = False
        """Whether a whole file could not be read, so that any name may be missing."""

    @property
    def count(self) -> int:
        return len(self._found)

    @property
    def failed(self) -> bool:
        return self._counts["error"] > 0

    @property
    def full(self) -> bool:
        return self._counts["error"] > limits.PROBLEMS

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(sorted(self._found, key=lambda found: found.span))

    def add(self, diagnostic: Diagnostic) -> None:
        level = diagnostic.level
        if diagnostic in self._found or self._counts[level] > limits.PROBLEMS:
            return
        self._counts[level] += 1
        if self._counts[level] > limits.PROBLEMS:
            message = f"There are more than {limits.PROBLEMS} {level}s. The rest are not shown."
            diagnostic = Diagnostic(diagnostic.span, message, level=level)
        self._found[diagnostic] = None

    def error(self, span: Span, message: str, hint: str = "", other: Label | None = None) -> None:
        self.add(Diagnostic(span, message, hint, "error", other))

    def warn(self, span: Span, message: str, hint: str = "", other: Label | None = None) -> None:
        self.add(Diagnostic(span, message, hint, "warning", other))

    def unknown(self, name: Word, kind: str, candidates: Collection[str], hint: str = "") -> None:
        """Report a name that refers to nothing. `hint` is for when no candidate is close."""
        if name not in self.excused and not self.incomplete and not self.full:
            self.error(name.span, f"There is no {kind} called `{name}`.", suggest(name, candidates, hint))

    def duplicate(self, name: Word, kind: str, first: Span) -> None:
        message = f"There is already {a_or_an(kind)} called `{name}`."
        self.error(name.span, message, "Rename or remove one of them.", Label(first, "first declared here"))

    def repeated(self, keyword: Word, first: Span) -> None:
        self.error(
            keyword.span, f"`{keyword}` is given twice.", "Keep one.", Label(first, "first given here")
        )


def suggest(name: str, candidates: Collection[str], otherwise: str = "") -> str:
    """The way out of a wrong name: a close one, or else `otherwise`, or else the choices if few."""
    if close := closest(name, candidates):
        return f"Did you mean `{close}`?"
    if otherwise or not 0 < len(candidates) <= 12:
        return otherwise
    return f"It can be {one_of(f'`{candidate}`' for candidate in candidates)}."


def closest(name: str, candidates: Collection[str]) -> str | None:
    """A candidate that differs only by case, or by edits to at most a third of the name."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    if len(name) > 100:
        return None
    edits = max(len(name) // 3, int(len(name) > 1))
    best = extractOne(name, list(candidates), scorer=OSA.distance, processor=str.casefold, score_cutoff=edits)
    return best[0] if best else None


def one_of(items: Iterable[str], joiner: str = "or") -> str:
    *most, last = items
    return f"{', '.join(most)} {joiner} {last}" if most else last


def a_or_an(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeio" else f"a {noun}"


WIDTH = 100
"""Characters shown of a long line."""

_COLOURS = {"error": "1;31", "warning": "1;33", "other": "36", "hint": "1"}


def render(
    diagnostics: Iterable[Diagnostic], sources: Mapping[str, str] | None = None, *, colour: bool = False
) -> str:
    painter = _Painter(sources or {}, colour)
    return "\n\n".join("\n".join(painter.draw(found)) for found in diagnostics)


class _Mark(NamedTuple):
    span: Span
    sign: str
    label: str
    role: str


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
        own_file = found.span.path
        marks = [_Mark(found.span, "^", "", found.level)]
        if found.other:
            marks.append(_Mark(found.other.span, "-", found.other.text, "other"))
        marks.sort(key=lambda mark: (mark.span.path != own_file, mark))
        margin = " " * (2 + max(len(str(mark.span.line)) for mark in marks))

        last_shown = None
        for at, sign, label, role in marks:
            lines = self._lines(at.path)
            if not 1 <= at.line <= len(lines):
                continue
            shown, start, length = _excerpt(lines[at.line - 1], at)
            if at.path != own_file:
                yield f"{margin} in {_printable(at.path)}"
            if (at.path, at.line, shown) != last_shown:
                yield f"{at.line:{len(margin)}} | {shown}".rstrip()
            last_shown = at.path, at.line, shown
            underline = f"{sign * length} {label}".rstrip()
            yield f"{margin} | {' ' * start}{self._paint(underline, role)}"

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
