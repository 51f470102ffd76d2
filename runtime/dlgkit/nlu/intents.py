"""What an utterance asks the bot to do: start a task, or obey a command.

Tasks are found in two steps. `Triggers.find` proposes a hit wherever a task's phrase is, knowing nothing of
the dialogue. `winning_tasks` then decides among the hits, given negations, values and the bot's question.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from dlgkit.nlu.lexicon import CommandList, Lexicon
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Spec

_MOST_WORDS_BETWEEN = 3
_COMMAND_LISTS: tuple[CommandList, ...] = get_args(CommandList)
_PLEASANTRIES = (Command.GREETING, Command.THANKS)
_BY_WEIGHT = (*(command for command in Command if command not in _PLEASANTRIES), *_PLEASANTRIES)
_DRASTIC = (Command.CANCEL, Command.RESTART, Command.GOODBYE)
_OTHER_WORDS_BORNE = {Command.MORE: 3, Command.HELP: 0, Command.GREETING: 0}
"""Any other command bears one."""
_CONDITION_REACH = 4


class TaskHit(NamedTuple):
    task: str
    positions: tuple[int, ...]
    exact: bool
    """In the author's own words, rather than by a synonym."""

    @property
    def rank(self) -> tuple[int, bool]:
        return len(self.positions), self.exact


class _Phrase(NamedTuple):
    task: str
    words: tuple[str, ...]
    stems: list[set[str]]
    """For each word, its stem and those of its synonyms."""


# Tasks


class Triggers:
    """The `on` phrases, by the words that matter in them. A few other words may come in between."""

    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        synonyms: dict[str, set[str]] = defaultdict(set)
        for entry in spec.language.words.get("request_synonyms", ()):
            group = lexicon.stems(words_of(entry))
            for stem in group:
                synonyms[stem].update(group)

        self._by_first: dict[str, list[_Phrase]] = defaultdict(list)
        self.words: set[str] = set()
        for task in spec.subtasks.values():
            for words in filter(None, (_telling_words(phrase, lexicon) for phrase in task.triggers)):
                stems = [{stem} | synonyms[stem] for stem in lexicon.stems(words)]
                self.words.update(words)
                for stem in stems[0]:
                    self._by_first[stem].append(_Phrase(task.name, words, stems))

    def find(self, utterance: Utterance) -> Iterator[TaskHit]:
        for start, stem in enumerate(utterance.stems):
            for phrase in self._by_first.get(stem, ()):
                derived = len(phrase.words) == 1 and utterance.words[start] != phrase.words[0]
                if derived and utterance.follows("possessives", start):
                    continue  # "my booking" speaks of an old one, and is no request to "book"
                if positions := _match(utterance, start, phrase.stems):
                    said = tuple(utterance.stems[at] for at in positions)
                    yield TaskHit(phrase.task, positions, exact=said == utterance.lexicon.stems(phrase.words))


def _telling_words(phrase: str, lexicon: Lexicon) -> tuple[str, ...]:
    """Without its articles, and without the link in "speak to a person", which people vary."""
    words = [word for word in words_of(phrase) if not lexicon.is_determiner(word)] or list(words_of(phrase))
    small = [word in lexicon.small_words for word in words]
    if small == [False, True, False] and ("swap_links", 0) in lexicon.markers.get(words[1]):
        del words[1]
    return tuple(words)


def _match(utterance: Utterance, start: int, stems: Sequence[set[str]]) -> tuple[int, ...] | None:
    """The positions of a phrase's words, given that of its first."""
    positions = [start]
    for wanted in stems[1:]:
        after = positions[-1] + 1
        reach = range(after, min(utterance.sentences[start].stop, after + 2 * _MOST_WORDS_BETWEEN))
        position = next((at for at in reach if utterance.stems[at] in wanted), None)
        if position is None:
            return None
        most_between = 1 if utterance.small[position] else _MOST_WORDS_BETWEEN
        if utterance.small[after:position].count(False) > most_between:
            return None
        positions.append(position)
    return tuple(positions)


