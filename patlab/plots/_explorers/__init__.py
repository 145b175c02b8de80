"""Explorers: controls, and a picture that follows them."""
