"""What the user said in one turn, with all that its language alone can tell about it.

Every reader, of slots or of devices, stands on this: one set of tokens and clauses, one notion of a
question, and one negation.

- A position counts tokens, and a span ends one past its last.
- An *act* is a phrase that does something in a conversation, such as "no". Acts never overlap.
- A *mark* is a phrase of any other word list. Marks overlap freely, with each other and with acts.
- Every token is in one clause, and every clause in one sentence.
- Nothing here knows a spec, and nothing changes once it is built.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from dlgkit.nlu.lexicon import NUMBERED, ActList, Lexicon, MarkList, Mender
from dlgkit.nlu.markup import without_markup
from dlgkit.nlu.numbers import Number
from dlgkit.nlu.words import Token, tokenize

NEGATING: tuple[ActList, ...] = ("negations", "removals")
"""The word lists that turn down what follows them."""

MOST_FIGURES = 500
"""A line with more is a pasted table, and none of them is read, which bounds the time that it takes."""

_NEAR = 8
_MOST_QUOTED = 60
_NEGATION_REACH = 7
_SENTENCE_END = re.compile(r"[?!;\n。？！]|\.")
_CLAUSE_END = re.compile(r"[,:()，、—–]| -|- ")


class Act(NamedTuple):
    start: int
    end: int
    roles: frozenset[ActList]
    """The word lists that the phrase is in."""

    @property
    def span(self) -> range:
        return range(self.start, self.end)

    def among(self, *roles: ActList) -> bool:
        return not self.roles.isdisjoint(roles)


class Mark(NamedTuple):
    end: int
    number: int


@lru_cache(maxsize=4096)
def _marks_of(
    meanings: tuple[tuple[MarkList, int], ...], start: int, end: int
) -> tuple[Mapping[MarkList, Mark], Mapping[MarkList, int], bool]:
    """One phrase's marks at its start and at its end, and whether it is a figure. Common words have many."""
    starting = {role: Mark(end, number) for role, number in meanings}
    return starting, dict.fromkeys(starting, start), not NUMBERED.isdisjoint(starting)


def _without_pauses(tokens: list[Token], lexicon: Lexicon) -> list[Token]:
    """Closes up "twenty, um, five". Elsewhere an "um" does no harm, and an "ER" may be a value."""

    def is_figure(word: str) -> bool:
        return word[:1].isdecimal() or any(role in NUMBERED for role, _ in lexicon.markers.get(word))

    kept: list[Token] = []
    pauses: list[Token] = []
    for token in tokens:
        if token.word in lexicon.hesitations and token.gap.endswith(" "):
            pauses.append(token)
            continue
        closes_up = pauses and kept and is_figure(kept[-1].word) and is_figure(token.word)
        kept += [token._replace(gap=" ")] if closes_up else [*pauses, token]
        pauses = []
    return kept + pauses


