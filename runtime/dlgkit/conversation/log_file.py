"""`--log`: conversations as JSON Lines, one turn a line."""

import json
import logging
import os
from collections.abc import Mapping
from pathlib import Path

from dlgkit_dsl.errors import DlgError


class LogFile:
    """Each turn is appended in one write, so threads and processes can share a file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            if path.is_file() and not _holds_records(path):
                raise DlgError(f"{path} is not a log of conversations. It was left as it is.")
            self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        except OSError as error:
            raise DlgError(f"Cannot write the log {path}: {error.strerror}.") from error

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
