"""Which phrases and clauses of a line could be a request, and which answer, refuse or cancel instead."""

from collections.abc import Collection, Sequence

from dlgkit.nlu.commands import COMMAND_LISTS, command_in
from dlgkit.nlu.meaning.phrases import PhraseHit
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act, Utterance

MOST_WORDS = 80
"""Of a longer line, only the start is scored."""


# Phrases that do not stand


def is_taken_in(parse: ParseState, hit: PhraseHit, values: dict[int, Entity]) -> bool:
    """Whether the phrase is an answer, or lies inside a longer value or a longer command."""
    context, first, last, size = parse.context, hit.positions[0], hit.positions[-1], len(hit.positions)

    def answers(position: int) -> bool:
        return position in values and not values[position].options.keys().isdisjoint(context.asking)

    if hit.intent == context.task and any(map(answers, hit.positions)):
        return True  # "I lost my card", when the task on "lost my card" asks why
    value = values.get(first)
    if value and last < value.end and (answers(first) or len(value.span) > size):
        return True
    act = parse.utterance.act_at.get(first)
    if act and last < act.end and act.end - act.start > size:
        # A "yes, book it" to the bot's own question asks for nothing new.
        return act.among(*COMMAND_LISTS) or context.yes_no
    return False


def is_negated(parse: ParseState, hit: PhraseHit, in_longest: Collection[int]) -> bool:
    """A negation that is part of a longer phrase negates nothing: "not received my parcel"."""
    utterance, first = parse.utterance, hit.positions[0]
    negation = negation_before(parse, first)
    if negation is None:  # A prohibition reaches further than a negation does.
        lead = range(utterance.clauses[first].start, first)
        return _prohibits(utterance, lead) and not any(at in in_longest for at in lead)
    if negation.start in in_longest:
        return False
    if parse.utterance.starts("inabilities", negation.start):  # "I can't log in"
        return False
    answers = negation.among("no") and negation.start == 0 and parse.context.yes_no
    return not answers


def is_cancelled(parse: ParseState, hit: PhraseHit, in_longest: Collection[int]) -> bool:
    """The task is the object of "cancel the refund"."""
    utterance = parse.utterance
    before, _ = utterance.beside(hit.positions[0], hit.positions[0] + 1)
    for position in reversed(before):
        if act := utterance.act_at.get(position):
            is_verb = act.among("cancel") and not utterance.follows("articles", act.start)
            has_object = act.end == hit.positions[0] or utterance.lexicon.is_determiner(
                utterance.words[act.end]
            )
            return is_verb and has_object and position not in in_longest
        if not utterance.small[position]:
            break
    return False


def is_unwanted(utterance: Utterance, hit: PhraseHit) -> bool:
    """ "I don't want a refund" turns it down, where "I haven't had my refund" tells how things are."""
    clause = utterance.clauses[hit.positions[0]]
    negation = utterance.negation_before(hit.positions[0])
    return _declines(utterance, clause) or negation is None or not utterance.starts("lacks", negation.start)


def most_literal(hits: Sequence[PhraseHit]) -> list[PhraseHit]:
    """Of those for the same words: "open an incident", rather than "open incidents"."""
    literal = {hit.positions for hit in hits if hit.literal}
    return [hit for hit in hits if hit.literal or hit.positions not in literal]


# Clauses that could be a request


def open_clauses(
    parse: ParseState, values: dict[int, Entity], hits: Sequence[PhraseHit], refused: Sequence[PhraseHit]
) -> list[range]:
    utterance = parse.utterance
    phrased = {utterance.clauses[at] for hit in hits for at in hit.positions}
    closed = {utterance.clauses[at] for hit in refused for at in hit.positions}
    clauses = dict.fromkeys([*utterance.clauses[:MOST_WORDS], *sorted(phrased, key=min)])
    busy = {clause for clause in clauses if clause not in phrased and _answers(parse, values, clause)}

    def is_open(clause: range) -> bool:
        if clause in closed or clause in busy or _declines(utterance, clause):
            return False
        if busy and not asks(utterance, clause):  # "Friday, the day that I lost my card"
            return False
        acts = [utterance.act_at[at] for at in clause if at in utterance.act_at]
        if not acts or utterance.unexplained(clause):
            return True
        is_aside = any(act.among("help", "repeat", "more", "corrections", "approvals") for act in acts)
        return not is_aside and _asks_how(utterance, clause)

    return [clause for clause in clauses if clause in phrased or is_open(clause)]


def _answers(parse: ParseState, values: dict[int, Entity], clause: range) -> bool:
    """Whether the clause is for the running task: it gives one of its values, or would change one."""
    utterance, context = parse.utterance, parse.context
    if not (context.task or context.asking or context.reading):
        return False
    given = [values[at] for at in clause if at in values and at not in utterance.inquiries]
    if any(parse.expects(slot) for entity in given for slot in entity.options):
        return True
    if given and not utterance.asks_about(clause.start):
        return True
    names_a_slot = any(hit.cue.kind in ("name", "hint") and hit.start in clause for hit in parse.hits)
    return names_a_slot and parse.has_act(clause, "changes", "objections")


def asks(utterance: Utterance, clause: range) -> bool:
    return utterance.is_question(clause.start) or utterance.has("requests", clause)


def _asks_how(utterance: Utterance, clause: range) -> bool:
    """ "How do I cancel?" is a question, where "can I cancel?" is the command."""
    return utterance.starts("inner_inquiries", clause.start)


def _declines(utterance: Utterance, clause: range) -> bool:
    """Whether it says what is not wanted: "I don't need a new one", "please don't block it"."""
    return utterance.has("declines", clause) or _prohibits(utterance, clause)


def _prohibits(utterance: Utterance, span: range) -> bool:
    """Whether it opens with a "don't" that governs all of it."""
    start = utterance.past("connectives", utterance.past("but", span.start))
    act = utterance.act_at.get(start)
    if start not in span or (act and not act.among("negations", "no")):  # "never mind", "don't worry"
        return False
    opening = range(start, utterance.past("prohibitions", start))
    return bool(opening) and not utterance.has("lacks", opening)


def has_other_business(
    parse: ParseState, values: dict[int, Entity], clauses: Sequence[range], drastic: Sequence[Act]
) -> bool:
    """Whether the line does something for the running task, which a weak guess must not hold up."""
    context = parse.context
    if context.task is None:
        return False
    if drastic and command_in(parse) in (Command.CANCEL, Command.RESTART):
        return True
    answers = (context.yes_no or bool(context.reading)) and bool(
        parse.acts("yes", "approvals", "no", "objections")
    )
    return answers or any(parse.utterance.clauses[at] not in clauses for at in values)


def is_incidental(parse: ParseState, values: dict[int, Entity], position: int) -> bool:
    """A word that could be in any request: "actually", "hello", or part of a number, a date or a code."""
    if entity := values.get(position):
        return not any(it.choices or it.yes_no or it.free_text for it in parse.types_of(entity))
    act = parse.utterance.act_at.get(position)
    return act is not None and act.among("corrections", "greeting", "thanks")
