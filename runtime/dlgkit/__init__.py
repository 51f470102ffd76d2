"""dlgkit."""
