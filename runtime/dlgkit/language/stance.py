"""Whether the user means a value, turns it down, or only mentions it in a question."""

from collections.abc import Sequence

from dlgkit.language.line import Act
from dlgkit.language.mentions import Mention, Needs, Scene
from dlgkit_dsl.model.types import ListType, ManyType, NumberType, PatternType, YesNoType

_REACH = 7
_AGAINST = ("negations", "removals")


def doubt_words_in_passing(scene: Scene, mentions: Sequence[Mention]) -> None:
    """A word in an idiom ("a little late") or a name ("Casa Verde") is a value only where one is expected."""
    line, values = scene.line, {at for each in mentions for at in range(each.start, each.end)}

    def in_name(position: int) -> bool:
        if not (line.joined(position) and line.capitalised(position)) or position in values:
            return False
        return bool(scene.unexplained([position])) and not line.marks[position]

    for mention in (each for each in mentions if each.end - each.start == 1):
        start = mention.start
        idiom = any(line.marks[at].get("idioms", (0,))[0] > start for at in (start, *line.before(start, 3)))
        ends_name = in_name(start - 1) and not line.lexicon.is_known(line.typed[start - 1])
        # One more capital shows little: "Leeds Station", "a Large Pizza".
        named = (ends_name or (in_name(start + 1) and in_name(start + 2))) and line.joined(start)
        if (
            idiom
            or line.starts("ordinals", start)
            or (named and line.capitalised(start) and not line.text.istitle())
        ):
            for slot, option in mention.options.items():
                mention.options[slot] = option._replace(needs=max(option.needs, Needs.INVITATION))


def without_asides(scene: Scene, mentions: Sequence[Mention], asked_about: set[str]) -> list[Mention]:
    """Leaves out what a question only mentions, and second choices ("if not, then ...").

    A question that starts a task does give values to that task's slots, which are `asked_about`.
    """
    line = scene.line
    fallback = min((act.start for act in scene.acts("fallbacks")), default=len(line))
    first_choices = {slot for mention in mentions if mention.start < fallback for slot in mention.options}

    def is_aside(mention: Mention) -> bool:
        meant = line.follows("possessives", mention.start) or not asked_about.isdisjoint(mention.options)
        meant = meant or _is(scene, mention, PatternType)
        second_choice = mention.start > fallback and first_choices.issuperset(mention.options)
        return second_choice or (not meant and (mention.start in line.inquiries or _is_topic(scene, mention)))

    return [
        mention
        for mention in mentions
        if not (is_aside(mention) or _asks_about_switch(scene, mention) or _in_courtesy(scene, mention))
    ]


def _is_topic(scene: Scene, mention: Mention) -> bool:
    """ "Is Ely cheaper?" asks about Ely, where "is Friday free?" proposes Friday."""
    line, clause = scene.line, scene.line.clauses[mention.start]
    opener = line.marks_ending[mention.start].get("value_inquiries")
    if opener is None or not line.opens_clause(opener) or line.has("availability", clause):
        return False
    return bool(scene.unexplained(range(mention.end, clause.stop)))


def _asks_about_switch(scene: Scene, mention: Mention) -> bool:
    """ "Is there parking?" asks; "is there one with parking?" wishes."""
    line = scene.line
    if not _is(scene, mention, YesNoType):
        return False
    if not line.is_question(mention.start):
        return line.follows("indirect_questions", mention.start)
    return not any(line.starts("wishes", position) for position in line.before(mention.start, 2 * _REACH))


def _in_courtesy(scene: Scene, mention: Mention) -> bool:
    """ "Thanks for your help today" books nothing for today."""
    day = scene.line.marks[mention.start].get("relative_days")
    if day is None or day.number or any(map(scene.expects, mention.options)):
        return False
    return any(scene.does(at, "thanks", "goodbye") for at in scene.line.beside(mention.start, mention.end)[0])


def _is(scene: Scene, mention: Mention, *types: type) -> bool:
    return any(isinstance(scene.slots[slot].type, types) for slot in mention.options)


def mark_negations(scene: Scene, mentions: Sequence[Mention]) -> None:
    previous = None
    for mention in mentions:
        act = negation_before(scene, mention.start)
        if act is not None:
            mention.negated = _turns_down(scene, act, mention)
        elif previous and previous.negated and _listed_with(scene, previous, mention):
            mention.negated = True
        refused = _refused_after(scene, mention) and not _is_faulty(scene, mention)
        mention.negated = mention.negated or refused or _swapped_out(scene, mention)
        previous = mention


