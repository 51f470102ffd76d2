"""Reading a file as text, writing one so that it is never seen half done, and caching what is made of one."""

import contextlib
import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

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


def cached(name: str, source: str, build: Callable[[], Any]) -> Any:
    """What `build` makes of this source, kept as JSON in the user's cache folder. Tuples become lists.

    The name ends in a version, to be raised whenever the same source would give something else.
    """
    path = user_cache_path("dlgkit") / f"{name}-{zlib.crc32(source.encode()):08x}.json"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(path.read_bytes())
        if saved["source"] == source:
            return saved["built"]
    built = build()
    with contextlib.suppress(OSError):  # A read-only home costs time, nothing more.
        write_atomically(path, json.dumps({"source": source, "built": built}).encode())
    return built
