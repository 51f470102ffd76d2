"""Terms to mentions: where the words about one item end, and those about the next begin.

The reader goes from left to right, and puts each value in the mention that is open. A new one opens at

- a number, an article or a pointer, unless only a part of the open item follows ("with a ribbon");
- a value that no kind of item could hold together with the others, such as a second size;
- a value that describes a name just after it, where the open mention has its name already;
- a verb, a correction, or a link to another item ("on", "to").

A negation runs until "but", "with", a wish, a cue or the next mention.
"""

from collections.abc import Iterator, Sequence

from dlgkit.nlu.orders.mentions import Mention, Part, slots_for
from dlgkit.nlu.orders.menu import Kind, Menu
from dlgkit.nlu.orders.terms import CONTENT, Role, Term
from dlgkit.nlu.utterance import Utterance

_VERBS = (Role.ADD, Role.REMOVE, Role.CHANGE, Role.KEEP)
_DETERMINERS = (Role.NUMBER, Role.ARTICLE, Role.THE, Role.EVERY, Role.IT, Role.PLACE, Role.LAST, Role.ANOTHER)
_CLOSING = (*_VERBS, Role.MEANT, Role.SORRY, Role.ON, Role.TO, Role.OFF)
_AFFIRMING = (Role.BUT, Role.WITH, Role.STOP, Role.ADD, Role.CHANGE, Role.MEANT, Role.SORRY, Role.ONLY)
_NEW_VALUE = (Role.VALUE, Role.CUE, Role.DEGREE, Role.STRANGER)
_LONGEST_RUN = 8
_SURE = 0.8


