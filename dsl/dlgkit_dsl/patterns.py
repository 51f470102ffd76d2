"""Match an author's regular expression against a user's text, in bounded time.

A pattern such as `(\\w+ ?)+` can take hours to turn down one line, and Python's `re` cannot be stopped.
So `re` only parses a pattern, and the `regex` package, which takes a timeout, runs it.

- Every match of an author's pattern goes through `matches`.
- A pattern means what it means to `re`. `regex` reads some of the same text otherwise (`a{e}` is a fuzzy
  match, `[a[:digit:]]` a POSIX class, and `\\w` takes accents but not `²`), so it is given the parsed
  pattern, written out in terms that it can only read one way.
- Time is processor time, so a busy machine turns down nothing that an idle one would take.
- The user's text is never logged, since it may be a secret.
"""

import re
import time
import warnings
from contextvars import ContextVar
from functools import cache, lru_cache
from re import _parser
from typing import TYPE_CHECKING, Any

from dlgkit_dsl import limits

if TYPE_CHECKING:
    import regex


class OneLine:
    """All the matches inside share one allowance of time, since a line is tried in many pieces."""

    def __init__(self) -> None:
        self.seconds = limits.PATTERN_SECONDS_PER_LINE
        self.timed_out: set[str] = set()
        """Not tried again, so that one slow pattern leaves time for the others."""

    def __enter__(self) -> None:
        self._token = _allowance.set(_allowance.get() or self)

    def __exit__(self, *error: object) -> None:
        _allowance.reset(self._token)


_allowance: ContextVar[OneLine | None] = ContextVar("allowance", default=None)


def matches(pattern: str, text: str) -> bool:
    """Whether the whole text matches. Running out of time is no match."""
    if len(text) not in lengths(pattern):
        return False
    allowance = _allowance.get() or OneLine()
    if allowance.seconds <= 0 or pattern in allowance.timed_out:
        return False
    compiled, started = _compile(pattern), time.thread_time()
    try:
        # The timeout counts the whole process's time, so other threads must not run meanwhile.
        found = compiled.fullmatch(text, concurrent=False, timeout=limits.PATTERN_SECONDS) is not None
    except TimeoutError:
        found = False
        allowance.timed_out.add(pattern)
    allowance.seconds -= time.thread_time() - started
    if allowance.seconds <= 0 or pattern in allowance.timed_out:
        _tell_author_once(pattern)
    return found


@lru_cache(maxsize=4096)
def lengths(pattern: str) -> range:
    """Those that a match could have. Most of a line's pieces are turned down by this alone."""
    shortest, longest = _parser.parse(pattern).getwidth()
    return range(shortest, longest + 1)


@lru_cache(maxsize=1024)
def fault_in(pattern: str) -> str | None:
    """Why a pattern cannot be used, if it cannot."""
    if len(pattern) > limits.PATTERN_LENGTH:
        return f"This pattern is longer than the limit of {limits.PATTERN_LENGTH:,}."
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
            _translate(pattern)
    except (re.error, Warning, OverflowError, RecursionError, ValueError) as error:
        return f"This is not a valid regular expression: {error}."
    except _TooLarge as error:
        return str(error)
    return None


@cache
def _tell_author_once(pattern: str) -> None:
    import logging

    logging.getLogger("dlgkit").warning(
        'The pattern "%s" took too long on a line, which counts as no match. '
        "Make each repeat end where the next starts: `\\w+( \\w+)*`, not `(\\w+ ?)+`.",
        pattern,
    )


