"""The one layout of a .dlg file. Only white space changes, so the meaning and the comments stay."""

from collections.abc import Iterator
from itertools import pairwise

from dlgkit_dsl.diagnostics import Problems, SpecError
from dlgkit_dsl.syntax.parser import parse_lines
from dlgkit_dsl.syntax.scanner import COMMENT, Statement, descend, scan, words_in
from dlgkit_dsl.syntax.trees import Tree, Word

INDENT = "  "
_NO_SPACE_BEFORE = {",", ":", ")", ".", ".."}
_NO_SPACE_AFTER = {"(", ".", ".."}


def format_text(text: str, path: str) -> str:
    """Raises SpecError on a syntax error. Names need not resolve, so any .dlg file can be formatted."""
    problems = Problems()
    declarations = scan(text, path, problems)
    signs = {id(word) for tree in parse_lines(declarations, problems) for word in _signs(tree)}
    if problems.failed:
        raise SpecError(problems.diagnostics, {path: text})
    rows = text.split("\n")
    code = _code(declarations, signs)
    lines = _with_comments(rows, code)
    kept = [line for before, line in pairwise(["", *lines]) if line or (before and code)]
    laid_out = "\n".join(kept).rstrip("\n")
    return f"{laid_out}\n" if laid_out else ""


def _signs(tree: Tree) -> Iterator[Word]:
    """Each minus that belongs to what follows it."""
    pending = [tree]
    while pending:
        node = pending.pop()
        pending += [child for child in node.children if isinstance(child, Tree)]
        if node.data in ("number", "minus") and node.children[0]:
            yield node.children[0]


def _code(declarations: list[Statement], signs: set[int]) -> dict[int, str]:
    """By line number, each line that has code, laid out."""
    code: dict[int, str] = {}
    depths: dict[Statement | None, int] = {None: -1}
    for parent, line in (pair for declaration in declarations for pair in descend(declaration)):
        depth = depths[line] = depths[parent] + 1
        pieces = {line.words[0].line: [INDENT * depth, line.words[0]]}
        for before, word in pairwise(line.words):
            if word.line != before.line:
                pieces[word.line] = [INDENT * (depth + 1 + bool(line.block))]  # Apart from its block.
            elif id(before) not in signs and _spaced(before, word):
                pieces[word.line].append(" ")
            pieces[word.line].append(word)
        code |= {number: "".join(each) for number, each in pieces.items()}
    return code


def _spaced(before: Word, word: Word) -> bool:
    return before not in _NO_SPACE_AFTER and word not in _NO_SPACE_BEFORE and before.type != "COUNT"


def _with_comments(rows: list[str], code: dict[int, str]) -> list[str]:
    """A comment by itself lines up with the code below it, unless it was indented further than that."""
    following, below = {}, 0
    for number in range(len(rows), 0, -1):
        below = following[number] = number if number in code else below
    lines, above = [], 0
    for number, row in enumerate(rows, 1):
        comment = "".join(word for word in words_in(row, "", 0) if word.type == COMMENT).rstrip()
        if number in code:
            above = number
            lines.append(f"{code[number]}  {comment}".rstrip())
        else:
            below = following[number]
            depth_below = _width(rows[below - 1]) if below else 0
            indent_above, indent_below = _width(code.get(above, "")), _width(code.get(below, ""))
            ends_block_above = _width(row) > depth_below and indent_above > indent_below
            indent = indent_above if ends_block_above else indent_below
            lines.append(" " * indent + comment if comment else "")
    return lines


def _width(row: str) -> int:
    return len(row) - len(row.lstrip())
