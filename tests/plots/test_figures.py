import io

import numpy as np
import pytest
from matplotlib.figure import Figure

from patlab import plots
from patlab.evaluation import Confusion


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_region_has_the_colour_of_its_class_when_another_class_is_absent(ax):
    X, y = np.array([[-1, 0], [1, 1]]), ["b", "c"]
    plots.plot_regions(ax, lambda G: np.where(G[:, 0] > 0, "c", "b"), X, y, classes=list("abc"))
    image = ax.images[0].get_array()
    assert [line.get_color() for line in ax.lines] == list(plots.COLORS[:3])
    assert image[0, 0, :3].argmax() == 0 and image[0, -1, :3].argmax() == 1  # orange, green


def test_every_predicted_label_gets_a_colour_even_at_the_first_or_last_point(ax):
    plots.plot_regions(ax, lambda G: [7, 8, 8, 9], [[0, 0], [1, 1]], resolution=2)
    assert len(np.unique(ax.images[0].get_array().reshape(4, 4), axis=0)) == 3


def chequered(ax):
    def parity(G):
        return (np.floor(G[:, 0]) + 2 * np.floor(G[:, 1])) % 3

    plots.plot_regions(ax, parity, [[2, 2]], limits=(1, 6, 1, 6), resolution=5)


def pixels(ax):
    ax.figure.savefig(raw := io.BytesIO(), format="rgba")
    return np.frombuffer(raw.getvalue(), np.uint8).reshape(-1, 4)


@pytest.mark.parametrize(
    "view",
    [{}, {"xlim": (2.5, 4)}, {"ylim": (-3, 9)}, {"xlim": (6, 1)}, {"ylim": (5, 0)}]
    + [{"xlim": (7, 9)}, {"xscale": "log"}, {"aspect": "equal"}],
)
def test_regions_lie_where_imshow_would_put_them(ax, view):
    chequered(ax)
    ax.set(**view)
    ours, image = pixels(ax), ax.images[0]
    image.remove()
    limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    ax.imshow(image.get_array(), extent=(1, 6, 1, 6), origin="lower", aspect=ax.get_aspect())
    ax.set(**limits)
    assert (ours != pixels(ax)).any(axis=1).mean() < 0.01  # a cell's edge may move by a pixel


@pytest.mark.parametrize("kind, mark", [("pdf", b"/Image"), ("svg", b"<image")])
def test_regions_can_be_saved_for_print(ax, kind, mark):
    chequered(ax)
    ax.figure.savefig(file := io.BytesIO(), format=kind)
    assert mark in file.getvalue()


def test_a_contour_lies_on_its_level(ax):
    ax.set(xlim=(-2, 2), ylim=(-2, 2))
    plots.plot_contours(ax, lambda G: G[:, 0] ** 2 + 4 * G[:, 1] ** 2, [1])
    x1, x2 = ax.collections[0].get_paths()[0].vertices.T
    assert x1**2 + 4 * x2**2 == pytest.approx(1, abs=0.01)


def test_the_confusion_matrix_has_truth_in_rows_and_totals(ax):
    plots.plot_confusion(ax, Confusion(tn=1, fp=2, fn=4, tp=8))
    numbers = [text for text in ax.texts if text.get_text().isdigit()]
    numbers.sort(key=lambda text: (round(text.get_position()[1]), text.get_position()[0]))
    assert [int(text.get_text()) for text in numbers] == [1, 2, 3, 4, 8, 12, 5, 10, 15]


def test_images_are_tiled_in_reading_order(ax):
    plots.plot_images(ax, [[1, 2], [3, 4], [5, 6]], (1, 2), columns=2)
    assert ax.images[0].get_array().compressed().tolist() == [1, 2, 3, 4, 5, 6]


def test_a_table_rounds_numbers_and_keeps_text_as_text(capsys):
    plots.show_table(["a|b", "x"], [["<i>", -0.0001]], 2)
    assert r"| a\\|b | x |\n| :-- | --: |\n| \\<i> | 0.00 |" in capsys.readouterr().out


def test_more_than_two_features_are_refused(ax):
    with pytest.raises(ValueError, match="two features"):
        plots.plot_points(ax, np.zeros((4, 3)))
