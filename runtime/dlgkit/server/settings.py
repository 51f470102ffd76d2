"""What `dlg serve` was asked to do, in a form that can be handed to worker processes."""

from attrs import field, frozen

REDIS_SCHEMES = ("redis://", "rediss://", "unix://")


@frozen
class Settings:
    spec: str
    policy: str | None
    database: str
    """The SQLite file: for what the DKM learns, and for conversations unless they are in Redis."""
    redis: str | None = field(repr=False)
    log: str | None
    idle: float
    token: str | None = field(repr=False)
    origins: list[str]
