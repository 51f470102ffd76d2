"""`dlg review` on a million turns, of which about a quarter are distinct lines that were not understood."""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import dlgkit
from dlgkit_dsl.files import EXAMPLES

TURNS = 1_000_000
SPEC = EXAMPLES / "restaurant.dlg"
LINES = ["zzz", "book a table", "italian", "anywhere", "no, thai", "opening hours", "zzz", "cancel"]
WORDS = ["voucher", "parking", "dog", "wifi", "terrace", "allergy", "gift", "job", "invoice", "coat"]


def write_log(path: Path) -> None:
    chat, draw = dlgkit.load(SPEC).start(), random.Random(0)
    records = [chat.record]
    for line in LINES:
        chat.send(line)
        records.append(chat.record)
    with path.open("w") as log:
        written = 0
        while written < TURNS:
            name = draw.randbytes(8).hex()
            for record in records[: draw.randint(2, len(records))]:
                line = record["user"]
                if line == "zzz":
                    line = f"what about {draw.choice(WORDS)} and {draw.randbytes(3).hex()}"
                log.write(json.dumps(record | {"conversation": name, "user": line}) + "\n")
                written += record["turn"] > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_log(log := Path(folder, "log.jsonl"))
        subprocess.run([Path(sys.executable).with_name("dlg"), "review", SPEC, log], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"\n{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MiB")
