"""What a checked spec is made of. Everything here is frozen and does nothing."""
