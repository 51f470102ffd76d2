"""How strongly the cues around a mention point to each slot that could own it."""

from dlgkit.language.cues import CueHit
from dlgkit.language.mentions import Mention, Scene
from dlgkit_dsl.model.types import ListType

DECISIVE = 6.0
"""A cue this strong beats the slot that was asked for. A weaker one only breaks ties."""

TOUCHING = 10.0
"""A cue this strong stands right beside the value."""

BY_NAME = 11.0
"""A cue this strong is the slot's own name or what it counts, and no mere "for" or "from"."""

_REACH_BEFORE = 10
_REACH_AFTER = 5
_TOUCHING_BEFORE = {"name": 13.0, "hint": 11.0, "before": TOUCHING}
_TOUCHING_AFTER = {"after": 12.5, "name": 12.0, "hint": 10.5}


def cue_scores(scene: Scene, mention: Mention, spent: set[int]) -> dict[str, float]:
    """`spent` holds the positions of cues that earlier values used up, as "adults" in "2 adults 1 child"."""
    scores: dict[str, float] = {}
    if scene.hits:
        for hit, score in (*_before(scene, mention, spent), *_after(scene, mention)):
            slot = hit.cue.slot
            score += (hit.end - hit.start) / 4
            # A second cue for the same slot settles a tie: "return date" against "departure date".
            scores[slot] = max(score, scores.get(slot, 0)) + 0.01 * (slot in scores)
    return scores


def _competes(scene: Scene, position: int, mention: Mention) -> bool:
    other = scene.mention_at.get(position)
    return other is not None and other is not mention and not other.options.keys().isdisjoint(mention.options)


def _before(scene: Scene, mention: Mention, spent: set[int]) -> list[tuple[CueHit, float]]:
    line, found = scene.line, []
    distance, touching = 0.0, True
    for position in line.before(mention.start, _REACH_BEFORE):
        if _competes(scene, position, mention):
            break
        if not line.joined(position + 1):
            colon = ":" in line.tokens[position + 1].gap
            distance, touching = distance + (0 if colon else 2.5), touching and colon
        for hit in scene.hits_to.get(position + 1, ()):
            if hit.cue.slot in mention.options and position not in spent and position not in scene.taken:
                found.append((hit, _score_before(scene, mention, hit, distance, touching)))
        touching = touching and _is_filler(scene, position)
        distance += 0.1 if line.small[position] else 0.5
    return [(hit, score) for hit, score in found if score > 0]


def _is_filler(scene: Scene, position: int) -> bool:
    """A cue still touches its value across such a word: "to the bank", "to Ana's savings"."""
    line = scene.line
    determines = any(line.starts(role, position) for role in ("articles", "possessives", "approximations"))
    return determines or scene.does(position, "only", "neutral") or line.names_owner(position)


def _score_before(scene: Scene, mention: Mention, hit: CueHit, distance: float, touching: bool) -> float:
    closing = hit.cue.closing
    if closing and scene.line.stems[mention.end : mention.end + len(closing)] != closing:
        return 0
    if hit.cue.kind == "after":  # "seats: 3", "the number of people is 3"
        return 7.5 - distance
    if hit.light:
        return TOUCHING if touching and not _only_links(scene, hit) else 0
    if touching:
        return _TOUCHING_BEFORE.get(hit.cue.kind, 0)
    # "Leave on Friday" is a date of leaving, but "leave for Leeds" is no place of leaving.
    turned = hit.cue.kind == "before" and isinstance(scene.slots[hit.cue.slot].type, ListType)
    if turned or hit.cue.kind == "hint":
        return (5 if turned else 7.5) - distance
    return min(TOUCHING + 0.5, 11.5 - distance) if _is_subject(scene, hit, mention) else 9 - distance


def _is_subject(scene: Scene, hit: CueHit, mention: Mention) -> bool:
    """In "the return leaves at 5", what the clause is about outweighs its verb."""
    line = scene.line
    noun = line.follows("articles", hit.start) or line.follows("possessives", hit.start)
    same_clause = line.clauses[hit.start] == line.clauses[mention.start]
    return noun and same_clause and not line.has("and", range(hit.end, mention.start))


def _only_links(scene: Scene, hit: CueHit) -> bool:
    """The "to" of "change it to Leeds" points to no slot."""
    line = scene.line
    if not line.starts("change_links", hit.start):
        return False
    for position in line.before(hit.start, _REACH_BEFORE):
        if scene.does(position, "changes"):
            return True
        if position in scene.taken and not getattr(scene.mention_at.get(position), "negated", True):
            break
    return False


def _after(scene: Scene, mention: Mention) -> list[tuple[CueHit, float]]:
    line, found = scene.line, []
    last = min(line.clauses[mention.end - 1].stop, mention.end + _REACH_AFTER)
    for position in range(mention.end, last):
        if _competes(scene, position, mention) or line.starts("and", position):
            break
        for hit in scene.hits_from.get(position, ()):
            if hit.cue.slot not in mention.options or (hit.light and hit.cue.kind != "after"):
                continue
            between = position - mention.end
            if not between and hit.cue.kind in _TOUCHING_AFTER:
                found.append((hit, _TOUCHING_AFTER[hit.cue.kind]))
            elif not _leads_on(scene, hit, mention):
                found.append((hit, (8.5 if hit.cue.kind in ("after", "name") else 6) - between / 2))
    return found


def _leads_on(scene: Scene, hit: CueHit, mention: Mention) -> bool:
    """Whether a cue belongs to the next value, as the "rooms" of "2 big rooms for 5" does not."""
    if hit.cue.kind == "after" and scene.line.starts("durations", hit.end):
        return False
    return any(_competes(scene, at, mention) for at in range(hit.end, hit.end + 4))


def spend_cues(scene: Scene, mention: Mention, scores: dict[str, float], spent: set[int]) -> None:
    """A word that counts this value is no cue for the next."""
    best = max(scores.values(), default=0)
    for hit in scene.hits_from.get(mention.end, ()):
        if scores.get(hit.cue.slot) == best and hit.cue.kind != "before" and scene.line.joined(hit.start):
            spent.update(range(hit.start, hit.end))
