"""From the mentions in a line to what the user means: whose they are, and what else the line does."""
