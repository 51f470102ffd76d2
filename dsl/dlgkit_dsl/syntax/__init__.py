"""Text to trees: the scanner, the parser and the formatter."""
