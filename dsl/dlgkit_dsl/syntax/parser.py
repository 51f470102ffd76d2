"""Text to trees, in three steps.

1. Scan: text to words, words to statements, and statements to blocks by their indentation.
2. Parse: each declaration by itself goes through the automaton, with markers for its line ends and blocks.
3. Recover: a statement that does not fit is reported and dropped, and its declaration is parsed again.

So one mistake costs one statement, and the rest is still checked. The words of a dropped statement are
`excused`, so that what it would have declared is not also reported missing. A syntax error is worded in
the author's terms, never the parser's.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

from attrs import Factory, define

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Diagnostic, Problems, closest, one_of
from dlgkit_dsl.syntax.grammar import END, Automaton, load_grammar
from dlgkit_dsl.syntax.trees import Tree, Word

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
    problems.add(_syntax_error(words[-1], expected, line, parent, too_deep))
    stray_block = words[-1].type == "_INDENT"
    if stray_block:
        _excuse(line, problems)
        line.block.clear()
    elif parent:
        _excuse(line, problems)
        parent.block.remove(line)
    return stray_block or parent is not None


def descend(line: Statement, parent: Statement | None = None) -> Iterator[tuple[Statement | None, Statement]]:
    """A line and all under it, in the order written, each after its parent."""
    yield parent, line
    for child in line.block:
        yield from descend(child, line)


def _excuse(line: Statement, problems: Problems) -> None:
    problems.excused.update(word for _, dropped in descend(line) for word in dropped.words)


# Why a word does not fit.

_IN_WORDS = {
    "NAME": "a name",
    "STRING": "text in double quotes",
    "NUMBER": "a number",
    "TIME": "a time such as 19:30",
    "DATE": "a date such as 2030-12-25",
    "ORDER": "a comparison",
    "_NL": "the end of the line",
}
_SUMMARIES = {
    "a type": {"NAME", "STRING", "NUMBER", "`many`", "`number`", "`date`", "`time`", "`yesno`", "`text`",
               "`pattern`", "`row`", "`money`"},
    "a condition": {"NAME", "STRING", "NUMBER", "TIME", "DATE", "`count`", "`(`", "`-`", "`not`"},
    "a value": {"NAME", "STRING", "NUMBER", "TIME", "DATE", "`count`", "`(`", "`-`"},
    "a comparison": {"`is`", "ORDER", "`+`", "`-`", "`*`", "`/`"},
    "an operator": {"`+`", "`-`", "`*`", "`/`"},
    "a number": {"NUMBER", "`-`"},
}  # fmt: skip
"""Sets of terminals that are better named than listed."""

_HABITS = (
    (r"['‘’“”„«»]", 'Put text between straight double quotes, "like this".'),
    (r"!=?|<>", "Write `is not` or `not`."),
    (r"=", "Compare with `is`, and declare with `:`."),
    (r"&|\|\|", "Join conditions with `and` and `or`."),
    (r"//", "A comment starts with `#`."),
    (r";", "A line needs no `;` at its end, and items are parted by `,`."),
    (r"if\b", "A condition starts with `when`."),
    (r":$", "A block needs no `:` before it."),
    (r"(?<=\d),\d|(?<=\d,)\d", "Write a number with a decimal point and no commas, as in 1250.5."),
    (r"%", "Write a share as a fraction of 1, as in 0.25."),
    (r"(?<=\d)-\d", "Write a range with two dots, as in 1..12."),
    (r"(?i)\d*[ap]m\b|\d+ [ap]m\b|(?<=\d)h", "Write a time on the 24-hour clock, as in 19:30."),
    (
        r"(?<=\w)-\w|(?<=\d)[^\W\d]",
        "Put it in double quotes if it is a value; in a name, use letters and `_`.",
    ),
)
"""What people bring from other notations, matched at the word that does not fit."""


def _syntax_error(
    word: Word, expected: list[str], line: Statement, parent: Statement | None, too_deep: bool
) -> Diagnostic:
    head = line.words[0]
    if too_deep:
        return Diagnostic(word.span, f"This nests deeper than the limit of {limits.NESTING}.")
    if expected == ["_INDENT"]:
        return Diagnostic(head.span, f"This `{head}` needs indented lines under it.")
    if word.type == "_INDENT":
        message = f"This line is indented, but the `{head}` above it takes no block."
        return Diagnostic(line.block[0].words[0].span, message, f"Line it up with the `{head}`.")
    if word.type == STRAY and word.startswith('"'):
        return Diagnostic(word.span, "This text has no closing quote.", 'End it with `"` on the same line.')
    if word.type == STRAY and word[0] in "0123456789":
        message = f"This number has more digits than the limit of {limits.DIGITS}."
        return Diagnostic(word.span, message, "If it is a code, put it in double quotes.")
    if word is head:
        return _bad_start(line, expected, parent)
    found = "the line ends" if word.type == "_NL" else f"found `{_shortened(word)}`"
    message = f"Expected {_describe(expected)} here, but {found}."
    return Diagnostic(word.span, message, _habit(word, line) or _way_out(word, expected, line))


def _bad_start(line: Statement, expected: list[str], parent: Statement | None) -> Diagnostic:
    word = line.words[0]
    keywords = keywords_among(expected)
    where = f"a line under `{parent.words[0]}`" if parent else "a declaration"
    if word in GOES_ON:
        hint = f"To go on over several lines, end each with the `{word}`."
    elif close := closest(word, keywords):
        hint = f"Did you mean `{close}`?"
    elif parent and word in keywords_among(Automaton().expected()):
        hint = f"A `{word}` stands by itself, with no indentation."
    elif not parent and word in load_grammar().literals and word.isidentifier():
        hint = "If it belongs to the declaration above, indent it."
    elif word in ("compete", "until"):
        hint = "Indent it under a `collect` or an `offer`."
    else:
        hint = _habit(word, line) or f"Start it with {_describe(expected)}."
    return Diagnostic(word.span, f"`{_shortened(word)}` cannot start {where}.", hint)


def _way_out(word: Word, expected: list[str], line: Statement) -> str:
    before = [other for other in line.words if other.span < word.span]
    went_on = [other for other in before[-2:] if other in GOES_ON and other.line < word.line]
    if word.type == "NAME" and (close := closest(word, keywords_among(expected))):
        return f"Did you mean `{close}`?"
    if went_on:
        return f"Line {went_on[-1].line} ends in `{went_on[-1]}`, so it goes on here."
    if word.type == "NAME" and "STRING" in expected:
        return "Put the text in double quotes."
    if word.type == "STRING" and "NAME" in expected:
        return "A name takes no quotes."
    if "VBAR" in expected and word.type in ("NAME", "STRING", "COMMA"):
        return "Part values with `|`, and put one of several words in double quotes."
    if "COMMA" in expected and word.type == before[-1].type:
        return "Put a `,` between them."
    if word.type == "_NL" and "ELSE" in expected:
        return 'Add what the bot says when it is false: `else "MESSAGE"`.'
    return ""


def _habit(word: Word, line: Statement) -> str:
    """The hint for a habit of another notation, found in the text around a word."""
    row = ""
    for other in line.words:
        if other.line == word.line and abs(other.column - word.column) < 100:
            row = row.ljust(other.column - max(1, word.column - 100)) + other
    at = min(word.column - 1, 100)
    return next((hint for regex, hint in _HABITS if re.compile(regex).match(row, at)), "")


def keywords_among(terminals: list[str]) -> list[str]:
    literals = load_grammar().literals
    return sorted(text for text, kind in literals.items() if kind in terminals and text.isidentifier())


def _describe(terminals: list[str]) -> str:
    spelled = {kind: f"`{text}`" for text, kind in load_grammar().literals.items()}
    left = {spelled.get(kind, kind) for kind in terminals if kind in spelled or kind in _IN_WORDS}
    named = []
    for summary, members in _SUMMARIES.items():
        if members <= left:
            left -= members
            named.append(summary)
    listed = sorted(left, key=lambda item: (item == "_NL", item.startswith("`"), item))
    return one_of([*named, *(_IN_WORDS.get(item, item) for item in listed)] or ["nothing more"])


def _shortened(word: str) -> str:
    return word if len(word) <= 40 else f"{word[:37]}..."
