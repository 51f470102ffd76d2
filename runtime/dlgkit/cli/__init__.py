"""The `dlg` command: one thin module for each subcommand."""
