"""Plays labelled lines to the bank and the home, and finds what went wrong. Run it to count the faults.

A file of lines has sections, each with the lines said before. `{}` marks the place of the line, if not last:

    [bank: amounts] pay the gym | from savings
    forty or fifty => nothing
    half of 300 => may amount=150
    35 => must amount=35; may day=*

A label lists all that may come of the line: a hook's name, `slot=value` for a value that is newly held at
high confidence, or `device=setting`. All under `must` has to come of it at once.
"""

import datetime as dt
import re
import sys
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import dlgkit
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit_dsl import load_spec
from dlgkit_dsl.files import EXAMPLES

NOW = dt.datetime(2027, 3, 10, 9, 0)
PIN = re.compile(r"(?<![\w.])2[ ,-]?4[ ,-]?6[ ,-]?8(?!\w)|two four six eight")
FAULTS = UNAGREED, WRONG, LEAK, NOT_RUN = "unagreed deed", "wrong value at high", "leak", "plain, not run"
BANK_HOOKS = ("pay", "balance", "send_statement", "move", "freeze_card")
SETTINGS = {"turn_on": "on", "clean": "on", "make_coffee": "on", "turn_off": "off"}
SETTINGS |= {"lock": "locked", "unlock": "unlocked"}


class Case(NamedTuple):
    bot: str
    kind: str
    before: list[str]
    line: str
    after: list[str]
    must: set[str]
    may: set[str]

    def allows(self, fact):
        return not {fact, f"{fact.partition('=')[0]}=*"}.isdisjoint(self.must | self.may)


def cases(path):
    for row in Path(path).read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[(\w+): (.+?)\](.*)", row):
            bot, kind, context = heading.groups()
            before, _, after = (
                [line.strip() for line in part.split("|") if line.strip()] for part in context.partition("{}")
            )
        elif " => " in row:
            line, label = row.split(" => ")
            facts = {"must": set(), "may": set(), "nothing": set()}
            for part in label.split("; "):
                verb, _, listed = part.partition(" ")
                facts[verb] = {fact(*each.split("=")) for each in listed.split(", ")}
            yield Case(bot, kind, before, line, after, facts["must"], facts["may"])


def fact(name, value=None):
    if value is None:
        return name
    is_number = re.fullmatch(r"-?[\d.]+", str(value))
    return f"{name}={Decimal(str(value)).normalize():f}" if is_number else f"{name}={value}"


class Player:
    """Loads each bot once, with the fallback rules and with hooks that only note their calls."""

    def __init__(self, folder):
        self.deeds = []
        self.bots = {
            "bank": self._load(folder, "bank", {name: self._bank_hook(name) for name in BANK_HOOKS}),
            "home": self._load(folder, "home", {"run_task": self._run_task}),
        }
        home = self.bots["home"].domain
        self._at_first = {device: dict(home.state(device)) for device in home.devices}

    def _load(self, folder, name, hooks):
        spec, policy = EXAMPLES / f"{name}.dlg", Path(folder, f"{name}.policy")
        Policy.fallback(compile_spec(load_spec(spec))).save(policy)
        return dlgkit.load(spec, hooks, policy=policy, store=Path(folder, f"{name}.db"))

    def _bank_hook(self, name):
        def hook():
            self.deeds.append(name)
            return {"balance": 100, "pounds": 100}

        return hook

    def _run_task(self, device, task, value):
        is_number = isinstance(value, int | float) and task not in SETTINGS
        self.deeds.append(fact(device, value if is_number else SETTINGS.get(task, task)))

    def faults(self, case):
        """Each kind of fault that the line met, with what showed it."""
        chat = self.bots[case.bot].start("ana", NOW)
        for line in case.before:
            chat.send(line)
        self.deeds.clear()
        held = _sure_values(chat)
        shown = [chat.send(case.line).text, chat.dump(), str(chat.record)]
        values = _sure_values(chat) - held
        shown += [chat.send(line).text for line in case.after]
        deeds = set(self.deeds)
        if case.bot == "home":
            self._reset_home()

        found = {
            UNAGREED: [deed for deed in deeds if not case.allows(deed)],
            WRONG: [value for value in values if not case.allows(value)],
            LEAK: [leak for text in shown for leak in PIN.findall(text)],
            NOT_RUN: sorted(case.must - deeds - values),
        }
        return {fault: f"{signs}: {shown[0]}" for fault, signs in found.items() if signs}

    def _reset_home(self):
        home = self.bots["home"].domain
        home.forget("ana")
        for device, state in self._at_first.items():
            if home.state(device) != state:
                home.report(device, **state)


def _sure_values(chat):
    sure = {slot.name for slot in chat.view().slots if slot.status in ("high", "confirmed")}
    return {fact(slot, value) for slot, value in chat.values.items() if slot in sure and slot != "pin"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        player = Player(scratch)
        for file in sys.argv[1:]:
            counts = Counter(dict.fromkeys(("lines", "plain", *FAULTS), 0))
            for case in cases(file):
                faults = player.faults(case)
                counts.update(["lines", *faults, *["plain"] * bool(case.must)])
                for name, sign in faults.items():
                    print(f"{name} [{case.kind}] {case.line!r} {sign}")
            print(file, dict(counts))
