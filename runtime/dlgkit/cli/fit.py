"""`dlg fit`: the simulated user's rates, estimated from logs."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

import click

from dlgkit.analysis.fit import BY_STYLE, WIDEST_INTERVAL, YES_AND_NO, Estimate, FittedRates, FittedUser, fit
from dlgkit.analysis.log_reading import Exchange, read_conversations
from dlgkit.cli.arguments import logs_argument, spec_argument
from dlgkit.cli.loading import read_logs, status_if_slow
from dlgkit.hierarchy.audiences import CALLER, TYPIST
from dlgkit.inert_text import columns
from dlgkit_dsl import load_spec
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.model.rates import MIXES, all_rates
from dlgkit_dsl.model.spec import Spec, User


@click.command("fit")
@spec_argument
@logs_argument
def fit_command(path: Path, logs: tuple[Path, ...]) -> None:
    """Estimate the simulated user from logs.

    It prints a `user` block to paste into the spec.
    """
    spec = load_spec(path)
    with closing(read_logs(logs, spec.name)) as records:
        conversations = read_conversations(records)
    audiences: dict[str, list[list[Exchange]]] = {}
    for turns in conversations:
        audiences.setdefault("caller" if any(it.spoken for it in turns) else "typist", []).append(turns)
    blocks, sources, shown = [], [], False
    for name, logged in (audiences or {"typist": []}).items():
        expected = expected_of(spec, CALLER if name == "caller" else TYPIST)
        with status_if_slow("Fitting..."):
            fitted = fit(spec, logged, expected)
        shown |= bool(fitted.overall.estimates)
        sources.append(
            f"conversations: {len(logged):,}; answers to a question for a slot: {fitted.overall.answers:,}"
        )
        heading = ["user fitted"]
        if len(audiences) > 1:
            heading = [f"user fitted_{name}", f"  share {len(logged)}"]
        blocks.append("\n".join([*notes(fitted, sources[-1]), *heading, *settings(fitted, expected)]))
    if not shown:
        raise DlgError(
            f"There is too little data to estimate any rate ({'; '.join(sources)}). "
            "Log some hundreds of answers."
        )
    click.echo("\n\n".join(blocks))


def expected_of(spec: Spec, by_default: User) -> dict[str, float]:
    """The rates that the policy is trained on now. Those that the logs cannot show stay so."""
    users = spec.users or (by_default,)
    each = [(user.share, all_rates(user.rates, informative=user.informative)) for user in users]
    total = sum(user.share for user in users)
    return {name: sum(share * rates[name] for share, rates in each) / total for name in each[0][1]}


def styles_apart(fitted: FittedUser) -> Mapping[str, FittedRates]:
    return fitted.by_style if len(fitted.by_style) > 1 else {}


def notes(fitted: FittedUser, source: str) -> list[str]:
    rows, overall = {"all styles": fitted.overall, **styles_apart(fitted)}, fitted.overall.estimates
    by_style = [
        (name, f"{it.answers:,}", *(cell(it.estimates.get(rate)) for rate in BY_STYLE))
        for name, it in rows.items()
    ]
    noise = [[f"{rate} {cell(overall.get(rate))}" for rate in group] for group in (*MIXES, YES_AND_NO)]
    tables = [columns([("", "answers", *BY_STYLE), *by_style]), *(", ".join(row) for row in noise)]
    lines = [f"Fitted to logs ({source}), with 95% intervals.", *"\n".join(tables).splitlines()]
    if any("?" in table for table in tables):
        lines.append(f"? is too little data: an interval wider than {WIDEST_INTERVAL}.")
        lines.append("A style then takes the rate for all styles, and that stays as it was.")
    return [f"# {line}" for line in lines]


def cell(it: Estimate | None) -> str:
    return f"{it.value:.2f} ({it.low:.2f}–{it.high:.2f})" if it else "?"


def settings(fitted: FittedUser, expected: Mapping[str, float]) -> Iterator[str]:
    rates = {**expected, **{name: it.value for name, it in fitted.overall.estimates.items()}}
    yield from (f"  {name} {rates[name]:.2f}" for name in (*BY_STYLE, *YES_AND_NO))
    yield from (f"  {share} {rates[share]:.3f}" for mix in MIXES for share in mix)
    for style, own in styles_apart(fitted).items():
        if own.estimates:
            written = (f"{name} {it.value:.2f}" for name, it in own.estimates.items())
            yield f"  with {style}: {', '.join(written)}"
