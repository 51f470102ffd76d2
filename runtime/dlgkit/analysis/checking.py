"""Everything that `dlg check` and the editor say about a file: the language's checks, then the runtime's."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from dlgkit.hierarchy import compile_spec
from dlgkit_dsl import SpecError
from dlgkit_dsl.checking.warnings import add_warnings
from dlgkit_dsl.loading import Analysis, analyse, uncollected


@uncollected()
def review(path: Path, unsaved: Mapping[Path, str] = MappingProxyType({})) -> Analysis:
    analysis = analyse(path, unsaved)
    spec, names = analysis.spec, analysis.names
    if spec is None:
        return analysis
    add_warnings(spec, names)
    reworded = any(names.all(rule) for rule in ("phrase", "words", "language"))
    if reworded or any(slot.example for slot in spec.slots.values()):
        from dlgkit.analysis.check_examples import rehearse

        rehearse(spec, names)
    try:
        compile_spec(spec)
    except SpecError as error:
        for diagnostic in error.diagnostics:
            analysis.problems.add(diagnostic)
    return analysis
