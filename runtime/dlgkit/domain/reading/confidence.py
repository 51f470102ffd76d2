"""How far to trust a reading, and what to tell the user when there is none."""

from dlgkit.domain.answers import Group, Problem
from dlgkit.domain.reading.clauses import DEEDS, Clause
from dlgkit.domain.reading.spans import Span
from dlgkit.domain.reading.task_match import HINTED, IMPLIED, NAMED, Fit
from dlgkit_dsl.domain.model import GET_STATE

_UNKNOWN_BESIDE_A_NOUN = 5
_PLACES = frozenset({"room", "all", "everywhere", "here", "part"})


def obstacle(clause: Clause, line: str) -> Problem | None:
    """What stops a request whatever devices there are."""
    if clause.negated and not clause.question:
        return Problem("negated")
    if "later" in clause.marks or any(a.amount and a.prepositions == {"in"} for a in clause.actions):
        return Problem("later")
    if clause.stranger or ("except" in clause.marks and not clause.excluded):
        return Problem("unknown", text_of(clause.stranger or clause.unknown or clause.targets, line))
    return None


def mismatch(clause: Clause, line: str, named: Group) -> Problem | None:
    """Why no task fits. `named` are the devices that the words mean, if there are any."""
    if clause.unknown:
        return None if clause.has_noun else Problem("unknown", text_of(clause.unknown, line))
    if any(
        action.amount and not action.amount.units and "at" in action.prepositions for action in clause.actions
    ):
        return Problem("later")
    if clause.targets and not (named and clause.has_noun):
        return Problem("absent", text_of(clause.targets, line))
    return Problem("unable", devices=named)


def is_addressed(clause: Clause) -> bool:
    """Enough of it is about devices that the user should hear why nothing was done."""
    deeds = any(action.span.has(*DEEDS) and not action.optional for action in clause.actions)
    return clause.has_noun or (deeds and not clause.question and len(clause.unknown + clause.stranger) < 3)


def is_enough(fit: Fit, *, known: bool) -> bool:
    """`known` means that the words or the context say which devices, so that a weaker sign will do."""
    clause, task = fit.clause, fit.task
    if not fit.score:
        return clause.has_noun and not (clause.unknown or clause.marks & {"hint", "is"})
    if known or ("part" in clause.marks and not fit.firm):
        return True
    if task.name == GET_STATE:
        return bool(
            clause.marks & _PLACES
            or (fit.roles and any(hinted in fit.kind.tasks for hinted in clause.owners("hint")))
        )
    named = task.name in clause.owners("task") or bool(clause.marks & {"kind_hint", "hint", "room"})
    stray_word = all(
        action.span.has("state", "fillers") for action in clause.actions
    ) and not clause.marks & {"verbs", "up"}
    return fit.firm and (named or not (task.careful or stray_word))


def has_too_much_unknown(fit: Fit) -> bool:
    clause = fit.clause
    if clause.has_noun:
        allowed = _UNKNOWN_BESIDE_A_NOUN if fit.score >= IMPLIED and not clause.question else 1
        return len(clause.unknown) > allowed
    specific = fit.score > NAMED + HINTED or (fit.score >= IMPLIED and bool(clause.marks & {"state", "hint"}))
    # One unknown word at the start may be the bot's name, or a courtesy.
    greets = bool(clause.unknown) and clause.unknown[0].opening and "room" in clause.marks
    is_order = "verbs" in clause.marks or bool(clause.marks & {"task", "also", "up", "down"})
    return len(clause.unknown) > (greets or (specific and is_order and not fit.task.tells))


def is_doubtful(fit: Fit, *, known: bool) -> bool:
    """Whether the user should be asked first, however few the candidates."""
    clause, task = fit.clause, fit.task
    spans = [*clause.targets, *(action.span for action in clause.actions)]
    if clause.unknown or not fit.score or any(span.mended for span in spans):
        return True
    if fit.score == HINTED and not task.tells and (task.name in clause.owners("hint") or not clause.has_noun):
        return True
    bare = len(spans) == 1 and len(spans[0].word.split()) < 3  # "clean", "slow down"
    if bare and not (known or clause.marks & _PLACES):
        return True
    if "degrees" in clause.marks and not (task.shifts or task.tells):  # "open it a little"
        return True
    if any(
        action.amount and not (action.amount.units or action.prepositions - {"at"})
        for action in clause.actions
    ):
        return len(clause.actions) == 1
    return not (known or clause.marks & {"task", "also", "verbs"}) or ("part" in clause.marks and not known)


def text_of(spans: list[Span], line: str) -> str:
    return line[min(span.start for span in spans) : max(span.end for span in spans)] if spans else ""
