"""Give each span of a request its part in it.

A span becomes an action (what to do, or how much), a target (to what), an exclusion, or is left
unknown. Only function words are dropped, so later stages can tell how much of a request they explain.
Nothing here looks at a device: the same words give the same clause in any home with the same names.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import Factory, define, evolve

from dlgkit.domain.effects import SHARES
from dlgkit.domain.reading.spans import DEEDS, EDGE, NOUNS, TARGETS, Span, any_has, begins_an_order
from dlgkit.domain.reading.vocabulary import SCALES
from dlgkit_dsl.domain.model import Scale, Setting

ORDERS = frozenset({"task", "also", "verbs", "up", "down"})
"""The senses of words that tell the bot to do something."""
_ACTIONS = (*DEEDS, "state", "hint")
_PREPOSITIONS = frozenset({"to", "at", "by", "in"})
_AFTER_A_NOUN = (*DEEDS, "state", "verbs", "is", "in", "questions", "number")
_HOURS = range(1, 13)


class Amount(NamedTuple):
    number: float
    units: Mapping[str, Setting]
    """For each role that has this unit, how many of its own one counts."""
    scale: Scale | None = None
    """The degrees that it was said in."""

    @property
    def is_bare(self) -> bool:
        return not (self.units or self.scale)


class Action(NamedTuple):
    span: Span
    prepositions: frozenset[str]
    optional: bool = False
    """Its words have an idle sense too, so a task need not account for them."""
    amount: Amount | None = None


@define
class Clause:
    actions: list[Action] = Factory(list)
    targets: list[Span] = Factory(list)
    excluded: list[list[Span]] = Factory(list)
    """One list for each thing that is excepted: "the hall lamp", and then "the porch"."""
    marks: set[str] = Factory(set)
    """Every sense of its spans that was not set aside, and these:

    foreign     a word for something other than devices: "remind"
    shared      a word that may be for either: "play"
    told        it says what somebody does: "I will close it"
    some_room   a word that fits several rooms: "bedroom"
    mended      a typo was put right
    landmark    a room or a device is named only as a landmark: "the light next to the garage"
    report      it may tell what a device did: "the heater shut off"
    timed       an amount may be a duration: "for half an hour"
    stray_unit  a unit that measures nothing: "on the hour"
    """
    unknown: list[Span] = Factory(list)
    stranger: list[Span] = Factory(list)
    """Unknown words that stand where a room's or a device's name would."""
    idle: list[Span] = Factory(list)
    """Known words that play no part in it, and are no mere courtesy: "or", "might", "again"."""
    question: bool = False
    negated: bool = False

    @property
    def has_noun(self) -> bool:
        return not NOUNS.isdisjoint(self.marks)

    @property
    def words(self) -> set[str]:
        """Those that say which devices."""
        return {word for span in self.targets for word in span.word.split()}

    @property
    def bare_numbers(self) -> list[Action]:
        return [action for action in self.actions if action.amount and action.amount.is_bare]

    def owners(self, sense: str) -> list[str]:
        return [owner for action in self.actions for owner in action.span.senses.get(sense, ())]


def read_clause(spans: Sequence[Span], *, head_first: bool, asked: bool) -> Clause:
    """`head_first` is for languages whose adjectives follow the noun, and `asked` for a question mark."""
    clause, padded = Clause(), [EDGE, *spans, EDGE]
    for at in range(1, len(spans) + 1):
        _add(clause, padded, at, head_first=head_first)
    if any(span.mended and not span.has("fillers", "articles") for span in spans):
        clause.marks.add("mended")
    if _names_a_landmark(spans, head_first=head_first):
        clause.marks.add("landmark")
    if _may_be_a_report(clause, spans):
        clause.marks.add("report")
    _settle_reason(clause, spans)
    _settle_exceptions(clause, spans)
    if not _settle_remark(clause, spans):
        _settle_question(clause, spans, asked=asked)
    if clause.marks & {"all", "everywhere"} or (clause.question and "articles" not in clause.marks):
        clause.targets = list(map(_as_a_kind, clause.targets))
    if _is_complaint(spans):
        clause.question = True
        clause.actions = [it for it in clause.actions if it.span.has("task", "value") and not it.optional][:1]
    if asked and not spans[0].has("courtesies"):  # "Unlock the door?" may be an echo.
        clause.idle.append(spans[-1])
    return clause


# Giving one span its part


def _add(clause: Clause, spans: Sequence[Span], at: int, *, head_first: bool) -> None:
    before, span, after = spans[at - 1 : at + 2]
    if _is_idle(spans, at):
        clause.idle.append(span)
    is_a_target = span.has(*TARGETS) and not (_is_verb(span, after) or _is_setting(spans, at))
    is_an_excepted_place = span.has("here") and "except" in clause.marks
    if not span.senses:
        is_name = _stands_for_a_name(spans, at, head_first=head_first)
        (clause.stranger if is_name else clause.unknown).append(span)
    elif _names_a_stranger(spans, at, head_first=head_first):
        clause.stranger.append(span)
    elif is_a_target or is_an_excepted_place:
        _add_target(clause, spans, at)
    elif _qualifies_the_deed(spans, at):
        clause.unknown.append(span)
    elif span.has("number", "value", "level") and before.has("from"):
        return  # "from red to blue"
    elif span.has("number"):
        _add_number(clause, spans, at)
    elif not _is_measure(before, span):
        _add_other(clause, spans, at)


def _add_target(clause: Clause, spans: Sequence[Span], at: int) -> None:
    span = spans[at]
    if span.has("room") and _before(spans, at).has("in"):
        as_a_room = {sense: span.senses[sense] for sense in ("room", "nickname") if span.has(sense)}
        span = evolve(span, senses=as_a_room)
    if "except" in clause.marks:
        since_the_last = list(itertools.takewhile(lambda it: not it.has(*TARGETS), reversed(spans[:at])))
        is_another = any(other.has("and", "or") or other.paused for other in (*since_the_last, span))
        if is_another or not clause.excluded:
            clause.excluded.append([])
        clause.excluded[-1].append(span)
    else:
        clause.targets.append(span)
        clause.marks.update(sense for sense in span.senses if sense in TARGETS)
        if span.has("unrelated") and not span.has("name"):
            clause.marks.add("shared")
        if len(span.owners("room")) > 1:
            clause.marks.add("some_room")
        clause.negated |= span.negated


def _add_number(clause: Clause, spans: Sequence[Span], at: int) -> None:
    span, after, prepositions = spans[at], spans[at + 1], _prepositions(spans, at)
    units = after.senses.get("unit", {})
    scale = next((scale for sense, scale in SCALES.items() if after.has(sense)), None)
    if span.has("fillers", "articles") and not (units or scale or prepositions & {"to", "by"}):
        if spans[at - 1].has("task", "verbs") and after.has("in") and not after.has(*DEEDS):
            clause.unknown.append(span)  # "close one of the blinds"
        return  # Otherwise "one" is a pronoun or an article.
    if after.has("plural") or not (after.senses or prepositions):  # "two lamps", "two sugars"
        clause.unknown.append(span)
    else:
        if units and any_has(spans[max(0, at - 2) : at], "for"):
            clause.marks.add("timed")
        amount = Amount(float(span.senses["number"][""]), units, scale)
        clause.actions.append(Action(span, prepositions, amount=amount))


def _add_other(clause: Clause, spans: Sequence[Span], at: int) -> None:
    span, after = spans[at], spans[at + 1]
    if span.has("task") and not span.has("value", "state") and _follows_copula(spans, at):
        clause.unknown.append(span)  # "It is dim" asks for no dimming.
        return
    clause.marks.update(sense for sense in span.senses if sense not in TARGETS)
    if span.has("unrelated") and span.has(*_ACTIONS):  # "play" or "volume", which need not be for a device
        clause.marks.add("shared")
    elif span.has("unrelated"):
        clause.marks.add("foreign")
    if span.senses.keys() == {"unit"}:
        clause.marks.add("stray_unit")
    before_verb = after.has("task", "also", "verbs") and not (after.paused or after.has("fillers"))
    if span.opening and span.has("subjects") and before_verb:
        clause.marks.add("told")  # "I will close it"
    if span.has(*_ACTIONS):
        locative = span.has("in") and (after.has("articles", "number", *TARGETS) or not after.senses)
        idle = span.has("fillers", "verbs", "to", "it", "is") or not span.has(*DEEDS, "state")
        optional = idle or (locative and _says_more(spans, span))
        clause.actions.append(Action(span, _prepositions(spans, at), optional))
        clause.negated |= span.negated and not optional
    elif span.has("verbs"):
        clause.negated |= span.negated


# Reading the clause as a whole


def _settle_reason(clause: Clause, spans: Sequence[Span]) -> None:
    """One unknown word in a reason does not bear on the order: "it's raining, close the window"."""
    pause = next((at for at, span in enumerate(spans) if at and span.paused), 0)
    reason, rest = spans[:pause], spans[pause:]
    if not (len(clause.unknown) == 1 and clause.unknown[0] in reason) or "questions" in clause.marks:
        return
    copula = reason[1] if len(reason) > 1 and reason[0].has("it") else reason[0]
    if copula.has("is") and any(map(begins_an_order, rest)):
        clause.idle.append(clause.unknown.pop())


def _settle_exceptions(clause: Clause, spans: Sequence[Span]) -> None:
    """Once a deed is named, what follows "except" is not for the others: "except the fan at 20%"."""
    start = next((span.start for span in spans if span.has("except")), None)
    if start is None or not any(it.span.start < start and _is_deed(it) for it in clause.actions):
        return
    late = [action for action in clause.actions if action.span.start > start]
    clause.actions = [action for action in clause.actions if action not in late]
    clause.unknown += [action.span for action in late if not (action.optional or _is_yes_or_no(action))]


def _settle_question(clause: Clause, spans: Sequence[Span], *, asked: bool) -> None:
    """Where no word asks, "the fan is on" and "fan on?" still do; "it is on, turn it off" does not."""
    marks, actions = clause.marks, clause.actions
    copula = next((at for at, span in enumerate(spans) if span.has("is")), len(spans))
    stated = any_has(itertools.takewhile(lambda span: not span.paused, spans[copula + 1 :]), "value")
    values = [action for action in actions if action.span.has("value")]
    required = [action.span for action in actions if not action.optional]
    orders = "verbs" in marks or any(span.has(*DEEDS) and not span.has("value") for span in required)
    opens_with_value = any(action.span.opening for action in values)
    describes = stated or ("is" in marks and not values) or (asked and not opens_with_value)
    about_state = bool(values) or ("state" in marks and len(actions) == 1)
    clause.question = "questions" in marks or (describes and about_state and not orders)

    explains_an_order = stated and orders and not clause.question and len(actions) > 1
    if explains_an_order and values and not values[0].span.opening:
        actions.remove(values[0])


def _settle_remark(clause: Clause, spans: Sequence[Span]) -> bool:
    """Whether an order follows a remark, whose own deeds are then set aside."""
    orders = [span for span in spans if begins_an_order(span)]
    if not (orders and clause.targets and clause.marks & {"questions", "subjects"}):
        return False
    if "it" in clause.marks:  # "I left the door open, can you close it?"
        remark_end = clause.targets[-1].end
        verb = next((span for span in orders if span.start >= remark_end), None)
        if verb is None or any(remark_end <= span.start < verb.start for span in clause.idle):
            return False
        clause.marks.discard("subjects")
    else:  # "We're off to bed, turn off the lights"
        verb = next((span for span in orders if span.paused and span is not spans[0]), None)
        if verb is None or clause.targets[0].start < verb.start:
            return False
        clause.marks.add("hedges")
    clause.actions = [action for action in clause.actions if action.span.start >= verb.start]
    return True


def _names_a_landmark(spans: Sequence[Span], *, head_first: bool) -> bool:
    """A mere word of the device's own name is none: "the lights over the island" are the Island Lights."""
    start = next((at for at, span in enumerate(spans) if span.has("beside")), len(spans))
    phrase = itertools.takewhile(lambda span: span.has(*TARGETS, "articles", "in"), spans[start:])
    nouns = [span for span in phrase if span.has(*TARGETS)]
    return bool(nouns) and nouns[0 if head_first else -1].has("room", "name", "kind", "plural")


