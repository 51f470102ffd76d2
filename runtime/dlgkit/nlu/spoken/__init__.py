"""What sets speech apart from typing. A transcript is turned into the line that a typist would send."""
