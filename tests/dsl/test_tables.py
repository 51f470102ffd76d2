import re

import pytest

from dlgkit_dsl import load_spec
from dlgkit_dsl.cells import price_in
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.tables import read_table

CLEAN = "name,unit_price\nCafé Sol,4.5\nBay,1250\nOlive,8\n"


@pytest.fixture
def read(tmp_path):
    def read(text, expected=(), encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "t.csv", expected).rows

    return read


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", ").replace("é ", "é\xa0"),
        CLEAN.replace(",", ";"),
        CLEAN.replace("name,unit_price", " NAME ,Unit Price"),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Our prices\n\n" + CLEAN,
        "Our prices,\n,\n" + CLEAN,
        "Prices, spring, draft\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("Bay", "name,unit_price\nBay"),
        CLEAN.replace("Bay", "\ufeffname,unit_price\nBay\u200b"),
    ],
)
def test_a_table_as_people_save_it(read, saved):
    assert read(saved) == (
        {"name": "Café Sol", "unit_price": "4.5"},
        {"name": "Bay", "unit_price": "1250"},
        {"name": "Olive", "unit_price": "8"},
    )


def test_the_expected_columns_tell_a_header_from_a_title(read):
    assert read("Exported,today\n" + CLEAN, ["Name"]) == read(CLEAN)
    assert read("Towns\ntown\nEly\n", ["town"]) == ({"town": "Ely"},)


def test_a_heading_with_a_unit_serves_the_spec_that_reads_it(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Name,Price (£),Beds [max],Pets?,Cost (£)\nBay,80,2,no,50\n", encoding="utf-8"
    )
    source = """dialogue bot
table t: "t.csv"
  tell pets
slot pick: row of t
subtask main
  offer pick
  say "It is {pick.price}." when pick.beds > 1
"""
    (tmp_path / "bot.dlg").write_text(source, encoding="utf-8")
    assert load_spec(tmp_path / "bot.dlg").tables["t"].columns == (
        "name",
        "price",
        "beds",
        "pets",
        "cost_(£)",
    )


def test_a_unit_is_kept_where_it_tells_columns_apart(read):
    assert read("Price,Price (€)\n1,2\n", ["price"]) == ({"price": "1", "price_(€)": "2"},)
    with pytest.raises(DlgError, match="Two columns are called `price`"):
        read("Price (£),Price (€)\n1,2\n", ["price"])


@pytest.fixture
def column(tmp_path):
    """The cells of `b`, in a spec whose slot of that name and type filters by it."""

    def column(kind, cells, more=""):
        (tmp_path / "t.csv").write_text("a;b\n" + "".join(f"x;{cell}\n" for cell in cells), encoding="utf-8")
        source = f'dialogue bot\ntable t: "t.csv"\nslot b: {kind}\nslot pick: row of t\n{more}\n'
        source += "subtask main\n  collect b\n  query t by b\n  offer pick\n"
        (tmp_path / "bot.dlg").write_text(source, encoding="utf-8")
        return [row["b"] for row in load_spec(tmp_path / "bot.dlg").tables["t"].rows]

    return column


@pytest.mark.parametrize(
    ("kind", "cells", "plain"),
    [
        ("date", ["01/02/2030", "25/12/2030"], ["2030-02-01", "2030-12-25"]),
        ("date", ["1/2/2030", "12/25/2030"], ["2030-01-02", "2030-12-25"]),
        ("date", ["2030/02/01 00:00:00", ""], ["2030-02-01", ""]),
        (
            "date",
            ["25 Dec 2030", "January 2, 2030", "3-Mar-2030"],
            ["2030-12-25", "2030-01-02", "2030-03-03"],
        ),
        ("time", ["7:05:00", "12:00 AM", "7:30 pm", "9pm"], ["07:05", "00:00", "19:30", "21:00"]),
        ("number", ["-1 250,5", "0,125"], ["-1250.5", "0.125"]),
        ("number", ["4,5", "1.250"], ["4.5", "1250"]),
        ("number", ["4.5", "1,250"], ["4.5", "1250"]),
        ("money GBP", ["£1,200", "-£5", "12.50 GBP"], ["£1200", "-£5", "12.50"]),
        ("money EUR", ["1.250,75 €", "9 €"], ["1250.75 €", "9 €"]),
        ("money BRL", ["R$ 12,50"], ["R$ 12.50"]),
    ],
)
def test_a_column_is_respelled_as_a_whole(column, kind, cells, plain):
    assert column(kind, cells) == plain


