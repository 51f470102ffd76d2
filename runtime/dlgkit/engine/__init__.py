"""The dialogue state machine, on small integers. No text, no I/O, and no other part of dlgkit.

A conversation runs these functions as plain Python, and training runs the very same ones under numba.
So they keep to a subset of the language: they allocate nothing, never recurse, and use only the attributes
of `structure` and `state`, indexing, `len`, `range` and `for`.
"""
