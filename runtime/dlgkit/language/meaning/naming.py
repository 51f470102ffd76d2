"""Slots that a line names without giving a value: to change them, or to settle which was meant."""

from collections.abc import Iterable

from dlgkit.language.cues import best_named
from dlgkit.language.meaning.findings import Findings
from dlgkit.language.mentions import Mention, Scene
from dlgkit.language.stance import negation_before
from dlgkit.language.tokens import words_of
from dlgkit.language.understanding import Ambiguity
from dlgkit_dsl.model.types import Value


def slots_named(scene: Scene, found: Findings, answer: bool | None) -> tuple[str, ...]:
    """The slots that the user wants to change without saying to what: "the day is wrong"."""
    situation, line = scene.situation, scene.line
    complaints = [act for act in scene.acts("changes", "objections") if not negation_before(scene, act.start)]
    complaints += [act for act in scene.acts("negations") if situation.reading and not line.joined(act.end)]
    if not (situation.changing or complaints or (answer is False and situation.reading)):
        return ()
    praised = {
        line.clauses[act.start] for act in scene.acts("approvals") if not negation_before(scene, act.start)
    }
    hits = [
        hit
        for hit in scene.hits
        if (situation.changing or hit.cue.slot in scene.known)
        and (not hit.light or (situation.changing and len(line) <= 4 and not found))
        and (hit.start not in scene.taken and line.clauses[hit.start] not in praised)
        and (situation.changing or complaints or not line.is_question(hit.start))
    ]
    groups = [slots for slots in best_named(hits) if not any(map(found.touches, slots))]
    named = [slots[0] for slots in groups if len(slots) == 1]
    if situation.changing and len(found.values) == 1:  # asked what is wrong, they say the wrong value
        named += [slot for slot, value in found.values.items() if situation.held.get(slot) == value]
        found.values = {slot: value for slot, value in found.values.items() if slot not in named}
    return tuple(dict.fromkeys(named))


def _by_own_word(scene: Scene, ambiguity: Ambiguity) -> list[tuple[str, Value]]:
    """The rows whose first cell has a word of the line that not all have: the "two" of "Siam Two"."""
    line = scene.line
    said = {word for at, word in enumerate(line.typed) if len(line) == 1 or not line.small[at]}
    rows = [(slot, row) for slot, row in ambiguity.options if isinstance(row, dict)]
    names = [set(words_of(str(next(iter(row.values()), "")))) for _, row in rows]
    telling = said - set.intersection(*names) if names and not scene.acts("negations") else set()
    return [option for option, name in zip(rows, names, strict=True) if name & telling]


def settle(scene: Scene, ambiguity: Ambiguity, mentions: Iterable[Mention]) -> tuple[str, Value] | None:
    """The option that the line picks: by its slot's name or cue, or by its place in the question."""
    line, options = scene.line, ambiguity.options
    slots = {slot for slot, _ in options}
    if any(mention.cued or len(slots) == 1 for mention in mentions if not slots.isdisjoint(mention.options)):
        return None  # the line gives the value itself
    if len(slots) == 1 and scene.acts("any"):
        return options[0]
    hits = [hit for hit in scene.hits if hit.cue.slot in slots]
    denied = {hit.cue.slot for hit in hits if negation_before(scene, hit.start)}
    telling = [hit for hit in hits if not hit.light] or hits
    named = {run[0] for run in best_named(telling) if len(run) == 1} - denied
    if len(slots) > 1 and (named or denied):
        picked = [option for option in options if option[0] in (named or slots - denied)]
    elif len(picked := _by_own_word(scene, ambiguity)) != 1:
        lone = len(line) == 1
        places = [
            n.value
            for n in line.numbers.values()
            if (n.ordinal or (lone and len(slots) == 1)) and not negation_before(scene, n.start)
        ]
        places += [len(options)] * line.has("last_row", range(len(line)))
        picked = [option for place, option in enumerate(options, 1) if place in places]
    return picked[0] if len(picked) == 1 else None
