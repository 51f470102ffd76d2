"""How many real requests the DKM understands, and how often it would do the wrong thing.

python benchmarks/home_wording.py FOLDER

FOLDER has homes.json, and ha.jsonl and crowd.jsonl with a labelled sentence on each line.
"""

import hashlib
import json
from collections import Counter, defaultdict
from pathlib import Path

import click

from home_usage import home_of

KINDS = {"light", "switch", "fan", "cover", "valve", "lock", "climate", "vacuum", "coffee_machine"}


class House:
    def __init__(self, plan: dict) -> None:
        places = [*({"name": name} for name in plan["floors"]), *plan["rooms"]]
        self._ids = {place["name"]: f"p{number}" for number, place in enumerate(places)}
        floors = {room["name"]: room["floor"] for room in plan["rooms"]}
        usable = (device for device in plan["devices"] if device["class"] in KINDS)
        self.devices = {
            f"d{n}": device | {"floor": floors.get(device["room"])} for n, device in enumerate(usable)
        }
        lines = [self._line(f"room {self._ids[place['name']]}", place, "", "floor") for place in places]
        for name, device in self.devices.items():
            kind = "window" if device.get("kind") == "window" else device["class"]
            lines.append(self._line(f"device {name}", device, f": {kind}", "room"))
        self.domain, self.here = home_of(lines, plan["lang"]), self._ids.get(plan["here"])

    def _line(self, start: str, thing: dict, kind: str, parent: str) -> str:
        names = json.dumps([thing["name"], *thing.get("aliases", ())], ensure_ascii=False)[1:-1]
        within = f" in {self._ids[thing[parent]]}" if thing.get(parent) in self._ids else ""
        return f"{start} ({names}){kind}{within}"

    def outcome(self, case: dict) -> str | None:
        """None for a request that this house cannot meet."""
        best = next(iter(self.domain.suggest(case["text"], self.here)), None)
        if not case["task"]:
            return "wrong" if best else "right"
        wanted = {key: case[key] for key in ("class", "name", "room", "floor", "kind") if case.get(key)}
        fitting = {name for name, device in self.devices.items() if wanted.items() <= device.items()}
        if not fitting or case.get("kind") not in (None, "window"):
            return None
        if best is None:
            return "missed"
        # A named colour temperature has no one true value, and a question's value is not scored.
        is_named = case["task"] == "set_color_temperature" and str(case["value"]) not in case["text"]
        value_fits = is_named or case["task"] == "get_state" or case["value"] in (None, best.value)
        devices_fit = (
            fitting == set(best.devices) if case.get("scope") == "all" else fitting >= set(best.devices)
        )
        return "right" if best.task == case["task"] and value_fits and devices_fit else "wrong"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    houses = {name: House(plan) for name, plan in json.loads((folder / "homes.json").read_bytes()).items()}
    counts = defaultdict(Counter)
    for corpus in ("ha", "crowd"):
        for case in map(json.loads, (folder / f"{corpus}.jsonl").read_bytes().splitlines()):
            aside = int(hashlib.sha1(case["text"].encode()).hexdigest(), 16) % 3 == 0
            group = f"{corpus} {case['lang']} {'requests' if case['task'] else 'no requests'}"
            if outcome := houses[case["home"]].outcome(case):
                counts[group, "set aside" if aside else "worked on"][outcome] += 1
    for (group, part), count in sorted(counts.items()):
        right, wrong = count["right"] / count.total(), count["wrong"] / count.total()
        print(f"{group:22} {part}: {count.total():4}, {right:6.1%} right, {wrong:5.1%} wrong")


if __name__ == "__main__":
    main()
