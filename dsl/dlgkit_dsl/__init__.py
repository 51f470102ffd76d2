"""The `.dlg` language: text and tables in, a checked and frozen `Spec` out."""
