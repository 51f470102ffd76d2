"""Acts to words for a synthesiser.

The acts are worded as they are for a screen, but by each type's `speak`, and with fewer options at a time.
The result also holds the author's prompts, cells and hooks' results, which have no type. So a last pass over
the text puts its lists, sums of money, addresses and codes as a person would say them.
"""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from dlgkit.nlg import acts
from dlgkit.nlg.display import Display
from dlgkit.nlg.prompts import Prompts
from dlgkit.nlg.render import Renderer
from dlgkit.nlg.wording import Wording
from dlgkit.nlu.spoken.aloud import in_words, spelled_out
from dlgkit.nlu.word_list import meanings_in
from dlgkit.slot_types import TypeHandler
from dlgkit_dsl.model.spec import Spec

if TYPE_CHECKING:
    from dlgkit.domain import Domain

_LIST = re.compile(r"(?:^[ \t]*(?:\d+[.)]|[-*•])[ \t]+.*(?:\n|$))+", re.MULTILINE)
_LIST_ITEM = re.compile(r"^[ \t]*(\S+)[ \t]+(.*?)\.?$", re.MULTILINE)
_AMOUNT = r"\d(?:[\d.,]{0,20}\d)?"
_ADDRESS = re.compile(
    r"""(?<![\w.+/-]) (?:https?://)? (
        [\w.+-]+ @ [\w-]+ (?:\.[\w-]+)+  # an email address
      | (?:[\w-]{2,}\.)+ [a-z]{2,6}\b (?:/[\w-]+)*  # a web address
    ) /?""",
    re.VERBOSE,
)
_ALONE = r"(?<![\w.,:])(?:{})(?![\w:]|[.,]\d)"
"""Not as part of a word, a decimal or a time."""
_LETTERS_AND_DIGITS = r"(?=[A-Z-]{0,40}\d)(?=[\d-]{0,40}[A-Z])[A-Z\d][A-Z\d-]{2,40}"
_HOUSE_NUMBER = r"\d{1,3}[A-Z]\b"
_CODE = re.compile(_ALONE.format(rf"(?!{_HOUSE_NUMBER}){_LETTERS_AND_DIGITS}(?: {_LETTERS_AND_DIGITS})*"))
_PHONE = re.compile(_ALONE.format(r"[+0]\d(?:[ -]?\d){6,14}|\(\d{2,5}\) ?[\d -]{6,10}\d|\d{7,40}"))
_QUOTED_SENTENCE = re.compile(r"(?<=\w) [“«]([A-ZÀ-Ý][^\s“”«»]* [^“”«»]+?)[.?!]?[”»](?=( ?))")
_SILENT = re.compile(r"[“”\"«»…*`]")


class _SpokenDisplay(Display):
    def word(self, handler: TypeHandler[Any], value: object, now: dt.datetime) -> str:
        return handler.speak(value, now)


class _SpokenWording(Wording):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.display = _SpokenDisplay(spec.language, spec.region)

    def slots_named(self, slots: Iterable[str]) -> str:
        slots = list(slots)
        if len(slots) <= acts.SPOKEN_OPTIONS:
            return super().slots_named(slots)
        named = [super(_SpokenWording, self).slots_named([slot]) for slot in slots[: acts.SPOKEN_OPTIONS - 1]]
        return self.either([*named, self.phrase("something_else")])


class Speaker:
    def __init__(self, spec: Spec, domain: "Domain | None") -> None:
        self._language = spec.language
        self._wording = _SpokenWording(spec)
        self._renderer = Renderer(spec, domain, Prompts(self._wording, spoken=True))
        self._currencies = {
            sign: names.split(", ") for sign, names in meanings_in(spec.language, "spoken_currencies")
        }
        signs = "|".join(map(re.escape, sorted(self._currencies, key=len, reverse=True))) or "(?!)"
        self._money = re.compile(rf"(?<!\w)(?:({signs})\s?({_AMOUNT})(?!\w)|({_AMOUNT})\s?({signs})(?!\w))")

    def speak(self, statements: Sequence[acts.Statement], question: acts.Question, now: dt.datetime) -> str:
        text = self._renderer.render(statements, question.for_the_ear(), now)
        text = _LIST.sub(self._list, text)
        text = self._money.sub(self._sum, text)
        text = _ADDRESS.sub(self._address, text)
        text = _CODE.sub(lambda code: spelled_out(code[0], self._language), text)
        text = _PHONE.sub(lambda number: spelled_out(number[0].replace("-", " "), self._language), text)
        return _in_sentences(text)

    def _list(self, lines: re.Match[str]) -> str:
        """Numbered lines are options. Semicolons part those that have commas of their own."""
        marks, items = zip(*_LIST_ITEM.findall(lines[0]), strict=True)
        if len(items) > 1 and any("," in item for item in items):
            items = "; ".join(items[:-1]) + ";", items[-1]
        return self._wording.display.join(items, alternatives=marks[0][0].isdecimal()) + "\n"

    def _sum(self, money: re.Match[str]) -> str:
        sign_before, amount_after, amount_before, sign_after = money.groups()
        unit, units, cent, cents = self._currencies[sign_before or sign_after]
        amount = amount_after or amount_before
        fraction = match[0] if (match := re.search(r"[.,]\d\d?$", amount)) else ""
        whole = int(re.sub(r"\D", "", amount.removesuffix(fraction)))
        hundredths = int(fraction[1:].ljust(2, "0"))
        said = [self._counted(whole, unit, units)] if whole or not hundredths else []
        if hundredths:
            said.append(self._counted(hundredths, cent, cents))
        return self._wording.display.join(said)

    def _counted(self, count: int, one: str, several: str) -> str:
        return f"{in_words(count, self._language)} {one if count == 1 else several}"

    def _address(self, address: re.Match[str]) -> str:
        parts = re.findall(r"[^\W\d_]+|\d+|.", address[1])
        return " ".join(part if part.isalpha() else spelled_out(part, self._language) for part in parts)


def _in_sentences(text: str) -> str:
    """With a pause for what only the eye would see: the end of a line, a dash, and quotation marks."""
    text = _QUOTED_SENTENCE.sub(lambda quote: f", {quote[1]}{',' if quote[2] else ''}", text)
    speech = ""
    for line in _SILENT.sub("", text).replace(" — ", ", ").splitlines():
        if line := line.strip():
            opening = line[0].upper() if speech.endswith((". ", "? ")) else line[0]
            speech += opening + line[1:] + (". " if line[-1].isalnum() else " ")
    return speech.rstrip()
