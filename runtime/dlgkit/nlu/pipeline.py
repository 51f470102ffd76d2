"""From an utterance to what it says.

1. `Utterance` finds what the language alone can tell: words, clauses, numbers and acts such as "no".
2. Each slot type's extractor proposes entities, and `extraction` gives each word to at most one.
3. `intents` finds the tasks asked for. Their slots join those that may be filled.
4. `negation` drops what is only mentioned, and marks what is turned down.
5. `slot_assignment` gives each entity its slot.
6. `neighbours` doubts or withholds each value that was read only in part.
7. `slot_values` gives each slot one value.
8. What is left is read for a row, for implicit values, for a yes or no, and for a command.

Before these, `orders` takes the words of any order, and they read what is left.
A secret that was asked for takes a short way of its own, so that no word of it reaches another slot.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from dlgkit.nlu.cues import Cues
from dlgkit.nlu.extraction import select_entities
from dlgkit.nlu.free_text import asked_text
from dlgkit.nlu.implicit_values import settle, slots_to_change, take_unnamed_values, take_yes_or_no
from dlgkit.nlu.intents import TaskHit, Triggers, command_in, winning_tasks
from dlgkit.nlu.lexicon import Lexicon, MarkList, Mender
from dlgkit.nlu.negation import mark_negations, negation_before, without_asides
from dlgkit.nlu.neighbours import Neighbours
from dlgkit.nlu.parse_state import HIGH, Entity, ParseState
from dlgkit.nlu.picker import pick
from dlgkit.nlu.secret_line import objection, only_presents
from dlgkit.nlu.slot_assignment import assign_slots
from dlgkit.nlu.slot_values import Findings, gather
from dlgkit.nlu.understanding import Ambiguity, Command, DialogueContext, Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.way_out import ORDINARY_TEXT, Leaving, WaysOut
from dlgkit.nlu.yes_no import Verdict, verdict
from dlgkit.slot_types import Extractors
from dlgkit.slot_types.rows import row_talk, take_row
from dlgkit.slot_types.times import TimeExtractor
from dlgkit_dsl import patterns
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import OrderType, RowType

if TYPE_CHECKING:  # A bot that takes no orders does not wait for their reader to load.
    from dlgkit.nlu.orders.reader import OrderReader

_HUSHED_WORDS = 3
_HESITATIONS: tuple[MarkList, ...] = ("thinking_aloud", "hesitations")


class _Survey(NamedTuple):
    """An utterance's entities, each with its slot, and the tasks that it asks for."""

    parse: ParseState
    entities: list[Entity]
    tasks: tuple[str, ...]


