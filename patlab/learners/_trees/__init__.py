"""Decision trees, and the ensembles that are built from them."""
