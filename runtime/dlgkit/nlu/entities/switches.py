"""Yes/no slots, by the words that name the thing: "with parking", "no parking"."""

from collections.abc import Iterator

from dlgkit.nlu.parse_state import Entity, ParseState, SlotCandidate
from dlgkit_dsl.model.types import YesNoType


def find_switches(parse: ParseState) -> Iterator[Entity]:
    """A negation turns the value round later."""
    for hit in parse.hits if parse.slots_of(YesNoType) else ():
        slot = parse.slots[hit.cue.slot]
        if isinstance(slot.type, YesNoType) and hit.cue.kind != "hint" and not hit.light:
            yield Entity(hit.start, hit.end, {slot.name: SlotCandidate(hit.cue.kind != "opposite")})
