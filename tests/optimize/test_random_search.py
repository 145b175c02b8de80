import numpy as np
import pytest

from patlab.optimize import genetic_algorithm, simulated_annealing

TARGET = np.array([1.0, -2.0, 0.5])


def bowl(w):
    return np.sum((w - TARGET) ** 2)


def jiggle(w, rng):
    return rng.normal(w, 0.1)


def blend(mother, father, rng):
    return mother + rng.uniform(-0.5, 1.5) * (father - mother)


def crowd(seed=0):
    return np.random.default_rng(seed).normal(size=(20, 3))


@pytest.mark.parametrize("seed", range(3))
def test_both_find_the_bottom_of_a_bowl(seed):
    for found in (
        simulated_annealing(bowl, np.zeros(3), jiggle, random_state=seed),
        genetic_algorithm(bowl, crowd(seed), blend, jiggle, random_state=seed),
    ):
        np.testing.assert_allclose(found.x, TARGET, atol=0.1)
        assert found.cost == bowl(found.x) <= min(visit.cost for visit in found.history)


def test_at_a_fixed_temperature_annealing_visits_states_by_boltzmanns_law():
    costs, proposed_from = np.array([0.0, 1.0, 3.0]), []

    def any_state(state, rng):
        proposed_from.append(state)
        return rng.integers(3)

    options = {"temperature": 2, "cooling": 1, "n_steps": 20_000, "random_state": 0}
    found = simulated_annealing(costs.item, 0, any_state, **options)
    law = np.exp(-costs / 2)
    np.testing.assert_allclose(np.bincount(proposed_from) / 20_000, law / law.sum(), atol=0.015)
    assert len(found.history) <= 500
    assert (found.history[0].step, found.history[-1].step) == (0, 20_000)


def test_heat_crosses_a_ridge_that_stops_a_cold_search():
    costs = {0: 1, 1: 2, 2: 0}

    def search(temperature):
        return simulated_annealing(
            lambda x: costs.get(x, np.inf),
            0,
            lambda x, rng: x + rng.choice([-1, 1]),
            temperature=temperature,
            random_state=0,
        )

    assert (search(0).x, search(1).x) == (0, 2)
    assert all(visit.x in costs for visit in search(1).history)


def test_the_best_member_survives_and_a_vectorized_cost_changes_nothing():
    population = crowd()
    single = genetic_algorithm(bowl, population, blend, jiggle, random_state=1)
    batch = genetic_algorithm(
        lambda ws: map(bowl, ws), population, blend, jiggle, vectorized=True, random_state=1
    )
    costs = [visit.cost for visit in single.history]
    assert costs == sorted(costs, reverse=True) == [visit.cost for visit in batch.history]
    assert len(costs) == 51 and np.array_equal(population, crowd())


@pytest.mark.parametrize("name, value", [("temperature", -1), ("cooling", 1.1), ("n_steps", 0)])
def test_impossible_schedules_are_refused(name, value):
    with pytest.raises(ValueError, match=name):
        simulated_annealing(bowl, np.zeros(3), jiggle, **{name: value})


def test_bad_costs_and_populations_are_refused():
    with pytest.raises(ValueError, match="NaN"):
        simulated_annealing(lambda w: np.nan, np.zeros(3), jiggle)
    with pytest.raises(ValueError, match="NaN"):
        genetic_algorithm(lambda w: np.nan, crowd(), blend, jiggle)
    with pytest.raises(ValueError, match="population"):
        genetic_algorithm(bowl, crowd()[:1], blend, jiggle)
    with pytest.raises(ValueError, match="1 values for 20"):
        genetic_algorithm(lambda ws: [0], crowd(), blend, jiggle, vectorized=True)
