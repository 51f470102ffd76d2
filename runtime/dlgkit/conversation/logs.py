"""`--log`: conversations as JSON Lines. `record_of` is a turn's line, and `LogFile` appends it."""

import json
import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import asdict

from dlgkit.conversation.state import Turn
from dlgkit.conversation.task import Task
from dlgkit.inert_text import counted
from dlgkit.nlg.acts import Offer
from dlgkit_dsl.errors import DlgError

FORMAT = "dlgkit log"
VERSION = 1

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
        "failed": turn.outcome.failed and state.turns > 0,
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
