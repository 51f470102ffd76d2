"""What is legal but surely unmeant. Only `dlg check` and the editor look for these."""

from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.warnings import ambiguity, hooks, policy, unused


def add_warnings(spec: Spec, names: Names) -> None:
    unused.warn(spec, names)
    ambiguity.warn(spec, names.problems)
    policy.warn(spec, names.problems)
    hooks.warn(spec, names)
