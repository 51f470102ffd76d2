"""Read a table from a CSV file as people and spreadsheets save them.

The delimiter and the header are found together, below any title. Every cell stays a string, but a column
of numbers, dates or times is given one spelling. A column is judged as a whole: `25/12/2030` settles what
`01/02/2030` means in the same column, and `4,5` settles `1,250`. Where nothing settles it, we refuse to
guess, as we do for a row that looks like units or totals.
"""

import csv
import datetime as dt
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from attrs import evolve, frozen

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
_TOTAL = re.compile(r"(?i)(grand )?(totals?|totais|sum|soma):?")

Cells = list[str]
_reader = partial(csv.reader, skipinitialspace=True)


class TableError(DlgError):
    def __init__(self, path: Path, line: int, message: str, hint: str = "") -> None:
        super().__init__(f"{path}:{line}: {message} {hint}".rstrip())
        self.span, self.message, self.hint = line_span(path, line), message, hint


@frozen
class Sheet:
    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    lines: tuple[int, ...]
    """Where in the file each row starts."""
    delimiter: str


def line_span(path: Path, line: int) -> Span:
    return Span(str(path), line, 1, line + 1, 1)


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """`Price range`, ` price_range ` and `PRICE-RANGE` all name one column."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", heading).strip().lower())


def read_table(path: Path, expected: Collection[str] = ()) -> Sheet:
    sheet = read_sheet(path, expected)
    lines = list(sheet.lines)
    _refuse_notes([list(row.values()) for row in sheet.rows], lines, path)
    columns = {
        name: _column(name, [row[name] for row in sheet.rows], sheet.delimiter, path, lines)
        for name in sheet.columns
    }
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return evolve(sheet, rows=tuple(rows))


def read_sheet(path: Path, expected: Collection[str] = ()) -> Sheet:
    """Every cell is as written. `expected` names some columns, to tell the header from a title."""
    text = read_text(path, limits.TABLE_BYTES).replace("\xa0", " ").replace("\u202f", " ")
    delimiter, skip = _find_header(text, set(map(column_name, expected)))
    if text.count(delimiter) + text.count("\n") > _BLANKS_ALLOWED * limits.TABLE_CELLS:
        raise _too_large(path, 1)
    records = islice(_records(text, delimiter, path), skip, None)
    line, headings = next(records, (1, []))
    names = _column_names(headings, path, line)
    lines, cells = _body(records, headings, path)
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
            names = list(filter(None, map(column_name, row)))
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


def _column_names(headings: Cells, path: Path, line: int) -> list[str]:
    if not headings:
        raise TableError(path, line, "This table is empty.", "Its first row should name the columns.")
    names = list(map(column_name, headings))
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


def _column(name: str, cells: Cells, delimiter: str, path: Path, lines: list[int]) -> Cells:
    try:
        spellings = _respell(dict.fromkeys(cells), doubt_points=delimiter == ";")
    except _AmbiguousCell as error:
        message = f"In column `{name}`, `{error.cell}` {error.doubt}."
        raise TableError(path, lines[cells.index(error.cell)], message, error.hint) from None
    return [spellings.get(cell, cell) for cell in cells] if spellings else cells


_POINTED = r"[-+]?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?: \d{3})+)(?:\.\d+)?"
_COMMAED = r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?: \d{3})+)(?:,\d+)?"
_DATE = r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:[ T]0?0:00(?::00)?)?"
_TIME = r"(?i)(\d{1,2}):([0-5]\d)(?::00)?(?:\s?([ap])\.?m\.?)?"


class _AmbiguousCell(ValueError):
    def __init__(self, cell: str, doubt: str, hint: str) -> None:
        self.cell, self.doubt, self.hint = cell, doubt, hint


def _respell(column: Iterable[str], *, doubt_points: bool) -> dict[str, str]:
    """The plain spelling of each cell, if the column is all numbers, all dates or all times.

    `doubt_points` is for a file with semicolons, which comes from where `1.250` is a thousand and more.
    """
    cells = [cell for cell in column if cell]
    if not cells or not any(map(str.isdigit, cells[0][:2])):
        return {}
    return _numbers(cells, ",." if doubt_points else ",") or _dates(cells) or _times(cells)


def _all_match(regex: str, cells: list[str]) -> bool:
    return all(map(re.compile(regex).fullmatch, cells))


def _numbers(cells: list[str], doubtful: str) -> dict[str, str]:
    pointed, commaed = _all_match(_POINTED, cells), _all_match(_COMMAED, cells)
    if pointed and commaed:
        for cell in cells:
            if any(mark in cell for mark in doubtful):
                hint = f"Write {re.sub('[,.]', '', cell)} for the one, or {cell}0 for the other."
                raise _AmbiguousCell(cell, "could be thousands or a decimal", hint)
    has_marks = any("," in cell or "." in cell for cell in cells)
    if not (has_marks and (pointed or commaed)):
        return {}  # Digits with only spaces between them may be a phone number.
    plain = str.maketrans("", "", ", ") if pointed else str.maketrans(",", ".", ". ")
    return {cell: cell.translate(plain) for cell in cells}


def _dates(cells: list[str]) -> dict[str, str]:
    if not _all_match(_DATE, cells):
        return {}
    readings = [reading for order in ("ymd", "dmy", "mdy") if (reading := _read_dates(cells, order))]
    for cell in cells:
        if len(dates := sorted({reading[cell] for reading in readings})) > 1:
            raise _AmbiguousCell(cell, f"could be {' or '.join(dates)}", "Write dates as year-month-day.")
    return readings[0] if readings else {}


def _read_dates(cells: list[str], order: str) -> dict[str, str]:
    dates = {}
    for cell in cells:
        numbers = re.findall(_DATE, cell)[0]
        year, month, day = (numbers[order.index(letter)] for letter in "ymd")
        if len(year) != 4:
            return {}
        try:
            dates[cell] = dt.date(int(year), int(month), int(day)).isoformat()
        except ValueError:
            return {}
    return dates


def _times(cells: list[str]) -> dict[str, str]:
    if not _all_match(_TIME, cells):
        return {}
    times = {}
    for cell in cells:
        hour, minute, half = re.findall(_TIME, cell)[0]
        hour = int(hour)
        if half:
            hour = hour % 12 + (12 if half in "pP" else 0)
        times[cell] = f"{hour:02}:{minute}"
    return times
