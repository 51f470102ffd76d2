"""Read a table from a CSV file as people and spreadsheets save them.

The delimiter and the header are found together, below any title. Every cell stays the string that it was;
`cells` reads those that a spec gives a type. A row that looks like units or totals is refused.
"""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from attrs import Factory, define

from dlgkit_dsl import limits
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.files import read_text
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.types import Row

DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
"""Rows with text."""
_BLANKS_ALLOWED = 4
"""Times the limit on cells, since a spreadsheet may pad its rows and columns."""
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_UNSEEN = {"\xa0": " ", "\u202f": " ", "\u200b": "", "\ufeff": ""}
"""They come with text that was pasted from a web page, and make equal cells differ."""
_REMARK = re.compile(r"_?(\([^()]*\)|\[[^][]*\]|[?:*])$")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|totais|sum|soma):?")

Cells = list[str]
_reader = partial(csv.reader, skipinitialspace=True)


class TableError(DlgError):
    def __init__(self, path: Path, line: int, message: str, hint: str = "") -> None:
        super().__init__(f"{path}:{line}: {message} {hint}".rstrip())
        self.span, self.message, self.hint = line_span(path, line), message, hint


@define(eq=False)
class Sheet:
    """It remembers what was made of its columns, so that an editor can check each edit against it again."""

    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    lines: tuple[int, ...]
    """Where in the file each row starts."""
    delimiter: str
    spellings: dict[Hashable, dict[str, str]] = Factory(dict)
    """For each way in which a column has been read, its cells' plain spellings."""
    _written: dict[str, list[str]] = Factory(dict)
    _respelled: set[str] = Factory(set)

    def written(self, column: str) -> list[str]:
        """Its cells as they are in the file."""
        if column not in self._written:
            self._written[column] = [row[column] for row in self.rows]
        return self._written[column]

    def respell(self, column: str, spellings: Mapping[str, str]) -> None:
        self._respelled.add(column)
        for row, cell in zip(self.rows, self.written(column), strict=True):
            row[column] = spellings.get(cell, cell)

    def restore(self) -> None:
        for column in list(self._respelled):
            self.respell(column, {})
        self._respelled.clear()


SheetReader = Callable[[Path, Collection[str]], Sheet]
"""`read_table`, or an editor's cache of it."""


