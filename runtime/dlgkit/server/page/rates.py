"""How often a visitor of a public page may send, counted in each worker."""

import ipaddress
import time

from starlette.requests import Request

MOST_REMEMBERED = 100_000


class RateLimit:
    """A token bucket for each key."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._buckets: dict[str, tuple[float, float]] = {}
        """Tokens left, and when that was. The longest unused is first."""

    def allows(self, key: str) -> bool:
        now = time.monotonic()
        tokens, then = self._buckets.pop(key, (self._burst, now))
        tokens = min(self._burst, tokens + (now - then) * self._per_second)
        allowed = tokens >= 1
        self._buckets[key] = (tokens - allowed, now)
        if len(self._buckets) > MOST_REMEMBERED:
            del self._buckets[next(iter(self._buckets))]
        return allowed


def address_of(request: Request) -> str:
    """Only a proxy on a private address is believed about whom it speaks for, and only in what it added."""
    peer = request.client.host if request.client else ""
    try:
        address = ipaddress.ip_address(peer)
        if address.is_private and (forwarded := request.headers.getlist("x-forwarded-for")):
            address = ipaddress.ip_address(forwarded[-1].rpartition(",")[2].strip())
    except ValueError:
        return peer
    if isinstance(address, ipaddress.IPv6Address):  # One household has a whole /64.
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return str(address)
