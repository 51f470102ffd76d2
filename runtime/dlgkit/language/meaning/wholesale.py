"""Answers that name no value: "I don't mind", "none", "all of them", and a bare yes or no to a slot."""

import itertools
from collections.abc import Iterable

from dlgkit.language.cues import best_named
from dlgkit.language.line import Act
from dlgkit.language.meaning.findings import Findings
from dlgkit.language.mentions import HIGH, LOW, MEDIUM, Scene
from dlgkit.language.stance import negation_before
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import ANY, ListType, ManyType, NumberType, YesNoType

_REACH = 7
_NOT_A_SHRUG = ("objections", "changes", "corrections", "goodbye", "cancel", "restart", "help")


def take_unnamed_values(scene: Scene, found: Findings) -> None:
    _take_indifference(scene, found)
    _take_all_or_none(scene, found)
    _take_short_answer(scene, found)
    _take_reversal(scene, found)


def _take_indifference(scene: Scene, found: Findings) -> None:
    for act in scene.acts("any", "any_of"):
        inquires = scene.line.follows("existence", act.start) and scene.line.is_question(act.start)
        if inquires or negation_before(scene, act.start):
            continue
        named = _named_after(scene, act) if "any_of" in act.roles else []
        if not named and "any" in act.roles:
            named = _named_around(scene, act)
        slots = named or (scene.situation.asking if _answers_alone(scene, act, found) else ())
        for slot in slots:
            switch = named and isinstance(scene.slots[slot].type, YesNoType)
            if slot in scene.slots and scene.slots[slot].allow_any and (switch or slot not in found.values):
                found.fill(slot, ANY)


def _named(scene: Scene, positions: Iterable[int]) -> list[str]:
    hits = [hit for position in positions for hit in scene.hits_from.get(position, ())]
    hits = [hit for hit in hits if not hit.light or hit.cue.kind != "before"]
    return [slot for slots in best_named(sorted(hits)) for slot in slots]


def _named_after(scene: Scene, act: Act) -> list[str]:
    """ "Any area", "any kind of food or price"; but "any parking?" asks for parking."""

    def in_a_name(position: int) -> bool:
        naming = position in scene.hits_from or position + 1 in scene.hits_to
        return position not in scene.taken and (naming or _links(scene, position))

    after = itertools.takewhile(in_a_name, scene.line.beside(act.start, act.end)[1])
    return _named(scene, [*range(act.start, act.end), *after])


def _links(scene: Scene, position: int) -> bool:
    return any(scene.line.starts(role, position) for role in ("kinds", "or", "and", "articles"))


def _named_around(scene: Scene, act: Act) -> list[str]:
    """ "I don't care about the area", "the price doesn't matter"."""
    line, clause = scene.line, scene.line.clauses[act.start]
    if inside := _named(scene, range(act.start, act.end)):
        return inside
    if "any_of" in act.roles:
        return []
    for positions in (range(act.end, clause.stop), range(act.start - 1, clause.start - 1, -1)):
        reached = []
        for position in positions[:_REACH]:
            mention = scene.mention_at.get(position)
            if mention and not any(isinstance(scene.slots[slot].type, YesNoType) for slot in mention.options):
                break
            new_statement = position < act.start and line.starts("and", position) and line.small[position + 1]
            if new_statement or (line.starts("wishes", position) and not line.small[position]):
                break
            reached.append(position)
        if named := _named(scene, reached):
            return named
    return []


def _answers_alone(scene: Scene, act: Act, found: Findings) -> bool:
    """ "Anything is fine" answers the question; "anything cheap" and "any others?" do not."""
    if "any_of" not in act.roles:
        return True
    before, after = scene.line.beside(act.start, act.end)
    rest = list(itertools.takewhile(lambda at: not scene.does(at, "reservations"), after))
    if (
        before
        and scene.line.starts("questions", before.start)
        and not scene.line.starts("requests", before.start)
    ):
        return False
    answered = not found.values.keys().isdisjoint(scene.situation.asking)
    if answered or any(at in scene.taken or scene.does(at, "more") for at in rest):
        return False
    names_a_thing = act.end - act.start == 1 and scene.unexplained(rest[:1]) and not _links(scene, act.end)
    return not names_a_thing or len(before) + len(after) <= 4


