"""Give the numbers, dates and times of a table's column one spelling, whichever a spreadsheet chose.

A column is judged as a whole: `25/12/2030` settles what `01/02/2030` means in the same column, and
`4,5` settles `1,250`. Where nothing settles it, we refuse to guess.
"""

import datetime as dt
import re
from collections.abc import Iterable

_POINTED = r"[-+]?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?: \d{3})+)(?:\.\d+)?"
_COMMAED = r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?: \d{3})+)(?:,\d+)?"
_DATE = r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:[ T]0?0:00(?::00)?)?"
_TIME = r"(?i)(\d{1,2}):([0-5]\d)(?::00)?(?:\s?([ap])\.?m\.?)?"


class AmbiguousCell(ValueError):
    def __init__(self, cell: str, doubt: str, hint: str) -> None:
        self.cell, self.doubt, self.hint = cell, doubt, hint


def respell(column: Iterable[str], *, doubt_points: bool) -> dict[str, str]:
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
    for cell in cells if pointed and commaed else ():
        if any(mark in cell for mark in doubtful):
            hint = f"Write {re.sub('[,.]', '', cell)} for the one, or {cell}0 for the other."
            raise AmbiguousCell(cell, "could be thousands or a decimal", hint)
    if not (pointed or commaed) or not any("," in cell or "." in cell for cell in cells):
        return {}  # Digits with only spaces between them may be a phone number.
    plain = str.maketrans("", "", ", ") if pointed else str.maketrans(",", ".", ". ")
    return {cell: cell.translate(plain) for cell in cells}


def _dates(cells: list[str]) -> dict[str, str]:
    if not _all_match(_DATE, cells):
        return {}
    readings = [reading for order in ("ymd", "dmy", "mdy") if (reading := _read_dates(cells, order))]
    for cell in cells:
        if len(dates := sorted({reading[cell] for reading in readings})) > 1:
            raise AmbiguousCell(cell, f"could be {' or '.join(dates)}", "Write dates as year-month-day.")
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
        times[cell] = f"{int(hour) % 12 + 12 * (half in 'pP') if half else int(hour):02}:{minute}"
    return times
