"""Which command an utterance gives: cancel, repeat, help and the like."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import get_args

from dlgkit.nlu.lexicon import ActList, CommandList, Lexicon, MarkList
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import ParseState
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.types import Value

COMMAND_LISTS: tuple[CommandList, ...] = get_args(CommandList)
_PLEASANTRIES = (Command.GREETING, Command.THANKS)
_BY_WEIGHT = (*(command for command in Command if command not in _PLEASANTRIES), *_PLEASANTRIES)
_DRASTIC = (Command.CANCEL, Command.RESTART, Command.GOODBYE)
_OTHER_WORDS_BORNE = {Command.MORE: 3, Command.HELP: 0, Command.GREETING: 0}
"""Any other command bears one."""
_CONDITION_REACH = 4
_ALTERING: frozenset[ActList] = frozenset(("cancel", "restart", "skip", "changes"))
_HESITATIONS: tuple[MarkList, ...] = ("thinking_aloud", "hesitations")
_WORDS_OF_GREETING = 2
"""With more other words than this, a line says something that "hello" does not answer."""


def command_in(parse: ParseState) -> Command | None:
    """The weightiest command that has a clause more or less to itself."""
    utterance = parse.utterance
    if "?" in utterance.text and all(act.among("corrections") for act in utterance.acts):
        if not utterance:
            return Command.HELP
        apology = utterance.act_at.get(0)
        if utterance.past("questions", apology.end if apology else 0) == len(utterance):  # "sorry, what?"
            return Command.REPEAT

    found = set()
    other_words: dict[range, int] = {}
    for act in parse.acts(*COMMAND_LISTS):
        command = next(Command(role) for role in COMMAND_LISTS if role in act.roles)
        clause = utterance.clauses[act.start]
        if clause not in other_words:  # a value counts double
            other_words[clause] = len(parse.unexplained(clause)) + 2 * parse.has_entity(clause)
        if _is_meant(parse, act, command, other_words[clause]):
            found.add(command)
    return min(found, key=_BY_WEIGHT.index, default=None)


def command_beside(parse: ParseState, answer: bool | None, *, busy: bool) -> Command | None:
    """Beside any yes or no. In a line that is `busy` with more, only cancelling and starting over count."""
    command = command_in(parse)
    if command in (Command.CANCEL, Command.RESTART):
        return command
    if busy:
        return None
    if command is None and answer is None and only_hesitates(parse.utterance):
        return Command.WAIT
    context = parse.context
    if command is Command.GOODBYE and answer and (context.task or context.reading or context.choosing):
        return None
    if command is Command.GREETING and len(parse.unexplained(parse.utterance.span)) > _WORDS_OF_GREETING:
        return None
    if command in (Command.GREETING, Command.THANKS) and answer is not None:
        return None
    return command


def cancels_after_a_yes(parse: ParseState) -> bool:
    """ "Yes, cancel the card" agrees to freeze it more often than it calls that off."""
    context, utterance = parse.context, parse.utterance
    if not (context.task and context.yes_no and parse.acts("cancel")) or context.changing:
        return False
    opens_with_yes = any(act.start == 0 for act in parse.firm_yeses())
    thinks_again = parse.acts("no", "corrections", "reservations", "wait")
    return opens_with_yes and utterance.sentences[0] == utterance.span and not thinks_again


def only_takes_back(parse: ParseState, values: Mapping[str, Value]) -> bool:
    """The "forget it" of "two, forget it, make it three" is about a value, and not the task."""
    cancel = parse.acts("cancel")[-1]
    # A day or a time may only be when they will ring back.
    others = {slot: value for slot, value in values.items() if not isinstance(value, dt.date | dt.time)}
    chooses_another = any(parse.known.get(slot, value) != value for slot, value in others.items())
    if chooses_another and parse.utterance.starts("retractions", cancel.start):
        return True  # "Never mind, I'll collect."
    later = (act for act in parse.acts("corrections") if act.start >= cancel.end)
    return any(parse.has_entity(range(act.end, len(parse.utterance))) for act in later)


def only_hesitates(utterance: Utterance) -> bool:
    position = 0
    while (end := max(utterance.past(role, position) for role in _HESITATIONS)) > position:
        position = end
    return 0 < position == len(utterance) and "?" not in utterance.text


def claim_proposed_verb(parse: ParseState, task_names: Sequence[str]) -> bool:
    """After "Shall I cancel it?", the "cancel" of "yes, cancel it" is no command. Tells if there is one.

    It must be the main verb of the question, or of the task's name. The same goes for a question's "skip",
    "restart" and "change", but only beside a yes and with nothing to act on.
    """
    context, utterance = parse.context, parse.utterance
    if utterance.act_roles.isdisjoint(_ALTERING) or context.changing:
        return False
    gives_the_answer = any(slot in context.asking for it in parse.entity_at.values() for slot in it.options)
    if not (context.yes_no or gives_the_answer):
        return False
    proposed = altering_verbs(utterance.lexicon, questions_in(context.proposed))
    of_the_task = altering_verbs(utterance.lexicon, task_names)
    only_agrees = parse.firm_yeses() and not (parse.entity_at or parse.hits or "but" in utterance.roles)

    own = []
    for act in utterance.acts:
        verb = utterance.stems[act.start]
        if act.among("cancel"):
            is_own = verb in proposed or verb in of_the_task
        else:
            is_own = verb in proposed and bool(only_agrees) and not parse.unexplained(utterance.span)
        if is_own and not (is_forbidden(utterance, act) or negation_before(parse, act.start)):
            own.append(act)
    parse.taken.update(at for act in own for at in act.span)
    return bool(own)


def altering_verbs(lexicon: Lexicon, texts: Iterable[str]) -> Sequence[str]:
    """The stem of each text's main verb, if that is one such as "cancel" or "change"."""
    verbs = []
    for words in map(words_of, texts):
        opening = list(
            takewhile(lambda it: it in lexicon.small_words or "yes" in lexicon.acts.get(it), words)
        )
        verb = words[len(opening)] if len(opening) < len(words) else ""
        is_a_noun = bool(opening) and lexicon.is_determiner(opening[-1])  # "the stop"
        if not (is_a_noun or _ALTERING.isdisjoint(lexicon.acts.get(verb))):
            verbs.append(verb)
    return lexicon.stems(verbs)


def questions_in(prompt: str) -> list[str]:
    return re.findall(r"[^.!?]*\?", prompt)


def is_forbidden(utterance: Utterance, act: Act) -> bool:
    """As in "please don't cancel it", whose first two words are also a "no"."""
    return utterance.joined(act.start) and utterance.follows("prohibitions", act.start)


def _is_meant(parse: ParseState, act: Act, command: Command, other_words: int) -> bool:
    utterance = parse.utterance
    negation = negation_before(parse, act.start)
    # "No cancel that" begins with an answer, where a language has a word for that alone.
    if negation and negation.among("negations"):
        return False
    if is_forbidden(utterance, act):
        return False
    if command in _DRASTIC:
        return _is_an_order(parse, act, other_words)
    describes = utterance.follows("articles", act.start) and not utterance.ends_phrase(act.end)
    if describes and command not in (Command.MORE, Command.HELP):  # "a repeat order"
        return False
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
    # The one other word can only be its object, unlike that of "leave it by the door".
    owned = utterance.starts("pointers", act.end) or utterance.starts("possessives", act.end)
    is_next = bool(parse.unexplained(after[:1])) or utterance.starts("articles", act.end)
    return not parse.unexplained(before) and (owned or (is_next and act.end - act.start > 1))
