import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from patlab.plots import explore, log, play
from patlab.plots._explorers.canvas import Canvas

DRAWINGS = {
    "line": lambda ax: ax.plot([0, 1], [0, 1], label="a") and ax.legend(),
    "other limits": lambda ax: ax.plot([5, 9], [2, -7]),
    "labelled": lambda ax: ax.set(title="title", xlabel="x", ylabel="y"),
    "logarithmic": lambda ax: ax.loglog([1, 100], [1, 1000]),
    "image": lambda ax: ax.imshow(np.eye(3)),
    "bars": lambda ax: ax.bar([0, 1], [2, 3], tick_label=["p", "q"]),
    "categories": lambda ax: ax.bar(["p", "q"], [2, 3]),
    "contours": lambda ax: ax.contourf(np.eye(4)),
    "scatter": lambda ax: ax.scatter([0, 1], [1, 0]) and ax.annotate("a", (0.5, 0.5)),
    "grid": lambda ax: ax.grid(True),
    "margins": lambda ax: ax.plot([0, 1]) and ax.margins(0.4),
    "no axis": lambda ax: ax.set_axis_off(),
    "no x axis": lambda ax: ax.xaxis.set_visible(False),
    "no spine": lambda ax: ax.spines["left"].set_visible(False),
    "turned ticks": lambda ax: ax.tick_params(labelrotation=45, length=0),
    "turned labels": lambda ax: ax.set_xticks([0, 1], ["p", "q"], rotation=45, color="red"),
    "inverted": lambda ax: ax.invert_yaxis(),
    "colour bar": lambda ax: ax.figure.colorbar(ax.imshow(np.eye(2))),
    "twin": lambda ax: ax.twinx().plot([3, 4]),
    "inset": lambda ax: ax.inset_axes((0.5, 0.5, 0.3, 0.3)).plot([0, 1]),
}


def plain_matplotlib(drawing, position):
    figure = Figure((3, 2), dpi=100, layout="none")
    drawing(figure.add_axes(position))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_drawing_leaves_no_trace_on_the_next_and_repeats_itself(name):
    canvas = Canvas([["a"]], (3, 2))
    canvas.draw(DRAWINGS["line"])
    canvas.draw(DRAWINGS[name])
    first = canvas.pixels.copy()
    canvas.draw(DRAWINGS[name])
    assert np.array_equal(canvas.pixels, first)
    canvas.draw(DRAWINGS["line"])
    expected = plain_matplotlib(DRAWINGS["line"], canvas.axes[0].get_position().bounds)
    assert np.array_equal(canvas.pixels, expected)


def test_new_limits_bring_new_ticks():
    canvas = Canvas([["a"]], (3, 2))
    for name in ("line", "other limits", "logarithmic", "image", "bars", "labelled"):
        canvas.draw(DRAWINGS[name])
        position = canvas.axes[0].get_position(original=True).bounds
        assert np.array_equal(canvas.pixels, plain_matplotlib(DRAWINGS[name], position)), name


@pytest.mark.parametrize(
    "options",
    [{}, {"title": "t", "ncols": 2}, {"mode": "expand", "ncols": 2}, {"markerfirst": False}],
)
def test_a_legend_looks_as_matplotlib_draws_it(options):
    def drawing(ax):
        ax.plot(np.eye(3), label=["a", "two\nlines", "$x^2$"])
        ax.legend(loc="upper left", **options).set_in_layout(False)

    canvas = Canvas([["a"]], (3, 2))
    canvas.draw(drawing)
    expected = plain_matplotlib(drawing, canvas.axes[0].get_position().bounds)
    assert np.array_equal(canvas.pixels, expected)


def test_the_png_holds_the_pixels():
    canvas = Canvas([["a"]], (3.01, 2))
    canvas.draw(DRAWINGS["scatter"])
    assert np.array_equal(Image.open(io.BytesIO(canvas.png())), canvas.pixels)


def test_every_kind_of_control_reaches_the_function():
    calls = []

    @explore(k=(1, 9, 2), x=(0.0, 1.0), C=log(0.01, 100), kind=["a", "b"], on=False, step=play(4))
    def many(left, right, k=3, x=0.5, C=1.0, kind="b", on=True, step=0):
        calls.append((k, x, C, kind, on, step))

    many.set(k=9, C=100, on=False, step=3)
    many._controls["kind"].widget.value = "a"
    assert calls == [
        (3, 0.5, 1, "b", True, 0),
        (9, 0.5, 100, "b", False, 3),
        (9, 0.5, 100, "a", False, 3),
    ]


def test_an_error_shows_beside_the_controls_as_text_and_then_clears():
    @explore(k=(0, 2))
    def fragile(ax, k=0):
        if k == 2:
            raise ValueError("<b>too far</b>")
        ax.plot([0, k])

    start = fragile.png
    fragile.set(k=2)
    assert "ValueError: &lt;b&gt;too far" in fragile._note.value
    fragile.set(k=0)
    assert (fragile.problem, fragile._note.layout.display, fragile.png) == ("", "none", start)


def test_an_error_in_the_first_drawing_is_reported_too(capsys):
    @explore(k=(0, 2))
    def broken(ax, k=0):
        ax.plot([1 / k])

    assert "ZeroDivisionError" in capsys.readouterr().err and broken.png
    broken.set(k=1)
    assert broken.problem == ""


@pytest.mark.parametrize(
    ("controls", "cause"),
    [
        ({"j": (0, 3)}, "no parameter called j"),
        ({"k": (3, 0)}, "Cannot make a control"),
        ({"k": 5}, "Cannot make a control"),
        ({"k": (2, 5)}, "does not offer the value 1"),
        ({"k": [2, 3]}, "does not offer the value 1"),
        ({"k": (0, 3), "layout": "ab"}, "a letter for each"),
    ],
)
def test_a_misdescribed_control_is_refused(controls, cause):
    with pytest.raises(ValueError, match=cause):
        explore(**controls)(lambda ax, k=1: None)
