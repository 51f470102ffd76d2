"""Refuse a regular expression that is broken, or that one line from a user could keep busy for hours."""

import re
import warnings

from dlgkit_dsl import limits
from dlgkit_dsl.checking.backtracking import backtracks_badly
from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.syntax.trees import Word, text_of


def check_pattern(word: Word, problems: Problems) -> bool:
    regex = text_of(word)
    if len(regex) > limits.PATTERN_LENGTH:
        problems.error(word.span, f"This pattern is longer than the limit of {limits.PATTERN_LENGTH:,}.")
        return False
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(regex)
    except (re.error, Warning, OverflowError, RecursionError, ValueError) as error:
        problems.error(word.span, f"This is not a valid regular expression: {error}.")
        return False
    if problems.full or backtracks_badly(regex):
        message = "This pattern can match a line in so many ways that one user could stall the bot."
        hint = "Make each repeat end where the next starts: `\\w+( \\w+)*`, not `(\\w+ ?)+`."
        problems.error(word.span, message, hint)
        return False
    return True
