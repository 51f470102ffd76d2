"""A human language from its file, with the spec's own `phrase`, `words` and `style` on top."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from attrs import Factory, define, evolve

from dlgkit_dsl.checking.names import Sources
from dlgkit_dsl.diagnostics import Problems, one_of, suggest
from dlgkit_dsl.files import GRAMMARS, cached
from dlgkit_dsl.model.source import NOWHERE, Span
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.syntax.trees import Tree, Word, text_of, texts_of

WORDING = ("phrase", "words", "style")
STYLE_HOLES = ("question", "example", "examples")
ENGLISH = GRAMMARS / "en.dlg"
PORTUGUESE = GRAMMARS / "pt.dlg"
_MERGED_LISTS = {"device_negations": "negations", "device_none": "nothing"}
"""Word lists of 0.1, and the lists that a spec's additions to them now go to."""

HOLE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
"""A doubled brace, a hole with its name, or a lone brace."""


@define
class LanguageDraft:
    name: str
    phrases: dict[str, str] = Factory(dict)
    words: dict[str, tuple[str, ...]] = Factory(dict)
    styles: dict[str, str] = Factory(dict)
    declared: dict[str, dict[str, Word]] = Factory(lambda: {kind: {} for kind in WORDING})

    @property
    def language(self) -> Language:
        return Language(self.name, self.phrases, self.words)

    def as_json(self) -> list[Any]:
        places = {
            kind: {name: (word.line, word.column, word.end) for name, word in names.items()}
            for kind, names in self.declared.items()
        }
        return [self.phrases, self.words, self.styles, places]

    @classmethod
    def from_json(cls, fields: list[Any], path: Path) -> Self:
        phrases, words, styles, places = fields
        file = str(path)
        declared = {
            kind: {name: Word(name, "NAME", file, *place) for name, place in names.items()}
            for kind, names in places.items()
        }
        lists = {name: tuple(entries) for name, entries in words.items()}
        return cls(path.stem, dict(phrases), lists, dict(styles), declared)

    def add(self, declarations: Iterable[Tree]) -> None:
        for node in declarations:
            name, content = node.children
            self.declared[node.data][str(name)] = name
            if node.data == "words":
                listed = _MERGED_LISTS.get(name, str(name))
                self.words[listed] = self.words.get(listed, ()) + texts_of(content)
            elif node.data == "phrase":
                self.phrases[str(name)] = text_of(content)
            else:
                self.styles[str(name)] = text_of(content)


def read_wording(choice: Word | None, own: list[Tree], sources: Sources) -> LanguageDraft:
    """`choice` is what follows `language`, and `own` the spec's declarations of the kinds in WORDING."""
    path = (sources.locate(choice, "language") if choice else None) or ENGLISH
    wording = read_language_file(path, sources, choice.span if choice else NOWHERE)
    check_overrides(own, wording, sources.problems)
    wording.add(own)
    return wording


def read_language_file(path: Path, sources: Sources, at: Span) -> LanguageDraft:
    text = sources.as_shipped(path) if path in (ENGLISH, PORTUGUESE) else None
    kept = _built_in(path, text) if text else None
    return LanguageDraft.from_json(kept, path) if kept else _parse_language(path, sources, at)


@lru_cache(maxsize=2)
def _built_in(path: Path, text: str) -> Any:
    """A language is far longer than most specs, so it is parsed once. None if it has a mistake to report."""

    def build() -> object:
        sources = Sources(Problems(), {})
        wording = _parse_language(path, sources, NOWHERE)
        return None if sources.problems.diagnostics else wording.as_json()

    return cached("language-1", text, build)