def _may_be_a_report(clause: Clause, spans: Sequence[Span]) -> bool:
    """ "The door closed" has a subject and a verb. "Door closed", "the lamp off" and "…, please" ask."""
    first = next((span for span in spans if span.has("articles") or not span.has("fillers")), EDGE)
    if not first.has("articles") or clause.marks & {"verbs", "wishes", "courtesies"}:
        return False
    for action in clause.actions:
        is_on_or_off = "on" in action.span.owners("value") and " " not in action.span.word
        if _is_deed(action) and not (is_on_or_off or action.span.opening):
            return True
    return False


def _is_complaint(spans: Sequence[Span]) -> bool:
    """ "The door won't unlock" tells of a device, where "don't unlock the door" tells the bot."""
    subject = list(itertools.takewhile(lambda span: not span.has("negations"), spans))
    if len(subject) == len(spans) or not any_has(subject, *NOUNS):
        return False
    is_plain = all(span.has(*TARGETS, "articles", "in", "is") for span in subject)
    orders = len(subject) > 1 and _is_verb(subject[0], subject[1])
    return is_plain and not orders and not any(span.paused for span in spans[1 : len(subject) + 1])


def _as_a_kind(span: Span) -> Span:
    """In "every light" and "any light", it does not matter that some device is called just "Light"."""
    if not span.has("kind", "plural"):
        return span
    return evolve(span, senses={sense: owners for sense, owners in span.senses.items() if sense != "name"})