class MentionReader:
    def __init__(self, menu: Menu, utterance: Utterance, terms: Sequence[Term]) -> None:
        self._menu, self._utterance, self._terms = menu, utterance, terms
        self._mentions: list[Mention] = []
        self._open: Mention | None = None
        self._lead: set[Role] = set()
        """The roles of the links since the last word of a mention."""
        self._lead_start: int | None = None
        self._verb: Role | None = None
        # What is in force for the next value: a "no", a "with", an "extra", and the slots that it cues.
        self._negated = self._attached = self._degree = False
        self._cues: frozenset[str] = frozenset()

    def read(self) -> list[Mention]:
        for index, term in enumerate(self._terms):
            if self._marks_the_open_one(index) or self._cues_the_last_part(index):
                continue
            if term.role in CONTENT:
                self._take_content(index)
            elif term.role in _DETERMINERS:
                self._take_determiner(index)
            elif term.role is Role.STRANGER:
                self._take_stranger(index)
            else:
                self._take_link(index)
        return self._mentions

    # Looking around

    def _role(self, index: int) -> Role:
        return self._terms[index].role if 0 <= index < len(self._terms) else Role.STOP

    def _part(self, term: Term) -> Part:
        # "No ribbon and extra leaves" wants the leaves, but "without extra leaves" does not.
        negated = self._negated and not (self._degree and Role.NOT not in self._lead)
        return Part(term.options, negated, self._cues, self._attached or self._degree)

    def _holding(self, kinds: Sequence[Kind], parts: Sequence[Part], term: Term) -> list[Kind]:
        """Those of the kinds that could take this term as well as the parts."""
        if term.role is Role.HEAD:
            return [kind for kind in kinds if kind.name in term.options]
        together = [*parts, self._part(term)]
        return [kind for kind in kinds if slots_for(kind, together)]

    def _is_listed(self, term: Term) -> bool:
        """Whether it is a value of which an item can have several."""
        return term.role is Role.VALUE and any(self._menu.slots[name].type.many for name in term.options)

    def _reaches_a_head(self, index: int) -> bool:
        """Whether the values from here on describe a kind of item, as in "rose and tulip bouquet"."""
        for at in range(index, index + _LONGEST_RUN):
            if self._role(at) not in (Role.VALUE, Role.CUE, Role.AND, Role.COMMA):
                is_a_head = self._role(at) is Role.HEAD and not self._utterance.small[self._terms[at].start]
                return is_a_head and self._role(at - 1) is Role.VALUE
        return False

    def _run(self, index: int) -> Iterator[Term]:
        """The values and heads from here on, up to the next link."""
        for term in self._terms[index : index + _LONGEST_RUN]:
            if term.role in CONTENT:
                yield term
            elif term.role not in (Role.CUE, Role.DEGREE, Role.STRANGER):
                return

    def _belongs_ahead(self, index: int, mention: Mention) -> bool:
        """Whether the value here describes a name that follows, which the mention could not hold."""
        kinds: Sequence[Kind] = list(self._menu.kinds.values())
        parts: list[Part] = []
        for term in self._run(index):
            kinds = self._holding(kinds, parts, term)
            if not kinds:
                return False
            second_head = term.role is Role.HEAD and Role.HEAD in mention.marks
            is_a_name = term.role is Role.HEAD or any(it.identifying & term.options.keys() for it in kinds)
            if parts and is_a_name and (second_head or not self._holding(mention.kinds, mention.parts, term)):
                return True
            parts += [self._part(term)] if term.role is Role.VALUE else []
        return False

    # Opening and closing

    def _begin(self, term: Term) -> Mention:
        lead = self._lead
        adds_another = Role.AND in lead and term.role in (Role.ARTICLE, Role.NUMBER, Role.ANOTHER)
        if adds_another and lead.isdisjoint(_VERBS):
            self._verb = None
        self._negated = Role.NOT in lead and self._negated
        self._attached = Role.WITH in lead and term.role is Role.VALUE
        start = term.start if self._lead_start is None else self._lead_start
        mention = self._open = Mention(start, term.end, list(self._menu.kinds.values()), lead, self._verb)
        self._mentions.append(mention)
        return mention

    def _extend(self, mention: Mention, term: Term) -> None:
        mention.end = term.end
        verdict = self._utterance.act_at.get(term.end + 1)
        approves = verdict is not None and verdict.among("approvals") and verdict.end == term.end + 2
        mention.is_approved = approves and self._utterance.starts("copulas", term.end)
        if mention.first_word < 0 and term.role in (*CONTENT, Role.STRANGER, Role.PLACE):
            mention.first_word = term.start
        self._lead, self._lead_start = set(), None

    # Words that tell of what came before them

    def _marks_the_open_one(self, index: int) -> bool:
        """Take a word that tells of what came before it: "one", "x2", "more", "off", "instead", "too"."""
        mention, term = self._open, self._terms[index]
        if mention is None or not self._lead <= {Role.TIMES, Role.COMMA}:
            return False
        role, following = term.role, self._role(index + 1)
        ends_clause = following in (Role.STOP, Role.COMMA, Role.AND, Role.ENOUGH)
        is_one = self._is_a_pronoun(index, mention)
        is_only_a_count = mention.count and not mention.has_content
        is_described = mention.only_qualifies and (role is Role.ONE or Role.ARTICLE in mention.marks)
        closes = ends_clause or (is_described and following in (Role.WITH, Role.NOT))  # "a small one with"
        if role is Role.NUMBER and Role.TIMES in self._lead and mention.has_content and not mention.count:
            mention.count = term.number
            mention.marks.add(Role.TIMES)
        elif is_one and not self._lead and (mention.refers or closes or not mention.has_content):
            mention.marks.add(Role.ONE)
        elif role is Role.SAME or (is_only_a_count and role in (Role.ANOTHER, Role.FEWER)):
            mention.marks.add(role)
        elif role is Role.SORRY and following is Role.STOP and not (mention.is_counted or mention.lead):
            mention.marks.add(Role.MEANT)  # "red, actually"
        elif (role is Role.OFF and not self._lead) or (role in (Role.MEANT, Role.ADD) and ends_clause):
            mention.marks.add(role)
            if role is Role.MEANT and mention.verb is Role.REMOVE and Role.REMOVE not in mention.lead:
                mention.verb = None
            self._extend(mention, term)
            return role is not Role.OFF
        else:
            return False
        self._extend(mention, term)
        return True

    def _is_a_pronoun(self, index: int, mention: Mention) -> bool:
        """The "one" of "make that one large" points, and that of "make that one rose" counts."""
        term, following = self._terms[index], self._role(index + 1)
        if not (term.role is Role.ONE or self._is_the_word_one(term)):
            return False
        if mention.marks == {Role.IT} and self._verb is Role.CHANGE and following is not Role.TO:
            return following in (Role.VALUE, Role.ARTICLE) and not self._names_an_item(index + 1)
        return True

    def _cues_the_last_part(self, index: int) -> bool:
        """Take a cue that comes after its value."""
        mention, term = self._open, self._terms[index]
        if term.role is not Role.CUE or self._role(index + 1) in CONTENT or not (mention and mention.parts):
            return False
        mention.parts[-1] = mention.parts[-1]._replace(cues=frozenset(term.options), attached=True)
        self._extend(mention, term)
        return True

    # Values and heads

    def _take_content(self, index: int) -> None:
        term, mention = self._terms[index], self._open
        if self._negated and not self._is_still_negated(index):
            self._negated = False
        if mention and self._is_a_part_it_cannot_have(index, mention):
            mention.strangers.append(range(mention.words.start, term.end))
            self._extend(mention, term)
            return
        if mention and self._is_a_part_served_apart(index, mention):
            self._mentions.pop()
            mention = self._open = self._mentions[-1]
        if mention and self._does_not_come_so(index, mention):
            mention.strangers.append(range(mention.words.start, term.end))
            mention.parts, mention.kinds = [], list(self._menu.kinds.values())
        if mention is None or self._starts_another(index, mention):
            if term.role is Role.HEAD and self._utterance.small[term.start]:  # It only says where it goes.
                return
            mention = self._begin(term)

        part = self._part(term)
        kinds = self._holding(mention.kinds, mention.parts, term)
        is_unclear = term.role is Role.VALUE and part.value is None and not self._will_be_asked(term)
        if is_unclear or not kinds:
            mention.strangers.append(range(term.start, term.end))
        elif term.role is Role.HEAD:
            mention.marks.add(Role.HEAD)
        elif part not in mention.parts:
            mention.parts.append(part)
        mention.kinds = kinds or mention.kinds
        mention.confidence = min(mention.confidence, term.confidence)
        if term.plural and not (mention.count or self._is_listed(term)):
            mention.is_plural = True
            if mention.refers:
                mention.marks.add(Role.EVERY)
        self._cues, self._degree = frozenset(), False
        self._extend(mention, term)

    def _is_a_part_it_cannot_have(self, index: int, mention: Mention) -> bool:
        """It must not go on some other item instead, unless the user goes on to say which."""
        term, links = self._terms[index], {Role.WITH, Role.NOT, Role.CUE, Role.DEGREE}
        if not (mention.has_content and self._lead and self._lead <= links and self._is_listed(term)):
            return False
        has_target = self._role(index + len(list(self._run(index)))) in (Role.ON, Role.TO)
        is_an_item = self._menu.is_a_noun(term.options) or any(
            it.role is Role.HEAD for it in self._run(index)
        )
        return not (has_target or is_an_item or self._holding(mention.kinds, mention.parts, term))

    def _is_a_part_served_apart(self, index: int, mention: Mention) -> bool:
        """ "A side of" something that is only ever a part orders no item: it goes with the one before."""
        term = self._terms[index]
        ends_in_a_link = self._role(index - 1) is Role.HEAD and self._utterance.small[mention.end - 1]
        if not ends_in_a_link or mention.parts or len(self._mentions) < 2 or not self._is_listed(term):
            return False
        before = self._mentions[-2]
        return not self._holding(mention.kinds, [], term) and bool(
            self._holding(before.kinds, before.parts, term)
        )

    def _does_not_come_so(self, index: int, mention: Mention) -> bool:
        """ "A large fern", where ferns have no size, must not order a large something else as well."""
        term = self._terms[index]
        if self._lead or not mention.only_qualifies or mention.refers or Role.ONE in mention.marks:
            return False
        return self._names_an_item(index) and not self._holding(mention.kinds, mention.parts, term)

    def _will_be_asked(self, term: Term) -> bool:
        """Words that fit several values say what kind of item is meant, if the bot can ask for the rest."""
        slots = [self._menu.slots[name] for name in term.options]
        return all(it.type.choices and not (it.type.many or it.default) for it in slots)

    def _is_still_negated(self, index: int) -> bool:
        """A negation passes only to more of the same list."""
        term, mention = self._terms[index], self._open
        if Role.NOT in self._lead or not (mention and mention.parts):
            return True
        same_list = term.options.keys() == mention.parts[-1].options.keys()
        return self._is_listed(term) and (same_list or not self._lead.isdisjoint((Role.AND, Role.OR)))

    def _starts_another(self, index: int, mention: Mention) -> bool:
        """Whether the value or head here opens a mention, with no determiner before it."""
        term, lead = self._terms[index], self._lead
        if not self._holding(mention.kinds, mention.parts, term):
            return True
        if not mention.has_content:
            return False
        if term.role is Role.HEAD:
            return not lead.isdisjoint((Role.AND, Role.NOT))
        if self._negated:
            names = any(kind.noun in term.options for kind in mention.kinds)
            return names and not lead.isdisjoint((Role.AND, Role.STOP))
        if self._is_an_item_apart(index, mention):
            return True
        if self._is_listed(term) and (self._attached or self._degree):
            return False
        counted = Role.TIMES in mention.marks and self._is_listed(term)
        counted_next = Role.COMMA in lead and self._role(index + len(list(self._run(index)))) is Role.TIMES
        return counted or counted_next or self._belongs_ahead(index, mention)

    def _is_an_item_apart(self, index: int, mention: Mention) -> bool:
        """A name that the mention could hold, but which is said again, or has its own kind just after it."""
        term = self._terms[index]
        if self._degree:
            return False
        if self._role(index + 1) is Role.HEAD:
            head = self._terms[index + 1]
            is_its_own = any(self._menu.kinds[kind].noun in term.options for kind in head.options)
            return is_its_own and not self._holding(mention.kinds, mention.parts, head)
        is_repeated = self._part(term) in mention.parts[:-1] and not self._attached
        return is_repeated and self._names_an_item(index) and self._lead <= {Role.COMMA, Role.AND}

    # Determiners

    def _take_determiner(self, index: int) -> None:
        term, mention = self._terms[index], self._open
        if mention and mention.has_content and self._leads_to_a_part(index, mention):
            if term.number > 1:  # Parts are not counted, so the user must hear that.
                mention.strangers.append(range(term.start, next(self._run(index + 1)).end))
            return
        if mention and mention.has_content and self._points_to_the_open_one(index, mention):
            if mention.verb is Role.ADD and Role.HEAD not in mention.marks:  # "add some ribbon to it"
                mention.parts = [part._replace(attached=True) for part in mention.parts]
            self._negated &= self._role(index + 1) is not Role.COMMA
            self._extend(mention, term)
            return
        is_spared = self._is_spared(index)
        if is_spared:
            self._lead, self._negated = self._lead - {Role.NOT}, False
        if mention and self._lead == {Role.ON} and self._leads_to_their_item(index, mention):
            self._attached = False
        elif mention is None or self._lead or not self._adds_to_its_determiners(term, mention):
            mention = self._begin(term)

        if is_spared and Role.AND not in mention.lead:
            mention.marks.add(Role.NOT)
        role, self._degree = term.role, False
        if role is Role.IT and self._role(index + 1) in CONTENT and self._verb is not Role.CHANGE:
            role = Role.THE  # "that red one"
        elif role is Role.EVERY and mention.count:
            role = Role.IT  # "one of them"
        mention.marks.add(role)
        if term.role is Role.NUMBER and not mention.refers:
            mention.count = term.number
        elif term.role is Role.NUMBER and term.number > 1:  # "the two large ones", "all three"
            mention.marks.add(Role.EVERY)
            mention.count = term.number
        elif term.role in (Role.PLACE, Role.LAST):
            mention.place = int(term.number) - 1
        self._extend(mention, term)

    def _is_spared(self, index: int) -> bool:
        """ "No soil in the fern" and "don't wrap the fern" turn down something other than the item."""
        is_apart = self._role(index - 1) in (Role.STRANGER, Role.ON, Role.TO, Role.AND)
        is_an_item = any(
            it.role is Role.HEAD or self._menu.is_a_noun(it.options) for it in self._run(index + 1)
        )
        return Role.NOT in self._lead and is_apart and is_an_item

    def _adds_to_its_determiners(self, term: Term, mention: Mention) -> bool:
        """As in "the second" and "all three", but not in "make it three"."""
        if mention.has_content or not mention.marks.isdisjoint((Role.ONE, Role.IT)):
            return False
        if Role.EVERY in mention.marks and term.role is Role.ARTICLE:
            return False
        return not (mention.count and term.role is Role.NUMBER)

    def _points_to_the_open_one(self, index: int, mention: Mention) -> bool:
        """ "With a ribbon on it" says no more than "with a ribbon"."""
        if self._role(index - 1) not in (Role.ON, Role.TO) or self._verb is Role.CHANGE:
            return False
        if self._role(index) is Role.EVERY:
            return bool(mention.count)
        following = self._terms[index + 1 : index + 2]
        is_described = any(it.role in (Role.HEAD, Role.ONE) or self._is_the_word_one(it) for it in following)
        return self._role(index) is Role.IT and not is_described and self._role(index + 2) is not Role.NUMBER

    def _leads_to_their_item(self, index: int, mention: Mention) -> bool:
        """ "Ribbon on a small bouquet" gives the parts first."""
        are_loose = bool(mention.parts) and not (mention.marks or mention.verb or mention.is_named)
        return are_loose and self._role(index) is Role.ARTICLE and self._names_an_item(index + 1)

    def _names_an_item(self, index: int) -> bool:
        """Whether the values from here on say what an item is, and not only what it is like."""
        kinds = self._menu.kinds.values()
        return any(
            term.role is Role.HEAD or any(kind.identifying & term.options.keys() for kind in kinds)
            for term in self._run(index)
        )

    def _is_the_word_one(self, term: Term) -> bool:
        number = self._utterance.numbers.get(term.start) if term.role is Role.NUMBER else None
        return number is not None and number.may_be_pronoun

    def _leads_to_a_part(self, index: int, mention: Mention) -> bool:
        """Whether the determiner here opens no mention, as in "with a ribbon"."""
        role, lead = self._role(index), self._lead
        first = next(self._run(index + 1), None)
        if role not in (Role.ARTICLE, Role.NUMBER, Role.THE) or first is None or first.role is Role.HEAD:
            return False
        kinds = self._holding(mention.kinds, mention.parts, first)
        if not kinds or self._belongs_ahead(index + 1, mention):
            return False
        if any(term.role is Role.HEAD for term in self._run(index + 1)):
            return False
        if self._role(index - 1) in (Role.WITH, Role.NOT):
            return True
        if self._reaches_a_head(index + 1):
            return False
        is_optional = all(first.options.keys().isdisjoint(kind.identifying) for kind in kinds)
        is_one = role is not Role.NUMBER or (self._terms[index].number == 1 and self._attached)
        if self._is_listed(first):
            counts_the_part = (mention.count or 1) == 1 and not self._menu.is_a_noun(first.options)
            return (is_one or counts_the_part) and is_optional and not mention.refers
        shares_them_out = lead <= {Role.COMMA} and (mention.count or 1) > 1  # "two vases, a red and a white"
        return role is Role.ARTICLE and is_optional and not (Role.AND in lead or shares_them_out)

    # Strangers

    def _take_stranger(self, index: int) -> None:
        """A stranger is of note only where a word of the menu could stand."""
        term, mention = self._terms[index], self._open
        before, after = self._role(index - 1), self._role(index + 1)
        span = range(term.start, term.end)
        in_a_list = before in (Role.WITH, Role.NOT, Role.DEGREE) or (
            before in (Role.AND, Role.COMMA, Role.OR) and (self._attached or self._negated)
        )
        touches = index > 0 and self._terms[index - 1].end == term.start
        if mention and not self._lead and (touches or not mention.has_content):
            mention.strangers.append(span)
            is_named = Role.HEAD in mention.marks or any(part.attached for part in mention.parts)
            mention.is_strange = not is_named and after not in CONTENT and self._is_name(mention, term)
            self._extend(mention, term)
            if mention.is_strange:
                self._open = None
        elif mention and mention.has_content and in_a_list and touches:
            if not self._negated:  # What is not on the menu need not be left out.
                mention.strangers.append(span)
            mention.end = term.end
            self._lead = self._lead - {Role.NOT}  # It must not turn down the next item instead.
        elif before is Role.REMOVE and after in (Role.ON, Role.OFF):  # "Remove soil from the fern" keeps it.
            self._add_unknown(term)
            self._lead, self._verb = set(), None
        elif after in CONTENT and self._terms[index + 1].start == term.end and before is not Role.STOP:
            (mention or self._begin(term)).strangers.append(span)
        elif touches and (before in (Role.ADD, Role.AND, Role.WANT) or (mention and before is Role.COMMA)):
            self._add_unknown(term)
        else:
            self._lead_start = None

    def _is_name(self, mention: Mention, stranger: Term) -> bool:
        """Whether the stranger is the thing itself. After a full name, it is only an aside."""
        has_its_name = mention.refers or (mention.has_a_noun and mention.confidence > _SURE)
        return not (mention.parts and has_its_name)

    def _add_unknown(self, term: Term) -> None:
        span = range(term.start, term.end)
        unknown = Mention(term.start, term.end, [], set(self._lead), self._verb, strangers=[span])
        unknown.is_strange, unknown.first_word = True, term.start
        self._mentions.append(unknown)
        self._lead_start = None

    # Links

    def _take_link(self, index: int) -> None:
        """A word between mentions or parts. It joins the lead, and may start or end a verb or a negation."""
        term = self._terms[index]
        role = self._as_meant(index)
        if role in _CLOSING and not self._is_idle_link(index):
            self._open = None
        if role in _VERBS:
            self._verb = role
            self._attached = False
        elif role in (Role.STOP, Role.WANT) and self._lead.isdisjoint((*_VERBS, Role.NOT)):
            self._verb = None

        if role is Role.NOT:
            self._negated = True
        elif role in _AFFIRMING or role is Role.WANT:
            # "Don't want" and "without adding" are one negation.
            self._negated &= role in (Role.WANT, Role.ADD, Role.WITH) and self._role(index - 1) is Role.NOT
        if role is Role.WITH:
            self._attached = True
        elif role in (Role.CUE, Role.DEGREE):
            self._cues, self._degree = frozenset(term.options), True
            if role is Role.DEGREE and self._role(index + 1) is Role.VALUE:
                self._doubt_degree(index)

        if self._lead_start is None and term.end > term.start and not self._is_an_answer(index):
            self._lead_start = term.start
        self._lead = {*self._lead, role}

    def _doubt_degree(self, index: int) -> None:
        """ "Extra large" is not "large"."""
        term, value = self._terms[index], self._terms[index + 1]
        if not self._is_listed(value):
            self._degree = False
            if not self._menu.is_a_noun(value.options):
                (self._open or self._begin(term)).strangers.append(range(term.start, value.end))

    def _as_meant(self, index: int) -> Role:
        """A link's role in its place: the "add" of "don't add" is no verb."""
        if self._is_an_answer(index):
            return Role.SORRY
        if self._role(index) is Role.ADD and self._role(index - 1) is Role.NOT:
            return Role.WITH
        return self._role(index)

    def _is_an_answer(self, index: int) -> bool:
        """The "no" of "no, three" turns nothing down."""
        term = self._terms[index]
        act = self._utterance.act_at.get(term.start)
        if term.role is not Role.NOT or not (act and act.among("no") and act.end == term.end):
            return False
        negates = (*CONTENT, Role.CUE, Role.DEGREE, Role.STRANGER, Role.ANOTHER)
        return self._role(index + 1) not in ((*negates, Role.WANT) if act.among("negations") else negates)

    def _is_idle_link(self, index: int) -> bool:
        """ "On" and "to" part two mentions only before a pointer, or in a change: not in "on top"."""
        if self._role(index) not in (Role.ON, Role.TO):
            return False
        following, mention = self._role(index + 1), self._open
        if mention and self._goes_on_after_link(index + 1, mention):
            return True
        names_a_change = self._verb is Role.CHANGE and following in _NEW_VALUE
        return not names_a_change and following not in (*_DETERMINERS, Role.HEAD)

    def _goes_on_after_link(self, index: int, mention: Mention) -> bool:
        """ "With a ribbon on it", "a ribbon on a bouquet" and "a vase in a dark red" are each one mention."""
        if not mention.has_content:
            return False
        if self._points_to_the_open_one(index, mention) or self._leads_to_their_item(index, mention):
            return True
        describes_it = mention.is_named and self._verb is None and self._role(index) is Role.ARTICLE
        return describes_it and self._leads_to_a_part(index, mention)
