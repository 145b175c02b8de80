"""Choosing features: filters, wrappers and embedded methods."""
