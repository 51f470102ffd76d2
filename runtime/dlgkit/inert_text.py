"""Plain text for terminals, in which what users and tables say cannot act as an escape code."""

import logging
from collections.abc import Iterable, Sequence
from itertools import zip_longest

_CONTROLS = (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_SPELLED_OUT = {code: ascii(chr(code))[1:-1] for code in _CONTROLS if chr(code) not in "\n\t"}


def inert(text: str) -> str:
    """Spell out control characters and those that reorder a line, as Python does: `\\x1b`."""
    return text.replace("\r\n", "\n").translate(_SPELLED_OUT)


def columns(rows: Iterable[Sequence[str]], indent: str = "") -> str:
    """Rows of cells as lines, aligned to the left."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip_longest(*table, fillvalue="")]
    return "\n".join(indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


class InertFormatter(logging.Formatter):
    """A hook's exception may quote what the user typed."""

    def format(self, record: logging.LogRecord) -> str:
        return inert(super().format(record))


def log_to_stderr(template: str) -> None:
    """Leaves the root logger alone, for a hooks file to configure if it likes."""
    if logging.lastResort:
        logging.lastResort.setFormatter(InertFormatter(template))


def counted(count: int, noun: str) -> str:
    """For the commands' own messages, which are in English: "1 error", "2,000 states"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