@lru_cache(maxsize=4096)
def _compile(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(_translate(pattern))


# From the tree that `re` parses to the syntax of `regex`.

_UNICODE_CLASSES = {"WORD": r"\p{L}\p{N}_", "DIGIT": r"\d", "SPACE": r"\s\x1c-\x1f"}
_ASCII_CLASSES = {"WORD": "A-Za-z0-9_", "DIGIT": "0-9", "SPACE": r"\t-\r\x20"}
_ANCHORS = {"AT_BEGINNING": "^", "AT_END": "$", "AT_BEGINNING_STRING": r"\A", "AT_END_STRING": r"\Z"}
_REPEATS = {"MAX_REPEAT": "", "MIN_REPEAT": "?", "POSSESSIVE_REPEAT": "+"}
_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s"}


class _TooLarge(Exception):
    """Compiling it would exhaust the stack or the memory."""


def _translate(pattern: str) -> str:
    tree = _parser.parse(pattern)
    written = _Writer().scoped(tree, tree.state.flags)
    # Version 1 has sets within sets, but its `f` would let "ss" match "ß".
    # Only an `a` over the whole pattern keeps "é" from matching "É".
    return f"(?V1)(?-f){'' if '(?u' in written else '(?a)'}{written}"


class _Writer:
    def __init__(self) -> None:
        self._flags = 0
        self._depth = 0
        self._copies = 1
        """`regex` compiles a repeat's body once for each time that it must match."""
        self._size = 0

    def scoped(self, items: Any, flags: int) -> str:
        outer, self._flags = self._flags, flags
        body = self._sequence(items)
        self._flags = outer
        on = "".join(letter for flag, letter in _FLAGS.items() if flags & flag)
        off = "".join(letter for flag, letter in _FLAGS.items() if not flags & flag)
        return f"(?{'a' if flags & re.ASCII else 'u'}{on}{'-' if off else ''}{off}:{body})"

    def _sequence(self, items: Any) -> str:
        self._depth += 1
        self._size += self._copies * len(items)
        if self._depth > limits.PATTERN_NESTING:
            raise _TooLarge(f"This pattern nests deeper than the limit of {limits.PATTERN_NESTING}.")
        if self._size > limits.PATTERN_PIECES:
            raise _TooLarge(f"This pattern repeats more pieces than the limit of {limits.PATTERN_PIECES:,}.")
        written = "".join([self._item(operation.name, argument) for operation, argument in items])
        self._depth -= 1
        return written

    def _item(self, operation: str, argument: Any) -> str:  # noqa: C901  (one flat case for each)
        match operation, argument:
            case "LITERAL", code:
                return rf"\U{code:08x}"
            case "NOT_LITERAL", code:
                return rf"[^\U{code:08x}]"
            case "ANY", _:
                return "."
            case "IN", members:
                return f"[{self._sequence(members)}]"
            case "NEGATE", _:
                return "^"
            case "RANGE", (first, last):
                return rf"\U{first:08x}-\U{last:08x}"
            case "CATEGORY", category:
                return self._class(category.name)
            case "AT", anchor:
                return _ANCHORS.get(anchor.name) or self._boundary(anchor.name == "AT_BOUNDARY")
            case "BRANCH", (_, branches):
                return f"(?:{'|'.join(map(self._sequence, branches))})"
            case "SUBPATTERN", (None, added, removed, body):
                removed |= re.ASCII if added & re.UNICODE else 0
                return self.scoped(body, (self._flags | added) & ~int(removed))
            case "SUBPATTERN", (*_, body):
                return f"({self._sequence(body)})"
            case "ATOMIC_GROUP", body:
                return f"(?>{self._sequence(body)})"
            case "ASSERT" | "ASSERT_NOT", (direction, body):
                opening = ("<" if direction < 0 else "") + ("=" if operation == "ASSERT" else "!")
                return f"(?{opening}{self._sequence(body)})"
            case "FAILURE", _:
                return "(?!)"
            case "GROUPREF", group:
                return rf"\g<{group}>"
            case "GROUPREF_EXISTS", (group, then, otherwise):
                return f"(?({group}){self._sequence(then)}|{self._sequence(otherwise or ())})"
            case _, (least, most, body) if operation in _REPEATS:
                return self._repeat(least, most, body) + _REPEATS[operation]
        raise ValueError(f"{operation} is not supported")

    def _repeat(self, least: int, most: int, body: Any) -> str:
        outer, self._copies = self._copies, self._copies * max(least, 1)
        written = self._sequence(body)
        self._copies = outer
        return f"(?:{written}){{{least},{'' if most == _parser.MAXREPEAT else most}}}"

    def _class(self, category: str) -> str:
        classes = _ASCII_CLASSES if self._flags & re.ASCII else _UNICODE_CLASSES
        return f"[{'^' if '_NOT_' in category else ''}{classes[category.rpartition('_')[2]]}]"

    def _boundary(self, wanted: bool) -> str:
        word = self._class("WORD")
        return f"(?{'=' if wanted else '!'}(?<={word})(?!{word})|(?<!{word})(?={word}))"
