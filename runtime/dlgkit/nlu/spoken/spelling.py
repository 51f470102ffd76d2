"""Names and email addresses that a caller spelled out, put back together as they would be typed."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from dlgkit.nlu.dictation import Dictation, joined, runs_of_pieces
from dlgkit.nlu.spoken.sound_alikes import Sounds
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import meanings_in

COMMON_HOSTS = (
    "gmail.com", "outlook.com", "hotmail.com", "yahoo.com", "icloud.com", "live.com", "aol.com",
    "hotmail.co.uk", "yahoo.co.uk",
)  # fmt: skip
"""Where most people's mail goes."""

_FEWEST_LETTERS = 3
_SAME_NAME = 0.55
"""How like its spelling a name must sound, as it was first heard."""

_CHARACTERS = re.compile(r"(?<![\w'])[^\W_](?:(?:[.,]? |-)[^\W_](?![\w']))+(?:-\d+)?")


def with_spelled_name(utterance: Utterance, sounds: Sounds) -> str:
    """The spelling replaces the word that it spells: "Kim Smith, that's S-M-Y-T-H" is Kim Smyth."""
    text, tokens = utterance.text, utterance.tokens
    spelled = next(_spelled_words(utterance), None)
    if spelled is None:
        return text
    name, rest = spelled.text.capitalize(), text[tokens[spelled.end - 1].end :]

    def likeness(position: int) -> float:
        return sounds.likeness(sounds.of([utterance.typed[position]]), sounds.of([name.lower()]))

    said = max(range(spelled.start), key=likeness, default=None)
    if said is None or likeness(said) < _SAME_NAME:
        were_initials = utterance.joined(spelled.end) and utterance.unexplained([spelled.end])
        return text if were_initials else text[: tokens[spelled.start].start] + name + rest
    its_clause = range(said + 1, min(utterance.clauses[said].stop, spelled.start))
    other_names = [utterance.source(at, at + 1) for at in its_clause if utterance.capitalised(at)]
    return text[: tokens[said].start] + " ".join([name, *other_names]) + rest.removeprefix(",")


def _spelled_words(utterance: Utterance) -> Iterator[Dictation]:
    def is_letter(piece: Dictation) -> bool:
        """Unlike "Kim", which is a piece of a code, and "Oscar", which is more likely a name here."""
        word = utterance.typed[piece.end - 1]
        return piece.text.isalpha() and (len(word) == 1 or len(utterance.typed[piece.start]) == 1)

    for run in runs_of_pieces(utterance):
        words = (joined(list(pieces)) for are_letters, pieces in groupby(run, is_letter) if are_letters)
        yield from (word for word in words if len(word.text) >= _FEWEST_LETTERS)


def with_address_closed_up(utterance: Utterance) -> str:
    """A recogniser writes pauses as punctuation, which would end a typed address, and runs words together."""
    language = utterance.lexicon.language
    signs = meanings_in(language, "email_signs")
    dot = _any_of(phrase for phrase, sign in signs if sign == ".")
    any_sign = _any_of(phrase for phrase, _ in signs)
    number = _any_of(word for name in ("numbers", "repeats") for word, _ in meanings_in(language, name))

    text = re.sub(r"(?<=\w)@(?=\w)", " @ ", utterance.text)  # "Kim Lee@example.com"
    text = re.sub(rf"(?i)(?<=\w )({dot})-?(?=\w\w)", r"\1 ", text)  # "example dotcom"
    text = _CHARACTERS.sub(lambda spelled: re.sub(r"\W+", " ", spelled[0]), text)  # "K-I-M-4", "U. K."
    text = re.sub(rf"(?i)-(?=({number}|{any_sign})\b)", " ", text)  # "Lee-seven"
    text = re.sub(rf"(?i)[,.]? ({any_sign}),? ", r" \1 ", text)  # "Kim, underscore, Lee"
    text = re.sub(r"(?<=\w)\. (?=\w{2,3}\.*$)", ".", text)  # "example. Com"

    characters = dict(meanings_in(language, "homophones"))
    initial = _any_of(word for word in characters if word in utterance.lexicon.small_words)
    doubled = _any_of(word for word, _ in meanings_in(language, "repeats"))
    # "Our dot Lee" begins with an R, and "double to" is 22.
    for before, word, after in (("", initial, f" {dot} "), (f"{doubled} ", _any_of(characters), " ")):
        misheard = re.compile(rf"(?i)\b({before})({word})(?={after})")
        text = misheard.sub(lambda found: found[1] + characters.get(found[2].lower(), found[2]), text)
    return text


def _any_of(phrases: Iterable[str]) -> str:
    """A regular expression, which matches nothing if there are none."""
    choices = "|".join(map(re.escape, phrases))
    return f"(?:{choices})" if choices else "(?!)"
