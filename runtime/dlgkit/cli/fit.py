"""`dlg fit`: the simulated user's rates, estimated from logs."""

from collections.abc import Iterator
from pathlib import Path

import click

from dlgkit.analysis.fit import WIDEST_INTERVAL, FittedRates, FittedUser, fit
from dlgkit.cli.arguments import spec_argument
from dlgkit.conversation.logs import read_conversations
from dlgkit.inert_text import columns
from dlgkit_dsl import load_spec
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.model.spec import RATES


@click.command("fit")
@spec_argument
@click.argument(
    "logs",
    metavar="LOG...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
def fit_command(path: Path, logs: tuple[Path, ...]) -> None:
    """Estimate the simulated user from logs, as a `user` block to paste."""
    spec = load_spec(path)
    conversations = read_conversations(logs, spec.name)
    fitted = fit(spec, conversations)
    source = (
        f"conversations: {len(conversations):,}; answers to a question for a slot: {fitted.overall.answers:,}"
    )
    if not fitted.overall.estimates:
        raise DlgError(
            f"There is too little data to estimate any rate ({source}). Log some hundreds of answers."
        )
    styles = dict(fitted.by_style) if len(fitted.by_style) > 1 else {}
    rows = {"all styles": fitted.overall, **styles}
    table = columns([("", "answers", *RATES), *(row(name, rates) for name, rates in rows.items())])
    notes = [f"Fitted to logs ({source}), with 95% intervals.", *table.splitlines()]
    if any(len(rates.estimates) < len(RATES) for rates in rows.values()):
        notes.append(
            f"? is too little data: an interval wider than {WIDEST_INTERVAL}. Such a rate is left out below,"
        )
        notes.append("so a style takes the rate for all styles, and that falls back on the default.")
    click.echo("\n".join([*(f"# {note}" for note in notes), *block(fitted, styles)]))


def row(name: str, rates: FittedRates) -> tuple[str, ...]:
    cells = {rate: f"{it.value:.2f} ({it.low:.2f}–{it.high:.2f})" for rate, it in rates.estimates.items()}
    return (name, f"{rates.answers:,}", *(cells.get(rate, "?") for rate in RATES))


def block(fitted: FittedUser, styles: dict[str, FittedRates]) -> Iterator[str]:
    yield "user fitted"
    yield from (f"  {setting}" for setting in settings(fitted.overall))
    if fitted.informative is not None:
        yield f"  confidence {'informative' if fitted.informative else 'uninformative'}"
    for style, rates in styles.items():
        if rates.estimates:
            yield f"  with {style}: {', '.join(settings(rates))}"


def settings(rates: FittedRates) -> list[str]:
    return [f"{rate} {estimate.value:.2f}" for rate, estimate in rates.estimates.items()]
