"""A simulated user who speaks in words, makes typos, changes their mind and wanders off."""

import datetime as dt
from collections import Counter

from dlgkit_dsl.model import types
from scripted import NOW

NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
ORDINALS = ["first", "second", "third", "fourth", "fifth"]
PATTERNS = {"pin": "2468", "reference": "KP2041"}
DIGRESSIONS = ["help", "say that again", "hold on", "zxqv", "thanks", "where is my umbrella"]
MOST_ASKINGS = 8


class WordyUser:
    def __init__(self, spec, random):
        self.spec = spec
        self.random = random
        tasks = [root for root in spec.roots if spec.slots_under(root) and spec.subtasks[root].triggers]
        self.task = spec.main or random.choice(tasks)
        self.goal = {}
        self.asked = Counter()
        self.wandered = False

    def reply_to(self, chat):
        reply = chat.reply
        self.wandered = not (self.wandered or reply.secret) and self.random.random() < 0.12
        if self.wandered:
            return self.random.choice(DIGRESSIONS + self._side_tasks())
        if wrong := [slot for slot, value in reply.reading.items() if self.goal.get(slot, value) != value]:
            return self._correct(wrong[0])
        match reply.kind:
            case "slot" if isinstance(self.spec.slots[reply.asking[0]].type, types.OrderType):
                return self._order(reply.asking[0])
            case "slot":
                return self._answer(reply.asking[0], reply)
            case "read_back" | "go_ahead":
                return self._agree_or_change(reply)
            case "change":
                return self._name_a_wrong_slot(chat, reply)
            case "meaning":
                return self.random.choice(reply.choices)
        started, self.asked["task"] = self.asked["task"] > 2 or chat.calls, self.asked["task"] + 1
        return "goodbye" if started else self.random.choice(self.spec.subtasks[self.task].triggers)

    def _side_tasks(self):
        subtasks = self.spec.subtasks.values()
        return [task.triggers[0] for task in subtasks if task.triggers and len(task.parts) == 1]

    def _order(self, slot):
        """One to three items, each in full and each of another kind."""
        kinds = self.spec.slots[slot].type.items
        items = self.goal.setdefault(slot, [])
        if items and (len(items) == len(kinds) or self.random.random() < 0.4):
            return self.random.choice(["that's all", "no thanks"])
        kind = kinds[len(items)]
        item, words = {"item": kind.name}, []
        for part in (self.spec.slots[name] for name in kind.slots):
            if part.type.many and part.default:
                item[part.name] = []
            else:
                value = (
                    self.random.choice(part.type.choices).name if part.type.many else self._sample(part.name)
                )
                item[part.name] = [value] if part.type.many else value
                words.append(str(value))
        items.append(item)
        return " ".join(words)

    def _answer(self, slot, reply):
        self.asked[slot] += 1
        if self.asked[slot] > MOST_ASKINGS:
            return "goodbye"
        if isinstance(self.spec.slots[slot].type, types.RowType):
            place = self.random.randrange(len(reply.choices))
            return self.random.choice([f"the {ORDINALS[place]} one", str(place + 1)])
        if self.asked[slot] > 1:
            self.goal.pop(slot, None)  # perhaps there were no rows for it
        line = self._words(slot)
        others = [name for name in self.spec.slots_under(self.task) if name not in self.goal]
        cued = [name for name in others if self._has_cue(name)]
        if cued and self._has_cue(slot) and self.random.random() < 0.4:
            line = f"{self._cued(slot)} and {self._cued(self.random.choice(cued))}"
        return line

    def _agree_or_change(self, reply):
        changeable = [
            it for it, value in reply.reading.items() if it in self.goal and not isinstance(value, list)
        ]
        if changeable and self.random.random() < 0.15:
            slot = self.random.choice(changeable)
            self.goal[slot] = self._sample(slot)
            if self.goal[slot] != reply.reading[slot]:
                return self._correct(slot)
        self.goal = reply.reading | self.goal
        for slot, value in reply.reading.items():
            if isinstance(value, dict):
                del self.goal[slot]
        return self.random.choice(["yes", "Yes please", "that's right", "yep"])

    def _correct(self, slot):
        if self._has_cue(slot) and self.random.random() < 0.7:
            return self.random.choice(["no, {}", "actually {}", "sorry, make it {}"]).format(self._cued(slot))
        return self.random.choice(["no", f"change the {self.spec.slots[slot].label}"])

    def _name_a_wrong_slot(self, chat, reply):
        wrong = [slot for slot, value in chat.values.items() if self.goal.get(slot, value) != value]
        return f"the {self.spec.slots[wrong[0]].label}" if wrong else reply.choices[0]

    def _has_cue(self, slot):
        return self.spec.slots[slot].cues and not isinstance(self.spec.slots[slot].type, types.TextType)

    def _cued(self, slot):
        cue = self.random.choice(self.spec.slots[slot].cues)
        return cue.replace("_", self._words(slot)) if "_" in cue else f"{cue} {self._words(slot)}"

    def _sample(self, slot):
        pick = self.random.choice
        match self.spec.slots[slot].type:
            case types.ListType(choices):
                return pick(choices).name
            case types.NumberType(low, high):
                return self.random.randint(max(int(low), 1), min(int(high), 200))
            case types.DateType(past):
                return NOW.date() + dt.timedelta(self.random.randint(1, 200) * (-90 if past else 1))
            case types.TimeType(earliest, latest):
                return dt.time(self.random.randrange(earliest.hour, latest.hour), pick([0, 15, 30]))
            case types.YesNoType():
                return pick([True, False])
            case types.PatternType():
                return PATTERNS[slot]
            case types.MoneyType(_, low, high):
                return self.random.randint(max(int(low or 1), 1), min(int(high or 200), 200))
            case types.PhoneType() | types.EmailType() | types.AddressType() as kind:
                return kind.sample
        return pick(["Kim", "Lou Park"])

    def _words(self, slot):
        if slot not in self.goal:
            self.goal[slot] = self._sample(slot)
        value, pick = self.goal[slot], self.random.choice
        match value:
            case bool():
                return "yes" if value else "no"
            case int() | float():
                return pick([str(value), NUMBERS[int(value)]]) if value < len(NUMBERS) else str(value)
            case dt.date():
                return pick(
                    [f"{value.day} {value:%B %Y}", f"{value:%b} {value.day}, {value.year}", str(value)]
                )
            case dt.time():
                return pick([f"{value:%H:%M}", f"{value:%I:%M %p}".lstrip("0").lower()])
            case str() if isinstance(self.spec.slots[slot].type, types.ListType):
                return self._mistype(pick([str.lower, str.upper, str])(value.replace("_", " ")))
        return value

    def _mistype(self, word):
        if len(word) < 6 or self.random.random() > 0.25:
            return word
        at = self.random.randrange(1, len(word) - 1)
        return self.random.choice([word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:]])
