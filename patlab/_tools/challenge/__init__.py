"""A challenge for a class: making its files, and scoring the entries."""
