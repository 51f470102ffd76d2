"""Small bots to listen with, and a one-line summary of what they hear."""

import datetime as dt
import tempfile
import textwrap
from functools import cache
from pathlib import Path

from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.understanding import DialogueContext
from dlgkit_dsl import load_spec

NOW = dt.datetime(2027, 6, 10, 9, 0)  # a Thursday
FRIDAY = dt.date(2027, 6, 11)

COACH = """
    type town: Leeds | Derby | Ely | Ham | "West Ham" | "Quit Lane" | Nottingham |
      Nice | "St. Albans" | "São Paulo"
    slot origin: town
      cue "from", "leaving"
    slot destination: town
      cue "to"
    slot day: date
    slot hour: time
      label "time"
    slot seats: number 1..8
      cue "for", "_ seats", "_ people"
    slot line: "Red Coaches" | "Swift Coaches" | "Kestrel Coaches"
      label "coach company"
      allow any
    subtask trip
      collect origin, destination, day, hour, seats, line
"""
HOTEL = """
    slot arrival: date
      cue "from", "check in"
    slot departure: date
      cue "to", "until", "check out"
    slot adults: number 1..6
    slot children: number 0..6
    slot breakfast: yesno
      allow any
    slot view: sea | garden | street
      allow any
    slot price: cheap | moderate | expensive
      allow any
    slot extras: many towels | cot | parking | late_checkout
      default nothing
    slot note: text
    slot name: text
      cue "under", "my name is"
    subtask stay
      collect arrival, departure, adults, children, breakfast, view, price, extras, note, name
"""
BANK = """
    type account: savings | current ("checking")
    slot source: account
      cue "from"
    slot target: account
      cue "to", "into"
    slot amount: number 0.01..5000.0
    slot reference: pattern "[A-Z]{2}[0-9]{4}"
    slot since: date past
    slot pin: pattern "[0-9]{4}"
      secret
    subtask transfer
      on "transfer", "move money", "send money"
      collect source, target, amount, pin
    subtask undo
      on "cancel my transfer"
      collect reference
    subtask statement
      on "statement"
      collect since
    subtask human
      on "speak to a person"
      say "One moment."
    subtask hours
      on "opening hours", "when are you open"
      say "Nine to five."
"""
PIZZA = """
    slot size: small | medium | large ("family size")
    slot topping: cheese | pepperoni | mushroom
    slot quantity: number 1..20
    subtask order
      collect size, topping, quantity
"""
COMBOIO = """
    language pt
    type cidade: Lisboa | Porto | "São Paulo" | "Évora" | Coimbra | Braga | "Rio de Janeiro"
    slot origem: cidade
      cue "de", "do"
    slot destino: cidade
      cue "para", "pra"
    slot dia: date
    slot hora: time
    slot lugares: number 1..9
      cue "para", "_ lugares", "_ pessoas"
    slot classe: "turística" | conforto | "executivo"
      allow any
    slot bicicleta: yesno
    slot extras: many "refeição" | jornal | almofada
      default nothing
    slot nome: text
      cue "em nome de", "chamo-me"
    subtask comprar
      on "comprar", "reservar"
      collect origem, destino, dia, hora, lugares, classe, bicicleta, extras, nome
    subtask anular
      on "cancelar a minha reserva"
      say "Anulada."
"""


@cache
def spec_of(source):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bot.dlg")
        path.write_text("dialogue test\n" + textwrap.dedent(source), encoding="utf-8")
        return load_spec(path)


def language_of(source):
    return spec_of(source).language


@cache
def pipeline(source):
    return Pipeline(spec_of(source))


def understand(source, line, asking="", now=NOW, **context):
    context.setdefault("held", context.get("reading", {}))
    context.setdefault("yes_no", bool(context.get("reading")) and not asking)
    return pipeline(source).understand(line, DialogueContext(now, tuple(asking.split()), **context))


def hear(source, line, asking="", **context):
    return summary(understand(source, line, asking, **context))


def summary(heard):
    """Such as `no day=06-11 not day=06-14`. Values are in the order of their slots' names."""
    parts = [{True: "yes", False: "no", None: ""}[heard.answer], "hedged" * heard.hedged]
    parts += [f"/{heard.command.value}"] if heard.command else []
    parts += [f"@{task}{'?' * heard.guessed}" for task in heard.tasks]
    for slot, value in sorted(heard.values.items()):
        parts.append(f"{slot}{':=' if slot in heard.replaced else '='}{_short(value)}")
    parts += [f"not {slot}={_short(list(values))}" for slot, values in sorted(heard.rejected.items())]
    parts += [f"invalid {slot}" for slot in heard.invalid] + [f"change {slot}" for slot in heard.named]
    parts += [
        "|".join(f"{slot}={_short(value)}" for slot, value in each.options) for each in heard.ambiguities
    ]
    if asked := heard.question:
        parts.append(
            f"tell {'+'.join(asked.columns) or 'all'}" + (f" of {_short(asked.row)}" if asked.row else "")
        )
    return " ".join(filter(None, parts))


def _short(value):
    match value:
        case dt.date():
            return value.isoformat().removeprefix("2027-")
        case dt.time():
            return f"{value:%H:%M}"
        case list():
            return "+".join(map(_short, value))
        case dict():
            return str(next(iter(value.values())))
    return str(getattr(value, "value", value))


def cases(table):
    """Rows of `line -> summary`, or `slots asked :: line -> summary`, as (asking, line, summary)."""
    rows = []
    for row in textwrap.dedent(table).strip().splitlines():
        said, _, expected = row.partition(" ->")
        asking, _, line = said.rpartition(" :: ")
        rows.append((asking, line, expected.strip()))
    return rows
