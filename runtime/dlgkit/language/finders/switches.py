"""Yes/no slots, by the words that name the thing: "with parking", "no parking"."""

from collections.abc import Iterator

from dlgkit.language.mentions import Mention, Option, Scene
from dlgkit_dsl.model.types import YesNoType


def find_switches(scene: Scene) -> Iterator[Mention]:
    """A negation turns the value round later."""
    for hit in scene.hits if scene.slots_of(YesNoType) else ():
        slot = scene.slots[hit.cue.slot]
        if isinstance(slot.type, YesNoType) and hit.cue.kind != "hint" and not hit.light:
            yield Mention(hit.start, hit.end, {slot.name: Option(hit.cue.kind != "opposite")})