def _take_all_or_none(scene: Scene, found: Findings) -> None:
    """ "No extras" and "no kids" at any time; "none" and "everything" in answer to a question."""
    asked = scene.situation.asking
    empty = {hit.cue.slot for hit in scene.hits if not hit.light and scene.does(hit.start - 1, "removals")}
    empty.update(asked if scene.acts("nothing") and not found else ())
    everything = any(not negation_before(scene, act.start) for act in scene.acts("everything"))
    # "Everything but the cot" is a wish for the rest, unless it answers a read-back.
    excepts = not scene.situation.reading and any(
        "negations" in act.roles for act in scene.acts("everything")
    )
    for slot in scene.slots_of(ManyType, NumberType):
        if (
            everything
            and (slot.name in asked or (excepts and slot.name in found.rejected))
            and isinstance(slot.type, ManyType)
            and slot.name not in found.values
        ):
            unwanted = found.rejected.get(slot.name, ())
            found.fill(
                slot.name, [choice.name for choice in slot.type.choices if choice.name not in unwanted]
            )
            found.replaced.append(slot.name)
        elif slot.name in empty and not found.touches(slot.name):
            _fill_with_none(found, slot, HIGH)
    for name in empty.intersection(asked if not scene.acts("nothing") else ()):  # "no price range"
        if scene.slots[name].allow_any and not found.touches(name):
            found.fill(name, ANY, MEDIUM)


def _take_short_answer(scene: Scene, found: Findings) -> None:
    """ "I did" answers a slot's yes/no question, though never a read-back."""
    line = scene.line
    if not line or found or scene.situation.reading or scene.acts("doubts", "reservations", "no"):
        return
    if line.marks_ending[line.clauses[0].stop].get("short_answers") == 0 and not line.is_question(0):
        take_yes_or_no(scene, found, True)


def _fill_with_none(found: Findings, slot: Slot, confidence: float) -> None:
    if isinstance(slot.type, ManyType):
        found.fill(slot.name, [], confidence)
        found.replaced.append(slot.name)
    elif isinstance(slot.type, NumberType) and slot.type.low is not None and slot.type.low <= 0:
        found.fill(slot.name, 0, confidence)


def take_yes_or_no(scene: Scene, found: Findings, answer: bool) -> bool:
    """Gives a yes or no to the slot that was asked for, and tells whether it did."""
    situation, line = scene.situation, scene.line
    asked = [scene.slots[name] for name in situation.asking if name in scene.slots]
    asked = [slot for slot in asked if slot.name not in found.values]
    if switches := [slot for slot in asked if isinstance(slot.type, YesNoType)]:
        if found and situation.reading.keys() & found.values.keys():
            return False
        found.fill(switches[0].name, answer, HIGH if len(asked) == 1 else LOW)
        return True
    if answer or found or situation.reading or not asked or scene.unexplained(line.sentences[0]):
        return False
    shrugs = not (line.has("thanks", range(len(line))) or scene.acts(*_NOT_A_SHRUG))
    for slot in asked:  # "Any children?" "No."
        _fill_with_none(found, slot, MEDIUM)
        if shrugs and slot.allow_any and slot.name not in found.values:
            found.fill(slot.name, ANY, MEDIUM)
    return bool(found)


def _take_reversal(scene: Scene, found: Findings) -> None:
    """ "The other way round", where just two slots hold values of one list."""
    if found or not scene.acts("reversals"):
        return
    held = [slot for slot in scene.slots_of(ListType) if slot.name in scene.known]
    pairs = [
        (one.name, other.name) for one, other in itertools.combinations(held, 2) if one.type == other.type
    ]
    if len(pairs) == 1:
        for slot, other in (pairs[0], reversed(pairs[0])):
            found.fill(slot, scene.known[other], MEDIUM)
