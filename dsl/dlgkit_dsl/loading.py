"""From a path to a checked spec.

1. `Sources` parses the file, and those that it uses, into one list of declarations.
2. `Names` indexes them, since any may refer to any other.
3. Each declaration is read into its part of the model, and reports its own mistakes.
4. If none was lost, `checking.flow` works out how the subtasks fit together.

No step stops at a mistake, but a `Spec` is returned only if there was none. So in a `Spec` every name
refers to something and every comparison is well typed, and nothing downstream checks again.
"""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from dlgkit_dsl.checking.declarations import (
    check_items,
    declare_items,
    read_checks,
    read_scripts,
    read_slots,
    read_users,
)
from dlgkit_dsl.checking.faqs import read_faqs
from dlgkit_dsl.checking.flow import check_needs, find_roots, resolve_go_aheads
from dlgkit_dsl.checking.language import WORDING, check_translation, read_wording
from dlgkit_dsl.checking.names import NAMED, Names, Recall, Sources, afresh
from dlgkit_dsl.checking.references import Scope, Use
from dlgkit_dsl.checking.settings import (
    SETTINGS,
    read_hooks,
    read_model,
    read_patience,
    read_region,
    read_timezone,
)
from dlgkit_dsl.checking.subtasks import declare_parts, read_rewards, read_subtasks
from dlgkit_dsl.checking.tables import read_tables
from dlgkit_dsl.checking.types import TypeReader
from dlgkit_dsl.diagnostics import Diagnostic, Problems, SpecError
from dlgkit_dsl.model.expressions import SlotValue, Template
from dlgkit_dsl.model.source import start_of
from dlgkit_dsl.model.spec import Language, Spec
from dlgkit_dsl.model.subtasks import Confirm, Frame, Subtask
from dlgkit_dsl.model.types import OrderType, item_task
from dlgkit_dsl.syntax.parser import Parser, parse
from dlgkit_dsl.syntax.trees import Word
from dlgkit_dsl.tables import SheetReader, read_table

if TYPE_CHECKING:  # Only a spec with devices pays to import it.
    from dlgkit_dsl.domain.model import DomainModel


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
    """For work whose many objects all stay alive, where the garbage collector would only add half again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@uncollected()
def analyse(
    path: Path,
    unsaved: Mapping[Path, str] = MappingProxyType({}),
    parser: Parser = parse,
    recall: Recall = afresh,
    read_sheet: SheetReader = read_table,
) -> Analysis:
    """`unsaved` has, by real path, the text of files that are open in an editor."""
    problems = Problems()
    sources = Sources(problems, unsaved, parser)
    names = Names(sources.gather(path), problems, recall, read_sheet)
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


_GENERAL = {*NAMED, *WORDING, *SETTINGS, "dialogue", "language", "faq", "check", "rewards", "test"}
"""Any other declaration is the domain's."""


def check_spec(path: Path, names: Names, sources: Sources) -> Spec | None:
    """None if there is an error. Each declaration is checked first, and then how they fit together."""
    problems, title = names.problems, _title(path, names)
    spec = _read(str(title), path, names, sources)
    if title is None or problems.excused or problems.incomplete:
        return None  # With lines missing, the shape of the rest would only mislead.
    roots, main = find_roots(spec, title.span, problems)
    if problems.failed:
        return None
    parts = (part for subtask in names.all("subtask") for part in subtask.each("part"))
    goals_written = {part.children[0].span for part in parts if any(part.each("until"))}
    subtasks = resolve_go_aheads(spec, roots, names.secrets, goals_written)
    spec = evolve(spec, roots=roots, main=main, subtasks=subtasks)
    check_needs(spec, problems)
    return None if problems.failed else _with_role_frames(_with_item_tasks(spec), names)


def _read(name: str, path: Path, names: Names, sources: Sources) -> Spec:
    language = names.only(names.all("language"))
    own = [node for rule in WORDING for node in names.all(rule)]
    wording = read_wording(language.children[0] if language else None, own, sources)
    names.declared.update(wording.declared)
    declare_parts(names)
    tables = read_tables(names)
    declare_items(names)
    types = TypeReader(names)
    slots = read_slots(names, types)
    check_items(names)
    subtasks, actions = read_subtasks(names)
    return Spec(
        name,
        path,
        wording.language,
        slots,
        subtasks,
        roots=(),
        main=None,
        styles=wording.styles,
        tables=tables,
        checks=read_checks(names),
        rewards=read_rewards(names.all("rewards"), Scope(Use.REWARD), actions, names),
        users=read_users(names),
        scripts=read_scripts(names),
        patience=read_patience(names),
        hooks=read_hooks(names),
        region=read_region(names),
        timezone=read_timezone(names),
        model=read_model(names),
        faqs=read_faqs(names),
        items=names.items,
        domain=_domain(names, types, wording.language),
    )


def _title(path: Path, names: Names) -> Word | None:
    problems, node = names.problems, names.only(names.all("dialogue"))
    if node is None or node.first.path != str(path):
        if "dialogue" not in problems.excused and not problems.incomplete:
            hint = f"Start the file with `dialogue {path.stem if path.stem.isidentifier() else 'NAME'}`."
            problems.error(start_of(path), "A spec starts with its name.", hint)
        return None
    if node is not names.declarations[0]:
        problems.error(node.first.span, "`dialogue` must be the first line.", "Move it to the top.")
    title: Word = node.children[0]
    return title


def _domain(names: Names, types: TypeReader, language: Language) -> "DomainModel | None":
    if any(node.data not in _GENERAL for node in names.declarations):
        from dlgkit_dsl.domain.reader import read_domain

        return read_domain(names, types, language)
    if not names.problems.failed:
        for part in names.parts("suggest"):
            hint = "Add `use appliances` and a `device`, or declare a `kind` of your own."
            names.problems.error(part.span, "There is nothing to suggest.", hint)
    return None


def _with_item_tasks(spec: Spec) -> Spec:
    """Each kind of item is finished by a frame of its own. Its go-ahead stands for saying the item back."""
    orders = (slot.type for slot in spec.slots.values() if isinstance(slot.type, OrderType))
    tasks = {}
    for item in (item for order in orders for item in order.items):
        name, at = item_task(item.name), item.span
        pieces = [piece for slot in item.slots for piece in (", ", SlotValue(slot))]
        frame = Frame(item.slots, until_filled=True, name="collect", span=at)
        said_back = Confirm(Template((item.name, *pieces, ".")), name="confirm", span=at)
        tasks[name] = Subtask(name, (frame, said_back), span=at)
    return evolve(spec, subtasks={**spec.subtasks, **tasks}, roots=(*spec.roots, *tasks))


def _with_role_frames(spec: Spec, names: Names) -> Spec:
    """The DKM collects a task's missing roles through frames of its own."""
    if spec.domain is None or not any(names.parts("suggest")):
        return spec
    from dlgkit_dsl.domain.reader import role_frames

    slots, subtasks = role_frames(spec.domain)
    return evolve(
        spec,
        slots={**spec.slots, **{slot.name: slot for slot in slots}},
        subtasks={**spec.subtasks, **{subtask.name: subtask for subtask in subtasks}},
        roots=(*spec.roots, *(subtask.name for subtask in subtasks)),
    )
