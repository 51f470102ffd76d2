"""Why a request comes to nothing, and whether the user should hear so."""

from dlgkit.domain.answers import Group, Problem
from dlgkit.domain.reading.clauses import Clause
from dlgkit.domain.reading.spans import DEEDS, Span
from dlgkit.nlu.utterance import Utterance


def obstacle(clause: Clause, utterance: Utterance) -> Problem | None:
    """What stops a request whatever devices there are."""
    if clause.negated and not clause.question:
        return Problem("negated")
    in_a_while = any(action.amount and action.prepositions == {"in"} for action in clause.actions)
    if in_a_while or "later" in clause.marks:
        return Problem("later")
    if clause.stranger or ("except" in clause.marks and not clause.excluded):
        return Problem("unknown", text_of(clause.stranger or clause.unknown or clause.targets, utterance))
    return None


def mismatch(clause: Clause, utterance: Utterance, named: Group) -> Problem | None:
    """Why no task fits. `named` are the devices that the words mean, if there are any."""
    if clause.unknown:
        return None if clause.has_noun else Problem("unknown", text_of(clause.unknown, utterance))
    has_an_hour = any("at" in action.prepositions for action in clause.bare_numbers)  # "at 7"
    if has_an_hour or "timed" in clause.marks:
        return Problem("later")
    if clause.targets and not (named and clause.has_noun):
        return Problem("absent", text_of(clause.targets, utterance))
    return Problem("unable", devices=named)


def is_addressed(clause: Clause) -> bool:
    """Enough of it is about devices that the user should hear why nothing was done."""
    if clause.has_noun:
        return True
    orders = any(action.span.has(*DEEDS) and not action.optional for action in clause.actions)
    return orders and not clause.question and len(clause.unknown + clause.stranger) < 3


def text_of(spans: list[Span], utterance: Utterance) -> str:
    if not spans:
        return ""
    return utterance.source(min(span.start for span in spans), max(span.end for span in spans))
