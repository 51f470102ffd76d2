"""From a path to a checked spec."""

import os
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from attrs import frozen

from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.sources import Sources
from dlgkit_dsl.checking.spec import check_spec
from dlgkit_dsl.diagnostics import Problems, SpecError
from dlgkit_dsl.model.spec import Spec


@frozen
class Analysis:
    """All that was learned about a spec, even one with errors."""

    spec: Spec | None
    names: Names
    problems: Problems
    texts: Mapping[str, str]
    """Of each file read, by the path that spans give."""


def analyse(path: Path, unsaved: Mapping[Path, str] = MappingProxyType({})) -> Analysis:
    """`unsaved` has, by real path, the text of files that are open in an editor."""
    problems = Problems()
    sources = Sources(problems, unsaved)
    names = Names(sources.gather(path), problems)
    return Analysis(check_spec(path, names, sources), names, problems, sources.texts)


def load_spec(path: str | os.PathLike[str]) -> Spec:
    """Raises SpecError, with every error found."""
    analysis = analyse(Path(path))
    if analysis.spec is None:
        errors = (found for found in analysis.problems.diagnostics if found.level == "error")
        raise SpecError(errors, analysis.texts)
    return analysis.spec
