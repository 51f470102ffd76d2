"""Yes, no or neither. A doubtful line is never a yes."""

from typing import NamedTuple

from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import ParseState
from dlgkit.nlu.slot_values import Findings
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act

_HEDGES = ("corrections", "fallbacks", "reversals", "any", "more", "skip", "repeat", "help")
_COMMANDS = [command.value for command in Command]


class Verdict(NamedTuple):
    answer: bool | None
    hedged: bool = False


def verdict(parse: ParseState, found: Findings) -> Verdict:
    agrees = any(_agrees(parse, act) for act in parse.acts("yes", "approvals")) or _is_bare_yes(parse)
    if _contradicts(parse, found) or _amends(parse, found, agrees=agrees):
        return Verdict(False, hedged=agrees)
    if any(
        _objects(parse, act) or _denies(parse, act) for act in parse.acts("no", "objections", "negations")
    ):
        # "No, that's fine" declines an offer, but says nothing clear about a read-back.
        unclear = (
            agrees and not parse.acts("objections") and (parse.context.reading or not parse.does(0, "no"))
        )
        return Verdict(None, hedged=True) if unclear else Verdict(False)
    if not agrees:
        return Verdict(None)
    return (
        Verdict(None, hedged=True) if _holds_back(parse) else Verdict(True, hedged=_adds_more(parse, found))
    )


def _agrees(parse: ParseState, act: Act) -> bool:
    """A word of praise is a yes only in a clause that says little else: "that's right", not "turn right"."""
    utterance = parse.utterance
    before, after = utterance.beside(act.start, act.end)
    if negation_before(parse, act.start) or "?" in utterance.gap_after(act.end - 1):
        return False
    if before and (parse.does(act.start - 1, "no") or utterance.starts("questions", before.start)):
        return False
    if any(parse.does(at, "nothing") for at in before):  # "nothing is right"
        return False
    others = [
        at
        for at in before
        if not (at in utterance.act_at or at in parse.taken or utterance.starts("praise_leads", at))
    ]
    if "yes" in act.roles and (not others or (len(before) == 1 and not after)):  # "levo sim"
        return True
    subject = (
        0 < len(others) <= 2 and utterance.follows("pointers", others[0]) and not utterance.small[others[0]]
    )
    alone = utterance.ends_phrase(act.end)
    if after and act.end in parse.mention_at:  # "that's right 2 seats", but not "a good Friday"
        alone = bool(before) and not utterance.follows("articles", act.start)
    return "approvals" in act.roles and alone and (subject or not others)


def _is_bare_yes(parse: ParseState) -> bool:
    """Words such as "I do" or "please", when they are the line's whole first clause and no question."""
    utterance = parse.utterance
    mark = utterance.marks[0].get("bare_yes")
    alone = (
        mark is not None and not utterance.joined(mark.end) and not parse.unexplained(range(len(utterance)))
    )
    return alone and "?" not in utterance.text and not parse.taken


def _contradicts(parse: ParseState, found: Findings) -> bool:
    """Whether the line goes against a value that was read back."""
    reading = parse.context.reading
    for slot, read in reading.items():
        said, rejected = found.values.get(slot, read), found.rejected.get(slot, ())
        if isinstance(read, list) and isinstance(said, list):
            differs = set(said) != set(read) if slot in found.replaced else not set(said) <= set(read)
            if differs or any(item in rejected for item in read):
                return True
        elif said != read or read in rejected or slot in found.invalid:
            return True
    unclear = [
        [(slot, value) for slot, value in each.options if slot in reading] for each in found.ambiguities
    ]
    return any(options and all(reading[slot] != value for slot, value in options) for options in unclear)


def _amends(parse: ParseState, found: Findings, *, agrees: bool) -> bool:
    """ "Change it", or an "actually" that comes with something new, even something not understood."""
    utterance, context = parse.utterance, parse.context
    if not (context.reading or context.yes_no):
        return False
    for act in parse.acts("changes"):
        thanked = any(parse.does(at, "thanks") for at in utterance.beside(act.start, act.end)[0])
        if not (thanked or negation_before(parse, act.start)):
            return True
    if not parse.acts("corrections"):
        return False
    news = any(parse.known.get(slot) != value for slot, value in found.values.items())
    return news or (not agrees and bool(_strangers(parse)))


