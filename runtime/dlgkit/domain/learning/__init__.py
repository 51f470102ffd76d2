"""What the DKM learns from choices, how it ranks by that, and where it keeps it."""
