"""Which command an utterance gives: cancel, repeat, help and the like."""

from typing import get_args

from dlgkit.nlu.lexicon import CommandList
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import ParseState
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act, Utterance

COMMAND_LISTS: tuple[CommandList, ...] = get_args(CommandList)
_PLEASANTRIES = (Command.GREETING, Command.THANKS)
_BY_WEIGHT = (*(command for command in Command if command not in _PLEASANTRIES), *_PLEASANTRIES)
_DRASTIC = (Command.CANCEL, Command.RESTART, Command.GOODBYE)
_OTHER_WORDS_BORNE = {Command.MORE: 3, Command.HELP: 0, Command.GREETING: 0}
"""Any other command bears one."""
_CONDITION_REACH = 4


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