class _Vocabulary:
    """All the words that one bot knows: its language's, and its spec's."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._places = {name: place for place, name in enumerate(spec.slots)}
        self.lexicon = Lexicon(spec.language)
        self._cues = Cues(spec, self.lexicon)
        self.extractors = Extractors(spec, self.lexicon)
        self.neighbours = Neighbours(spec, self.lexicon)
        self.triggers = Triggers(spec, self.lexicon)
        self.orders = _order_readers(spec, self.lexicon)
        self._only_in_items = spec.slots_only_in_items()
        values = self.extractors.words.union(*(reader.words for reader in self.orders))
        self.mend = Mender(self.lexicon, self._cues.words | self.triggers.words, values)

    @cached_property
    def ways_out(self) -> WaysOut:
        return WaysOut(self._spec.language)

    @cached_property
    def times(self) -> TimeExtractor:
        """Rows are picked by their times, in a spec with no time slot too."""
        return TimeExtractor(self._spec, self.lexicon)

    def parse(self, utterance: Utterance, context: DialogueContext, names: Collection[str]) -> ParseState:
        """For the slots named and those asked for. A secret can be filled only when it is asked for."""
        every = self._spec.slots
        out_of_reach = self._only_in_items.difference(context.slots or ())
        public = (name for name in names if not (every[name].secret or name in out_of_reach))
        declared = sorted({*public, *context.asking}, key=self._places.__getitem__)
        hits = self._cues.find(utterance)
        parse = ParseState(utterance, context, {name: every[name] for name in declared}, hits)
        for hit in hits:  # "My PIN is 1234", out of turn, must not end up as an amount
            if every[hit.cue.slot].secret and hit.cue.slot not in parse.slots and not hit.light:
                parse.hushed.update(range(hit.end, hit.end + _HUSHED_WORDS))
        return parse

    def entities(self, parse: ParseState) -> list[Entity]:
        return select_entities(parse, self.extractors.find(parse))


def _order_readers(spec: Spec, lexicon: Lexicon) -> list["OrderReader"]:
    orders = [slot for slot in spec.slots.values() if isinstance(slot.type, OrderType)]
    if not orders:
        return []
    from dlgkit.nlu.orders.reader import OrderReader

    return [OrderReader(spec, slot, lexicon) for slot in orders]


class Pipeline:
    """Keeps nothing about a conversation, so one serves any number of them at once."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    @cached_property
    def _vocabulary(self) -> _Vocabulary:
        return _Vocabulary(self._spec)

    def read(self, text: str) -> Utterance:
        """For a caller with another use for the words, who then passes them to `understand`."""
        return Utterance(text, self._vocabulary.lexicon, self._vocabulary.mend)

    @patterns.one_line()
    def understand(self, line: str | Utterance, context: DialogueContext) -> Understanding:
        utterance = self.read(line) if isinstance(line, str) else line
        asked = [self._spec.slots[name] for name in context.asking]
        if secret := next((slot for slot in asked if slot.secret), None):
            return self._secret(utterance, context, secret)
        if context.options and (picked := pick(utterance, context.options)) is not None:
            return Understanding(picked=picked)
        for reader in sorted(self._vocabulary.orders, key=lambda it: it.slot not in context.asking):
            if heard := reader.understand(utterance, context, self._but_for_orders):
                return heard
        return self._but_for_orders(utterance, context)

    def _but_for_orders(self, line: str | Utterance, context: DialogueContext) -> Understanding:
        utterance = self.read(line) if isinstance(line, str) else line
        asked = [self._spec.slots[name] for name in context.asking]
        for reader in self._vocabulary.orders:
            context = reader.hidden_from(context)
        survey = self._survey(utterance, context)
        if text_slot := next((slot for slot in asked if slot.type.free_text), None):
            return self._free_text(survey, text_slot)
        heard = self._interpret(survey)
        doubt = context.settling
        if doubt and len(doubt.options) == 1 and self._spec.slots[doubt.options[0][0]].type.free_text:
            return self._settled_text(heard, doubt, context)
        return heard

    def _settled_text(
        self, heard: Understanding, doubt: Ambiguity, context: DialogueContext
    ) -> Understanding:
        """The bot asked if a line was the text. If not, it means what it would have meant elsewhere."""
        if heard.answer and not heard.hedged:
            return Understanding({**dict(doubt.options), **heard.values})
        if heard == Understanding(answer=False):
            meant = self.understand(doubt.text, evolve(context, settling=None, yes_no=False))
            return meant if meant.tasks or meant.command else heard
        return heard

    def _survey(self, utterance: Utterance, context: DialogueContext) -> _Survey:
        vocabulary, spec = self._vocabulary, self._spec
        parse = vocabulary.parse(utterance, context, spec.slots if context.slots is None else context.slots)
        entities = vocabulary.entities(parse)

        hits = winning_tasks(parse, list(vocabulary.triggers.find(utterance)), entities)
        # A negated phrase takes the rest of its clause with it: "don't send 50 to Bob".
        denied = {at for start in parse.taken for at in range(start, utterance.clauses[start].stop)}
        tasks = tuple(dict.fromkeys(hit.task for hit in hits))
        their_slots = {slot for task in tasks for slot in spec.slots_under(task)}
        if hits:  # other slots may now be filled, so read it again
            parse = vocabulary.parse(utterance, context, their_slots.union(context.slots or ()))
            parse.taken.update(denied, *(hit.positions for hit in hits))
            entities = _beside_tasks(parse, vocabulary.entities(parse), hits, their_slots)
        entities = [entity for entity in entities if entity.start not in denied]
        parse.taken |= denied
        if not entities:
            return _Survey(parse, entities, tasks)
        parse.claim(entities)

        entities = without_asides(parse, entities, their_slots.difference(context.slots or ()))
        for stage in (mark_negations, assign_slots, vocabulary.extractors.revise):
            entities = stage(parse, entities)
            parse.claim(entities)
        entities = vocabulary.neighbours.account_for(parse, entities)
        parse.claim(entities)
        return _Survey(parse, entities, tasks)

    def _interpret(self, survey: _Survey) -> Understanding:
        parse, entities, tasks = survey
        if settled := _settled(parse, entities):
            return settled.understanding(tasks=tasks)

        talk = row_talk(parse, entities, self._vocabulary.times) if parse.slots_of(RowType) else None
        found = gather(parse, [each for each in entities if not talk or each not in talk.beaten])
        if talk:
            take_row(parse, found, talk)
        take_unnamed_values(parse, found)

        said = verdict(parse, found)
        question = talk.question if talk else None
        named = () if question else slots_to_change(parse, found, said.answer)
        said = _for_the_question(parse, found, said, busy=bool(named or tasks))
        command = _command(parse, said, busy=any((found, named, tasks, question)))
        return found.understanding(
            answer=said.answer,
            hedged=said.hedged,
            command=command,
            tasks=tasks,
            named=named,
            question=question,
        )

    def _free_text(self, survey: _Survey, slot: Slot) -> Understanding:
        parse, utterance = survey.parse, survey.parse.utterance
        text, others = asked_text(parse, slot.name, survey.entities)
        if not utterance:  # signs alone can be a note, but no name
            if slot.cues or text == "?" or not text.isprintable():
                return self._interpret(survey)
        elif text == utterance.text.strip():
            heard = self._interpret(survey)
            telling = utterance.unexplained(utterance.span)
            share = sum(at in parse.taken for at in telling) / len(telling) if telling else 1.0
            match self._vocabulary.ways_out.taken(parse, slot, heard, share):
                case Leaving.YES:
                    return heard
                case Leaving.PERHAPS:
                    return Understanding(ambiguities=(Ambiguity(text, ((slot.name, text),)),))

        found = gather(parse, others)
        if text:
            found.fill(slot.name, text)
        return found.understanding()

    def _secret(self, utterance: Utterance, context: DialogueContext, slot: Slot) -> Understanding:
        """Nothing is guessed, no word of the utterance goes anywhere else, and an objection outweighs it."""
        parse = self._vocabulary.parse(utterance, DialogueContext(context.now, (slot.name,)), ())
        entities = [] if slot.type.free_text else self._vocabulary.entities(parse)
        if not (entities or parse.unexplained(utterance.span)):
            command = Command.WAIT if _only_hesitates(utterance) else command_in(parse)
            if command not in ORDINARY_TEXT:
                return Understanding(command=command)

        if not slot.type.yes_no and (objected := objection(parse, slot, entities)):
            return objected

        found = Findings()
        if slot.type.yes_no and (answer := verdict(parse, found).answer) is not None:
            found.fill(slot.name, answer)
        elif slot.type.free_text and utterance.text.strip():
            found.fill(slot.name, utterance.text)
        elif len(entities) == 1 and not negation_before(parse, entities[0].start):
            parse.claim(entities)
            (entity,) = self._vocabulary.neighbours.account_for(parse, entities)
            option = entity.option
            if option.value is None or entity.unread:
                found.invalid.append(slot.name)
            elif option.confidence == HIGH and only_presents(parse, entity):
                found.fill(slot.name, option.value)
        return found.understanding()


