"""Mistakes as data. Each check words its own, and `rendering` draws them all."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from attrs import frozen

from dlgkit_dsl import limits
from dlgkit_dsl.errors import DlgError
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
        from dlgkit_dsl.rendering import render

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
        message = f"There is already a {kind} called `{name}`."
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
