"""How long verifying a trained policy takes: the bundled examples, then seeded random specs.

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
from random_specs import random_spec


def measure(path: Path) -> None:
    spec = load_spec(path)
    policy = train(compile_spec(spec)).policy
    started = time.perf_counter()
    findings = list(verify(policy))
    seconds = time.perf_counter() - started
    faults = [it.violation.fault.value for it in findings if it.violation]
    unproved = [f"cut short in {it.place.name}" for it in findings if not it.proved]
    states, result = sum(it.states for it in findings), "; ".join(faults or unproved) or "proved"
    print(
        f"{spec.name:12}{len(spec.slots):6}{len(findings):10}{states:9,}{seconds:9.2f}  {result}", flush=True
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


if __name__ == "__main__":
    main()
