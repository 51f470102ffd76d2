"""How long a person waits for `dlg chat`, and the memory that it takes. Linux only.

python benchmarks/chat.py [--runs N]
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pexpect
from pexpect.popen_spawn import PopenSpawn

import dlgkit
from known_conversations import DLG, large_spec, pizza_spec, script, use_private_folders

CORE_LIBRARIES = "import lark, attrs, numpy, prompt_toolkit"
WHERE_IS_THE_CURSOR = "\x1b[6n"
TURNS = 300


class Pipe:
    def __init__(self, spec):
        self.child = PopenSpawn([DLG, "chat", str(spec)], encoding="utf-8", timeout=300)

    def wait_for(self, reply):
        self.child.expect_exact(reply.splitlines()[-1])

    def close(self):
        self.child.sendeof()
        self.child.wait()


class Terminal:
    """A turn is over when the next prompt is drawn."""

    def __init__(self, spec):
        self.child = pexpect.spawn(
            DLG, ["chat", str(spec)], encoding="utf-8", timeout=300, dimensions=(40, 200)
        )
        self.child.delaybeforesend = None

    def wait_for(self, reply):
        self.child.expect_exact(reply.splitlines()[-1])
        self.child.expect_exact(WHERE_IS_THE_CURSOR)
        self.child.send("\x1b[1;1R")
        self.child.expect_exact("you>")

    def close(self):
        self.child.close()


def timed(action, *arguments):
    began = time.perf_counter()
    result = action(*arguments)
    return time.perf_counter() - began, result


def start(interface, spec, opening):
    session = interface(spec)
    session.wait_for(opening)
    return session


def seconds_to_first_reply(interface, spec, opening):
    seconds, session = timed(start, interface, spec, opening)
    session.close()
    return seconds


def turns_and_memory(interface, spec, turns):
    """The last line would end the process, so `/restart` takes its place."""
    opening, seconds = turns[0][1], []
    session = start(interface, spec, opening)

    def say(line, reply):
        session.child.sendline(line)
        session.wait_for(reply)

    while len(seconds) < TURNS:
        seconds += [timed(say, line, reply)[0] for line, reply in turns[1:-1]]
        say("/restart", opening)
    status = Path(f"/proc/{session.child.pid}/status").read_text()
    session.close()
    return median(seconds), int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def turn_in_process(bot):
    seconds = []
    while len(seconds) < 10 * TURNS:
        turns, chat = script(bot, seed=len(seconds)), bot.start()
        seconds += [timed(chat.send, line)[0] for line, _ in turns[1:]]
    return median(seconds)


def seconds_after_an_edit(spec, opening, runs):
    """Each edit changes the patience, which training depends on."""
    source, seconds = spec.read_text(), []
    for patience in range(4, 4 + runs):
        spec.write_text(f"{source}\npatience {patience}\n")
        seconds.append(seconds_to_first_reply(Terminal, spec, opening))
    spec.write_text(source)
    return median(seconds)


def measure(spec, runs, edits):
    bot = dlgkit.load(spec)
    turns = script(bot, seed=0)
    opening = turns[0][1]
    print(f"\n{spec.stem}: {len(bot.spec.slots)} slots")
    print(f"  median turn in process            {turn_in_process(bot) * 1000:7.2f} ms")
    for interface in (Pipe, Terminal):
        starts, imports = [], []
        for _ in range(runs):  # in turn, so that both meet the same load on the machine
            starts.append(seconds_to_first_reply(interface, spec, opening))
            imports.append(timed(subprocess.check_call, [sys.executable, "-c", CORE_LIBRARIES])[0])
        turn, memory = turns_and_memory(interface, spec, turns)
        name, first, floor = interface.__name__.lower(), median(starts), median(imports)
        print(f"  {name:8} start to first reply     {first:7.2f} s, {first / floor:.1f} x the imports")
        print(f"  {name:8} core libraries' imports  {floor:7.2f} s")
        print(f"  {name:8} median turn              {turn * 1000:7.2f} ms")
        print(f"  {name:8} peak memory              {memory:7.0f} MiB")
    print(f"  edit, retrain, first reply        {seconds_after_an_edit(spec, opening, edits):7.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        use_private_folders(folder)
        measure(pizza_spec(folder), runs, edits=runs)
        measure(large_spec(folder), runs, edits=1)


if __name__ == "__main__":
    main()
