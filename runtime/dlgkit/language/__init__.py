"""Words to acts, and acts to words. Every word itself is data, in grammars/."""
