"""Self-checking exercises."""

from patlab.course._cases import Case, Hidden, Property
from patlab.course._check import CheckFailed, NotAttempted, check, passed
from patlab.course._worked import show_solution

__all__ = [
    "Case",
    "CheckFailed",
    "Hidden",
    "NotAttempted",
    "Property",
    "check",
    "passed",
    "show_solution",
]
