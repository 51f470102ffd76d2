"""Numbers and codes as they are said aloud."""

import re
from functools import cache
from typing import Literal

from unicode_rbnf import FormatPurpose, RbnfEngine

from dlgkit.nlu.word_list import meanings_in
from dlgkit_dsl.model.spec import Language


def in_words(
    number: int, language: Language, form: Literal["cardinal", "ordinal", "year"] = "cardinal"
) -> str:
    """By Unicode's rules for the language whose code names its file. Without any, it stays in digits."""
    rules = _rules(language.name)
    return rules.format_number(number, FormatPurpose[form.upper()]).text if rules else str(number)


def spelled_out(code: str, language: Language) -> str:
    """For a synthesiser, which would read 1181 as a sum, and pauses at a comma."""
    names = [*meanings_in(language, "email_signs"), *meanings_in(language, "spoken_signs")]
    signs = {sign: name for name, sign in reversed(names) if name != sign}
    groups = []
    for group in re.findall(r"\d{3}(?=\d{3})|\d{1,5}|\S", code):  # A long number goes in threes.
        if group.isdecimal():
            groups.append(" ".join(in_words(int(digit), language) for digit in group))
        elif group.isalpha() or group in signs:
            groups.append(signs.get(group, group.upper()))
    return ", ".join(groups)


@cache
def _rules(code: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(code) if code in RbnfEngine.get_supported_languages() else None
