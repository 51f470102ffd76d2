"""What a line says to the devices, beside what the NLU found in the same utterance."""

from collections.abc import Sequence
from typing import Literal, Self

from attrs import evolve, frozen

from dlgkit.conversation.devices import DeviceState, devices_of
from dlgkit.conversation.state import Turn
from dlgkit.domain import Answer, Context
from dlgkit.domain.reading import Parse
from dlgkit.domain.reading.spans import NOUNS, Span, any_has
from dlgkit.nlg.acts import Asks
from dlgkit.nlu.understanding import Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.subtasks import Suggest
from dlgkit_dsl.model.types import NumberType

Correction = Literal["undo", "keep", "other", "none"]

_SAYS_MORE = ("name", "kind", "plural", "room", "part", "thing", "task", "value", "up", "down", "all")
_MAKES_A_REQUEST = ("room", "task", "value", "questions", "too")


@frozen
class DeviceUnderstanding:
    answers: Sequence[Answer] = ()
    """One for each request in the line."""
    parse: Parse | None = None
    says_more: bool = False
    """It speaks of a device, a room, a task or a value, so it is no bare answer or command."""
    correction: Correction | None = None
    """It says no more than "undo", "don't undo", "the other one" or "none of them"."""
    replaces: bool = False
    """Its request is meant in place of the latest deed: "no, the study lamp"."""
    here: str | None = None
    """The room that the user says they are in."""
    number: float | None = None
    """All that it says, in answer to a question for a role."""
    enters: str | None = None
    """The task that it starts, being a request made between tasks."""
    misheard: bool = False

    @property
    def meaning(self) -> object:
        """Equal for lines that ask the same of the devices, and None for one that asks nothing."""
        requests = [answer.suggestions[:1] or answer.problem for answer in self.answers]
        meaning = ([request for request in requests if request], self.correction, self.here)
        return meaning if any(meaning) else None

    @property
    def is_clear(self) -> bool:
        return bool(self.answers) and all(each.suggestions and not each.doubtful for each in self.answers)

    def in_doubt(self) -> Self:
        """The words may have been misheard, so nothing is done unasked."""
        return evolve(self, answers=[evolve(each, doubtful=True) for each in self.answers], misheard=True)


def understand(turn: Turn, utterance: Utterance | None, heard: Understanding) -> DeviceUnderstanding | None:
    """None if the devices are not listening. There is no utterance if the caller did the understanding."""
    domain, state = devices_of(turn)
    if state.here not in domain.inventory.rooms:  # It has been removed.
        state.here = None
    if state.line and state.parse is None:  # The conversation was resumed in the middle of a line.
        state.parse = domain.parse(turn.resources.nlu.read(state.line))

    in_frame = awaits_role(turn, state)
    is_listening = in_frame or turn.state.question.kind is Asks.REQUEST
    entrance = None if is_listening else _entrance(turn, heard)
    if not (is_listening or entrance):
        return None
    if utterance is None:
        return DeviceUnderstanding() if is_listening else None

    parse = domain.parse(utterance)
    said = _as_role(turn, parse) if in_frame else _as_request(turn, parse, heard)
    if is_listening:
        return said
    return evolve(said, enters=entrance) if said.answers and said.answers[0].suggestions else None


def awaits_role(turn: Turn, state: DeviceState) -> bool:
    """Whether the running task is the hidden frame of a role. Only those have a colon in their name."""
    task = turn.state.task
    return state.asked == "role" and task is not None and ":" in task.name


def _entrance(turn: Turn, heard: Understanding) -> str | None:
    """Between tasks, a request starts the task that begins with `suggest`, without its `on` phrase."""
    subtasks = turn.resources.spec.subtasks
    name = next((name for name in turn.resources.tasks if isinstance(subtasks[name].parts[0], Suggest)), None)
    wants_another = not heard.guessed and set(heard.tasks) - {name}
    return None if turn.state.task or wants_another else name


