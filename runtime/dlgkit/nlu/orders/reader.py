"""What a line says of one order. The order takes its words first, and the rest is read like any other line.

Nothing is taken in silence: words that stand where the menu's could, and mean nothing else to the bot,
are reported.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from attrs import evolve

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meta_talk import goes_back
from dlgkit.nlu.orders.edits import Editor
from dlgkit.nlu.orders.grouping import MentionReader
from dlgkit.nlu.orders.mentions import Mention
from dlgkit.nlu.orders.menu import Menu, given
from dlgkit.nlu.orders.questions import (
    apart_from_questions,
    asks_for_a_recap,
    strangers_asked_for,
    which_item,
)
from dlgkit.nlu.orders.repeats import RepeatReader
from dlgkit.nlu.orders.terms import CONTENT, SEPARATORS, Role, Scanner, Term
from dlgkit.nlu.understanding import Command, DialogueContext, Draft, OrderTalk, Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import AddressType, NumberType, OrderType, Row, RowType, TextType

Hear = Callable[[str | Utterance, DialogueContext], Understanding]
"""Reads a line for all but orders."""

_LONGEST_UNKNOWN = 5
_MOST_REPORTED = 4
_IDLE = (Role.IT, Role.THE, Role.EVERY, Role.TO, Role.ON, Role.WANT)


class OrderReader:
    """For one slot that holds an order. It remembers no conversation."""

    def __init__(self, spec: Spec, slot: Slot, lexicon: Lexicon) -> None:
        assert isinstance(slot.type, OrderType)
        self._spec, self._slot, self._lexicon = spec, slot, lexicon
        self.slot = slot.name
        self._menu = Menu(spec, slot.type)
        self._scanner = Scanner(spec, self._menu, lexicon)
        self.words = self._scanner.words
        self._undos = WordList(spec.language, "undos")
        self._undoing = WordList(spec.language, "order_undoing")
        self._repeats = RepeatReader(spec.language, self._menu)
        tasks = [root for root in spec.roots if spec.subtasks[root].triggers]
        self._tasks = tuple(task for task in tasks if slot.name in spec.slots_under(task))
        self._has_rivals = bool(spec.faqs) or len(tasks) > len(self._tasks)

    def understand(self, utterance: Utterance, context: DialogueContext, hear: Hear) -> Understanding | None:
        """None if the line says nothing of this order. Items start the task that collects them."""
        name = self.slot
        if name in (*context.asking, *(context.slots or ())) or (context.asking and context.slots is None):
            return self._read(utterance, context, hear)
        heard = self._read(utterance, evolve(context, drafts={name: Draft()}), hear) if self._tasks else None
        if not (heard and heard.order and (name in heard.values or heard.order.listing)):
            return None
        tasks = tuple(task for task in heard.tasks if task in self._tasks) or self._tasks
        asides = tuple(
            Understanding(tasks=(it,)) for it in heard.tasks[:1] if it not in tasks and not heard.guessed
        )
        return evolve(heard, tasks=tasks, guessed=False, doubtful=False, then=(*asides, *heard.then))

    def hidden_from(self, context: DialogueContext) -> DialogueContext:
        """The context for the readers of other slots, to whom an order's items mean nothing."""
        if self.slot not in context.held and self.slot not in context.reading:
            return context
        held = {name: value for name, value in context.held.items() if name != self.slot}
        reading = {name: value for name, value in context.reading.items() if name != self.slot}
        return evolve(context, held=held, reading=reading)

    def _read(self, utterance: Utterance, context: DialogueContext, hear: Hear) -> Understanding | None:
        name = self.slot
        held = context.held.get(name)
        draft = context.drafts.get(name) or Draft(held if isinstance(held, list) else [])
        asked = self._spec.slots[context.asking[0]] if context.asking else None
        is_open = asked is self._slot or (asked is None and not context.reading and not draft.is_closed)
        if is_open and not draft.choosing and goes_back(utterance, self._undos):
            return self._undo(utterance)

        terms = self._scanner.scan(utterance, context)
        if echoes := _echoes(terms, utterance, context.proposed):
            terms = [term for term in terms if term.start not in echoes or term.role in SEPARATORS]
        terms, questions = apart_from_questions(terms)
        mentions = self._mentions(utterance, terms, asked, context, draft)
        editor = Editor(self._menu, draft, asked.name if asked else None, is_open=is_open)
        if draft.choosing and (choice := which_item(name, draft, editor, utterance, terms, mentions)):
            return choice
        if draft.choosing and _calls_off(utterance) and not utterance.unexplained(utterance.span):
            return Understanding(answer=False)
        known = [mention for mention in mentions if not mention.is_strange]
        repeat = self._repeats.read(utterance, terms, known, editor.new_items, draft, context.proposed)
        editor.leave(repeat.places)
        editor.follow(repeat.rest)

        strange = [span for mention in mentions for span in _strange_spans(mention)]
        strange += [span for question in questions for span in strangers_asked_for(question)]
        suspects = strange[: 2 * _MOST_REPORTED]
        unknown = [span for span in suspects if self._means_nothing(utterance, span, context, hear)]
        enough = bool(draft.items or editor.added) and _has_had_enough(terms)
        talk = self._talk(utterance, editor, questions, unknown, enough=enough)
        if talk == OrderTalk(name) and not editor.added:
            if draft.items and self._is_named(utterance, terms):
                return Understanding(named=(name,))
            if echoes and (agreement := _beside_echoes(utterance, echoes, context, hear)):
                return agreement
            return None

        is_ordering = bool(editor.added or editor.edits or editor.absent or editor.unavailable or talk.recap)
        if not (is_ordering or (enough and is_open)):
            heard = hear(utterance, context)
            heard = self._without_whole_lists(heard) if enough else heard
            if enough and heard.command is Command.CANCEL and _only_seems_to_cancel(utterance, terms):
                heard = evolve(heard, command=None)
            return _unless_more_is_meant(heard, talk, has_strangers=bool(strange))
        if self._has_rivals and not any(term.role in SEPARATORS for term in terms):
            whole = hear(utterance, context)  # "Complain about a parcel" orders none.
            if whole.tasks and not whole.guessed and set(whole.tasks).isdisjoint(self._tasks):
                return whole

        # The order keeps its own words, and the other readers get the rest.
        taken = {
            at for mention in known if mention.says_something for at in range(mention.start, mention.end)
        }
        taken -= {at for span in strange if span not in unknown for at in span}
        taken.update(echoes, *unknown, *(range(it.start, it.end) for it in terms if it.role is Role.ENOUGH))
        taken.update(*(range(it[0].start, it[-1].end) for it in questions if asks_for_a_recap(it)))
        rest = self._without_whole_lists(_rest(utterance, taken, hear, self._once_started(context)))
        if enough and is_open and not context.reading:  # The "no" of "no, that's all" says nothing more.
            rest = evolve(rest, answer=None)
        is_all_repeated = len(repeat.places) == len(draft.items) and not repeat.rest
        if context.proposed and rest.answer and is_all_repeated and talk == OrderTalk(name, talk.edits):
            return rest
        added, invalid = self._within_range(editor.added)
        return evolve(
            rest,
            values={**rest.values, name: added} if added else rest.values,
            confidence={**rest.confidence, name: min((it.confidence for it in known), default=1.0)},
            invalid=(*rest.invalid, *invalid),
            order=talk,
        )

    def _undo(self, utterance: Utterance) -> Understanding | None:
        """An "oops" does not say what was wrong, so it is left to be meta-talk."""
        undoes = self._undoing.spans(utterance.words)
        return Understanding(order=OrderTalk(self.slot, undo=True)) if undoes else None

    def _mentions(
        self,
        utterance: Utterance,
        terms: Sequence[Term],
        asked: Slot | None,
        context: DialogueContext,
        draft: Draft,
    ) -> list[Mention]:
        """Those that are meant for the order."""
        mentions = MentionReader(self._menu, utterance, terms).read()
        mentions = _without_headings(_without_parts_of_strangers(mentions))
        if asked and asked is not self._slot and asked.name not in self._menu.slots:
            mentions = _without_the_answers_figures(mentions, utterance)
        mentions = [it for it in mentions if self._is_ours(it, utterance, asked, context, draft)]
        is_about_an_item = len(draft.items) > 1 and not draft.is_closed and all(map(_is_just_it, mentions))
        if _calls_off(utterance) and not is_about_an_item:  # "Cancel it" is then about the task.
            mentions = [it for it in mentions if it.has_content or it.place is not None]
        return _without_remarks(mentions, terms, utterance)

    def _talk(
        self,
        utterance: Utterance,
        editor: Editor,
        questions: Sequence[Sequence[Term]],
        unknown: Sequence[range],
        *,
        enough: bool,
    ) -> OrderTalk:
        unavailable = (" ".join(_quoted(utterance, (it.words for it in each))) for each in editor.unavailable)
        listing = (slot for question in questions for slot in self._asked_for(utterance, question))
        return OrderTalk(
            self.slot,
            tuple(editor.edits),
            unknown=(*_quoted(utterance, unknown), *unavailable),
            absent=_quoted(utterance, (mention.words for mention in editor.absent)),
            recap=any(map(asks_for_a_recap, questions)),
            enough=enough,
            listing=tuple(dict.fromkeys(listing)),
        )

    def _means_nothing(self, utterance: Utterance, span: range, context: DialogueContext, hear: Hear) -> bool:
        """Whether these few words are nothing to the other slots and tasks either."""
        if len(span) > _LONGEST_UNKNOWN:
            return False
        words = utterance.source(span.start, span.stop)
        heard = hear(words, DialogueContext(context.now, slots=self._other_slots(context)))
        return not heard.values and (heard.doubtful or not heard.tasks)

    def _without_whole_lists(self, heard: Understanding) -> Understanding:
        """The "all" of "all done" or "on all of them" does not ask for every value of an item's list."""
        values = {
            name: value
            for name, value in heard.values.items()
            if not (name in self._menu.slots and isinstance(value, list) and value)
        }
        return evolve(heard, values=values)

    def _once_started(self, context: DialogueContext) -> DialogueContext:
        """Items start their task, so the words beside them are heard as they would be inside it."""
        if context.task or context.asking or len(self._tasks) != 1:
            return context
        (task,) = self._tasks
        return DialogueContext(
            context.now, (self.slot,), slots=frozenset(self._spec.slots_under(task)), task=task
        )

    def _is_named(self, utterance: Utterance, terms: Sequence[Term]) -> bool:
        """ "Change my order", with no word of how."""
        roles = {term.role for term in terms} - {Role.THE, Role.WANT, Role.TO}
        label = self._lexicon.stems(words_of(self._slot.label))
        return Role.CHANGE in roles <= {Role.CHANGE, Role.STRANGER} and set(label) <= set(utterance.stems)

    def _other_slots(self, context: DialogueContext) -> frozenset[str]:
        slots = self._spec.slots if context.slots is None else context.slots
        return frozenset(name for name in slots if name not in self._menu.slots)

    def _is_ours(
        self,
        mention: Mention,
        utterance: Utterance,
        asked: Slot | None,
        context: DialogueContext,
        draft: Draft,
    ) -> bool:
        """At a question about something else, a word of the menu may well be the answer."""
        if asked is self._slot or (asked and asked.name in self._menu.slots and asked.type.choices):
            return True
        has_verb = mention.verb is not None or Role.ANOTHER in mention.marks
        if mention.is_strange:
            adds = mention.verb is Role.ADD or Role.ANOTHER in mention.marks
            is_closed_question = asked is None or asked.type.yes_no
            return adds or (
                is_closed_question and mention.is_counted and (Role.AND in mention.lead or not draft.items)
            )
        if not mention.has_content:
            return not self._is_for_another_slot(mention, utterance, context)
        if asked is None or asked.type.yes_no:
            return True
        if asked.type.choices:
            is_answer = any(asked.accepts(it.value) or asked.accepts([it.value]) for it in mention.parts)
            return Role.HEAD in mention.marks or not is_answer
        is_edit = not mention.lead.isdisjoint((Role.NOT, Role.ON, Role.TO, Role.DEGREE, Role.CUE))
        if isinstance(asked.type, TextType):
            return has_verb or (mention.is_counted and Role.AND in mention.lead and not mention.strangers)
        # A figure and a quality may be the answer itself, as a time with "half" in it is.
        is_an_item = mention.is_counted and (Role.AND in mention.lead or not mention.only_qualifies)
        return has_verb or ((is_an_item or is_edit or len(mention.parts) > 1) and not mention.strangers)

    def _is_for_another_slot(self, mention: Mention, utterance: Utterance, context: DialogueContext) -> bool:
        """Of one that names no item. "Make it three" is for any other number in question, or for a row."""

        def has(kind: type, names: Iterable[str]) -> bool:
            return any(isinstance(self._spec.slots[name].type, kind) for name in names)

        if has(NumberType, (*context.asking, *context.reading)):
            return True
        if mention.removes or self.slot in context.asking:
            return False
        is_bare = not (mention.verb or mention.refers)
        words = utterance.typed[mention.start : mention.end]
        may_be_a_house = is_bare and any(map(str.isdecimal, words))  # "no wait, 15"
        has_an_address = has(AddressType, (*context.asking, *context.held))
        return has(RowType, context.asking) or (may_be_a_house and has_an_address)

    def _asked_for(self, utterance: Utterance, question: Sequence[Term]) -> Iterator[str]:
        """The slots whose values answer a question about what there is."""
        if not any(term.role is Role.AVAILABLE for term in question):
            return
        stems = set(utterance.stems[question[0].start : question[-1].end])
        lists = [slot for slot in self._menu.slots.values() if slot.type.choices and not slot.unwanted]
        found = [it.name for it in lists if stems.issuperset(self._lexicon.stems(words_of(it.label)))]
        for term in question if not found else ():
            if term.role is Role.VALUE:
                found += [it.name for it in lists if it.name in term.options][:1]
            elif term.role is Role.HEAD:
                found += [name for kind in term.options for name in self._menu.kinds[kind].identifying]
        yield from found or [self.slot]

    def _within_range(self, items: list[Row]) -> tuple[list[Row], list[str]]:
        """A value out of range is left empty, so that the bot asks for it."""
        slots = self._menu.slots
        faults = [
            [name for name, value in given(it).items() if not slots[name].accepts(value)] for it in items
        ]
        mended = [item | dict.fromkeys(names) for item, names in zip(items, faults, strict=True)]
        return mended, list(dict.fromkeys(name for names in faults for name in names))


