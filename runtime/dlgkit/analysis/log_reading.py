"""Logs read back: as a stream of records for `dlg review`, and as whole conversations for `dlg fit`."""

import gzip
import json
import zlib
from collections.abc import Generator, Iterable, Mapping
from pathlib import Path
from types import UnionType
from typing import Any

from attrs import frozen

from dlgkit.conversation.logs import FORMAT, VERSION, LogError, log
from dlgkit.hierarchy import Status
from dlgkit.inert_text import inert
from dlgkit.nlg.acts import Asks

MAX_RECORD = 10_000_000
"""Characters in one line."""
RECORD_START = json.dumps({"format": FORMAT}).removesuffix("}")
"""It is found nowhere else in a line, since the quotes in a string are escaped."""

STATUSES = {status.name.lower(): int(status) for status in Status if status is not Status.EMPTY}

Records = Generator[tuple[str, dict[str, Any]], None, None]
"""Logged turns, each after its file and line."""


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
    searched: tuple[str, ...]
    """The slots whose values an offer said that it had searched by."""
    spoken: bool


class _BadField(Exception):
    """Its argument is the key."""


def read_conversations(records: Records) -> list[list[Exchange]]:
    """Turns may be interleaved, and spread over files. Of one that is logged twice, the last counts."""
    conversations: dict[str, dict[int, Exchange]] = {}
    for place, record in records:
        try:
            turns = conversations.setdefault(_field(record, "conversation", str), {})
            turns[_field(record, "turn", int)] = _exchange(record)
        except _BadField as key:
            raise LogError(f'{place}: "{key}" is missing, or is not as `--log` wrote it.') from None
    return [[turns[number] for number in sorted(turns)] for turns in conversations.values()]


def read_records(paths: Iterable[Path], dialogue: str) -> Records:
    """Those of this dialogue."""
    for path in paths:
        others, ours = set(), 0
        for place, record in _records(path):
            name = record.get("dialogue")
            if name == dialogue:
                ours += 1
                yield place, record
            elif isinstance(name, str):
                others.add(name)
            else:
                raise LogError(f'{place}: "dialogue" is missing, or is not as `--log` wrote it.')
        if others and not ours:
            raise LogError(f"{path} is a log of the dialogue {min(others)!r}, not of {dialogue!r}.")


def _records(path: Path) -> Records:
    open_file = gzip.open if path.suffix == ".gz" else open  # as logrotate leaves last week's
    try:
        with open_file(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD), ""), start=1):
                place = f"{path}:{number}"
                if len(line) >= MAX_RECORD:
                    raise LogError(
                        f"{place}: this line is longer than the limit of {MAX_RECORD:,} characters."
                    )
                written = line.replace("\0", "")  # a power cut leaves null bytes where the last writes were
                if written.strip() and (record := _parse(written, place)):
                    yield place, record
    except (OSError, EOFError, zlib.error) as error:
        raise LogError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    except UnicodeDecodeError:
        raise LogError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _parse(line: str, place: str) -> dict[str, Any] | None:
    """None for a record that a crash or a full disk tore. Another worker's may follow it on its line."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        before_a_record, _, _ = line.strip().partition(RECORD_START)
        if RECORD_START.startswith(before_a_record):
            log.warning("%s: a turn is cut short, and was passed over.", inert(place))
            later = line.rfind(RECORD_START, 1)
            return _parse(line[later:], place) if later > 0 else None
        record = None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise LogError(
            f"{place}: this line is not from a dlgkit log. "
            "A log has one JSON object on each line, as `--log` writes it."
        )
    if record.get("version") != VERSION:
        raise LogError(f"{place}: this log has format version {record.get('version')!r}, not {VERSION}.")
    return record


def _exchange(record: dict[str, Any]) -> Exchange:
    question, filled = _field(record, "question", dict), _field(record, "filled", dict)
    if not all(status in list(STATUSES) for status in filled.values()):
        raise _BadField("filled")
    return Exchange(
        asking=_field(question, "asking", str | None),
        reading=_names(question, "reading"),
        style=_field(question, "style", str | None),
        empty=_names(question, "empty") if "empty" in question else (),
        asks_what_to_change=_field(question, "kind", str) == Asks.CHANGE.value,
        filled={slot: STATUSES[status] for slot, status in filled.items()},
        answer=_field(record, "answer", bool | None),
        rejected=_names(record, "rejected"),
        failed=_field(record, "failed", bool),
        searched=_names(question, "searched") if "searched" in question else (),
        spoken=bool(_field(record, "spoken", bool | None)),
    )


def _names(record: dict[str, Any], key: str) -> tuple[str, ...]:
    if not all(isinstance(item, str) for item in _field(record, key, list)):
        raise _BadField(key)
    return tuple(record[key])


def _field(record: dict[str, Any], key: str, kind: type | UnionType) -> Any:
    if not isinstance(record.get(key), kind):
        raise _BadField(key)
    return record.get(key)
