"""Yes, no or neither. A doubtful line is never a yes."""

from typing import NamedTuple

from dlgkit.language.line import Act
from dlgkit.language.meaning.findings import Findings
from dlgkit.language.mentions import Scene
from dlgkit.language.stance import negation_before
from dlgkit.language.understanding import Command

_HEDGES = ("corrections", "fallbacks", "reversals", "any", "more", "skip", "repeat", "help")
_COMMANDS = [command.value for command in Command]


class Verdict(NamedTuple):
    answer: bool | None
    hedged: bool = False


def verdict(scene: Scene, found: Findings) -> Verdict:
    agrees = any(_agrees(scene, act) for act in scene.acts("yes", "approvals")) or _is_bare_yes(scene)
    if _contradicts(scene, found) or _amends(scene, found, agrees=agrees):
        return Verdict(False, hedged=agrees)
    if any(
        _objects(scene, act) or _denies(scene, act) for act in scene.acts("no", "objections", "negations")
    ):
        # "No, that's fine" declines an offer, but says nothing clear about a read-back.
        unclear = (
            agrees and not scene.acts("objections") and (scene.situation.reading or not scene.does(0, "no"))
        )
        return Verdict(None, hedged=True) if unclear else Verdict(False)
    if not agrees:
        return Verdict(None)
    return (
        Verdict(None, hedged=True) if _holds_back(scene) else Verdict(True, hedged=_adds_more(scene, found))
    )


def _agrees(scene: Scene, act: Act) -> bool:
    """A word of praise is a yes only in a clause that says little else: "that's right", not "turn right"."""
    line = scene.line
    before, after = line.beside(act.start, act.end)
    if negation_before(scene, act.start) or "?" in line.gap_after(act.end - 1):
        return False
    if before and (scene.does(act.start - 1, "no") or line.starts("questions", before.start)):
        return False
    if any(scene.does(at, "nothing") for at in before):  # "nothing is right"
        return False
    others = [
        at for at in before if not (at in line.act_at or at in scene.taken or line.starts("praise_leads", at))
    ]
    if "yes" in act.roles and (not others or (len(before) == 1 and not after)):  # "levo sim"
        return True
    subject = 0 < len(others) <= 2 and line.follows("pointers", others[0]) and not line.small[others[0]]
    alone = line.ends_phrase(act.end)
    if after and act.end in scene.mention_at:  # "that's right 2 seats", but not "a good Friday"
        alone = bool(before) and not line.follows("articles", act.start)
    return "approvals" in act.roles and alone and (subject or not others)


def _is_bare_yes(scene: Scene) -> bool:
    """Words such as "I do" or "please", when they are the line's whole first clause and no question."""
    line = scene.line
    mark = line.marks[0].get("bare_yes")
    alone = mark is not None and not line.joined(mark.end) and not scene.unexplained(range(len(line)))
    return alone and "?" not in line.text and not scene.taken


def _contradicts(scene: Scene, found: Findings) -> bool:
    """Whether the line goes against a value that was read back."""
    reading = scene.situation.reading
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


def _amends(scene: Scene, found: Findings, *, agrees: bool) -> bool:
    """ "Change it", or an "actually" that comes with something new, even something not understood."""
    line, situation = scene.line, scene.situation
    if not (situation.reading or situation.yes_no):
        return False
    for act in scene.acts("changes"):
        thanked = any(scene.does(at, "thanks") for at in line.beside(act.start, act.end)[0])
        if not (thanked or negation_before(scene, act.start)):
            return True
    if not scene.acts("corrections"):
        return False
    news = any(scene.known.get(slot) != value for slot, value in found.values.items())
    return news or (not agrees and bool(_strangers(scene)))


def _objects(scene: Scene, act: Act) -> bool:
    line = scene.line
    if "objections" in act.roles:
        return negation_before(scene, act.start) is None and not _in_question(scene, act.start)
    if "no" not in act.roles:
        return False
    # A "no" that belongs to the words after it, as in "no parking", answers nothing.
    if line.joined(act.end) and (following := scene.mention_at.get(act.end)):
        return not following.negated
    before, after = line.beside(act.start, act.end)
    opens = not scene.unexplained(before) or (len(before) == 1 and not after)  # "ugh no"
    only_answers = act.roles.isdisjoint(("removals", "negations"))
    return opens and (only_answers or line.ends_phrase(act.end) or (act.start == 0 and not scene.acts("yes")))


def _denies(scene: Scene, act: Act) -> bool:
    """A negation in a clause with nothing else to negate: "that isn't right", "I don't want that"."""
    before, after = scene.line.beside(act.start, act.end)
    near = [*before, *after]
    if "negations" not in act.roles or _in_question(scene, act.start):
        return False
    if any(at in scene.mention_at or scene.does(at, "changes", "objections", *_COMMANDS) for at in near):
        return False
    praised = any(scene.does(at, "yes", "approvals") and negation_before(scene, at) for at in after)
    return praised or not scene.unexplained(near)


def _in_question(scene: Scene, position: int) -> bool:
    return position in scene.line.inquiries or scene.line.is_question(position)


def _strangers(scene: Scene) -> list[int]:
    """Unknown words that the user states rather than asks about."""
    return [at for at in scene.unexplained(range(len(scene.line))) if not _in_question(scene, at)]


def _holds_back(scene: Scene) -> bool:
    """ "Yes but", "yes if", "yes I don't think so", "yes, wait", "yes, make it Ana"."""
    if scene.acts("doubts", "wait") or (scene.acts("corrections") and _strangers(scene)):
        return True
    for act in scene.acts("reservations", "negations", "cancel", "restart"):
        about_value = any(at in scene.mention_at for at in range(act.end, act.end + 4))
        if not (about_value or _in_question(scene, act.start)):
            return True
    return False


def _adds_more(scene: Scene, found: Findings) -> bool:
    """A plain yes has only words known to be harmless. "Yes" also bears a question, but "OK" doesn't."""
    line, everywhere = scene.line, range(len(scene.line))
    if found.rejected or found.invalid or found.ambiguities or line.has("but", everywhere):
        return True
    if scene.acts(*_HEDGES) or any(scene.known.get(slot) != value for slot, value in found.values.items()):
        return True
    firm = any("approvals" not in act.roles for act in scene.acts("yes"))
    if not firm and (scene.acts("goodbye") or "?" in line.text):
        return True
    harmless = scene.taken | line.act_at.keys()
    harmless.update(at for hit in scene.hits if scene.mention_at for at in range(hit.start, hit.end))
    for start, marks in enumerate(line.marks):
        if mark := marks.get("yes_fillers"):
            harmless.update(range(start, mark.end))
            names_it = not line.small[start] and line.starts("articles", mark.end)  # "book the coach"
            harmless.update([mark.end + 1] if names_it else ())
    return not all(at in harmless or (firm and _only_asks(scene, at)) for at in everywhere)


def _only_asks(scene: Scene, position: int) -> bool:
    """ "How much is it?" asks, where "can you hurry?" wants something."""
    line = scene.line
    asks = line.is_question(position) and line.has("questions", line.clauses[position][:2])
    return position in line.inquiries or (asks and not line.has("requests", line.clauses[position]))
