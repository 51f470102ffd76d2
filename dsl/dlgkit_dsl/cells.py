"""The numbers, amounts, dates and times in a table's cells, as people write them.

A cell has no type until the spec reads its column as one: `8,10` is a number only then, and may be a list.
The column is judged as a whole: `25/12/2030` settles what `01/02/2030` means, and `4,5` settles `1,250`.
Where nothing settles it, we refuse to guess. A currency sign stays in its cell, to be shown.
"""

import contextlib
import datetime as dt
import math
import re
from collections.abc import Collection, Iterable

_SIGNS = {"£": "GBP", "€": "EUR", "R$": "BRL", "¥": "JPY CNY", "₹": "INR", "$": ""}
"""The currencies that each stands for. `$` stands for any that has no other sign here."""
_WRITTEN_WITH_POINTS = ("£", "¥", "₹", "$")
_UNIT = r"R\$|[£€¥₹$]|[A-Z]{3}"
_AMOUNT = re.compile(rf"([-+]?)((?:{_UNIT}) ?)?([-+]?[\d.][\d., ]*?)( ?(?:{_UNIT}))?")
# With a decimal point, as in 1,250.5, and with a decimal comma, as in 1.250,5.
_POINTED = r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?: \d{3})+)(?:\.\d+)?|\.\d+)"
_COMMAED = r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?: \d{3})+)(?:,\d+)?"
_DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:[ T]0?0:00(?::00)?)?")
_TIME = re.compile(r"(?i)(\d{1,2})(?::([0-5]\d)(?::([0-5]\d))?|(?=\s?[ap]))(?:\s?([ap])\.?m\.?)?")


class CellError(ValueError):
    def __init__(self, cell: str, fault: str, hint: str) -> None:
        self.cell, self.fault, self.hint = cell, fault, hint


# One cell by itself, from a file or a hook


def number_in(cell: str) -> float | None:
    """It has a decimal point if any, and perhaps a currency sign."""
    try:
        return number if math.isfinite(number := float(cell)) else None
    except ValueError:
        parts = _parts(cell)
    if parts and parts[1] in _SIGNS and re.fullmatch(_POINTED, parts[0]):
        is_plain = "," not in parts[0] or parts[1] in _WRITTEN_WITH_POINTS
        return float(re.sub("[, ]", "", parts[0])) if is_plain else None
    return None


def price_in(cell: str) -> float | None:
    """For a column that the spec gives no type. In a price, a mark before three digits parts thousands."""
    parts = _parts(cell)
    digits = re.sub(r" |(?<!^0)[.,](?=\d{3}\b)", "", parts[0]) if parts else ""
    return number_in(digits.replace(",", "."))


def time_in(cell: str) -> dt.time | None:
    if not (match := _TIME.fullmatch(cell.strip())):
        return None
    hour, minute, second = (int(digits or 0) for digits in match.groups()[:3])
    if match[4] and hour <= 12:
        hour = hour % 12 + (12 if match[4] in "pP" else 0)
    return dt.time(hour, minute, second) if hour < 24 else None


def looks_like_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None and re.search(r"\d{4}", cell) is not None


def is_in_currency(cell: str, currency: str) -> bool:
    """False only if it names another."""
    parts = _parts(cell)
    unit = parts[1] if parts else ""
    if unit == "$":
        return not any(currency in codes for codes in _SIGNS.values())
    return not unit or currency in _SIGNS.get(unit, unit)


def _parts(cell: str) -> tuple[str, str] | None:
    """The figures with their plus or minus, and the currency's sign or code if any."""
    match = _AMOUNT.fullmatch(cell.strip())
    return (match[1] + match[3], (match[2] or match[4] or "").strip()) if match else None


# A whole column. Each function gives the plain spelling of those cells that it can read.


