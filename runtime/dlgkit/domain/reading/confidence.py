"""How far to trust a reading.

A task that fits the words must pass three tests, from the weakest. Without `is_enough`, it is no
candidate. With `has_too_much_unknown`, the line is about something else. If `is_doubtful`,
it is offered, and never run unasked. In each, `known` means that the words or the context say which
devices, so that a weaker sign of the task will do.
"""

from dlgkit.domain.reading.clauses import ORDERS, Clause
from dlgkit.domain.reading.spans import any_has, begins_an_order
from dlgkit.domain.reading.task_match import HINTED, IMPLIED, NAMED, Fit
from dlgkit_dsl.domain.model import GET_STATE
from dlgkit_dsl.model.types import NumberType

_UNKNOWN_BESIDE_A_NOUN = 5
_MOST_NOTCHES = 5
_PLACES = frozenset({"room", "all", "everywhere", "here", "part"})
_HEDGES = frozenset({"hedges", "subjects", "stray_unit"})
_QUALIFIERS = _HEDGES | {"landmark", "report"}


def is_enough(fit: Fit, *, known: bool) -> bool:
    clause, task = fit.clause, fit.task
    if not fit.score:  # A device's name by itself offers all its tasks.
        return clause.has_noun and not clause.unknown and not clause.marks & {"hint", "is"}
    if known or ("part" in clause.marks and not fit.firm):
        return True
    if task.name == GET_STATE:
        hints_at_kind = any(hinted in fit.kind.tasks for hinted in clause.owners("hint"))
        return bool(clause.marks & _PLACES) or (bool(fit.roles) and hints_at_kind)
    if not fit.firm:
        return False
    if task.name in clause.owners("task") or clause.marks & {"kind_hint", "hint", "room"} or fit.sets_degrees:
        return True
    only_a_state = all(action.span.has("state", "fillers") for action in clause.actions)
    is_stray_word = only_a_state and not clause.marks & {"verbs", "up"}
    return not (task.careful or is_stray_word)


def has_too_much_unknown(fit: Fit) -> bool:
    clause, unknown = fit.clause, fit.clause.unknown
    if not unknown:
        return False
    if clause.has_noun:
        is_clear_order = fit.score >= IMPLIED and not clause.question
        return len(unknown) > (_UNKNOWN_BESIDE_A_NOUN if is_clear_order else 1)
    if len(unknown) > 1:
        return True
    if unknown[0].opening and "room" in clause.marks:
        return False  # It may be the bot's name, or a courtesy.
    names_a_state = fit.score >= IMPLIED and bool(clause.marks & {"state", "hint"})
    is_specific = names_a_state or fit.score > NAMED + HINTED
    is_order = bool(clause.marks & ORDERS) and not fit.task.tells
    return not (is_specific and is_order)


def is_doubtful(fit: Fit, *, known: bool) -> bool:
    """Whether the user should be asked first, however few the candidates."""
    return _has_loose_words(fit) or _says_too_little(fit, known=known)


def _has_loose_words(fit: Fit) -> bool:
    """Whether some word was passed over or guessed at that may change what is asked."""
    clause, task = fit.clause, fit.task
    if clause.unknown or "mended" in clause.marks or _may_be_a_notch(fit):
        return True
    if "negations" in clause.marks or any_has(clause.idle, "undo"):  # "don't, please, open it"
        return True
    if task.tells:
        return not fit.kind.states  # "Are the lights off?" is not about a scene of that name.
    lacks_an_amount = "degrees" in clause.marks and not task.shifts  # "open it a little"
    return lacks_an_amount or bool(clause.marks & _QUALIFIERS)


def _says_too_little(fit: Fit, *, known: bool) -> bool:
    """Whether the words only hint at the task, or at what it is for."""
    clause, task = fit.clause, fit.task
    is_faint = fit.score == HINTED and not task.tells
    is_only_hinted = is_faint and (task.name in clause.owners("hint") or not (clause.has_noun or task.during))
    if not fit.score or is_only_hinted:
        return True
    spans = [*clause.targets, *(action.span for action in clause.actions)]
    is_bare = len(spans) == 1 and len(spans[0].word.split()) < 3  # "clean", "slow down"
    if is_bare and not (known or clause.marks & _PLACES):
        return True
    if any(action.prepositions <= {"at"} for action in clause.bare_numbers):  # "lamp 7", "lamp at 7"
        return len(clause.actions) == 1
    if known:
        return False
    names_a_setting = "state" in clause.marks and bool(fit.roles) and not (task.careful or task.tells)
    return "part" in clause.marks or not (names_a_setting or clause.marks & {"task", "also", "verbs"})


def _may_be_a_notch(fit: Fit) -> bool:
    """ "Speed 2" is seldom 2%."""
    given = (role for name, role in fit.task.roles.items() if name in fit.roles)
    kinds = (role.type for role in given if not fit.task.shifts_state(role.name))
    is_a_percentage = any(isinstance(kind, NumberType) and kind.high == 100 for kind in kinds)
    numbers = (action.amount.number for action in fit.clause.bare_numbers if action.amount)
    return is_a_percentage and any(0 < number <= _MOST_NOTCHES for number in numbers)


def is_hedged(clause: Clause) -> bool:
    """An "I might" or a "for a while" in one request of a line may be meant for the others too."""
    return not clause.question and bool(clause.marks & _HEDGES)


def is_command(clause: Clause) -> bool:
    """It opens with a verb, as "turn on the valve" does, and "the valve on" does not."""
    return any(begins_an_order(action.span) for action in clause.actions) or "verbs" in clause.marks


def is_only_a_value(clause: Clause) -> bool:
    """As in "back to normal" or "make it red"."""
    required = [action.span for action in clause.actions if not action.optional]
    named = [value for span in required for value in span.owners("value").values()]
    return len(required) == 1 and not clause.question and any(isinstance(value, str) for value in named)
