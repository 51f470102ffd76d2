"""How commands get their bot, policy or logs, what they show meanwhile, and where they keep its files."""

import hashlib
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click
import platformdirs

import dlgkit
from dlgkit.conversation.policy_cache import cached_policy, with_callers
from dlgkit.hierarchy import Hierarchy, Policy, compile_spec
from dlgkit_dsl import load_spec

if TYPE_CHECKING:  # a chat with a cached policy never loads numpy
    from dlgkit.analysis.log_reading import Records
    from dlgkit.learning import Progress

COMPILING = (
    "numba is compiling the simulator, which takes 10 to 20 seconds. "
    "It does so once for this installation, and never again for a new or edited spec."
)
TURNS_BETWEEN_NEWS = 25_000
SLOW_SECONDS = 1.0
CLEAR_LINE = "\r\x1b[K"


def file_stem(spec: Path) -> str:
    """Tells apart specs of one name in different folders, but not the releases behind one link."""
    return _stem(spec, _as_given(spec))


def default_store(spec: Path) -> Path:
    """0.1 named it after the path with its links resolved. Such a store is linked to under the new name."""
    folder = platformdirs.user_data_path("dlgkit")
    store, earlier = folder / f"{file_stem(spec)}.sqlite", folder / f"{_stem(spec, spec.resolve())}.sqlite"
    if earlier.exists() and not store.exists():
        from dlgkit.database import naming_errors  # most chats never load SQLite

        with naming_errors(store), suppress(FileExistsError):
            store.symlink_to(earlier.name)
    return store


def _stem(spec: Path, place: Path) -> str:
    return f"{spec.stem}-{hashlib.sha256(os.fsencode(place)).hexdigest()[:8]}"


def _as_given(spec: Path) -> Path:
    """In full, with its links unresolved. Only the shell's PWD has those of the working folder."""
    for folder in (os.environ.get("PWD", ""), Path.cwd()):
        path = Path(os.path.normpath(folder / spec))
        # PWD may be stale, and ".." after a link does not lead where it seems to.
        if path.is_absolute() and path.resolve() == spec.resolve():
            return path
    return spec.absolute()


def load_bot(spec: Path, policy: Path | None, store: Path) -> dlgkit.Bot:
    with progress_line():
        return dlgkit.load(spec, policy=policy, store=store, progress=show_progress)


def announce_compiling() -> None:
    click.echo(COMPILING, err=True)


def show_progress(progress: "Progress") -> None:
    if progress.point is None:
        announce_compiling()
    else:
        point = progress.point
        show_status(f"Training {point.task}: {point.dialogues:,} dialogues, reward {point.score.reward:.2f}")


def show_status(news: str) -> None:
    """One line on standard error, kept up to date on a terminal. Use it inside `progress_line`."""
    if sys.stderr.isatty():
        click.echo(f"{CLEAR_LINE}{news}", err=True, nl=False)


@contextmanager
def progress_line() -> Iterator[None]:
    try:
        yield
    finally:
        show_status("")


@contextmanager
def status_if_slow(news: str) -> Iterator[None]:
    """For work that cannot say how far it has got, and is usually quick."""
    if not sys.stderr.isatty():
        yield
        return
    timer = threading.Timer(SLOW_SECONDS, show_status, [news])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        show_status("")


def read_logs(logs: Iterable[Path], dialogue: str) -> "Records":
    from dlgkit.analysis.log_reading import read_records

    with progress_line():
        for count, record in enumerate(read_records(logs, dialogue), start=1):
            if count % TURNS_BETWEEN_NEWS == 0:
                show_status(f"Reading the logs: {count:,} turns")
            yield record


def compile_file(path: Path) -> Hierarchy:
    with status_if_slow("Compiling..."):
        return compile_spec(load_spec(path))


def policy_for(hierarchy: Hierarchy, path: Path | None, *, callers: bool = False) -> Policy:
    """The policy in a file, or else the cached one, trained if need be: with `callers`, for them too."""
    if path is not None:
        return Policy.load(path, hierarchy)
    with progress_line():
        policy = cached_policy(hierarchy, show_progress)
        return with_callers(policy, show_progress) if callers else policy
