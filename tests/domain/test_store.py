import contextlib
import sqlite3
import subprocess
import sys

import pytest

from dlgkit.database import StoreError
from homes import FLAT, NOW, home, use, write_home

WRITER = """
import pathlib, sys
from dlgkit.domain import Domain
from dlgkit_dsl import load_spec
flat = Domain(load_spec(sys.argv[1]), {}, pathlib.Path(sys.argv[2]))
for count in range(1, int(sys.argv[4]) + 1):
    flat.choose(flat.rank("turn_on")[0], sys.argv[3])
    print(count, flush=True)
"""


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store.sqlite"


def writer(store, user, choices):
    arguments = [write_home(store.parent, FLAT), store, user, str(choices)]
    return [sys.executable, "-c", WRITER, *arguments]


def test_habits_and_states_outlive_the_process(tmp_path, store):
    first = home(tmp_path, store=store)
    use(first, "study_lamp", 3, "ana")
    first.report("fan", speed=9)
    second = home(tmp_path, store=store)
    assert second.rank("turn_on", user="ana", now=NOW) == first.rank("turn_on", user="ana", now=NOW)
    assert second.rank("turn_on", now=NOW)[0].devices == ("study_lamp",)
    assert second.state("fan")["speed"] == 9


def test_two_processes_lose_nothing_and_a_third_keeps_up(tmp_path, store):
    watcher = home(tmp_path, store=store)
    commands = [writer(store, user, 100) for user in ("ana", "rui")]
    writers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in writers] == [0, 0]
    assert len(watcher.history("ana")) == len(watcher.history("rui")) == 100
    assert watcher.rank("turn_on", now=NOW) == home(tmp_path, store=store).rank("turn_on", now=NOW)


def test_every_finished_choice_survives_a_kill(tmp_path, store):
    with subprocess.Popen(writer(store, "ana", 10**6), stdout=subprocess.PIPE) as process:
        for _ in range(50):
            process.stdout.readline()
        process.kill()
        finished = 50 + len(process.stdout.readlines())
    assert len(home(tmp_path, store=store).history("ana")) in (finished, finished + 1)


def test_a_foreign_file_is_named_and_left_alone(tmp_path, store):
    store.write_bytes(b"shopping list" * 100)
    with pytest.raises(StoreError, match=store.name):
        home(tmp_path, store=store)
    assert store.read_bytes() == b"shopping list" * 100


def test_a_damaged_row_is_reported(tmp_path, store):
    use(home(tmp_path, store=store), "fan")
    with contextlib.closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE choices SET devices = '[\"fa'")
    with pytest.raises(StoreError, match="damaged"):
        home(tmp_path, store=store)


def test_an_erased_user_is_gone_from_the_file_and_from_every_process(tmp_path, store):
    one, other = home(tmp_path, store=store), home(tmp_path, store=store)
    use(one, "study_lamp", 5, "wilhelmina")
    use(one, "hall_lamp", 1, "rui")
    assert other.matrices("study_lamp").tasks["turn_on"] > 0
    assert one.forget("wilhelmina") == 10
    assert other.matrices("study_lamp").tasks["turn_on"] == 0
    assert len(other.history("rui")) == 2
    assert not any(b"wilhelmina" in path.read_bytes() for path in tmp_path.glob("store*"))


def test_a_saved_state_that_no_longer_fits_its_kind_starts_afresh(tmp_path, store):
    home(tmp_path, store=store).report("fan", on=True, speed=9)
    changed = home(tmp_path, FLAT.replace("fan: fan", "fan: light"), store)
    assert changed.state("fan") == {
        "on": True,
        "brightness": 100,
        "color": "white",
        "color_temperature": 2700,
    }
