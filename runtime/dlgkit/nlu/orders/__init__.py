"""Reading orders: the items that a line adds, its edits, and its questions about the order and the menu.

    utterance ─terms→ terms ─grouping→ mentions ─edits→ items and edits

`reader` runs those stages. `menu` has what an item can hold and what an edit makes of it, `short_names` the
ways to cut a name short, and `working_order` the order as the line's edits leave it. `questions` reads the
user's questions, and their answer to the bot's "which one?". `repeats` finds the items that are
only said again.
"""