def line_span(path: Path, line: int) -> Span:
    return Span(str(path), line, 1, line + 1, 1)


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """`Price range`, ` price_range ` and `PRICE-RANGE` all name one column."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", heading).strip().lower())


def read_table(path: Path, expected: Collection[str] = ()) -> Sheet:
    """Every cell is as written. The `expected` columns tell the header from a title."""
    if path.suffix.lower() in _SPREADSHEETS:
        hint = 'Save it as "CSV UTF-8", and name that file in the spec.'
        raise TableError(path, 1, "This is a spreadsheet's own file, not CSV.", hint)
    text = read_text(path, limits.TABLE_BYTES)
    for character, plain in _UNSEEN.items():
        text = text.replace(character, plain)
    wanted = set(map(column_name, expected))
    delimiter, skip = _find_header(text, wanted)
    if text.count(delimiter) + text.count("\n") > _BLANKS_ALLOWED * limits.TABLE_CELLS:
        raise _too_large(path, 1)
    records = islice(_records(text, delimiter, path), skip, None)
    line, headings = next(records, (1, []))
    names = _column_names(headings, wanted, path, line)
    lines, cells = _body(records, headings, path)
    _refuse_notes(cells, lines, path)
    rows = tuple({name: cell for name, cell in zip(names, row, strict=False) if name} for row in cells)
    return Sheet(path, tuple(filter(None, names)), rows, tuple(lines), delimiter)


def _find_header(text: str, expected: set[str]) -> tuple[str, int]:
    """The delimiter, and how many rows with text stand above the header.

    The header has the most expected names, then the commonest width, then the fewest gaps.
    """
    sample = text[: csv.field_size_limit()]
    candidates = []
    for delimiter in DELIMITERS:
        filled = (row for row in _reader(io.StringIO(sample), delimiter=delimiter) if "".join(row).strip())
        rows = list(islice(filled, _HEADER_WITHIN))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        for position, row in enumerate(rows):
            names = list(filter(None, _names_in(row, expected)))
            merit = len(expected.intersection(names)), widths[len(row)], len(names)
            candidates.append((merit, delimiter, position))
    _, delimiter, position = max(candidates, key=lambda candidate: candidate[0], default=((), ",", 0))
    return delimiter, position


def _records(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, Cells]]:
    reader, line = _reader(io.StringIO(text), delimiter=delimiter, strict=True), 1
    try:
        for record in reader:
            cells = list(map(str.strip, record))
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        hint = 'Close each `"` at the end of its cell, and write one inside a cell as `""`.'
        raise TableError(path, line, f"This row is not valid CSV: {error}.", hint) from None


def _names_in(headings: Cells, expected: set[str]) -> list[str]:
    """No spec can write `Price (£)` or `Parking?`, so those serve one that reads `price` or `parking`."""
    names = list(map(column_name, headings))
    missing = expected.difference(names)
    return [bare if (bare := _REMARK.sub("", name)) in missing else name for name in names]


def _column_names(headings: Cells, expected: set[str], path: Path, line: int) -> list[str]:
    if not headings:
        raise TableError(path, line, "This table is empty.", "Its first row should name the columns.")
    names = _names_in(headings, expected)
    for name, count in Counter(names).items():
        if name and count > 1:
            raise TableError(path, line, f"Two columns are called `{name}`.", "Rename one of them.")
    return names


def _body(records: Iterator[tuple[int, Cells]], headings: Cells, path: Path) -> tuple[list[int], list[Cells]]:
    width, lines, rows = len(headings), [], []
    for line, record in records:
        if len(record) < width or any(record[width:]):
            message = f"This row has {len(record)} cell{'s' * (len(record) > 1)}, but the header has {width}."
            hint = "Give it one for each column, with quotes around any that holds a separator, or remove it."
            raise TableError(path, line, message, hint)
        if record != headings:  # Files joined end to end repeat their header.
            lines.append(line)
            rows.append(record)
        if len(rows) > limits.TABLE_ROWS or len(rows) * width > limits.TABLE_CELLS:
            raise _too_large(path, line)
    return lines, rows


def _too_large(path: Path, line: int) -> TableError:
    limit = f"{limits.TABLE_ROWS:,} rows or {limits.TABLE_CELLS:,} cells"
    hint = 'Serve the rows from a hook: `table NAME: call FUNCTION like "sample.csv"`.'
    return TableError(path, line, f"This table passes the limit of {limit}.", hint)


def _refuse_notes(rows: list[Cells], lines: list[int], path: Path) -> None:
    """A row of units under the header, or of totals at the foot, would be offered to users."""
    if len(rows) < 3:
        return
    if _looks_like_units(rows[:3]):
        raise TableError(path, lines[0], "This row looks like units, not data.", "Move them into the header.")
    if _looks_like_totals(rows[-1]):
        raise TableError(path, lines[-1], "This row looks like totals, not data.", "Remove it.")


def _looks_like_units(top: list[Cells]) -> bool:
    """The first row has gaps, and its other cells are words that stand over figures."""
    filled = [(cell, below) for cell, *below in zip(*top, strict=False) if cell]
    has_gaps = len(filled) < len(top[0])
    return has_gaps and all(not _has_digit(cell) and all(map(_has_digit, below)) for cell, below in filled)


def _looks_like_totals(row: Cells) -> bool:
    title, *figures = filter(None, row)
    return bool(_TOTAL.fullmatch(title) and figures) and "" in row and all(map(_has_digit, figures))


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
