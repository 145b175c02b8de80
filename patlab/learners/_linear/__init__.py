"""Learners of a linear function, f(x) = w·x + b."""
