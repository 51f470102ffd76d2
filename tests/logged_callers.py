"""Callers with known rates, who hold real conversations through a recogniser that is as bad as those rates.

They follow the manual's account of the simulated user, and share no code with the simulator.
"""

import json
import random

from dlgkit import Understanding

VALUES = ("ash", "birch", "cedar")
CONFIDENCES = (0.3, 0.6, 0.9)
CONFIDENCE_WEIGHTS = {"right": (5, 15, 80), "wrong": (60, 30, 10)}


class Caller:
    """Wants the first of `VALUES` for every slot, in a spec whose slots are all in one frame."""

    def __init__(self, slots, rates_by_style, draw, informative):
        self.slots, self.rates_by_style, self.draw, self.informative = (
            slots,
            rates_by_style,
            draw,
            informative,
        )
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
            return self.say(wrong, [], None, named=wrong)
        wrong = [slot for slot, value in reply.reading.items() if value != VALUES[0]]
        if any(not reply.asking or self.happens("notices") for _ in wrong):
            self.disputed = list(reply.reading)
            return self.say(wrong if self.happens("corrects") else [], [], False)
        said = self.choose(reply.asking[0], empty) if reply.asking else []
        return self.say(said, [slot for slot in empty if slot not in said], True if reply.reading else None)

    def choose(self, asked, empty):
        others = [slot for slot in empty if slot != asked]
        first = asked if not others or self.happens("obey") else self.draw.choice(others)
        return [first, *(slot for slot in others if slot != first and self.happens("extra"))]

    def say(self, slots, unsaid, answer, named=()):
        values = {}
        for slot in slots:
            mishap = self.draw.choice(["lost", "replaced", "joined"]) if self.happens("error") else None
            if mishap != "lost":
                values[slot] = self.misheard(slot) if mishap == "replaced" else VALUES[0]
            if mishap == "joined" and unsaid:
                values[unsaid.pop(self.draw.randrange(len(unsaid)))] = VALUES[1]
        confidence = {slot: self.confidence(value) for slot, value in values.items()}
        return Understanding(values, answer, confidence, named=tuple(it for it in named if it not in values))

    def misheard(self, slot):
        """Never as the wrong value that is being corrected, which would pass for agreement."""
        return VALUES[2] if self.held.get(slot) == VALUES[1] else VALUES[1]

    def confidence(self, value):
        weights = CONFIDENCE_WEIGHTS["right" if value == VALUES[0] else "wrong"] if self.informative else None
        return self.draw.choices(CONFIDENCES, weights)[0]


def write_log(path, bot, rates_by_style, conversations, *, seed=0, informative=True):
    draw, records = random.Random(seed), []
    for _ in range(conversations):
        caller, chat = Caller(list(bot.spec.slots), rates_by_style, draw, informative), bot.start()
        records.append(chat.record)
        while chat.status == "open":
            chat.send(caller.reply(chat))
            records.append(chat.record)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path