def _without_remarks(
    mentions: Sequence[Mention], terms: Sequence[Term], utterance: Utterance
) -> list[Mention]:
    remarks = {utterance.clauses[it.start] for it in mentions if _is_a_remark(it, terms)}
    return [it for it in mentions if it.is_counted or utterance.clauses[it.start] not in remarks]


def _is_a_remark(mention: Mention, terms: Sequence[Term]) -> bool:
    """ "My parcel was late" neither orders one nor changes one, unlike "I'll have the parcel"."""
    opens_its_clause = not mention.verb and mention.lead <= {Role.COMMA, Role.STOP, Role.SORRY}
    if not (opens_its_clause and mention.has_content and Role.THE in mention.marks):
        return False
    later = (term.role for term in terms if term.start > mention.start)
    return Role.STRANGER in takewhile(
        lambda role: role not in (*SEPARATORS, Role.TO, Role.WITH, Role.NOT), later
    )


def _calls_off(utterance: Utterance) -> bool:
    return not utterance.act_roles.isdisjoint(("cancel", "nothing"))


def _is_just_it(mention: Mention) -> bool:
    """ "Cancel that", in the middle of ordering, is about the latest item."""
    return Role.IT in mention.marks and Role.EVERY not in mention.marks


def _has_had_enough(terms: Sequence[Term]) -> bool:
    """Not the "nothing" of "with nothing on it"."""
    roles = [Role.STOP, *(term.role for term in terms), Role.STOP]
    return any(
        role is Role.ENOUGH
        and before not in (Role.WITH, Role.STRANGER)
        and after in (*SEPARATORS, Role.TO, role)
        for before, role, after in zip(roles, roles[1:], roles[2:], strict=False)
    )


