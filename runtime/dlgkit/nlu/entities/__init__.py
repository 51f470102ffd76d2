"""One finder for each type of slot. Each says what words could mean, and leaves who owns them open."""
