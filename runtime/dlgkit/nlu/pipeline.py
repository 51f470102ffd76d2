"""From a line of text to what it says.

1. `Line` finds what the language alone can tell: words, clauses, numbers and acts such as "no".
2. A finder for each type proposes mentions, and the longest wins each word.
3. `stance` drops what a question only mentions and marks what is negated; `owners` gives the rest to slots.
4. What is left of the line is read for indifference, a yes or no, and a command.
"""

from collections.abc import Collection, Sequence
from functools import cached_property

from dlgkit.nlu import implicit_values
from dlgkit.nlu.free_text import asked_text
from dlgkit.nlu.intents import command_in, winning_tasks
from dlgkit.nlu.named_slots import settle, slots_named
from dlgkit.nlu.negation import mark_negations, negation_before, without_asides
from dlgkit.nlu.offers import row_talk, take_row
from dlgkit.nlu.parse_state import HIGH, Entity, ParseState
from dlgkit.nlu.picker import pick
from dlgkit.nlu.slot_assignment import assign_owners
from dlgkit.nlu.slot_values import Findings, gather
from dlgkit.nlu.understanding import Command, DialogueContext, Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.vocabulary import Vocabulary
from dlgkit.nlu.yes_no import Verdict, verdict
from dlgkit_dsl import patterns
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import ANY, TextType, YesNoType

_ORDINARY_TEXT = (None, Command.GREETING, Command.THANKS, Command.MORE)
"""What is no command when the bot has asked for free text."""