def _beside_tasks(
    parse: ParseState, entities: Sequence[Entity], hits: Sequence[TaskHit], their_slots: Collection[str]
) -> list[Entity]:
    """The values that no longer task phrase takes in, given to the tasks' own slots where they fit one."""
    phrase_sizes = {position: len(hit.positions) for hit in hits for position in hit.positions}
    kept = []
    for entity in entities:
        if phrase_sizes.get(entity.start, 0) > len(entity.span):
            continue
        theirs = {slot: option for slot, option in entity.options.items() if slot in their_slots}
        expected = any(map(parse.expects, entity.options))
        kept.append(evolve(entity, options=theirs) if theirs and not expected else entity)
    return kept


def _settled(parse: ParseState, entities: Sequence[Entity]) -> Findings | None:
    """The option picked of those that the bot asked about, with any values for other slots."""
    ambiguity = parse.context.settling
    picked = settle(parse, ambiguity, entities) if ambiguity else None
    if not (ambiguity and picked):
        return None
    unclear = {slot for slot, _ in ambiguity.options}
    beside = (each for each in entities if len(each.span) < len(parse.utterance))
    found = gather(parse, [each for each in beside if unclear.isdisjoint(each.options)])
    found.fill(*picked)
    return found


def _for_the_question(parse: ParseState, found: Findings, said: Verdict, *, busy: bool) -> Verdict:
    """A yes or no goes to the slot asked for, else to the bot's own question."""
    context = parse.context
    if said.answer is not None and not busy and take_yes_or_no(parse, found, said.answer):
        return Verdict(None)
    if found or busy:  # beside other business, it counts only if the bot asked for one
        return said if context.reading or context.yes_no else Verdict(None)
    if parse.acts("nothing"):
        if context.changing:  # "What shall I change?" "Nothing."
            return Verdict(True)
        if context.settling:  # "Leeds or Derby?" "Neither."
            return Verdict(False)
    return said


def _command(parse: ParseState, said: Verdict, *, busy: bool) -> Command | None:
    """Only cancelling and starting over count beside other business."""
    command = command_in(parse)
    if command in (Command.CANCEL, Command.RESTART):
        return command
    if busy:
        return None
    if command is None and said.answer is None and _only_hesitates(parse.utterance):
        return Command.WAIT
    if command is Command.GOODBYE and said.answer:
        return None
    if command in (Command.GREETING, Command.THANKS) and said.answer is not None:
        return None
    return command


def _only_hesitates(utterance: Utterance) -> bool:
    position = 0
    while (end := max(utterance.past(role, position) for role in _HESITATIONS)) > position:
        position = end
    return 0 < position == len(utterance) and "?" not in utterance.text
