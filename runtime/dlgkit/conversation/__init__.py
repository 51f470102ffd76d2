"""Bots and their conversations: values, repairs, hooks and saving, around the engine."""
