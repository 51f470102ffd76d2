"""`table` declarations, and whether a column can be compared with the slot that queries it."""

import datetime as dt
import re
from collections import defaultdict

from dlgkit_dsl.checking.literals import Kind, describe
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.sources import path_of
from dlgkit_dsl.diagnostics import Label
from dlgkit_dsl.files import FileError
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.spec import Table
from dlgkit_dsl.model.types import DateType, NumberType, RowType, TimeType, YesNoType
from dlgkit_dsl.syntax.trees import Word
from dlgkit_dsl.tables import TableError, line_span, read_table
from dlgkit_dsl.values import read_as

_CELLS: dict[type, tuple[type, str]] = {
    NumberType: (float, "12.5"),
    DateType: (dt.date, "2030-12-25"),
    TimeType: (dt.time, "19:30"),
    YesNoType: (bool, "yes"),
}


def read_tables(names: Names) -> dict[str, Table]:
    tables, expected = {}, _columns_named(names)
    for node in names.all("table"):
        name, function, file = node.children
        try:
            sheet = names.sheets[name] = read_table(path_of(file), expected[name])
        except FileError as error:
            names.problems.error(file.span, str(error), "A path starts from the spec's own folder.")
        except TableError as error:
            names.problems.error(error.span, error.message, error.hint)
        else:
            if not sheet.rows:
                names.problems.error(file.span, "This table has no rows.", "Add some under its header.")
            tables[str(name)] = Table(
                str(name), sheet.columns, sheet.rows, function and str(function), span=name.span
            )
    return tables


def _columns_named(names: Names) -> defaultdict[str, set[str]]:
    """By table, the columns that its types, queries and row labels name."""
    named: defaultdict[str, set[str]] = defaultdict(set)
    for query in names.parts("query"):
        table, by = query.children
        named[table].update(by.children if by else ())
    for node in names.all("slot") + names.all("type"):
        type = node.children[1]
        for column in (type.children[0] if type.data == "many" else type).each("column"):
            named[column.children[0]].add(column.children[1])
        for label in node.each("label") if type.data == "row_type" else ():
            named[type.children[0]].update(re.findall(r"\.(\w+)\}", label.children[0]))
    return named


def check_queried_column(table: str, slot: Word, names: Names) -> None:
    column, slot_type = names.column(table, slot), names.slot_types.get(slot)
    if isinstance(slot_type, RowType):
        hint = "Query by slots that hold a single value."
        names.problems.error(slot.span, f"`{slot}` is a whole row, so no column can equal it.", hint)
    elif column:
        check_cells(table, column, slot_type, slot.span, names)


def check_cells(table: str, column: str, other: Kind, at: Span, names: Names) -> None:
    """A cell that cannot be read as what it is compared with would silently never match."""
    if type(other) not in _CELLS or (table, column, type(other)) in names.columns_read:
        return
    names.columns_read.add((table, column, type(other)))
    sheet, (kind, wanted) = names.sheets[table], _CELLS[type(other)]
    cells = [row[column] for row in sheet.rows]
    if cell := next((cell for cell in dict.fromkeys(cells) if cell and read_as(kind, cell) is None), None):
        span = line_span(sheet.path, sheet.lines[cells.index(cell)])
        message = f"In column `{column}`, `{cell[:40]}` is not {describe(other)}."
        names.problems.error(span, message, f"Write it like {wanted}.", Label(at, "compared with one here"))
