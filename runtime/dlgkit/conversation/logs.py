"""`--log`: conversations as JSON Lines, one turn a line, written and read back."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import UnionType
from typing import Any

from attrs import frozen

from dlgkit.hierarchy import Status
from dlgkit.nlg.acts import Asks
from dlgkit_dsl.errors import DlgError

FORMAT = "dlgkit log"
VERSION = 1
MAX_RECORD = 10_000_000
"""Characters in one line."""

STATUSES = {status.name.lower(): int(status) for status in Status if status is not Status.EMPTY}


class LogError(DlgError):
    """A log is unreadable, damaged, or not a log at all."""


class LogFile:
    """Each turn is appended in one write, so threads and processes can share a file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            if path.is_file() and not _holds_records(path):
                raise LogError(f"{path} is not a log of conversations. It was left as it is.")
            self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        except OSError as error:
            raise LogError(f"Cannot write the log {path}: {error.strerror}.") from error

    def write(self, record: Mapping[str, object]) -> None:
        try:
            os.write(self._file, json.dumps(record).encode() + b"\n")
        except OSError as error:  # the turn has happened, so the user must still get its reply
            logging.getLogger("dlgkit").error("Cannot write the log %s: %s.", self._path, error.strerror)

    def close(self) -> None:
        os.close(self._file)


def _holds_records(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) in (b"", b'{"')


@frozen
class Exchange:
    """One question, and how its reply was taken."""

    asking: str | None
    reading: tuple[str, ...]
    style: str | None
    """None unless the policy put the question."""
    empty: tuple[str, ...]
    asks_what_to_change: bool
    filled: Mapping[str, int]
    """Slot to status."""
    answer: bool | None
    rejected: tuple[str, ...]
    failed: bool


class BadField(Exception):
    """Its argument is the key."""


def read_conversations(paths: Iterable[Path], dialogue: str) -> list[list[Exchange]]:
    """Turns may be interleaved, and spread over files. Of one that is logged twice, the last counts."""
    conversations: dict[str, dict[int, Exchange]] = {}
    for path in paths:
        others, ours = set(), 0
        for number, record in records(path):
            try:
                if field(record, "dialogue", str) == dialogue:
                    turns = conversations.setdefault(field(record, "conversation", str), {})
                    turns[field(record, "turn", int)] = exchange(record)
                    ours += 1
                else:
                    others.add(record["dialogue"])
            except BadField as key:
                raise LogError(
                    f'{path}:{number}: "{key}" is missing, or is not as `--log` wrote it.'
                ) from None
        if others and not ours:
            raise LogError(f"{path} is a log of the dialogue {min(others)!r}, not of {dialogue!r}.")
    return [[turns[number] for number in sorted(turns)] for turns in conversations.values()]


def records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD), ""), start=1):
                if line.strip():
                    yield number, parse(line, f"{path}:{number}")
    except OSError as error:
        raise LogError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise LogError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse(line: str, place: str) -> dict[str, Any]:
    if len(line) >= MAX_RECORD:
        raise LogError(f"{place}: this line is longer than the limit of {MAX_RECORD:,} characters.")
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise LogError(
            f"{place}: this line is cut short, or is not from a dlgkit log. "
            "A log has one JSON object on each line, as `--log` writes it."
        )
    if record.get("version") != VERSION:
        raise LogError(f"{place}: this log has format version {record.get('version')!r}, not {VERSION}.")
    return record


def exchange(record: dict[str, Any]) -> Exchange:
    question, filled = field(record, "question", dict), field(record, "filled", dict)
    if not all(status in list(STATUSES) for status in filled.values()):
        raise BadField("filled")
    return Exchange(
        asking=field(question, "asking", str | None),
        reading=names(question, "reading"),
        style=field(question, "style", str | None),
        empty=names(question, "empty") if "empty" in question else (),
        asks_what_to_change=field(question, "kind", str) == Asks.CHANGE.value,
        filled={slot: STATUSES[status] for slot, status in filled.items()},
        answer=field(record, "answer", bool | None),
        rejected=names(record, "rejected"),
        failed=field(record, "failed", bool),
    )


def names(record: dict[str, Any], key: str) -> tuple[str, ...]:
    if not all(isinstance(item, str) for item in field(record, key, list)):
        raise BadField(key)
    return tuple(record[key])


def field(record: dict[str, Any], key: str, kind: type | UnionType) -> Any:
    if not isinstance(record.get(key), kind):
        raise BadField(key)
    return record.get(key)
