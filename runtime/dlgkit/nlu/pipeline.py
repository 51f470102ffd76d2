"""From an utterance to what it says.

1. `Utterance` finds what the language alone can tell: words, clauses, numbers and acts such as "no".
2. Each slot type's extractor proposes entities, and `extraction` gives each word to at most one.
3. `meaning` finds the task or question asked for. Its slots join those that may be filled.
4. `negation` drops what is only mentioned, and marks what is turned down.
5. `slot_assignment` gives each entity its slot.
6. `remarks` doubts each value that is only told of, and `neighbours` each that was read only in part.
7. `slot_values` gives each slot one value.
8. What is left is read for a row, for implicit values, for a yes or no, and for a command.

Before these, `orders` takes the words of any order, and they read what is left.
A secret that was asked for takes a short way of its own, so that no word of it reaches another slot.
"""

from collections.abc import Collection, Sequence, Set
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from dlgkit.nlu.closing import has_unfinished_business, is_asked_for_more, takes_leave
from dlgkit.nlu.commands import cancels_after_a_yes, claim_proposed_verb, command_beside, only_takes_back
from dlgkit.nlu.cues import Cues
from dlgkit.nlu.extraction import select_entities
from dlgkit.nlu.free_text import asked_text
from dlgkit.nlu.implicit_values import settle, slots_to_change, take_unnamed_values, take_yes_or_no
from dlgkit.nlu.lexicon import Lexicon, Mender, lexicon_of
from dlgkit.nlu.meaning.phrases import PhraseHit
from dlgkit.nlu.meaning.requests import NO_REQUEST, Request, Requests
from dlgkit.nlu.meaning.several import in_parts
from dlgkit.nlu.negation import mark_negations, without_asides
from dlgkit.nlu.neighbours import Neighbours
from dlgkit.nlu.parse_state import Entity, OpenSlots, ParseState
from dlgkit.nlu.picker import pick
from dlgkit.nlu.remarks import mark_remarks
from dlgkit.nlu.secret_line import read_secret
from dlgkit.nlu.slot_assignment import assign_slots
from dlgkit.nlu.slot_values import Findings, gather
from dlgkit.nlu.understanding import Ambiguity, Command, DialogueContext, RowQuestion, Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.way_out import Leaving, WaysOut
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import words_of
from dlgkit.nlu.yes_no import NEITHER, Verdict, verdict
from dlgkit.slot_types import Extractors
from dlgkit_dsl import patterns
from dlgkit_dsl.loading import uncollected
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import OrderType, RowType

if TYPE_CHECKING:  # A bot does not wait for readers that it has no use for.
    from dlgkit.nlu.orders.reader import OrderReader
    from dlgkit.slot_types.times import TimeExtractor

_HUSHED_WORDS = 3
_MOST_OPEN_SLOTS, _LIKELIEST_TASKS = 60, 4
"""Between tasks, a bot with more slots than this reads a line only for those of its likeliest tasks."""


class _Survey(NamedTuple):
    """An utterance's entities, each with its slot, and what it asks for."""

    parse: ParseState
    entities: list[Entity]
    request: Request


