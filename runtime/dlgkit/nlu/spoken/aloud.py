"""Numbers and codes as they are said aloud."""

import re
from functools import cache
from typing import Literal

from unicode_rbnf import FormatPurpose, RbnfEngine

from dlgkit.nlu.words import expand
from dlgkit_dsl.model.spec import Language


def in_words(
    number: int, language: Language, form: Literal["cardinal", "ordinal", "year"] = "cardinal"
) -> str:
    """By Unicode's rules for the language whose code names its file. Without any, it stays in digits."""
    rules = _rules(language.name)
    return rules.format_number(number, FormatPurpose[form.upper()]).text if rules else str(number)


def spelled_out(code: str, language: Language) -> str:
    """For a synthesiser, which would read 1181 as a sum, and pauses at a comma."""
    names = [*named(language, "email_signs"), *named(language, "spoken_signs")]
    signs = {sign: name for name, sign in reversed(names) if name != sign}
    groups = []
    for group in re.findall(r"\d{3}(?=\d{3})|\d{1,5}|\S", code):  # A long number goes in threes.
        if group.isdecimal():
            groups.append(" ".join(in_words(int(digit), language) for digit in group))
        elif group.isalpha() or group in signs:
            groups.append(signs.get(group, group.upper()))
    return ", ".join(groups)


def named(language: Language, name: str) -> list[tuple[str, str]]:
    """Each phrase of a list with what it stands for, from entries such as `"to|too = 2"`."""
    entries = (entry.rpartition("=") for entry in language.words.get(name, ()))
    return [
        (phrase.strip(), meaning.strip()) for phrases, _, meaning in entries for phrase in expand(phrases)
    ]


@cache
def _rules(code: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(code) if code in RbnfEngine.get_supported_languages() else None