def _is_faulty(scene: Scene, mention: Mention) -> bool:
    """ "My printer doesn't work" reports on the printer, where "Monday doesn't work" turns Monday down."""
    theirs = scene.line.follows("possessives", mention.start) and _is(scene, mention, ListType)
    return theirs and not any(holds(scene, slot, mention) for slot in mention.options)


def negation_before(scene: Scene, start: int) -> Act | None:
    """The negation that governs these words: one in their clause, with little else between."""
    line, content = scene.line, 0
    for position in line.before(start, _REACH):
        if position < line.clauses[start].start - line.starts("but", line.clauses[start].start):
            break
        if scene.does(position, *_AGAINST) or _cancels_item(scene, position, start):
            act = line.act_at[position]
            # "No I want Friday": this "no" answers the bot. A language may have one word for both.
            answers = (
                "no" in act.roles and act.end < start and "removals" in act.roles and line.small[act.end]
            )
            return None if answers else act
        content += len(scene.unexplained([position]))
        if content > 1 or position in scene.taken or line.starts("and", position):
            break
        if scene.does(position, "corrections", "changes", "only") or line.starts("limits", position):
            break
    return None


def _cancels_item(scene: Scene, position: int, start: int) -> bool:
    mention = scene.mention_at.get(start)
    return bool(mention and scene.does(position, "cancel") and _is(scene, mention, ManyType, YesNoType))


def _turns_down(scene: Scene, act: Act, mention: Mention) -> bool:
    """A bare "no" is told from a negation by its value: "no Friday" corrects Monday, and rejects Friday."""
    if scene.line.starts("inabilities", act.start) and scene.unexplained(range(act.end, mention.start)):
        return not _is_faulty(scene, mention)
    if "any_of" in act.roles:  # "I don't have any pets", but not "I don't have any plans on Friday"
        return _is(scene, mention, ManyType, YesNoType)
    if "no" not in act.roles or _is(scene, mention, ManyType, YesNoType):
        return True
    if not all(scene.line.small[act.end : mention.start]):
        return True
    if _is(scene, mention, NumberType) and act.end == mention.start:
        return False
    known = [
        (scene.known[slot], option.value) for slot, option in mention.options.items() if slot in scene.known
    ]
    if known:
        return any(old == new for old, new in known)
    return not scene.situation.yes_no and (_is(scene, mention, ListType) or act.end < mention.start)


def _listed_with(scene: Scene, previous: Mention, mention: Mention) -> bool:
    """ "Not Monday or Tuesday", "drop the cot and the towels"."""
    line, between = scene.line, range(previous.end, mention.start)
    if len(between) > 3 or not line.joined(previous.end) or scene.unexplained(between):
        return False
    if line.has("or", between):
        return True
    only_link = all(line.starts("and", at) or line.starts("articles", at) for at in between)
    # "No onions and cheese" could go either way; a verb of removal covers both.
    act = negation_before(scene, previous.start)
    covers = act is None or "no" not in act.roles
    return (
        only_link
        and covers
        and line.has("and", between)
        and previous.options.keys() == mention.options.keys()
    )


def _refused_after(scene: Scene, mention: Mention) -> bool:
    """ "Monday doesn't work"; "parking: no"."""
    line = scene.line
    for position in range(mention.end, min(mention.end + 4, line.sentences[mention.start].stop)):
        act = scene.act_at(position)
        if act and (position == mention.end or line.joined(position)):
            closes = not line.joined(act.end)
            labelled = "no" in act.roles and closes and _is(scene, mention, YesNoType)
            bare = "no" in act.roles or "negations" in act.roles
            return labelled or ("refusals" in act.roles and line.joined(position) and (closes or not bare))
        if position in scene.taken or not line.joined(position) or scene.unexplained([position]):
            break
    return False


def _swapped_out(scene: Scene, mention: Mention) -> bool:
    """The old value in "change Monday to Friday", or "swap the cot for towels"."""
    line = scene.line
    link = line.marks[mention.end].get("swap_links")
    if not link or not any(
        scene.does(position, "changes") for position in line.before(mention.start, _REACH)
    ):
        return False
    new = scene.mention_at.get(link.end) or scene.mention_at.get(link.end + 1)
    shared = mention.options.keys() & new.options.keys() if new else set()
    if not new or any(holds(scene, slot, new) for slot in shared):
        return False
    return any(holds(scene, slot, mention) for slot in shared)


def holds(scene: Scene, slot: str, mention: Mention) -> bool:
    """Whether the slot already has the value mentioned."""
    known, value = scene.known.get(slot), mention.options[slot].value
    return value is not None and (value in known if isinstance(known, list) else value == known)
