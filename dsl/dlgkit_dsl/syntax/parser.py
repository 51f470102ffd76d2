"""Lines to trees. A line that does not fit the grammar is reported and left out, and the rest is kept."""

from collections.abc import Iterator

from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.syntax.automaton import Automaton
from dlgkit_dsl.syntax.grammar import END
from dlgkit_dsl.syntax.scanner import Line, scan
from dlgkit_dsl.syntax.trees import Node, Word

_PATIENCE = 200_000
"""Words to read again in one declaration, since each mistake sends us back to its first line."""


def parse(text: str, path: str, problems: Problems) -> list[Node]:
    return parse_lines(scan(text, path, problems), problems)


def parse_lines(declarations: list[Line], problems: Problems) -> list[Node]:
    trees = (_parse_declaration(line, problems) for line in declarations if not problems.full)
    return [tree for tree in trees if tree]


def marker(kind: str, after: Word) -> Word:
    """A terminal that has no text, such as the end of a line."""
    return Word("", kind, after.path, after.line, after.end, after.end)


def flatten(line: Line) -> list[Word]:
    words = [*line.words, marker("_NL", line.words[-1])]
    if line.block:
        words.append(marker("_INDENT", words[-1]))
        for child in line.block:
            words += flatten(child)
        words.append(marker("_DEDENT", words[-1]))
    return words


def _parse_declaration(declaration: Line, problems: Problems) -> Node | None:
    wasted = 0
    while wasted < _PATIENCE and not problems.full:
        words = flatten(declaration)
        words.append(marker(END, words[-1]))
        automaton = Automaton()
        taken = automaton.run(words)
        if taken == len(words):
            return automaton.tree
        if not _recover(declaration, words[: taken + 1], automaton.too_deep, problems):
            break
        wasted += len(words)
    _excuse(declaration, problems)
    return None


def _recover(declaration: Line, words: list[Word], too_deep: bool, problems: Problems) -> bool:
    """Report the last of these words and drop its line. False if that was the declaration's own."""
    from dlgkit_dsl.syntax.errors import complain

    before = Automaton()  # The failed one may have reduced some choices away.
    before.run(words[:-1])
    expected = before.expected()
    culprit = words[-2] if expected == ["_INDENT"] else words[-1]
    parent, line = [pair for pair in descend(declaration) if pair[1].words[0].line <= culprit.line][-1]
    problems.add(complain(words[-1], expected, line, parent, too_deep))
    if words[-1].type == "_INDENT":
        _excuse(line, problems)
        line.block.clear()
    elif parent:
        _excuse(line, problems)
        parent.block.remove(line)
    return parent is not None or words[-1].type == "_INDENT"


def descend(line: Line, parent: Line | None = None) -> Iterator[tuple[Line | None, Line]]:
    """A line and all under it, in the order written, each after its parent."""
    yield parent, line
    for child in line.block:
        yield from descend(child, line)


def _excuse(line: Line, problems: Problems) -> None:
    problems.excused.update(word for _, dropped in descend(line) for word in dropped.words)