def _only_seems_to_cancel(utterance: Utterance, terms: Sequence[Term]) -> bool:
    """The "leave it" of "leave it at that" is only the start of a longer phrase."""
    endings = [term for term in terms if term.role is Role.ENOUGH]
    cancels = (act for act in utterance.acts if act.among("cancel"))
    return all(any(it.start <= act.start and act.end < it.end for it in endings) for act in cancels)


def _echoes(terms: Sequence[Term], utterance: Utterance, proposed: str) -> set[int]:
    """The positions of clauses that only repeat a go-ahead: "add it to my tab", after "... to your tab?"."""
    stems = set(utterance.lexicon.stems(words_of(proposed)))
    repeated = {at for at in utterance.span if utterance.stems[at] in stems}
    echoes: set[int] = set()
    for _, group in groupby(terms if repeated else (), lambda term: term.role in SEPARATORS):
        clause = list(group)
        telling = [term for term in clause if term.role not in _IDLE]
        says_more = any(term.role in (*SEPARATORS, *CONTENT, Role.NUMBER, Role.NOT) for term in telling)
        if says_more or not (telling and all(repeated.issuperset(range(it.start, it.end)) for it in telling)):
            continue
        rest = range(clause[0].start, utterance.clauses[clause[0].start].stop)
        pointers = {at for term in clause for at in range(term.start, term.end)}
        echoes.update(pointers, takewhile((repeated | pointers).__contains__, rest))
        if clause[0].start - 1 in repeated and utterance.starts("and", clause[0].start - 1):
            echoes.add(clause[0].start - 1)
    return echoes


