"""Acts to text. This is the last step of a turn, and nothing reads what it writes.

`Renderer.render` plans the reply as a whole: one apology, then one sentence for the values noted, then the
other statements in order, then the question and its hints. The words for each act are a function that is
registered on `realise`, and the lines that would answer a question are one on `answers`.
"""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, singledispatch
from typing import TYPE_CHECKING

from dlgkit.nlg import acts
from dlgkit.nlg.prompts import Prompts
from dlgkit.nlg.wording import Values, Wording
from dlgkit_dsl.model.spec import Spec

if TYPE_CHECKING:
    from dlgkit.domain import Domain
    from dlgkit.nlg.device_names import Namer
    from dlgkit.nlg.hints import Hints
    from dlgkit.nlg.speech import Speaker

_WHOLE_SENTENCES = re.compile(r".*[.!](?=\s+[A-ZÀ-Ý])", re.DOTALL)
"""Up to the start of another, since "Dr." ends none."""


class Renderer:
    def __init__(self, spec: Spec, domain: "Domain | None" = None, prompts: Prompts | None = None) -> None:
        self.spec = spec
        self._domain = domain
        self.prompts = prompts or Prompts(Wording(spec))
        self.wording = self.prompts.wording

    def render(self, statements: Sequence[acts.Statement], question: acts.Question, now: dt.datetime) -> str:
        in_full = question.form == "full"
        echoes = in_full and isinstance(question, acts.Ask) and question.echo
        reworded = in_full and isinstance(question, acts.Ask) and question.reworded
        sentences, apologies, noted, others = [], [], {}, []
        for act in statements:
            match act:
                case acts.Preamble():
                    sentences.append(realise(act, self, now))
                case acts.Apology():
                    apologies.append(act)
                case acts.Noted():
                    noted[act.slot] = act.value
                case _:
                    others.append(act)

        if apologies and not reworded:
            sentences.append(realise(apologies[0], self, now))
        if noted and not echoes:
            read = question.searched if in_full and isinstance(question, acts.Offer) else question.reading
            unread = {slot: value for slot, value in noted.items() if slot not in read}
            sentences.append(self.naming("noted", unread, now))
        for act in others:
            sentences.append(realise(act, self, now))
        if echoes:
            sentences.append(self.naming("so_far" if apologies else "noted", noted | question.reading, now))
        if question.form != "unsaid":
            sentences += self._put(question, now)
        return joined(sentences)

    def choices(self, question: acts.Question, now: dt.datetime) -> tuple[str, ...]:
        """Lines that would answer, where there is a closed set of them."""
        return tuple(answers(question, self, now))

    @cached_property
    def speaker(self) -> "Speaker":
        from dlgkit.nlg.speech import Speaker

        return Speaker(self.spec, self._domain)

    @cached_property
    def hints(self) -> "Hints":
        from dlgkit.nlg.hints import Hints

        return Hints(self, self._domain)

    @cached_property
    def namer(self) -> "Namer":
        from dlgkit.nlg.device_names import Namer

        if self._domain is None:  # as for any other thing that a saved act speaks of and the spec has lost
            raise KeyError("devices")
        return Namer(self.spec.language, self._domain.inventory)

    @cached_property
    def task_names(self) -> dict[str, str]:
        """For each task, a phrase that starts it and no other."""
        tasks = {root: self.spec.subtasks[root].triggers for root in self.spec.roots}
        uses = Counter(phrase for phrases in tasks.values() for phrase in set(phrases))
        return {
            task: next((phrase for phrase in phrases if uses[phrase] == 1), phrases[0])
            for task, phrases in tasks.items()
            if phrases
        }

    @cached_property
    def intent_names(self) -> dict[str, str]:
        return self.task_names | {faq.name: faq.questions[0] for faq in self.spec.faqs}

    def naming(self, phrase: str, values: Values, now: dt.datetime) -> str:
        return self.wording.sentence(phrase, values=self.wording.mentions(values, now)) if values else ""

    def _put(self, question: acts.Question, now: dt.datetime) -> list[str]:
        sentences = [realise(question, self, now)]
        if question.hint:
            hint = self._hint(question, now)
            if hint not in sentences[0]:  # the style may have given the same example
                sentences.append(hint)
        if question.commands:
            sentences.append(self.wording.sentence("hint_commands"))
        return sentences

    def _hint(self, question: acts.Question, now: dt.datetime) -> str:
        if isinstance(question, acts.AskTask | acts.AskAnythingElse):
            return self.prompts.some_of([self.wording.quoted(name) for name in self.task_names.values()])
        if question.wants_yes_or_no:
            return self.wording.sentence("hint_yes_no")
        return self.prompts.hint(self.spec.slots[question.asking], now) if question.asking else ""


