"""Self-checking exercises."""

from patlab.course._cases import Case, Hidden, Property
from patlab.course._check import CheckFailed, NotAttempted, check

__all__ = ["Case", "CheckFailed", "Hidden", "NotAttempted", "Property", "check"]
