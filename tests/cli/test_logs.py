"""Logs as they are written, saved again, damaged and read back."""

import gzip
import json
import resource
from contextlib import closing

import pytest

import dlgkit
from commandline import write_spec
from dlgkit.analysis.log_reading import read_conversations, read_records
from dlgkit.conversation.logs import LogError, LogFile

ORDER = """
    slot size: small | large
    slot amount: number 1..9999
    slot pin: pattern "[0-9]{4}"
    subtask order
      collect size, amount
      collect pin
"""


def records_of(bot, *lines):
    chat = bot.start()
    return [chat.record, *((chat.send(line), chat.record)[1] for line in lines)]


@pytest.fixture
def lines(tmp_path):
    bot = dlgkit.load(write_spec(tmp_path, ORDER))
    pairs = zip(records_of(bot, "large", "3"), records_of(bot, "small, 2", "no"), strict=True)
    return [json.dumps(record) for pair in pairs for record in pair]


@pytest.fixture
def read(tmp_path):
    def read(*texts, encoding="utf-8"):
        paths = [tmp_path / f"{number}.jsonl" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode(encoding))
        return read_conversations(read_records(paths, "bot"))

    return read


def test_interleaved_conversations_are_told_apart(lines, read):
    first, second = read("\n".join(lines))
    assert [list(turn.filled) for turn in first] == [[], ["size"], ["amount"]]
    assert (second[2].reading, second[2].answer) == (("size", "amount"), False)


def test_the_way_a_log_is_saved_or_split_changes_nothing(lines, read):
    clean = read("\n".join(lines))
    assert read("\r\n\r\n".join(lines), encoding="utf-8-sig") == clean
    assert read("\n".join(lines[2:]), "\n".join(lines[:4])) == clean


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "size,amount\n", "0.jsonl:1: .* not from a dlgkit log"),
        (lambda text: "[" * 100_000, "not from a dlgkit log"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
        (lambda text: text.replace('"bot"', '"other"'), "a log of the dialogue 'other', not of 'bot'"),
        (lambda text: text.replace('"high"', '"empty"'), '0.jsonl:3: "filled" is missing, or is not as'),
        (lambda text: text.replace('"reading": []', '"reading": [[]]'), '"reading" is missing'),
    ],
)
def test_a_damaged_or_foreign_log_is_refused_by_name(lines, read, damage, message):
    with pytest.raises(LogError, match=message):
        read(damage("\n".join(lines)))


def test_a_log_in_another_encoding_is_refused(lines, read):
    with pytest.raises(LogError, match="not UTF-8"):
        read("\n".join(lines), encoding="utf-16")


def test_a_secret_stays_out_of_the_log_even_if_it_is_typed_too_soon(tmp_path):
    bot = dlgkit.load(write_spec(tmp_path, ORDER.replace('{4}"', '{4}"\n      secret')))
    records = records_of(bot, "large", "2468", "yes", "2468")
    assert records[-1]["filled"].keys() == {"pin"}
    assert "2468" not in json.dumps([record | {"conversation": ""} for record in records])


@pytest.mark.parametrize("length", [1, 12, 60])
@pytest.mark.parametrize("then", ["\n", ""], ids=["alone", "before another worker's turn"])
def test_a_torn_line_costs_only_its_own_turn(lines, read, caplog, length, then):
    torn = "\n".join([*lines[:2], lines[2][:length] + then + lines[3], *lines[4:]])
    assert read(torn) == read("\n".join(lines[:2] + lines[3:]))
    assert "0.jsonl:3: a turn is cut short" in caplog.text


def test_the_null_bytes_of_a_power_cut_are_passed_over(lines, read):
    assert read("\n".join([*lines[:3], "\0" * 99 + lines[3], *lines[4:], "\0" * 9])) == read("\n".join(lines))


def test_a_compressed_log_is_read_unless_it_is_cut_short(lines, read, tmp_path):
    path, packed = tmp_path / "log.1.gz", gzip.compress("\n".join(lines).encode())
    path.write_bytes(packed)
    assert read_conversations(read_records([path], "bot")) == read("\n".join(lines))
    path.write_bytes(packed[:-30])
    with pytest.raises(LogError, match=r"log\.1\.gz cannot be read"):
        read_conversations(read_records([path], "bot"))


def test_a_log_follows_its_path_through_rotation(tmp_path):
    path = tmp_path / "log"
    with closing(LogFile(path)) as log:
        log.write({"turn": 1})
        path.rename(tmp_path / "log.1")
        log.write({"turn": 2})
    assert [(tmp_path / name).read_text() for name in ("log.1", "log")] == ['{"turn": 1}\n', '{"turn": 2}\n']


def test_a_full_disk_is_reported_once_and_the_log_goes_on(tmp_path, caplog):
    path, limits = tmp_path / "log", resource.getrlimit(resource.RLIMIT_FSIZE)
    with closing(LogFile(path)) as log:
        resource.setrlimit(resource.RLIMIT_FSIZE, (5, limits[1]))
        try:
            log.write({"turn": 1})
            log.write({"turn": 2})
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        log.write({"turn": 3})
    assert path.read_text() == '{"tur\n{"turn": 3}\n'
    assert [record.levelname for record in caplog.records] == ["ERROR", "WARNING"]
    assert "lacks 2 turns" in caplog.text
