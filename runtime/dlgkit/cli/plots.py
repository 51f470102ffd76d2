"""Learning curves and comparisons, drawn in the terminal or, for `--plot`, with matplotlib."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dlgkit.cli.arguments import require_extra
from dlgkit.cli.loading import status_if_slow
from dlgkit.learning import Point, Score
from dlgkit.learning.evaluation import Z_95
from dlgkit_dsl.errors import DlgError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
MEASURES = {
    "reward": "Reward",
    "actions": "Actions",
    "turns": "Turns that the user hears",
    "success": "Success, %",
}
OURS, OTHERS = "tab:blue", "dimgray"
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
    positions = [math.log(point.dialogues) for point in points]
    rewards = []
    for column in range(WIDTH):
        position = positions[0] + (positions[-1] - positions[0]) * column / (WIDTH - 1)
        following = min(bisect_left(positions, position), len(points) - 1)
        rewards.append(points[following].score.reward)

    # Heights are in eighths of a row. The lowest reward still gets one.
    low, high, eighths = min(rewards), max(rewards), len(BLOCKS) - 1
    shares = [(reward - low) / (high - low or 1) for reward in rewards]
    heights = [1 + round(share * (HEIGHT * eighths - 1)) for share in shares]
    labels = {HEIGHT - 1: f"{high:.2f}", 0: f"{low:.2f}"}
    for row in reversed(range(HEIGHT)):
        within_row = (max(0, min(eighths, height - row * eighths)) for height in heights)
        bars = "".join(BLOCKS[height] for height in within_row)
        yield f"{labels.get(row, ''):>9} │{bars}".rstrip()
    start, end = f"{points[0].dialogues:,}", f"{points[-1].dialogues:,} dialogues"
    yield f"{'':11}{start}{end:>{WIDTH - len(start)}}"


def check_drawable(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Refuse before the work, not after it."""
    if path is not None:
        require_extra("plot")
        if path.suffix.lower() not in FORMATS:
            raise click.BadParameter(f"its name must end in one of {', '.join(FORMATS)}.")
        if not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


plot_option = click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=check_drawable,
    help="Draw the results in this PNG, SVG or PDF file.",
)


@status_if_slow("Drawing...")
def plot_curves(name: str, curve: Sequence[Point], path: Path) -> None:
    figure = new_figure(f"Learning {name}: means for a dialogue, with 95% intervals", height=3.4)
    for axes, (measure, title) in zip(figure.subplots(1, len(MEASURES)), MEASURES.items(), strict=True):
        for task, points in by_task(curve).items():
            dialogues = [point.dialogues for point in points]
            intervals = [interval(point.score, measure) for point in points]
            lows = [mean - margin for mean, margin in intervals]
            highs = [mean + margin for mean, margin in intervals]
            axes.plot(dialogues, [mean for mean, _ in intervals], marker=".", label=task)
            axes.fill_between(dialogues, lows, highs, alpha=0.15)
        axes.set(title=title, xlabel="Training dialogues", xscale="log")
        axes.grid(alpha=0.3)
    figure.axes[-1].set_ylim(up_to_100(figure.axes[-1].get_ylim()))
    if len(by_task(curve)) > 1:
        figure.axes[0].legend()
    save(figure, path)


@status_if_slow("Drawing...")
def plot_scores(name: str, ranked: Sequence[tuple[str, Score]], path: Path) -> None:
    """The first score is the learned policy's."""
    title = f"{name}: means of {ranked[0][1].dialogues:,} simulated dialogues, with 95% intervals"
    figure = new_figure(title, height=1.5 + 0.28 * len(ranked))
    panels = figure.subplots(1, len(MEASURES), sharey=True)
    for axes, (measure, title) in zip(panels, MEASURES.items(), strict=True):
        for place, (_, score) in enumerate(ranked):
            mean, margin = interval(score, measure)
            axes.errorbar(mean, place, xerr=margin, fmt="o", capsize=3, color=OTHERS if place else OURS)
        axes.axvline(interval(ranked[0][1], measure)[0], color=OURS, linewidth=0.8, alpha=0.5)
        axes.set(title=title, ylim=(len(ranked) - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=5)
        axes.grid(alpha=0.3)
    panels[-1].set_xlim(up_to_100(panels[-1].get_xlim()))
    panels[0].set_yticks(range(len(ranked)), [label for label, _ in ranked])
    save(figure, path)


def interval(score: Score, measure: str) -> tuple[float, float]:
    scale = 100 if measure == "success" else 1
    return scale * getattr(score, measure), scale * Z_95 * score.errors[measure]


def up_to_100(limits: tuple[float, float]) -> tuple[float, float]:
    return min(limits[0], 95), 100.5


def new_figure(title: str, height: float) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(13, height), layout="constrained")
    figure.suptitle(title)
    return figure


def save(figure: "Figure", path: Path) -> None:
    try:
        figure.savefig(path, dpi=120)
    except OSError as error:
        raise DlgError(f"Cannot write the picture {path}: {error.strerror}.") from None
