"""A spec's domain model, and the hidden frames that collect the roles which a request leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import get_args

from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.types import TypeReader
from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.domain.concepts import Concepts
from dlgkit_dsl.domain.kinds import KindReader, QuantityReader, by_name, chain
from dlgkit_dsl.domain.model import Device, DomainModel, Kind, Quantity, Range, Ranker, Room
from dlgkit_dsl.files import GRAMMARS
from dlgkit_dsl.model.expressions import Template
from dlgkit_dsl.model.spec import Language, Slot
from dlgkit_dsl.model.subtasks import Frame, Subtask
from dlgkit_dsl.model.types import EnumValue, ListType
from dlgkit_dsl.syntax.trees import Tree, texts_of


def read_domain(names: Names, types: TypeReader, language: Language) -> DomainModel:
    """Mistakes go to `names.problems`, and the model has what could be read."""
    problems = names.problems
    kinds = _kinds(names, types, language.name)
    places = by_name(names.all("room"), "room", problems)
    rooms = {name: _room(name, places, problems) for name in places}
    written = by_name(names.all("device"), "device", problems)
    devices = {name: _device(node, kinds, rooms, problems) for name, node in written.items()}
    return DomainModel(kinds, rooms, devices, _ranker(names))


def _kinds(names: Names, types: TypeReader, language: str) -> dict[str, Kind]:
    problems = names.problems
    concepts = Concepts(problems)
    declared, replaced = _own_kinds_first(names.all("kind"))
    for vocabulary in names.all("vocabulary"):
        if vocabulary.children[0] == language:
            concepts.add_entries(vocabulary, skip=replaced if _is_built_in(vocabulary) else ())
    nodes = by_name(declared, "kind", problems)
    reader = KindReader(nodes, QuantityReader(types, concepts, problems), concepts, problems)
    for ancestry in sorted((chain(name, nodes, "kind", problems) for name in nodes), key=len):
        reader.read(ancestry)
    if not problems.failed:
        concepts.report_strays()
    return {name: reader.kinds[name] for name in nodes}


def _is_built_in(node: Tree) -> bool:
    return Path(node.span.path).is_relative_to(GRAMMARS)


def _own_kinds_first(nodes: Sequence[Tree]) -> tuple[list[Tree], set[str]]:
    """The kinds that stand, and the names of the library's that an author's have replaced.

    So the library can grow and break no spec. A replaced kind takes its built-in descendants with it.
    """
    own = {str(node.children[0]) for node in nodes if not _is_built_in(node)}
    replaced: set[str] = set()
    for node in filter(_is_built_in, nodes):  # Parents come first there.
        name, _, parent = node.children[:3]
        if name in own or parent in replaced:
            replaced.add(str(name))
    return [node for node in nodes if not (_is_built_in(node) and node.children[0] in replaced)], replaced


def _room(name: str, places: Mapping[str, Tree], problems: Problems) -> Room:
    word, synonyms, _ = places[name].children
    return Room(name, texts_of(synonyms), *chain(name, places, "room", problems)[1:2], span=word.span)


def _device(node: Tree, kinds: Mapping[str, Kind], rooms: Mapping[str, Room], problems: Problems) -> Device:
    name, synonyms, kind, room = node.children
    if kind not in kinds:
        hint = "" if kinds else "For the built-in kinds, add `use appliances`."
        problems.unknown(kind, "kind", kinds, hint)
    if room and room not in rooms:
        problems.unknown(room, "room", rooms, f"Declare it with `room {room}`.")
    return Device(str(name), str(kind), room and str(room), texts_of(synonyms), span=name.span)


def _ranker(names: Names) -> Ranker:
    rankers: tuple[Ranker, ...] = get_args(Ranker)
    if node := names.only(names.all("ranker")):
        if node.children[0] in rankers:
            return rankers[rankers.index(node.children[0])]
        names.problems.unknown(node.children[0], "ranker", rankers)
    return rankers[0]


def role_frames(model: DomainModel) -> tuple[Sequence[Slot], Sequence[Subtask]]:
    """For every kind, in use or not, so that attaching a device never calls for training."""
    slots = {role.key: _slot(role) for role in _required_roles(model)}
    subtasks = [Subtask(name, (Frame((name,), until_filled=True, name="collect"),)) for name in slots]
    return list(slots.values()), subtasks


def _required_roles(model: DomainModel) -> Iterator[Quantity]:
    for kind in model.kinds.values():
        for task in kind.tasks.values():
            yield from (task.roles[name] for name in task.required)


def _slot(role: Quantity) -> Slot:
    asks = tuple(Template((text,)) for text in role.words.ask)
    return Slot(role.key, _as_spoken(role), role.words.label, asks=asks, span=role.span)


def _as_spoken(role: Quantity) -> Range:
    """A list's values go by their labels, since a frame shows and reads them in the user's language."""
    if isinstance(role.type, ListType):
        return ListType(tuple(EnumValue(words.label) for words in role.values.values()))
    return role.type
