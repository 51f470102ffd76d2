"""The words around a secret. Giving one often sets off a call, so like a yes it must be unqualified."""

from collections.abc import Sequence

from dlgkit.nlu.commands import command_in, only_hesitates
from dlgkit.nlu.lexicon import ActList, MarkList
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.neighbours import Neighbours
from dlgkit.nlu.parse_state import HIGH, Entity, ParseState
from dlgkit.nlu.retractions import retractions
from dlgkit.nlu.slot_values import Findings
from dlgkit.nlu.understanding import Command, Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.way_out import ORDINARY_TEXT
from dlgkit.nlu.yes_no import has_unfriendly_sign, is_cut_short, verdict
from dlgkit_dsl.model.spec import Slot

_OBJECTIONS: tuple[ActList, ...] = (
    *("no", "objections", "negations", "removals", "refusals"),
    *("changes", "corrections", "reservations", "wait", "cancel", "restart"),
)
_PRESENTING: tuple[MarkList, ...] = ("secret_names", "secret_fillers", "hesitations", "thinking_aloud")


def read_secret(
    parse: ParseState, slot: Slot, entities: Sequence[Entity], neighbours: Neighbours, *, is_retry: bool
) -> Understanding:
    """Nothing is guessed, no word of the utterance goes anywhere else, and an objection outweighs it."""
    utterance = parse.utterance
    if not (entities or parse.unexplained(utterance.span)):
        command = Command.WAIT if only_hesitates(utterance) else command_in(parse)
        if command not in ORDINARY_TEXT:
            return Understanding(command=command)

    if not slot.type.yes_no and (objected := _objection(parse, slot, entities, is_retry=is_retry)):
        return objected

    found = Findings()
    if slot.type.yes_no and (answer := verdict(parse, found).answer) is not None:
        found.fill(slot.name, answer)
    elif slot.type.free_text and utterance.text.strip():
        found.fill(slot.name, utterance.text)
    elif len(entities) == 1 and not negation_before(parse, entities[0].start):
        parse.claim(entities)
        (entity,) = neighbours.account_for(parse, entities)
        option = entity.option
        if option.value is None or entity.unread:
            found.invalid.append(slot.name)
        elif option.confidence == HIGH and _only_presents(parse, entity):
            found.fill(slot.name, option.value)
    return found.understanding()


def _objection(
    parse: ParseState, slot: Slot, entities: Sequence[Entity], *, is_retry: bool
) -> Understanding | None:
    """What a line such as "2468, no wait, stop" says in place of its secret.

    "I meant 1500" may be about a sum, so it gives the secret only if one has just been refused.
    """
    utterance = parse.utterance
    if slot.type.free_text:
        secret = set(range(_start_of_afterthought(utterance)))
    else:
        secret = {position for entity in entities for position in entity.span}
    if not secret:
        return None
    acts = [act for act in utterance.acts if secret.isdisjoint(act.span)]
    for command in (Command.CANCEL, Command.RESTART):
        if any(command.value in act.roles and not utterance.negation_before(act.start) for act in acts):
            return Understanding(command=command)
    if slot.type.free_text and not any(act.among("wait", "corrections", "objections") for act in acts):
        return None  # it may end in "no"
    if is_retry and not slot.type.free_text:
        acts = [act for act in acts if not (act.roles == {"corrections"} and act.end <= min(secret))]
    takes_back = any(phrase.start not in secret for phrase in retractions(parse))
    objects = takes_back or any(act.among(*_OBJECTIONS) for act in acts)
    return Understanding(answer=False) if objects else None


def _start_of_afterthought(utterance: Utterance) -> int:
    """A password may have any words. Only closing clauses with no word of their own are not part of it."""
    start = len(utterance)
    while start and not utterance.unexplained(clause := utterance.clauses[start - 1]):
        if not utterance.tokens[clause.start].gap.endswith(" "):
            break
        start = clause.start
    return start


def _only_presents(parse: ParseState, secret: Entity) -> bool:
    """Whether the other words do no more than "the code is" does. "The amount is 1500" gives no PIN."""
    utterance = parse.utterance
    before, after = range(secret.start), range(secret.end, len(utterance))
    if "currencies" in utterance.roles and utterance.has("currencies", range(secret.start)):
        return False
    if parse.acts("help", "skip", "repeat") or any(map(utterance.asks_about, before[:1])):
        return False  # "why do you need 1234"
    if has_unfriendly_sign(utterance) or (after and is_cut_short(utterance)):
        return False
    explained = {*parse.taken, *utterance.act_at}
    explained.update(at for hit in parse.hits for at in range(hit.start, hit.end))
    for start in utterance.span:
        explained.update(*(range(start, utterance.past(role, start)) for role in _PRESENTING))
    return all(
        at in explained or (utterance.small[at] and utterance.starts("yes_fillers", at))
        for at in utterance.span
    )
