"""What in an utterance points to a name."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from dlgkit.nlu.cues import CueHit
from dlgkit.nlu.free_text import past_openers, text_after_cue
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.words import fold, words_of
from dlgkit.slot_types.names.spans import Likeness, Spans, Vocabulary
from dlgkit_dsl.model.types import NameType

_MOST_WORDS_GUESSED = 3
_MOST_CLAUSES = 8
"""An answer is looked for only in the first few."""


class Search:
    """One utterance's names. Of two readings of the same words the first stands, so the surest come first."""

    def __init__(self, known: Vocabulary, parse: ParseState, earlier: Sequence[Entity]) -> None:
        self._known, self._parse, self._utterance = known, parse, parse.utterance
        self._words = parse.utterance.typed
        self._slots = [slot.name for slot in parse.slots_of(NameType)]
        self._asked = list(filter(parse.is_asked, self._slots))
        self._own = [slot for slot in self._slots if slot in known.for_speaker]
        self._speakers = self._asked or self._own
        self._spans = Spans(known, parse, earlier)

    def entities(self) -> Iterator[Entity]:
        for search in (
            self._cued,
            self._announced,
            self._answered,
            self._surname_first,
            self._corrected,
            self._introduced,
            self._met,
        ):
            yield from (self._to_its_owner(entity) for entity in search() if entity.options)

    def _to_its_owner(self, name: Entity) -> Entity:
        """ "I'm Claire" gives the speaker's name, though another's was asked for."""
        own = self._own
        is_introduced = self._utterance.follows("self_introductions", name.start)
        if not (own and is_introduced and name.options.keys().isdisjoint(own)):
            return name
        return evolve(name, options=dict.fromkeys(own, next(iter(name.options.values()))))

    def _cued(self) -> Iterator[Entity]:
        for hit in self._parse.hits:
            start = self._after(hit) if hit.cue.slot in self._slots else None
            if start is None:
                continue
            # "Under" has other uses, which "the name is" has not.
            is_plain = hit.cue.kind == "name" or hit.end - hit.start > 1 or self._parse.is_asked(hit.cue.slot)
            least = Likeness.EVERYDAY if is_plain and not hit.light else Likeness.EITHER
            if name := self._spans.at(self._utterance.past("text_leads", start), least):
                yield self._spans.entity(name, [hit.cue.slot], MEDIUM if hit.light else HIGH)

    def _after(self, hit: CueHit) -> int | None:
        """Cues are found by their stems, but the "named" of "a hotel named Rex" is not "name's"."""
        is_inflected = self._words[hit.end - 1] not in self._known.spec_words
        if hit.cue.kind not in ("before", "name") or is_inflected or self._is_a_things(hit.start):
            return None
        return text_after_cue(self._parse, hit)

    def _is_a_things(self, label: int) -> bool:
        """As in "the street name is Rex"."""
        known, words = self._known, self._words
        after_noun = self._utterance.joined(label) and self._utterance.unexplained([label - 1])
        is_ours = words[label - 1] in known.spec_words or known.labels.at(words, label - 1)
        return bool(after_noun and not is_ours and words[label] in known.labels)

    def _announced(self) -> Iterator[Entity]:
        """ "My name is Ana", "surname Sá", "Ana is the name", "Ana speaking"."""
        utterance, known = self._utterance, self._known
        starts = [start for start in utterance.span if utterance.follows("name_leads", start)]
        for label in known.labels.spans(self._words):
            if not self._is_a_things(label.start):
                links = (utterance.past(link, label.stop) for link in ("naming_links", "change_links"))
                starts.append(max(links))
        for start in starts:
            is_linked = utterance.follows("naming_links", start) or self._asked
            if name := self._spans.at(start, Likeness.EVERYDAY if is_linked else Likeness.EITHER):
                whole = self._with_other_name(name)
                yield whole or self._spans.entity(name, self._speakers or self._slots, HIGH)

        for tail in known.tails.spans(self._words):
            opening = past_openers(utterance, utterance.clauses[tail.start].start)
            name = self._spans.at(opening, Likeness.EITHER)
            if name and name.stop == tail.start:
                confidence = HIGH if len(tail) > 1 or self._asked else MEDIUM
                yield self._spans.entity(name, self._speakers, confidence)

    def _with_other_name(self, name: range) -> Entity | None:
        """ "... is Ana and my last name is Sá", in either order, where one slot holds the whole name."""
        known, words = self._known, self._words
        is_surname = bool(known.surnames.until(words, name.start))
        if is_surname:
            label = self._utterance.past("possessives", self._utterance.past("and", name.stop))
            label_end = known.labels.past(words, label)
            start = self._utterance.past("naming_links", label_end) if label_end > label else name.stop
        else:
            start = known.surnames.past(words, name.stop)
        other = self._spans.at(start, Likeness.EVERYDAY) if start > name.stop else None
        slots = self._slots if self._asked else self._own or self._slots
        if not (other and len(slots) == 1):
            return None
        whole = " ".join(map(self._spans.text, (other, name) if is_surname else (name, other)))
        return Entity(name.start, other.stop, dict.fromkeys(slots, SlotCandidate(whole)))

    def _answered(self) -> Iterator[Entity]:
        utterance, spans = self._utterance, self._spans
        for clause in list(dict.fromkeys(utterance.clauses))[:_MOST_CLAUSES] if self._asked else ():
            opening = past_openers(utterance, clause.start)
            lead_end = max(
                utterance.past("text_leads", opening), self._known.hints.past(self._words, opening)
            )
            start = self._past_relation(lead_end)
            like_an_opener = opening > clause.start and spans.at(clause.start, Likeness.EITHER, surely=True)
            name = like_an_opener or spans.at(start, Likeness.EITHER, surely=True)
            if self._is_declined(opening):
                continue
            if name and spans.stands_alone(name):
                yield spans.entity(
                    name, self._asked, MEDIUM if spans.strangers(utterance.span, name) else HIGH
                )
            elif (name := spans.at(opening, Likeness.EVERYDAY)) and self._is_all_that_is_said(name):
                yield spans.entity(name, self._asked, LOW)

    def _is_declined(self, start: int) -> bool:
        """The "reminder" of "no reminder" is a thing that is not wanted, unlike the "Ana" of "no Ana"."""
        utterance = self._utterance
        if not (utterance.joined(start) and self._parse.does(start - 1, "removals")):
            return False
        return not (self._spans.has_capital(start) or self._words[start] in self._known.either)

    def _is_all_that_is_said(self, name: range) -> bool:
        """Only then are everyday words guessed to be a name."""
        utterance, words = self._utterance, self._words[name.start : name.stop]
        ends_the_line = not any(utterance.small[name.stop :]) or utterance.starts("requests", name.stop)
        is_request = "?" in utterance.text or not self._known.task_words.isdisjoint(words)
        return ends_the_line and not (is_request or self._spans.strangers(utterance.span, name))

    def _past_relation(self, start: int) -> int:
        """Past the "my daughter" of "my daughter Emily"."""
        noun = self._utterance.past("possessives", start)
        end = max(self._utterance.past(role, noun) for role in ("companions", "children"))
        return end if start < noun < end else start

    def _surname_first(self) -> Iterator[Entity]:
        """ "Smith, John" is one name, and no choice of two."""
        utterance = self._utterance
        if len(self._asked) != 1 or len(utterance) != 2 or utterance.gap_after(0).strip() != ",":
            return
        if min(map(self._spans.likeness, utterance.span)) >= Likeness.EITHER:
            name = f"{utterance.source(1, 2)} {utterance.source(0, 1)}"
            yield Entity(0, 2, {self._asked[0]: SlotCandidate(name, MEDIUM)})

    def _corrected(self) -> Iterator[Entity]:
        """ "No, it's Ana", "I meant Joe", "Joe, not John"; and a name said again, or with more to it."""
        parse, utterance = self._parse, self._utterance
        held = [slot for slot in self._slots if isinstance(parse.known.get(slot), str)]
        for slot in held:
            words = list(words_of(str(parse.known[slot])))
            for start in utterance.span:
                if self._words[start : start + len(words)] == words and not utterance.small[start]:
                    again = SlotCandidate(parse.known[slot], HIGH, Needs.INVITATION)
                    yield Entity(start, start + len(words), {slot: again})
                    fuller = self._spans.at(start, Likeness.EITHER) if parse.expects(slot) else None
                    if fuller and len(fuller) > len(words) and self._spans.stands_alone(fuller):
                        yield self._spans.entity(fuller, [slot], MEDIUM)

        yield from filter(None, map(self._with_one_word_changed, held))

        repairs = parse.acts("no", "corrections", "changes", "negations", "objections")
        alone_read = list(parse.context.reading) == held[:1] and not parse.acts("yes", "approvals")
        if not held or not (repairs or alone_read or parse.context.changing):
            return
        openings = {clause.start for clause in utterance.clauses} | {act.end for act in repairs}
        for opening in sorted(openings):
            start = utterance.past("text_leads", past_openers(utterance, opening))
            is_a_verb = utterance.follows("prohibitions", start) and utterance.joined(start)  # "don't honk"
            if is_a_verb or (self._is_declined(start) and not alone_read):
                continue
            name = self._spans.at(start, Likeness.EITHER, surely=True)
            if name and self._spans.stands_alone(name) and self._spans.in_values.isdisjoint(name):
                yield self._spans.entity(name, held, MEDIUM)

    def _with_one_word_changed(self, slot: str) -> Entity | None:
        """ "Thomas, not Tom" and "the surname is Sá" leave the rest of the name as it was."""
        utterance, parts = self._utterance, str(self._parse.known[slot]).split()
        folded = list(map(fold, parts))
        likely = [at for at in utterance.span if self._spans.likeness(at) >= Likeness.EITHER]
        new = [at for at in likely if self._words[at] not in folded]
        if len(parts) < 2 or len(new) != 1:
            return None
        wrong = [at for at in likely if self._words[at] in folded and utterance.negation_before(at)]
        is_whole_name = [slot] in (self._slots, self._own)
        if wrong:
            changed, span = folded.index(self._words[wrong[0]]), sorted([wrong[0], new[0]])
        elif is_whole_name and (label := self._known.surnames.until(self._words, new[0])):
            changed, span = -1, [label[0], new[0]]
        else:
            return None
        parts[changed] = utterance.source(new[0], new[0] + 1)
        return Entity(span[0], span[1] + 1, {slot: SlotCandidate(" ".join(parts), MEDIUM)})

    def _introduced(self) -> Iterator[Entity]:
        for lead in self._known.introductions.spans(self._words):
            name = self._spans.at(lead.stop, Likeness.EITHER)
            if not (name and self._utterance.joined(name.start) and self._spans.ends_phrase(name)):
                continue
            # One word with more to come is as likely a verb: "I'm gunna need two".
            before_value = not self._spans.in_values.isdisjoint((name.stop, name.stop + 1))
            is_closed = before_value or self._spans.closes_line(name.stop)
            if len(name) > 1 or is_closed or self._spans.has_capital(name.start):
                yield self._spans.entity(name, self._speakers, MEDIUM)

    def _met(self) -> Iterator[Entity]:
        """A whole name that opens a clause, or follows a word such as "for"."""
        utterance = self._utterance
        empty = [slot for slot in self._speakers if slot not in self._parse.known]
        hinted = {hint.stop for hint in self._known.hints.spans(self._words)}
        hinted -= {sought.stop for sought in self._known.searches.spans(self._words)}
        openings = {clause.start for clause in utterance.clauses}
        openings |= {act.end for act in utterance.acts if act.among("greeting", "yes", "doubts")}
        last_value = max(self._spans.in_sure_values, default=-1)
        for start in sorted(hinted | openings) if empty else ():
            name = self._spans.at(start, Likeness.EITHER)
            if not name or not self._spans.ends_phrase(name) or not self._spans.in_values.isdisjoint(name):
                continue
            has_context = start in hinted or name.stop <= last_value
            if not has_context or utterance.asks_about(utterance.clauses[start].start):
                continue
            words = [word for word in self._words[name.start : name.stop] if word not in self._known.links]
            unlisted = [word for word in words if word not in self._known.either and len(word) > 1]
            is_plain = unlisted and not any(map(self._known.is_everyday, unlisted))
            is_whole = is_plain and 1 < sum(len(word) > 1 for word in words) <= _MOST_WORDS_GUESSED
            if is_whole or name.start > start or (self._asked and start in hinted):
                yield self._spans.entity(name, empty, MEDIUM if self._asked else LOW)
