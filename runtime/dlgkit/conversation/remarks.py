"""Lines that give no value and no command, but that a person would still understand."""

import enum

from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList


class Remark(enum.Enum):
    DOES_NOT_KNOW = enum.auto()
    DOES_NOT_MIND = enum.auto()
    WANTS_RECAP = enum.auto()


def remark_in(utterance: Utterance, recaps: WordList) -> Remark | None:
    """Only if it is all that the line says."""
    asking_for_recap = {at for span in recaps.spans(utterance.words) for at in span}
    if utterance.unexplained(utterance.span, asking_for_recap):
        return None
    if asking_for_recap:
        return Remark.WANTS_RECAP
    acts = utterance.acts
    if any(act.among("doubts") for act in acts):
        return Remark.DOES_NOT_KNOW
    shrugs = [act for act in acts if act.among("any")]
    objects = any(act.among("no", "negations", "nothing", "objections") for act in acts if act not in shrugs)
    return Remark.DOES_NOT_MIND if shrugs and not (objects or utterance.is_question(0)) else None
