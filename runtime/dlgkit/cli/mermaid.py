"""The hierarchy as a Mermaid flowchart."""

from collections.abc import Iterator
from itertools import groupby

from dlgkit.engine import codes as c
from dlgkit.hierarchy import Hierarchy
from dlgkit.hierarchy.assembly import CompiledTask
from dlgkit.hierarchy.outline import Place
from dlgkit.hierarchy.sizes import Smdp, smdps


def flowchart(hierarchy: Hierarchy) -> str:
    lines = (
        line for number, task in enumerate(hierarchy.tasks.values()) for line in boxes(task, f"t{number}_")
    )
    return "\n  ".join(["flowchart LR", *lines, "classDef plain fill:none,stroke:#999"])


def boxes(task: CompiledTask, prefix: str) -> Iterator[str]:
    """SMDPs are boxes, competing ones are grouped, and other parts are rounded. Names need no escaping."""
    members = {node: list(group) for node, group in groupby(smdps(task), lambda smdp: smdp.node)}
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
            yield f"{prefix}{place.parent.index} {'-.->' if place.part.when else '-->'} {box}"


def title(place: Place) -> str:
    name = place.part.name
    if place.kind == c.SUBTASK:
        return f"<b>{name}</b>{'<br>in any order' * place.subtask.any_order}"
    if place.kind == c.FRAME:
        return f"<b>{name}</b> {', '.join(place.slots)}"
    keyword = type(place.part).__name__.lower()
    return name if name.startswith(keyword) else f"{keyword} {name}"


def size(smdp: Smdp) -> str:
    return (
        f"{smdp.states:,} state{'s' * (smdp.states > 1)}<br>{smdp.actions} action{'s' * (smdp.actions > 1)}"
    )
