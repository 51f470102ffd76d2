"""The Domain Knowledge Manager: learns which task on which device a request means."""

from dlgkit.domain.answers import Answer, Condition, Context, DeviceError, DomainError, Problem, Suggestion
from dlgkit.domain.manager import Domain
from dlgkit.domain.query import Query

__all__ = [
    "Answer",
    "Condition",
    "Context",
    "DeviceError",
    "Domain",
    "DomainError",
    "Problem",
    "Query",
    "Suggestion",
]
