"""Finding groups in patterns that have no labels."""
