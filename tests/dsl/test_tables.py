import pytest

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
        CLEAN.replace(",", ";").replace("4.5", "4,5").replace("1250", "1.250"),
        CLEAN.replace("1250", '"1,250"'),
        CLEAN.replace("4.5", '"4,5"'),
        CLEAN.replace("name,unit_price", " NAME ,Unit Price"),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Our prices\n\n" + CLEAN,
        "Our prices,\n,\n" + CLEAN,
        "Prices, spring, draft\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("Bay", "name,unit_price\nBay"),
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


@pytest.mark.parametrize(
    ("cells", "plain"),
    [
        (["01/02/2030", "25/12/2030"], ["2030-02-01", "2030-12-25"]),
        (["1/2/2030", "12/25/2030"], ["2030-01-02", "2030-12-25"]),
        (["2030/02/01 00:00:00", ""], ["2030-02-01", ""]),
        (["7:05:00", "12:00 AM", "7:30 pm"], ["07:05", "00:00", "19:30"]),
        (["-1 250,5", "0,125"], ["-1250.5", "0.125"]),
        (["007", "0100 000 000"], ["007", "0100 000 000"]),
        (["912 345 678", "213 000 111"], ["912 345 678", "213 000 111"]),
        (["1,5", "by the sea"], ["1,5", "by the sea"]),
    ],
)
def test_a_column_is_respelled_as_a_whole(read, cells, plain):
    assert [row["b"] for row in read("a;b\n" + "".join(f"x;{cell}\n" for cell in cells))] == plain


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "t.csv:1: This table is empty"),
        ("a;b\nx;1.250\n", "t.csv:2: In column `b`, `1.250` could be thousands or a decimal"),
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
