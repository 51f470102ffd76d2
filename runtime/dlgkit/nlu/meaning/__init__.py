"""Which task or question a line asks for, in whatever words.

`phrases` finds the author's own wording. A `Scorer` (`lexical`, or `encoder` for a spec with a `model`) says
how like each intent a line is. `decision` turns scores into a choice, and `requests` decides what part of a
line is put to them, given the state of the dialogue.
"""
