"""Whether a line, where free text was asked for, is the text or the user's way out of the question.

Any words can be a note, so this goes by how much of the line is something else. A line that is mostly a
question, a request or a cancellation is not stored. One that only mentions such words is. Between the two,
the user is asked.
"""

from enum import IntEnum

from attrs import evolve

from dlgkit.nlu.free_text import past_openers
from dlgkit.nlu.meaning.requests import Request
from dlgkit.nlu.parse_state import ParseState
from dlgkit.nlu.understanding import Command, Understanding
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Language, Slot
from dlgkit_dsl.model.types import ANY

ORDINARY_TEXT = (None, Command.GREETING, Command.THANKS, Command.MORE)
"""What is no command when the bot has asked for free text."""
_HALF = 0.5


class Leaving(IntEnum):
    NO = 0
    PERHAPS = 1
    YES = 2


class WaysOut:
    def __init__(self, language: Language) -> None:
        self._messages = WordList(language, "messages")
        self._dealings = WordList(language, "dealings")
        self._misgivings = WordList(language, "misgivings")
        self._questions = WordList(language, "plain_questions")

    def taken(self, parse: ParseState, slot: Slot, heard: Understanding, request: Request) -> Leaving:
        """`heard` is what the line would otherwise mean, and `request` the task that it would ask for."""
        if heard.command is Command.CANCEL and all(_says_where(parse, act) for act in parse.acts("cancel")):
            heard = evolve(heard, command=None)
        if _says_nothing_else(parse, slot, heard):
            return Leaving.YES
        cancels = max(_cancels(parse, heard, self._dealings), self._regrets(parse, heard))
        question = [ask.fixed_text for ask in slot.asks]
        if self._messages.spans(words_of(" ".join([slot.label, *question]))):  # "What is your question?"
            complains = parse.has_any_act("negations") or "inabilities" in parse.utterance.roles
            is_a_phrase = request.share == 1 and not (heard.guessed or complains)
            return max(cancels, _requests(parse, heard, request)) if is_a_phrase else cancels
        return max(cancels, _requests(parse, heard, request), _asks(parse, self._questions))

    def _regrets(self, parse: ParseState, heard: Understanding) -> Leaving:
        """Such as "I've changed my mind", with nothing that it could be about but the whole task."""
        words = parse.utterance.words
        inside = self._misgivings.positions(words)
        others = [at for at in parse.unexplained(parse.utterance.span) if words[at] not in self._dealings]
        return Leaving.PERHAPS if (inside or heard.called_off) and inside.issuperset(others) else Leaving.NO


def _says_nothing_else(parse: ParseState, slot: Slot, heard: Understanding) -> bool:
    """Whether every word is part of an answer, a command or a question about a row."""
    utterance = parse.utterance
    if heard.question and utterance.is_question(0):
        return True
    if utterance.unexplained(utterance.span, {*parse.entity_at, *parse.in_cues}):
        return False
    answers = bool(parse.context.reading) and heard.answer is not None
    leaves_open = heard.values.get(slot.name) is ANY
    return any((answers, heard.command not in ORDINARY_TEXT, leaves_open, heard.named))


def _says_where(parse: ParseState, act: Act) -> bool:
    """ "Leave it with them" and "drop it in here" cancel nothing."""
    utterance = parse.utterance
    return (
        utterance.joined(act.end)
        and utterance.starts("relatives", act.end)
        and not utterance.starts("pointers", act.end)
    )


def _cancels(parse: ParseState, heard: Understanding, dealings: WordList) -> Leaving:
    """ "Cancel my order" does, "please cancel the newspaper" does not, and "stop, it's the red door" may."""
    utterance = parse.utterance
    if heard.command not in (Command.CANCEL, Command.RESTART):
        return Leaving.NO
    others = [at for at in parse.unexplained(utterance.span) if utterance.words[at] not in dealings]
    if not others:
        return Leaving.YES
    acts = parse.acts("cancel", "restart")
    has_own_clause = any(
        utterance.clauses[act.start] not in map(utterance.clauses.__getitem__, others) for act in acts
    )
    return Leaving.PERHAPS if has_own_clause else Leaving.NO


def _requests(parse: ParseState, heard: Understanding, request: Request) -> Leaving:
    utterance = parse.utterance
    if not heard.tasks:
        return Leaving.NO
    in_phrases = {at for hit in request.hits for at in hit.positions}
    if heard.tasks == (parse.context.task,):  # It may be asked for again, with other values.
        says_more = any(at not in in_phrases for at in parse.unexplained(utterance.span))
        return Leaving.YES if in_phrases and heard.values and not says_more else Leaving.NO
    # The scorer passes over "leave it" and "drop it", which in a note are half the point.
    telling = len(utterance.unexplained(utterance.span))
    acts = (act for act in utterance.acts if act.start not in in_phrases)
    verbs = sum(act.among("cancel", "removals") and utterance.joined(act.end) for act in acts)
    share = request.share * telling / (telling + verbs) if telling else request.share

    is_put_as_one = any(utterance.is_question(at) or _opens_a_request(utterance, at) for at in utterance.span)
    if heard.doubtful:
        return Leaving.PERHAPS if is_put_as_one and share >= _HALF else Leaving.NO
    if heard.guessed and share >= _HALF and _tells_and_asks(parse):
        return Leaving.PERHAPS  # "I was told it was free. Why was I charged?"
    if (share == 1 and len(utterance) > 1) or (is_put_as_one and share > _HALF):
        return Leaving.YES
    return Leaving.PERHAPS if share > _HALF or (is_put_as_one and share == _HALF) else Leaving.NO


def _tells_and_asks(parse: ParseState) -> bool:
    """Whether it has a question, and something to say outside it."""
    utterance = parse.utterance
    tells = not all(map(utterance.is_question, parse.unexplained(utterance.span)))
    return tells and any(map(utterance.is_question, utterance.span))


def _opens_a_request(utterance: Utterance, position: int) -> bool:
    """ "I want" and "I'd like" do. A lone "please" opens as many notes."""
    end = utterance.past("requests", position)
    return end > position + 1 or (end > position and utterance.starts("wishes", end))


def _asks(parse: ParseState, plain_questions: WordList) -> Leaving:
    """ "Could you ring twice?" and "when you come, ring twice" are notes, though they open as questions."""
    utterance = parse.utterance
    asked, marked = 0, False
    for sentence in dict.fromkeys(utterance.sentences):
        has_mark = "?" in utterance.gap_after(sentence[-1])
        for clause in dict.fromkeys(utterance.clauses[sentence.start : sentence.stop]):
            start = past_openers(utterance, clause.start)
            is_plain = plain_questions.at(utterance.words, start) is not None
            is_inverted = is_plain or start in utterance.inquiries
            if utterance.asks_about(start) and (has_mark or is_inverted):
                asked += len(clause)
                marked |= has_mark or is_plain
    statements = [at for at in parse.unexplained(utterance.span) if not utterance.is_question(at)]
    if asked <= _HALF * len(utterance) and (statements or not asked):
        return Leaving.NO
    return Leaving.YES if marked and not statements else Leaving.PERHAPS