class _Vocabulary:
    """All the words that one bot knows: its language's, and its spec's."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._places = {name: place for place, name in enumerate(spec.slots)}
        self._open_slots = lru_cache(maxsize=512)(self._in_reach)
        self.lexicon = lexicon_of(spec.language)
        self._cues = Cues(spec, self.lexicon)
        self.extractors = Extractors(spec, self.lexicon)
        self.neighbours = Neighbours(spec, self.lexicon)
        self.requests = Requests(spec, self.lexicon)
        self.orders = _order_readers(spec, self.lexicon)
        self._only_in_items = spec.slots_only_in_items()
        values = self.extractors.words.union(*(reader.words for reader in self.orders))
        self.mend = Mender(self.lexicon, self._cues.words | self.requests.phrases.words, values)

    @cached_property
    def closings(self) -> WordList:
        return WordList(self._spec.language, "closings")

    @cached_property
    def ways_out(self) -> WaysOut:
        return WaysOut(self._spec.language)

    @cached_property
    def times(self) -> "TimeExtractor":
        """Rows are picked by their times, in a spec with no time slot too."""
        from dlgkit.slot_types.times import TimeExtractor

        return TimeExtractor(self._spec, self.lexicon)

    def parse(self, utterance: Utterance, context: DialogueContext, names: Collection[str]) -> ParseState:
        """For the slots named and those asked for. A secret can be filled only when it is asked for."""
        every, hits = self._spec.slots, self._cues.find(utterance)
        slots = self._open_slots(frozenset(names), context.slots, context.asking)
        parse = ParseState(utterance, context, slots, hits)
        for hit in hits:  # "My PIN is 1234", out of turn, must not end up as an amount
            if every[hit.cue.slot].secret and hit.cue.slot not in parse.slots and not hit.light:
                parse.hushed.update(range(hit.end, hit.end + _HUSHED_WORDS))
        return parse

    def _in_reach(self, names: Set[str], tasks_own: Set[str] | None, asking: tuple[str, ...]) -> OpenSlots:
        every = self._spec.slots
        out_of_reach = self._only_in_items.difference(tasks_own or ())
        public = (name for name in names if not (every[name].secret or name in out_of_reach))
        return OpenSlots([every[name] for name in sorted({*public, *asking}, key=self._places.__getitem__)])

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
        if spec.model:  # A model that is missing fails the load, and not some user's turn.
            _ = self._vocabulary.requests.scorer

    @cached_property
    def _vocabulary(self) -> _Vocabulary:
        with uncollected():
            return _Vocabulary(self._spec)

    def read(self, text: str) -> Utterance:
        """For a caller with another use for the words, who then passes them to `understand`."""
        return Utterance(text, self._vocabulary.lexicon, self._vocabulary.mend)

    def likeliest_tasks(self, utterance: Utterance, count: int) -> list[str]:
        """However unlikely they are."""
        return self._vocabulary.requests.likeliest_tasks(utterance, count) if self._spec.main is None else []

    def understand(self, line: str | Utterance, context: DialogueContext) -> Understanding:
        with patterns.OneLine():
            return self._understand(self.read(line) if isinstance(line, str) else line, context)

    def _understand(self, utterance: Utterance, context: DialogueContext) -> Understanding:
        for name in context.asking:
            if self._spec.slots[name].secret:
                return self._secret(utterance, context, self._spec.slots[name])
        if context.options and (picked := pick(utterance, context.options)) is not None:
            return Understanding(picked=picked)
        if is_asked_for_more(context) and takes_leave(utterance, self._vocabulary.closings):
            return Understanding(answer=False)
        if context.just_guessed and _only_objects(utterance):
            return Understanding(answer=False)
        # Without its counts, an order would be one of everything.
        readers = () if utterance.has_unread_figures else self._vocabulary.orders
        for reader in sorted(readers, key=lambda it: it.slot not in context.asking):
            if heard := reader.understand(utterance, context, self._but_for_orders):
                return heard
        return self._but_for_orders(utterance, context)

    def _but_for_orders(self, line: str | Utterance, context: DialogueContext) -> Understanding:
        utterance = self.read(line) if isinstance(line, str) else line
        for reader in self._vocabulary.orders:
            context = reader.hidden_from(context)
        survey = self._survey(utterance, context)
        for name in context.asking:
            if self._spec.slots[name].type.free_text:
                return self._free_text(survey, self._spec.slots[name])
        several = in_parts(utterance, context, self._vocabulary.requests, self._understand_part)
        heard = several or self._interpret(survey)
        doubt = context.settling
        if doubt and len(doubt.options) == 1:
            return self._confirmed(heard, doubt, context)
        return heard

    def _confirmed(self, heard: Understanding, doubt: Ambiguity, context: DialogueContext) -> Understanding:
        """The bot asked if some words were one slot's. What is no text is then read afresh."""
        if heard.answer and not heard.hedged:
            return Understanding({**dict(doubt.options), **heard.values})
        if heard == Understanding(answer=False) and self._spec.slots[doubt.options[0][0]].type.free_text:
            meant = self.understand(doubt.text, evolve(context, settling=None, yes_no=False))
            return meant if meant.tasks or meant.command else heard
        return heard

    def _understand_part(self, text: str, context: DialogueContext) -> Understanding:
        return self._interpret(self._survey(self.read(text), context))

    def _open_slots(self, utterance: Utterance, context: DialogueContext) -> Collection[str]:
        spec = self._spec
        if context.slots is not None:
            return context.slots
        if spec.main or len(spec.slots) <= _MOST_OPEN_SLOTS or len(spec.roots) <= _LIKELIEST_TASKS:
            return spec.slots
        tasks = self._vocabulary.requests.likeliest_tasks(utterance, _LIKELIEST_TASKS)
        return {*self._slots_of(tasks), *context.reading}

    def _slots_of(self, intents: Collection[str]) -> set[str]:
        return {
            slot for name in intents if name in self._spec.subtasks for slot in self._spec.slots_under(name)
        }

    def _survey(self, utterance: Utterance, context: DialogueContext) -> _Survey:
        vocabulary = self._vocabulary
        parse = vocabulary.parse(utterance, context, self._open_slots(utterance, context))
        entities = vocabulary.entities(parse)

        request = vocabulary.requests.find(parse, entities)
        their_slots = self._slots_of(request.names)
        if request.names and not (request.doubtful and context.slots is None):
            # Other slots may now be filled, so read it again.
            parse = vocabulary.parse(utterance, context, their_slots.union(context.slots or ()))
            parse.taken.update(request.denied, *(hit.positions for hit in request.hits))
            entities = _beside_tasks(parse, vocabulary.entities(parse), request.hits, their_slots)
        if request.denied:
            entities = [entity for entity in entities if entity.start not in request.denied]
        parse.taken.update(request.denied, request.spent)
        if not entities:
            return _Survey(parse, entities, request)
        parse.claim(entities)

        entities = without_asides(parse, entities, their_slots.difference(context.slots or ()))
        revise, account_for_neighbours = vocabulary.extractors.revise, vocabulary.neighbours.account_for
        for stage in (mark_negations, assign_slots, revise, mark_remarks, account_for_neighbours):
            if (revised := stage(parse, entities)) != entities:
                parse.claim(entities := revised)
        return _Survey(parse, entities, request)

    def _interpret(self, survey: _Survey) -> Understanding:
        parse, entities, request = survey
        if settled := _settled(parse, entities):
            return (
                settled.understanding() if request.guessed else _asking_for(request, settled.understanding())
            )

        found, question = self._values_in(parse, entities)
        take_unnamed_values(parse, found)

        task_names = self._names_in_question(parse.context)
        has_proposed_verb = claim_proposed_verb(parse, task_names)
        if cancels_after_a_yes(parse):
            return Understanding(answer=True, hedged=True)
        said = verdict(parse, found, task_names)
        is_unclear = has_proposed_verb and said.answer is not False and not parse.firm_yeses()
        if is_unclear and parse.context.yes_no:  # "OK, cancel it" may be either, so the user is asked.
            said = Verdict(True, hedged=True)
        named = () if question else slots_to_change(parse, found, said.answer)
        is_aside = request.guessed and parse.context.task and (named or question)
        if is_aside or (said.answer and _repeats_the_go_ahead(parse, request, has_proposed_verb)):
            request = NO_REQUEST
        asks = bool(request.names or request.called_off)
        wants_no_more = said.answer is False and is_asked_for_more(parse.context)
        if wants_no_more and has_unfinished_business(parse, request.denied):
            said = Verdict(False, hedged=True)
        if not (asks and parse.context.just_guessed and said.answer is False):  # "no, a refund"
            said = _for_the_question(parse, found, said, busy=bool(named or asks))
        command = command_beside(parse, said.answer, busy=any((found, named, asks, question)))
        if command is Command.CANCEL and found.values and not asks and only_takes_back(parse, found.values):
            command = None
        heard = found.understanding(
            answer=said.answer, hedged=said.hedged, command=command, named=named, question=question
        )
        return _asking_for(request, heard)

    def _names_in_question(self, context: DialogueContext) -> list[str]:
        """The first phrases of the tasks that the bot has just asked about, or else of the running one."""
        tasks = (self._spec.subtasks.get(name) for name in context.choosing or [context.task or ""])
        return [task.triggers[0] for task in tasks if task and task.triggers]

    def _values_in(self, parse: ParseState, entities: list[Entity]) -> tuple[Findings, RowQuestion | None]:
        """With any row that the line picks, or asks about."""
        if parse.slots_of(RowType):
            from dlgkit.slot_types.rows import row_talk, take_row

            if talk := row_talk(parse, entities, self._vocabulary.times):
                found = gather(parse, [each for each in entities if each not in talk.beaten])
                take_row(parse, found, talk)
                return found, talk.question
        return gather(parse, entities), None

    def _free_text(self, survey: _Survey, slot: Slot) -> Understanding:
        parse, utterance = survey.parse, survey.parse.utterance
        text, others = asked_text(parse, slot.name, survey.entities)
        if not utterance:  # signs alone can be a note, but no name
            if slot.cues or text == "?" or not text.isprintable():
                return self._interpret(survey)
        elif text == utterance.text.strip():
            heard = self._interpret(survey)
            match self._vocabulary.ways_out.taken(parse, slot, heard, survey.request):
                case Leaving.YES:
                    return heard
                case Leaving.PERHAPS:
                    return Understanding(ambiguities=(Ambiguity(text, ((slot.name, text),)),))

        found = gather(parse, others)
        if text:
            found.fill(slot.name, text)
        return found.understanding()

    def _secret(self, utterance: Utterance, context: DialogueContext, slot: Slot) -> Understanding:
        parse = self._vocabulary.parse(utterance, DialogueContext(context.now, (slot.name,)), ())
        entities = [] if slot.type.free_text else self._vocabulary.entities(parse)
        return read_secret(parse, slot, entities, self._vocabulary.neighbours, is_retry=context.retrying)


