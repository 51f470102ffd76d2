"""Which slot each entity belongs to: candidates, named features, one scorer and a decoder.

A candidate is an entity with one of the slots that could own it. Its score is the sum of its features, each
times its weight in `WEIGHTS`. A candidate's features are those of its strongest cue, those of the dialogue's
context, and those of the entities placed before it.

The decoder places the entities that a cue settles first, then those turned down, then the rest, each group
from left to right. An entity goes to its best candidate, and the margin over the next decides how surely:

- under `TIE`, the candidates are all kept, and the user is asked which was meant;
- under `CLEAR`, the value is at most of medium confidence.

No two entities share a word (`extraction` saw to that), and each leaves with at least one of its candidates.
A new rule is a feature with a weight. `benchmarks/understanding.py --ablate` shows what each one earns.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from attrs import evolve

from dlgkit.nlu.cues import CueHit, best_named
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState
from dlgkit_dsl.model.types import DateType, ListType

Features = Mapping[str, float]

WEIGHTS = {
    # The strongest cue, where it touches the value
    "name_before": 32.0,  # "adults: 2"
    "counted_after": 30.0,  # "2 seats", for `cue "_ seats"`
    "name_after": 28.0,  # "2 adults"
    "hint_before": 24.0,  # "return 5 May", for `return_date`
    "hint_after": 22.0,  # "2 kids", for `children`
    "cue_before": 20.0,  # "from Leeds"
    # The strongest cue, where it stands further off
    "subject": 22.0,  # "the return leaves at 5": what the clause is about outweighs its verb
    "earlier_cue": 16.0,  # "leave on Friday"
    "later_name": 14.0,  # "2 big rooms"
    "earlier_hint": 10.0,  # "the number of people is 3"
    "later_hint": 4.0,
    "faint_cue": 2.6,  # any cue that would score less
    # Its size, and what lies between it and the value
    "cue_words": 1.0,
    "words_between": -2.0,  # before the value, small words are free
    "clauses_between": -10.0,
    "more_cues": 0.35,  # "the return date", where "date" also hints at another slot
    # The cues of one slot against those of the rest
    "best_cue": 20.0,
    "cue_for_filled_slot": -34.0,  # "for 8", asked for a time once the party is known, is no new party
    "named_in_order": 40.0,  # "the children and adults are 1 and 2, respectively"
    # The dialogue's context
    "turns_down_own_value": 44.0,  # "change it from Derby to Ely" does not make Derby the origin
    "asked": 8.0,
    "out_of_range": -5.5,
    "uninvited": -4.5,
    "overwrites": -2.5,  # "between 2 and 3", asked for a time, is no new age
    "counts_a_noun": 2.2,
    "read_back": 1.8,
    "own_value": 1.4,
    "corrected": 1.0,
    # The entities placed before
    "continues": 22.0,  # the second value of "from Leeds or Derby"
    "just_emptied": 10.0,  # "Ely instead of Leeds"
    "just_filled": -9.0,
}

TIE = 0.3
CLEAR = 0.9
_DECISIVE = 4.0
"""A cue that scores less only breaks ties."""
_TOUCHING = WEIGHTS["cue_before"]

_REACH_BEFORE = 10
_REACH_AFTER = 5
_TOUCHING_BEFORE = {"name": "name_before", "hint": "hint_before", "before": "cue_before"}
_TOUCHING_AFTER = {"name": "name_after", "hint": "hint_after", "after": "counted_after"}


def score(features: Features) -> float:
    return sum([WEIGHTS[name] * amount for name, amount in features.items() if amount])


# Candidates


def invited(parse: ParseState, entity: Entity) -> Entity | None:
    """The entity without the candidates that count only where they are expected, and are not."""
    if not any(option.needs for option in entity.options.values()):
        return entity
    utterance = parse.utterance
    cues = _cue_scores(parse, entity)
    # A word such as "us" is too common for a cue at a distance to make it a value.
    everyday = all(utterance.small[entity.start : entity.end]) and entity.start not in utterance.figures
    enough = _TOUCHING if everyday else _DECISIVE

    options = {}
    for slot, option in entity.options.items():
        welcome = option.needs is Needs.INVITATION and _is_open(parse, slot)
        if welcome or not option.needs or cues.get(slot, 0) >= enough:
            options[slot] = option
    if len(options) == len(entity.options):
        return entity
    return evolve(entity, options=options) if options else None


def _is_open(parse: ParseState, slot: str) -> bool:
    in_repair = slot in parse.known and (parse.context.changing or parse.repairs)
    return in_repair or parse.expects(slot) or parse.is_asked(slot)


# The decoder


def assign_slots(parse: ParseState, entities: Sequence[Entity]) -> list[Entity]:
    """The entities, in order, each left with its slot or with the slots that tie."""
    owners = [entity.slot for entity in entities]
    if not parse.hits and all(owners) and parse.slots.numbers.isdisjoint(owners):
        return list(entities)  # there is nothing to weigh
    return _Decoder(parse, entities).decode()


class _Decoder:
    def __init__(self, parse: ParseState, entities: Sequence[Entity]) -> None:
        self._parse = parse
        self._entities = entities
        self._cues = _cues_in_turn(parse, entities)
        self._best_cued = [_best_cued(cues) for cues in self._cues]
        self._placed: dict[int, Entity] = {}
        self._filled: set[str] = set()
        self._emptied: set[str] = set()

    def decode(self) -> list[Entity]:
        entities = self._entities
        cued = [index for index, slots in enumerate(self._best_cued) if len(slots) == 1]
        rest = sorted(set(range(len(entities))).difference(cued))
        negated = [index for index in rest if entities[index].negated]
        plain = [index for index in rest if not entities[index].negated]

        for index in (*cued, *negated):
            self._place(index, waiting=0)
        waiting = Counter(frozenset(entities[index].options) for index in plain)
        for index in plain:
            alike = frozenset(entities[index].options)
            self._place(index, waiting[alike])
            waiting[alike] -= 1
        return [self._placed[index] for index in range(len(entities))]

    def _place(self, index: int, waiting: int) -> None:
        """`waiting` counts the entities with the same candidates and no cue, from this one on."""
        parse, entity = self._parse, self._entities[index]
        slots, ceiling = self._best(index)
        if len(slots) > 1 and waiting and _go_in_order(parse, slots, waiting):
            slots, ceiling = slots[:1], MEDIUM if waiting > 1 else LOW

        cued = self._cues[index].get(slots[0], 0) >= _DECISIVE
        if not cued and self._is_placed_by_order(entity):
            ceiling = min(ceiling, MEDIUM)
        if len(slots) == 1:
            (self._emptied if entity.negated else self._filled).update(slots)
            might_count_anything = slots[0] in parse.slots.numbers and not (cued or parse.expects(slots[0]))
            if might_count_anything:
                ceiling = min(ceiling, MEDIUM)

        options = {slot: entity.options[slot].at_most(ceiling) for slot in slots}
        unchanged = entity.slot and not cued and options == entity.options
        self._placed[index] = entity if unchanged else evolve(entity, options=options, cued=cued)

    def _is_placed_by_order(self, entity: Entity) -> bool:
        """In "I live in Ely but I'll start at Ham", the words that tell two values apart are unknown."""
        if entity.slot or sum(each.options.keys() == entity.options.keys() for each in self._entities) < 2:
            return False
        return bool(self._parse.unexplained(self._parse.utterance.sentences[entity.start]))

    def _best(self, index: int) -> tuple[list[str], float]:
        """The slots that tie for the best score, as declared, and the confidence that their margin allows."""
        parse, entity = self._parse, self._entities[index]
        if entity.slot:
            return [entity.slot], HIGH
        cues, scores = self._cues[index], {}
        for slot in (slot for slot in parse.slots if slot in entity.options):
            features = _context_features(parse, entity, slot) | self._placement_features(index, slot)
            if slot in self._best_cued[index]:
                features["best_cue"] = 1
                is_filled = slot in parse.known
                features["cue_for_filled_slot"] = is_filled and _answers_another(parse, entity, slot)
            scores[slot] = cues.get(slot, 0) + score(features)

        best = max(scores.values())
        tied = [slot for slot in scores if best - scores[slot] < TIE]
        margin = min((best - scores[slot] for slot in scores if slot not in tied), default=CLEAR)
        return tied, HIGH if margin >= CLEAR else MEDIUM

    def _placement_features(self, index: int, slot: str) -> dict[str, float]:
        parse, entity, previous = self._parse, self._entities[index], self._placed.get(index - 1)
        wants_room = not (entity.negated or parse.slots[slot].type.many)
        return {
            "continues": previous is not None and _continues(parse, previous, entity, slot),
            "just_emptied": slot in self._emptied and slot not in self._filled,
            "just_filled": slot in self._filled and wants_room,
        }


def _best_cued(cues: Mapping[str, float]) -> list[str]:
    """The slots with a decisive cue that no other's beats."""
    best = max(cues.values(), default=0)
    return [slot for slot, strength in cues.items() if strength >= _DECISIVE and best - strength < TIE]


