"""`--log`: conversations as JSON Lines, one turn a line, written and read back.

`record_of` is the format, and `LogFile` appends it. `read_records` streams it back for `dlg review`, and
`read_conversations` gathers it for `dlg fit`.
"""

import gzip
import json
import logging
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import Any

from attrs import asdict, frozen

from dlgkit.conversation.state import Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy import Status
from dlgkit.inert_text import counted, inert
from dlgkit.nlg.acts import Asks, Offer
from dlgkit_dsl.errors import DlgError

FORMAT = "dlgkit log"
VERSION = 1
MAX_RECORD = 10_000_000
"""Characters in one line."""
RECORD_START = json.dumps({"format": FORMAT}).removesuffix("}")
"""It is found nowhere else in a line, since the quotes in a string are escaped."""

STATUSES = {status.name.lower(): int(status) for status in Status if status is not Status.EMPTY}

log = logging.getLogger("dlgkit")


class LogError(DlgError):
    """A log is unreadable, damaged, or not a log at all."""


def record_of(turn: Turn, line: str | None, reply: str) -> dict[str, Any]:
    """One turn as a line of a log: what was asked, what was heard, and what was said back."""
    spec, state, answered, heard = turn.resources.spec, turn.state, turn.answered, turn.heard
    # A secret may be typed when nobody asked for it, and then be read back as some other slot's value.
    # So a bot that has one logs no words at all.
    has_secret = any(slot.secret for slot in spec.slots.values())
    return {
        "format": FORMAT,
        "version": VERSION,
        "dialogue": spec.name,
        "conversation": state.id,
        "turn": state.turns,
        "time": turn.now.isoformat(timespec="seconds"),
        "question": {
            "kind": answered.kind.value,
            "asking": answered.asking,
            "reading": list(answered.reading),
            **({"searched": list(answered.searched)} if isinstance(answered, Offer) else {}),
            **(asdict(answered.decision) if answered.decision else {}),
        },
        "spoken": state.spoken,
        "user": None if has_secret else line,
        "filled": {slot: status.name.lower() for slot, status in turn.filled.items()},
        "answer": heard.answer,
        "rejected": [*heard.rejected, *heard.named],
        "command": heard.command.value if heard.command else None,
        "failed": turn.outcome.failed,
        "outcome": turn.outcome.name.lower(),
        "corrected": {slot: None if has_secret else _shown(turn, slot) for slot in turn.corrected},
        "tasks": _task_changes(turn),
        "called": turn.called,
        "asks": {"kind": state.question.kind.value, "asking": state.question.asking},
        "reply": None if has_secret else reply,
        "status": state.status,
    }


def _shown(turn: Turn, slot: str) -> list[str]:
    show, described = turn.resources.nlg.wording.show, turn.resources.spec.slots[slot]
    return [show(described, value, turn.now) for value in turn.corrected[slot]]


def _task_changes(turn: Turn) -> dict[str, list[str]]:
    """Of the author's own tasks, and not the frames that the bot pushes for itself."""
    spec, state = turn.resources.spec, turn.state
    still_open = state.tasks if state.status == "open" else []
    accounted_for = {id(task) for task in (*still_open, *turn.finished)}
    left = [task for task in (*turn.open_before, *turn.begun) if id(task) not in accounted_for]

    def names(tasks: list[Task]) -> list[str]:
        subtasks = (spec.subtasks[task.name] for task in tasks)
        return [it.name for it in subtasks if it.triggers or it.on_gave_up or it.name == spec.main]

    changes = {"began": turn.begun, "finished": turn.finished, "left": left, "open": still_open}
    return {change: names(tasks) for change, tasks in changes.items()}


class LogFile:
    """Each turn is appended in one write, so threads and processes can share a file.

    It follows its path when the file is rotated. A full disk costs the turns that did not fit, and no others.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lost = 0
        try:
            self._file = self._open()
        except OSError as error:
            raise LogError(f"Cannot write the log {path}: {error.strerror}.") from error

    def write(self, record: Mapping[str, object]) -> None:
        """It never raises: the turn has happened, so the user must still get its reply."""
        try:
            self._follow_rotation()
            rest = json.dumps(record).encode() + b"\n"
            while rest:
                rest = rest[os.write(self._file, rest) :]
        except (OSError, LogError) as error:
            if not self._lost:
                log.error("Cannot write the log %s: %s", self._path, error)
            self._lost += 1
        else:
            if self._lost:
                log.warning("The log %s works again. It lacks %s.", self._path, counted(self._lost, "turn"))
            self._lost = 0

    def close(self) -> None:
        os.close(self._file)

    def _open(self) -> int:
        """An ordinary file is left ready for a new line."""
        torn = False
        if self._path.is_file():
            with self._path.open("rb") as file:
                start = file.read(2)
                if not b'{"'.startswith(start):
                    raise LogError(f"{self._path} is not a log of conversations. It was left as it is.")
                torn = bool(start) and os.pread(file.fileno(), 1, file.seek(-1, os.SEEK_END)) != b"\n"
        descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        if torn:
            with suppress(OSError):
                os.write(descriptor, b"\n")
        return descriptor

    def _follow_rotation(self) -> None:
        with suppress(FileNotFoundError):
            if not self._lost and os.path.samestat(self._path.stat(), os.fstat(self._file)):
                return
        stale, self._file = self._file, self._open()
        os.close(stale)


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


def read_conversations(paths: Iterable[Path], dialogue: str) -> list[list[Exchange]]:
    """Turns may be interleaved, and spread over files. Of one that is logged twice, the last counts."""
    conversations: dict[str, dict[int, Exchange]] = {}
    for place, record in read_records(paths, dialogue):
        try:
            turns = conversations.setdefault(_field(record, "conversation", str), {})
            turns[_field(record, "turn", int)] = _exchange(record)
        except _BadField as key:
            raise LogError(f'{place}: "{key}" is missing, or is not as `--log` wrote it.') from None
    return [[turns[number] for number in sorted(turns)] for turns in conversations.values()]


def read_records(paths: Iterable[Path], dialogue: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each turn of this dialogue, after its file and line."""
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


def _records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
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