def _beside_echoes(
    utterance: Utterance, echoes: set[int], context: DialogueContext, hear: Hear
) -> Understanding | None:
    """They take nothing from a plain yes. With no yes, the user is asked for one."""
    rest = _rest(utterance, echoes, hear, context)
    if "?" in utterance.text or rest not in (Understanding(), Understanding(answer=True)):
        return None
    return Understanding(answer=True, hedged=not rest.answer)


def _without_the_answers_figures(mentions: Sequence[Mention], utterance: Utterance) -> list[Mention]:
    """At another slot's question, neither number of "14 Mill Lane, no wait, 15" counts items."""
    items = {at for it in mentions if it.has_content and not it.is_strange for at in range(it.start, it.end)}
    first = min(utterance.figures - items, default=len(utterance))

    def is_the_answers(mention: Mention) -> bool:
        if mention.has_content or not mention.count or mention.is_strange:
            return False
        if mention.start <= first:
            return mention.marks == {Role.NUMBER} and not (mention.lead or mention.verb)
        return not utterance.has("and", range(first, mention.end))

    return [mention for mention in mentions if not is_the_answers(mention)]


def _without_parts_of_strangers(mentions: Sequence[Mention]) -> list[Mention]:
    """The ribbon of "a wreath with ribbon" goes on no other item, if there are no wreaths."""
    kept = list(mentions[:1])
    for before, mention in pairwise(mentions):
        is_attached = (
            bool(mention.lead) and mention.lead <= {Role.WITH, Role.NOT} and mention.start == before.end
        )
        is_unknown_item = before.is_strange and not before.refers
        if not (is_unknown_item and is_attached and not (mention.is_named or mention.refers)):
            kept.append(mention)
    return kept