def _as_role(turn: Turn, parse: Parse) -> DeviceUnderstanding:
    """The frame reads plain values. Only the DKM knows units and levels: "2 minutes", "maximum"."""
    domain, state = devices_of(turn)
    role = state.role_wanted(domain)
    if _correction(parse) == "undo" and not any_has(parse.spans, "value"):
        return DeviceUnderstanding(correction="undo")
    if role and isinstance(role.type, NumberType):
        numbers = [span for span in parse.spans if span.has("number") and not span.has("articles")]
        if not numbers and any(act.among("no", "nothing") for act in parse.utterance.acts):
            return DeviceUnderstanding(correction="none")  # "No" is not zero.
        if len(parse.spans) == len(numbers) == 1:  # Only the DKM knows this device's own range.
            return DeviceUnderstanding(number=float(numbers[0].owners("number")[""]))
    context = Context(state.here, state.options[0].devices if state.options else ())
    return DeviceUnderstanding(domain.answer(parse, context, turn.state.user, turn.now), parse)


def _as_request(turn: Turn, parse: Parse, heard: Understanding) -> DeviceUnderstanding:
    domain, state = devices_of(turn)
    spans = parse.spans
    said = DeviceUnderstanding(
        parse=parse,
        says_more=any(
            span.has("name") or (span.has(*_SAYS_MORE) and not span.has("fillers")) for span in spans
        ),
        correction=_correction(parse),
        here=_speakers_room(spans),
    )
    responds = heard.command or heard.answer is not None or heard.picked is not None
    if said.here or (responds and not said.says_more):
        return said

    rest = _after_no(parse, is_answer=bool(state.asked) or state.is_fresh(turn.state.turns + 1))
    corrects = rest is not None or any_has(spans, "meant")
    replaces = corrects and state.is_fresh(turn.state.turns + 1)  # This turn is not counted yet.
    parse = rest or parse
    answers = domain.answer(parse, _context(state, replaces=replaces), turn.state.user, turn.now)
    return evolve(said, answers=answers, parse=parse, replaces=replaces)


def _correction(parse: Parse) -> Correction | None:
    undoing = [span for span in parse.spans if span.has("undo")]
    rest = [span for span in parse.spans if span not in undoing]
    if not all(span.senses and not span.has(*_MAKES_A_REQUEST) for span in rest):
        return None
    if any_has(undoing, "value") and any_has(rest, *NOUNS):
        return None  # "the freezer back to normal"
    if undoing:
        # "No, undo" answers the bot. "Don't undo" and "undo, no wait" do not.
        objects = any(span.has("negations", "later") and span.start > undoing[0].start for span in rest)
        return "keep" if objects or (undoing[0].negated and _is_negation(parse)) else "undo"
    if any_has(parse.spans, "other"):
        return "other"
    return "none" if any("nothing" in act.roles for act in parse.utterance.acts) else None


def _is_negation(parse: Parse) -> bool:
    return any(act.among("negations") for act in parse.utterance.acts)


def _speakers_room(spans: Sequence[Span]) -> str | None:
    match [span for span in spans if not span.has("fillers", "articles")]:
        case [speaker, place] if speaker.has("speaker"):
            return next(iter(place.owners("room")), None)
    return None


def _after_no(parse: Parse, *, is_answer: bool) -> Parse | None:
    """The rest of "no, the study lamp", whose "no" answers the bot and negates nothing."""
    no = parse.utterance.act_at.get(0)
    if not (no and "no" in no.roles and parse.spans and parse.spans[0].has("negations")):
        return None
    may_negate = "negations" in no.roles  # "never, please, unlock it"
    if may_negate and not is_answer:
        return None
    rest, plain = (_from(spans, no.end) for spans in (parse.spans, parse.plain))
    if not (rest and (rest[0].paused or rest[0].has("articles", "meant"))):
        return None
    return parse._replace(spans=rest, plain=plain, hedged=may_negate)


def _from(spans: Sequence[Span], start: int) -> list[Span]:
    rest = [span for span in spans if span.start >= start]
    if any_has(rest, "negations"):
        return rest
    return [evolve(span, negated=False) for span in rest]


def _context(state: DeviceState, *, replaces: bool) -> Context:
    """A line that only names a device means the task that was just asked about, or just done."""
    options = state.options if state.asked else state.done
    among = frozenset(device for option in options for device in option.devices)
    if state.asked and len({option.task for option in options}) > 1:  # The question was what to do.
        return Context(state.here, tuple(among), among=among, together=len(among) == len(options[0].devices))
    previous = options[0] if options else None
    offered = among if state.asked or replaces else None
    return Context(state.here, tuple(state.last), previous, offered, state.together)
