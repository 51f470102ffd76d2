"""The `dlg` command: thin subcommands, which parse options and print results."""
