"""Turns over 50,000 live rows, each resumed from its dump and saved again, as a server does."""

import random
import tempfile
import time
from pathlib import Path

import dlgkit

ROWS = 50_000
SPEC = """dialogue lamps
table stock: call wares like "stock.csv"
  tell price
slot colour: stock.colour
slot lamp: row of stock
  label "{lamp.name}"
slot day: date
subtask buy
  collect colour
  query stock by colour
  offer lamp
  collect day
"""


def made_up_rows() -> list[dict[str, object]]:
    draw = random.Random(1)

    def word() -> str:
        return "".join(draw.choice("bcdfgklmnprst") + draw.choice("aeiou") for _ in range(3)).title()

    return [
        {
            "name": f"{word()} {word()}",
            "colour": "red",
            "price": draw.randrange(5, 99_999),
            "starts": f"{draw.randrange(24):02}:{draw.randrange(60):02}",
        }
        for _ in range(ROWS)
    ]


def main(folder: Path) -> None:
    rows = made_up_rows()
    (folder / "stock.csv").write_text("name,colour,price,starts\nArc,red,10,10:00\nOrb,blue,20,11:00\n")
    (folder / "lamps.dlg").write_text(SPEC)
    bot = dlgkit.load(folder / "lamps.dlg", hooks={"wares": lambda: rows})
    lines = ["red", "more", "zxqv", "what's the price?", "at 10:15", "no", str(rows[40_000]["name"])]
    lines += ["change the lamp", "the cheapest"]
    rehearsal = bot.start()  # It pays for imports. Its rows, and their index, are its own.
    for line in lines:
        rehearsal.send(line)

    dump = bot.start().dump()
    for line in lines:
        began = time.process_time()
        chat = bot.resume(dump)
        chat.send(line)
        dump = chat.dump()
        print(f"{1000 * (time.process_time() - began):7.1f} ms  {len(dump):6,} bytes  {line}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
