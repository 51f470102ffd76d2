"""Simulated dialogues and the learners' inner loops, in the same subset of Python as the engine."""
