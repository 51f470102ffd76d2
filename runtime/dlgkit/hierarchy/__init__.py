"""From a checked spec to the structures that the engine runs; policies and their files; a task under way."""

from dlgkit.hierarchy.compiler import Hierarchy, compile_spec
from dlgkit.hierarchy.moves import Status, UserTurn, Verdict
from dlgkit.hierarchy.policy import Policy, PolicyError, cached_policy_path
from dlgkit.hierarchy.run import Run

__all__ = [
    "Hierarchy",
    "Policy",
    "PolicyError",
    "Run",
    "Status",
    "UserTurn",
    "Verdict",
    "cached_policy_path",
    "compile_spec",
]