def _is_deed(action: Action) -> bool:
    return not action.optional and (action.span.has("task") or _is_yes_or_no(action))


def _is_yes_or_no(action: Action) -> bool:
    return any(isinstance(value, bool) for value in action.span.owners("value").values())


# What a span is, given its neighbours


def _is_measure(number: Span, unit: Span) -> bool:
    return number.has("number") and unit.has("unit", *SCALES)


def _is_idle(spans: Sequence[Span], at: int) -> bool:
    span, after = spans[at], spans[at + 1]
    if _is_measure(spans[at - 1], span) or _is_measure(span, after):
        return False
    if span.has("owners"):  # "Her door" may be none of ours.
        return True
    if span.has("courtesies", "epithets", "from", "too", "meant", "degrees", *TARGETS):
        return False
    if span.has("up", "down") and spans[at - 1].has("number") and spans[at - 2].has("to"):
        return True  # "to 20 less"
    if span.has("articles", "and", *_PREPOSITIONS) and not span.has(*DEEDS):
        return after is EDGE  # The line was cut short.
    if span.has("verbs"):
        return not span.opening
    if span.has("it"):
        return not spans[at - 1].has("verbs", "task", "up", "down")
    if span.has("fillers"):
        return not (after.has("number") or span.has("state", "also"))
    return not span.has(*_ACTIONS, "number")


