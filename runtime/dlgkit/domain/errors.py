"""What the DKM raises."""

from collections.abc import Mapping

from dlgkit_dsl.errors import DlgError


class DomainError(DlgError):
    """The caller named something that the domain lacks, or gave a value outside its range."""


class DeviceError(DlgError):
    """A hook failed for some devices. The task ran, and was learned, on the others only."""

    def __init__(self, task: str, failures: Mapping[str, Exception]) -> None:
        causes = "; ".join(f"{device}: {error}" for device, error in failures.items())
        super().__init__(f"{task} failed on {causes}")
        self.failures = failures