def respell_numbers(column: Iterable[str], currency: str | None, *, doubt_points: bool) -> dict[str, str]:
    """`doubt_points` is for a file with semicolons, which comes from where `1.250` is a thousand and more."""
    amounts = {cell: parts for cell in column if (parts := _parts(cell))}
    units = {unit: cell for cell, (_, unit) in reversed(amounts.items()) if unit}
    _refuse_other_currencies(units, currency)
    figures = {cell: written for cell, (written, _) in amounts.items()}
    needs_comma, needs_point = _unlike(_POINTED, figures), _unlike(_COMMAED, figures)
    if needs_comma and needs_point:
        fault = (
            "is not a number" if needs_comma == needs_point else f"and `{needs_point}` are not written alike"
        )
        raise CellError(needs_comma, fault, "Write each like 1250.5.")
    is_settled = needs_comma or needs_point or any(unit in _WRITTEN_WITH_POINTS for unit in units)
    if not is_settled:
        _refuse_doubtful(figures, ",." if doubt_points or units else ",")
    plain = str.maketrans(",", ".", ". ") if needs_comma else str.maketrans("", "", ", ")
    return {cell: _rewritten(cell, *parts, plain) for cell, parts in amounts.items()}


def _unlike(form: str, figures: dict[str, str]) -> str | None:
    """The first cell that is not of this form."""
    matches = re.compile(form).fullmatch
    return next((cell for cell, written in figures.items() if not matches(written)), None)


def _refuse_other_currencies(units: dict[str, str], currency: str | None) -> None:
    """`units` has the first cell for each. With no currency, there is nothing to hold a code against."""
    for unit, cell in units.items():
        if currency and not is_in_currency(cell, currency):
            raise CellError(cell, f"is not in {currency}", f"Give every amount in {currency}.")
        if not currency and unit not in _SIGNS:
            raise CellError(cell, "is not a number", "Write it like 12.5, or compare it with `money`.")
    if not currency and len(units) > 1:
        one, other, *_ = units.values()
        raise CellError(one, f"and `{other}` are in different currencies", "Give every amount in one.")


def _refuse_doubtful(figures: dict[str, str], marks: str) -> None:
    for cell, written in figures.items():
        if any(mark in written for mark in marks):
            hint = f"Write {re.sub('[,.]', '', written)} for the one, or {written}0 for the other."
            raise CellError(cell, "could be thousands or a decimal", hint)


def _rewritten(cell: str, figures: str, unit: str, plain: dict[int, int | None]) -> str:
    if unit not in _SIGNS:
        return figures.translate(plain)
    digits = figures.lstrip("+-")
    return cell.replace(digits, digits.translate(plain))


def respell_dates(column: Collection[str]) -> dict[str, str]:
    numbers = {cell: match.groups() for cell in column if (match := _DATE.fullmatch(cell))}
    readings = [reading for order in ("ymd", "dmy", "mdy") if (reading := _read_dates(numbers, order))]
    for cell in numbers:
        if len(dates := sorted({reading[cell] for reading in readings})) > 1:
            raise CellError(cell, f"could be {' or '.join(dates)}", "Write dates as year-month-day.")
    named = {cell: date for cell in column if cell not in numbers and (date := _named_date(cell))}
    return (readings[0] if readings else {}) | named


def _named_date(cell: str) -> str | None:
    """With the month in English, as in `25 Dec 2030` or `December 25, 2030`."""
    words = " ".join(re.split(r"[-,. ]+", cell))
    for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with contextlib.suppress(ValueError):
            return dt.datetime.strptime(words, form).date().isoformat()
    return None


def _read_dates(numbers: dict[str, tuple[str, ...]], order: str) -> dict[str, str]:
    dates = {}
    for cell, written in numbers.items():
        year, month, day = (written[order.index(letter)] for letter in "ymd")
        if len(year) != 4:
            return {}
        try:
            dates[cell] = dt.date(int(year), int(month), int(day)).isoformat()
        except ValueError:
            return {}
    return dates


def respell_times(column: Iterable[str]) -> dict[str, str]:
    times = {cell: time for cell in column if (time := time_in(cell))}
    return {cell: time.isoformat("seconds" if time.second else "minutes") for cell, time in times.items()}
