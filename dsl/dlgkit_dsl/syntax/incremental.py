"""Parsing for an editor: only the declarations that an edit has touched are read again.

A file is cut into stretches, each from one unindented line to the next. A stretch with no mistake is kept
under its text, and if it has moved, its words are given their new lines in place. So a file's trees are good
only until another version of it is parsed. A stretch with a mistake is parsed every time, to report it.
"""

import re
from collections.abc import Iterator

from attrs import define

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.syntax.parser import parse, parse_lines
from dlgkit_dsl.syntax.scanner import COMMENT, GOES_ON, descend, scan, words_in
from dlgkit_dsl.syntax.trees import Tree, Word

_UNINDENTED = re.compile(r"\n(?=[^\s#])")


@define
class _Stretch:
    text: str
    line: int
    trees: list[Tree]
    words: list[Word]
    """In order, with the comments."""
    markers: list[Word]
    """The line ends and block ends at which its trees stop."""
    is_sound: bool

    def move_to(self, line: int) -> None:
        if shift := line - self.line:
            for word in (*self.words, *self.markers):
                word.line += shift
            self.line = line


class IncrementalParser:
    def __init__(self) -> None:
        self._files: dict[str, list[_Stretch]] = {}

    def parse(self, text: str, path: str, problems: Problems) -> list[Tree]:
        """Gives what `parser.parse` would."""
        before = self._files.pop(path, [])
        if len(text) > limits.SPEC_TOKENS:  # It may pass that limit, which is on the file as a whole.
            return parse(text, path, problems)
        kept = {stretch.text: stretch for stretch in before if stretch.is_sound}
        stretches = self._files[path] = []
        line = 1
        for piece in _cut(text, kept):
            stretch = kept.pop(piece, None) or _read(piece, path, line, problems)
            stretch.move_to(line)
            stretches.append(stretch)
            line += piece.count("\n") + 1
        return [tree for stretch in stretches for tree in stretch.trees]

    def words(self, path: str) -> Iterator[Word]:
        """Those of the file as it was last parsed, with keywords told from names."""
        return (word for stretch in self._files.get(path, ()) for word in stretch.words)


def _cut(text: str, known: dict[str, _Stretch]) -> Iterator[str]:
    """A line that goes on takes the next with it, indented or not."""
    pending: list[str] = []
    for piece in _UNINDENTED.split(text):
        pending.append(piece)
        if piece in known or not _goes_on(piece):
            yield "\n".join(pending)
            pending = []
    if pending:
        yield "\n".join(pending)


def _goes_on(piece: str) -> bool:
    for row in reversed(piece.split("\n")):
        if code := [word for word in words_in(row, "", 0) if word.type != COMMENT]:
            return code[-1] in GOES_ON
    return False


def _read(text: str, path: str, line: int, problems: Problems) -> _Stretch:
    own = Problems()
    declarations = scan(text, path, own, line)
    words = [word for top in declarations for _, statement in descend(top) for word in statement.words]
    trees = parse_lines(declarations, own)
    for number, row in enumerate(text.split("\n"), line):
        if "#" in row:
            words += [word for word in words_in(row, path, number) if word.type == COMMENT]
    words.sort(key=lambda word: (word.line, word.column))
    for diagnostic in own.diagnostics:
        problems.add(diagnostic)
    problems.excused |= own.excused
    return _Stretch(text, line, trees, words, _markers(trees), not own.failed)


def _markers(trees: list[Tree]) -> list[Word]:
    nodes = list(trees)
    for node in nodes:
        nodes += [child for child in node.children if isinstance(child, Tree)]
    return list({id(word): word for node in nodes for word in (node.first, node.last) if not word}.values())
