"""How large a spec and its tables may be. Past one of these comes a quick refusal."""

SPEC_BYTES = 4_000_000
"""Of a spec together with the files that it uses."""

SPEC_TOKENS = 1_000_000
"""Words, strings and marks in one file."""

NESTING = 32
"""Levels of blocks, of a condition, of `use` and of `do`."""

PARTS = 50_000
"""In all tasks, counting a subtask's each time that it is done."""

DIGITS = 15
"""In a number: as many as a float holds exactly."""

PATTERN_LENGTH = 1_000
PATTERN_NESTING = 64
"""Levels of groups, choices and repeats."""
PATTERN_PIECES = 50_000
"""Counting each as often as it must repeat."""
PATTERN_SECONDS = 0.05
"""Of processor time, for one match."""
PATTERN_SECONDS_PER_LINE = 0.5
"""For all the matches on one of a user's lines."""

TABLE_BYTES = 50_000_000
TABLE_ROWS = 250_000
TABLE_CELLS = 3_000_000

PROBLEMS = 100
"""Errors shown in one run, and as many warnings."""
