"""From an event to an `Understanding` that the tracker can rely on. Nothing after this reads text."""

import datetime as dt
import json
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import evolve

from dlgkit.conversation.errors import LineTooLong, UnknownSlot
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.secrets import MASK, Lookalike, masked_as_words
from dlgkit.conversation.speech import Speech
from dlgkit.conversation.state import State, Turn
from dlgkit.nlg.acts import AskChange, AskMeaning, Asks, Offer, Pick, Question, WhichTask
from dlgkit.nlu.meta_talk import MetaAct
from dlgkit.nlu.understanding import NOTHING, Command, DialogueContext, Draft, Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.types import Row, Value

Event = str | Speech | Understanding
"""A typed line, a spoken turn, or what the caller's own NLU made of either."""

MAX_LINE = 10_000
MAX_METADATA = 16_000
_STALLING = (Command.WAIT, Command.HELP, Command.REPEAT, Command.SKIP)
"""At a secret's question these leave the go-ahead standing, so an objection beside one outweighs it."""
_COURTESIES = (Command.WAIT, Command.THANKS, Command.GREETING)
"""These are not the point of a line such as "wait, go back"."""


def understand(turn: Turn, event: Event) -> Understanding:
    """What the line says to any devices is left on the turn, as its `request`."""
    resources = turn.resources
    if isinstance(event, Speech):
        return _understand_speech(turn, event)
    if isinstance(event, Understanding):
        utterance, heard = None, _vetted(turn, event)
    else:
        utterance, heard = _understand_line(turn, event)
    if resources.domain:
        from dlgkit.conversation.devices import hearing as devices

        turn.request = devices.understand(turn, utterance, heard)
    return heard


def _understand_speech(turn: Turn, speech: Speech) -> Understanding:
    from dlgkit.conversation import voting

    state = turn.state
    for text, _ in speech.alternatives:
        _require_short(text)
    turn.speech, state.spoken = speech, True
    turn.answered = state.question = state.question.for_the_ear()
    return voting.understand(turn, speech, context_of(turn.resources, state, turn.now), understand)


def _understand_line(turn: Turn, line: str) -> tuple[Utterance, Understanding]:
    resources, secrets = turn.resources, turn.resources.secrets
    context = context_of(resources, turn.state, turn.now)
    utterance = read(resources, line)
    heard = listen(resources, utterance, context)
    at_secret = turn.state.question.asking in secrets.slots
    turn.line = MASK if at_secret else line
    heard = _beside_meta_talk(turn, utterance, heard)
    if at_secret or not secrets.slots:
        return utterance, heard

    if stray := _stray_secret(turn, line, heard, context):
        turn.withheld = stray.slot
        utterance = read(resources, stray.cut_from(line))
        heard = listen(resources, utterance, context)
        # What was cut may have been a correction after all, so what is left is no plain yes.
        named = tuple(slot for slot in heard.named if slot not in secrets.slots)
        heard = evolve(heard, named=named, hedged=bool(heard.answer))
    notes = {
        slot: masked_as_words(value, turn.state.secrets)
        for slot, value in heard.values.items()
        if isinstance(value, str) and resources.spec.slots[slot].type.free_text
    }
    # A note that is in doubt would be said back, and saved, with the secret in it.
    doubts = [it for it in heard.ambiguities if masked_as_words(it.text, turn.state.secrets) == it.text]
    return utterance, evolve(heard, values={**heard.values, **notes}, ambiguities=tuple(doubts))


