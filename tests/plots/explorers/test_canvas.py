"""A canvas against plain matplotlib, which makes a new figure for every picture."""

import io
import random

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from patlab.plots._explorers.canvas import Canvas
from tests.plots.explorers.drawings import DATA, DRAWINGS, STYLES

SIZE = (5, 2.5)


def fresh_figure(drawing, mosaic):
    with mpl.rc_context():
        figure = Figure(SIZE, dpi=100, facecolor="white", layout="constrained")
        canvas = FigureCanvasAgg(figure)
        drawing(*figure.subplot_mosaic(mosaic).values())
        canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def assert_same(pixels, expected, note=None):
    """Where two translucent strokes cross, the order of blending rounds a colour differently."""
    assert pixels.shape == expected.shape, note
    assert np.abs(pixels.astype(int) - expected).max() <= 2, note


def drawing_of(steps):
    """Each step is the number of a panel, the name of something to do there, and its number."""
    return lambda *axes: [DRAWINGS[name](axes[panel], k) for panel, name, k in steps]


def follow(mosaic, scenes, order):
    """Draw the scenes on one canvas in the given order, and compare each with a fresh figure."""
    expected = [fresh_figure(drawing_of(scene), mosaic) for scene in scenes]
    canvas, first = Canvas(mosaic, SIZE), {}
    for move, index in enumerate(order):
        canvas.draw(drawing_of(scenes[index]))
        assert_same(canvas.pixels, expected[index], (move, scenes[index]))
        assert np.array_equal(canvas.pixels, first.setdefault(index, canvas.pixels.copy()))


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_change_shows_and_leaves_no_trace(name):
    line = (0, "line", 1)
    scenes = [[line], [line, (0, name, 1)], [line, (0, name, 2)]]
    follow([["a"]], scenes, [1, 2, 1, 0])


@pytest.mark.parametrize("seed", range(8))
def test_any_sequence_of_moves_gives_the_pictures_of_fresh_figures(seed):
    """Scenes are near copies of one another, which is when a kept picture could be mistaken."""
    rng = random.Random(seed)
    names = rng.sample(sorted(DATA), 2) + rng.sample(sorted(STYLES), 3)
    scenes = [[(rng.randrange(2), name, rng.randrange(3)) for name in names]]
    for place in range(len(names)):
        scene = list(rng.choice(scenes))
        panel, name, k = scene[place]
        scene[place] = rng.choice([(panel, name, (k + 1) % 3), (panel, "line", k)])
        scenes.append(scene)
    follow([["a", "b"]], scenes, rng.choices(range(len(scenes)), k=16))


def test_axes_of_categories_and_dates_leave_no_trace():
    days = np.arange("2020-01-01", "2020-01-03", dtype="datetime64[D]")
    canvas = Canvas([["a"]], SIZE)
    for x in [["p", "q"]] * 3 + [["q", "p"], days, days, [0, 1]]:

        def drawing(ax, x=x):
            ax.bar(x, [2, 3])

        canvas.draw(drawing)
        assert_same(canvas.pixels, fresh_figure(drawing, [["a"]]))


def test_a_panel_can_be_replaced_by_one_of_another_kind():
    def polar(ax):
        figure = ax.figure
        ax.remove()
        figure.add_subplot(projection="polar").plot([0, 1])

    canvas = Canvas([["a"]], SIZE)
    for drawing in (polar, drawing_of([(0, "line", 1)])):
        canvas.draw(drawing)
        assert_same(canvas.pixels, fresh_figure(drawing, [["a"]]))


def test_a_new_style_reaches_the_next_picture():
    canvas, drawing = Canvas([["a"]], SIZE), drawing_of([(0, "line", 1)])
    canvas.draw(drawing)
    with mpl.rc_context({"axes.edgecolor": "red"}):
        canvas.draw(drawing)
        assert_same(canvas.pixels, fresh_figure(drawing, [["a"]]))


@pytest.mark.parametrize("name", ["line", "regions", "image", "bars", "legend", "note"])
def test_new_data_and_a_new_title_do_not_draw_the_axes_again(name, monkeypatch):
    canvas, drawn, draw = Canvas([["a"]], SIZE), [], Axis.draw

    def spy(axis, renderer):
        drawn.append(axis.get_visible())
        draw(axis, renderer)

    def scene(k):
        return drawing_of([(0, "line", k), (0, name, k), (0, "title", k % 2)])

    monkeypatch.setattr(Axis, "draw", spy)
    canvas.draw(scene(0))
    canvas.draw(scene(1))
    assert any(drawn)
    drawn.clear()
    canvas.draw(scene(2))
    assert not any(drawn)


def test_the_png_holds_the_pixels():
    canvas = Canvas([["a"]], (3.01, 2))
    canvas.draw(drawing_of([(0, "scatter", 1)]))
    assert np.array_equal(Image.open(io.BytesIO(canvas.png())).convert("RGBA"), canvas.pixels)
