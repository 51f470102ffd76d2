"""How the compiler and a policy refuse."""

from dlgkit_dsl.diagnostics import Diagnostic, SpecError
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.model.source import Span


class PolicyError(DlgError):
    """A policy file, or a saved dialogue, is damaged or belongs to another spec."""


def refusal(span: Span, problem: str, hint: str = "") -> SpecError:
    return SpecError([Diagnostic(span, f"{problem[0].upper()}{problem[1:]}.", hint)])
