"""The rows of a query, indexed so that picking one costs the same among fifty thousand as among five.

Each index is built on first use, a column at a time, with the loops left to the interpreter's own routines.
The rows must not change afterwards.
"""

import datetime as dt
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, count, takewhile
from typing import Any, Generic, TypeVar

from dlgkit.nlu.words import fold
from dlgkit_dsl.cells import number_in, price_in, time_in
from dlgkit_dsl.model.types import Row

T = TypeVar("T")

_HINT_OF_A_TIME = re.compile(r"\d(?::| ?[aApP])")
_NOT_A_LETTER_OR_DIGIT = re.compile(r"[^\w\n]|_")
_PLAIN_PRICES = re.compile(r"(?:[$€£]?\d+(?:\.\d\d?)?\n)*+")
_SIGNS = dict.fromkeys(map(ord, "$€£"))


class _Column(Generic[T]):
    """One key for each row. Most look-ups find nothing, which the set tells without a scan."""

    def __init__(self, keys: list[T]) -> None:
        self.keys, self.distinct = keys, set(keys)

    def places(self, wanted: Iterable[T]) -> Iterator[int]:
        present = self.distinct.intersection(wanted)
        return compress(count(), map(present.__contains__, self.keys if present else ()))


class RowIndex(list[Row]):
    def __init__(self, rows: Iterable[Row]) -> None:
        super().__init__(rows)
        self._names: dict[str, _Column[str]] = {}
        self._longest_name = 0
        self._cheapest: dict[str, list[Row]] = {}

    def prepare(self, label_columns: Sequence[str]) -> None:
        """Build now what most turns need, rather than in the middle of one."""
        for column in label_columns:
            self._names_in(column)
        _ = self._times

    def mentioned(self, label_columns: Sequence[str], words: Sequence[str]) -> list[Row]:
        """The rows that may be named: those whose most telling label cell is a run of these words."""
        names = max(map(self._names_in, label_columns), key=lambda column: len(column.distinct))
        words, runs = _squeezed(words), {""}
        for start in range(len(words)):
            longer = accumulate(words[start : start + self._longest_name])
            runs.update(takewhile(lambda run: len(run) <= self._longest_name, longer))
        return [self[place] for place in names.places(runs)]

    def cheapest(self, column: str) -> list[Row]:
        if column not in self._cheapest:
            prices = _prices(self._cells(column))
            least = min((price for price in prices if price is not None), default=math.nan)
            self._cheapest[column] = [self[place] for place, price in enumerate(prices) if price == least]
        return self._cheapest[column]

    def at(self, times: Collection[dt.time]) -> list[Row]:
        places = {place for column in self._times for place in column.places(times)}
        return [self[place] for place in sorted(places)]

    def soonest(self, *, latest: bool) -> list[Row]:
        """By the first column that holds times."""
        for column in self._times:
            times = [time for time in column.distinct if time]
            return [self[place] for place in column.places([max(times) if latest else min(times)])]
        return []

    @cached_property
    def _times(self) -> list[_Column[dt.time | None]]:
        """The columns that hold times of day."""
        columns = []
        for name in self[0] if self else ():
            cells = self._cells(name)
            texts = list(map(str, cells))
            if _HINT_OF_A_TIME.search("\n".join(texts)):
                times = {text: time_of(cell) for text, cell in dict(zip(texts, cells, strict=True)).items()}
                if any(times.values()):
                    columns.append(_Column(list(map(times.get, texts))))
        return columns

    def _cells(self, column: str) -> list[Any]:
        return [row.get(column, "") for row in self]

    def _names_in(self, column: str) -> _Column[str]:
        if column not in self._names:
            names = _Column(_squeezed(self._cells(column)))
            self._longest_name = max(self._longest_name, *map(len, names.distinct), 0)
            self._names[column] = names
        return self._names[column]


def time_of(cell: object) -> dt.time | None:
    """To the minute."""
    time = time_in(cell) if isinstance(cell, str) else cell
    return dt.time(time.hour, time.minute) if isinstance(time, dt.time | dt.datetime) else None


def _squeezed(cells: Sequence[object]) -> list[str]:
    """Only the letters and digits of each, folded."""
    text = "\n".join([str(cell).replace("\n", " ") for cell in cells])
    return _NOT_A_LETTER_OR_DIGIT.sub("", fold(text)).split("\n") if cells else []


def _prices(cells: list[Any]) -> Sequence[float | None]:
    if set(map(type, cells)) <= {int, float}:
        return cells
    text = "\n".join(map(str, cells)) + "\n"
    if text.count("\n") == len(cells) and _PLAIN_PRICES.fullmatch(text):
        return list(map(float, text.translate(_SIGNS).split()))
    return [price_in(cell) if isinstance(cell, str) else number_in(str(cell)) for cell in cells]
