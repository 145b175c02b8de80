"""Things that a drawing function might do to a panel. Each takes the Axes and a number, 0 to 2."""

import matplotlib as mpl
import numpy as np
from matplotlib.ticker import FuncFormatter, MultipleLocator, PercentFormatter

from patlab.plots import plot_regions

COLOURS = ["red", "green", "blue"]
UNIT = {"name": ""}
READS_A_GLOBAL = FuncFormatter(lambda value, _: f"{value:g}{UNIT['name']}")


def in_units(ax, k):
    UNIT["name"] = "mgs"[k]
    ax.xaxis.set_major_formatter(READS_A_GLOBAL)


def regions(ax, k):
    X = np.array([[0.1, 0.2], [0.9, 0.7]])
    plot_regions(ax, lambda grid: grid[:, 0] > 0.3 * k, X, limits=(0, 1, 0, 1), resolution=20)


def legend(ax, k, **options):
    ax.plot([0, 1], [k / 2, 0.5], label="a" * (1 + 3 * k))
    ax.legend(**options)


DATA = {
    "line": lambda ax, k: ax.plot([0, 0.5, 1], [0, k / 2, 1]),
    "other limits": lambda ax, k: ax.plot([5, 9], [2, -(7**k)]),
    "regions": regions,
    "image": lambda ax, k: ax.imshow(np.roll(np.eye(3), k, 0)),
    "bars": lambda ax, k: ax.bar([0, 1], [k, 3], tick_label=["p", "q"]),
    "contours": lambda ax, k: ax.contourf(np.roll(np.eye(4), k, 0)),
    "scatter": lambda ax, k: ax.scatter([0, 1, k / 2], [1, 0, 0.5]),
    "beneath the axes": lambda ax, k: ax.axhspan(0, 0.3 * k, zorder=0, color=COLOURS[k]),
    "note": lambda ax, k: ax.text(0.1 + 0.1 * k, 0.5, "note", transform=ax.transAxes),
    "note outside": lambda ax, k: ax.text(0.5 + 0.3 * k, 0.5, "note", transform=ax.transAxes),
    "legend": lambda ax, k: legend(ax, k, loc="upper left"),
    "legend outside": lambda ax, k: legend(ax, k, loc="upper left", bbox_to_anchor=(1, 1)),
    "large numbers": lambda ax, k: ax.plot([0, 1], [0, 10 ** (7 + k)]),
}
STYLES = {
    "title": lambda ax, k: ax.set_title(["one", "two", "two\nlines"][k]),
    "formula": lambda ax, k: ax.set_title(["$x$", "$x^{2^2}$", "$y$"][k], loc="left"),
    "title size": lambda ax, k: ax.set_title("title", size=8 + 4 * k, pad=6 * k),
    "label colour": lambda ax, k: ax.set_xlabel("x", color=COLOURS[k]),
    "label size": lambda ax, k: ax.set_ylabel("y", size=8 + 4 * k),
    "label position": lambda ax, k: ax.set_xlabel("x", loc=["left", "center", "right"][k]),
    "label pad": lambda ax, k: ax.set_ylabel("y", labelpad=5 * k),
    "centred spine": lambda ax, k: ax.spines["left"].set_position(("axes", k / 4)),
    "spine colour": lambda ax, k: ax.spines["bottom"].set(color=COLOURS[k], linewidth=1 + k),
    "no spine": lambda ax, k: ax.spines["left"].set_visible(False),
    "box aspect": lambda ax, k: ax.set_box_aspect(0.5 + k / 2),
    "aspect": lambda ax, k: ax.set_aspect("equal", anchor="WCE"[k]),
    "equal by limits": lambda ax, k: ax.axis("equal"),
    "face": lambda ax, k: ax.patch.set(color=COLOURS[k], alpha=0.2),
    "paper": lambda ax, k: ax.figure.set_facecolor(COLOURS[k]),
    "grid": lambda ax, k: ax.grid(True, linestyle=["-", ":", "--"][k], alpha=0.5),
    "axes on top": lambda ax, k: ax.set_axisbelow([True, "line", False][k]),
    "margins": lambda ax, k: ax.margins(0.2 * k),
    "no axes": lambda ax, k: ax.set_axis_off(),
    "no x axis": lambda ax, k: ax.xaxis.set_visible(False),
    "ticks": lambda ax, k: ax.tick_params(labelrotation=20 * k, length=4 * k, direction="in"),
    "ticks on top": lambda ax, k: ax.xaxis.tick_top(),
    "minor ticks": lambda ax, k: ax.minorticks_on(),
    "one tick label": lambda ax, k: ax.get_xticklabels()[-1 if k else 1].set_color(COLOURS[k]),
    "tick labels": lambda ax, k: ax.set_xticks([0, 1], ["pqr"[k], "s"], color="red"),
    "bins": lambda ax, k: ax.set_xscale("linear") or ax.locator_params("x", nbins=2 + 2 * k),
    "locator": lambda ax, k: ax.xaxis.set_minor_locator(MultipleLocator(0.5 + k)),
    "per cent": lambda ax, k: ax.yaxis.set_major_formatter(PercentFormatter(10**k)),
    "own formatter": in_units,
    "symmetric log": lambda ax, k: ax.set_yscale("symlog", linthresh=0.5 + k),
    "inverted": lambda ax, k: ax.invert_yaxis(),
    "colour cycle": lambda ax, k: ax.set_prop_cycle(color=COLOURS[k:]),
    "cleared": lambda ax, k: ax.clear(),
    "settings": lambda ax, k: mpl.rc("xtick", labelsize=6 + 3 * k, alignment="left"),
    "colour bar": lambda ax, k: ax.figure.colorbar(ax.imshow(k * np.eye(2))),
    "twin": lambda ax, k: ax.twinx().plot([3, 4 + k]),
    "shared": lambda ax, k: ax.sharey(ax.figure.axes[0]),
    "inset": lambda ax, k: ax.inset_axes((0.5, 0.5, 0.3, 0.3)).plot([0, k]),
    "second scale": lambda ax, k: ax.set_title("title") and k == 1 and ax.secondary_xaxis("top"),
    "beside a label": lambda ax, k: ax.annotate("row", (0, k / 2), xycoords=ax.set_ylabel("y")),
    "figure title": lambda ax, k: ax.figure.suptitle("abc"[k]),
    "figure size": lambda ax, k: ax.figure.set_size_inches(5 + k, 2.5),
    "spacing": lambda ax, k: ax.figure.get_layout_engine().set(w_pad=0.1 * k),
}
DRAWINGS = DATA | STYLES
