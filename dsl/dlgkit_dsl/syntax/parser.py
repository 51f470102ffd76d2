"""Statements to trees.

Each declaration by itself goes through the automaton, with markers for its line ends and blocks. A statement
that does not fit is reported and dropped, and its declaration is parsed again. So one mistake costs one
statement, and the rest is still checked. The words of a dropped statement are `excused`, so that what it
would have declared is not also reported missing.
"""

from collections.abc import Callable

from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.syntax.grammar import END, Automaton
from dlgkit_dsl.syntax.mistakes import syntax_error
from dlgkit_dsl.syntax.scanner import Statement, descend, scan
from dlgkit_dsl.syntax.trees import Tree, Word

_PATIENCE = 200_000
"""Words to read again in one declaration, since each mistake sends us back to its first line."""


Parser = Callable[[str, str, Problems], list[Tree]]


def parse(text: str, path: str, problems: Problems) -> list[Tree]:
    return parse_lines(scan(text, path, problems), problems)


def parse_lines(declarations: list[Statement], problems: Problems) -> list[Tree]:
    trees = (_parse_declaration(line, problems) for line in declarations if not problems.full)
    return [tree for tree in trees if tree]


def marker(kind: str, after: Word) -> Word:
    """A terminal that has no text, such as the end of a line."""
    return Word("", kind, after.path, after.line, after.end, after.end)


def flatten(line: Statement) -> list[Word]:
    words = [*line.words, marker("_NL", line.words[-1])]
    if line.block:
        words.append(marker("_INDENT", words[-1]))
        for child in line.block:
            words += flatten(child)
        words.append(marker("_DEDENT", words[-1]))
    return words


def _parse_declaration(declaration: Statement, problems: Problems) -> Tree | None:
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


def _recover(declaration: Statement, words: list[Word], too_deep: bool, problems: Problems) -> bool:
    """Report the last of these words and drop its line. False if that was the declaration's own."""
    before = Automaton()  # The failed one may have reduced some choices away.
    before.run(words[:-1])
    expected = before.expected()
    culprit = words[-2] if expected == ["_INDENT"] else words[-1]
    begun = [(parent, line) for parent, line in descend(declaration) if line.words[0].line <= culprit.line]
    parent, line = begun[-1]
    problems.add(syntax_error(words[-1], expected, line, parent, too_deep))
    stray_block = words[-1].type == "_INDENT"
    if stray_block:
        _excuse(line, problems)
        line.block.clear()
    elif parent:
        _excuse(line, problems)
        parent.block.remove(line)
    return stray_block or parent is not None


def _excuse(line: Statement, problems: Problems) -> None:
    problems.excused.update(word for _, dropped in descend(line) for word in dropped.words)
