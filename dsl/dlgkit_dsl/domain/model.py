"""The domain model of a spec."""

from attrs import frozen


@frozen
class DomainModel:
    pass
