"""Where in a file something was written."""

from typing import NamedTuple

from attrs import field, frozen


class Span(NamedTuple):
    """Lines and columns count from 1, and the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


NOWHERE = Span("", 0, 0, 0, 0)


def start_of(path: object) -> Span:
    """Where a mistake in a file as a whole is shown."""
    return Span(str(path), 1, 1, 1, 1)


@frozen
class Located:
    """Two nodes that say the same are equal and print alike, wherever they stand."""

    span: Span = field(default=NOWHERE, kw_only=True, eq=False, repr=False)