def winning_tasks(parse: ParseState, hits: Sequence[TaskHit], entities: Sequence[Entity]) -> list[TaskHit]:
    """The hits of the tasks with the longest phrases, of those that nothing negates or takes in.

    The words of a negated phrase are marked as taken.
    """
    if not hits:
        return []
    clauses = parse.utterance.clauses
    denied = {at for hit in hits if _is_denied(parse, hit) for at in hit.positions}
    parse.taken.update(denied)
    dead_clauses = {clauses[at] for at in denied}

    values = {at: entity for entity in entities for at in entity.span}
    alive = [
        hit
        for hit in hits
        if clauses[hit.positions[0]] not in dead_clauses
        and not _is_taken_in(parse, hit, values.get(hit.positions[0]))
    ]
    best = max((hit.rank for hit in alive), default=None)
    winners = {hit.task for hit in alive if hit.rank == best}
    return [hit for hit in alive if hit.task in winners]


def _is_denied(parse: ParseState, hit: TaskHit) -> bool:
    negation = negation_before(parse, hit.positions[0])
    if negation is None or parse.utterance.starts("inabilities", negation.start):  # "I can't log in"
        return False
    answers = negation.among("no") and negation.start == 0 and parse.context.yes_no
    return not answers


def _is_taken_in(parse: ParseState, hit: TaskHit, value: Entity | None) -> bool:
    """Whether the phrase lies inside an answer, a longer value or a longer command."""
    last, size = hit.positions[-1], len(hit.positions)
    if value and last < value.end:
        answers = not value.options.keys().isdisjoint(parse.context.asking)
        if answers or len(value.span) > size:
            return True
    act = parse.utterance.act_at.get(hit.positions[0])
    if act and last < act.end and act.end - act.start > size:
        # A "yes, book it" to the bot's own question asks for nothing new.
        return act.among(*_COMMAND_LISTS) or parse.context.yes_no
    return False


# Commands


def command_in(parse: ParseState) -> Command | None:
    """The weightiest command that has a clause more or less to itself."""
    utterance = parse.utterance
    if "?" in utterance.text and not utterance.acts:
        if not utterance:
            return Command.HELP
        if utterance.past("questions", 0) == len(utterance):  # "what?"
            return Command.REPEAT

    found = set()
    other_words: dict[range, int] = {}
    for act in parse.acts(*_COMMAND_LISTS):
        command = next(Command(role) for role in _COMMAND_LISTS if role in act.roles)
        clause = utterance.clauses[act.start]
        if clause not in other_words:  # a value counts double
            other_words[clause] = len(parse.unexplained(clause)) + 2 * parse.has_entity(clause)
        if _is_meant(parse, act, command, other_words[clause]):
            found.add(command)
    return min(found, key=_BY_WEIGHT.index, default=None)


def _is_meant(parse: ParseState, act: Act, command: Command, other_words: int) -> bool:
    utterance = parse.utterance
    negation = negation_before(parse, act.start)
    # "No cancel that" begins with an answer, where a language has a word for that alone.
    if negation and negation.among("negations"):
        return False
    if command in _DRASTIC:
        return _is_an_order(parse, act, other_words)
    if utterance.starts("units", act.end) or act.start in utterance.figures:  # "next week"
        return command is not Command.MORE and other_words <= 1
    return other_words <= _OTHER_WORDS_BORNE.get(command, 1)


def _is_an_order(parse: ParseState, act: Act, other_words: int) -> bool:
    """A command that loses work must be plain: "cancel the order", but not "where is the bus stop"."""
    utterance, clause = parse.utterance, parse.utterance.clauses[act.start]
    before, after = utterance.beside(act.start, act.end)
    is_noun = utterance.follows("articles", act.start)
    conditional = parse.has_act(after[:_CONDITION_REACH], "reservations")  # "cancel it later"
    if is_noun or conditional or utterance.asks_about(clause.start):
        return False
    if other_words != 1:
        return other_words == 0
    # The one other word can only be its object.
    owned = utterance.starts("pointers", act.end) or utterance.starts("possessives", act.end)
    return not parse.unexplained(before) and (owned or act.end - act.start > 1)
