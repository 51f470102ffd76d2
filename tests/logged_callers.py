"""Callers with known rates, who hold real conversations through a recogniser that is as bad as those rates.

They follow the manual's account of the simulated user, and share no code with the simulator.
"""

import json
import random

from dlgkit import Understanding

VALUES = ("ash", "birch", "cedar")
CONFIDENCES = (0.3, 0.6, 0.9)
MISHAPS = ("lost", "replaced", "inserted")
TIERS = ("low", "medium", "high")
NOISE = {
    **{"lost": 1 / 3, "replaced": 1 / 3, "inserted": 1 / 3, "yesno_lost": 0, "yesno_flipped": 0},
    **{"right_low": 0.05, "right_medium": 0.15, "right_high": 0.8},
    **{"wrong_low": 0.6, "wrong_medium": 0.3, "wrong_high": 0.1},
}


class Caller:
    """Wants the first of `VALUES` for every slot, in a spec whose slots are all in one frame."""

    def __init__(self, slots, rates_by_style, draw, noise):
        self.slots, self.rates_by_style, self.draw, self.noise = slots, rates_by_style, draw, noise
        self.rates = rates_by_style["plain"]
        self.held, self.disputed = {}, []

    def happens(self, rate):
        return self.draw.random() < self.rates[rate]

    def reply(self, chat):
        reply, held = chat.reply, chat.values
        self.held = held
        if reply.asking:
            self.rates = self.rates_by_style.get(chat.view().style, self.rates)
        empty = [slot for slot in self.slots if slot not in held]
        if reply.kind == "change":
            wrong = [slot for slot in self.disputed if held[slot] != VALUES[0]]
            return self.say(wrong, [], None if wrong else False, named=wrong)
        wrong = [slot for slot, value in reply.reading.items() if value != VALUES[0]]
        self.disputed = list(reply.reading)
        if any(not reply.asking or self.happens("notices") for _ in wrong):
            return self.say(wrong, [], False) if self.happens("corrects") else self.say_bare(False)
        if not reply.asking:
            return self.say_bare(True)
        said = self.choose(reply.asking[0], empty)
        return self.say(said, [slot for slot in empty if slot not in said], True if reply.reading else None)

    def choose(self, asked, empty):
        others = [slot for slot in empty if slot != asked]
        first = asked if not others or self.happens("obey") else self.draw.choice(others)
        return [first, *(slot for slot in others if slot != first and self.happens("extra"))]

    def say_bare(self, answer):
        if self.draw.random() < self.noise["yesno_lost"]:
            return Understanding()
        return Understanding(answer=answer != (self.draw.random() < self.noise["yesno_flipped"]))

    def pick(self, names):
        return self.draw.choices(range(3), [self.noise[name] for name in names])[0]

    def say(self, slots, unsaid, answer, named=()):
        values = {}
        for slot in slots:
            mishap = MISHAPS[self.pick(MISHAPS)] if self.happens("error") else None
            if mishap != "lost":
                values[slot] = self.misheard(slot) if mishap == "replaced" else VALUES[0]
            if mishap == "inserted" and unsaid:
                values[unsaid.pop(self.draw.randrange(len(unsaid)))] = VALUES[1]
        confidence = {slot: self.confidence(value) for slot, value in values.items()}
        return Understanding(values, answer, confidence, named=tuple(it for it in named if it not in values))

    def misheard(self, slot):
        """Never as the wrong value that is being corrected, which would pass for agreement."""
        return VALUES[2] if self.held.get(slot) == VALUES[1] else VALUES[1]

    def confidence(self, value):
        truth = "right" if value == VALUES[0] else "wrong"
        return CONFIDENCES[self.pick([f"{truth}_{tier}" for tier in TIERS])]


def write_log(path, bot, rates_by_style, conversations, *, seed=0, **noise):
    draw, records = random.Random(seed), []
    for _ in range(conversations):
        caller, chat = Caller(list(bot.spec.slots), rates_by_style, draw, NOISE | noise), bot.start()
        records.append(chat.record)
        while chat.status == "open":
            chat.send(caller.reply(chat))
            records.append(chat.record)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path
