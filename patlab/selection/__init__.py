"""Choosing features: filters, wrappers and embedded methods."""

from patlab.selection._filters import FilterSelector, ProbeSelector
from patlab.selection._markov_blanket import MarkovBlanketSelector
from patlab.selection._mean_scores import correlation, signal_to_noise
from patlab.selection._mutual_information import mutual_information
from patlab.selection._relief import relief

__all__ = [
    "FilterSelector",
    "MarkovBlanketSelector",
    "ProbeSelector",
    "correlation",
    "mutual_information",
    "relief",
    "signal_to_noise",
]