class Pipeline:
    """Keeps nothing about a conversation, so one serves any number of them at once."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._spec)

    def read(self, text: str) -> Utterance:
        """For a caller with another use for the words, who then passes them to `understand`."""
        return self._vocabulary.read(text)

    @patterns.one_line()
    def understand(self, line: str | Utterance, context: DialogueContext) -> Understanding:
        utterance = self.read(line) if isinstance(line, str) else line
        asked = [self._spec.slots[name] for name in context.asking]
        if secret := next((slot for slot in asked if slot.secret), None):
            return self._secret(utterance, context, secret)
        if context.options and (picked := pick(utterance, context.options)) is not None:
            return Understanding(picked=picked)
        parse, entities, tasks = self._survey(utterance, context)
        if texts := [slot for slot in asked if isinstance(slot.type, TextType)]:
            return self._free_text(parse, entities, tasks, texts[0])
        return self._interpret(parse, entities, tasks)

    def _survey(
        self, utterance: Utterance, context: DialogueContext
    ) -> tuple[ParseState, list[Entity], tuple[str, ...]]:
        """The scene, its mentions with their owners, and the tasks that the line asks for."""
        vocabulary, spec = self._vocabulary, self._spec
        possible = spec.slots if context.slots is None else context.slots
        parse = vocabulary.parse(utterance, context, possible)
        entities = vocabulary.entities(parse)
        hits = winning_tasks(parse, list(vocabulary.triggers.find(utterance)), entities)
        denied = {at for start in parse.taken for at in range(start, utterance.clauses[start].stop)}
        tasks = tuple(dict.fromkeys(hit.task for hit in hits))
        own = {slot for task in tasks for slot in spec.slots_under(task)}
        if hits:
            won = parse.taken | {position for hit in hits for position in hit.positions}
            parse = vocabulary.parse(utterance, context, {*own, *(context.slots or ()), *context.asking})
            parse.taken |= won
            entities = _beside_tasks(vocabulary.entities(parse), [hit.positions for hit in hits], own, parse)
        entities = [each for each in entities if each.start not in denied]  # "don't send 50 to Bob"
        parse.taken |= denied
        parse.claim(entities)
        entities = without_asides(parse, entities, own.difference(context.slots or ()))
        mark_negations(parse, entities)
        assign_owners(parse, entities)
        vocabulary.extractors.revise(parse, entities)
        return parse, entities, tasks

    def _interpret(
        self, parse: ParseState, entities: Sequence[Entity], tasks: tuple[str, ...]
    ) -> Understanding:
        settling = parse.context.settling
        if settling and (picked := settle(parse, settling, entities)):
            unclear = dict(settling.options)
            rest = [each for each in entities if each.end - each.start < len(parse.utterance)]
            found = gather(parse, [each for each in rest if each.options.keys().isdisjoint(unclear)])
            found.fill(*picked)
            return found.understanding(tasks=tasks)
        talk = row_talk(parse, entities, self._vocabulary.times)
        found = gather(parse, [each for each in entities if not talk or each not in talk.beaten])
        if talk:
            take_row(parse, found, talk)
        implicit_values.take_unnamed_values(parse, found)
        said = verdict(parse, found)
        question = talk.question if talk else None
        named = () if question else slots_named(parse, found, said.answer)
        said = _for_the_question(parse, found, said, busy=bool(named or tasks))
        command = _command(parse, said, busy=bool(found or named or tasks or question))
        return found.understanding(
            answer=said.answer,
            hedged=said.hedged,
            command=command,
            tasks=tasks,
            named=named,
            question=question,
        )

    def _free_text(
        self, parse: ParseState, entities: Sequence[Entity], tasks: tuple[str, ...], slot: Slot
    ) -> Understanding:
        text, others = asked_text(parse, slot.name, entities)
        if not parse.utterance and (slot.cues or text == "?" or not text.isprintable()):
            return self._interpret(parse, entities, tasks)
        if parse.utterance and text == parse.utterance.text.strip():
            heard = self._interpret(parse, entities, tasks)
            if _is_no_text(parse, heard, slot):
                return heard
        found = gather(parse, others)
        if text:
            found.fill(slot.name, text)
        return found.understanding()

    def _secret(self, utterance: Utterance, context: DialogueContext, slot: Slot) -> Understanding:
        """Nothing is mended or guessed, and no word of the line goes anywhere else."""
        text = utterance.text
        parse = self._vocabulary.parse(utterance, DialogueContext(context.now, (slot.name,)), [slot.name])
        entities = [] if isinstance(slot.type, TextType) else self._vocabulary.entities(parse)
        command = None if entities or parse.unexplained(range(len(utterance))) else command_in(parse)
        if command not in _ORDINARY_TEXT:
            return Understanding(command=command)
        found = Findings()
        if isinstance(slot.type, YesNoType) and (answer := verdict(parse, found).answer) is not None:
            found.fill(slot.name, answer)
        elif isinstance(slot.type, TextType) and text.strip():
            found.fill(slot.name, text)
        elif len(entities) == 1 and not negation_before(parse, entities[0].start):
            option = entities[0].options[slot.name]
            if option.value is None:
                found.invalid.append(slot.name)
            elif option.confidence == HIGH:
                found.fill(slot.name, option.value)
        return found.understanding()


def _is_no_text(parse: ParseState, heard: Understanding, slot: Slot) -> bool:
    """Whether a line is clearly something else than the free text that was asked for."""
    utterance = parse.utterance
    if heard.question and utterance.is_question(0):
        return True
    if parse.unexplained(range(len(utterance))):
        return False
    answers = bool(parse.context.reading) and heard.answer is not None
    orders = heard.command not in _ORDINARY_TEXT or (bool(heard.tasks) and len(utterance) > 1)
    return answers or orders or bool(heard.named) or heard.values.get(slot.name) is ANY


def _beside_tasks(
    entities: Sequence[Entity], phrases: Sequence[Sequence[int]], own: Collection[str], parse: ParseState
) -> list[Entity]:
    """The values that no longer task phrase takes in, given to the task's own slots where they fit one."""
    sizes = {position: len(phrase) for phrase in phrases for position in phrase}
    kept = [each for each in entities if sizes.get(each.start, 0) <= each.end - each.start]
    for entity in kept:
        options = {slot: option for slot, option in entity.options.items() if slot in own}
        if options and not any(map(parse.expects, entity.options)):
            entity.options = options
    return kept


def _for_the_question(parse: ParseState, found: Findings, said: Verdict, *, busy: bool) -> Verdict:
    """A yes or no goes to the slot asked for, else to the bot's own question."""
    context = parse.context
    if said.answer is not None and not busy and implicit_values.take_yes_or_no(parse, found, said.answer):
        return Verdict(None)
    if (context.changing or context.settling) and not (found or busy) and parse.acts("nothing"):
        return Verdict(context.changing)
    return said if context.reading or context.yes_no or not (found or busy) else Verdict(None)


def _command(parse: ParseState, said: Verdict, *, busy: bool) -> Command | None:
    """Only cancelling and starting over count beside other business."""
    command = command_in(parse)
    if command in (Command.CANCEL, Command.RESTART):
        return command
    pleasantry = command in (Command.GREETING, Command.THANKS, Command.GOODBYE)
    answered = said.answer if command is Command.GOODBYE else said.answer is not None
    return None if busy or (pleasantry and answered) else command
