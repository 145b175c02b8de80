"""Gradient descent, w ← w - η ∂R/∂w: on all the patterns at once, or on a few at a time."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from patlab._core.history import recorder_for
from patlab._core.types import Data, Seed, Vector
from patlab._core.validation import check_choice, check_integer, check_real, generator, warn_at_cap

Objective: TypeAlias = Callable[..., tuple[float, Vector]]  # (w) or (w, rows) -> R, ∂R/∂w
Outcome: TypeAlias = Literal["converged", "diverged", "capped"]

BLOW_UP = 1e12  # a risk that has grown by this factor is not coming back


class Step(NamedTuple):
    """The weights after so many epochs, and what is known of them."""

    epoch: int
    weights: Vector
    risk: float
    steepness: float = np.inf  # the largest entry of the gradient, which only batch descent sees
    monitored: float | None = None


@dataclass(frozen=True)
class Descent:
    """Where a descent ended and why. `history` has evenly spaced steps, `risks` every epoch's."""

    weights: Vector
    risk: float
    outcome: Outcome
    n_iter: int
    history: list[Step] = field(repr=False)
    risks: list[float] = field(repr=False)


class Plain:
    """The move is η times the gradient. η is a number, or a function of the moves made so far."""

    def __init__(self, eta: float | Callable[[int], float]) -> None:
        self.eta, self.moves = eta, 0

    def next_eta(self) -> float:
        self.moves += 1
        return self.eta(self.moves - 1) if callable(self.eta) else self.eta

    def __call__(self, gradient: Vector) -> Vector:
        return self.next_eta() * gradient


class Adam(Plain):
    """Kingma and Ba's move: each weight's recent mean gradient over its root mean square."""

    mean: Vector | float = 0.0
    square: Vector | float = 0.0

    def __call__(self, gradient: Vector) -> Vector:
        eta = self.next_eta()
        self.mean = 0.9 * self.mean + 0.1 * gradient
        self.square = 0.999 * self.square + 0.001 * gradient**2
        # Both averages began at 0, so at first they are too small by a known factor.
        eta *= (1 - 0.999**self.moves) ** 0.5 / (1 - 0.9**self.moves)
        return eta * self.mean / (np.sqrt(self.square) + 1e-8)


RULES = {"plain": Plain, "adam": Adam}


def batch_steps(objective: Objective, w: Vector, move: Plain) -> Iterator[Step]:
    """One move an epoch, against the gradient of the whole risk."""
    for epoch in count():
        risk, gradient = objective(w)
        yield Step(epoch, w, float(risk), float(np.abs(gradient).max()))
        w = w - move(np.asarray(gradient))


def stochastic_epoch(
    objective: Objective, w: Vector, move: Plain, order: Data, batch_size: int
) -> tuple[Vector, float]:
    """One move for each small batch of the rows in `order`. Also gives the mean risk met."""
    total = 0.0
    for first in range(0, len(order), batch_size):
        rows = order[first : first + batch_size]
        risk, gradient = objective(w, rows)
        w = w - move(np.asarray(gradient))
        total += risk * len(rows)
    return w, float(total / len(order))


def stochastic_steps(
    objective: Objective, w: Vector, move: Plain, m: int, batch_size: int, rng: np.random.Generator
) -> Iterator[Step]:
    """Epoch after epoch, each through the m patterns in a new order."""
    # An epoch that does not move measures the first risk, and needs no more memory than the rest.
    yield Step(0, w, stochastic_epoch(objective, w, Plain(0), np.arange(m), batch_size)[1])
    for epoch in count(1):
        w, risk = stochastic_epoch(objective, w, move, rng.permutation(m), batch_size)
        yield Step(epoch, w, risk)


def descend(
    steps: Iterator[Step],
    max_iter: int,
    tol: float,
    patience: float,
    monitor: Callable[[Vector], float] | None,
) -> Descent:
    """Record steps until they level out, bring no gain for a while, blow up, or reach the cap."""
    step = next(steps)
    if not np.isfinite(step.risk):
        raise ValueError(f"The risk at the starting weights is {step.risk}. Rescale the data.")
    recorder, risks = recorder_for(step.weights.size), []
    ceiling, best, lowest, last_gain = BLOW_UP * (1 + abs(step.risk)), step, np.inf, 0
    outcome: Outcome | None = None
    while outcome is None:
        watched = step.risk if monitor is None else float(monitor(step.weights))
        recorder.add(step if monitor is None else step._replace(monitored=watched))
        risks.append(step.risk)
        if watched < lowest - tol:
            last_gain = step.epoch
        if watched < lowest:
            best, lowest = step, watched

        if step.steepness <= tol or step.epoch - last_gain >= patience:
            outcome = "converged"
        elif step.epoch == max_iter:
            outcome = "capped"
        elif abs((new := next(steps)).risk) < ceiling and np.isfinite(new.weights).all():
            step = new
        else:
            outcome = "diverged"
    end = step if monitor is None else best
    return Descent(end.weights, end.risk, outcome, step.epoch, recorder.steps, risks)


