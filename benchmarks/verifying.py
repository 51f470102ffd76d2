"""How long verifying a trained policy takes: the bundled examples, seeded random specs, then large ones.

python benchmarks/verifying.py [--specs N]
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
from large_specs import ROOMS, large_spec
from random_specs import random_spec

LARGE = {
    "30 alike": large_spec(30, 10, [10], varied=False),
    "30 varied": large_spec(30, 10, [2, 3, 5, 10], varied=True),
    "wide": large_spec(1, 100, [100], varied=True),
    "long": large_spec(1, 100, [1, 3, 5, 8], varied=True),
}


def measure(path: Path, name: str = "") -> None:
    spec = load_spec(path)
    policy = train(compile_spec(spec)).policy
    started = time.process_time()
    findings = list(verify(policy))
    seconds = time.process_time() - started
    faults = [it.violation.fault.value for it in findings if it.violation]
    unproved = [f"cut short in {it.place.name}" for it in findings if not it.proved]
    states, result = sum(it.states for it in findings), "; ".join(faults or unproved) or "proved"
    print(
        f"{name or spec.name:12}{len(spec.slots):6}{len(findings):10}{states:9,}{seconds:9.2f}  {result}",
        flush=True,
    )


@click.command()
@click.option("--specs", default=10, help="How many random specs.")
def main(specs: int) -> None:
    print(f"{'spec':12}{'slots':>6}{'searches':>10}{'states':>9}{'seconds':>9}")
    for path in bundled_examples().values():
        measure(path)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(specs):
            path = Path(folder, "random.dlg")
            path.write_text(random_spec(seed), encoding="utf-8")
            measure(path)
        Path(folder, "rooms.csv").write_text(ROOMS, encoding="utf-8")
        for name, source in LARGE.items():
            path = Path(folder, "large.dlg")
            path.write_text(source, encoding="utf-8")
            measure(path, name)


if __name__ == "__main__":
    main()
