"""Everything that `dlg check` and the editor say about a file: the language's checks, then the runtime's."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from dlgkit.hierarchy import compile_spec
from dlgkit_dsl import SpecError
from dlgkit_dsl.loading import Analysis, analyse
from dlgkit_dsl.warnings import add_warnings


def review(path: Path, unsaved: Mapping[Path, str] = MappingProxyType({})) -> Analysis:
    analysis = analyse(path, unsaved)
    if spec := analysis.spec:
        add_warnings(spec, analysis.names)
        try:
            compile_spec(spec)
        except SpecError as error:
            for diagnostic in error.diagnostics:
                analysis.problems.add(diagnostic)
    return analysis
