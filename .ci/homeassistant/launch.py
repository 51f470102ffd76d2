"""Runs `hass` with only what its configuration names, and only where it can reach nothing.

As shipped, it always loads its default integrations, among them analytics.
"""

import socket
import sys

from homeassistant.__main__ import main

from homeassistant import bootstrap

if {name for _, name in socket.if_nameindex()} != {"lo"}:
    sys.exit("This must run in a network namespace with no interface but loopback.")
for integrations in ("DEFAULT_INTEGRATIONS", "DEFAULT_INTEGRATIONS_RECOVERY_MODE", "CRITICAL_INTEGRATIONS"):
    getattr(bootstrap, integrations).clear()
sys.exit(main())