def _go_in_order(parse: ParseState, slots: Sequence[str], waiting: int) -> bool:
    """Whether tied slots take their values in the order declared, as those of "Leeds Derby" do."""
    types = [parse.slots[slot].type for slot in slots]
    if len(set(map(type, types))) > 1:
        return False
    one_each = waiting == len(slots)
    all_asked = all(slot in parse.context.asking for slot in slots)
    # Dates come in order, so the first is the one that people give first.
    first_date = isinstance(types[0], DateType) and parse.known.keys().isdisjoint(slots)
    return one_each or all_asked or first_date


# Features of the context


def _context_features(parse: ParseState, entity: Entity, slot: str) -> dict[str, float]:
    option, kind, context = entity.options[slot], parse.slots[slot].type, parse.context
    asked, own_value = parse.is_asked(slot), parse.holds(slot, entity)
    corrected = slot in parse.known and parse.first_correction < entity.start
    corrects_one_of_them = corrected and entity.options.keys() <= parse.known.keys()
    may_answer = any(map(parse.is_asked, entity.options)) and not (parse.repairs or entity.negated)
    return {
        "turns_down_own_value": entity.negated and own_value,
        "asked": asked,
        "out_of_range": option.value is None,
        "uninvited": bool(option.needs) and not (asked or corrects_one_of_them),
        "overwrites": may_answer and slot in parse.known and not (asked or own_value),
        "counts_a_noun": kind.counts and not parse.utterance.ends_phrase(entity.end),
        "read_back": slot in context.reading,
        "own_value": own_value and not context.reading,
        "corrected": corrected,
    }


