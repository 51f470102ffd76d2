"""Calls that would not find their function, and secrets that would be gone before theirs.

These are not errors, since a program may hand `dlgkit.load` the hooks itself.
"""

import symtable
import warnings
from pathlib import Path

from dlgkit_dsl import limits
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.diagnostics import Label, suggest
from dlgkit_dsl.files import FileError, read_text
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call, Confirm, Frame, Part


def warn(spec: Spec, names: Names) -> None:
    if spec.hooks:
        _missing_functions(spec.hooks, names)
    for root in spec.roots if names.secrets else ():
        _early_secrets(list(spec.parts_under(root)), names)


def _missing_functions(path: Path, names: Names) -> None:
    """The file is only parsed: checking a spec runs none of its code."""
    problems, at = names.problems, names.all("hooks")[0].children[0].span
    try:
        source = read_text(path, limits.SPEC_BYTES)
        with warnings.catch_warnings(action="ignore"):
            defined = list(symtable.symtable(source, str(path), "exec").get_identifiers())
    except FileError as error:
        problems.warn(at, str(error), "A path starts from the spec's own folder.")
    except (SyntaxError, RecursionError, MemoryError) as error:
        problems.warn(at, f"This file is not valid Python: {error}.")
    else:
        live = filter(None, (table.children[1] for table in names.all("table")))
        for function in (*names.declared["function"].values(), *live):
            if function not in defined and "import *" not in source:
                hint = suggest(function, defined, f"Define it there: `def {function}(...)`.")
                problems.warn(function.span, f"{path.name} has no function called `{function}`.", hint)


def _early_secrets(parts: list[Part], names: Names) -> None:
    secret: Frame | None = None
    question: Part | None = None
    for part in parts:
        if isinstance(part, Frame) and names.secrets.intersection(part.slots):
            secret = secret or part
        if isinstance(part, Frame):
            asks = not names.secrets.issuperset(part.slots)
        else:
            asks = isinstance(part, Confirm) or (isinstance(part, Call) and part.asks)
        question = question or (part if secret and asks else None)
        if isinstance(part, Call):
            if secret and question:
                message = "A secret is never saved, so a conversation resumed before the call must ask again."
                hint = "Collect it by itself, between a `confirm` and the `call`."
                label = Label(question.span, "this asks something first") if question is not secret else None
                names.problems.warn(secret.span, message, hint, label)
            secret = question = None