@pytest.mark.parametrize("kind", ['many "8" | "10"', "t.b", "text"])
@pytest.mark.parametrize("cells", [["8,10", "9"], ["101,102", "1,250.5"], ["1.2.2030"], ["1:30", "7:30 pm"]])
def test_a_column_that_is_read_as_words_stays_as_written(column, kind, cells):
    assert column(kind, cells) == cells


@pytest.mark.parametrize("condition", ["pick.b > 4", "pick.b * 2 is 9", "pick.b < metadata.most"])
def test_a_condition_gives_a_column_its_type_too(column, condition):
    assert column("text", ["4,5"], f'check {condition} else "No."') == ["4.5"]


@pytest.mark.parametrize(
    ("kind", "cells", "more", "cause"),
    [
        ("number", ["7", "1.250"], "", "t.csv:3:1: error: In column `b`, `1.250` could be thousands or a"),
        ("number", ["4,5", "free"], "", "`free` is not a number"),
        ("number", ["4", "NaN"], "", "`NaN` is not a number"),
        ("number", ["4,5", "4.5"], "", "`4,5` and `4.5` are not written alike"),
        ("number", ["£4", "$4"], "", "are in different currencies"),
        ("money GBP", ["£4", "$40"], "", "`$40` is not in GBP"),
        ("money USD", ["40 EUR"], "", "`40 EUR` is not in USD"),
        ("date", ["01/02/2030"], "", "could be 2030-01-02 or 2030-02-01"),
        ("t.b", ["4,5"], 'check pick.b > 4 else "No."', "is a list's value too"),
    ],
)
def test_a_cell_in_doubt_is_refused(column, kind, cells, more, cause):
    with pytest.raises(DlgError, match=re.escape(cause)):
        column(kind, cells, more)


@pytest.mark.parametrize(
    ("cell", "price"),
    [
        ("4,5", 4.5),
        ("£1,250", 1250),
        ("1.250,75 €", 1250.75),
        ("1,250.75", 1250.75),
        ("0,125", 0.125),
        ("n/a", None),
    ],
)
def test_a_price_in_a_column_of_no_type(cell, price):
    assert price_in(cell) == price


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "t.csv:1: This table is empty"),
        ('a,b\n"two\nlines",1\nx\n', "t.csv:4: This row has 1 cell, but"),
        ("a,b,c\nx,y,1\nx,z,2\nTotal,,3\n", "t.csv:4: This row looks like totals"),
        ("a,b\n,euros\nx,1\ny,2\n", "t.csv:2: This row looks like units"),
        ("a,b\nx," + "y" * 200_000, "t.csv:2: This row is not valid CSV: field larger"),
    ],
    ids=lambda text: text[:30],
)
def test_what_could_be_misread_is_refused(read, text, cause):
    with pytest.raises(DlgError, match=cause):
        read(text)


def test_a_table_that_is_not_utf8(read):
    with pytest.raises(DlgError, match=r"not UTF-8 text \(see line 2\)"):
        read(CLEAN, encoding="cp1252")


def test_a_workbook_is_to_be_saved_as_csv(tmp_path):
    (tmp_path / "menu.xlsx").write_bytes(b"PK\x03\x04\xff")
    with pytest.raises(DlgError, match='Save it as "CSV UTF-8"'):
        read_table(tmp_path / "menu.xlsx")
