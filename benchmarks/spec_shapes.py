"""Large specs that each use one feature of the language throughout, to find those that strain a proof."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from large_specs import TYPES

WIDTH = len(TYPES)
TABLE = 'table rooms: "rooms.csv"\nslot colour: rooms.colour'

Frames = Sequence[Sequence[str]]
"""A task's slots, in groups of one of each type."""
Shape = Callable[[Frames], Iterator[str]]
"""Gives a task's parts, indented, and then any declarations of its own."""

SHAPES: dict[str, Shape] = {}
PROPERTIES = {"optional": {2: "default red", 3: "default no"}, "kept": {0: "keep", 2: "keep"}}
"""What a shape adds under the slots, by their place in a group."""


def shaped_spec(name: str, tasks: int, slots: int) -> str:
    lines = ["dialogue large", *[TABLE] * (name == "offering")]
    for task in range(tasks):
        frames = [[f"t{task}s{first + it}" for it in range(WIDTH)] for first in range(0, slots, WIDTH)]
        for place, slot in (pair for frame in frames for pair in enumerate(frame)):
            lines += [f"slot {slot}: {TYPES[place]}", f"  {PROPERTIES.get(name, {}).get(place, '')}"]
        lines += [f"subtask task{task}", f'  on "errand {task}"', *SHAPES[name](frames)]
    return "\n".join(filter(str.strip, lines)) + "\n"


def shape(function: Shape) -> Shape:
    SHAPES[function.__name__] = function
    return function


def collect(*frames: Sequence[str]) -> str:
    return f"  collect {', '.join(slot for frame in frames for slot in frame)}"


def save(frame: Sequence[str]) -> str:
    return f"  call save_{frame[0]}"


def plain(frames: Frames) -> Iterator[str]:
    yield from map(collect, frames)
    yield save(frames[0])


SHAPES |= dict.fromkeys(PROPERTIES, plain)


@shape
def nested(frames: Frames) -> Iterator[str]:
    yield from (f"  do get_{frame[0]}" for frame in frames)
    yield save(frames[0])
    for first, *rest in frames:
        yield from (f"subtask get_{first}", collect([first]), f"  do more_{first} when {first} > 2")
        yield from (f"subtask more_{first}", "  in any order", collect(rest[:2]), collect(rest[2:]))


@shape
def any_order(frames: Frames) -> Iterator[str]:
    yield "  in any order"
    yield from (collect(half) for frame in frames for half in (frame[:2], frame[2:]))
    yield from (f'  confirm "For {{{frames[0][0]}}}?"', save(frames[0]), '  say "Done."')


@shape
def ordered_by_rule(frames: Frames) -> Iterator[str]:
    yield "  in any order"
    yield from (f"{collect(frame)} as get_{frame[0]}" for frame in frames)
    yield from (f"  always get_{frames[-1][0]} when trouble > 0", save(frames[0]))


@shape
def observing(frames: Frames) -> Iterator[str]:
    for frame in frames:
        yield collect(frame)
        yield f"    observe {frame[0]}.status, count(empty), count(pending), retries, {frames[0][0]} > 4"
    yield save(frames[0])


@shape
def focused(frames: Frames) -> Iterator[str]:
    for frame in frames:
        yield from (collect(frame), "    observe focus, focus.status, count(empty)")
    yield save(frames[0])


@shape
def one_focused(frames: Frames) -> Iterator[str]:
    yield from (collect(*frames), "    observe focus, focus.status, count(empty)", save(frames[0]))


@shape
def ruled(frames: Frames) -> Iterator[str]:
    yield from (collect(*frames), "    compete plain, guided", "    never guided unless trouble > 0")
    yield f"    always confirm when {frames[0][0]}.status is medium"
    yield from (f"    never echo, echo_all when {frame[0]}.status is low" for frame in frames[:4])
    yield f"    never confirm_all when count(pending) > 3 or {frames[0][0]} > 6"
    yield save(frames[0])


@shape
def secret(frames: Frames) -> Iterator[str]:
    pin = f"pin_{frames[0][0]}"
    yield from map(collect, frames)
    yield from (f'  confirm "For {{{frames[0][0]}}}?"', collect([pin]), save(frames[0]))
    yield from (f'slot {pin}: pattern "[0-9]{{4}}"', "  secret")


@shape
def looking(frames: Frames) -> Iterator[str]:
    for frame in frames:
        yield from (collect(frame), f"  look price_{frame[0]}")
        yield f'  say "That is dear." when price_{frame[0]}.total > 50'
    yield from (f'  confirm "For {{price_{frames[-1][0]}.total}}?"', save(frames[0]))


@shape
def setting(frames: Frames) -> Iterator[str]:
    for frame in frames:
        yield from (f"  set {frame[0]} to metadata.{frame[0]}", f"  set {frame[1]} to today + 1")
        yield collect(frame)
    yield save(frames[0])


@shape
def with_items(frames: Frames) -> Iterator[str]:
    first, *rest = frames
    basket = f"basket_{first[0]}"
    yield from (collect([basket]), *plain(rest))
    yield from (f"item box_{first[0]}: {', '.join(first)}", f"slot {basket}: many box_{first[0]}")


@shape
def calling(frames: Frames) -> Iterator[str]:
    for frame in frames:
        yield from (collect(frame), f'  confirm "For {{{frame[0]}}}?"', save(frame))


@shape
def branching(frames: Frames) -> Iterator[str]:
    yield from map(collect, frames)
    yield from (f"{save(frame)} when {frame[3]}" for frame in frames[:5])
    yield f"  hand over when save_{frames[0][0]}.failed"


@shape
def checked(frames: Frames) -> Iterator[str]:
    yield from plain(frames)
    for one, other in pairwise(frames):
        yield f'check {one[0]} <= {other[0]} else "Too few."'
        yield f'check {one[1]} <= {other[1]} else "Too soon."'


@shape
def checked_after_a_call(frames: Frames) -> Iterator[str]:
    first, *rest = frames
    yield from (collect(first), save(first), *checked(rest))
    yield f'check {first[0]} <= {rest[0][0]} else "Too few."'


@shape
def looking_in_any_order(frames: Frames) -> Iterator[str]:
    yield "  in any order"
    yield from (collect(frames[0]), f"  look price_{frames[0][0]}", *plain(frames[1:]))


@shape
def offering(frames: Frames) -> Iterator[str]:
    """It needs rooms.csv."""
    room = f"room_{frames[0][0]}"
    yield from (
        collect(frames[0], ["colour"]),
        "  query rooms by colour",
        f"  offer {room}",
        *plain(frames[1:]),
    )
    yield f"slot {room}: row of rooms"


@shape
def rewarded(frames: Frames) -> Iterator[str]:
    for frame in frames:
        yield from (collect(frame), "    reward", "      -3 for confirm when retries > 1")
        yield f"      -20 * wrong when wrong > 0 and {frame[0]} > 5"
    yield save(frames[0])
