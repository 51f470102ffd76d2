"""Yes, no or neither. A doubtful line is never a yes."""

from typing import NamedTuple

from dlgkit.language.findings import Findings
from dlgkit.language.line import Act
from dlgkit.language.mentions import Scene
from dlgkit.language.stance import is_question, negation_before


class Verdict(NamedTuple):
    answer: bool | None
    hedged: bool = False


def verdict(scene: Scene, found: Findings) -> Verdict:
    situation = scene.situation
    praise = scene.acts("yes", "approvals")
    agrees = any(_agrees(scene, act) for act in praise) or _is_bare_yes(scene)
    if _contradicts(scene, found):
        return Verdict(False, hedged=agrees)
    denies = any(_denies(scene, act) for act in praise) or any(
        _objects(scene, act) for act in scene.line.acts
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
    before = range(max(clause.start, act.start - 8), act.start)
    if negation_before(scene, act.start) or line.starts("questions", clause.start):
        return False
    if "?" in line.gap_after(act.end - 1) or any(line.starts("inquiries", at) for at in before[:1]):
        return False
    strangers = scene.unexplained(before)
    if "yes" in act.roles:
        return not strangers
    subject = len(strangers) == 1 and line.follows("pointers", strangers[0]) and strangers[0] + 1 <= act.start
    return (not strangers or subject) and line.ends_phrase(act.end) and act.end not in scene.mention_at


def _denies(scene: Scene, praise: Act) -> bool:
    negation = negation_before(scene, praise.start)
    return negation is not None and not scene.acts("doubts") and "yes" not in praise.roles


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
    opens = not scene.unexplained(range(max(line.clauses[act.start].start, act.start - 8), act.start))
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
    line = scene.line
    new = any(scene.known.get(slot) != value for slot, value in found.values.items())
    reserved = any(
        line.starts("but", act.start) or not is_question(line, act.start)
        for act in scene.acts("reservations")
    )
    strangers = [at for at in scene.unexplained(range(len(line))) if not is_question(line, at)]
    return new or reserved or bool(found.rejected or found.invalid or found.ambiguities) or len(strangers) > 1
