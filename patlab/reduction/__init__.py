"""Making fewer, new features out of the given ones."""