def _parse_language(path: Path, sources: Sources, at: Span) -> LanguageDraft:
    problems, wording = sources.problems, LanguageDraft(path.stem)
    declarations = sources.gather(path, at)
    if stray := next((node for node in declarations if node.data not in WORDING), None):
        message = f"{path.name} is no language file, since it has a `{stray.first}`."
        hint = "A language file holds only `phrase`, `words`, `style` and `use`."
        problems.error(at, message, hint)
        problems.incomplete = True
    declarations = [node for node in declarations if node.data in WORDING]
    wording.add(declarations)
    if path.parent != GRAMMARS and not problems.incomplete:
        english = check_translation(declarations, sources, at)
        # Each release has new things to say, and a translation of an earlier one must still load.
        wording.phrases, wording.styles = english.phrases | wording.phrases, english.styles | wording.styles
        wording.words = dict.fromkeys(english.words, ()) | wording.words
    return wording


def check_translation(declarations: list[Tree], sources: Sources, at: Span) -> LanguageDraft:
    """Hold a language against English, which is returned. A word list that it lacks is merely empty."""
    english, own = read_language_file(ENGLISH, sources, at), LanguageDraft("")
    own.add(declarations)
    # A phrase may have holes that English has no use for, such as an article that agrees with its noun.
    other = read_language_file(PORTUGUESE, sources, at).phrases
    both = {name: text + other.get(name, "") for name, text in english.phrases.items()}
    check_overrides(declarations, evolve(english, phrases=both), sources.problems)
    _check_complete("phrase", own.phrases, english.phrases, at, sources.problems)
    _check_complete("style", own.styles, english.styles, at, sources.problems)
    return english


def check_overrides(declarations: list[Tree], base: LanguageDraft, problems: Problems) -> None:
    """Each must replace something that the bot uses, and have only the holes that it fills."""
    firsts: dict[tuple[str, str], Word] = {}
    for node in declarations:
        name, content = node.children
        if node.data == "words":
            if _MERGED_LISTS.get(name, name) not in base.words:
                problems.unknown(name, "word list", base.words, f"They are all in {ENGLISH}.")
        elif node.data == "style":
            _check_style(content, problems)
        elif name not in base.phrases:
            problems.unknown(name, "phrase", base.phrases, f"They are all in {ENGLISH}.")
        elif (first := firsts.setdefault((name.path, name), name)) is not name:
            problems.duplicate(name, "phrase", first.span)
        else:
            _check_holes(content, f"The phrase `{name}`", holes_in(base.phrases[name]), problems)


def holes_in(text: str) -> list[str]:
    return list(dict.fromkeys(hole for hole in HOLE.findall(text) if hole))


def lone_brace(text: Word, match: re.Match[str], problems: Problems) -> None:
    brace = match[0]
    hint = f"To show a brace, write `{brace * 2}`."
    problems.error(text.part(*match.span()).span, f"This `{brace}` has no partner.", hint)


def _check_style(template: Word, problems: Problems) -> None:
    if _check_holes(template, "A style", STYLE_HOLES, problems) and "question" not in holes_in(template):
        problems.error(template.span, "This style never asks the question.", "Put `{question}` in it.")


def _check_holes(text: Word, owner: str, holes: Collection[str], problems: Problems) -> bool:
    faults = [
        match for match in HOLE.finditer(text) if match[0] not in ("{{", "}}") and match[1] not in holes
    ]
    for match in faults:
        if match[1] is None:
            lone_brace(text, match, problems)
        else:
            hint = suggest(match[0], [f"{{{hole}}}" for hole in holes]) or "It has no holes."
            problems.error(text.part(*match.span()).span, f"{owner} has no hole `{match[0]}`.", hint)
    return not faults


def _check_complete(
    kind: str, own: Collection[str], english: Collection[str], at: Span, problems: Problems
) -> None:
    if missing := [f"`{name}`" for name in english if name not in own and name not in problems.excused]:
        message = f"This language lacks the {kind}{'s' * (len(missing) > 1)} {one_of(missing, 'and')}."
        problems.warn(at, message, f"The bot says those in English. Translate each from {ENGLISH}.")
