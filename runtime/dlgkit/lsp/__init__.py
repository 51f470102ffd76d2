"""The language server. `server` speaks the protocol; the rest work on text and spans."""