def gradient_descent(
    objective: Objective,
    start: Data,
    eta: float | Callable[[int], float] = 0.1,
    *,
    rule: str = "plain",
    n_patterns: int | None = None,
    batch_size: int = 1,
    max_iter: int = 1000,
    tol: float | None = 1e-6,
    patience: int = 10,
    monitor: Callable[[Vector], float] | None = None,
    warn: bool = True,
    random_state: Seed = None,
) -> Descent:
    """Minimise a risk by stepping against its gradient: w ← w - η ∂R/∂w.

    Parameters
    ----------
    objective : function
        `objective(w)` gives the risk and its gradient. In stochastic descent it is called as
        `objective(w, rows)`, and gives their means over those patterns.
    start : array
        The first weights.
    eta : float, or function
        The step η, or η as a function of the number of moves made so far.
    rule : {"plain", "adam"}
        Adam gives each weight a step of about η, whatever the size of its gradient.
    n_patterns, batch_size : int
        Give `n_patterns` for stochastic descent, which moves after every `batch_size` of them.
    max_iter : int
        The cap on epochs. An epoch is one pass through the patterns: in batch descent, one move.
    tol : float or None
        Batch descent has converged when no entry of the gradient exceeds this, and stochastic
        descent when the risk has not fallen by this for `patience` epochs. None asks for exactly
        `max_iter` epochs, and so does not warn at the cap.
    patience : int
    monitor : function, optional
        For early stopping. `monitor(w)`, such as a risk on other patterns, is watched in place
        of the risk, and the weights at which it was lowest are returned.
    warn : bool
        Whether to give a ConvergenceWarning on divergence and at the cap.
    random_state : int, optional
        Seeds the order of the patterns.

    Returns
    -------
    Descent
        With `weights`, `risk`, `n_iter`, an `outcome` of "converged", "diverged" or "capped",
        the `risks` of every epoch from 0, and a `history` of up to 500 steps, each with `epoch`,
        `weights`, `risk` and `monitored`. Weights and risks are finite, even after divergence.
        A stochastic risk is the mean of those met during the epoch.

    Examples
    --------
    >>> def bowl(w):
    ...     return np.sum((w - 3) ** 2), 2 * (w - 3)
    >>> descent = gradient_descent(bowl, [0.0], eta=0.25)
    >>> descent.outcome, descent.weights.round(3)
    ('converged', array([3.]))
    >>> gradient_descent(bowl, [0.0], eta=1.1, warn=False).outcome
    'diverged'
    """
    w = np.array(start, dtype=float)
    if not w.size or not np.isfinite(w).all():
        raise ValueError("start must hold at least one weight, and no NaN or infinity.")
    check_real("eta", eta(0) if callable(eta) else eta, strict=True)
    check_choice("rule", rule, RULES)
    check_integer("batch_size", batch_size)
    check_integer("max_iter", max_iter)
    check_integer("patience", patience)
    if tol is not None:
        check_real("tol", tol)

    move = RULES[rule](eta)
    if n_patterns is None:
        steps = batch_steps(objective, w, move)
    else:
        check_integer("n_patterns", n_patterns)
        rng = generator(random_state)
        steps = stochastic_steps(objective, w, move, n_patterns, batch_size, rng)
    waits = tol is not None and (n_patterns is not None or monitor is not None)
    least_gain = -np.inf if tol is None else tol
    with np.errstate(over="ignore", invalid="ignore"):  # overflow is reported as divergence
        descent = descend(steps, max_iter, least_gain, patience if waits else np.inf, monitor)

    # Patience also runs out on a risk that is rising. Far above its start, that is no minimum.
    if waits and descent.outcome == "converged" and descent.risks[-1] > 2 * abs(descent.risks[0]):
        descent = replace(descent, outcome="diverged")

    if warn and descent.outcome == "diverged":
        message = f"Gradient descent diverged after {descent.n_iter:,} epochs. Lower eta."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    if warn and descent.outcome == "capped" and tol is not None:
        warn_at_cap("Gradient descent", max_iter, "Raise max_iter, or change eta.")
    return descent
