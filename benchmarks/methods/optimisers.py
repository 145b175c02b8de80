"""Gradient descent, annealing and the genetic algorithm, on the same costs and budgets."""

import random
import signal

import numpy as np
from deap import algorithms, base, tools
from scipy.optimize import minimize
from simanneal import Annealer

from benchmarks.race import Race, both_values
from patlab import optimize


def descent(scale):
    """A logistic risk, until no entry of its gradient exceeds 1e-6."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200 * scale, 10))
    y = np.sign(X[:, 0] + rng.normal(size=len(X)))

    def risk(w):
        value, slope = optimize.logistic_loss(y, X @ w)
        return value.mean(), slope @ X / len(X)

    start, options = np.zeros(10), {"gtol": 1e-6, "ftol": 0}
    return (
        lambda: optimize.gradient_descent(risk, start, eta=4).risk,
        lambda: minimize(risk, start, jac=True, method="L-BFGS-B", options=options).fun,
    )


class TheirAnnealing(Annealer):
    """simanneal, given a cost and a move in the form that patlab takes them."""

    updates, copy_strategy = 0, "slice"

    def __init__(self, cost, start, neighbour, temperature, n_steps):
        handler = signal.getsignal(signal.SIGINT)
        super().__init__(start)
        signal.signal(signal.SIGINT, handler)  # or Ctrl-C would no longer stop the benchmark
        self.cost, self.neighbour, self.rng = cost, neighbour, np.random.default_rng(0)
        self.steps, self.Tmax, self.Tmin = n_steps, temperature, temperature * 0.995**n_steps
        random.seed(0)

    def move(self):
        self.state = self.neighbour(self.state, self.rng)

    def energy(self):
        return self.cost(self.state)


class Fitness(base.Fitness):
    weights = (-1.0,)


class Individual(list):
    def __init__(self, genes):
        super().__init__(genes)
        self.fitness = Fitness()


def their_evolution(cost, population, crossover, mutate, n_generations):
    """DEAP's simple algorithm, with patlab's operators: its best candidate, and the cost."""
    rng, toolbox, best = np.random.default_rng(0), base.Toolbox(), tools.HallOfFame(1)
    random.seed(0)
    toolbox.clone = Individual  # far quicker than its default, a deep copy
    toolbox.evaluate = lambda x: (cost(tuple(x)),)
    toolbox.mate = lambda a, b: [Individual(crossover(a, b, rng)) for _ in range(2)]
    toolbox.mutate = lambda x: [Individual(mutate(x, rng))]
    toolbox.register("select", tools.selTournament, tournsize=2)
    members = list(map(Individual, population))
    algorithms.eaSimple(members, toolbox, 1, 1, n_generations, halloffame=best, verbose=False)
    return best[0], best[0].fitness.values[0]


def bumpy(x):
    """Rastrigin's function: a bowl that is covered in local minima, the lowest of them 0."""
    x = np.asarray(x)
    return float(np.sum(x**2 + 1 - np.cos(2 * np.pi * x)))


def nudge(x, rng):
    return tuple(x + rng.normal(0, 0.3, len(x)))


def blend(mother, father, rng):
    return tuple(np.where(rng.random(len(mother)) < 0.5, mother, father))


def annealing(scale):
    job, steps = (bumpy, (3.0, -3.0), nudge), 1000 * scale
    return (
        lambda: optimize.simulated_annealing(*job, n_steps=steps, random_state=0).cost,
        lambda: TheirAnnealing(*job, 1.0, steps).anneal()[1],
    )


def evolution(scale):
    job = bumpy, np.random.default_rng(0).uniform(-4, 4, (30 * scale, 2)), blend, nudge
    return (
        lambda: optimize.genetic_algorithm(*job, n_generations=30, random_state=0).cost,
        lambda: their_evolution(*job, 30)[1],
    )


RACES = [
    Race("Gradient descent", "scipy's L-BFGS", descent, both_values),
    Race("Simulated annealing", "simanneal", annealing, both_values),
    Race("Genetic algorithm", "DEAP", evolution, both_values),
]
