"""How fast the simulator runs, how long training takes, and how that grows with a spec.

python benchmarks/training.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dlgkit.cli.arguments import bundled_examples
from dlgkit.hierarchy import compile_spec
from dlgkit.learning import evaluate, train
from dlgkit.learning.simulator import Backend, compiled, interpreted
from dlgkit_dsl import load_spec

SLOTS_A_SUBTASK = 5
SIZES = (10, 30, 100, 300, 1000)


def run_train(spec: Path, folder: Path, **environment: str) -> tuple[dict[str, float], float, float]:
    """`dlg train` as a whole process: what it reports, its seconds, and its peak memory in MB."""
    command = [Path(sys.executable).with_name("dlg"), "train", spec, "--json", "-o", folder / "policy"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return report, time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def first_and_later_trainings(flight: Path, folder: Path) -> None:
    empty_cache = str(folder / "numba")
    for title, spec in (
        ("first after an install", flight),
        ("again", flight),
        ("pizza", bundled_examples()["pizza"]),
    ):
        report, seconds, _ = run_train(spec, folder, NUMBA_CACHE_DIR=empty_cache)
        print(f"dlg train, {title}: {seconds:.2f} s, of which {report['seconds']:.2f} s in the learner")


def speed(flight: Path, backend: Backend, dialogues: int) -> tuple[float, float]:
    """Actions for each second of processor time, in training and in evaluation."""
    hierarchy = compile_spec(load_spec(flight))
    started = time.process_time()
    training = train(hierarchy, dialogues=dialogues, backend=backend)
    trained = time.process_time()
    score = evaluate(training.policy, dialogues=dialogues, backend=backend)
    return training.actions / (trained - started), score.actions * dialogues / (time.process_time() - trained)


def throughput(flight: Path) -> None:
    fast, slow = speed(flight, compiled(), 1_000_000), speed(flight, interpreted, 4_000)
    for title, rate, plain in zip(("Training", "Evaluation"), fast, slow, strict=True):
        print(f"{title}: {rate / 1e6:.1f} million actions a CPU second, {rate / plain:.0f} times Python")
    training = train(compile_spec(load_spec(flight)), dialogues=1_000_000)
    rate = training.actions / training.seconds
    print(f"Training on {os.cpu_count()} cores: {rate / 1e6:.1f} million actions a second")


def spec_of(slots: int, conditional: bool) -> str:
    """If `conditional`, the first slot of each frame decides which of the others are needed."""
    starts = range(0, slots, SLOTS_A_SUBTASK)
    lines = ["dialogue large"]
    for number in range(slots):
        lines.append(f"slot s{number}: number 1..9")
        if conditional and (place := number % SLOTS_A_SUBTASK):
            lines.append(f"  when s{number - place} > {place}")
    lines += ["subtask main", *(f"  do part{start}" for start in starts), "  call save"]
    for start in starts:
        names = ", ".join(f"s{number}" for number in range(start, start + SLOTS_A_SUBTASK))
        lines += [f"subtask part{start}", f"  collect {names}", "    compete plain, open, guided"]
    lines += ["user typist", "  with open: extra 0.3", "  with guided: obey 0.95, error 0.03"]
    return "\n".join(lines) + "\n"


def growth(folder: Path) -> None:
    print("\nslots  subtasks  whens  dialogues  million actions  seconds    MB")
    for slots, conditional in [*((it, False) for it in SIZES), (100, True), (400, True)]:
        spec = folder / "large.dlg"
        spec.write_text(spec_of(slots, conditional))
        report, seconds, megabytes = run_train(spec, folder)
        whens = conditional * (slots - slots // SLOTS_A_SUBTASK)
        work = f"{whens:7}{report['dialogues']:11,}{report['actions'] / 1e6:17.1f}"
        print(f"{slots:5}{slots // SLOTS_A_SUBTASK:10}{work}{seconds:9.1f}{megabytes:6.0f}", flush=True)


def main() -> None:
    flight = bundled_examples()["flight"]
    with tempfile.TemporaryDirectory() as folder:
        first_and_later_trainings(flight, Path(folder))
        throughput(flight)
        growth(Path(folder))


if __name__ == "__main__":
    main()
