"""The Domain Knowledge Manager: learns which task on which device a request means."""

from dlgkit.domain.answers import Answer, Context, Problem, Suggestion
from dlgkit.domain.errors import DeviceError, DomainError
from dlgkit.domain.manager import Domain
from dlgkit.domain.queries import Query

__all__ = ["Answer", "Context", "DeviceError", "Domain", "DomainError", "Problem", "Query", "Suggestion"]
