"""The `.dlg` language: text and tables in, a checked and frozen `Spec` out."""

from dlgkit_dsl.diagnostics import SpecError
from dlgkit_dsl.loading import load_spec

__all__ = ["SpecError", "load_spec"]
