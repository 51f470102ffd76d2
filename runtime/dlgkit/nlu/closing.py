"""The answer to "anything else?" between tasks. A no ends the conversation, so it must mean no more."""

from collections.abc import Collection

from dlgkit.nlu.parse_state import ParseState
from dlgkit.nlu.understanding import DialogueContext
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList


def is_asked_for_more(context: DialogueContext) -> bool:
    return context.yes_no and not (context.task or context.reading or context.choosing or context.settling)


def takes_leave(utterance: Utterance, closings: WordList) -> bool:
    """As "not today" and "all sorted, thanks" do here, though they mean other things elsewhere."""
    said = closings.positions(utterance.words)
    declining = {at for at, act in utterance.act_at.items() if act.among("no", "thanks", "goodbye")}
    return bool(said) and len(said | declining) == len(utterance) and "?" not in utterance.text


def has_unfinished_business(parse: ParseState, denied: Collection[int]) -> bool:
    """As "no, that's wrong" has, and "don't cancel my order", whose task's words are `denied`."""
    utterance = parse.utterance
    if parse.acts("goodbye", "thanks"):
        return False
    names_a_deed = parse.firm_yeses()  # "no, don't send it"
    takes_issue = parse.acts("changes", "objections", "cancel", "reversals") or names_a_deed
    if takes_issue or denied or utterance.figures or "?" in utterance.text:
        return True
    says_more = parse.acts("corrections") or parse.unexplained(utterance.span)
    return bool(says_more) and not parse.acts("approvals", "neutral")
