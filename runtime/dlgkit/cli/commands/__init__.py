"""Each module here holds one subcommand, as `command`."""