def _without_headings(mentions: Sequence[Mention]) -> list[Mention]:
    """ "For my gift, a candle" is one item."""

    def is_heading(mention: Mention) -> bool:
        if mention.parts or Role.HEAD not in mention.marks or Role.TO not in mention.lead:
            return False
        if mention.verb and (mention.verb is not Role.ADD or mention.refers):
            return False
        return any(it.kinds == mention.kinds and it.has_a_noun for it in mentions)

    return [mention for mention in mentions if not is_heading(mention)]


def _strange_spans(mention: Mention) -> list[range]:
    if not mention.is_strange:
        return mention.strangers
    is_an_aside = not mention.lead.isdisjoint((Role.ON, Role.TO)) and mention.verb is not Role.CHANGE
    if is_an_aside or (mention.refers and not mention.verb and Role.WANT not in mention.lead):
        return []
    return [mention.words]


def _quoted(utterance: Utterance, spans: Iterable[range]) -> tuple[str, ...]:
    words = dict.fromkeys(utterance.source(span.start, span.stop) for span in spans if span)
    return tuple(words)[:_MOST_REPORTED]


def _unless_more_is_meant(heard: Understanding, talk: OrderTalk, *, has_strangers: bool) -> Understanding:
    """Nothing was ordered, so any other meaning of the line comes first. But "that's all" is no goodbye."""
    if talk.enough and heard.command is Command.GOODBYE:
        return evolve(heard, command=None, order=talk)
    is_vague = heard.command is Command.HELP or heard.doubtful or (heard.guessed and not has_strangers)
    is_specific = talk.listing != (talk.slot,)
    asks_for_the_menu = talk.listing and is_vague and (is_specific or not heard.guessed)
    if heard.doubtful and talk.unknown:
        return Understanding(order=talk)
    if heard.answer and talk.unknown:
        return evolve(heard, order=talk)
    return Understanding(order=talk) if heard == Understanding() or asks_for_the_menu else heard


def _rest(utterance: Utterance, taken: set[int], hear: Hear, context: DialogueContext) -> Understanding:
    """What the other words say. Small words alone say nothing, unless they ask: "how much is that?"."""
    left = [at for at in utterance.span if at not in taken]
    asks = any(utterance.starts("plain_questions", at) for at in left)
    if not asks and all(utterance.small[at] and at not in utterance.act_at for at in left):
        return Understanding()
    pieces, last = [], 0
    for position in sorted(taken):
        token = utterance.tokens[position]
        if position - 1 not in taken:
            pieces.append(utterance.text[last : token.start].strip(" ,."))
        last = token.end
    pieces.append(utterance.text[last:].strip(" ,."))
    heard = hear(", ".join(filter(None, pieces)), context)
    # With the order's words cut out, what is left of a command may not be what was meant.
    return evolve(heard, command=None) if heard.command is not Command.RESTART else heard