def joined(sentences: Iterable[str]) -> str:
    """A sentence that ends in a line break, as a list does, keeps it."""
    text = ""
    for sentence in filter(None, sentences):
        text += sentence if not text or text.endswith("\n") else f" {sentence}"
    return text.rstrip("\n")


@singledispatch
def realise(act: acts.Statement | acts.Question, nlg: Renderer, now: dt.datetime) -> str:
    if type(act) is not acts.Question:
        raise NotImplementedError(f"There are no words for {type(act).__name__}.")
    return ""


@singledispatch
def answers(question: acts.Question, nlg: Renderer, now: dt.datetime) -> Sequence[str]:
    if question.asking:
        return nlg.prompts.choices(nlg.spec.slots[question.asking])
    return nlg.prompts.yes_or_no if question.wants_yes_or_no else ()


# Statements


@realise.register
def _notice(act: acts.Notice | acts.Apology, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence(act.name)


@realise.register
def _preamble(act: acts.Preamble, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.render(act.statements, acts.NO_QUESTION, now)


@realise.register
def _prompt(act: acts.Prompt, nlg: Renderer, now: dt.datetime) -> str:
    text = nlg.wording.render(act.template, act.values, act.results, now)  # which logs what is missing
    if act.is_complete:
        return text
    # The sentences before the first hole may be the only word that a call went through.
    opening = act.template.pieces[0]
    whole = _WHOLE_SENTENCES.match(opening) if isinstance(opening, str) else None
    return joined([whole[0] if whole else "", nlg.wording.sentence("no_details")])


@realise.register
def _so_far(act: acts.SoFar, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.naming("so_far", act.values, now)


@realise.register
def _choices(act: acts.Choices, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.prompts.on_offer(nlg.prompts.choices(nlg.spec.slots[act.slot]))


@realise.register
def _too_late(act: acts.TooLate, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence("too_late", label=nlg.spec.slots[act.slot].label)


@realise.register
def _withheld(act: acts.Withheld, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence("secret_withheld", label=nlg.spec.slots[act.slot].label)


@realise.register
def _out_of_range(act: acts.OutOfRange, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.prompts.limits(nlg.spec.slots[act.slot], now, act.fault)


@realise.register
def _name_task(act: acts.NameTask, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence(act.name, task=nlg.wording.quoted(nlg.intent_names[act.task]))


@realise.register
def _no_rows(act: acts.NoRows, nlg: Renderer, now: dt.datetime) -> str:
    wording = nlg.wording
    if not act.wanted:
        return wording.sentence("no_rows_at_all")
    sentences = [wording.about_search("no_rows", act.wanted, now)]
    if len(act.wanted) > 1:
        sentences.append(wording.sentence("hint_change", labels=wording.slots_named(act.wanted)))
    return joined(sentences)


@realise.register
def _row_details(act: acts.RowDetails, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.prompts.details(nlg.spec.slots[act.slot], act.row, act.columns, now) + "\n"


# Questions


def _slot_question(act: acts.Question, nlg: Renderer, now: dt.datetime) -> str:
    assert act.asking
    if act.prompt:
        return _prompt(act.prompt, nlg, now)
    return nlg.prompts.default_question(nlg.spec.slots[act.asking])


@realise.register
def _ask(act: acts.Ask, nlg: Renderer, now: dt.datetime) -> str:
    text, slots = _slot_question(act, nlg, now), nlg.spec.slots
    if act.decision is None or act.form != "full" or act.reworded:
        return text
    assert act.asking
    others = [slots[other] for other in act.decision.empty if other != act.asking]
    return nlg.prompts.styled(text, act.decision.style, slots[act.asking], others, now, hinted=act.hint)


@realise.register
def _offer(act: acts.Offer, nlg: Renderer, now: dt.datetime) -> str:
    assert act.asking
    count = act.start + len(act.options) + act.later
    text = nlg.wording.sentence("take_it") if count == 1 else _slot_question(act, nlg, now)
    if act.form != "full":
        return text
    rows = nlg.prompts.listing(nlg.spec.slots[act.asking], act.options, act.start, count, now)
    return joined([nlg.wording.about_search("searched", act.searched, now), rows, text])


@answers.register
def _row_labels(question: acts.Offer, nlg: Renderer, now: dt.datetime) -> Sequence[str]:
    assert question.asking
    return [nlg.wording.row(nlg.spec.slots[question.asking], row, now) for row in question.options]


@realise.register
def _read_back(act: acts.ReadBack, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence("confirm", values=nlg.wording.mentions(act.reading, now))


@realise.register
def _go_ahead(act: acts.GoAhead, nlg: Renderer, now: dt.datetime) -> str:
    if act.prompt:
        return _prompt(act.prompt, nlg, now)
    if not act.reading:
        return nlg.wording.sentence("go_ahead_bare")
    return nlg.wording.sentence("go_ahead", values=nlg.wording.mentions(act.reading, now))


@realise.register
def _ask_retry(act: acts.AskRetry, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence("try_again")


@realise.register
def _ask_change(act: acts.AskChange, nlg: Renderer, now: dt.datetime) -> str:
    wording = nlg.wording
    if len(act.options) == 1:
        return wording.sentence("change_it", labels=wording.slots_named(act.options))
    sentences = []
    if act.options:
        sentences.append(wording.sentence("what_to_change", labels=wording.slots_named(act.options)))
    if act.form == "full" or not act.options:
        sentences.append(wording.sentence("change_or_cancel"))
    return joined(sentences)


@answers.register
def _slot_labels(question: acts.AskChange, nlg: Renderer, now: dt.datetime) -> Sequence[str]:
    return [nlg.spec.slots[slot].label for slot in question.options]


def _is_about_the_slot(question: acts.AskMeaning) -> bool:
    """Whether the options differ in whose the value is, rather than in the value."""
    options = question.ambiguity.options
    return len({slot for slot, _ in options}) == len(options)


@realise.register
def _ask_meaning(act: acts.AskMeaning, nlg: Renderer, now: dt.datetime) -> str:
    wording = nlg.wording
    if _is_about_the_slot(act):
        labels = wording.slots_named(slot for slot, _ in act.ambiguity.options)
        return wording.sentence("which_slot", text=act.ambiguity.text, labels=labels)
    return wording.sentence("which_value", values=wording.either(answers(act, nlg, now)))


@answers.register
def _meanings(question: acts.AskMeaning, nlg: Renderer, now: dt.datetime) -> Sequence[str]:
    slots, options = nlg.spec.slots, question.ambiguity.options
    if question.wants_yes_or_no:
        return nlg.prompts.yes_or_no
    if _is_about_the_slot(question):
        return [slots[slot].label for slot, _ in options]
    one_slot = len({slot for slot, _ in options}) == 1
    name = nlg.wording.show if one_slot else nlg.wording.mention
    return [name(slots[slot], value, now) for slot, value in options]


@realise.register
def _ask_task(act: acts.AskTask | acts.AskAnythingElse, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence("ask_task" if isinstance(act, acts.AskTask) else "ask_anything_else")


@answers.register
def _every_task(
    question: acts.AskTask | acts.AskAnythingElse, nlg: Renderer, now: dt.datetime
) -> Sequence[str]:
    return list(nlg.task_names.values())


@realise.register
def _which_task(act: acts.WhichTask, nlg: Renderer, now: dt.datetime) -> str:
    names = [nlg.wording.quoted(nlg.intent_names[task].rstrip("?.!")) for task in act.options]
    return nlg.wording.sentence("which_task", tasks=nlg.wording.either(names))


@answers.register
def _some_tasks(question: acts.WhichTask, nlg: Renderer, now: dt.datetime) -> Sequence[str]:
    if question.wants_yes_or_no:
        return nlg.prompts.yes_or_no
    return [nlg.intent_names[task] for task in question.options]
