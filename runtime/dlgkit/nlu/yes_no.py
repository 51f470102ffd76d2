"""Yes, no or neither. These are rules and not scores, since consent must be cautious and easy to audit.

1. A value that goes against the read-back, or a wish to change something, is a no, whatever else was said.
2. A yes beside a no, a doubt or a condition is neither.
3. A yes is *plain* only if every word and picture of the utterance is known to be harmless, and it is not cut
   short. Any other yes is *hedged*, and a hedged yes is no go-ahead.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, get_args

from dlgkit.nlu.commands import altering_verbs, questions_in
from dlgkit.nlu.lexicon import ActList, CommandList, MarkList
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import ParseState
from dlgkit.nlu.slot_values import Findings
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit.nlu.words import words_of

_HEDGES: tuple[ActList, ...] = (
    "corrections",
    "objections",
    "refusals",
    "removals",
    "cancel",
    "fallbacks",
    "reversals",
    "any",
    "more",
    "skip",
    "repeat",
    "help",
)
_NEGATABLE: tuple[ActList, ...] = ("changes", "objections", *get_args(CommandList))
_OBJECTS: tuple[MarkList, ...] = ("objects", "articles", "possessives")
_VALUE_REACH = 4
_TRAILING_OFF = ("..", "…", ",", "-", "–", "—", ":")
_FROWN = re.compile(r"[:;=]'?-?[(/\\|\[]|≠")


class Verdict(NamedTuple):
    answer: bool | None
    hedged: bool = False


NEITHER = Verdict(None)


def verdict(parse: ParseState, found: Findings, task_names: Sequence[str] = ()) -> Verdict:
    """`task_names` are for the task in question, and tell whether it changes or cancels something."""
    agrees = any(_agrees(parse, act) for act in parse.acts("yes", "approvals")) or _is_bare_yes(parse)
    if _contradicts(parse, found) or _amends(parse, found, agrees=agrees):
        return Verdict(False, hedged=agrees)

    if _disagrees(parse):
        # "No, that's fine" declines an offer, but says nothing clear about a read-back.
        declines = parse.does(0, "no") and not parse.context.reading
        if agrees and not (declines or parse.acts("objections")):
            return Verdict(None, hedged=True)
        return Verdict(False)

    if not agrees:
        return NEITHER
    if _holds_back(parse):
        return Verdict(None, hedged=True)
    return Verdict(True, hedged=_may_decline(parse, task_names) or not _is_plain(parse, found))


# Agreeing


def _agrees(parse: ParseState, act: Act) -> bool:
    """A word of praise is a yes only in a clause that says little else: "that's right", not "turn right"."""
    utterance = parse.utterance
    before, after = utterance.beside(act.start, act.end)
    if _is_withheld(parse, act, before):
        return False

    led = (at for at in before if not utterance.starts("praise_leads", at))
    others = [at for at in led if at not in utterance.act_at and at not in parse.taken]
    echoes_verb = len(before) == 1 and not after  # "levo sim"
    if act.among("yes") and (echoes_verb or not others):
        return True
    if not act.among("approvals"):
        return False

    if others:  # they may only be what is praised: "that time is fine"
        is_subject = utterance.follows("pointers", others[0]) and not utterance.small[others[0]]
        if len(others) > 2 or not is_subject:
            return False
    if after and act.end in parse.entity_at:  # "that's right 2 seats", but not "a good Friday"
        return bool(before) and not utterance.follows("articles", act.start)
    return utterance.ends_phrase(act.end)


def _is_withheld(parse: ParseState, act: Act, before: range) -> bool:
    """Whether a word of agreement is negated or asked: "not right", "nothing is right", "is that right"."""
    utterance = parse.utterance
    if negation_before(parse, act.start) or "?" in utterance.gap_after(act.end - 1):
        return True
    if not before:
        return False
    negated = parse.does(act.start - 1, "no") or parse.has_act(before, "nothing")
    return negated or utterance.starts("questions", before.start)


def _is_bare_yes(parse: ParseState) -> bool:
    """Words such as "I do" or "please", when they are the whole first clause and no question."""
    utterance = parse.utterance
    mark = utterance.marks[0].get("bare_yes")
    if mark is None or utterance.joined(mark.end):
        return False
    return not (parse.taken or parse.unexplained(utterance.span) or "?" in utterance.text)


# Disagreeing


def _contradicts(parse: ParseState, found: Findings) -> bool:
    """Whether the utterance goes against a value that was read back."""
    reading = parse.context.reading
    for slot, read in reading.items():
        said, rejected = found.values.get(slot, read), found.rejected.get(slot, ())
        if isinstance(read, list) and isinstance(said, list):
            adds = not set(said) <= set(read)
            leaves_out = slot in found.replaced and set(said) != set(read)
            if adds or leaves_out or any(item in rejected for item in read):
                return True
        elif said != read or read in rejected or slot in found.invalid:
            return True

    for ambiguity in found.ambiguities:  # whichever was meant, it is not what was read
        matches = [reading[slot] == value for slot, value in ambiguity.options if slot in reading]
        if matches and not any(matches):
            return True
    return False


def _amends(parse: ParseState, found: Findings, *, agrees: bool) -> bool:
    """A "change it", or an "actually" that comes with something new, even something not understood."""
    if not (parse.context.reading or parse.context.yes_no):
        return False
    for act in parse.acts("changes"):
        before, _ = parse.utterance.beside(act.start, act.end)
        if not (parse.has_act(before, "thanks") or negation_before(parse, act.start)):
            return True
    if not parse.acts("corrections"):
        return False
    return _has_news(parse, found) or (not agrees and _states_the_unknown(parse))


def _disagrees(parse: ParseState) -> bool:
    acts = parse.acts("no", "objections", "negations")
    return any(_objects(parse, act) or _denies(parse, act) for act in acts)


def _objects(parse: ParseState, act: Act) -> bool:
    utterance = parse.utterance
    if act.among("objections"):
        return not (negation_before(parse, act.start) or _in_question(parse, act.start))
    if not act.among("no"):
        return False
    # A "no" that belongs to the words after it, as in "no parking", answers nothing.
    if utterance.joined(act.end) and (following := parse.entity_at.get(act.end)):
        return not following.negated

    before, after = utterance.beside(act.start, act.end)
    after_interjection = len(before) == 1 and not after  # "ugh no"
    if parse.unexplained(before) and not after_interjection:
        return False
    if utterance.ends_phrase(act.end) or not act.among("removals", "negations"):
        return True
    return act.start == 0 and not parse.acts("yes")


def _denies(parse: ParseState, act: Act) -> bool:
    """A negation in a clause with nothing else to negate: "that isn't right", "I don't want that"."""
    if not act.among("negations") or _in_question(parse, act.start):
        return False
    before, after = parse.utterance.beside(act.start, act.end)
    near = [*before, *after]
    if parse.has_entity(near) or parse.has_act(near, *_NEGATABLE):
        return False
    negates_praise = any(parse.does(at, "yes", "approvals") and negation_before(parse, at) for at in after)
    return negates_praise or not parse.unexplained(near)


# Hedging


def _holds_back(parse: ParseState) -> bool:
    """As in "yes but", "yes if", "yes I don't think so", "yes, wait" and "yes, make it Ana"."""
    if parse.acts("doubts", "wait"):
        return True
    if parse.acts("corrections") and _states_the_unknown(parse):
        return True
    for act in parse.acts("reservations", "negations", "cancel", "restart"):
        about_a_value = parse.has_entity(range(act.end, act.end + _VALUE_REACH))
        if not (about_a_value or _in_question(parse, act.start)):
            return True
    return False


def _is_plain(parse: ParseState, found: Findings) -> bool:
    """A plain yes has only words known to be harmless. "Yes" also bears a question, but "OK" doesn't."""
    utterance = parse.utterance
    if found.rejected or found.invalid or found.ambiguities or _has_news(parse, found):
        return False
    if parse.acts(*_HEDGES) or not utterance.roles.isdisjoint(("but", "evasions")):
        return False
    if is_cut_short(utterance) or has_unfriendly_sign(utterance) or _is_about_less(parse, found):
        return False

    harmless = _harmless(parse)
    others = [position for position in utterance.span if position not in harmless]
    if parse.firm_yeses():
        return all(_only_asks(parse, position) for position in others)
    return not (others or parse.acts("goodbye") or "?" in utterance.text)


