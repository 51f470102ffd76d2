"""Homes named as real ones are, and everyday lines that must be right after one turn.

A file has `room NAME | FLOOR` and `device ID | KIND | ROOM | LABEL | STATES` lines, and then cases:
`[@ROOM:] LINE => OUTCOME`. The outcome is deeds (`TASK[=VALUE] DEVICES; …`), a "part of the reply",
a verdict, or `nothing` for any reply without a deed. The lines are model-written and model-labelled.
"""

import ast
import itertools
from pathlib import Path

import dlgkit
from commandline import cache_fallback_policy

FOLDER = Path(__file__).parent / "domain" / "everyday"


class RealHome:
    def __init__(self, path, scratch):
        lines = [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
        self.cases = [line.split(" => ") for line in lines if " => " in line]
        settings = [line for line in lines if line.startswith(("region ", "language "))]
        spec = scratch / "real.dlg"
        spec.write_text(
            "\n".join(["dialogue real", *settings, "use appliances", "subtask s", "  suggest", ""])
        )
        cache_fallback_policy(spec)
        self.deeds, self._states = [], {}
        self.bot = dlgkit.load(
            spec, {"run_task": lambda device, task, value: self.deeds.append((task, value, device))}
        )
        for line in lines:
            sort, _, rest = line.partition(" ")
            if sort in ("room", "device") and " => " not in line:
                getattr(self, f"_{sort}")(*[field.strip() or None for field in rest.split("|")])

    def _room(self, name, floor=None):
        self.bot.domain.add_room(name, within=floor, label=name)

    def _device(self, device, kind, room, label, states=""):
        home = self.bot.domain
        home.attach(device, kind, room, label=label)
        given = {name: ast.literal_eval(value) for name, value in (it.split("=") for it in states.split())}
        self._states[device] = dict.fromkeys(home.kind_of(device).states) | given
        home.report(device, **self._states[device])

    def say(self, line, *more):
        """In a new conversation, with the home as it was at first and nothing learned."""
        home = self.bot.domain
        for _, _, device in self.deeds:
            home.report(device, **self._states[device])
        home.forget(None)
        self.deeds.clear()
        here, _, line = line[1:].partition(": ") if line.startswith("@") else (None, "", line)
        chat = self.bot.start(here=here)
        for said in (line, *more):
            chat.send(said)
        return chat

    def misses(self):
        for line, wanted in self.cases:
            chat = self.say(line)
            if not self._is_right(chat, wanted):
                yield f"{line} => {self.deeds or ''} {chat.reply.text[:110]!r} ({chat.verdict}), not {wanted}"

    def _is_right(self, chat, wanted):
        if wanted.startswith('"'):
            return not self.deeds and wanted.strip('"') in chat.reply.text
        if wanted in ("not_ours", "refused", "nothing"):
            return not self.deeds and wanted in (chat.verdict, "nothing")
        expected = []
        for deed in wanted.split("; "):
            words = deed.split()
            devices = list(itertools.takewhile(self._states.__contains__, reversed(words[1:])))
            task, _, value = " ".join(words[: -len(devices)]).partition("=")
            expected += [(device, task, value) for device in devices]
        done = {device: (task, str(value)) for task, value, device in self.deeds}
        return len(done) == len(expected) and all(
            device in done and done[device][0] == task and value in ("", done[device][1])
            for device, task, value in expected
        )
