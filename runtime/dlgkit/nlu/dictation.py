"""Codes given a piece at a time: "oh seven double one", "AB 12 34", "B as in bravo, four".

A *dictation* is a run of pieces with nothing between them but spaces and light punctuation. Each is as
long as it can be, so a reader that takes whole dictations never takes a part of a code for all of it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from dlgkit.nlu.utterance import Utterance

_SEPARATORS = " ,.-–/()\u00a0"
_MOST_LETTERS = 3
"""In a word that is a piece of a code, such as the "ab" of "ab 1234"."""


class Dictation(NamedTuple):
    start: int
    end: int
    text: str
    """Its characters, closed up. Letters keep their case, and only signs that were spoken are there."""


def dictations(utterance: Utterance, *, letters: bool = True) -> Iterator[Dictation]:
    """Every run, in order. Without `letters`, only digits and signs make one."""
    for run in runs_of_pieces(utterance, letters=letters):
        yield joined(run)


def joined(pieces: list[Dictation]) -> Dictation:
    return Dictation(pieces[0].start, pieces[-1].end, "".join(piece.text for piece in pieces))


def runs_of_pieces(utterance: Utterance, *, letters: bool = True) -> Iterator[list[Dictation]]:
    run: list[Dictation] = []
    position = 0
    while position < len(utterance):
        piece = repeated(utterance, position, letters) or _piece(utterance, position, letters)
        if run and (piece is None or utterance.tokens[position].gap.strip(_SEPARATORS)):
            yield run
            run = []
        if piece:
            run.append(piece)
        position = piece.end if piece else position + 1
    if run:
        yield run


def repeated(utterance: Utterance, start: int, letters: bool = True) -> Dictation | None:
    """ "Double four"."""
    times = utterance.marks[start].get("repeats")
    piece = _piece(utterance, times.end, letters) if times and times.end < len(utterance) else None
    if times is None or piece is None:
        return None
    return Dictation(start, piece.end, piece.text[0] * times.number + piece.text[1:])


def _piece(utterance: Utterance, start: int, letters: bool) -> Dictation | None:
    word, marks, number = utterance.typed[start], utterance.marks[start], utterance.numbers.get(start)
    if word[:1].isdecimal():
        return Dictation(start, start + 1, "".join(filter(str.isdecimal, word)))
    if number and number.spelled and number.sure and not number.ordinal and isinstance(number.value, int):
        return Dictation(start, number.end, str(abs(number.value)))
    if digit := marks.get("spoken_digits") or marks.get("numbers"):
        return Dictation(start, digit.end, str(digit.number))
    if sign := utterance.lexicon.spoken_signs.at(utterance.typed, start):
        return Dictation(start, *sign)
    if letters:
        return _letters(utterance, start)
    return Dictation(start, start + 1, "0") if word == "o" else None


def _letters(utterance: Utterance, start: int) -> Dictation | None:
    word, typed = utterance.typed[start], utterance.source(start, start + 1)
    if name := utterance.marks[start].get("spelling_alphabet"):
        return Dictation(start, name.end, word[0].upper())
    if not word.isalpha() or len(word) > _MOST_LETTERS:
        return None
    if len(word) == 1:
        example = utterance.past("spelling_links", start + 1)  # "B as in bravo"
        if start + 1 < example < len(utterance):
            if utterance.typed[example].startswith(word):
                return Dictation(start, example + 1, typed)
            if name := utterance.marks[example].get("spelling_alphabet"):  # "T for Charlie" was misheard.
                return Dictation(start, name.end, utterance.typed[example][0].upper())
        return Dictation(start, start + 1, typed)
    in_capitals = typed.isupper() and not utterance.text.isupper()
    is_word = word in utterance.lexicon.known and (utterance.small[start] or start in utterance.act_at)
    return Dictation(start, start + 1, typed) if in_capitals or not is_word else None