def _may_decline(parse: ParseState, task_names: Sequence[str]) -> bool:
    """ "It's fine" and "no change" accept values that were read back, but turn down an offer or a change."""
    utterance, context = parse.utterance, parse.context
    if "polite_refusals" not in utterance.roles:
        return False
    polite = {at for start in utterance.span for at in range(start, utterance.past("polite_refusals", start))}
    if any(act.start not in polite for act in parse.firm_yeses()):
        return False
    proposals = [*questions_in(context.proposed), *task_names]
    return not context.reading or bool(altering_verbs(utterance.lexicon, proposals))


def _is_about_less(parse: ParseState, found: Findings) -> bool:
    """ "Friday is right" leaves the other values open, and "yes is not what I said" only speaks of a yes."""
    utterance, yeses = parse.utterance, parse.acts("yes")
    verbs = [at for at in utterance.span if utterance.starts("copulas", at) and utterance.joined(at)]
    if any(act.end in verbs for act in yeses) and "?" not in utterance.text:
        return True
    names_all = parse.context.reading.keys() <= found.values.keys()
    return not (parse.firm_yeses() or names_all) and any(at - 1 in parse.entity_at for at in verbs)


def is_cut_short(utterance: Utterance) -> bool:
    """As "yes and", "yes, um" and "yes..." are. The "so" of "make it so" ends a phrase of its own."""
    end = len(utterance)
    last = utterance.act_at.get(end - 1)
    dangles = utterance.follows("danglers", end) and (last is None or last.start == end - 1)
    return dangles or utterance.gap_after(end - 1).rstrip().endswith(_TRAILING_OFF)


