"""Warnings about hooks: those that would not be found, would lack an argument, or would give a stale price.

None is an error, since a program may hand `dlgkit.load` the hooks itself. The hooks file is only parsed:
checking a spec runs none of the author's code.
"""

import ast
import symtable
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from dlgkit_dsl import limits
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.diagnostics import Label, Problems, one_of, suggest
from dlgkit_dsl.files import FileError, read_text
from dlgkit_dsl.model.expressions import HookResult
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import CONTEXT, CONTEXT_IF_REQUIRED, Call, Confirm, Frame, Look, Part
from dlgkit_dsl.syntax.trees import Word

Parameters = Mapping[str, Sequence[str]]
"""By function, those that have no default. A function is missing if its file does not plainly say."""


def warn_of_hooks(spec: Spec, names: Names) -> None:
    parameters = _read_hooks_file(spec.hooks, names) if spec.hooks else {}
    for function in _functions(names):
        _unknown_parameters(function, parameters.get(function, ()), names)
    for root in spec.roots:
        parts = list(spec.parts_under(root))
        _results_too_early(parts, parameters, names)
        _stale_results(parts, names.problems)
        _early_secrets(parts, parameters, names)


def _functions(names: Names) -> list[Word]:
    live = filter(None, (table.children[1] for table in names.all("table")))
    return [*names.declared["function"].values(), *live]


def _read_hooks_file(path: Path, names: Names) -> Parameters:
    problems, at = names.problems, names.all("hooks")[0].children[0].span
    try:
        source = read_text(path, limits.SPEC_BYTES)
        with warnings.catch_warnings(action="ignore"):
            defined = list(symtable.symtable(source, str(path), "exec").get_identifiers())
            module = ast.parse(source)
    except FileError as error:
        problems.warn(at, str(error), error.hint)
        return {}
    except (SyntaxError, RecursionError, MemoryError) as error:
        problems.warn(at, f"This file is not valid Python: {error}.")
        return {}
    for function in _functions(names):
        if function not in defined and "import *" not in source:
            hint = suggest(function, defined, f"Define it there: `def {function}(...)`.")
            problems.warn(function.span, f"{path.name} has no function called `{function}`.", hint)
    functions = (node for node in module.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return {node.name: _required(node.args) for node in functions if not node.decorator_list}


def _required(arguments: ast.arguments) -> list[str]:
    positional = [*arguments.posonlyargs, *arguments.args]
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    required = positional[: len(positional) - len(arguments.defaults)]
    return [each.arg for each in (*required, *(name for name, default in named if default is None))]


def _unknown_parameters(function: Word, parameters: Sequence[str], names: Names) -> None:
    context = (*CONTEXT, *CONTEXT_IF_REQUIRED)
    for name in parameters:
        if not (names.has("slot", name) or name in context or names.has("function", name)):
            ways = one_of(["a slot", "an earlier `look` or `call`", *(f"`{each}`" for each in context)])
            offered = [*names.declared["slot"], *context, *names.declared["function"]]
            hint = suggest(name, offered, f"Name {ways}, or give it a default.")
            names.problems.warn(
                function.span, f"`{function}` takes `{name}`, which it cannot be given.", hint
            )


def _results_too_early(parts: Sequence[Part], parameters: Parameters, names: Names) -> None:
    earlier: set[str] = set()
    for part in (part for part in parts if isinstance(part, Call | Look)):
        for name in parameters.get(part.function, ()):
            if names.has("function", name) and not names.has("slot", name) and name not in earlier:
                message = f"`{part.function}` takes what `{name}` returns, but that has not run by now."
                names.problems.warn(part.span, message, f"Put `look {name}` or `call {name}` before this.")
        earlier.add(part.function)


def _stale_results(parts: Sequence[Part], problems: Problems) -> None:
    """A call that has a `confirm` of its own is surely meant to act, and is left alone."""
    calls: dict[str, Call] = {}
    confirmed = False
    for part in parts:
        if isinstance(part, Confirm):
            confirmed = True
            results = {it.function: it for it in part.text.pieces if isinstance(it, HookResult)}
            for name in results.keys() & calls.keys():
                message = f"`{name}` runs only once, so what is read out here may be stale by the yes."
                hint = f"If it has no side effect, write `look {name}`. That runs again, and locks nothing."
                problems.warn(results[name].span, message, hint, Label(calls[name].span, "called here"))
        elif isinstance(part, Call):
            if not confirmed:
                calls[part.function] = part
            confirmed = False


def _early_secrets(parts: Sequence[Part], parameters: Parameters, names: Names) -> None:
    secret: Frame | None = None
    question: Part | None = None
    for part in parts:
        if isinstance(part, Frame) and names.secrets.intersection(part.slots):
            secret = secret or part
        if isinstance(part, Frame):
            asks = not names.secrets.issuperset(part.slots)
        else:
            asks = isinstance(part, Confirm) or (isinstance(part, Call) and part.asks)
        if secret and asks and not question:
            question = part
        may_check_it = isinstance(part, Look) and names.secrets.intersection(
            parameters.get(part.function, names.secrets)
        )
        if isinstance(part, Call) or may_check_it:
            if secret and question:
                message = "A secret is never saved, so a conversation resumed before the call must ask again."
                hint = "Collect it by itself, between a `confirm` and the `call`."
                label = Label(question.span, "this asks something first") if question is not secret else None
                names.problems.warn(secret.span, message, hint, label)
            secret = question = None
