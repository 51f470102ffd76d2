"""Specs, and conversations whose replies are known, for the benchmarks of `dlg chat` and `dlg serve`."""

import os
import random
import shutil
import sys
from pathlib import Path

from dlgkit.cli.arguments import bundled_examples

DLG = str(Path(sys.executable).with_name("dlg"))


def use_private_folders(folder):
    for kind in ("CACHE", "DATA", "STATE"):
        os.environ[f"XDG_{kind}_HOME"] = str(folder / kind.lower())
    # An installed program starts from cached bytecode, whatever this shell says.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")


def pizza_spec(folder):
    return Path(shutil.copy(bundled_examples()["pizza"], folder))


def hooked_spec(folder):
    """The pizza bot with a call, for which the server needs threads, and waits for the disk."""
    (folder / "hooks.py").write_text("def order(size, topping, quantity): pass\n")
    source = bundled_examples()["pizza"].read_text().replace("  say ", "  call order\n  say ")
    path = folder / "hooked.dlg"
    path.write_text(source.replace("dialogue pizza", 'dialogue hooked\nhooks "hooks.py"'))
    return path


def large_spec(folder, subtasks=20, slots_each=5, values_each=50):
    """Made-up words for values: by default 100 slots and 5,000 values."""
    draw = random.Random(1)
    lines = ["dialogue large", "subtask everything", *(f"  do part{part}" for part in range(subtasks))]
    for part in range(subtasks):
        slots = [f"choice{part}_{index}" for index in range(slots_each)]
        lines += [f"subtask part{part}", f"  collect {', '.join(slots)}"]
        lines += [f"slot {slot}: {' | '.join(_word(draw) for _ in range(values_each))}" for slot in slots]
    path = folder / "large.dlg"
    path.write_text("\n".join([*lines, ""]), encoding="utf-8")
    return path


def _word(draw):
    return "".join(draw.choice("bdfgklmprstvz") + draw.choice("aeiou") for _ in range(5))


def script(bot, seed):
    """A whole conversation, as pairs of a line and its reply. The first line is a greeting."""
    draw, chat = random.Random(seed), bot.start(first="hello")
    turns = [("hello", chat.reply.text)]
    while chat.status == "open" and len(turns) < 1000:
        reply = chat.reply
        line = draw.choice(reply.choices or [str(n) for n in range(1, 21)]) if reply.asking else "yes"
        turns.append((line, chat.send(line).text))
    assert chat.status == "done", turns
    return turns
