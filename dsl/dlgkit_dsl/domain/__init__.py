"""Kinds, rooms and devices: the part of the language that the DKM reads."""
