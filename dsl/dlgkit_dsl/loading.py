"""From a path to a checked spec."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType

from attrs import frozen

from dlgkit_dsl.checking.language import WORDING, check_translation
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.sources import Sources
from dlgkit_dsl.checking.spec import check_spec
from dlgkit_dsl.diagnostics import Diagnostic, Problems, SpecError
from dlgkit_dsl.model.source import start_of
from dlgkit_dsl.model.spec import Spec


@frozen
class Analysis:
    """All that was learned about a spec, even one with errors."""

    path: Path
    spec: Spec | None
    """None after an error, and for a language file."""
    names: Names
    texts: Mapping[str, str]
    """Of each file read, by the path that spans give."""

    @property
    def problems(self) -> Problems:
        return self.names.problems

    @property
    def is_whole(self) -> bool:
        """Whether the file is meant as a spec, rather than to be used by one."""
        return bool(self.names.all("dialogue")) or "dialogue" in self.problems.excused


@contextmanager
def uncollected() -> Iterator[None]:
    """Checking makes many objects that stay alive, so the garbage collector would only add half again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@uncollected()
def analyse(path: Path, unsaved: Mapping[Path, str] = MappingProxyType({})) -> Analysis:
    """`unsaved` has, by real path, the text of files that are open in an editor."""
    problems = Problems()
    sources = Sources(problems, unsaved)
    names = Names(sources.gather(path), problems)
    if names.declarations and all(node.data in WORDING for node in names.declarations):
        if "dialogue" not in problems.excused and not problems.incomplete:
            check_translation(names.declarations, sources, start_of(path))
        return Analysis(path, None, names, sources.texts)
    return Analysis(path, check_spec(path, names, sources), names, sources.texts)


def load_spec(path: str | os.PathLike[str]) -> Spec:
    """Raises SpecError, with every error found."""
    analysis = analyse(Path(path))
    if analysis.spec:
        return analysis.spec
    errors = [found for found in analysis.problems.diagnostics if found.level == "error"]
    wrong_file = Diagnostic(
        start_of(path), "This is a language file, not a spec.", "A spec starts with `dialogue NAME`."
    )
    raise SpecError(errors or [wrong_file], analysis.texts)
