"""Tables as a spec declares and reads them.

A column is respelled when a query, a condition or a `set` first reads it as a number, a date or a time. That
is done in place, so its `Table` has the new spelling. One that gives a list its values stays as written.
"""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from dlgkit_dsl import cells
from dlgkit_dsl.checking.names import Names, path_of
from dlgkit_dsl.diagnostics import Label
from dlgkit_dsl.files import FileError
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.spec import Table
from dlgkit_dsl.model.types import DateType, MoneyType, NumberType, SlotType, TimeType
from dlgkit_dsl.syntax.trees import Tree, Word, listed_after
from dlgkit_dsl.tables import Sheet, TableError, column_name, line_span
from dlgkit_dsl.values import read_as


def open_sheet(file: Word, expected: Collection[str], names: Names) -> Sheet | None:
    try:
        return names.read_sheet(path_of(file), expected)
    except FileError as error:
        names.problems.error(file.span, str(error), error.hint)
    except TableError as error:
        names.problems.error(error.span, error.message, error.hint)
    return None


def read_tables(names: Names) -> dict[str, Table]:
    tables, expected = {}, _columns_named(names)
    for node in names.all("table"):
        name, function, file, *_ = node.children
        if sheet := open_sheet(file, expected[name], names):
            names.sheets[name] = sheet
            if not sheet.rows:
                names.problems.error(file.span, "This table has no rows.", "Add some under its header.")
            tables[str(name)] = Table(
                str(name),
                sheet.columns,
                sheet.rows,
                function and str(function),
                tell=_told_columns(node, names),
                span=name.span,
            )
    return tables


def _told_columns(table: Tree, names: Names) -> tuple[str, ...]:
    secrets = {column_name(slot.children[0]) for slot in names.all("slot") if any(slot.each("secret"))}
    told = []
    for word in listed_after(table, "tell"):
        column = names.column(table.children[0], word)
        if column in secrets:
            names.problems.error(word.span, f"`{word}` is secret, so it cannot be told.", "Remove it.")
        elif column:
            told.append(column)
    return tuple(dict.fromkeys(told))


def _columns_named(names: Names) -> defaultdict[str, set[str]]:
    """By table, the columns that the spec reads."""
    named: defaultdict[str, set[str]] = defaultdict(set)
    for node in names.all("table"):
        named[node.children[0]].update(listed_after(node, "tell"))
    for query in names.parts("query"):
        table, by = query.children
        named[table].update(by.children if by else ())

    table_of = {node.children[0]: node.children[0] for node in names.all("table")}
    for slot in names.all("slot"):
        name, written, *_ = slot.children
        if written.data == "row_type":
            table_of[name] = written.children[0]
    if table_of:
        for owner, column in _dotted_names(names.declarations):
            named[table_of.get(owner, "")].add(column)
    return named


def _dotted_names(declarations: list[Tree]) -> Iterator[Sequence[str]]:
    """Each `a.b` in a type, a condition or a prompt."""
    unread: list[Tree | Word | None] = [*declarations]
    while unread:
        match unread.pop():
            case Tree(data="column" | "member", children=pair):
                yield pair
            case Tree(children=children):
                unread += children
            case Word(type="STRING") as text:
                yield from re.findall(r"\{(\w+)\.(\w+)\}", text)


def check_queried_column(table: str, slot: Word, names: Names) -> None:
    column, slot_type = names.column(table, slot), names.slot_types.get(slot)
    if slot_type and slot_type.table:
        hint = "Query by slots that hold a single value."
        names.problems.error(slot.span, f"`{slot}` is a whole row, so no column can equal it.", hint)
    elif column and slot_type:
        read_column(table, column, slot_type, slot.span, names)


def read_column(table: str, column: str, kind: SlotType, at: Span, names: Names) -> None:
    """A cell that cannot be read as what it is compared with would silently never match."""
    reading = column, kind.family if isinstance(kind, MoneyType) else type(kind)
    if kind.cell_format is None or (table, *reading) in names.columns_read:
        return
    names.columns_read.add((table, *reading))
    sheet = names.sheets[table]
    written = sheet.written(column)
    try:
        if reading not in sheet.spellings:
            distinct = [cell for cell in dict.fromkeys(written) if cell]
            sheet.spellings[reading] = _spellings(distinct, kind, sheet.delimiter)
        spellings = sheet.spellings[reading]
        if (table, column) in names.listed_columns:
            _refuse_changes(spellings, kind.cell_format.python_type)
            return
    except cells.CellError as error:
        span = line_span(sheet.path, sheet.lines[written.index(error.cell)])
        message = f"In column `{column}`, `{error.cell[:40]}` {error.fault}."
        names.problems.error(span, message, error.hint, Label(at, f"read as {kind.noun} here"))
        return
    sheet.respell(column, spellings)


def _spellings(column: list[str], kind: SlotType, delimiter: str) -> dict[str, str]:
    assert kind.cell_format
    python_type, example = kind.cell_format
    spellings = {cell: cell for cell in column}
    if python_type is float:
        currency = kind.currency if isinstance(kind, MoneyType) else None
        spellings |= cells.respell_numbers(column, currency, doubt_points=delimiter == ";")
    elif python_type is dt.date:
        spellings |= cells.respell_dates(column)
    elif python_type is dt.time:
        spellings |= cells.respell_times(column)
    for cell, plain in spellings.items():
        if read_as(python_type, plain) is None:
            raise cells.CellError(cell, f"is not {kind.noun}", f"Write it like {example}.")
    return spellings


def _refuse_changes(spellings: dict[str, str], python_type: type) -> None:
    for cell, plain in spellings.items():
        if read_as(python_type, cell) != read_as(python_type, plain):
            raise cells.CellError(cell, "is a list's value too, so it is read as written", f"Write {plain}.")


def scale_of(table: str, column: str, names: Names) -> SlotType | None:
    """For a column that is put in order beside something of no type: what all its cells look like."""
    written = {row[column] for row in names.sheets[table].rows} - {""}
    if all(map(cells.time_in, written)):
        return TimeType()
    if all(map(cells.looks_like_date, written)):
        return DateType()
    return NumberType() if all(cells.price_in(cell) is not None for cell in written) else None
