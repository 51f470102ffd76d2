"""Is the learned policy ever worse than a rule? Trains seeded random specs, and scores every baseline.

python benchmarks/baselines.py [--specs N] [--first SEED]
"""

import math
import statistics
import tempfile
from pathlib import Path

import click

from dlgkit.hierarchy import compile_spec
from dlgkit.learning import baselines, evaluate, train
from dlgkit_dsl import load_spec
from random_specs import random_spec

DIALOGUES = 20_000
NOISE = 3
"""Standard errors of the difference."""


def compare(path: Path) -> tuple[float, float, bool]:
    """The gain over the best baseline and over the median one, and whether the best clearly won."""
    hierarchy = compile_spec(load_spec(path))
    training = train(hierarchy)
    own = evaluate(training.policy, dialogues=DIALOGUES)
    rivals = {name: evaluate(policy, dialogues=DIALOGUES) for name, policy in baselines(hierarchy)}
    name, best = max(rivals.items(), key=lambda item: item[1].reward)
    error = math.hypot(own.errors["reward"], best.errors["reward"])
    middle = statistics.median(rival.reward for rival in rivals.values())
    over_best, over_middle = 1 - own.reward / best.reward, 1 - own.reward / middle
    print(
        f"{hierarchy.spec.name:12}{len(hierarchy.spec.slots):6}{training.seconds:8.1f}{own.reward:9.2f}"
        f"{best.reward:9.2f}{error:7.2f}{over_best:+8.1%}{over_middle:+9.1%}  {name}"
    )
    return over_best, over_middle, own.reward < best.reward - NOISE * error


@click.command()
@click.option("--specs", default=40)
@click.option("--first", default=0)
def main(specs: int, first: int) -> None:
    print("spec         slots seconds  learned     best  error vs best vs median  best rule")
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + specs):
            path = Path(folder, "random.dlg")
            path.write_text(random_spec(seed))
            results.append(compare(path))
    over_best, over_middle, beaten = zip(*results, strict=True)
    print(f"\nOver the best rule: median {statistics.median(over_best):+.1%},", end=" ")
    print(f"from {min(over_best):+.1%} to {max(over_best):+.1%}.")
    print(f"Over the median rule: median {statistics.median(over_middle):+.1%}.")
    print(f"Beaten by more than {NOISE} standard errors: {sum(beaten)} of {specs}.")


if __name__ == "__main__":
    main()
