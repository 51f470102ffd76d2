"""Why a word does not fit, in the author's terms and never the parser's."""

import re

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Diagnostic, closest, one_of
from dlgkit_dsl.syntax.grammar import Automaton, load_grammar
from dlgkit_dsl.syntax.scanner import GOES_ON, STRAY, Statement
from dlgkit_dsl.syntax.trees import Word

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

_PHRASES = ("hand over", "in any order", "allow any")
"""Keywords of several words."""
_QUOTES = re.compile(r"['‘’“”„«»]")
_HABITS = (
    (_QUOTES.pattern, 'Put text between straight double quotes, "like this".'),
    (r"!=?|<>", "Write `is not` or `not`."),
    (r"=", "Compare with `is`, and declare with `:`."),
    (r"&|\|\|", "Join conditions with `and` and `or`."),
    (r"(?i)(?<=yes)/no\b", "The type of a yes or no is `yesno`."),
    (r"(?<=language \w\w)-", "Give the country on a line of its own, as in `language pt` and `region BR`."),
    (r"//", "A comment starts with `#`."),
    (r";", "A line needs no `;` at its end, and items are parted by `,`."),
    (r"if\b", "A condition starts with `when`."),
    (r":$", "A block needs no `:` before it."),
    (r"(?<=\d),\d|(?<=\d,)\d", "Write a number with a decimal point and no commas, as in 1250.5."),
    (r"[£$€¥]", "Write an amount as a plain number, and a currency by its code, as in `money GBP 1..50`."),
    (r"(?<=\d )(days?|weeks?)\b", "A number added to a date counts days, as in `today + 30`."),
    (r"(?<=today)\(", "`today` takes no brackets."),
    (r"(?<=metadata)[\[(]", "Name a key with a dot, as in `metadata.phone`."),
    (r"%", "Write a share as a fraction of 1, as in 0.25."),
    (r"(?<=\d)-\d", "Write a range with two dots, as in 1..12."),
    (r"(?i)\d*[ap]m\b|\d+ [ap]m\b|(?<=\d)h", "Write a time on the 24-hour clock, as in 19:30."),
    (
        r"(?<=\w)-\w|(?<=\d)[^\W\d]",
        "Put it in double quotes if it is a value; in a name, use letters and `_`.",
    ),
)
"""What people bring from other notations, matched at the word that does not fit."""

_FORMS = {
    "item": 'Write it on one line, like `item pizza ("pie"): size, toppings`.',
    "set": "Write it like `set mobile to metadata.phone`, or `set day to today + 1`.",
    "look": "Write `look FUNCTION`. The function's own parameters say which values it is given.",
    "call": "Write `call FUNCTION`. The function's own parameters say which values it is given.",
    "finish": "`finish` stands alone. Put a `say` before it for any last words.",
    "stop": "`stop` stands alone. Put a `say` before it for any last words.",
    "hand": "`hand over` stands alone. Put a `say` or a `call` before it to do more.",
    "on": 'Write `on "PHRASE"`, `on gave_up` or `on not_understood`.',
    "default": "A default is a fixed value. To work one out, `set` the slot before it is collected.",
    "money": "Write it like `money GBP` or `money GBP 1..5000`.",
    "phone": "`phone` stands alone. The country goes on a line of its own, such as `region GB`.",
    "unwanted": "Give the slot a `many` type, and indent `unwanted` on a line under it.",
    "list": "Write `many a | b` for several values, or for an order of items.",
}
"""By the word that starts a line or a type, what is left to say when nothing more exact is known."""

_HOMES = {
    **dict.fromkeys(("compete", "until"), "a `collect` or an `offer`"),
    **dict.fromkeys(("cue", "label", "example", "keep", "secret", "unwanted"), "a `slot`"),
    "tell": "a `table`",
}
"""What a keyword belongs under."""


def syntax_error(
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
    return Diagnostic(word.span, message, _hint(word, expected, line))


def _hint(word: Word, expected: list[str], line: Statement) -> str:
    """The most exact that applies."""
    if meant := _keyword_meant(word, expected, line):
        return f"Did you mean `{meant}`?"
    before = [other for other in line.words if other.span < word.span]
    match before:
        case ["slot" | "type", _, ":", first] if first in _FORMS:
            return _FORMS[first]
        case ["set", _] | ["on"] if not _QUOTES.match(word):
            return _FORMS[line.words[0]]
    is_in_a_condition = "when" in before or "unless" in before
    lacks_one_keyword = len(expected) == 1 and keywords_among(expected)
    form = "" if is_in_a_condition or lacks_one_keyword else _FORMS.get(line.words[0], "")
    return _habit(word, line) or _way_out(word, expected, line) or form


def _keyword_meant(word: Word, expected: list[str], line: Statement) -> str | None:
    """One that is misspelt, or written as two words."""
    if word.type != "NAME":
        return None
    following = next((other for other in line.words if other.span > word.span), "")
    keywords = keywords_among(expected)
    if joined := next((it for it in keywords if it in (word + following, f"{word}_{following}")), None):
        return joined
    phrases = [phrase for phrase in _PHRASES if phrase.split()[0] in keywords]
    return closest(word, [*keywords, *phrases])


def _bad_start(line: Statement, expected: list[str], parent: Statement | None) -> Diagnostic:
    word = line.words[0]
    where = f"a line under `{parent.words[0]}`" if parent else "a declaration"
    if word in GOES_ON:
        hint = f"To go on over several lines, end each with the `{word}`."
    elif close := _keyword_meant(word, expected, line):
        hint = f"Did you mean `{close}`?"
    elif parent and word in keywords_among(Automaton().expected()):
        hint = f"A `{word}` stands by itself, with no indentation."
    elif word in _HOMES:
        hint = f"Indent it under {_HOMES[word]}."
    elif not parent and word in load_grammar().literals and word.isidentifier():
        hint = "If it belongs to the declaration above, indent it."
    else:
        hint = _habit(word, line) or f"Start it with {_describe(expected)}."
    return Diagnostic(word.span, f"`{_shortened(word)}` cannot start {where}.", hint)


def _way_out(word: Word, expected: list[str], line: Statement) -> str:
    before = [other for other in line.words if other.span < word.span]
    went_on = [other for other in before[-2:] if other in GOES_ON and other.line < word.line]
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
    if word == ":":
        return "Leave out the `:`."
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