def _names_a_stranger(spans: Sequence[Span], at: int, *, head_first: bool) -> bool:
    """A place that the home lacks, or a stray word between an article and its noun: "the back door"."""
    span, after = spans[at], spans[at + 1]
    if span.has(*TARGETS):
        return False
    if span.has("places") and not span.has("fillers"):
        return True
    qualifies = not head_first and after.has(*TARGETS) and not after.paused
    is_stray = span.senses.keys() <= {"fillers", "unit", "too"} and spans[at - 1].has("articles")
    return qualifies and (is_stray or span.has("places"))


def _qualifies_the_deed(spans: Sequence[Span], at: int) -> bool:
    """As in "half the lights", "on from 6 to 9" and "keep it from turning on"."""
    before, span, after = spans[at - 1 : at + 2]
    if span.has(*SHARES) and not before.has(*_PREPOSITIONS - {"in"}):
        rest = itertools.takewhile(lambda it: it.has(*TARGETS, "articles", "in"), spans[at + 1 :])
        return any_has(rest, "plural")
    if span.has("number"):
        return before.has("from") and span.owners("number")[""] in _HOURS and not _is_measure(span, after)
    is_preposition = span.has("in") and not span.has(*DEEDS, "to", "fillers") and not before.has("fillers")
    is_verb = after.has("task") and not after.has("value", "state", *TARGETS)
    return is_preposition and is_verb and not after.paused


def _is_setting(spans: Sequence[Span], at: int) -> bool:
    """The "heat" of "set it to heat" is a mode, and no heater."""
    return spans[at].has("value") and spans[at - 1].has("to", "state") and not spans[at - 1].has("articles")


def _says_more(spans: Sequence[Span], locative: Span) -> bool:
    return any(span.has(*DEEDS, "number", "state") and span is not locative for span in spans)


def _is_verb(span: Span, after: Span) -> bool:
    """For words such as "lock" and "switch": "lock the door", but "light off"."""
    is_subject = after.has(*_AFTER_A_NOUN) and not after.has("articles", "fillers", *NOUNS)
    return span.opening and span.has("task", "verbs") and not is_subject


def _stands_for_a_name(spans: Sequence[Span], at: int, *, head_first: bool) -> bool:
    """An unknown word is a name after "in the", and beside a noun: "in the attic", "the attic lamp"."""
    before = _before(spans, at)
    has_article = before is not spans[at - 1]
    if before.has("in", "and", "except") and (has_article or not before.has(*DEEDS)):
        return True

    step = -1 if head_first else 1
    while spans[at + step].has("qualities") or not spans[at + step].senses:
        at += step
    head = spans[at + step]
    is_verb = head.opening and head.has("verbs", "task")
    is_noun = head.has(*NOUNS, "room", "state", "here") and not (is_verb or head.has("fillers"))
    return is_noun and not spans[max(at, at + step)].paused


def _before(spans: Sequence[Span], at: int) -> Span:
    """The span before, past any article that is no preposition too."""
    at -= 1
    while spans[at].has("articles") and not spans[at].has(*_PREPOSITIONS):
        at -= 1
    return spans[at]


def _prepositions(spans: Sequence[Span], at: int) -> frozenset[str]:
    before = _before(spans, at)
    return _PREPOSITIONS.intersection(before.senses) - ({"in"} if before.has(*DEEDS) else set())


def _follows_copula(spans: Sequence[Span], at: int) -> bool:
    while not spans[at].paused and spans[at - 1].has("fillers", "articles") and not spans[at - 1].has("is"):
        at -= 1
    return spans[at - 1].has("is") and not spans[at].paused
