import matplotlib.pyplot as plt
import numpy as np
import pytest

from patlab.plots import explore, log, play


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


def test_a_fraction_as_default_makes_a_slider_of_real_numbers():
    explorer = explore(noise=(0, 1))(lambda ax, noise=0.5: None)
    assert explorer.values == {"noise": 0.5}
    explorer.set(noise=0.25)
    assert explorer.values == {"noise": 0.25}


@pytest.mark.parametrize(("low", "high"), [(0.01, 1000), (1e-8, 1), (0.15, 10), (1, 1.05)])
def test_a_logarithmic_slider_reads_as_a_title_would(low, high):
    widget = explore(C=log(low, high))(lambda ax, C: None)._controls["C"].widget
    labels, values = zip(*widget.options)
    assert labels == tuple(f"{value:g}" for value in values)
    assert tuple(map(float, labels)) == values
    assert (values[0], values[-1]) == (low, high) and len(values) > 45
    assert np.diff(np.log(values)).max() < np.log(high / low) / 30


def test_a_logarithmic_slider_takes_any_value_in_its_range():
    explorer = explore(C=log(0.01, 1000))(lambda ax, C=0.123: None)
    assert explorer.values == {"C": 0.123}
    explorer.set(C=np.pi)
    assert explorer.values == {"C": np.pi}
    with pytest.raises(ValueError, match="does not offer"):
        explorer.set(C=1001)


@pytest.mark.parametrize("n_open", [0, 1])
def test_pyplot_is_refused_and_harms_no_other_figure(n_open):
    plt.close("all")
    figures = [plt.figure() for _ in range(n_open)]
    assert "write ax.plot" in explore(k=(0, 1))(lambda ax, k: plt.plot([0, k])).problem
    assert explore(k=(0, 1))(lambda ax, k: plt.setp(ax.plot([0, k]), lw=3)).problem == ""
    assert len(plt.get_fignums()) == n_open and not any(figure.axes for figure in figures)
    plt.close("all")


def test_an_error_does_not_leave_the_picture_of_other_values():
    def drawing(ax, k=1):
        ax.plot([0, 1 / k])

    moved = explore(k=(0, 1))(drawing)
    moved.set(k=0)
    assert moved.png == explore(k=(0, 1))(lambda ax, k=0: drawing(ax, k)).png
