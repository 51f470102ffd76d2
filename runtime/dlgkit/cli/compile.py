"""`dlg compile`: a spec's hierarchy as a table, as JSON or as a Mermaid flowchart."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from dlgkit.cli.arguments import json_option, spec_argument
from dlgkit.cli.loading import compile_file
from dlgkit.engine import codes as c
from dlgkit.hierarchy import Hierarchy
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.outline import Place
from dlgkit.hierarchy.sizes import Smdp, flat_states, primitive_actions, smdps
from dlgkit.hierarchy.smdps import rounded
from dlgkit.inert_text import columns, counted

HEADINGS = ("SMDP", " states", "actions", "   size", "observes")


@click.command("compile")
@spec_argument
@json_option
@click.option("--mermaid", is_flag=True, help="Print the hierarchy as a Mermaid flowchart.")
def compile_command(path: Path, as_json: bool, mermaid: bool) -> None:
    """Show a spec's hierarchy of SMDPs, with their sizes."""
    if as_json and mermaid:
        raise click.UsageError("Choose one of --json and --mermaid.")
    hierarchy = compile_file(path)
    if as_json:
        click.echo(json.dumps(as_data(hierarchy), indent=2))
    else:
        click.echo(flowchart(hierarchy) if mermaid else as_text(hierarchy))


def totals(hierarchy: Hierarchy) -> tuple[int, int, int]:
    """Primitive actions, state-actions, and the state-actions of one flat table for each task."""
    tasks = hierarchy.tasks.values()
    flat = sum(flat_states(task) * primitive_actions(task) for task in tasks)
    return sum(map(primitive_actions, tasks)), sum(task.tree.cells for task in tasks), flat


def as_data(hierarchy: Hierarchy) -> dict[str, object]:
    actions, cells, flat = totals(hierarchy)
    listed = [
        {
            "name": it.name,
            "task": task.name,
            "states": it.states,
            "actions": it.actions,
            "observes": it.observes,
        }
        for task in hierarchy.tasks.values()
        for it in smdps(task)
    ]
    # Few readers of JSON can hold a larger number.
    flat_size = flat if flat < 2**63 else rounded(flat)
    return {
        "smdps": listed,
        "primitive_actions": actions,
        "state_actions": cells,
        "flat_state_actions": flat_size,
    }


def as_text(hierarchy: Hierarchy) -> str:
    rows = [row for task in hierarchy.tasks.values() for row in tree(task)]
    actions, cells, flat = totals(hierarchy)
    return (
        f"{columns([HEADINGS, *rows])}\n\n"
        f"{counted(len(rows), 'SMDP')} and {counted(actions, 'primitive action')}.\n"
        f"State-actions: {cells:,}, against {rounded(flat)} in a flat table."
    )


def smdps_by_part(task: CompiledTask) -> dict[int, list[Smdp]]:
    """A part has several where styles compete for it."""
    members: dict[int, list[Smdp]] = {}
    for smdp in smdps(task):
        members.setdefault(smdp.node, []).append(smdp)
    return members


def tree(task: CompiledTask) -> Iterator[tuple[str, ...]]:
    members = smdps_by_part(task)

    def branch(place: Place, smdp: Smdp, stem: str, indent: str) -> Iterator[tuple[str, ...]]:
        sizes = (smdp.states, smdp.actions, smdp.states * smdp.actions)
        figures = (f"{size:,}".rjust(7) for size in sizes)
        yield (stem + smdp.name, *figures, ", ".join(smdp.observes))
        below = [(child, member) for child in place.children for member in members.get(child.index, [])]
        for number, (child, member) in enumerate(below, start=1):
            twig, trunk = ("└─ ", "   ") if number == len(below) else ("├─ ", "│  ")
            yield from branch(child, member, indent + twig, indent + trunk)

    return branch(task.outline.places[0], members[0][0], "", "")


def flowchart(hierarchy: Hierarchy) -> str:
    lines = ["flowchart LR"]
    for number, task in enumerate(hierarchy.tasks.values()):
        lines += boxes(task, prefix=f"t{number}_")
    lines.append("classDef plain fill:none,stroke:#999")
    return "\n  ".join(lines)


def boxes(task: CompiledTask, prefix: str) -> Iterator[str]:
    """SMDPs are boxes, competing ones are grouped, and other parts are rounded. Names need no escaping."""
    members = smdps_by_part(task)
    for place in task.outline.places:
        box, group = f"{prefix}{place.index}", members.get(place.index, [])
        if len(group) > 1:
            yield f'subgraph {box} ["{title(place)}"]'
            yield "  direction TB"
            for number, (style, smdp) in enumerate(zip(place.styles, group, strict=True)):
                yield f'  {box}_{number}["{style}<br>{size(smdp)}"]'
            yield "end"
        elif group:
            yield f'{box}["{title(place)}<br>{size(group[0])}"]'
        else:
            yield f'{box}(["{title(place)}"]):::plain'
        if place.parent:
            arrow = "-.->" if place.part.when else "-->"
            yield f"{prefix}{place.parent.index} {arrow} {box}"


def title(place: Place) -> str:
    name = place.part.name
    if place.kind == c.SUBTASK:
        return f"<b>{name}</b><br>in any order" if place.subtask.any_order else f"<b>{name}</b>"
    if place.kind == c.FRAME:
        return f"<b>{name}</b> {', '.join(place.slots)}"
    if place.kind == c.SET:
        return f"set {place.slots[0]}"
    keyword = "hand_over" if place.kind == c.HAND_OVER else type(place.part).__name__.lower()
    return name if name.startswith(keyword) else f"{keyword} {name}"


def size(smdp: Smdp) -> str:
    return f"{counted(smdp.states, 'state')}<br>{counted(smdp.actions, 'action')}"