def _beside_meta_talk(turn: Turn, utterance: Utterance, heard: Understanding) -> Understanding:
    """Leaves any on the turn. Returns what else the line says."""
    task = turn.state.task
    if task is None or heard.order or not heard.values.keys() <= task.said.keys():
        return heard
    talk = turn.resources.meta_talk.read(utterance, dict.fromkeys((*task.at_work.slots, *task.slots)))
    wants_recap = talk is not None and talk.act is MetaAct.WANTS_RECAP
    if talk is None or (heard.values and not wants_recap):
        return heard
    turn.meta_talk = talk
    if wants_recap and (heard.values or heard.ambiguities or heard.named or heard.question or heard.doubtful):
        return NOTHING  # "Did I say Friday?" only resembles a new value, or another question.
    if talk.act is MetaAct.HAS_MISGIVINGS and isinstance(turn.state.question, AskChange):
        return NOTHING  # "Nothing, I don't want it" does not accept the values.
    resembles_a_task = talk.act is MetaAct.GOES_BACK and heard.guessed  # such as "money back"
    if resembles_a_task or (talk.slot and heard.tasks == (task.name,)):  # "Who am I paying?"
        heard = evolve(heard, tasks=(), guessed=False, doubtful=False)
    return evolve(heard, command=None) if heard.command in _COURTESIES and not talk.is_shrug else heard


def _stray_secret(turn: Turn, line: str, heard: Understanding, context: DialogueContext) -> Lookalike | None:
    """The stretch of the line that may be a secret, given out of turn. `secrets` has the rules."""
    resources, state = turn.resources, turn.state
    if state.after_secret and line.strip() in state.secrets:
        return Lookalike(next(iter(resources.secrets.slots)), line, 0, len(line))
    lookalikes = resources.secrets.lookalikes(line)
    if not lookalikes:
        return None
    if named := resources.secrets.beside_its_name(line, lookalikes):
        return named

    last = lookalikes[-1]
    rest = last.cut_from(line)
    # With no secrets known, another process took it.
    if state.after_secret and (last.text in state.secrets if state.secrets else not rest):
        return last
    if state.task and last.slot not in state.task.slots:
        return None
    if state.task is None:  # Its conversation may have expired at the secret's question.
        return None if rest else last
    if any(last.text in (str(value) for _, value in it.options) for it in heard.ambiguities):
        return last
    if not rest:
        is_an_answer = state.question.asking in (*heard.values, *heard.invalid)
        return None if is_an_answer else last
    if state.question.wants_yes_or_no:
        only_agrees = listen(resources, read(resources, rest), context) == Understanding(answer=True)
        return last if only_agrees else None
    return None


def read(resources: BotResources, line: str) -> Utterance:
    if not isinstance(line, str):
        raise TypeError(f"Expected text or an Understanding, not {type(line).__name__}.")
    _require_short(line)
    return resources.nlu.read(line)


def _require_short(line: str) -> None:
    if len(line) > MAX_LINE:
        raise LineTooLong(f"That line is over the limit of {MAX_LINE:,} characters.")


def listen(resources: BotResources, line: Utterance, context: DialogueContext) -> Understanding:
    heard = resources.nlu.understand(line, context)
    if resources.secrets.slots.keys().isdisjoint(context.asking):
        return heard
    if heard == NOTHING or (heard.invalid and "currencies" in line.roles):
        return _instead_of_secret(resources, line, context)
    objects = any(act.among("no", "objections") and not act.among("wait") for act in line.acts)
    return Understanding(answer=False) if objects and heard.command in _STALLING else heard


def context_of(resources: BotResources, state: State, now: dt.datetime) -> DialogueContext:
    question, task = state.question, state.task
    offer = question if isinstance(question, Offer) else None
    of_devices = question.kind is Asks.REQUEST
    choosing = tuple(question.options) if isinstance(question, WhichTask) else ()
    devices = question.start + len(question.options) if of_devices and isinstance(question, Pick) else 0
    return DialogueContext(
        now,
        asking=(question.asking,) if question.asking else (),
        reading={} if of_devices else question.reading,
        held=state.values | task.item.values if task and task.item else state.values,
        slots=frozenset((*task.slots, *task.at_work.slots)) if task else None,
        drafts={slot: _draft_for(task.draft(slot), slot, question) for slot in task.orders} if task else {},
        offered={offer.asking: offer.options} if offer and offer.asking else {},
        found=_rows_found(resources, state),
        discussed=offer.discussed if offer else None,
        yes_no=question.wants_yes_or_no,
        proposed=_wording_of(question) if question.kind is Asks.GO_AHEAD else "",
        retrying=state.after_secret and bool(state.statements),
        changing=isinstance(question, AskChange),
        settling=question.ambiguity if isinstance(question, AskMeaning) else None,
        options=len(choosing) or devices,
        task=task.name if task else None,
        just_guessed=task is not None and task.guessed_at == state.turns,
        choosing=choosing,
    )


