"""Questions in an order: those that the user asks, which order nothing, and the bot's "which one?"."""

from collections.abc import Sequence
from itertools import pairwise

from attrs import evolve

from dlgkit.nlu.orders.edits import Editor
from dlgkit.nlu.orders.mentions import Mention
from dlgkit.nlu.orders.terms import CONTENT, SEPARATORS, Role, Term
from dlgkit.nlu.picker import pick
from dlgkit.nlu.understanding import Draft, OrderTalk, Understanding
from dlgkit.nlu.utterance import Utterance

_EDITS = (Role.ADD, Role.REMOVE, Role.CHANGE)
_DENIALS = ("no", "negations")


# The user's


def apart_from_questions(terms: Sequence[Term]) -> tuple[list[Term], list[list[Term]]]:
    """To ask about something is not to order it."""
    others: list[Term] = []
    questions: list[list[Term]] = []
    asking = False
    for index, term in enumerate(terms):
        opens_clause = not index or terms[index - 1].role in SEPARATORS
        asks = term.role in (Role.AVAILABLE, Role.RECAP, Role.CHECK) or (
            term.role is Role.QUESTION and opens_clause
        )
        if asks and not asking:
            asking = True
            questions.append([])
        asking = asking and not _ends(questions[-1], term)
        if asking:
            questions[-1].append(term)
        elif term.role is not Role.QUESTION:
            others.append(term)
    return others, questions


def _ends(question: Sequence[Term], term: Term) -> bool:
    if term.role in _EDITS:  # "Did you add the fern?" adds none.
        return question[0].role is not Role.CHECK
    if term.role is Role.AND:  # "Read it back and a fern", but not "have I got a rose and a fern?"
        return question[-1].role is Role.RECAP or (
            question[0].role is Role.RECAP and question[-1].role not in CONTENT
        )
    return term.role in (Role.STOP, Role.COMMA)


def asks_for_a_recap(question: Sequence[Term]) -> bool:
    """Outright, or by asking whether an item was taken down."""
    roles = {term.role for term in question}
    checks = question[0].role is Role.CHECK and Role.STRANGER not in roles and not roles.isdisjoint(CONTENT)
    return checks or Role.RECAP in roles


def strangers_asked_for(question: Sequence[Term]) -> list[range]:
    pairs = pairwise(term for term in question if term.role is not Role.ARTICLE)
    return [
        range(term.start, term.end)
        for before, term in pairs
        if before.role is Role.AVAILABLE and term.role is Role.STRANGER
    ]


# The bot's


def which_item(
    slot: str,
    draft: Draft,
    editor: Editor,
    utterance: Utterance,
    terms: Sequence[Term],
    mentions: Sequence[Mention],
) -> Understanding | None:
    """The items that an edit is for, or those that it is not for. None if the line is an edit of its own."""
    roles = {term.role for term in terms}
    # Asked which is to go, "I want the large one" keeps it.
    is_a_wish = "subjects" in utterance.roles
    wants = draft.is_removing and is_a_wish and roles.isdisjoint((*_EDITS, Role.OFF))
    keeping = {Role.KEEP, Role.WANT} if wants else {Role.KEEP}
    if roles.isdisjoint(keeping) and (picked := pick(utterance, len(draft.choosing))) is not None:
        return Understanding(order=OrderTalk(slot, chosen=(draft.choosing[picked],)))

    chosen: set[int] = set()
    spared: set[int] = set()
    for mention in mentions:
        is_new = Role.ARTICLE in mention.marks and Role.THE not in mention.marks
        if mention.verb in _EDITS or mention.is_strange or is_new:
            return None
        has_a_not = Role.NOT in mention.lead
        parts = [part._replace(negated=False) for part in mention.parts] if has_a_not else mention.parts
        places = editor.chosen(evolve(mention, parts=parts))
        # "Leave out the large one" and "leave the large one out" each say which is to go.
        is_negated = has_a_not and not (draft.is_removing and utterance.act_roles.isdisjoint(_DENIALS))
        signs = roles if len(mentions) == 1 else {*mention.lead, mention.verb}  # "the large one stays"
        is_kept = not keeping.isdisjoint(signs) or (is_negated and draft.is_removing and Role.WANT in signs)
        is_kept &= Role.OFF not in mention.marks
        is_all = Role.EVERY in mention.marks or (is_kept and Role.IT in mention.marks)
        if len(places) != 1 and not is_all:
            return None
        (spared if is_kept != is_negated else chosen).update(places)
    if not (chosen or spared):
        return None
    return Understanding(order=OrderTalk(slot, chosen=tuple(sorted(chosen)), spared=tuple(sorted(spared))))
