"""Gather the words for each kind, state, task, role and value, wherever they were written."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from dlgkit_dsl.checking.language import HOLE, lone_brace
from dlgkit_dsl.diagnostics import Problems, suggest
from dlgkit_dsl.domain.model import Concept
from dlgkit_dsl.syntax.trees import Tree, Word, text_of

Address = tuple[str, ...]
"""Sorts and names from a kind down, such as ("kind", "light", "state", "color", "value", "red")."""

_QUANTITY = ("unit", "level", "ask", "shown", "opposite")
_LINES = {
    "kind": ("plural", "hint"),
    "task": ("hint", "also", "does", "done"),
    "state": _QUANTITY,
    "role": _QUANTITY,
    "value": (),
}
_MEMBERS = {
    "": ("kind",),
    "kind": ("state", "task"),
    "task": ("role",),
    "state": ("value",),
    "role": ("value",),
}
_SENTENCES = ("ask", "does", "done", "shown")
_NUMBERED = re.compile(r"[^=]+=\s*-?\d{1,15}(\.\d{1,6})?\s*")


class Concepts:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._lines: defaultdict[Address, defaultdict[str, list[Word]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._entries: dict[Address, Word] = {}
        self._used: set[Address] = set()

    def add(self, address: Address, synonyms: Tree | None, block: Tree | None = None) -> None:
        lines, sort = self._lines[address], address[-2]
        lines["names"] += synonyms.children if synonyms else ()
        for line in block.each("wording") if block else ():
            keyword, strings = line.children
            if keyword in _LINES[sort]:
                lines[keyword] += [text for text in strings.children if self._is_readable(keyword, text)]
            else:
                hint = suggest(keyword, _LINES[sort])
                self._problems.error(keyword.span, f"A {sort} has no `{keyword}` line.", hint)

    def add_entries(self, block: Tree, above: Address = (), skip: Collection[str] = ()) -> None:
        """Take in a `vocabulary`, or an entry of one, but for the entries named in `skip`."""
        owner = above[-2] if above else ""
        for entry in block.each("entry"):
            sort, name, synonyms = entry.children[:3]
            if name in skip:
                continue
            if sort not in (allowed := _MEMBERS.get(owner, ())):
                message = f"A {owner or 'vocabulary'} holds no `{sort}`."
                self._problems.error(sort.span, message, suggest(sort, allowed))
                continue
            address = (*above, str(sort), str(name))
            self._entries[address] = name
            self.add(address, synonyms, entry)
            self.add_entries(entry, address)

    def of(self, kinds: Iterable[str], *member: str) -> Concept:
        """A member has the words that any of these kinds give it. Later sentences replace earlier ones."""
        addresses = [("kind", kind, *member) for kind in kinds]
        self._used.update(addresses)
        merged: dict[str, tuple[str, ...]] = {}
        for address in addresses:
            for keyword, texts in self._lines.get(address, {}).items():
                kept = () if keyword in _SENTENCES else merged.get(keyword, ())
                merged[keyword] = (*kept, *map(text_of, texts[-1:] if keyword in _SENTENCES else texts))
        if not (merged.get("names") and any(address in self._entries for address in addresses)):
            merged["names"] = (addresses[-1][-1].replace("_", " "), *merged.get("names", ()))
        return Concept(**merged)

    def check_holes(self, address: Address, holes: Collection[str]) -> None:
        for keyword in _SENTENCES:
            for text in self._lines[address].get(keyword, ()):
                for match in HOLE.finditer(text):
                    if match[0] in ("{", "}"):
                        lone_brace(text, match, self._problems)
                    elif match[1] is not None and match[1] not in holes:
                        hint = suggest(match[0], [f"{{{hole}}}" for hole in holes])
                        span = text.part(*match.span()).span
                        self._problems.error(span, f"`{keyword}` has no hole `{match[0]}` here.", hint)

    def report_strays(self) -> None:
        """Entries for things that were never declared."""
        for address, name in self._entries.items():
            if address not in self._used and (len(address) == 2 or address[:-2] in self._used):
                siblings = [used[-1] for used in self._used if used[:-1] == address[:-1]]
                owner = f" of `{address[-3]}`" if len(address) > 2 else ""
                self._problems.unknown(name, f"{address[-2]}{owner}", sorted(siblings))

    def _is_readable(self, keyword: str, text: Word) -> bool:
        needs_number = keyword == "level" or (keyword == "unit" and "=" in text)
        if needs_number and not _NUMBERED.fullmatch(text_of(text)):
            example = '"minutes = 60"' if keyword == "unit" else '"warm = 2700"'
            self._problems.error(
                text.span, f"This {keyword} must end in a number.", f"Write it like {example}."
            )
            return False
        return True
