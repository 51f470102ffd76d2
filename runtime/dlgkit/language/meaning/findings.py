"""From owned mentions to one value for each slot, with what was turned down, invalid or unclear."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from attrs import Factory, define

from dlgkit.language.finders.amounts import fit
from dlgkit.language.finders.choices import ChoiceMention
from dlgkit.language.meaning.owners import corrects
from dlgkit.language.mentions import HIGH, LOW, Mention, Option, Scene
from dlgkit.language.understanding import Ambiguity, Understanding
from dlgkit_dsl.model.types import ANY, ListType, ManyType, Value, YesNoType

_MOST_OPTIONS = 8


@define
class Findings:
    values: dict[str, Value] = Factory(dict)
    confidence: dict[str, float] = Factory(dict)
    rejected: dict[str, tuple[Value, ...]] = Factory(dict)
    replaced: list[str] = Factory(list)
    invalid: list[str] = Factory(list)
    ambiguities: list[Ambiguity] = Factory(list)

    def fill(self, slot: str, value: Value, confidence: float = HIGH) -> None:
        self.values[slot], self.confidence[slot] = value, confidence

    def reject(self, slot: str, value: Value | None) -> None:
        if value is not None and value not in self.rejected.get(slot, ()):
            self.rejected[slot] = (*self.rejected.get(slot, ()), value)

    def touches(self, slot: str) -> bool:
        unclear = any(slot == name for ambiguity in self.ambiguities for name, _ in ambiguity.options)
        return slot in self.values or slot in self.rejected or slot in self.invalid or unclear

    def ask(self, text: str, options: Sequence[tuple[str, Value | None]]) -> None:
        """Leaves it to the user, unless there is nothing valid to choose from."""
        valid = tuple((slot, value) for slot, value in options[:_MOST_OPTIONS] if value is not None)
        if valid and len(self.ambiguities) < _MOST_OPTIONS:
            self.ambiguities.append(Ambiguity(text, valid))

    def understanding(self, **rest: Any) -> Understanding:
        return Understanding(
            self.values,
            confidence=self.confidence,
            rejected=self.rejected,
            replaced=tuple(self.replaced),
            invalid=tuple(self.invalid),
            ambiguities=tuple(self.ambiguities),
            **rest,
        )

    def __bool__(self) -> bool:
        return bool(self.values or self.rejected or self.invalid or self.ambiguities)


def gather(scene: Scene, mentions: Sequence[Mention]) -> Findings:
    found = Findings()
    owned: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        if mention.slot and isinstance(scene.slots[mention.slot].type, YesNoType):
            found.fill(mention.slot, mention.option.value != mention.negated)
        elif mention.negated:
            for slot, option in mention.options.items():
                found.reject(slot, option.value)
        elif mention.slot is None or _rivals(mention):
            found.ask(scene.line.source(mention.start, mention.end), _readings(scene, mention))
        else:
            owned[mention.slot].append(mention)
    for slot, own in owned.items():
        (_fill_list if isinstance(scene.slots[slot].type, ManyType) else _fill_one)(scene, found, slot, own)
    return found


def _rivals(mention: Mention) -> Sequence[str]:
    return mention.rivals if isinstance(mention, ChoiceMention) else ()


def _readings(scene: Scene, mention: Mention) -> list[tuple[str, Value | None]]:
    readings: list[tuple[str, Value | None]] = []
    for slot, option in mention.options.items():
        kind = scene.slots[slot].type
        rivals = _rivals(mention) if isinstance(kind, ListType | ManyType) else ()
        values: Sequence[Value | None] = rivals if rivals else [option.value]
        for value in values:
            readings.append(
                (slot, [value] if isinstance(kind, ManyType) and isinstance(value, str) else value)
            )
    return readings


def _fill_list(scene: Scene, found: Findings, slot: str, mentions: Sequence[Mention]) -> None:
    items = dict.fromkeys(str(mention.option.value) for mention in mentions)
    found.fill(slot, list(items), min(mention.option.confidence for mention in mentions))
    first, last = mentions[0], mentions[-1]
    around = [*scene.line.before(first.start, 4), last.end]
    adds = scene.line.has("additions", range(len(scene.line)))
    if any(scene.does(position, "only") for position in around) and not (adds or slot in found.rejected):
        found.replaced.append(slot)


def _fill_one(scene: Scene, found: Findings, slot: str, mentions: Sequence[Mention]) -> None:
    standing = _added_up(scene, slot, mentions) or _standing(scene, mentions)
    values = list({repr(each.option.value): each.option.value for each in standing}.values())
    if len(values) > 1 and _leaves_it_open(scene, slot, standing):
        found.fill(slot, ANY, LOW)
    elif len(values) > 1 and sum(value is not None for value in values) > 1:
        found.ask(scene.line.source(standing[0].start, standing[-1].end), [(slot, value) for value in values])
    elif valid := [each.option for each in standing if each.option.value is not None]:
        assert valid[0].value is not None
        found.fill(slot, valid[0].value, max(option.confidence for option in valid))
    else:
        found.invalid.append(slot)


def _added_up(scene: Scene, slot: str, mentions: Sequence[Mention]) -> list[Mention]:
    """ "2 adults and 1 child", where one slot counts them all."""
    line, first, last = scene.line, mentions[0], mentions[-1]
    counts = [count for each in mentions if type(count := each.option.value) is int]
    if len(counts) != 2 or len(mentions) != 2 or line.ends_phrase(first.end) or line.ends_phrase(last.end):
        return []
    if not line.linked(first.end + 1, last.start, "and"):
        return []
    return [Mention(first.start, last.end, {slot: Option(fit(scene.slots[slot], sum(counts)), LOW)}, slot)]


def _standing(scene: Scene, mentions: Sequence[Mention]) -> list[Mention]:
    """Of several values for one slot: those not taken back, and of them the best attested."""
    standing = [mentions[0]]
    for mention in mentions[1:]:
        concludes = scene.line.follows("conclusions", mention.start)
        standing = [mention] if concludes or corrects(scene, standing[-1], mention) else [*standing, mention]
    end, start = standing[0].end, standing[:2][-1].start
    if (
        len(standing) == 1
        or scene.line.has("or", range(end, start))
        or scene.line.linked(end, start, "range_links")
    ):
        return standing

    def strength(mention: Mention) -> tuple[bool, bool, bool, float]:
        option = mention.option
        is_new = option.value != scene.known.get(mention.slot or "")
        return not option.needs, mention.cued, is_new, option.confidence

    best = max(map(strength, standing))
    return [mention for mention in standing if strength(mention) == best]


def _leaves_it_open(scene: Scene, name: str, mentions: Sequence[Mention]) -> bool:
    """Naming half of a list or more as alternatives is as good as not minding."""
    slot = scene.slots[name]
    if not (slot.allow_any and isinstance(slot.type, ListType)):
        return False
    either = scene.line.has("or", range(mentions[0].end, mentions[-1].start))
    return either and 2 * len(mentions) >= len(slot.type.choices)
