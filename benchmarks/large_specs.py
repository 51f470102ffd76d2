"""Large specs of the shapes that strain a proof: wide frames, long tasks, and many tasks that all differ."""

import random
from collections.abc import Iterator, Sequence

TYPES = ("number 1..9", "date", "red | green | blue", "yesno", "time")
ROOMS = "name,colour\n" + "".join(f"Room {it},{('red', 'green', 'blue')[it % 3]}\n" for it in range(12))
"""To be saved beside a spec, as rooms.csv."""
SEARCHED = (
    'table rooms: "rooms.csv"\nslot colour: rooms.colour\nslot room: row of rooms\n  label "{room.name}"'
)


def large_spec(tasks: int, slots: int, widths: Sequence[int], *, varied: bool) -> str:
    """Frames take their sizes from `widths`. A `varied` task has conditions, rules, checks and a query."""
    lines = ["dialogue large", *([SEARCHED] if varied and tasks > 1 else [])]
    for task in range(tasks):
        draw = random.Random(task if varied else 0)
        types = {f"t{task}s{it}": draw.choice(TYPES) if it else TYPES[0] for it in range(slots)}
        lines += declarations(draw, types, varied)
        lines += [f"subtask task{task}", f'  on "errand {task}"']
        lines += parts(draw, types, widths, varied)
        if varied and task % 5 == 1:
            lines += ["  collect colour", "  query rooms by colour", "  offer room"]
        lines += [f"  call save{task}", '  say "Done."']
    return "\n".join(lines) + "\n"


def declarations(draw: random.Random, types: dict[str, str], varied: bool) -> Iterator[str]:
    numbers: list[str] = []
    for name, slot_type in types.items():
        yield f"slot {name}: {slot_type}"
        if varied and numbers and draw.random() < 0.2:
            yield f"  when {draw.choice(numbers)} > {draw.randint(2, 7)}"
        elif slot_type == TYPES[0]:
            numbers.append(name)
    if varied and len(numbers) > 1:
        yield f'check {numbers[0]} <= {numbers[1]} else "Too few."'


def parts(draw: random.Random, types: dict[str, str], widths: Sequence[int], varied: bool) -> Iterator[str]:
    first, *_ = rest = list(types)
    while rest:
        size = draw.choice(widths)
        some, rest = rest[:size], rest[size:]
        conditional = varied and first not in some and draw.random() < 0.25
        yield f"  collect {', '.join(some)}" + f" when {first} > {draw.randint(2, 7)}" * conditional
        if draw.random() < 0.5:
            yield "    compete plain, open, guided"
        if varied and len(some) > 2 and draw.random() < 0.4:
            yield f"    never confirm_all when count(pending) > {draw.randint(2, 5)}"
        if varied and draw.random() < 0.2:
            yield '  say "Thank you."'