def has_unfriendly_sign(utterance: Utterance) -> bool:
    """Pictures lie in the gaps between words, and one that is not known to be harmless may say anything."""
    gaps = " ".join([*(token.gap for token in utterance.tokens), utterance.gap_after(len(utterance) - 1)])
    pictures = {sign for sign in gaps if unicodedata.category(sign) in ("So", "Cn")}
    return not pictures <= utterance.lexicon.friendly_signs or bool(_FROWN.search(gaps))


def _harmless(parse: ParseState) -> set[int]:
    """The positions of acts, of values with their cues, and of the language's `yes_fillers`."""
    utterance = parse.utterance
    harmless = parse.taken | {at for at, act in utterance.act_at.items() if not act.among("reservations")}
    if parse.entity_at:
        harmless.update(at for hit in parse.hits for at in range(hit.start, hit.end))
    for start in utterance.span:
        end = utterance.past("yes_fillers", start)
        harmless.update(range(start, end))
        is_verb = end > start and not utterance.small[start]
        if is_verb and utterance.starts("articles", end):  # the "coach" of "book the coach"
            harmless.add(end + 1)
    proposed = words_of(parse.context.proposed)
    for verb in utterance.span[:-1]:  # "yes, freeze it"
        has_object = any(utterance.starts(role, verb + 1) for role in _OBJECTS)
        if has_object and utterance.words[verb] in proposed:
            harmless.update(at for at in utterance.clauses[verb] if utterance.words[at] in proposed)
    return harmless


def _only_asks(parse: ParseState, position: int) -> bool:
    """The user asks in "how much is it?", but wants something in "can you hurry?"."""
    utterance, clause = parse.utterance, parse.utterance.clauses[position]
    if position in utterance.inquiries:
        return True
    is_marked = "?" in utterance.gap_after(clause.stop - 1)  # "yes, could be" asks nothing
    opener: MarkList = "questions" if is_marked else "plain_questions"
    asks = utterance.is_question(position) and utterance.has(opener, clause[:2])
    return asks and not utterance.has("requests", clause) and not _sets_a_condition(utterance, clause)


def _sets_a_condition(utterance: Utterance, clause: range) -> bool:
    """ "When he rings" does, and "when does he ring" asks."""
    return any(
        utterance.starts("subordinators", at) and not utterance.starts("questions", at + 1)
        for at in clause[:2]
    )


def _has_news(parse: ParseState, found: Findings) -> bool:
    return any(parse.known.get(slot) != value for slot, value in found.values.items())


def _states_the_unknown(parse: ParseState) -> bool:
    """Whether there are unknown words that the user states rather than asks about."""
    return not all(_in_question(parse, at) for at in parse.unexplained(parse.utterance.span))


def _in_question(parse: ParseState, position: int) -> bool:
    return position in parse.utterance.inquiries or parse.utterance.is_question(position)
