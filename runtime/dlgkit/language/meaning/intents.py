"""What a line asks the bot to do: start a task, or obey a command."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlgkit.language.lexicon import Lexicon
from dlgkit.language.line import Act, Line
from dlgkit.language.mentions import Mention, Scene
from dlgkit.language.stance import negation_before
from dlgkit.language.tokens import words_of
from dlgkit.language.understanding import Command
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

    def find(self, line: Line) -> Iterator[TaskHit]:
        for start, stem in enumerate(line.stems):
            for task, words, stems in self._by_first.get(stem, ()):
                # "My booking" speaks of an old one, and is no request to "book".
                derived = len(words) == 1 and line.words[start] != words[0]
                if not (derived and line.follows("possessives", start)) and (
                    found := _rest(line, start, stems)
                ):
                    yield TaskHit(
                        task, found, line.lexicon.stems(words) == tuple(line.stems[at] for at in found)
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


def _rest(line: Line, start: int, stems: Sequence[set[str]]) -> tuple[int, ...] | None:
    positions = [start]
    for wanted in stems[1:]:
        after = positions[-1] + 1
        reach = range(after, min(line.sentences[start].stop, after + 2 * _MOST_WORDS_BETWEEN))
        position = next((at for at in reach if line.stems[at] in wanted), None)
        if position is None:
            return None
        if line.small[after:position].count(False) > (1 if line.small[position] else _MOST_WORDS_BETWEEN):
            return None
        positions.append(position)
    return tuple(positions)


def winning_tasks(scene: Scene, hits: Sequence[TaskHit], mentions: Sequence[Mention]) -> list[TaskHit]:
    """The longest phrases that are not negated, and that no answer, longer value or command takes in."""
    line = scene.line
    values = {at: mention for mention in mentions for at in range(mention.start, mention.end)}

    def beaten(hit: TaskHit) -> bool:
        first, size = hit.positions[0], len(hit.positions)
        value, act = values.get(first), line.act_at.get(first)
        if value and hit.positions[-1] < value.end:
            answers = any(slot in scene.situation.asking for slot in value.options)
            if answers or value.end - value.start > size:
                return True
        if act and act.end - act.start > size and hit.positions[-1] < act.end:
            # A "yes, book it" to the bot's own question asks for nothing new.
            return not _COMMANDS.keys().isdisjoint(act.roles) or scene.situation.yes_no
        return False

    denied = {at for hit in hits if _is_denied(scene, hit) for at in hit.positions}
    dead = {line.clauses[at] for at in denied}
    scene.taken.update(denied)
    alive = [hit for hit in hits if not beaten(hit) and line.clauses[hit.positions[0]] not in dead]
    longest = max(((len(hit.positions), hit.exact) for hit in alive), default=None)
    best = {hit.task for hit in alive if (len(hit.positions), hit.exact) == longest}
    return [hit for hit in alive if hit.task in best]


def _is_denied(scene: Scene, hit: TaskHit) -> bool:
    act = negation_before(scene, hit.positions[0])
    answers = act is not None and "no" in act.roles and act.start == 0 and scene.situation.yes_no
    return act is not None and not answers and not scene.line.starts("inabilities", act.start)


def command_in(scene: Scene) -> Command | None:
    """The weightiest command that has a clause more or less to itself."""
    line, found = scene.line, set()
    if "?" in line.text and (
        not line or (line.marks[0].get("questions", (0,))[0] == len(line) and not line.acts)
    ):
        return Command.REPEAT if line else Command.HELP
    strangers: dict[range, int] = {}
    for act in scene.acts(*_COMMANDS):
        command = next(command for command in Command if command.value in act.roles)
        clause = line.clauses[act.start]
        if clause not in strangers:
            strangers[clause] = len(scene.unexplained(clause)) + 2 * any(
                at in scene.mention_at for at in clause
            )
        if strangers[clause] <= _allowance(scene, act, command) and not _is_negated(scene, act):
            found.add(command)
    ranked = sorted(found, key=lambda command: (command in _PLEASANTRIES, list(Command).index(command)))
    return ranked[0] if ranked else None


def _allowance(scene: Scene, act: Act, command: Command) -> int:
    """How many other words a command bears: "cancel the order", but not "where is the bus stop"."""
    line = scene.line
    if command in _DRASTIC:
        clause = line.clauses[act.start]
        asks_about = line.starts("questions", clause.start) and not line.starts("requests", clause.start)
        later = any(scene.does(at, "reservations") for at in range(act.end, min(clause.stop, act.end + 4)))
        if asks_about or later or line.follows("articles", act.start):
            return -1
        leads = not scene.unexplained(range(max(clause.start, act.start - 8), act.start))
        owned = line.starts("pointers", act.end) or line.starts("possessives", act.end)
        return int(leads and (owned or act.end - act.start > 1))
    if line.starts("units", act.end) or act.start in line.figures:  # "next week"
        return -1 if command is Command.MORE else 1
    return {Command.MORE: 3, Command.HELP: 0, Command.GREETING: 0}.get(command, 1)


def _is_negated(scene: Scene, act: Act) -> bool:
    negation = negation_before(scene, act.start)
    # "No cancel that" begins with an answer, where a language has a word for that alone.
    return negation is not None and "negations" in negation.roles
