"""Parse trees to a checked `Spec`. Each module reads one kind of declaration, and words its own mistakes."""
