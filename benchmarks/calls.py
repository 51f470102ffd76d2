"""Synthetic callers phone the flight and restaurant bots through the real recogniser, clean and noisy.

Every policy meets the same callers. Then `dlg fit` reads other callers' calls to the shipped policy, and a
policy that is trained for the fitted user meets the first ones. It needs the `voice` extra, soxr and
piper-tts.

python benchmarks/calls.py [--calls N] [--bot NAME] [--cache FOLDER]
"""

import json
import math
import random
import re
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
from click.testing import CliRunner
from platformdirs import user_cache_path

import dlgkit
from callers import NOW, Caller, Goal, Line, flight_goal, restaurant_goal
from dlgkit.cli.main import dlg
from dlgkit.conversation.resources import BotResources
from dlgkit.hierarchy import compile_spec
from dlgkit.learning import baselines
from dlgkit_dsl.files import EXAMPLES

MOST_TURNS = 25
MOST_TRIES = 4
"""After so many turns, or tries at one line running, the caller hangs up."""
RULES = ("confirm_all", "accept_all", "confirm_each", "tiers")
BOTS = {"flight": ("flights", flight_goal), "restaurant": ("venues", restaurant_goal)}
HOOKS = {"book": lambda: {"reference": "KQ1181"}, "cancel": lambda: None}


class Call(NamedTuple):
    turns: int
    booked: bool
    right: bool
    log: list[dict]


def phone(bot: dlgkit.Bot, caller: Caller, line: Line) -> Call:
    """A call ends with the booking, so that both bots are timed alike."""
    chat, said, log = bot.start(now=NOW), [], []
    while chat.status == "open" and not chat.calls and len(said) < MOST_TURNS:
        words, held = caller.answer(chat), chat.values
        if said[-MOST_TRIES:] == [words] * MOST_TRIES and log[-1]["failed"]:
            break
        chat.hear(line.hear(words, caller.voice, said.count(words) % MOST_TRIES, chat.reply.hints))
        said.append(words)
        log.append(chat.record | {"said": words})
    booked = "is booked" in chat.reply.text or bool(chat.calls)
    return Call(len(said), booked, booked and not caller.wrong(held | chat.values), log)


def report(name: str, calls: list[Call], first: list[Call]) -> None:
    """The difference in turns is paired, caller by caller, against the first policy."""
    more = [call.turns - other.turns for call, other in zip(calls, first, strict=True)]
    error = statistics.stdev(more) / math.sqrt(len(more))
    right, wrong = sum(call.right for call in calls), sum(call.booked and not call.right for call in calls)
    turns = statistics.mean(call.turns for call in calls)
    difference = f"{statistics.mean(more):+.1f} ± {error:.1f}"
    print(
        f"  {name:20}{right:6}{wrong:6}{len(calls) - right - wrong:7}{turns:7.1f}{difference:>13}", flush=True
    )


def by_rule(bot: dlgkit.Bot) -> Iterator[tuple[str, dlgkit.Bot]]:
    for name, policy in baselines(compile_spec(bot.spec)):
        if name in (f"{rule}/plain" for rule in RULES):
            yield name.removesuffix("/plain"), dlgkit.Bot(BotResources(bot.spec, policy, HOOKS, None))


def fitted(spec: Path, calls: list[Call], folder: Path) -> dlgkit.Bot | None:
    """The same spec, with its users replaced by the one that `dlg fit` finds."""
    shutil.copytree(spec.parent, folder, dirs_exist_ok=True)
    log = folder / "calls.jsonl"
    log.write_text("".join(json.dumps(record) + "\n" for call in calls for record in call.log))
    fit = CliRunner().invoke(dlg, ["fit", str(spec), str(log)])
    print("    " + "; ".join(line.strip() for line in fit.output.splitlines() if not line.startswith("#")))
    if fit.exit_code:
        return None
    (folder / spec.name).write_text(
        re.sub(r"(?m)^user \w+\n(?:  .*\n)*", "", spec.read_text()) + "\n" + fit.output
    )
    return dlgkit.load(folder / spec.name, HOOKS)


def compare(name: str, table: str, goal: Callable[..., Goal], line: Line, count: int) -> None:
    spec = EXAMPLES / f"{name}.dlg"
    bot = dlgkit.load(spec, HOOKS)
    rows = bot.spec.tables[table].rows
    callers = [Caller(goal(rows, random.Random(seed)), seed) for seed in range(3 * count)]
    callers, others = callers[:count], callers[count:]

    print(f"{name + (', noisy' if line.noisy else ', clean'):22} right wrong  none   turns  vs learned")
    learned = [phone(bot, caller, line) for caller in callers]
    report("learned", learned, learned)
    for rule, ruled in by_rule(bot):
        report(rule, [phone(ruled, caller, line) for caller in callers], learned)
    with tempfile.TemporaryDirectory() as folder:
        if refitted := fitted(spec, [phone(bot, caller, line) for caller in others], Path(folder)):
            report("learned, after a fit", [phone(refitted, caller, line) for caller in callers], learned)


@click.command()
@click.option("--calls", default=16, help="For each policy, and twice as many others for the fit.")
@click.option(
    "--cache", default=user_cache_path("dlgkit") / "calls", type=Path, help="For audio and transcripts."
)
@click.option("--bot", "bots", multiple=True, default=list(BOTS), type=click.Choice(list(BOTS)))
def main(calls: int, cache: Path, bots: tuple[str, ...]) -> None:
    for name in bots:
        for noisy in (False, True):
            compare(name, *BOTS[name], Line(cache, noisy=noisy), calls)


if __name__ == "__main__":
    main()
