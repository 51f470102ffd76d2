"""What a line asks the bot to do: start a task, or obey a command."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.tokens import words_of
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit_dsl.model.spec import Spec

_MOST_WORDS_BETWEEN = 3
_COMMANDS = {command.value: command for command in Command}
_PLEASANTRIES = (Command.GREETING, Command.THANKS)
_DRASTIC = (Command.CANCEL, Command.RESTART, Command.GOODBYE)


class TaskHit(NamedTuple):
    task: str
    positions: tuple[int, ...]
    exact: bool
    """In the author's own words, rather than by a synonym."""


class _Phrase(NamedTuple):
    task: str
    words: tuple[str, ...]
    stems: list[set[str]]
    """For each word, its stem and those of its synonyms."""


class Triggers:
    """The `on` phrases, by the words that matter in them. A few other words may come in between."""

    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        groups = [
            set(lexicon.stems(words_of(each))) for each in spec.language.words.get("request_synonyms", ())
        ]
        self._by_first: dict[str, list[_Phrase]] = defaultdict(list)
        self.words: set[str] = set()
        for task in spec.subtasks.values():
            for words in filter(None, (_telling_words(phrase, lexicon) for phrase in task.triggers)):
                stems = [
                    {stem}.union(*(each for each in groups if stem in each)) for stem in lexicon.stems(words)
                ]
                self.words.update(words)
                for stem in stems[0]:
                    self._by_first[stem].append(_Phrase(task.name, words, stems))

    def find(self, utterance: Utterance) -> Iterator[TaskHit]:
        for start, stem in enumerate(utterance.stems):
            for task, words, stems in self._by_first.get(stem, ()):
                # "My booking" speaks of an old one, and is no request to "book".
                derived = len(words) == 1 and utterance.words[start] != words[0]
                if not (derived and utterance.follows("possessives", start)) and (
                    found := _rest(utterance, start, stems)
                ):
                    yield TaskHit(
                        task,
                        found,
                        utterance.lexicon.stems(words) == tuple(utterance.stems[at] for at in found),
                    )


def _telling_words(phrase: str, lexicon: Lexicon) -> tuple[str, ...]:
    """Without its articles, and without the link in "speak to a person", which people vary."""
    words = [word for word in words_of(phrase) if not lexicon.is_determiner(word)] or list(words_of(phrase))
    if [word in lexicon.small_words for word in words] == [False, True, False] and (
        "swap_links",
        0,
    ) in lexicon.markers.get(words[1]):
        del words[1]
    return tuple(words)


def _rest(utterance: Utterance, start: int, stems: Sequence[set[str]]) -> tuple[int, ...] | None:
    positions = [start]
    for wanted in stems[1:]:
        after = positions[-1] + 1
        reach = range(after, min(utterance.sentences[start].stop, after + 2 * _MOST_WORDS_BETWEEN))
        position = next((at for at in reach if utterance.stems[at] in wanted), None)
        if position is None:
            return None
        if utterance.small[after:position].count(False) > (
            1 if utterance.small[position] else _MOST_WORDS_BETWEEN
        ):
            return None
        positions.append(position)
    return tuple(positions)


def winning_tasks(parse: ParseState, hits: Sequence[TaskHit], entities: Sequence[Entity]) -> list[TaskHit]:
    """The longest phrases that are not negated, and that no answer, longer value or command takes in."""
    utterance = parse.utterance
    values = {at: entity for entity in entities for at in range(entity.start, entity.end)}

    def beaten(hit: TaskHit) -> bool:
        first, size = hit.positions[0], len(hit.positions)
        value, act = values.get(first), utterance.act_at.get(first)
        if value and hit.positions[-1] < value.end:
            answers = any(slot in parse.context.asking for slot in value.options)
            if answers or value.end - value.start > size:
                return True
        if act and act.end - act.start > size and hit.positions[-1] < act.end:
            # A "yes, book it" to the bot's own question asks for nothing new.
            return not _COMMANDS.keys().isdisjoint(act.roles) or parse.context.yes_no
        return False

    denied = {at for hit in hits if _is_denied(parse, hit) for at in hit.positions}
    dead = {utterance.clauses[at] for at in denied}
    parse.taken.update(denied)
    alive = [hit for hit in hits if not beaten(hit) and utterance.clauses[hit.positions[0]] not in dead]
    longest = max(((len(hit.positions), hit.exact) for hit in alive), default=None)
    best = {hit.task for hit in alive if (len(hit.positions), hit.exact) == longest}
    return [hit for hit in alive if hit.task in best]


def _is_denied(parse: ParseState, hit: TaskHit) -> bool:
    act = negation_before(parse, hit.positions[0])
    answers = act is not None and "no" in act.roles and act.start == 0 and parse.context.yes_no
    return act is not None and not answers and not parse.utterance.starts("inabilities", act.start)


def command_in(parse: ParseState) -> Command | None:
    """The weightiest command that has a clause more or less to itself."""
    utterance, found = parse.utterance, set()
    if "?" in utterance.text and (
        not utterance
        or (utterance.marks[0].get("questions", (0,))[0] == len(utterance) and not utterance.acts)
    ):
        return Command.REPEAT if utterance else Command.HELP
    strangers: dict[range, int] = {}
    for act in parse.acts(*_COMMANDS):
        command = next(command for command in Command if command.value in act.roles)
        clause = utterance.clauses[act.start]
        if clause not in strangers:
            strangers[clause] = len(parse.unexplained(clause)) + 2 * any(
                at in parse.mention_at for at in clause
            )
        if strangers[clause] <= _allowance(parse, act, command) and not _is_negated(parse, act):
            found.add(command)
    ranked = sorted(found, key=lambda command: (command in _PLEASANTRIES, list(Command).index(command)))
    return ranked[0] if ranked else None


def _allowance(parse: ParseState, act: Act, command: Command) -> int:
    """How many other words a command bears: "cancel the order", but not "where is the bus stop"."""
    utterance = parse.utterance
    if command in _DRASTIC:
        clause = utterance.clauses[act.start]
        asks_about = utterance.starts("questions", clause.start) and not utterance.starts(
            "requests", clause.start
        )
        later = any(parse.does(at, "reservations") for at in range(act.end, min(clause.stop, act.end + 4)))
        if asks_about or later or utterance.follows("articles", act.start):
            return -1
        leads = not parse.unexplained(range(max(clause.start, act.start - 8), act.start))
        owned = utterance.starts("pointers", act.end) or utterance.starts("possessives", act.end)
        return int(leads and (owned or act.end - act.start > 1))
    if utterance.starts("units", act.end) or act.start in utterance.figures:  # "next week"
        return -1 if command is Command.MORE else 1
    return {Command.MORE: 3, Command.HELP: 0, Command.GREETING: 0}.get(command, 1)


def _is_negated(parse: ParseState, act: Act) -> bool:
    negation = negation_before(parse, act.start)
    # "No cancel that" begins with an answer, where a language has a word for that alone.
    return negation is not None and "negations" in negation.roles
