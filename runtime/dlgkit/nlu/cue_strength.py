"""How strongly the cues around a mention point to each slot that could own it."""

from dlgkit.nlu.cues import CueHit
from dlgkit.nlu.parse_state import Entity, ParseState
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


def cue_scores(parse: ParseState, entity: Entity, spent: set[int]) -> dict[str, float]:
    """`spent` holds the positions of cues that earlier values used up, as "adults" in "2 adults 1 child"."""
    scores: dict[str, float] = {}
    if parse.hits:
        for hit, score in (*_before(parse, entity, spent), *_after(parse, entity)):
            slot = hit.cue.slot
            score += (hit.end - hit.start) / 4
            # A second cue for the same slot settles a tie: "return date" against "departure date".
            scores[slot] = max(score, scores.get(slot, 0)) + 0.01 * (slot in scores)
    return scores


def _competes(parse: ParseState, position: int, entity: Entity) -> bool:
    other = parse.mention_at.get(position)
    return other is not None and other is not entity and not other.options.keys().isdisjoint(entity.options)


def _before(parse: ParseState, entity: Entity, spent: set[int]) -> list[tuple[CueHit, float]]:
    utterance, found = parse.utterance, []
    distance, touching = 0.0, True
    for position in utterance.before(entity.start, _REACH_BEFORE):
        if _competes(parse, position, entity):
            break
        if not utterance.joined(position + 1):
            colon = ":" in utterance.tokens[position + 1].gap
            distance, touching = distance + (0 if colon else 2.5), touching and colon
        for hit in parse.hits_to.get(position + 1, ()):
            if hit.cue.slot in entity.options and position not in spent and position not in parse.taken:
                found.append((hit, _score_before(parse, entity, hit, distance, touching)))
        touching = touching and _is_filler(parse, position)
        distance += 0.1 if utterance.small[position] else 0.5
    return [(hit, score) for hit, score in found if score > 0]


def _is_filler(parse: ParseState, position: int) -> bool:
    """A cue still touches its value across such a word: "to the bank", "to Ana's savings"."""
    utterance = parse.utterance
    determines = any(
        utterance.starts(role, position) for role in ("articles", "possessives", "approximations")
    )
    return determines or parse.does(position, "only", "neutral") or utterance.names_owner(position)


def _score_before(parse: ParseState, entity: Entity, hit: CueHit, distance: float, touching: bool) -> float:
    closing = hit.cue.closing
    if closing and parse.utterance.stems[entity.end : entity.end + len(closing)] != closing:
        return 0
    if hit.cue.kind == "after":  # "seats: 3", "the number of people is 3"
        return 7.5 - distance
    if hit.light:
        return TOUCHING if touching and not _only_links(parse, hit) else 0
    if touching:
        return _TOUCHING_BEFORE.get(hit.cue.kind, 0)
    # "Leave on Friday" is a date of leaving, but "leave for Leeds" is no place of leaving.
    turned = hit.cue.kind == "before" and isinstance(parse.slots[hit.cue.slot].type, ListType)
    if turned or hit.cue.kind == "hint":
        return (5 if turned else 7.5) - distance
    return min(TOUCHING + 0.5, 11.5 - distance) if _is_subject(parse, hit, entity) else 9 - distance


def _is_subject(parse: ParseState, hit: CueHit, entity: Entity) -> bool:
    """In "the return leaves at 5", what the clause is about outweighs its verb."""
    utterance = parse.utterance
    noun = utterance.follows("articles", hit.start) or utterance.follows("possessives", hit.start)
    same_clause = utterance.clauses[hit.start] == utterance.clauses[entity.start]
    return noun and same_clause and not utterance.has("and", range(hit.end, entity.start))


def _only_links(parse: ParseState, hit: CueHit) -> bool:
    """The "to" of "change it to Leeds" points to no slot."""
    utterance = parse.utterance
    if not utterance.starts("change_links", hit.start):
        return False
    for position in utterance.before(hit.start, _REACH_BEFORE):
        if parse.does(position, "changes"):
            return True
        if position in parse.taken and not getattr(parse.mention_at.get(position), "negated", True):
            break
    return False


def _after(parse: ParseState, entity: Entity) -> list[tuple[CueHit, float]]:
    utterance, found = parse.utterance, []
    last = min(utterance.clauses[entity.end - 1].stop, entity.end + _REACH_AFTER)
    for position in range(entity.end, last):
        if _competes(parse, position, entity) or utterance.starts("and", position):
            break
        for hit in parse.hits_from.get(position, ()):
            if hit.cue.slot not in entity.options or (hit.light and hit.cue.kind != "after"):
                continue
            between = position - entity.end
            if not between and hit.cue.kind in _TOUCHING_AFTER:
                found.append((hit, _TOUCHING_AFTER[hit.cue.kind]))
            elif not _leads_on(parse, hit, entity):
                found.append((hit, (8.5 if hit.cue.kind in ("after", "name") else 6) - between / 2))
    return found


def _leads_on(parse: ParseState, hit: CueHit, entity: Entity) -> bool:
    """Whether a cue belongs to the next value, as the "rooms" of "2 big rooms for 5" does not."""
    if hit.cue.kind == "after" and parse.utterance.starts("durations", hit.end):
        return False
    return any(_competes(parse, at, entity) for at in range(hit.end, hit.end + 4))


def spend_cues(parse: ParseState, entity: Entity, scores: dict[str, float], spent: set[int]) -> None:
    """A word that counts this value is no cue for the next."""
    best = max(scores.values(), default=0)
    for hit in parse.hits_from.get(entity.end, ()):
        if (
            scores.get(hit.cue.slot) == best
            and hit.cue.kind != "before"
            and parse.utterance.joined(hit.start)
        ):
            spent.update(range(hit.start, hit.end))
