"""Which intents' phrases have which words. So "unfreeze" can be told from "freeze"."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence, Set
from functools import cache, cached_property

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning.intent import Intent
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import fold, words_of

_SHORTEST_REVERSED = 3


class Vocabulary:
    def __init__(self, intents: Sequence[Intent], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.undoes = cache(self._undoes)
        self.questions = {intent.name for intent in intents if intent.is_question}
        self._phrases = {intent.name: intent.phrases for intent in intents}
        self._users: dict[str, set[str]] = defaultdict(set)
        for intent in intents:
            for stem in lexicon.stems(words_of(" ".join(intent.phrases))):
                self._users[stem].add(intent.name)

    def users(self, stem: str) -> Set[str]:
        return self._users.get(stem, frozenset())

    def users_of_all(self, stems: Collection[str]) -> set[str]:
        """Empty for no stems."""
        first, *others = list(map(self.users, stems)) or [frozenset()]
        return set(first).intersection(*others)

    def opposed_by(self, stems: Iterable[str]) -> set[str]:
        """The intents that have the opposite of one of these stems, and not the stem itself."""
        return {it for stem in self._opposed.keys() & stems for it in self._opposed[stem] - self.users(stem)}

    def _undoes(self, name: str) -> bool:
        """Whether a phrase of the intent stops or removes something, as "take me off the list" does."""
        return any(map(self._is_undoing, self._phrases[name]))

    def negates(self, name: str) -> bool:
        """Whether a phrase of the intent is negative, as "it hasn't arrived" is."""
        words = words_of(" ".join(self._phrases[name]))
        return any("negations" in self._lexicon.acts.get(word) for word in words)

    def cancelling_verb(self, name: str) -> str | None:
        """Its stem, if the intent is named for one, as "cancel my booking" is."""
        verbs = [it for it in words_of(self._phrases[name][0])[:1] if "cancel" in self._lexicon.acts.get(it)]
        return self._lexicon.stems(verbs)[0] if verbs else None

    def _is_undoing(self, phrase: str) -> bool:
        utterance = Utterance(phrase, self._lexicon)
        removes = any(act.among("cancel", "removals") and not act.among("no") for act in utterance.acts)
        return removes or "declines" in utterance.roles

    @cached_property
    def _opposed(self) -> dict[str, set[str]]:
        words = self._lexicon.language.words
        groups = [self._lexicon.stems(words_of(entry)) for entry in words.get("request_opposites", ())]
        for prefix in map(fold, words.get("reversing_prefixes", ())):
            plain = (stem.removeprefix(prefix) for stem in self._users)
            groups += [(stem, prefix + stem) for stem in plain if len(stem) >= _SHORTEST_REVERSED]

        opposed: dict[str, set[str]] = defaultdict(set)
        for first, *others in groups:
            for other in others:
                opposed[first] |= self.users(other)
                opposed[other] |= self.users(first)
        return opposed
