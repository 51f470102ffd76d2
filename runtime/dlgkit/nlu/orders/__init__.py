"""Reading orders: the items that a line adds, its edits, and its questions about the order and the menu.

    utterance ─terms→ terms ─mentions→ mentions ─edits→ items and edits

`reader` runs those stages, `references` finds the items that a mention points to, and `menu` has what an item
can hold and what an edit makes of it.
"""