def _answers_another(parse: ParseState, entity: Entity, slot: str) -> bool:
    """Whether the words also fit an asked slot of another type, with no sign that they correct this one."""
    asking, kind = parse.context.asking, type(parse.slots[slot].type)
    if slot in asking or parse.repairs:
        return False
    return any(type(parse.slots[other].type) is not kind for other in asking if other in entity.options)


def _continues(parse: ParseState, previous: Entity, entity: Entity, slot: str) -> bool:
    """Whether the entity repeats the one before, is an alternative to it, or takes it back."""
    if previous.slot != slot:
        return False
    utterance, value = parse.utterance, entity.options[slot].value
    if isinstance(value, str) and value == previous.option.value:
        return True
    if are_alternatives(parse, previous, entity):
        return True
    if parse.slots[slot].type.ordered and utterance.follows("conclusions", entity.start):  # "was 20, now 18"
        return True
    opens_range = previous.cued and utterance.follows("range_starts", previous.start)  # "between 5 and 7"
    # "from 3/6 - 5/6"
    spans_days = isinstance(parse.slots[slot].type, DateType) and previous.end == entity.start
    if opens_range and not spans_days and utterance.linked(previous.end, entity.start, "and"):
        return True
    return corrects(parse, previous, entity)


def are_alternatives(parse: ParseState, first: Entity, second: Entity) -> bool:
    """ "One or two", "one, maybe two"."""
    between = range(first.end, second.start)
    return parse.utterance.has("or", between) or parse.has_act(between[-1:], "doubts")


def corrects(parse: ParseState, earlier: Entity, later: Entity) -> bool:
    """Whether the user took the earlier value back in the same breath."""
    between = range(earlier.end, later.end)
    return parse.has_act(between, "corrections", "no", "changes") or parse.does(later.end, "corrections")


# Features of cues


def _cues_in_turn(parse: ParseState, entities: Sequence[Entity]) -> list[dict[str, float]]:
    """Each entity's cue scores. A word that counts one value is no cue for the next: "2 adults 1 child"."""
    spent: set[int] = set()
    scores = []
    for entity in entities:
        cues = _cue_scores(parse, entity, spent)
        scores.append(cues)
        for hit in parse.hits_from.get(entity.end, ()):
            is_best = cues.get(hit.cue.slot) == max(cues.values(), default=0)
            if is_best and hit.cue.kind != "before" and parse.utterance.joined(hit.start):
                spent.update(range(hit.start, hit.end))

    for index in range(1, len(entities)):
        pair = _named_in_order(parse, entities[index - 1], entities[index])
        for cues, slot in zip(scores[index - 1 : index + 1], pair, strict=False):
            cues[slot] = score({"named_in_order": 1})
    return scores


def _named_in_order(parse: ParseState, first: Entity, second: Entity) -> list[str]:
    if not parse.utterance.starts("respectively", parse.utterance.sentences[second.start][-1]):
        return []
    both = first.options.keys() & second.options.keys()
    hits = [hit for hit in parse.hits if hit.end <= first.start and hit.cue.slot in both]
    named = list(dict.fromkeys(run[0] for run in best_named(hits) if len(run) == 1))
    return named if len(named) == 2 else []


def _cue_scores(parse: ParseState, entity: Entity, spent: Collection[int] = ()) -> dict[str, float]:
    """For each of the entity's slots that has a cue near, the score of the strongest."""
    if parse.cued_slots.isdisjoint(entity.options):
        return {}
    found: dict[str, list[float]] = {}
    for hit, features in (*_cues_before(parse, entity, spent), *_cues_after(parse, entity)):
        strength = score({**features, "cue_words": hit.end - hit.start})
        found.setdefault(hit.cue.slot, []).append(max(strength, score({"faint_cue": 1})))
    return {slot: max(each) + score({"more_cues": len(each) - 1}) for slot, each in found.items()}


