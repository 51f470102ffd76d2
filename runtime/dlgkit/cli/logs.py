"""Reading back the logs that `--log` writes."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from dlgkit.conversation.record import FORMAT, VERSION
from dlgkit.conversation.state import Asks
from dlgkit.hierarchy import Status
from dlgkit.learning.fit.evidence import Exchange
from dlgkit_dsl.errors import DlgError

MAX_RECORD = 10_000_000
"""Characters in one line."""

STATUSES = {status.name.lower(): int(status) for status in Status if status is not Status.EMPTY}

T = TypeVar("T")


class LogError(DlgError):
    """A log is unreadable, damaged, or not a log at all."""


def read_conversations(paths: Iterable[Path], dialogue: str) -> list[list[Exchange]]:
    """Turns may be interleaved, and spread over files. Of one that is logged twice, the last counts."""
    conversations: dict[str, dict[int, Exchange]] = {}
    for path in paths:
        others, ours = set(), 0
        for number, record in records(path):
            try:
                if typed(record["dialogue"], str) == dialogue:
                    turns = conversations.setdefault(typed(record["conversation"], str), {})
                    turns[typed(record["turn"], int)] = exchange(record)
                    ours += 1
                else:
                    others.add(record["dialogue"])
            except (KeyError, TypeError, AttributeError):
                raise LogError(f"{path}:{number}: this record is damaged. Delete the line.") from None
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
    question = record["question"]
    return Exchange(
        asking=typed(question["asking"] or "", str) or None,
        reading=names(question["reading"]),
        style=typed(question.get("style", ""), str) or None,
        empty=names(question.get("empty", [])),
        asks_what_to_change=question["kind"] == Asks.CHANGE.value,
        filled={slot: STATUSES[status] for slot, status in record["filled"].items()},
        answer=None if record["answer"] is None else typed(record["answer"], bool),
        rejected=names(record["rejected"]),
        failed=typed(record["failed"], bool),
    )


def names(items: object) -> tuple[str, ...]:
    return tuple(typed(item, str) for item in typed(items, list))


def typed(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError
    return value
