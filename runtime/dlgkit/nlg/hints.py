"""The phrases that a user may say next, to bias a recogniser and to find sound-alikes among.

None is a yes, since a recogniser that leans towards one hears it in noise. A secret's question has none.
"""

import datetime as dt
import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from dlgkit.nlg.acts import Asks, Offer, Question
from dlgkit.nlg.render import Renderer
from dlgkit.nlu.spoken.spelling import COMMON_HOSTS
from dlgkit.nlu.words import phrases_in, words_of
from dlgkit_dsl.model.types import Contact, EmailType, OrderType, PatternType, SlotType, TextType

if TYPE_CHECKING:
    from dlgkit.domain import Domain

_LETTER_CLASS = re.compile(r"[A-Za-z]-[A-Za-z]|\\w")


class Expected(NamedTuple):
    answers: tuple[str, ...]
    """Those that would answer the question, or name a device."""
    others: tuple[str, ...]
    """The task's other values."""


class Hints:
    def __init__(self, nlg: Renderer, domain: "Domain | None") -> None:
        self._nlg, self._spec, self._domain = nlg, nlg.spec, domain
        lists = ("yes", "approvals", "bare_yes")
        self._yeses = {words_of(phrase) for name in lists for phrase in phrases_in(self._spec.language, name)}
        self._of_slot = cache(self._find_for_slot)
        self._of_slots = lru_cache(maxsize=64)(self._find_for_slots)

    def phrases(self, question: Question, slots: Collection[str] | None, now: dt.datetime) -> tuple[str, ...]:
        """The likeliest first. `slots` are the running task's, or None between tasks."""
        if question.kind is Asks.NOTHING or self._is_secret(question):
            return ()
        asked = self._spec.slots[question.asking].type if question.asking else None
        if isinstance(asked, Contact | PatternType | TextType):
            return self._of_open_answer(asked)
        answers, others = self.expected(question, slots, now)
        tasks = self._without_yeses(
            phrase for root in self._spec.roots for phrase in self._spec.subtasks[root].triggers
        )
        groups = (answers, tasks, others) if slots is None else (answers, others, tasks)
        return tuple(dict.fromkeys(chain(*groups)))

    def expected(self, question: Question, slots: Collection[str] | None, now: dt.datetime) -> Expected:
        answers = self._answers(question, now)
        if self._domain and (slots is None or question.kind is Asks.REQUEST):
            answers += self._without_yeses(self._domain.names())
        return Expected(answers, self._of_slots(None if slots is None else frozenset(slots)))

    def _answers(self, question: Question, now: dt.datetime) -> tuple[str, ...]:
        if question.asking and not isinstance(question, Offer):
            return self._of_slot(question.asking)
        choices = list(self._nlg.choices(question, now))
        if isinstance(question, Offer):  # A row is picked by part of its label.
            cells = (cell for row in question.options for cell in row.values() if isinstance(cell, str))
            shown = (cell for cell in cells if any(cell in label for label in choices))
            choices = [cell for cell in shown if not cell.isdecimal()] or choices
        elif question.wants_yes_or_no:
            return ()
        return self._without_yeses(choices)

    def _of_open_answer(self, kind: SlotType) -> tuple[str, ...]:
        """Only the words that it is dictated in. Among other hints, "Sam" would be heard as "ham"."""
        if isinstance(kind, EmailType):
            return COMMON_HOSTS
        if isinstance(kind, PatternType) and _LETTER_CLASS.search(kind.regex):
            return tuple(phrases_in(self._spec.language, "spelling_alphabet"))
        return ()

    def _find_for_slot(self, name: str) -> tuple[str, ...]:
        slot = self._spec.slots[name]
        if isinstance(slot.type, OrderType):
            items = slot.type.items
            kinds = (kind.replace("_", " ") for item in items for kind in (item.name, *item.synonyms))
            parts = (phrase for item in items for part in item.slots for phrase in self._of_slot(part))
            return self._without_yeses([*kinds, *parts])
        return () if slot.secret else self._without_yeses(self._nlg.wording.display.handler(slot.type).hints)

    def _find_for_slots(self, names: frozenset[str] | None) -> tuple[str, ...]:
        slots = (name for name in self._spec.slots if names is None or name in names)
        return tuple(dict.fromkeys(phrase for name in slots for phrase in self._of_slot(name)))

    def _is_secret(self, question: Question) -> bool:
        return question.asking is not None and self._spec.slots[question.asking].secret

    def _without_yeses(self, phrases: Iterable[str]) -> tuple[str, ...]:
        return tuple(phrase for phrase in dict.fromkeys(phrases) if words_of(phrase) not in self._yeses)
