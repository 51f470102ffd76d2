import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from dlgkit.database import StoreError, open_database

NOTES = ["CREATE TABLE notes (text TEXT)"]


def fill(path):
    with contextlib.closing(open_database(path, "notes", 1, NOTES)) as database:
        database.executemany("INSERT INTO notes VALUES (?)", [("x" * 1000,)] * 40)
    return path.read_bytes()


def assert_refused_untouched(path, cause, version=1):
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause) as raised:
        open_database(path, "notes", version, NOTES)
    assert str(path) in str(raised.value)
    assert path.read_bytes() == before


def test_sections_share_a_private_file(tmp_path):
    path = tmp_path / "new folder" / "store"
    fill(path)
    with contextlib.closing(open_database(path, "tags", 7, ["CREATE TABLE tags (text TEXT)"])) as database:
        assert database.execute("SELECT count(*) FROM notes").fetchone() == (40,)
    assert path.stat().st_mode & 0o077 == 0


def test_many_may_create_it_at_once(tmp_path):
    def add_note(_):
        with contextlib.closing(open_database(tmp_path / "store", "notes", 1, NOTES)) as database:
            return database.execute("INSERT INTO notes VALUES ('x')").lastrowid

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(add_note, range(8))) == list(range(1, 9))


@pytest.mark.parametrize("content", [b"\n", b"dialogue pizza\n", bytes(8192)])
def test_another_kind_of_file_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert_refused_untouched(tmp_path / "file", "not a")


def test_another_programs_database_is_refused(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "theirs")) as database:
        database.execute("CREATE TABLE customers (name)")
    assert_refused_untouched(tmp_path / "theirs", "not a dlgkit store")


@pytest.mark.parametrize("end", [50, 4096, 20_000, -4096, -1])
def test_a_truncated_store_is_refused(tmp_path, end):
    (tmp_path / "cut").write_bytes(fill(tmp_path / "whole")[:end])
    assert_refused_untouched(tmp_path / "cut", "malformed|cut short|not a")


def test_a_damaged_page_is_refused(tmp_path):
    whole = fill(tmp_path / "whole")
    (tmp_path / "damaged").write_bytes(whole[:-4096] + b"\xff" * 4096)
    assert_refused_untouched(tmp_path / "damaged", "malformed|damaged")


def test_another_version_is_refused(tmp_path):
    fill(tmp_path / "store")
    assert_refused_untouched(tmp_path / "store", "format 1, but this dlgkit reads format 2", version=2)