def _objects(parse: ParseState, act: Act) -> bool:
    utterance = parse.utterance
    if "objections" in act.roles:
        return negation_before(parse, act.start) is None and not _in_question(parse, act.start)
    if "no" not in act.roles:
        return False
    # A "no" that belongs to the words after it, as in "no parking", answers nothing.
    if utterance.joined(act.end) and (following := parse.mention_at.get(act.end)):
        return not following.negated
    before, after = utterance.beside(act.start, act.end)
    opens = not parse.unexplained(before) or (len(before) == 1 and not after)  # "ugh no"
    only_answers = act.roles.isdisjoint(("removals", "negations"))
    return opens and (
        only_answers or utterance.ends_phrase(act.end) or (act.start == 0 and not parse.acts("yes"))
    )


def _denies(parse: ParseState, act: Act) -> bool:
    """A negation in a clause with nothing else to negate: "that isn't right", "I don't want that"."""
    before, after = parse.utterance.beside(act.start, act.end)
    near = [*before, *after]
    if "negations" not in act.roles or _in_question(parse, act.start):
        return False
    if any(at in parse.mention_at or parse.does(at, "changes", "objections", *_COMMANDS) for at in near):
        return False
    praised = any(parse.does(at, "yes", "approvals") and negation_before(parse, at) for at in after)
    return praised or not parse.unexplained(near)


def _in_question(parse: ParseState, position: int) -> bool:
    return position in parse.utterance.inquiries or parse.utterance.is_question(position)


def _strangers(parse: ParseState) -> list[int]:
    """Unknown words that the user states rather than asks about."""
    return [at for at in parse.unexplained(range(len(parse.utterance))) if not _in_question(parse, at)]


def _holds_back(parse: ParseState) -> bool:
    """ "Yes but", "yes if", "yes I don't think so", "yes, wait", "yes, make it Ana"."""
    if parse.acts("doubts", "wait") or (parse.acts("corrections") and _strangers(parse)):
        return True
    for act in parse.acts("reservations", "negations", "cancel", "restart"):
        about_value = any(at in parse.mention_at for at in range(act.end, act.end + 4))
        if not (about_value or _in_question(parse, act.start)):
            return True
    return False


def _adds_more(parse: ParseState, found: Findings) -> bool:
    """A plain yes has only words known to be harmless. "Yes" also bears a question, but "OK" doesn't."""
    utterance, everywhere = parse.utterance, range(len(parse.utterance))
    if found.rejected or found.invalid or found.ambiguities or utterance.has("but", everywhere):
        return True
    if parse.acts(*_HEDGES) or any(parse.known.get(slot) != value for slot, value in found.values.items()):
        return True
    firm = any("approvals" not in act.roles for act in parse.acts("yes"))
    if not firm and (parse.acts("goodbye") or "?" in utterance.text):
        return True
    harmless = parse.taken | utterance.act_at.keys()
    harmless.update(at for hit in parse.hits if parse.mention_at for at in range(hit.start, hit.end))
    for start, marks in enumerate(utterance.marks):
        if mark := marks.get("yes_fillers"):
            harmless.update(range(start, mark.end))
            names_it = not utterance.small[start] and utterance.starts(
                "articles", mark.end
            )  # "book the coach"
            harmless.update([mark.end + 1] if names_it else ())
    return not all(at in harmless or (firm and _only_asks(parse, at)) for at in everywhere)


def _only_asks(parse: ParseState, position: int) -> bool:
    """ "How much is it?" asks, where "can you hurry?" wants something."""
    utterance = parse.utterance
    asks = utterance.is_question(position) and utterance.has("questions", utterance.clauses[position][:2])
    return position in utterance.inquiries or (
        asks and not utterance.has("requests", utterance.clauses[position])
    )
