"""Reading a file as text, and writing one so that it is never seen half done."""

import contextlib
import os
from pathlib import Path

from dlgkit_dsl.errors import DlgError


def _shipped(name: str) -> Path:
    """A wheel carries the folder inside this package. In a clone it stands at the top."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parents[1] / name


GRAMMARS, EXAMPLES = _shipped("grammars"), _shipped("specs")


class FileError(DlgError):
    """A file is missing, too large or not UTF-8."""

    hint = ""


class MissingFileError(FileError):
    hint = "A path starts from the spec's own folder."


def read_text(path: Path, limit: int) -> str:
    """A file's text, without a byte order mark, and with `\\n` for every kind of line end."""
    try:
        if not path.is_file():
            raise MissingFileError(f"There is no file {path}.")
        if path.stat().st_size > limit:
            raise FileError(f"{path} is larger than the limit of {limit / 1e6:g} MB.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(f"{path} is not UTF-8 text (see line {line}). Save it as UTF-8.") from None
    if "\0" in text:
        raise FileError(f"{path} is not UTF-8 text (it has null bytes). Save it as UTF-8.")
    return text


def write_atomically(path: Path, contents: bytes) -> None:
    """Replace a file in one step. It keeps its permissions, and a link to it stays a link."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        draft.write_bytes(contents)
        with contextlib.suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
