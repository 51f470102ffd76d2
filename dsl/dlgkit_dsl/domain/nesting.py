"""Declarations by name, and the chains that kinds and rooms form."""

from collections.abc import Iterable, Mapping

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.syntax.trees import Tree


def by_name(nodes: Iterable[Tree], sort: str, problems: Problems) -> dict[str, Tree]:
    found: dict[str, Tree] = {}
    for node in nodes:
        first = found.setdefault(str(node.children[0]), node)
        if first is not node:
            problems.duplicate(node.children[0], sort, first.children[0].span)
    return found


def chain(name: str, nodes: Mapping[str, Tree], sort: str, problems: Problems) -> list[str]:
    """A kind or a room, then its parent, and so on. After a mistake it stands alone."""
    names = [name]
    while parent := nodes[names[-1]].children[2]:
        if parent not in nodes:
            problems.unknown(parent, sort, nodes)
        elif parent in names:
            if parent == name == min(names):
                circle = " → ".join([*names, name])
                problems.error(parent.span, f"These {sort}s form a circle: {circle}.", "Break it.")
        elif len(names) >= limits.NESTING:
            problems.error(parent.span, f"The {sort}s nest deeper than the limit of {limits.NESTING}.")
        else:
            names.append(str(parent))
            continue
        return [name]
    return names
