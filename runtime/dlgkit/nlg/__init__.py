"""Acts to text. Every word itself is data, in grammars/."""
