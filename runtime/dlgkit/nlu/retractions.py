"""Words that take a value back later in its own line, and give no whole value in its place.

They may take back all of it ("50, no wait") or put a part right ("5 June, no, July", "07400 123456, but
ending in 7"). Where a whole value follows, the line is a correction, which `slot_values` settles.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from dlgkit.nlu.parse_state import Entity, ParseState


def retractions(parse: ParseState) -> Iterator[range]:
    """Phrases such as "no wait" and "scratch that", where they have no object: "no onions" has one."""
    utterance = parse.utterance
    if "retractions" not in utterance.roles:
        return
    for start, marks in enumerate(utterance.marks):
        mark = marks.get("retractions")
        if mark is None or start in parse.taken:
            continue
        act = utterance.act_at.get(start)
        if act and (act.start < start or act.end > mark.end) and not act.among("corrections"):
            continue  # "can't wait", "no thanks"
        closes = not utterance.joined(mark.end) or parse.does(mark.end, "corrections", "cancel")
        if closes and "?" not in utterance.gap_after(mark.end - 1):
            yield range(start, mark.end)


def retracted(parse: ParseState, entities: Sequence[Entity]) -> dict[Entity, range]:
    """The value before each retraction, unless the user goes on to give another in its place."""
    found = {}
    phrases = {phrase.start: phrase for phrase in retractions(parse)}
    for entity, following in zip_longest(entities, entities[1:]) if phrases else ():
        between = range(entity.end, following.start if following else len(parse.utterance))
        phrase = next((phrases[at] for at in between if at in phrases), None)
        if phrase is None:
            continue
        replaced = following is not None and not following.options.keys().isdisjoint(entity.options)
        if not (replaced and parse.has_act(between, "corrections", "no", "changes")):
            found[entity] = phrase
    return found


def figure_put_right(parse: ParseState, entity: Entity) -> range | None:
    """A correction of only a part, which gives no value by itself: "0770 123, sorry, 124"."""
    utterance, act = parse.utterance, parse.act_at(entity.end)
    if not (act and act.among("corrections", "no") and parse.is_loose_figure(act.end)):
        return None
    number = utterance.numbers.get(act.end)
    end = number.end if number else utterance.past("months", act.end)
    return range(act.start, end) if end > act.end and utterance.ends_phrase(end) else None


def amendment(parse: ParseState, code: Entity) -> range | None:
    """As in "07400 123456, but ending in 7", though not "but with 2 seats"."""
    if not parse.utterance.starts("amendments", code.end):
        return None
    clause = parse.utterance.clauses[code.end]
    others = filter(None, map(parse.entity_at.get, clause))
    return range(code.end, clause.stop) if all(map(parse.is_stray_number, others)) else None
