"""Seeded random specs: nested subtasks, conditional slots, both goals, go-aheads and kinds of user."""

import random
from collections.abc import Iterator
from itertools import count

TYPES = ("number 1..9", "number 1..9", "red | green | blue", "date", "yesno")
GROUPS = ("", "", "plain, guided", "plain, open, guided", "open, guided")


def random_spec(seed: int) -> str:
    draw = random.Random(seed)
    types = {f"s{number}": draw.choice(TYPES) for number in range(draw.randint(2, 30))}
    lines = [f"dialogue random_{seed}", f"patience {draw.choice((3, 4, 6))}"]
    lines += slots(draw, types)
    lines += subtasks(draw, list(types), "main", count())
    for number in range(draw.randint(1, 4)):
        lines += user(draw, f"kind{number}")
    return "\n".join(lines) + "\n"


def slots(draw: random.Random, types: dict[str, str]) -> Iterator[str]:
    numbers: list[str] = []
    for name, slot_type in types.items():
        yield f"slot {name}: {slot_type}"
        if numbers and draw.random() < 0.15:
            yield f"  when {draw.choice(numbers)} > {draw.randint(2, 7)}"
        elif slot_type.startswith("number"):
            numbers.append(name)


def subtasks(draw: random.Random, names: list[str], name: str, numbers: Iterator[int]) -> list[str]:
    own, children = [f"subtask {name}", *(["  in any order"] if draw.random() < 0.25 else [])], []
    rest = names
    while rest:
        size = draw.randint(1, draw.choice((3, 6, 6, len(rest))))
        some, rest = rest[:size], rest[size:]
        if len(some) > 1 and draw.random() < 0.3:
            child = f"part{next(numbers)}"
            own.append(f"  do {child}")
            children += subtasks(draw, some, child, numbers)
        else:
            own += frame(draw, some)
    ending = draw.random() * (1 if name == "main" else 4)
    if ending < 0.2:
        own.append('  confirm "' + " ".join(f"{{{slot}}}" for slot in names) + '?"')
    if ending < 0.6:
        own.append(f"  call save_{name}")
    return own + children


def frame(draw: random.Random, names: list[str]) -> Iterator[str]:
    yield f"  collect {', '.join(names)}"
    if group := draw.choice(GROUPS):
        yield f"    compete {group}"
    if draw.random() < 0.4:
        yield f"    until {draw.choice(('filled', 'filled', 'confirmed'))}"


def user(draw: random.Random, name: str) -> Iterator[str]:
    obey, extra, error = draw.uniform(0.5, 1), draw.uniform(0, 0.5), draw.uniform(0.02, 0.4)
    yield f"user {name}"
    rates = {"share": draw.uniform(0.2, 1), "obey": obey, "extra": extra, "error": error}
    rates |= {"corrects": draw.uniform(0.3, 1), "notices": draw.uniform(0.5, 1)}
    yield from (f"  {rate} {value:.2f}" for rate, value in rates.items())
    yield f"  confidence {draw.choice(('informative', 'informative', 'uninformative'))}"
    yield f"  with open: extra {min(extra + draw.uniform(0, 0.3), 1):.2f}"
    error *= draw.uniform(0.3, 1)
    yield f"  with guided: obey {(obey + 1) / 2:.2f}, extra {extra / 2:.2f}, error {error:.2f}"
