"""Gather the declarations of a file and of every file that it uses."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import Factory, define

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Problems, suggest
from dlgkit_dsl.files import GRAMMARS, FileError, read_text
from dlgkit_dsl.model.source import NOWHERE, Span
from dlgkit_dsl.syntax.parser import parse
from dlgkit_dsl.syntax.trees import Node, Word, text_of


def path_of(word: Word) -> Path:
    """The file that a string names, from the folder of the file that it is written in."""
    return Path(word.path).parent / text_of(word)


def built_in_names() -> list[str]:
    return sorted(path.stem for path in GRAMMARS.glob("*.dlg"))


@define
class Sources:
    problems: Problems
    unsaved: Mapping[Path, str]
    """By real path, text to take in place of what is on disk."""
    texts: dict[str, str] = Factory(dict)
    """Of every file read."""

    def gather(self, path: Path, at: Span = NOWHERE) -> list[Node]:
        """Declarations in the order written, with each used file's in place, once."""
        return list(self._gather(path, at, set(), 0))

    def locate(self, word: Word, kind: str) -> Path | None:
        """The file meant by a path in quotes, or by the name of a built-in one."""
        if word.type == "STRING":
            return path_of(word)
        if word in built_in_names():
            return GRAMMARS / f"{word}.dlg"
        hint = f"For a file of your own, write its path in quotes. The built-in ones are in {GRAMMARS}."
        message = f"There is no built-in {kind} called `{word}`."
        self.problems.error(word.span, message, suggest(word, built_in_names(), hint))
        self.problems.incomplete = True
        return None

    def _gather(self, path: Path, at: Span, seen: set[str], depth: int) -> Iterator[Node]:
        try:
            text = self._read(path, seen, depth)
        except FileError as error:
            self.problems.error(at, str(error))
            self.problems.incomplete = True
            return
        for node in parse(text, str(path), self.problems):
            if node.data != "use":
                yield node
            elif used := self.locate(node.children[0], "library"):
                yield from self._gather(used, node.children[0].span, seen, depth + 1)

    def _read(self, path: Path, seen: set[str], depth: int) -> str:
        """Empty for a file already seen."""
        if depth > limits.NESTING:
            raise FileError(f"Files use each other deeper than the limit of {limits.NESTING}.")
        real = os.path.realpath(path)
        if real in seen:
            return ""
        seen.add(real)
        text = self.unsaved[Path(real)] if Path(real) in self.unsaved else read_text(path, limits.SPEC_BYTES)
        self.texts[str(path)] = text
        if sum(map(len, self.texts.values())) > limits.SPEC_BYTES:
            raise FileError(f"With {path}, the spec passes the limit of {limits.SPEC_BYTES / 1e6:g} MB.")
        return text
