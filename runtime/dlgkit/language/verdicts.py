"""Yes, no or neither. A doubtful line is never a yes."""

from typing import NamedTuple

from dlgkit.language.findings import Findings
from dlgkit.language.line import Act
from dlgkit.language.mentions import Scene
from dlgkit.language.stance import is_question, negation_before
from dlgkit.language.understanding import Command

_REACH = 8
_COMMANDS = [command.value for command in Command]


class Verdict(NamedTuple):
    answer: bool | None
    hedged: bool = False


def verdict(scene: Scene, found: Findings) -> Verdict:
    situation = scene.situation
    praise = scene.acts("yes", "approvals")
    agrees = any(_agrees(scene, act) for act in praise) or _is_bare_yes(scene)
    if _contradicts(scene, found):
        return Verdict(False, hedged=agrees)
    denies = any(
        _objects(scene, act) or _denies(scene, act) for act in scene.acts("no", "objections", "negations")
    )
    if denies:  # "No, that's fine" is neither.
        return Verdict(None if agrees and not scene.acts("objections") else False, hedged=agrees)
    amends = scene.acts("changes") or (found and scene.acts("corrections"))
    if amends and (situation.reading or situation.yes_no):
        return Verdict(None if _negated(scene, scene.acts("changes")) else False, hedged=agrees)
    if not agrees:
        return Verdict(None)
    if _holds_back(scene):
        return Verdict(None, hedged=True)
    return Verdict(True, hedged=_adds_more(scene, found))


def _is_bare_yes(scene: Scene) -> bool:
    """Words such as "I do" or "please", when they are the line's whole first clause and no question."""
    line = scene.line
    mark = line.marks[0].get("bare_yes")
    alone = mark is not None and not line.joined(mark.end) and not scene.unexplained(range(len(line)))
    return alone and "?" not in line.text and not scene.taken


def _negated(scene: Scene, acts: list[Act]) -> bool:
    return bool(acts) and all(negation_before(scene, act.start) for act in acts)


def _contradicts(scene: Scene, found: Findings) -> bool:
    """Whether the line goes against a value that was read back."""
    for slot, read in scene.situation.reading.items():
        said, rejected = found.values.get(slot, read), found.rejected.get(slot, ())
        if isinstance(read, list) and isinstance(said, list):
            differs = set(said) != set(read) if slot in found.replaced else not set(said) <= set(read)
            if differs or any(item in rejected for item in read):
                return True
        elif said != read or read in rejected or slot in found.invalid:
            return True
    reading = scene.situation.reading
    return any(
        any(slot in reading for slot, _ in each.options) and all(reading.get(s) != v for s, v in each.options)
        for each in found.ambiguities
    )


def _agrees(scene: Scene, act: Act) -> bool:
    """A word of praise is a yes only in a clause that says little else: "that's right", not "turn right"."""
    line, clause = scene.line, scene.line.clauses[act.start]
    before = range(max(clause.start, act.start - _REACH), act.start)
    if negation_before(scene, act.start) or (before and scene.does(act.start - 1, "no")):
        return False
    asks = before and (line.starts("questions", clause.start) or line.starts("inquiries", clause.start))
    if asks or "?" in line.gap_after(act.end - 1):
        return False
    strangers = scene.unexplained(before)
    if "yes" in act.roles and len(clause) == 2 == act.end - clause.start:  # a verb and its yes: "levo sim"
        return True
    if "yes" in act.roles and not strangers and sum(position not in line.act_at for position in before) <= 2:
        return True
    subject = len(strangers) == 1 and line.follows("pointers", strangers[0])
    alone = line.ends_phrase(act.end) and act.end not in scene.mention_at
    return "approvals" in act.roles and alone and (subject or not strangers)


def _denies(scene: Scene, act: Act) -> bool:
    """A negation in a clause with nothing else to negate: "that isn't right", "I don't want that"."""
    line = scene.line
    clause = line.clauses[act.start]
    near = range(max(clause.start, act.start - _REACH), min(clause.stop, act.end + _REACH))
    if any(at in scene.mention_at or scene.does(at, "changes", "objections", *_COMMANDS) for at in near):
        return False
    praised = any(scene.does(at, "yes", "approvals") and negation_before(scene, at) for at in near)
    return "negations" in act.roles and (
        praised or not (scene.unexplained(near) or is_question(line, act.start))
    )


def _objects(scene: Scene, act: Act) -> bool:
    line = scene.line
    if scene.does(act.start, "objections"):
        return negation_before(scene, act.start) is None
    if not scene.does(act.start, "no"):
        return False
    # A "no" that belongs to the words after it, as in "no parking", answers nothing.
    following = scene.mention_at.get(act.end) if line.joined(act.end) else None
    if following:
        return not following.negated
    opens = not scene.unexplained(range(max(line.clauses[act.start].start, act.start - _REACH), act.start))
    alone = "removals" not in act.roles and "negations" not in act.roles
    return opens and (alone or line.ends_phrase(act.end) or (act.start == 0 and not scene.acts("yes")))


def _holds_back(scene: Scene) -> bool:
    """ "Yes but", "yes if", "yes I don't think so", "yes, wait"."""
    line = scene.line
    if scene.acts("doubts", "wait", "cancel", "restart"):
        return True
    for act in scene.acts("reservations", "negations"):
        about_value = any(at in scene.mention_at for at in range(act.end, act.end + 4))
        if not (is_question(line, act.start) or about_value):
            return True
    return False


def _adds_more(scene: Scene, found: Findings) -> bool:
    """ "Yes" bears a stray word or a question. A mere "great" or "OK" bears neither."""
    line = scene.line
    if found.rejected or found.invalid or found.ambiguities or line.has("but", range(len(line))):
        return True
    if any(scene.known.get(slot) != value for slot, value in found.values.items()):
        return True
    strangers = [at for at in scene.unexplained(range(len(line))) if not line.follows("articles", at)]
    if any("approvals" not in act.roles for act in scene.acts("yes")):
        return sum(not is_question(line, at) for at in strangers) > 1
    return bool(strangers or scene.acts("goodbye")) or _asks_something(scene)


def _asks_something(scene: Scene) -> bool:
    line = scene.line
    opens = (at for at in range(len(line)) if not line.joined(at) or line.follows("connectives", at))
    return any(
        line.starts("questions", at) and at not in line.act_at and not line.starts("requests", at)
        for at in opens
    )
