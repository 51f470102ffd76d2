"""From a line of text to what it says.

1. `Line` finds what the language alone can tell: words, clauses, numbers and acts such as "no".
2. A finder for each type proposes mentions, and the longest wins each word.
3. `stance` drops what a question only mentions and marks what is negated; `owners` gives the rest to slots.
4. What is left of the line is read for indifference, a yes or no, and a command.
"""

from collections.abc import Collection, Sequence
from functools import cached_property

from dlgkit.language.finders.dates import relate_dates
from dlgkit.language.meaning import wholesale
from dlgkit.language.meaning.findings import Findings, gather
from dlgkit.language.meaning.free_text import asked_text
from dlgkit.language.meaning.intents import command_in, winning_tasks
from dlgkit.language.meaning.naming import settle, slots_named
from dlgkit.language.meaning.offers import row_talk, take_row
from dlgkit.language.meaning.owners import assign_owners
from dlgkit.language.meaning.verdicts import Verdict, verdict
from dlgkit.language.mentions import HIGH, Mention, Scene
from dlgkit.language.stance import mark_negations, negation_before, without_asides
from dlgkit.language.understanding import Command, Situation, Understanding
from dlgkit.language.vocabulary import Vocabulary
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import ANY, TextType, YesNoType

_ORDINARY_TEXT = (None, Command.GREETING, Command.THANKS, Command.MORE)
"""What is no command when the bot has asked for free text."""


