"""Keeping secrets out of all that outlives a turn.

A secret is taken only at its own question. Typed anywhere else it could pass for another slot's value, and
so be read back and saved. So a line loses, before it is understood, whatever has a secret's shape and:

- stands beside that secret's name, or the language's for any ("my passcode is 2468");
- is the secret that the turn before took;
- would have to be asked about, as one of two values for a slot; or
- is all that the line says but no answer to the question, or all but a yes, unless the task has no secret.

Text on its way to a log or to a hook is scrubbed of the secrets that this process has been given.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from dlgkit.nlu.dictation import dictations
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import phrases_in
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import Row
from dlgkit_dsl.patterns import OneLine
from dlgkit_dsl.tables import column_name

MASK = "••••"

_WORD = re.compile(r"[^\s,;:=\"“”()]*[^\s,;:=\"“”().?]")
_SPACED_DIGITS = re.compile(r"\b\d+(?:[ -]\d+)+\b")
_MOST_WORDS_FROM_NAME = 3
_SHORTEST_NUMBER, _SHORTEST_PASSWORD = 3, 6


class Lookalike(NamedTuple):
    """A stretch of a line that has the shape of a secret."""

    slot: str
    text: str
    start: int
    end: int

    def cut_from(self, line: str) -> str:
        return f"{line[: self.start]} {line[self.end :]}".strip(" ,.")


class Secrets:
    """The secret slots of one spec."""

    def __init__(self, spec: Spec, read: Callable[[str], Utterance]) -> None:
        self._read = read
        self._common_names = list(phrases_in(spec.language, "secret_names"))
        self.slots = {name: slot for name, slot in spec.slots.items() if slot.secret}

    def lookalikes(self, line: str) -> list[Lookalike]:
        """In order, with no two overlapping."""
        found: list[Lookalike] = []
        with OneLine():
            candidates = [
                Lookalike(name, text, start, end)
                for text, start, end in ((*_stretches(line), *self._dictated(line)) if self.slots else ())
                for name, slot in self.slots.items()
                if _has_shape(slot, text)
            ]
        for candidate in sorted(candidates, key=lambda it: (it.start, -it.end)):
            if not found or found[-1].end <= candidate.start:
                found.append(candidate)
        return found

    def _dictated(self, line: str) -> Iterator[tuple[str, int, int]]:
        """ "Two, four, six, eight"."""
        utterance = self._read(line)
        for start, end, digits in dictations(utterance, letters=False):
            if end - start >= _SHORTEST_NUMBER:
                yield digits, utterance.tokens[start].start, utterance.tokens[end - 1].end

    def beside_its_name(self, line: str, lookalikes: list[Lookalike]) -> Lookalike | None:
        """The first after a secret's name, or else the last before it."""
        for slot in self.slots.values():
            names = [slot.label, slot.name, *(cue.replace("_", "").strip() for cue in slot.cues)]
            names += self._common_names
            named = re.search(rf"\b({'|'.join(map(re.escape, names))})\b", line, re.IGNORECASE)
            if named is None:
                continue
            after = [(it, line[named.end() : it.start]) for it in lookalikes if it.start >= named.end()]
            before = [(it, line[it.end : named.start()]) for it in lookalikes if it.end <= named.start()]
            for lookalike, gap in after[:1] or before[-1:]:
                if len(gap.split()) <= _MOST_WORDS_FROM_NAME and not re.search(r"[,.;?]\s", gap):
                    return lookalike
        return None

    def dropped_from(self, rows: list[Row]) -> list[Row]:
        """The rows without any column that is named after a secret."""
        hidden = {column_name(slot) for slot in self.slots}
        if not (rows and any(column_name(str(column)) in hidden for column in rows[0])):
            return rows
        return [{key: row[key] for key in row if column_name(str(key)) not in hidden} for row in rows]

    def masked(self, text: str, known: Collection[str]) -> str:
        """Without the `known` secrets, nor anything that might be one."""
        text = scrubbed(text, known)
        for lookalike in reversed(self.lookalikes(text)):
            text = text[: lookalike.start] + MASK + text[lookalike.end :]
        return text


def masked_as_words(text: str, known: Iterable[str]) -> str:
    """Only where a secret stands by itself: a reference may hold a PIN's digits by chance."""
    for secret in known:
        text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", MASK, text)
    return text


def scrubbed(text: str, known: Iterable[str]) -> str:
    """Without these secrets, in any spelling that a hook's error is likely to quote them in."""
    spellings = {spelling for secret in known for spelling in _spellings(secret) if spelling}
    if not spellings:
        return text
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), MASK, text, flags=re.IGNORECASE)


def _spellings(secret: str) -> Iterator[str]:
    import html
    import json
    from base64 import b64encode
    from urllib.parse import quote, quote_plus

    encoded = secret.encode(errors="backslashreplace")
    yield from (secret, secret.strip(), quote(encoded), quote(encoded, safe=""), quote_plus(encoded))
    yield from (html.escape(secret), html.escape(secret, quote=False), re.escape(secret))
    yield from (repr(secret)[1:-1], ascii(secret)[1:-1], repr(encoded)[2:-1], secret.replace("'", "\\'"))
    yield from (json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1])
    yield from (secret.replace("'", "''"), encoded.hex(), b64encode(encoded).decode().rstrip("="))
    if secret.isdecimal():
        yield secret.lstrip("0")  # as int() leaves it


def _stretches(line: str) -> Iterator[tuple[str, int, int]]:
    for word in _WORD.finditer(line):
        yield word[0], *word.span()
    for digits in _SPACED_DIGITS.finditer(line):
        yield re.sub("[ -]", "", digits[0]), *digits.span()


def _has_shape(slot: Slot, text: str) -> bool:
    if slot.type.free_text:  # Any word would fit, so only one that looks made up counts.
        made_up = any(map(str.isalpha, text)) and any(map(str.isdigit, text))
        return made_up and len(text) >= _SHORTEST_PASSWORD
    if slot.type.counts:
        return text.isdecimal() and _SHORTEST_NUMBER <= len(text) <= 24 and slot.type.accepts(int(text))
    return not slot.type.choices and (slot.type.accepts(text) or slot.type.accepts(text.upper()))
