"""The words that point to a slot: the author's cues, and the slot's own names.

Cues are matched by their stems, and may overlap. `slot_assignment` weighs each against a value.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from dlgkit.nlu.lexicon import GroupList, Lexicon
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import PhraseIndex, fold, phrases_in, words_of
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import AddressType, DateType, EmailType, ListType, NameType, NumberType, PhoneType

CueKind = Literal["opposite", "hint", "after", "before", "name"]
"""From the weakest way to name a slot to the strongest."""

_KINDS = get_args(CueKind)
_TYPE_LABELS: dict[type, str] = {
    NameType: "name_labels",
    AddressType: "address_labels",
    EmailType: "email_labels",
    PhoneType: "phone_labels",
}
"""The word lists of what people call such a slot, whatever its author did: "the name is wrong"."""


class Cue(NamedTuple):
    slot: str
    kind: CueKind
    """`before` or `after` the value, as the author wrote; the slot's `name`; a `hint` at that name; or
    the `opposite` of a yes/no slot's, such as "unfurnished".
    """
    closing: tuple[str, ...] = ()
    """The words that must follow the value, where the author wrote some on both sides."""
    implied: bool = False
    """Not the author's, but the language's other way to say one: "bound for" where the cue is "to"."""


class CueHit(NamedTuple):
    start: int
    end: int
    cue: Cue
    light: bool
    """Small words such as "to", and implied cues, which mean nothing unless they touch the value."""


class Cues:
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._index: PhraseIndex[Cue] = PhraseIndex()
        self.words: set[str] = set()
        slots = spec.slots.values()
        for slot in slots:
            self._add_slot(slot)
        self._add_implied([slot for slot in slots if isinstance(slot.type, ListType)], "place_cues")
        self._add_implied([slot for slot in slots if isinstance(slot.type, DateType)], "date_cues")

    def _add_slot(self, slot: Slot) -> None:
        for written in slot.cues:
            before, after = _sides(written)
            if before:
                self._add(before, Cue(slot.name, "before", closing=self._lexicon.stems(after)))
            else:
                self._add(after, Cue(slot.name, "after"))

        names = {words_of(slot.label), words_of(slot.name)}
        for name in names:
            self._add(name, Cue(slot.name, "name"))
        if slot.type.yes_no:
            self._add_opposites(slot.name, {*names, *map(words_of, slot.cues)})
        if isinstance(slot.type, NumberType):
            self._add_age_cues(slot, {word for name in names for word in name})
        for hint in self._hints(slot, names) - names:
            self._add(hint, Cue(slot.name, "hint"))

    def _add_age_cues(self, slot: Slot, names: set[str]) -> None:
        """An age is given as "I'm 24" or "she's 6", whatever its author thought of."""
        lexicon = self._lexicon
        if any(("age_leads", 0) in lexicon.markers.get(word) for word in names):
            for phrase in phrases_in(lexicon.language, "age_cues"):
                self._index.add(lexicon.stems(words_of(phrase)), Cue(slot.name, "before", implied=True))

    def _add_implied(self, slots: Sequence[Slot], role: GroupList) -> None:
        lexicon = self._lexicon
        written = {lexicon.stems(words_of(cue)) for slot in slots for cue in slot.cues}
        for slot in slots:
            for cue in slot.cues:
                for words in map(lexicon.stems, lexicon.synonyms(words_of(cue), role)):
                    if words not in written:
                        self._index.add(words, Cue(slot.name, "before", implied=True))

    def _hints(self, slot: Slot, names: set[tuple[str, ...]]) -> set[tuple[str, ...]]:
        """Parts of the slot's names, what its question asks for, and their synonyms."""
        lexicon, small = self._lexicon, self._lexicon.small_words
        parts = set()
        for name in names:
            for start, word in enumerate(name):
                if word not in small:
                    parts.update([name[start : start + 1], name[start : start + 2]])

        counted = {after for before, after in map(_sides, slot.cues) if not before}
        synonyms = {other for words in names | parts | counted for other in lexicon.synonyms(words)}

        # "How many guests?" is about one thing, where a longer question may be about anything.
        question = slot.asks[0].fixed_text if slot.asks else ""
        topics = {(word,) for word in words_of(question) if word not in small and not lexicon.acts.get(word)}
        of_its_type = map(words_of, phrases_in(lexicon.language, _TYPE_LABELS.get(type(slot.type), "")))
        return parts | synonyms | {*of_its_type} | (topics if len(topics) == 1 else set())

    def _add_opposites(self, slot: str, names: set[tuple[str, ...]]) -> None:
        for prefix in self._lexicon.language.words.get("negative_prefixes", ()):
            for name in filter(None, names):
                self._add((fold(prefix) + name[0], *name[1:]), Cue(slot, "opposite"))
        for name in names:
            for opposite in set(self._lexicon.synonyms(name, "opposites")) - names:
                self._add(opposite, Cue(slot, "opposite"))

    def _add(self, words: tuple[str, ...], cue: Cue) -> None:
        self._index.add(self._lexicon.stems(words), cue)
        self.words.update(words)
        if len(words) == 2 and cue.kind != "after":  # "pick it up"
            for pronoun in self._lexicon.language.words.get("objects", ()):
                self._index.add(self._lexicon.stems((words[0], *words_of(pronoun), words[1])), cue)

    def find(self, utterance: Utterance) -> list[CueHit]:
        """In the order of their starts."""
        hits = []
        for start, end, cues in self._index.find(utterance.stems):
            small = all(utterance.small[start:end])
            hits += [CueHit(start, end, cue, light=small or cue.implied) for cue in cues]
        if "-" in utterance.plain:
            hits = sorted([*hits, *self._hyphenated(utterance)], key=lambda hit: hit.start)
        return [hit for hit in hits if not (hit.light and _in_set_phrase(utterance, hit))]

    def _hyphenated(self, utterance: Utterance) -> Iterator[CueHit]:
        """ "Wi-fi", for a slot called wifi."""
        for second in (at for at in utterance.span[1:] if utterance.tokens[at].gap == "-"):
            (whole,) = self._lexicon.stems([utterance.words[second - 1] + utterance.words[second]])
            for cue in self._index.get(whole):
                if cue.kind != "opposite":
                    yield CueHit(second - 1, second + 1, cue, light=False)


def _in_set_phrase(utterance: Utterance, hit: CueHit) -> bool:
    """Neither the "of" in "instead of", nor the "to" in "want to", is a cue."""
    act = utterance.act_at.get(hit.start)
    inside_act = act is not None and act.start < hit.start and hit.end <= act.end
    return inside_act or utterance.follows("infinitives", hit.end)


def best_named(hits: Iterable[CueHit]) -> list[list[str]]:
    """For each run of naming words, the slots that it fits best: "return date" is not "departure date"."""
    runs: list[dict[str, tuple[int, int]]] = []
    end = -1
    for hit in hits:
        if hit.start > end or (hit.start == end and hit.cue.slot not in runs[-1]):
            runs.append({})
        end = max(end, hit.end)
        covered, kind = runs[-1].get(hit.cue.slot, (0, 0))
        runs[-1][hit.cue.slot] = covered + hit.end - hit.start, max(kind, _KINDS.index(hit.cue.kind))
    return [[slot for slot in run if run[slot] == max(run.values())] for run in runs]


def _sides(cue: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words before and after the underscore that stands for the value. One inside a word is a space."""
    before, _, after = f" {cue} ".partition(" _ ")
    return words_of(before), words_of(after)
