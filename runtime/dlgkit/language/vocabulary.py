"""All the words that one bot knows: its language's, and its spec's."""

from collections.abc import Collection

from dlgkit.language.cues import Cues
from dlgkit.language.finders.amounts import find_amounts
from dlgkit.language.finders.choices import ChoiceFinder
from dlgkit.language.finders.dates import DateFinder
from dlgkit.language.finders.patterns import find_patterns
from dlgkit.language.finders.switches import find_switches
from dlgkit.language.finders.times import TimeFinder
from dlgkit.language.lexicon import Lexicon
from dlgkit.language.line import Line
from dlgkit.language.meaning.free_text import corrected_text, cued_texts
from dlgkit.language.meaning.intents import Triggers
from dlgkit.language.meaning.owners import invited
from dlgkit.language.mentions import Mention, Scene, without_overlaps
from dlgkit.language.spelling import Speller
from dlgkit.language.stance import doubt_words_in_passing
from dlgkit.language.understanding import Situation
from dlgkit_dsl.model.spec import Spec

_SHORTEST_MENDED = 5
_HUSHED_WORDS = 3


class Vocabulary:
    def __init__(self, spec: Spec) -> None:
        self._slots = spec.slots
        self._places = {name: place for place, name in enumerate(spec.slots)}
        self._lexicon = lexicon = Lexicon(spec.language)
        self._cues = Cues(spec, lexicon)
        self._choices = ChoiceFinder(spec, lexicon)
        self._dates = DateFinder(spec.language)
        self.times = TimeFinder(spec.language)
        self.triggers = Triggers(spec, lexicon)
        own = self._cues.words | self.triggers.words
        self._stems = set(lexicon.stems([*own, *lexicon.known]))
        self._speller = Speller(
            {word for word in own | lexicon.worth_mending if len(word) >= _SHORTEST_MENDED}
        )

    def read(self, text: str) -> Line:
        return Line(text, self._lexicon, self._mend)

    def _mend(self, word: str) -> str:
        """Puts right a typo in a cue, a task's phrase or one of the language's own words."""
        lexicon = self._lexicon
        if word in lexicon.known or not word.isalpha():
            return word
        if (calm := lexicon.unstretched(word)) != word:
            return calm
        if word in self._choices.words or lexicon.stems([word])[0] in self._stems:
            return word
        near, slips = self._speller.closest(word)
        if len(near) != 1 or near[0][0] != word[0]:
            return word
        if len(word) < _SHORTEST_MENDED and near[0] not in lexicon.small_words:  # "Marc" is no month
            return word
        # No other word is two slips from "Wednesday", but "connection" is from "correction".
        return near[0] if slips == 1 or lexicon.markers.get(near[0]) else word

    def scene(self, line: Line, situation: Situation, names: Collection[str]) -> Scene:
        """A secret slot is in the scene only when it is asked for."""
        public = (name for name in names if not self._slots[name].secret)
        declared = sorted({*public, *situation.asking}, key=self._places.__getitem__)
        slots = {name: self._slots[name] for name in declared}
        hits = list(self._cues.find(line))
        scene = Scene(line, situation, slots, hits)
        for hit in hits:  # "My PIN is 1234", out of turn, must not end up as an amount
            if hit.cue.slot not in slots and self._slots[hit.cue.slot].secret and not hit.light:
                scene.hushed.update(range(hit.end, hit.end + _HUSHED_WORDS))
        return scene

    def mentions(self, scene: Scene) -> list[Mention]:
        """Every value in the line, no two sharing a word."""
        choices, switches = list(self._choices.find(scene)), list(find_switches(scene))
        proposed = [
            *choices,
            *self._dates.find(scene),
            *self.times.find(scene),
            *find_amounts(scene, {choice.start: choice.end for choice in choices}),
            *find_patterns(scene),
            *switches,
        ]
        doubt_words_in_passing(scene, [*choices, *switches])
        mentions = without_overlaps(
            scene.line, invited(scene, [each for each in proposed if _stands(scene, each)])
        )
        texts = list(corrected_text(scene)) or list(cued_texts(scene, mentions))
        inside = {position for text in texts for position in range(text.start, text.end)}
        kept = [each for each in mentions if inside.isdisjoint(range(each.start, each.end))]
        return sorted([*kept, *texts], key=lambda mention: mention.start)


def _stands(scene: Scene, mention: Mention) -> bool:
    """A longer set phrase takes a value's words ("one moment"), unless the value answers the question."""
    if mention.start in scene.hushed and mention.start in scene.line.numbers:
        return False
    act = scene.line.act_at.get(mention.start)
    asked = any(slot in scene.situation.asking for slot in mention.options)
    if act and act.end >= mention.end and not act.roles.isdisjoint(("yes", "no")) and not asked:
        wants_answer = scene.situation.yes_no or scene.situation.reading
        if wants_answer and scene.first_correction > mention.start:  # though a list has a "yes" too
            return False
    if act is None or act.end < mention.end or act.end - act.start == mention.end - mention.start:
        return True
    idiom = not {"neutral", "wait", "greeting"}.isdisjoint(act.roles)
    return asked and not idiom
