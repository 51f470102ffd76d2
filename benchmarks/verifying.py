"""How long verifying a trained policy takes: the bundled examples, seeded random specs, then large ones.

python benchmarks/verifying.py [--specs N] [--shape NAME]...
"""

import tempfile
import time
from pathlib import Path

import click

from dlgkit.analysis.verify import verify
from dlgkit.cli.arguments import bundled_examples
from dlgkit.hierarchy import compile_spec
from dlgkit.learning import train
from dlgkit_dsl import load_spec
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call, Frame
from large_specs import ROOMS, large_spec
from random_specs import random_spec
from spec_shapes import SHAPES, shaped_spec

LARGE = {
    "30 alike": large_spec(30, 10, [10], varied=False),
    "30 varied": large_spec(30, 10, [2, 3, 5, 10], varied=True),
    "wide": large_spec(1, 100, [100], varied=True),
    "long": large_spec(1, 100, [1, 3, 5, 8], varied=True),
}


SIZES = ((30, 10), (1, 30), (1, 100))
"""Tasks, and the slots of each."""


def slots_of_calls(spec: Spec) -> dict[str, tuple[str, ...]]:
    """Each call is taken to lock the slots of the frame before it."""
    locks, slots = {}, ()
    for part in (part for subtask in spec.subtasks.values() for part in subtask.parts):
        if isinstance(part, Frame):
            slots = part.slots
        elif isinstance(part, Call):
            locks[part.function] = slots
    return locks


def measure(path: Path, name: str = "") -> None:
    spec = load_spec(path)
    policy = train(compile_spec(spec)).policy
    started = time.process_time()
    findings = list(verify(policy, parameters=slots_of_calls(spec)))
    seconds = time.process_time() - started
    faults = [it.violation.fault.value for it in findings if it.violation]
    unproved = [f"cut short in {it.place.name}" for it in findings if not it.proved]
    states, result = sum(it.states for it in findings), "; ".join(faults or unproved) or "proved"
    print(
        f"{name or spec.name:24}{len(spec.slots):6}{len(findings):10}{states:9,}{seconds:9.2f}  {result}",
        flush=True,
    )


@click.command()
@click.option("--specs", default=10, help="How many random specs.")
@click.option("--shape", "shapes", type=click.Choice(list(SHAPES)), multiple=True, help="Only this shape.")
def main(specs: int, shapes: tuple[str, ...]) -> None:
    print(f"{'spec':24}{'slots':>6}{'searches':>10}{'states':>9}{'seconds':>9}")
    sources = {
        f"{shape} {tasks}x{slots}": shaped_spec(shape, tasks, slots)
        for shape in shapes or SHAPES
        for tasks, slots in SIZES
    }
    if not shapes:
        sources = {f"random {seed}": random_spec(seed) for seed in range(specs)} | LARGE | sources
        for path in bundled_examples().values():
            measure(path)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rooms.csv").write_text(ROOMS, encoding="utf-8")
        for name, source in sources.items():
            path = Path(folder, "large.dlg")
            path.write_text(source, encoding="utf-8")
            measure(path, name)


if __name__ == "__main__":
    main()
