"""Talk about the conversation itself: "go back", "what day did I say?", "which sizes are there?".

Such a line gives no value and no command, but a person would still understand it. It must say little else,
since anything more may be a question for an faq or for the last resort.
"""

import enum
from collections.abc import Iterable, Set
from typing import NamedTuple

from dlgkit.nlu.lexicon import lexicon_of
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Slot, Spec

_LONGEST = 16
"""In words."""


class MetaAct(enum.Enum):
    DOES_NOT_KNOW = enum.auto()
    DOES_NOT_MIND = enum.auto()
    REFUSES = enum.auto()
    """A no, and nothing else."""
    GOES_BACK = enum.auto()
    HAS_MISGIVINGS = enum.auto()
    """About a value or about the whole task: "I've changed my mind"."""
    WANTS_RECAP = enum.auto()
    ASKS_ABOUT = enum.auto()
    """A slot: what its value is, or else what it could be."""
    WANTS_CHOICES = enum.auto()


class MetaTalk(NamedTuple):
    act: MetaAct
    slot: str | None = None

    @property
    def is_shrug(self) -> bool:
        return self.act in (MetaAct.DOES_NOT_KNOW, MetaAct.DOES_NOT_MIND)


class MetaTalkReader:
    def __init__(self, spec: Spec) -> None:
        self._slots = spec.slots
        self._lexicon = lexicon_of(spec.language)
        self._undos = WordList(spec.language, "undos")
        self._misgivings = WordList(spec.language, "misgivings")
        self._recaps = WordList(spec.language, "order_recaps")
        self._recalls = WordList(spec.language, "recalls")
        self._offerings = WordList(spec.language, "offerings")

    def read(self, utterance: Utterance, slots: Iterable[str]) -> MetaTalk | None:
        """`slots` are the running task's."""
        if not 0 < len(utterance) <= _LONGEST:
            return None
        if goes_back(utterance, self._undos):
            return MetaTalk(MetaAct.GOES_BACK)
        if _only_refuses(utterance):
            return MetaTalk(MetaAct.REFUSES)
        if _says_only(utterance, self._misgivings):
            return MetaTalk(MetaAct.HAS_MISGIVINGS)
        if _says_only(utterance, self._recaps):
            return MetaTalk(MetaAct.WANTS_RECAP)
        if self._asks_what_was_said(utterance):
            return MetaTalk(MetaAct.WANTS_RECAP, self._slot_meant(utterance, self._recalls, slots))
        if shrug := _shrug(utterance):
            return shrug
        is_inquiry = any(map(utterance.asks_about, utterance.span))
        if is_inquiry and (slot := self._slot_meant(utterance, self._offerings, slots)):
            wants_choices = self._offerings.spans(utterance.words)
            return MetaTalk(MetaAct.WANTS_CHOICES if wants_choices else MetaAct.ASKS_ABOUT, slot)
        return None

    def _asks_what_was_said(self, utterance: Utterance) -> bool:
        """ "Did I say Friday? I meant Saturday" does more than ask."""
        is_one_sentence = utterance.sentences[0] == utterance.span
        corrects = utterance.act_roles & {"corrections", "changes"}
        return bool(self._recalls.spans(utterance.words)) and is_one_sentence and not corrects

    def _slot_meant(self, utterance: Utterance, phrases: WordList, slots: Iterable[str]) -> str | None:
        """The one whose own words are all that the line has, besides these phrases."""
        telling = utterance.unexplained(utterance.span, phrases.positions(utterance.words))
        topic = {utterance.stems[at] for at in telling}
        fitting = [name for name in slots if topic and topic <= self._words_for(self._slots[name])]
        # "What name?" is about a slot that is called so, before one whose question only has the word.
        named = [name for name in fitting if topic <= self._stems([name, self._slots[name].label])]
        return next(iter(named or fitting), None)

    def _words_for(self, slot: Slot) -> Set[str]:
        asks = (ask.fixed_text for ask in slot.asks[:1])
        return self._stems([slot.name, slot.label, *slot.cues, *asks])

    def _stems(self, texts: Iterable[str]) -> Set[str]:
        return set(self._lexicon.stems([word for text in texts for word in words_of(text)]))


def goes_back(utterance: Utterance, undos: WordList) -> bool:
    """As "sorry, can we go back" does, but not "don't go back" or "what was the previous question?"."""
    if not _says_only(utterance, undos) or any(map(utterance.asks_about, utterance.span)):
        return False
    undoing = undos.positions(utterance.words)
    others = (act for act in utterance.acts if act.start not in undoing)
    return all(act.among("no", "corrections", "wait", "thanks", "approvals") for act in others)


def _says_only(utterance: Utterance, phrases: WordList) -> bool:
    positions = phrases.positions(utterance.words)
    return bool(positions) and not utterance.unexplained(utterance.span, positions)


def _only_refuses(utterance: Utterance) -> bool:
    is_all_acts = len(utterance.act_at) == len(utterance) and "no" in utterance.act_roles
    return is_all_acts and all(
        act.among("no", "thanks") and not act.among("corrections") for act in utterance.acts
    )


def _shrug(utterance: Utterance) -> MetaTalk | None:
    if utterance.unexplained(utterance.span):
        return None
    if "doubts" in utterance.act_roles:
        return MetaTalk(MetaAct.DOES_NOT_KNOW)
    others = [act for act in utterance.acts if not act.among("any")]
    objects = any(act.among("no", "negations", "nothing", "objections") for act in others)
    does_not_mind = "any" in utterance.act_roles and not (objects or utterance.is_question(0))
    return MetaTalk(MetaAct.DOES_NOT_MIND) if does_not_mind else None
