"""Which task or question a line asks for, in whatever words.

`requests` is the way in. `phrases` finds the author's own wording, `stances` how the line takes it, and
`scope` the clauses that could be a request. The `scorer` says how like each intent those are, on the surface
(`lexical`) and in meaning (`word_vectors`, or `encoder` for a spec with a `model`). `decision` turns its
scores into a choice, which `reversals` checks. `several` parts a line that has two requests.
"""
