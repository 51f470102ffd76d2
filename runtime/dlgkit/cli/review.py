"""Everything that `dlg check` and the editor say about a file: the language's checks, then the runtime's."""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from dlgkit.hierarchy import compile_spec
from dlgkit_dsl import SpecError
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.loading import Analysis, analyse
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import RowType
from dlgkit_dsl.warnings import add_warnings


def review(path: Path, unsaved: Mapping[Path, str] = MappingProxyType({})) -> Analysis:
    analysis = analyse(path, unsaved)
    if spec := analysis.spec:
        add_warnings(spec, analysis.names)
        try:
            _try_examples(spec, analysis.names)
            compile_spec(spec)
        except SpecError as error:
            for diagnostic in error.diagnostics:
                analysis.problems.add(diagnostic)
    return analysis


def _try_examples(spec: Spec, names: Names) -> None:
    """Say each slot's example to the bot, as the answer to that slot's question."""
    written = {node.children[0]: line for node in names.all("slot") for line in node.each("example")}
    examples = {
        name: line for name, line in written.items() if not isinstance(spec.slots[name].type, RowType)
    }
    if not examples:
        return
    from dlgkit.language.listener import Listener
    from dlgkit.language.understanding import Situation

    listener, now = Listener(spec), dt.datetime.now()
    tasks = [frozenset(spec.slots_under(root)) for root in spec.roots]
    company = {name: task for task in tasks for name in task}
    for name, line in examples.items():
        situation = Situation(now, asking=(name,), slots=company.get(name, frozenset([name])))
        heard = listener.understand(spec.slots[name].example or "", situation)
        if name not in heard.values:
            hint = "Use one of its values, or add these words as a synonym."
            if name in heard.invalid:
                hint = "Its value is outside the slot's range."
            elif heard.values:
                hint = f"It would fill `{next(iter(heard.values))}` instead."
            names.problems.warn(
                line.children[0].span, f"The bot would not understand this as `{name}`.", hint
            )
