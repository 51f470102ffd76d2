"""Text to words, words to statements, and statements to blocks by their indentation."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from attrs import Factory, define

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.syntax.grammar import load_grammar
from dlgkit_dsl.syntax.trees import Word

COMMENT = "COMMENT"
MARK = "MARK"
STRAY = "STRAY"
"""What no terminal matches. The parser reports it, as it does any word that is out of place."""

GOES_ON = ("|", ",")


@define(eq=False)
class Statement:
    """One statement, which may go on over several lines of the file, and the block under it."""

    indent: str
    words: list[Word]
    block: list["Statement"] = Factory(list)


@cache
def _token() -> re.Pattern[str]:
    grammar = load_grammar()
    marks = sorted((text for text in grammar.literals if not text.isidentifier()), key=len, reverse=True)
    # An unclosed string is taken whole, so that its text is not read as code.
    rest = {MARK: "|".join(map(re.escape, marks)), COMMENT: "#.*", STRAY: r'".*|\S'}
    return re.compile("|".join(f"(?P<{name}>{regex})" for name, regex in (grammar.patterns | rest).items()))


def words_in(text: str, path: str, line: int) -> Iterator[Word]:
    """The words of one line of a file, with its comment."""
    literals = load_grammar().literals
    for match in _token().finditer(text):
        kind, found = match.lastgroup or STRAY, match[0]
        if kind == MARK:
            kind = literals[found]
        elif kind == "NAME" and not found.isascii():
            found = unicodedata.normalize("NFC", found)
            kind = kind if found.isidentifier() else STRAY
        elif kind == "NUMBER" and len(found.replace(".", "")) > limits.DIGITS:
            kind = STRAY
        yield Word(found, kind, path, line, match.start() + 1, match.end() + 1)


def scan(text: str, path: str, problems: Problems, first_line: int = 1) -> list[Statement]:
    """A file's declarations, each a line with its block."""
    top = Statement("", [])
    parents = [top]
    for line in statements(text, path, problems, first_line):
        _attach(line, parents, problems)
    return top.block


def statements(text: str, path: str, problems: Problems, first_line: int = 1) -> Iterator[Statement]:
    line, count = None, 0
    for number, row in enumerate(text.split("\n"), first_line):
        words = line.words if line else []
        for word in words_in(row, path, number):
            if (count := count + 1) > limits.SPEC_TOKENS:
                message = f"This file has more words and marks than the limit of {limits.SPEC_TOKENS:,}."
                problems.error(word.span, message, "Move long lists of values into a table.")
                problems.incomplete = True
                return
            if word.type != COMMENT:
                words.append(word)
        if words:
            line = line or Statement(row[: words[0].column - 1].replace("\xa0", " "), words)
            if words[-1] not in GOES_ON:
                yield line
                line = None
    if line:
        yield line


def _attach(line: Statement, parents: list[Statement], problems: Problems) -> None:
    """Put a line in the block of the nearest open line that is indented less."""
    if clash := next((open for open in parents if not _comparable(open.indent, line.indent)), None):
        problems.error(
            line.words[0].span,
            f"This line and line {clash.words[0].line} mix tabs and spaces, so its depth is unclear.",
            "Indent a block with only spaces or only tabs.",
        )
        problems.excused.update(line.words)
        return
    while len(parents) > 1 and len(parents[-1].indent) >= len(line.indent):
        parents.pop()
    siblings = parents[-1].block
    if len(parents) > limits.NESTING:
        problems.error(line.words[0].span, f"Blocks nest deeper than the limit of {limits.NESTING}.")
        return
    opens_block = not siblings and len(parents) > 1
    expected_indent = siblings[0].indent if siblings else ""
    if not opens_block and line.indent != expected_indent:
        message = "This line's indentation matches no block above it."
        problems.error(line.words[0].span, message, "Line it up with the other lines of its block.")
    siblings.append(line)
    parents.append(line)


def _comparable(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def descend(line: Statement, parent: Statement | None = None) -> Iterator[tuple[Statement | None, Statement]]:
    """A line and all under it, in the order written, each after its parent."""
    yield parent, line
    for child in line.block:
        yield from descend(child, line)
