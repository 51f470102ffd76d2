"""Who may talk to the bot."""

import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from attrs import field, frozen
from starlette.exceptions import HTTPException
from starlette.requests import Request


@frozen
class Access:
    token: str | None = field(repr=False)
    origins: Collection[str]

    def check(self, request: Request) -> None:
        # Withholding CORS headers only hides the reply: a page's plain POST would still be acted on.
        origin = request.headers.get("origin")
        if origin is not None and origin not in self.origins:
            raise HTTPException(403, "Pages of this origin may not use the bot. Name it with --origin.")
        if self.token is None:
            if not _names_loopback(request.headers.get("host", "")):
                raise HTTPException(403, "Without --token, the bot answers only under a loopback address.")
        elif not hmac.compare_digest(_token_of(request).encode(), self.token.encode()):
            raise HTTPException(401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"})


def _token_of(request: Request) -> str:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    return credentials if scheme.lower() == "bearer" else request.query_params.get("token", "")


def _names_loopback(host: str) -> bool:
    """Any other name means a proxy that exposes the bot, or a site that pointed its DNS at this machine."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
