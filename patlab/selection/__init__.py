"""Choosing features: filters, wrappers and embedded methods."""

from patlab.selection._exhaustive import exhaustive_search
from patlab.selection._filters import FilterSelector
from patlab.selection._markov_blanket import MarkovBlanketSelector
from patlab.selection._mean_scores import correlation, signal_to_noise
from patlab.selection._mutual_information import mutual_information
from patlab.selection._probes import ProbeSelector
from patlab.selection._recursive_elimination import RFE
from patlab.selection._relief import relief
from patlab.selection._sequential import (
    backward_search,
    floating_search,
    forward_search,
    plus_l_minus_r_search,
)
from patlab.selection._stability import selection_stability
from patlab.selection._stochastic import annealing_search, genetic_search
from patlab.selection._wrapper import WrapperSelector

__all__ = [
    "FilterSelector",
    "MarkovBlanketSelector",
    "ProbeSelector",
    "RFE",
    "WrapperSelector",
    "annealing_search",
    "backward_search",
    "correlation",
    "exhaustive_search",
    "floating_search",
    "forward_search",
    "genetic_search",
    "mutual_information",
    "plus_l_minus_r_search",
    "relief",
    "selection_stability",
    "signal_to_noise",
]