def _cues_before(
    parse: ParseState, entity: Entity, spent: Collection[int]
) -> Iterator[tuple[CueHit, Features]]:
    utterance = parse.utterance
    distance = {"words_between": 0, "clauses_between": 0}
    touching = True
    for position in utterance.before(entity.start, _REACH_BEFORE):
        if _competes(parse, position, entity):
            return
        if not utterance.joined(position + 1) and ":" not in utterance.gap_after(position):
            distance["clauses_between"] += 1
            touching = False

        if position not in spent and position not in parse.taken:
            for hit in parse.hits_to.get(position + 1, ()):
                if features := _before_features(parse, entity, hit, distance, touching=touching):
                    yield hit, features

        touching = touching and _is_filler(parse, position)
        distance["words_between"] += not utterance.small[position]


def _before_features(
    parse: ParseState, entity: Entity, hit: CueHit, distance: Features, *, touching: bool
) -> Features:
    """None at all, if the cue says nothing of this entity."""
    cue = hit.cue
    if cue.slot not in entity.options:
        return {}
    if parse.utterance.stems[entity.end : entity.end + len(cue.closing)] != cue.closing:
        return {}
    if cue.kind == "after":  # "seats: 3"
        return {"earlier_hint": 1, **distance}
    if hit.light:
        return {"cue_before": 1} if touching and not _only_links(parse, hit) else {}
    if touching:
        return {_TOUCHING_BEFORE[cue.kind]: 1} if cue.kind in _TOUCHING_BEFORE else {}
    if cue.kind == "hint":
        return {"earlier_hint": 1, **distance}
    # "Leave on Friday" is a date of leaving, but "leave for Leeds" is no place of leaving.
    if cue.kind == "before" and isinstance(parse.slots[cue.slot].type, ListType):
        return {"faint_cue": 1, **distance}
    if _is_subject(parse, hit, entity):
        return {"subject": 1}
    return {"earlier_cue": 1, **distance}


def _cues_after(parse: ParseState, entity: Entity) -> Iterator[tuple[CueHit, Features]]:
    utterance = parse.utterance
    stop = min(utterance.clauses[entity.end - 1].stop, entity.end + _REACH_AFTER)
    for between, position in enumerate(range(entity.end, stop)):
        if _competes(parse, position, entity) or utterance.starts("and", position):
            return
        for hit in parse.hits_from.get(position, ()):
            kind = hit.cue.kind
            if hit.cue.slot not in entity.options or (hit.light and kind != "after"):
                continue
            if not between and kind in _TOUCHING_AFTER:
                yield hit, {_TOUCHING_AFTER[kind]: 1}
            elif not _leads_on(parse, hit, entity):
                feature = "later_name" if kind in ("after", "name") else "later_hint"
                yield hit, {feature: 1, "words_between": between}


def _competes(parse: ParseState, position: int, entity: Entity) -> bool:
    """Whether another value for one of the same slots is here, which no cue reaches past."""
    other = parse.entity_at.get(position)
    return other is not None and other is not entity and not other.options.keys().isdisjoint(entity.options)


def _is_filler(parse: ParseState, position: int) -> bool:
    """A cue still touches its value across such a word: "to the bank", "to Ana's savings"."""
    utterance = parse.utterance
    determines = (
        not utterance.marks[position].keys().isdisjoint(("articles", "possessives", "approximations"))
    )
    return determines or parse.does(position, "only", "neutral") or utterance.names_owner(position)


def _is_subject(parse: ParseState, hit: CueHit, entity: Entity) -> bool:
    utterance = parse.utterance
    is_noun = utterance.follows("articles", hit.start) or utterance.follows("possessives", hit.start)
    same_clause = utterance.clauses[hit.start] == utterance.clauses[entity.start]
    return is_noun and same_clause and not utterance.has("and", range(hit.end, entity.start))


def _only_links(parse: ParseState, hit: CueHit) -> bool:
    """The "to" of "change it to Leeds" points to no slot."""
    if not parse.utterance.starts("change_links", hit.start):
        return False
    for position in parse.utterance.before(hit.start, _REACH_BEFORE):
        if parse.does(position, "changes"):
            return True
        value = parse.entity_at.get(position)
        if value and not value.negated:
            break
    return False


def _leads_on(parse: ParseState, hit: CueHit, entity: Entity) -> bool:
    """Whether a cue belongs to the next value, as the "rooms" of "2 big rooms for 5" does not."""
    if hit.cue.kind == "after" and parse.utterance.starts("durations", hit.end):
        return False
    return any(_competes(parse, at, entity) for at in range(hit.end, hit.end + 4))
