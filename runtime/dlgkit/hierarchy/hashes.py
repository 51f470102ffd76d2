"""The text behind the hashes that stored files hold: a policy's shape, and a saved dialogue's layout.

A stored file is recognised only while its spec is spelled the same, so the names here are a file format and
stay as they are when the classes change. To keep it so:

- When a field is renamed, add it to `SPELLED_AS`.
- Give a new field a default. It is spelled only where it has another value, so a spec that does not use the
  new feature keeps its hashes.
- Give a new code, or a new `Signal`, a number that is not yet taken.
"""

import hashlib
import zlib
from functools import cache
from typing import Any

import attrs

from dlgkit.engine import structure as s
from dlgkit_dsl.model import expressions as e

FORMAT: dict[type, tuple[str, str]] = {
    s.Op: ("Op", "code subject number"),
    s.Variable: ("Variable", "program size"),
    s.CompiledRule: ("Rule", "always act style part condition"),
    s.RewardClause: ("Clause", "condition amount"),
    s.Action: ("Choice", "act style part twin rewards bonuses cost"),
    s.CompiledSlot: ("Slot", "index optional when yes_no secret frames dependents"),
    s.Node: (
        "Node",
        "index kind parent end when once needs commits slots table guard asks column styles parts any_order "
        "offer until_filled moves_focus covered variables actions which rules latches states offset",
    ),
    s.TaskTree: (
        "Task",
        "nodes slots conditional_nodes conditional_slots fallback tables facts cells scratch",
    ),
    e.Observable: ("Observable", "signal subject"),
    e.Constant: ("Constant", "value"),
    e.SlotValue: ("SlotValue", "slot column"),
    e.HookResult: ("HookResult", "function key"),
    e.Comparison: ("Comparison", "operator left right"),
    e.Arithmetic: ("Arithmetic", "operator left right"),
    e.Logic: ("Logic", "operator operands"),
    e.Not: ("Not", "operand"),
}
"""For each class, its name and the fields that are always spelled."""

SPELLED_AS: dict[tuple[type, str], str] = {(s.Node, "actions"): "choices"}


def digest(contents: object) -> str:
    return hashlib.sha256(spell(contents).encode()).hexdigest()[:32]


def checksum(contents: object) -> int:
    return zlib.crc32(spell(contents).encode())


def spell(value: Any) -> str:
    kind: type = type(value)
    if kind is tuple or kind is list:
        items = ", ".join([spell(item) for item in value])
        if kind is list:
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    if kind not in FORMAT:
        return repr(value)
    fields = []
    for name, label, unspoken in _fields_of(kind):
        field = getattr(value, name)
        if unspoken is attrs.NOTHING or field != unspoken:
            fields.append(f"{label}={spell(field)}")
    return f"{FORMAT[kind][0]}({', '.join(fields)})"


@cache
def _fields_of(kind: type) -> list[tuple[str, str, object]]:
    """Each field's name, its spelling, and the value at which it is left out, if there is one."""
    always = FORMAT[kind][1].split()
    defaults: dict[str, object] = dict.fromkeys(always, attrs.NOTHING)
    defaults |= {it.name: it.default for it in attrs.fields(kind) if it.eq and it.name not in always}
    return [(name, SPELLED_AS.get((kind, name), name), default) for name, default in defaults.items()]
