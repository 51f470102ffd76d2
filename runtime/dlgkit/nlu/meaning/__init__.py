"""Which task or question a line asks for, in whatever words.

`requests` is the way in. `phrases` finds the author's own wording, and `scope` the clauses that could be a
request. The `scorer` says how like each intent those are, by spelling (`lexical`) and by meaning
(`word_vectors`, or `encoder` for a spec with a `model`). `decision` turns its scores into a choice.
`several` parts a line that has two requests.
"""
