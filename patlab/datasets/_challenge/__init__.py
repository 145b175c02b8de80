"""The data of the NIPS 2003 and WCCI 2006 challenges."""

from patlab.datasets._challenge.load import load_challenge

__all__ = ["load_challenge"]
