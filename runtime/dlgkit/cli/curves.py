"""Learning curves, drawn in the terminal."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from dlgkit.learning import Point

WIDTH, HEIGHT = 48, 4
BLOCKS = " ▁▂▃▄▅▆▇█"


def by_task(curve: Sequence[Point]) -> dict[str, list[Point]]:
    return {task: list(points) for task, points in groupby(curve, lambda point: point.task)}


def learning_curves(curve: Sequence[Point]) -> Iterator[str]:
    for task, points in by_task(curve).items():
        first, last = points[0].score.reward, points[-1].score.reward
        yield f"Reward in {task}: {first:.2f} at first, {last:.2f} in the end"
        if len({round(point.score.reward, 2) for point in points}) > 1:
            yield from chart(points)


def chart(points: Sequence[Point]) -> Iterator[str]:
    """Columns of blocks, with dialogues on a logarithmic scale."""
    places = [math.log(point.dialogues) for point in points]
    columns = (places[0] + (places[-1] - places[0]) * column / (WIDTH - 1) for column in range(WIDTH))
    rewards = [points[min(bisect_left(places, at), len(points) - 1)].score.reward for at in columns]
    low, high, steps = min(rewards), max(rewards), len(BLOCKS) - 1
    heights = [1 + round((it - low) / (high - low or 1) * (HEIGHT * steps - 1)) for it in rewards]
    for row in reversed(range(HEIGHT)):
        label = {HEIGHT - 1: f"{high:.2f}", 0: f"{low:.2f}"}.get(row, "")
        bars = "".join(BLOCKS[max(0, min(steps, height - row * steps))] for height in heights)
        yield f"{label:>9} │{bars}".rstrip()
    start, end = f"{points[0].dialogues:,}", f"{points[-1].dialogues:,} dialogues"
    yield f"{'':11}{start}{end:>{WIDTH - len(start)}}"
