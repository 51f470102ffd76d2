"""Dialogue systems from a short spec: rules where you want them, a learned policy for the rest."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dlgkit._api import *  # noqa: F403
else:
    # The names load on first use, since `dlg check` comes through this package and needs none of them.
    def __getattr__(name):
        from dlgkit_dsl.loading import uncollected

        with uncollected():
            return getattr(import_module("dlgkit._api"), name)

    def __dir__():
        return import_module("dlgkit._api").__all__