class Utterance:
    def __init__(self, text: str, lexicon: Lexicon, mend: Mender | None = None) -> None:
        self.text = text
        self.plain = without_markup(text)
        """As long as the text, with a messenger's markup blanked."""
        self.lexicon = lexicon
        self.tokens = tokenize(self.plain)
        self.typed = [token.word for token in self.tokens]
        if not lexicon.hesitations.isdisjoint(self.typed):
            self.tokens = _without_pauses(self.tokens, lexicon)
            self.typed = [token.word for token in self.tokens]
        self.span = range(len(self.tokens))
        self.words = mend(self.typed) if mend else self.typed
        """As typed, but for typos in the language's own words and in the spec's cues."""
        self.stems = lexicon.stems(self.words)
        self.small = [word in lexicon.small_words for word in self.words]

        self.marks: list[Mapping[MarkList, Mark]] = [{}] * (len(self.tokens) + 1)
        """For each position, the longest phrase of each list that starts there."""
        self.marks_ending: list[Mapping[MarkList, int]] = [{}] * (len(self.tokens) + 1)
        """For each position, the start of the longest phrase of each list that ends there."""
        self.roles: set[MarkList] = set()
        """The lists that have a mark anywhere, so that a reader can see at once that it has nothing to do."""
        self.figures = {position for position, word in enumerate(self.words) if word[:1].isdecimal()}
        """Where digits start, or a phrase that stands for a number, such as a month's name."""
        self._find_marks()
        self.has_unread_figures = len(self.figures) > MOST_FIGURES
        if self.has_unread_figures:
            self.figures = set()
        self.numbers: dict[int, Number] = {}
        self.numbers_ending: dict[int, Number] = {}
        for number in lexicon.numbers.find(self.tokens, self.words) if self.figures else ():
            self.numbers[number.start] = self.numbers_ending[number.end] = number

        self.acts: list[Act] = []
        self.act_at: dict[int, Act] = {}
        self.act_roles: set[ActList] = set()
        self._find_acts()

        self.clauses: list[range] = []
        self.sentences: list[range] = []
        """For each token, the clause and the sentence that it is in."""
        self._divide()

    def __len__(self) -> int:
        return len(self.tokens)

    # Words

    def source(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def quoted(self, start: int, end: int) -> str:
        """Words as the bot may say them back: on one line, and not too many."""
        words = " ".join(self.plain[self.tokens[start].start : self.tokens[end - 1].end].split())
        return words if len(words) <= _MOST_QUOTED else words[:_MOST_QUOTED] + "…"

    def gap_after(self, position: int) -> str:
        following = self.tokens[position + 1].start if position + 1 < len(self) else None
        return self.plain[self.tokens[position].end : following]

    def capitalised(self, position: int) -> bool:
        """As a name is: not a lone letter, an acronym or a word such as "Yes"."""
        _, start, end, _ = self.tokens[position]
        return (
            self.text[start].isupper() and not self.text[start:end].isupper() and position not in self.act_at
        )

    def names_owner(self, position: int) -> bool:
        """Whether the word is like "Ana's", and unlike "it's"."""
        endings = tuple(self.lexicon.language.words.get("possessive_endings", ()))
        return not self.small[position] and self.source(position, position + 1).endswith(endings)

    def unexplained(self, span: Iterable[int], explained: Collection[int] = ()) -> list[int]:
        """The positions of words that are no small word, no act, and not among the `explained`."""
        return [at for at in span if not (self.small[at] or at in self.act_at or at in explained)]

    # Marks and acts

    def starts(self, role: MarkList, position: int) -> bool:
        return role in self.marks[position]

    def follows(self, role: MarkList, position: int) -> bool:
        """Whether a phrase of this list ends just before the position."""
        return role in self.marks_ending[position]

    def has(self, role: MarkList, span: range) -> bool:
        return role in self.roles and any(role in self.marks[position] for position in span)

    def past(self, role: MarkList, position: int) -> int:
        """The end of the phrase of this list that starts here, or the same position if none does."""
        mark = self.marks[position].get(role)
        return mark.end if mark else position

    def linked(self, end: int, start: int, *roles: MarkList) -> bool:
        """Whether just a dash, or a phrase of these lists, lies between two spans."""
        if end == start < len(self):
            return self.tokens[start].gap.strip() in ("-", "–")
        start -= self.follows("articles", start)
        return any(end < self.past(role, end) == start for role in roles)

    def make_range(self, first: int, end: int, start: int) -> bool:
        """Whether the spans `first`..`end` and `start`.. are the ends of a range, or alternatives."""
        between = self.follows("range_starts", first) and self.linked(end, start, "and")
        return between or self.linked(end, start, "range_links", "or")

    def act(self, position: int, values: Collection[int] = ()) -> Act | None:
        """The act here, unless `values` has all its positions: "Quit Lane" quits nothing."""
        act = self.act_at.get(position)
        if act and position in values and all(at in values for at in act.span):
            return None
        return act

    # Clauses

    def joined(self, position: int) -> bool:
        """Whether there is a token here, in the same clause as the one before."""
        return 0 < position < len(self.tokens) and self.clauses[position].start < position

    def ends_phrase(self, end: int) -> bool:
        """Whether what ends here stands alone, unlike the "3rd" of "3rd floor"."""
        return not self.joined(end) or self.small[end] or end in self.act_at

    def opens_clause(self, position: int) -> bool:
        after_link = self.follows("connectives", position) or self.follows("but", position)
        return after_link or not self.joined(position)

    def before(self, position: int, reach: int) -> range:
        """The positions before this one in its sentence, nearest first."""
        return range(position - 1, max(self.sentences[position].start, position - reach) - 1, -1)

    def beside(self, start: int, end: int) -> tuple[range, range]:
        """The few positions on each side of a span, within its clause."""
        first, stop = self.clauses[start].start, self.clauses[end - 1].stop
        return range(max(first, start - _NEAR), start), range(end, min(stop, end + _NEAR))

    # Questions

    def is_question(self, position: int) -> bool:
        """By its question mark, or by the word that opens its clause."""
        clause = self.clauses[position]
        linked = self.starts("but", clause.start) or self.starts("connectives", clause.start)
        return self.starts("questions", clause.start + linked) or "?" in self.gap_after(clause.stop - 1)

    def asks_about(self, position: int) -> bool:
        """Whether a question opens here that is no request: "is there", but not "can you"."""
        return self.starts("questions", position) and not self.starts("requests", position)

    @cached_property
    def inquiries(self) -> set[int]:
        """The positions inside questions about how things are, such as "does it stop at Ely?"."""
        inside: set[int] = set()
        stop = 0
        for start, marks in enumerate(self.marks):
            opener = marks.get("inner_inquiries") or marks.get("inquiries")
            if opener is None or start < stop:
                continue
            is_request = self.past("requests", start) >= opener.end  # "how about"
            if is_request or not ("inner_inquiries" in marks or self.opens_clause(start)):
                continue
            # It runs to the end of its sentence, or to a request.
            rest = range(opener.end, self.sentences[start].stop)
            requests = (at for at in rest if self.starts("requests", at) and self.opens_clause(at))
            stop = next(requests, rest.stop)
            if not self.has("availability", range(start, stop)):  # "is it free on Friday?" proposes Friday
                inside.update(range(start, stop))
        return inside

    # Negation

    def negation_before(
        self,
        start: int,
        values: Collection[int] = (),
        cues: Collection[int] = (),
        roles: Collection[ActList] = NEGATING,
    ) -> Act | None:
        """The negation that governs the words at `start`: one in their clause, with little else between.

        A negation stops at the positions of other `values`, passes those of `cues`, and bears one other word.
        """
        if not self.acts:
            return None
        clause = self.clauses[start].start
        first = clause - self.starts("but", clause)  # "anything but Monday"
        strangers = 0
        for position in self.before(start, min(_NEGATION_REACH, start - first)):
            act = self.act(position, values)
            if act and act.among(*roles):
                # "No I want Friday": this "no" answers the bot. A language may have one word for both.
                answers = act.roles >= {"no", "removals"} and act.end < start and self.small[act.end]
                return None if answers else act
            if act and act.among("corrections", "changes", "only"):
                return None
            if position in values or self.starts("and", position) or self.starts("limits", position):
                return None
            strangers += len(self.unexplained([position], cues))
            if strangers > 1:
                return None
        return None

    # Building

    def _find_marks(self) -> None:
        marks, marks_ending = self.marks, self.marks_ending
        for start, end, meanings in self.lexicon.markers.find(self.words):
            starting, ending, is_figure = _marks_of(meanings, start, end)
            marks[start] = {**marks[start], **starting} if marks[start] else starting
            marks_ending[end] = {**ending, **marks_ending[end]} if marks_ending[end] else ending
            self.roles.update(starting)
            if is_figure:
                self.figures.add(start)

    def _find_acts(self) -> None:
        longest: dict[int, tuple[int, tuple[ActList, ...]]] = {}
        for start, end, roles in self.lexicon.acts.find(self.words):
            # "No, problem" and "no problem" differ, so a phrase stops at punctuation.
            if end == start + 1 or not any(token.gap.strip(" -") for token in self.tokens[start + 1 : end]):
                longest[start] = end, roles
        for start, (end, roles) in longest.items():
            if start not in self.act_at:
                if "but" in self.marks[start] and self._follows_any(start):
                    roles = ("negations",)
                self.acts.append(act := Act(start, end, frozenset(roles)))
                self.act_at |= dict.fromkeys(range(start, end), act)
                self.act_roles.update(roles)

    def _follows_any(self, position: int) -> bool:
        """As the "but" of "any colour but white" does."""
        act = self.act_at.get(position - 2)
        after_a_noun = position - 1 not in self.act_at and self.tokens[position].gap == " "
        return after_a_noun and act is not None and act.among("any_of")

    def _divide(self) -> None:
        clause = sentence = 0
        for position in self.span[1:]:
            gap, is_but = self.tokens[position].gap, "but" in self.marks[position]
            if gap == " " and not is_but:
                continue
            stop = self._ends_sentence(position)
            if stop or is_but or _CLAUSE_END.search(gap):
                self.clauses += [range(clause, position)] * (position - clause)
                clause = position
            if stop:
                self.sentences += [range(sentence, position)] * (position - sentence)
                sentence = position
        end = len(self.tokens)
        self.clauses += [range(clause, end)] * (end - clause)
        self.sentences += [range(sentence, end)] * (end - sentence)

    def _ends_sentence(self, position: int) -> bool:
        gap, before = self.tokens[position].gap, self.words[position - 1]
        after_initial = gap == "." and len(before) == 1 and before.isalpha()
        return not after_initial and bool(_SENTENCE_END.search(gap))
