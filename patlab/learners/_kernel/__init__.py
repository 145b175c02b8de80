"""Learners of a kernel expansion, f(x) = Σ αᵢ k(xᵢ, x) + b."""
