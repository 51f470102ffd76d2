"""Everything that `dlg check` and the editor say about a file: the language's checks, then the runtime's."""

import datetime as dt
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from attrs import evolve

from dlgkit.hierarchy import compile_spec
from dlgkit_dsl import SpecError
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.warnings import add_warnings
from dlgkit_dsl.loading import Analysis, analyse, uncollected
from dlgkit_dsl.model.source import start_of
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.tables import SheetReader, read_table

if TYPE_CHECKING:  # most specs are checked without loading the NLU
    from dlgkit.nlu.understanding import Understanding

_TASKS_AT_ONCE = 50
"""A line costs more the more slots a pipeline knows, so a huge spec is heard in pieces."""


@uncollected()
def check_fully(
    path: Path, unsaved: Mapping[Path, str] = MappingProxyType({}), read_sheet: SheetReader = read_table
) -> Analysis:
    analysis = analyse(path, unsaved, read_sheet=read_sheet)
    spec, names = analysis.spec, analysis.names
    if spec is None:
        return analysis
    add_warnings(spec, names)
    reworded = any(names.all(rule) for rule in ("phrase", "words", "language"))
    if reworded or any(slot.example for slot in spec.slots.values()):
        _check_examples(spec, names)
    has_rivals = len(spec.faqs) + sum(bool(subtask.triggers) for subtask in spec.subtasks.values()) > 1
    if has_rivals:
        from dlgkit.analysis.twins import warn_of_twins

        warn_of_twins(spec, names)
    try:
        compile_spec(spec)
    except SpecError as error:
        for diagnostic in error.diagnostics:
            analysis.problems.add(diagnostic)
    return analysis


def _check_examples(spec: Spec, names: Names) -> None:
    """That the bot can read its word lists, and understands its own examples."""
    from dlgkit.nlu.words import WordListError

    written = {node.children[0]: line for node in names.all("slot") for line in node.each("example")}
    try:
        for name, heard in _hear_examples(spec):
            if name in written and name not in heard.values:
                message = f"The bot would not understand this as `{name}`."
                names.problems.warn(written[name].children[0].span, message, _way_out(name, heard))
    except WordListError as error:
        lists = ((kind, name) for kind in ("words", "phrase") for name in names.declared[kind].values())
        culprits = (name.span for kind, name in lists if f"`{kind} {name}`" in str(error))
        names.problems.error(next(culprits, start_of(spec.path)), str(error))


def _hear_examples(spec: Spec) -> Iterator[tuple[str, "Understanding"]]:
    """Say each as the answer to its slot's question, among the other slots of its task."""
    from dlgkit.nlu.pipeline import Pipeline
    from dlgkit.nlu.understanding import DialogueContext

    now = dt.datetime.now()
    for first in range(0, len(spec.roots), _TASKS_AT_ONCE):
        tasks = [spec.slots_under(root) for root in spec.roots[first : first + _TASKS_AT_ONCE]]
        company = {name: slots for slots in map(frozenset, tasks) for name in slots}
        slots = {name: spec.slots[name] for task in tasks for name in task}
        pipeline = Pipeline(evolve(spec, slots=slots, subtasks={}, roots=(), faqs=(), model=None))
        pipeline.understand("a 1", DialogueContext(now))  # It reads its word lists on hearing its first line.
        for name, slot in slots.items():
            if slot.example and not slot.type.table:
                context = DialogueContext(now, (name,), slots=company[name])
                yield name, pipeline.understand(slot.example, context)


def _way_out(name: str, heard: "Understanding") -> str:
    if name in heard.invalid:
        return "Its value is outside the slot's range."
    if heard.values:
        return f"It would fill `{next(iter(heard.values))}` instead."
    return "Use one of its values, or add these words as a synonym."
