"""Slash commands for a bot with devices: the paper's simulator."""

import datetime as dt
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from dlgkit.cli.chat.session import Session, SlashCommand, reload_spec
from dlgkit.domain import Domain, DomainError
from dlgkit.inert_text import columns, counted


def _domain(session: Session) -> Domain:
    assert session.bot.domain
    return session.bot.domain


def _devices(session: Session, rest: str) -> str:
    domain = _domain(session)
    rows = []
    for name, device in domain.devices.items():
        state = "  ".join(f"{key}={_shown(value)}" for key, value in domain.state(name).items())
        rows.append((name, device.kind, device.room or "", state))
    return columns([("device", "kind", "room", "state"), *rows]) if rows else "There are no devices."


def _attach(session: Session, rest: str) -> str:
    """A device of the spec comes back by its id alone."""
    domain = _domain(session)
    try:
        device, *others = shlex.split(rest)
        if not others and (known := domain.model.devices.get(device)):
            domain.attach(device, known.kind, known.room, known.synonyms)
            return f"{device} is back."
        kind, *names = others
    except ValueError:
        raise DomainError('Write it like /attach desk_fan fan study "my fan".') from None
    has_room = bool(names) and f'"{names[0]}"' not in rest  # names are in quotes, and a room is not
    room = names.pop(0) if has_room else None
    domain.attach(device, kind, room, names)
    return f"{device} is attached."


def _detach(session: Session, rest: str) -> str:
    _domain(session).detach(_one_device(rest, "detach"))
    return f"{rest} is detached. What was learned about it is kept."


def _reload(session: Session, rest: str) -> str:
    """Devices attached or detached by hand stay so, where the edited spec still has their kind and room."""
    old = _domain(session)
    shown = reload_spec(session, rest)
    if new := session.bot.domain:
        for name in (old.model.devices.keys() - old.devices.keys()) & new.devices.keys():
            new.detach(name)
        for name, device in old.devices.items():
            if name not in old.model.devices and name not in new.devices:
                try:
                    new.attach(name, device.kind, device.room, device.synonyms)
                except DomainError as error:
                    shown = f"{name} is detached. {error}\n{shown}"
    return shown


def _user(session: Session, rest: str) -> str:
    if rest:
        session.user = None if rest == "-" else rest
    return f"You are {session.user}." if session.user else "You are nobody in particular."


def _matrices(session: Session, rest: str) -> str:
    matrices = _domain(session).matrices(_one_device(rest, "matrices"))
    tables: dict[str, Mapping[str, Mapping[Any, float]]] = {
        "device × task": {rest: matrices.tasks},
        "task × role": matrices.roles,
        "role × value": matrices.values,
    }
    shown = []
    for title, table in tables.items():
        rows = []
        for name, row in table.items():
            best_first = sorted(row.items(), key=lambda cell: -cell[1])
            for rank, (key, q_value) in enumerate(best_first):
                rows.append((name if rank == 0 else "", _shown(key), f"{q_value:.2f}"))
        shown.append(f"{title}\n{columns(rows, indent='  ')}")
    return "\n\n".join(shown)


def _history(session: Session, rest: str) -> str:
    rows = []
    for event in _domain(session).history(rest or session.user):
        when = f"{dt.datetime.fromtimestamp(event.time):%Y-%m-%d %H:%M}"
        roles = [f"{role}={_shown(value)}" for role, value in event.roles.items() if value is not None]
        remark = "(taken back)" if event.reward < 0 else ""
        rows.append((when, event.task, ", ".join(event.devices), *roles, remark))
    return columns(rows) if rows else "Nothing is kept."


def _forget(session: Session, rest: str) -> str:
    if not rest:
        raise DomainError("Say whose history to erase: /forget NAME, or /forget - for nobody in particular.")
    erased = _domain(session).forget(None if rest == "-" else rest)
    return f"Erased {counted(erased, 'choice')}."


def _one_device(rest: str, command: str) -> str:
    if not rest:
        raise DomainError(f"Say which device: /{command} ID. /devices lists them.")
    return rest


def _shown(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _present(session: Session) -> Iterator[str]:
    yield from _domain(session).devices


def _attachable(session: Session) -> Iterator[str]:
    domain = _domain(session)
    yield from domain.model.devices.keys() - domain.devices.keys()
    yield from (*domain.model.kinds, *domain.model.rooms)


COMMANDS = (
    SlashCommand("reload", "Pick up an edited spec, and go on with the same devices", _reload),
    SlashCommand("devices", "Show the devices and their states", _devices),
    SlashCommand("attach", "Add a device", _attach, 'ID KIND [ROOM] ["NAME"...]', _attachable),
    SlashCommand("detach", "Take a device away", _detach, "ID", _present),
    SlashCommand("user", "Say who is speaking, or - for nobody", _user, "[NAME]"),
    SlashCommand("matrices", "Show a device's three Q-matrices", _matrices, "ID", _present),
    SlashCommand("history", "Show what is kept about a user", _history, "[NAME]"),
    SlashCommand("forget", "Erase what is kept about a user", _forget, "NAME"),
)