class Listener:
    """Keeps nothing about a conversation, so one serves any number of them at once."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._spec)

    def understand(self, text: str, situation: Situation) -> Understanding:
        asked = [self._spec.slots[name] for name in situation.asking]
        if secret := next((slot for slot in asked if slot.secret), None):
            return self._secret(text, situation, secret)
        scene, mentions, tasks = self._survey(text, situation)
        if texts := [slot for slot in asked if isinstance(slot.type, TextType)]:
            return self._free_text(scene, mentions, tasks, texts[0])
        return self._interpret(scene, mentions, tasks)

    def _survey(self, text: str, situation: Situation) -> tuple[Scene, list[Mention], tuple[str, ...]]:
        """The scene, its mentions with their owners, and the tasks that the line asks for."""
        vocabulary, spec = self._vocabulary, self._spec
        line = vocabulary.read(text)
        possible = spec.slots if situation.slots is None else situation.slots
        scene = vocabulary.scene(line, situation, possible)
        mentions = vocabulary.mentions(scene)
        hits = winning_tasks(scene, list(vocabulary.triggers.find(line)), mentions)
        denied = {at for start in scene.taken for at in range(start, line.clauses[start].stop)}
        tasks = tuple(dict.fromkeys(hit.task for hit in hits))
        own = {slot for task in tasks for slot in spec.slots_under(task)}
        if hits:
            won = scene.taken | {position for hit in hits for position in hit.positions}
            scene = vocabulary.scene(line, situation, {*own, *(situation.slots or ()), *situation.asking})
            scene.taken |= won
            mentions = _beside_tasks(vocabulary.mentions(scene), [hit.positions for hit in hits], own, scene)
        mentions = [each for each in mentions if each.start not in denied]  # "don't send 50 to Bob"
        scene.taken |= denied
        scene.claim(mentions)
        mentions = without_asides(scene, mentions, own.difference(situation.slots or ()))
        mark_negations(scene, mentions)
        assign_owners(scene, mentions)
        relate_dates(scene, mentions)
        return scene, mentions, tasks

    def _interpret(self, scene: Scene, mentions: Sequence[Mention], tasks: tuple[str, ...]) -> Understanding:
        settling = scene.situation.settling
        if settling and (picked := settle(scene, settling, mentions)):
            unclear = dict(settling.options)
            rest = [each for each in mentions if each.end - each.start < len(scene.line)]
            found = gather(scene, [each for each in rest if each.options.keys().isdisjoint(unclear)])
            found.fill(*picked)
            return found.understanding(tasks=tasks)
        talk = row_talk(scene, mentions, self._vocabulary.times)
        found = gather(scene, [each for each in mentions if not talk or each not in talk.beaten])
        if talk:
            take_row(scene, found, talk)
        wholesale.take_unnamed_values(scene, found)
        said = verdict(scene, found)
        question = talk.question if talk else None
        named = () if question else slots_named(scene, found, said.answer)
        said = _for_the_question(scene, found, said, busy=bool(named or tasks))
        command = _command(scene, said, busy=bool(found or named or tasks or question))
        return found.understanding(
            answer=said.answer,
            hedged=said.hedged,
            command=command,
            tasks=tasks,
            named=named,
            question=question,
        )

    def _free_text(
        self, scene: Scene, mentions: Sequence[Mention], tasks: tuple[str, ...], slot: Slot
    ) -> Understanding:
        text, others = asked_text(scene, slot.name, mentions)
        if not scene.line and (slot.cues or text == "?" or not text.isprintable()):
            return self._interpret(scene, mentions, tasks)
        if scene.line and text == scene.line.text.strip():
            heard = self._interpret(scene, mentions, tasks)
            if _is_no_text(scene, heard, slot):
                return heard
        found = gather(scene, others)
        if text:
            found.fill(slot.name, text)
        return found.understanding()

    def _secret(self, text: str, situation: Situation, slot: Slot) -> Understanding:
        """Nothing is mended or guessed, and no word of the line goes anywhere else."""
        line = self._vocabulary.read(text)
        scene = self._vocabulary.scene(line, Situation(situation.now, (slot.name,)), [slot.name])
        mentions = [] if isinstance(slot.type, TextType) else self._vocabulary.mentions(scene)
        command = None if mentions or scene.unexplained(range(len(line))) else command_in(scene)
        if command not in _ORDINARY_TEXT:
            return Understanding(command=command)
        found = Findings()
        if isinstance(slot.type, YesNoType) and (answer := verdict(scene, found).answer) is not None:
            found.fill(slot.name, answer)
        elif isinstance(slot.type, TextType) and text.strip():
            found.fill(slot.name, text)
        elif len(mentions) == 1 and not negation_before(scene, mentions[0].start):
            option = mentions[0].options[slot.name]
            if option.value is None:
                found.invalid.append(slot.name)
            elif option.confidence == HIGH:
                found.fill(slot.name, option.value)
        return found.understanding()


def _is_no_text(scene: Scene, heard: Understanding, slot: Slot) -> bool:
    """Whether a line is clearly something else than the free text that was asked for."""
    line = scene.line
    if heard.question and line.is_question(0):
        return True
    if scene.unexplained(range(len(line))):
        return False
    answers = bool(scene.situation.reading) and heard.answer is not None
    orders = heard.command not in _ORDINARY_TEXT or (bool(heard.tasks) and len(line) > 1)
    return answers or orders or bool(heard.named) or heard.values.get(slot.name) is ANY


def _beside_tasks(
    mentions: Sequence[Mention], phrases: Sequence[Sequence[int]], own: Collection[str], scene: Scene
) -> list[Mention]:
    """The values that no longer task phrase takes in, given to the task's own slots where they fit one."""
    sizes = {position: len(phrase) for phrase in phrases for position in phrase}
    kept = [each for each in mentions if sizes.get(each.start, 0) <= each.end - each.start]
    for mention in kept:
        options = {slot: option for slot, option in mention.options.items() if slot in own}
        if options and not any(map(scene.expects, mention.options)):
            mention.options = options
    return kept


def _for_the_question(scene: Scene, found: Findings, said: Verdict, *, busy: bool) -> Verdict:
    """A yes or no goes to the slot asked for, else to the bot's own question."""
    situation = scene.situation
    if said.answer is not None and not busy and wholesale.take_yes_or_no(scene, found, said.answer):
        return Verdict(None)
    if (situation.changing or situation.settling) and not (found or busy) and scene.acts("nothing"):
        return Verdict(situation.changing)
    return said if situation.reading or situation.yes_no or not (found or busy) else Verdict(None)


def _command(scene: Scene, said: Verdict, *, busy: bool) -> Command | None:
    """Only cancelling and starting over count beside other business."""
    command = command_in(scene)
    if command in (Command.CANCEL, Command.RESTART):
        return command
    pleasantry = command in (Command.GREETING, Command.THANKS, Command.GOODBYE)
    answered = said.answer if command is Command.GOODBYE else said.answer is not None
    return None if busy or (pleasantry and answered) else command