def _wording_of(question: Question) -> str:
    return question.prompt.template.fixed_text if question.prompt else ""


def _draft_for(draft: Draft, slot: str, question: Question) -> Draft:
    from dlgkit.nlg.orders import WhichItem

    if isinstance(question, WhichItem) and question.slot == slot:
        return evolve(draft, choosing=question.edits[0].places, is_removing=question.edits[0].removes)
    return draft


def as_metadata(given: Mapping[str, Any] | None) -> dict[str, Any]:
    """A copy as plain JSON, so that it is the same before and after it is saved."""
    if not given:
        return {}
    text = json.dumps(dict(given), default=str)
    if len(text) > MAX_METADATA:
        raise LineTooLong(f"That metadata is over the limit of {MAX_METADATA:,} characters, as JSON.")
    metadata: dict[str, Any] = json.loads(text)
    return metadata


def require_slots(resources: BotResources, names: Iterable[str]) -> None:
    spec = resources.spec
    if strangers := [name for name in names if name not in spec.slots]:
        raise UnknownSlot(f"{spec.name} has no slot {strangers[0]}. Its slots are: {', '.join(spec.slots)}.")


def _instead_of_secret(resources: BotResources, line: Utterance, context: DialogueContext) -> Understanding:
    """The line may be a mistyped secret, so it gives no values. But "no wait, 60" is an objection."""
    heard = resources.nlu.understand(line, evolve(context, asking=(), yes_no=True))
    has_letters = any(map(str.isalpha, line.text))
    corrects = bool(heard.values) and (has_letters or "currencies" in line.roles)
    objects = heard.answer is False or heard.named or heard.rejected or corrects
    tasks = () if heard.doubtful else heard.tasks
    # Other talk may be an objection that was not understood, which `hedged` stands for.
    is_about_the_secret = "secret_names" in line.roles or any(map(str.isdigit, line.text))
    is_talk = has_letters and len(line) > 1 and not (is_about_the_secret or line.is_question(0))
    may_object = not (objects or tasks or heard.answer) and is_talk
    return Understanding(
        answer=False if objects else None,
        hedged=bool(may_object),
        tasks=tasks,
        guessed=bool(tasks) and heard.guessed,
    )


def _vetted(turn: Turn, heard: Understanding) -> Understanding:
    """Hold another recogniser's values to the rules that our own NLU follows."""
    resources, spec = turn.resources, turn.resources.spec
    require_slots(resources, [*heard.values, *heard.rejected, *heard.named, *heard.invalid])
    if strangers := [it for it in heard.tasks if it not in resources.tasks and it not in resources.answers]:
        tasks = ", ".join(resources.tasks)
        raise UnknownSlot(f"{spec.name} has no task {strangers[0]}. Its tasks are: {tasks}.")
    found = _rows_found(resources, turn.state)

    def acceptable(name: str, value: Value) -> bool:
        slot = spec.slots[name]
        if slot.type.table:
            return value in found.get(name, ())
        if slot.secret and name != turn.state.question.asking:
            return False
        return slot.accepts(value, turn.now.date())

    values = {name: value for name, value in heard.values.items() if acceptable(name, value)}
    refused = [name for name in heard.values if name not in values]
    then = tuple(_vetted(turn, later) for later in heard.then)
    rivals = {name: [it for it in heard.rivals.get(name, ()) if acceptable(name, it[0])] for name in values}
    rivals = {name: others for name, others in rivals.items() if others}
    return evolve(heard, values=values, rivals=rivals, invalid=(*heard.invalid, *refused), then=then)


def _rows_found(resources: BotResources, state: State) -> dict[str, list[Row]]:
    task = state.task
    if task is None or not task.searches:
        return {}
    types = {name: resources.spec.slots[name].type for name in task.slots}
    return {name: task.rows(kind.table) for name, kind in types.items() if kind.table}
