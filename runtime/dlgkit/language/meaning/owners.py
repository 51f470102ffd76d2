"""Gives each mention one owner: a cue first, then the slot just asked, then the only slot that fits.

A mention left with no owner and several options is for the user to settle.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence

from dlgkit.language.cues import best_named
from dlgkit.language.meaning.pointing import BY_NAME, DECISIVE, TOUCHING, cue_scores, spend_cues
from dlgkit.language.mentions import LOW, MEDIUM, Mention, Needs, Scene
from dlgkit.language.stance import holds
from dlgkit_dsl.model.types import DateType, ManyType, NumberType


def invited(scene: Scene, mentions: Sequence[Mention]) -> list[Mention]:
    """Drops the readings that only count where they are expected, and are not."""
    for mention in mentions:
        if any(option.needs for option in mention.options.values()):
            scores = cue_scores(scene, mention, set())
            # A word such as "us" is too common for a cue at a distance to make it a value.
            everyday = all(scene.line.small[mention.start : mention.end])
            enough = TOUCHING if everyday and mention.start not in scene.line.figures else DECISIVE
            mention.options = {
                slot: option
                for slot, option in mention.options.items()
                if not option.needs
                or scores.get(slot, 0) >= enough
                or (option.needs is Needs.INVITATION and _is_open(scene, slot))
            }
    return [mention for mention in mentions if mention.options]


def _is_open(scene: Scene, slot: str) -> bool:
    repairing = scene.situation.changing or scene.first_correction < len(scene.line)
    return scene.expects(slot) or _is_unsettled(scene, slot) or (repairing and slot in scene.known)


def _is_unsettled(scene: Scene, slot: str) -> bool:
    settling = scene.situation.settling
    return settling is not None and any(slot == name for name, _ in settling.options)


def assign_owners(scene: Scene, mentions: Sequence[Mention]) -> None:
    spent: set[int] = set()
    scores: dict[Mention, dict[str, float]] = {}
    _pair_in_order(scene, mentions)
    for mention in mentions:
        scores[mention] = cue_scores(scene, mention, spent)
        spend_cues(scene, mention, scores[mention], spent)
        _follow_cues(scene, mention, scores[mention])
    owners = _Owners(scene, mentions)
    for mention in sorted(mentions, key=lambda mention: not mention.negated):
        if mention.slot is None:
            owners.place(mention, scores[mention])


def _pair_in_order(scene: Scene, mentions: Sequence[Mention]) -> None:
    """ "The children and adults are 1 and 2, respectively"."""
    for first, second in itertools.pairwise(mentions):
        if scene.line.has("respectively", scene.line.sentences[second.start][-1:]):
            both = first.options.keys() & second.options.keys()
            hits = [hit for hit in scene.hits if hit.end <= first.start and hit.cue.slot in both]
            named = dict.fromkeys(run[0] for run in best_named(hits) if len(run) == 1)
            for mention, slot in zip((first, second), named, strict=True) if len(named) == 2 else ():
                mention.options = {slot: mention.options[slot]}


def _follow_cues(scene: Scene, mention: Mention, scores: dict[str, float]) -> None:
    best = max(scores.values(), default=0)
    # The "from" of "change it from Derby to Ely" does not make Derby the origin.
    old_value = (
        mention.negated and best < BY_NAME and any(holds(scene, slot, mention) for slot in mention.options)
    )
    if best < DECISIVE or old_value:
        return
    cued = [slot for slot, score in scores.items() if score == best]
    asked = [slot for slot in mention.options if slot in scene.situation.asking and slot not in cued]
    # "For 8", asked for a time once the party is known, is no new party.
    if asked and best < BY_NAME and all(_counts_again(scene, slot, asked[0]) for slot in cued):
        return
    mention.options = {slot: mention.options[slot] for slot in cued}
    mention.cued = True
    if len(cued) == 1:
        mention.slot = cued[0]


def _counts_again(scene: Scene, cued: str, asked: str) -> bool:
    kinds = type(scene.slots[cued].type), type(scene.slots[asked].type)
    return cued in scene.known and kinds[0] is not kinds[1] and scene.first_correction == len(scene.line)


class _Owners:
    """Places the mentions that no cue has claimed."""

    def __init__(self, scene: Scene, mentions: Sequence[Mention]) -> None:
        self._scene = scene
        self._previous = dict(zip(mentions[1:], mentions, strict=False))
        self._filled = {each.slot: each for each in mentions if each.slot and not each.negated}
        self._emptied = {each.slot for each in mentions if each.slot and each.negated}
        self._waiting = Counter(
            frozenset(each.options) for each in mentions if not (each.slot or each.negated)
        )

    def place(self, mention: Mention, scores: dict[str, float]) -> None:
        alike = frozenset(mention.options)
        slots = self._narrow(mention, scores)
        if len(slots) > 1 and not mention.negated and self._in_turn(slots, self._waiting[alike]):
            slots = slots[:1]
            _cap(mention, slots[0], MEDIUM if self._waiting[alike] > 1 else LOW)
        self._waiting[alike] -= not mention.negated
        mention.options = {slot: mention.options[slot] for slot in slots}
        if len(slots) != 1:
            return
        mention.slot = slot = slots[0]
        if mention.negated:
            self._emptied.add(slot)
            return
        self._filled.setdefault(slot, mention)
        if isinstance(self._scene.slots[slot].type, NumberType) and not self._scene.expects(slot):
            _cap(mention, slot, MEDIUM)

    def _narrow(self, mention: Mention, scores: dict[str, float]) -> list[str]:
        """Each test in turn keeps the slots that pass it, unless none does."""
        scene, options = self._scene, mention.options
        best = max(scores.values(), default=0)
        tests: list[Callable[[str], object]] = [
            lambda slot: mention.negated and holds(scene, slot, mention),
            lambda slot: self._continues(mention, slot),
            lambda slot: slot in self._emptied and slot not in self._filled,
            lambda slot: self._is_free(slot, mention),
            lambda slot: slot in scene.situation.asking or _is_unsettled(scene, slot),
            lambda slot: options[slot].value is not None,
            lambda slot: not options[slot].needs,
            lambda slot: scores.get(slot) == best,
            lambda slot: self._is_counted(mention, slot),
            lambda slot: slot in scene.situation.reading,
            lambda slot: scene.slots[slot].type != DateType(past=True),
            lambda slot: not scene.situation.reading and holds(scene, slot, mention),
            lambda slot: slot in scene.known and scene.first_correction < mention.start,
        ]
        slots = [slot for slot in scene.slots if slot in options] if len(options) > 1 else list(options)
        for test in tests:
            if len(slots) == 1:
                break
            slots = [slot for slot in slots if test(slot)] or slots
        return slots

    def _is_free(self, slot: str, mention: Mention) -> bool:
        return (
            slot not in self._filled or mention.negated or isinstance(self._scene.slots[slot].type, ManyType)
        )

    def _is_counted(self, mention: Mention, slot: str) -> bool:
        """A number before a noun is a count of things."""
        kind = self._scene.slots[slot].type
        return isinstance(kind, NumberType) and kind.whole and not self._scene.line.ends_phrase(mention.end)

    def _continues(self, mention: Mention, slot: str) -> bool:
        """The second value of "from Leeds or Derby", or of "from Leeds, I mean Derby"."""
        previous, value = self._previous.get(mention), mention.options[slot].value
        if previous is None or previous.slot != slot:
            return False
        again = isinstance(value, str) and value == previous.option.value
        line = self._scene.line
        between = (
            previous.cued
            and line.linked(previous.end, mention.start, "and")
            and line.follows("range_starts", previous.start)
        )
        alternative = between or line.has("or", range(previous.end, mention.start))
        return again or alternative or corrects(self._scene, previous, mention)

    def _in_turn(self, slots: Sequence[str], waiting: int) -> bool:
        """Whether to take slots in the order declared: a value for each, or all asked for and of one type."""
        scene = self._scene
        one_type = len({type(scene.slots[slot].type) for slot in slots}) == 1
        # Dates come in order, so the first is the one that people give first.
        first_date = isinstance(scene.slots[slots[0]].type, DateType) and scene.known.keys().isdisjoint(slots)
        all_asked = all(slot in scene.situation.asking for slot in slots)
        return one_type and (waiting == len(slots) or all_asked or first_date)


def corrects(scene: Scene, earlier: Mention, later: Mention) -> bool:
    """Whether the user took the earlier value back in mid-line."""
    around = range(earlier.end, min(later.end + 1, len(scene.line)))
    return any(scene.does(position, "corrections", "no", "changes") for position in around)


def _cap(mention: Mention, slot: str, confidence: float) -> None:
    option = mention.options[slot]
    mention.options[slot] = option._replace(confidence=min(option.confidence, confidence))