def _asking_for(request: Request, heard: Understanding) -> Understanding:
    if not (request.names or request.called_off):
        return heard
    return evolve(
        heard,
        tasks=request.names,
        guessed=request.guessed,
        doubtful=request.doubtful,
        instead=request.instead,
        called_off=request.called_off,
    )


def _repeats_the_go_ahead(parse: ParseState, request: Request, has_proposed_verb: bool) -> bool:
    """ "Yes, freeze my card" asks for nothing new."""
    if not request.hits or request.names != (parse.context.task,) or request.called_off:
        return False
    utterance = parse.utterance
    proposed = utterance.lexicon.stems(words_of(parse.context.proposed))
    said = utterance.unexplained(at for hit in request.hits for at in hit.positions)
    return has_proposed_verb or (bool(said) and all(utterance.stems[at] in proposed for at in said))


def _only_objects(utterance: Utterance) -> bool:
    """Whether it says no more than "no" or "that's not what I meant"."""
    objects = any(act.among("no", "objections", "negations") for act in utterance.acts)
    says_more = any(act.among("any", "doubts", "help", "repeat", "skip") for act in utterance.acts)
    return objects and not says_more and not utterance.unexplained(utterance.span)


def _beside_tasks(
    parse: ParseState, entities: Sequence[Entity], hits: Sequence[PhraseHit], their_slots: Collection[str]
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
        return NEITHER
    if found or busy:  # beside other business, it counts only if the bot asked for one
        return said if context.reading or context.yes_no else NEITHER
    if parse.acts("nothing"):
        if context.changing:  # It accepts the values, or answers "shall I change the day?" with a no.
            return Verdict(not context.yes_no)
        if context.settling:  # "Leeds or Derby?" "Neither."
            return Verdict(False)
    return said
