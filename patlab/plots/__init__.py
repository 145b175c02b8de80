"""Figures in the course's style, and explorers that put them under a slider."""

from patlab.plots._confusion import plot_confusion
from patlab.plots._dendrogram import plot_dendrogram
from patlab.plots._display import panels, show, show_source, show_table
from patlab.plots._explorers.controls import log, play
from patlab.plots._explorers.explore import explore
from patlab.plots._patterns import plot_contours, plot_images, plot_points, plot_regions
from patlab.plots._style import COLORS, MARKERS, use_style
from patlab.plots._tree import plot_tree

__all__ = [
    "COLORS",
    "MARKERS",
    "explore",
    "log",
    "panels",
    "play",
    "plot_confusion",
    "plot_contours",
    "plot_dendrogram",
    "plot_images",
    "plot_points",
    "plot_regions",
    "plot_tree",
    "show",
    "show_source",
    "show_table",
    "use_style",
]
