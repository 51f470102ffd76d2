"""A restaurant search against a user who shares no code, and no model of noise, with the simulator.

The user keeps an agenda, as those of PyDial do, and talks to a real conversation through `Understanding`.
They correct an offer or an empty search that breaks their goal by restating a constraint. A dialogue earns
20 for an offer that fits, less one for each turn. This stands in for PyDial, whose figures differ.

    python benchmarks/searching.py [--dialogues N] [--best-only]

With `--best-only` it sends no rival values, and so runs under dlgkit 0.1 too.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

import dlgkit

VALUES = {
    "food": [f"food_{letter}" for letter in "abcdefghijklmnopqrstuvw"],
    "area": ["centre", "north", "south", "east", "west"],
    "price": ["cheap", "moderate", "expensive"],
}
SPEC = """\
dialogue search
patience 10
table venues: "venues.csv"
slot food: venues.food
  allow any
slot area: venues.area
  allow any
slot price: venues.price
  allow any
slot venue: row of venues
  label "{venue.name}"
subtask find
  collect food, area, price
RULES  query venues by food, area, price
  offer venue
"""
POLICIES = {
    "defaults": [],
    "threshold rule": [
        "until filled",
        "always confirm when focus.status is low",
        "always ask when count(empty) > 0",
        "always accept when count(empty) is 0",
    ],
}
ERROR_RATES = (0.0, 0.15, 0.3)
VENUES, MOST_TURNS, SUCCESS = 110, 25, 20
CARES, VOLUNTEERS = 0.75, 0.3


def venues() -> list[dict[str, str]]:
    """A few kinds of food are common, and most are rare."""
    draw = random.Random(0)

    def some(values: list[str]) -> str:
        return draw.choices(values, [1 / rank for rank in range(1, len(values) + 1)])[0]

    return [{"name": f"Venue {n}", **{slot: some(it) for slot, it in VALUES.items()}} for n in range(VENUES)]


class User:
    def __init__(self, rows: list[dict[str, str]], error: float, best_only: bool, seed: int) -> None:
        self.draw, self.error, self.best_only = random.Random(seed), error, best_only
        self.known = {slot: sorted({row[slot] for row in rows}) for slot in VALUES}
        wanted = self.draw.choice(rows)
        self.goal = {slot: wanted[slot] if self.draw.random() < CARES else dlgkit.ANY for slot in VALUES}
        self.agenda = [slot for slot in VALUES if self.goal[slot] is not dlgkit.ANY]
        self.draw.shuffle(self.agenda)
        self.rows = {row["name"]: row for row in rows}

    def reply(self, chat: dlgkit.Conversation) -> dlgkit.Understanding | None:
        """None once the first row on offer will do."""
        reply = chat.reply
        if reply.asking == ("venue",):
            row = self.rows[reply.choices[0]]
            broken = [slot for slot, value in self.goal.items() if value not in (dlgkit.ANY, row[slot])]
            return self.say(broken[:1], None) if broken else None
        if "found nothing" in reply.text:
            named = [slot for slot, it in self.known.items() if self.names_another(reply.text, slot, it)]
            if named:
                return self.say(named[:1], None)
        if wrong := [slot for slot, value in reply.reading.items() if value != self.goal[slot]]:
            return self.say(wrong[:1], False)
        if reply.kind == "change":
            return self.say([slot for slot in VALUES if chat.values.get(slot) != self.goal[slot]][:1], None)
        extra = [it for it in self.agenda if it not in reply.asking and self.draw.random() < VOLUNTEERS]
        return self.say([*reply.asking, *extra], None if reply.asking else True)

    def names_another(self, text: str, slot: str, values: list[str]) -> bool:
        sentence = text.partition("found nothing")[2].partition(".")[0]
        return any(value.replace("_", " ") in sentence for value in values if value != self.goal[slot])

    def say(self, slots: list[str], answer: bool | None) -> dlgkit.Understanding:
        """Of three hypotheses, the first is wrong at the error rate, and the others at twice that."""
        self.agenda = [slot for slot in self.agenda if slot not in slots]
        meant = {slot: self.goal[slot] for slot in slots}
        weights = sorted((self.draw.gammavariate(shape, 1) for shape in (4, 1.5, 1)), reverse=True)
        errors = (self.error, 2 * self.error, 2 * self.error)
        hypotheses = [
            (*self.garbled(meant, answer, error), weight / sum(weights))
            for weight, error in zip(weights, errors, strict=True)
        ]
        votes: dict[str, dict[object, float]] = {}
        for values, _, probability in hypotheses:
            for slot, value in values.items():
                votes.setdefault(slot, {})[value] = votes.get(slot, {}).get(value, 0.0) + probability
        ranked = {slot: sorted(it.items(), key=lambda vote: -vote[1]) for slot, it in votes.items()}
        rivals = {} if self.best_only else {"rivals": {slot: it[1:] for slot, it in ranked.items()}}
        best = {slot: it[0][0] for slot, it in ranked.items()}
        confidence = {slot: it[0][1] for slot, it in ranked.items()}
        return dlgkit.Understanding(best, hypotheses[0][1], confidence, **rivals)

    def garbled(
        self, meant: dict[str, object], answer: bool | None, error: float
    ) -> tuple[dict[str, object], bool | None]:
        """A wrong hypothesis has another value, another slot, or nothing of one that was said."""
        if self.draw.random() >= error:
            return meant, answer
        if not meant:
            return {}, self.draw.choice([None, not answer])
        slot, mishap = self.draw.choice(list(meant)), self.draw.random()
        values = {other: value for other, value in meant.items() if other != slot}
        if mishap < 0.8:
            heard = slot if mishap < 0.6 else self.draw.choice(list(VALUES))
            values[heard] = self.draw.choice(self.known[heard])
        return values, answer


def reward_of(bot: dlgkit.Bot, user: User) -> int:
    chat = bot.start()
    for turn in range(1, MOST_TURNS + 1):
        if chat.status != "open":
            return -turn
        if (line := user.reply(chat)) is None:
            return SUCCESS - turn
        chat.send(line)
    return -MOST_TURNS


def load(folder: Path, rules: list[str], rows: list[dict[str, str]]) -> dlgkit.Bot:
    (folder / "venues.csv").write_text("\n".join(",".join(it) for it in [rows[0], *map(dict.values, rows)]))
    (folder / "search.dlg").write_text(SPEC.replace("RULES", "".join(f"    {rule}\n" for rule in rules)))
    return dlgkit.load(folder / "search.dlg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--dialogues", type=int, default=1000)
    parser.add_argument("--best-only", action="store_true")
    options, rows = parser.parse_args(), venues()
    print(f"{'errors':16}", *(f"{error:>13.0%}" for error in ERROR_RATES))
    for name, rules in POLICIES.items():
        with tempfile.TemporaryDirectory() as folder:
            bot = load(Path(folder), rules, rows)
        cells = []
        for error in ERROR_RATES:
            users = (User(rows, error, options.best_only, seed) for seed in range(options.dialogues))
            rewards = [reward_of(bot, user) for user in users]
            margin = 1.96 * statistics.stdev(rewards) / len(rewards) ** 0.5
            cells.append(f"{statistics.fmean(rewards):6.2f} ± {margin:.2f}")
        print(f"{name:16}", *cells)


if __name__ == "__main__":
    main()
