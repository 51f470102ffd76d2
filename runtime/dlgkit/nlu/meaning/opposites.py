"""Words that look like an intent's and ask for the reverse: "unfreeze", to a task on "freeze"."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import fold, words_of

_SHORTEST_REVERSED = 3


class Opposites:
    def __init__(self, users: Mapping[str, set[str]], lexicon: Lexicon) -> None:
        """`users` has, for each stem, the intents whose phrases have it."""
        words = lexicon.language.words
        pairs = [lexicon.stems(words_of(entry)) for entry in words.get("request_opposites", ())]
        for prefix in map(fold, words.get("reversing_prefixes", ())):
            plain = (stem.removeprefix(prefix) for stem in users)
            pairs += [(stem, prefix + stem) for stem in plain if len(stem) >= _SHORTEST_REVERSED]

        self._users = users
        self._reversed: dict[str, set[str]] = defaultdict(set)
        for first, *others in pairs:
            for other in others:
                self._reversed[first] |= users.get(other, set())
                self._reversed[other] |= users.get(first, set())

    def ruled_out(self, utterance: Utterance, positions: Iterable[int]) -> set[str]:
        """The intents that have the opposite of one of these words, and not the word itself."""
        stems = self._reversed.keys() & {utterance.stems[at] for at in positions}
        return {it for stem in stems for it in self._reversed[stem] - self._users.get(stem, set())}
