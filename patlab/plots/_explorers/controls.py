"""From the short descriptions that `explore` takes to widgets."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import ipywidgets as widgets
import numpy as np

from patlab._core.validation import check_integer, check_real

GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "eta": "η", "theta": "θ",
    "lam": "λ", "mu": "μ", "nu": "ν", "rho": "ρ", "sigma": "σ",
}  # fmt: skip


@dataclass(frozen=True)
class _Log:
    low: float
    high: float


@dataclass(frozen=True)
class _Play:
    steps: int
    interval: int


def log(low: float, high: float) -> _Log:
    """For `explore`: a slider from low to high on which equal moves multiply by equal factors."""
    check_real("low", low, strict=True)
    check_real("high", high, low, strict=True)
    return _Log(low, high)


def play(steps: int, interval: int = 250) -> _Play:
    """For `explore`: a play button and a slider over 0, ..., steps - 1, `interval` ms apart."""
    check_integer("steps", steps, low=2)
    check_integer("interval", interval)
    return _Play(int(steps), interval)


class Control:
    """One parameter of a drawing function, and the widget that sets it.

    Attributes
    ----------
    widget : the widget that holds the value
    view : what is displayed; for a play button, the button and its slider
    probes : the values that `patlab verify` tries: both ends and the middle, or every choice
    """

    def __init__(self, name: str, spec: Any, default: Any, on_release: bool) -> None:
        self.name = name
        self.label = " ".join(GREEK.get(word, word) for word in name.split("_"))
        self.widget, self.probes = _widget(name, spec, default)
        self._is_log = isinstance(spec, _Log)
        self.widget.description = self.label
        self.widget.style.description_width = "initial"
        self.widget.layout = {"width": "auto", "margin": "2px 24px 2px 0"}
        if self.widget.has_trait("continuous_update"):
            self.widget.continuous_update = not on_release
            self.widget.layout.width = f"{290 + 6 * len(self.label)}px"
        self.set(self.probes[0] if default is None else default)
        self.view = self.widget
        if isinstance(spec, _Play):
            button = widgets.Play(
                self.widget.value, min=0, max=spec.steps - 1, interval=spec.interval
            )
            widgets.jslink((button, "value"), (self.widget, "value"))
            self.view = widgets.HBox([button, self.widget])

    def set(self, value: Any) -> None:
        """Move the widget. A value that it does not offer is refused, not clipped."""
        if self._is_log or hasattr(self.widget, "step"):
            offered = isinstance(value, Real) and self.probes[0] <= value <= self.probes[-1]
        else:
            offered = value in self.probes
        if not offered:
            raise ValueError(f"The control {self.name} does not offer the value {value!r}.")
        if self._is_log and value not in (notches := [notch for _, notch in self.widget.options]):
            self.widget.options = _labelled([*notches, value])
        self.widget.value = value


def _widget(name: str, spec: Any, default: Any) -> tuple[Any, list[Any]]:
    if isinstance(spec, bool):
        return widgets.Checkbox(indent=False), [spec, not spec]
    if isinstance(spec, _Play):
        spec = (0, spec.steps - 1)
    if isinstance(spec, _Log):
        values = _log_notches(spec.low, spec.high)
        probes = [values[0], values[len(values) // 2], values[-1]]
        return widgets.SelectionSlider(options=_labelled(values)), probes
    if isinstance(spec, list | range) and len(spec) > 1:
        if all(isinstance(choice, Real) for choice in spec):
            return widgets.SelectionSlider(options=list(spec)), list(spec)
        return widgets.Dropdown(options=list(spec)), list(spec)
    if isinstance(spec, tuple) and len(spec) in (2, 3) and all(isinstance(x, Real) for x in spec):
        is_fraction = isinstance(default, Real) and default % 1 != 0
        whole = all(isinstance(x, Integral) for x in spec) and not is_fraction
        low, high, step = (*spec, 1 if whole else (spec[1] - spec[0]) / 100)[:3]
        if 0 < step <= high - low:
            notches = int((high - low) / step + 1e-9)
            probes = [low, low + notches // 2 * step, low + notches * step if whole else high]
            if whole:
                return widgets.IntSlider(low, low, high, step), probes
            places = max(
                0, math.ceil(-math.log10(step) - 1e-9), len(f"{step:.2g}".partition(".")[2])
            )
            options = {"min": low, "max": high, "step": step, "readout_format": f".{places}f"}
            return widgets.FloatSlider(**options), probes
    raise ValueError(
        f"Cannot make a control from {name}={spec!r}. Give (low, high), (low, high, step), "
        "log(low, high), play(steps), a list of choices, or True or False."
    )


def _log_notches(low: float, high: float) -> list[float]:
    """About 60 round numbers, so that the slider can show exactly what the function is given."""
    digits = max(2, 2 - math.floor(math.log10(math.log(high / low))))
    rounded = {float(f"{x:.{digits}g}") for x in np.geomspace(low, high, 61)}
    return sorted({float(low), float(high), *(x for x in rounded if low < x < high)})


def _labelled(values: list[float]) -> list[tuple[str, float]]:
    return [(f"{value:.12g}", float(value)) for value in sorted(values)]
