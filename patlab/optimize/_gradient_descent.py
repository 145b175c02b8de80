"""Gradient descent, w ← w - η ∂R/∂w: on all the patterns at once, or on a few at a time."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from patlab._core.history import recorder_for
from patlab._core.stochastic_descent import Adam, Plain, Step, stochastic_epoch
from patlab._core.types import Data, Objective, Seed, Vector
from patlab._core.validation import check_choice, check_integer, check_real, generator, warn_at_cap

DIVERGENCE = 1e12  # a risk that has grown by this factor will not come back


def batch_steps(objective: Objective, w: Vector, update: Plain) -> Iterator[Step]:
    """Batch descent: one update in each epoch, against the gradient of the whole risk."""
    for epoch in count():
        risk, gradient = objective(w)
        yield Step(epoch, w, float(risk), float(np.abs(gradient).max()))
        w = w - update(np.asarray(gradient))


def stochastic_steps(
    objective: Objective, w: Vector, update: Plain, m: int, batch_size: int, seed: Seed
) -> Iterator[Step]:
    """Stochastic descent: each epoch takes the m patterns in a new order, a few at a time."""
    rng = generator(seed)
    # An epoch with a learning rate of 0 measures the first risk, in as little memory as the rest.
    yield Step(0, w, stochastic_epoch(objective, w, Plain(0), np.arange(m), batch_size)[1])
    for epoch in count(1):
        w, risk = stochastic_epoch(objective, w, update, rng.permutation(m), batch_size)
        yield Step(epoch, w, risk)


@dataclass(frozen=True)
class Descent:
    """Where a descent ended and why. `history` has evenly spaced steps, `risks` every epoch's."""

    weights: Vector
    risk: float
    outcome: str
    n_iter: int
    history: list[Step] = field(repr=False)
    risks: list[float] = field(repr=False)


def descend(
    steps: Iterator[Step], max_iter: int, tol: float, patience: float, monitor: Callable | None
) -> Descent:
    """Record steps until the gradient vanishes, progress stops, the risk diverges, or the cap."""
    step = next(steps)
    if not np.isfinite(step.risk):
        raise ValueError(f"The risk at the starting weights is {step.risk}. Rescale the data.")
    recorder, risks, outcome = recorder_for(step.weights.size), [], ""
    ceiling, best, lowest, last_gain = DIVERGENCE * (1 + abs(step.risk)), step, np.inf, 0
    while not outcome:
        watched = step.risk if monitor is None else float(monitor(step.weights))
        recorder.add(step if monitor is None else step._replace(monitored=watched))
        risks.append(step.risk)
        if watched < lowest - tol:
            last_gain = step.epoch
        if watched < lowest:
            best, lowest = step, watched

        if step.steepness <= tol or step.epoch - last_gain >= patience:
            # A rising risk also stops improving, but that is divergence.
            risen = patience < np.inf and step.risk > 2 * abs(risks[0])
            outcome = "diverged" if risen else "converged"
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
        The learning rate η, or η as a function of the number of updates made so far.
    rule : {"plain", "adam"}
        Adam changes each weight by about η, whatever the size of its gradient.
    n_patterns, batch_size : int
        Give `n_patterns` for stochastic descent, with an update after every `batch_size`.
    max_iter : int
        The cap on epochs, which are passes through the patterns.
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
    check_choice("rule", rule, ["plain", "adam"])
    check_integer("batch_size", batch_size)
    check_integer("max_iter", max_iter)
    check_integer("patience", patience)
    if tol is not None:
        check_real("tol", tol)

    update = Adam(eta) if rule == "adam" else Plain(eta)
    if n_patterns is None:
        steps = batch_steps(objective, w, update)
    else:
        check_integer("n_patterns", n_patterns)
        steps = stochastic_steps(objective, w, update, n_patterns, batch_size, random_state)
    uses_patience = tol is not None and (n_patterns is not None or monitor is not None)
    min_improvement = -np.inf if tol is None else tol
    with np.errstate(over="ignore", invalid="ignore"):  # overflow is reported as divergence
        descent = descend(
            steps, max_iter, min_improvement, patience if uses_patience else np.inf, monitor
        )

    if warn and descent.outcome == "diverged":
        message = f"Gradient descent diverged after {descent.n_iter:,} epochs. Lower eta."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    if warn and descent.outcome == "capped" and tol is not None:
        warn_at_cap("Gradient descent", max_iter, "Raise max_iter, or change eta.")
    return descent
