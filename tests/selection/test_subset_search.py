import math
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patlab.selection import (
    annealing_search,
    backward_search,
    exhaustive_search,
    floating_search,
    forward_search,
    genetic_search,
    plus_l_minus_r_search,
)

SEARCHES = {
    "exhaustive": exhaustive_search,
    "forward": forward_search,
    "backward": backward_search,
    "floating": floating_search,
    "plus 2 minus 1": plus_l_minus_r_search,
    "plus 4 minus 1": partial(plus_l_minus_r_search, plus=4),
    "plus 1 minus 3": partial(plus_l_minus_r_search, plus=1, minus=3),
    "annealing": partial(annealing_search, n_steps=300, cooling=0.98, random_state=0),
    "genetic": partial(genetic_search, n_generations=10, random_state=0),
}
every_search = pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)


def random_table(n, seed, levels=10**6):
    rng = np.random.default_rng(seed)
    return {s: rng.integers(levels) for k in range(1, n + 1) for s in combinations(range(n), k)}


@every_search
@given(n=st.integers(1, 6), size=st.integers(0, 6), seed=st.integers(0, 99))
def test_no_subset_is_scored_twice_and_the_result_is_the_best_scored(search, n, size, seed):
    table, asked, size = random_table(n, seed, levels=5), [], min(size, n) or None

    def score(subset):
        assert all(type(j) is int for j in subset)
        asked.append(subset)
        return table[subset]  # which holds only sorted tuples that are not empty

    result = search(score, n, size)
    assert len(asked) == len(set(asked)) == result.n_evaluations
    eligible = [s for s in asked if size in (None, len(s))]
    assert result.subset == max(eligible, key=lambda s: (table[s], -len(s)))
    assert result.score == table[result.subset]
    assert result.best_by_size.keys() == set(map(len, asked))
    for k, best in result.best_by_size.items():
        assert best.score == table[best.subset] == max(table[s] for s in asked if len(s) == k)
    assert result.history and all(table[subset] == value for subset, value in result.history)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("size", [None, 3])
def test_against_brute_force_on_a_table_with_no_structure(seed, size):
    table = random_table(5, seed)
    best = max((s for s in table if size in (None, len(s))), key=table.get)
    assert exhaustive_search(table.get, 5, size).subset == best
    assert annealing_search(table.get, 5, size, random_state=seed).subset == best
    assert genetic_search(table.get, 5, size, random_state=seed).subset == best


@every_search
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_all_find_the_optimum_of_an_additive_score_in_any_unit(search, unit):
    worth = unit * np.array([3, -1, 5, -4, 2, -2, 1, -6])
    assert search(lambda s: worth[list(s)].sum(), 8).subset == (0, 2, 4, 6)
    assert search(lambda s: worth[list(s)].sum(), 8, 2).subset == (0, 2)


@pytest.mark.parametrize("search", [annealing_search, genetic_search])
def test_the_random_searches_do_far_better_than_guessing(search):
    wanted = set(range(0, 30, 3))
    for size in (None, 10):
        assert search(lambda s: -len(wanted ^ set(s)), 30, size, random_state=0).score >= -2


@every_search
def test_a_constant_score_ends_and_minus_infinity_forbids(search):
    assert len(search(lambda subset: 1, 5, 4).subset) == 4
    assert len(search(lambda subset: -math.inf, 5, 4).subset) == 4
    assert search(lambda subset: -math.inf if 4 in subset else sum(subset), 5, 2).subset == (2, 3)


def test_floating_search_steps_back_on_reaching_the_wanted_size():
    table = {(0,): 5, (1,): 4, (2,): 3, (0, 1): 6, (0, 2): 5.5, (1, 2): 9}
    table |= {(0, 1, 2): 10, (1, 2, 3): 12, (0, 1, 2, 3): 13}
    result = floating_search(lambda subset: table.get(subset, 1), 4, 3)
    assert [s for s, _ in result.history] == [(0,), (0, 1), (0, 1, 2), (1, 2), (1, 2, 3)]
    assert result.subset == (1, 2, 3)


def test_patience_carries_a_search_over_a_dip():
    def score(subset):
        return [None, 1, 3, 2, 4, 0, 0][len(subset)]

    assert [len(forward_search(score, 6, patience=p).subset) for p in (1, 2)] == [2, 4]
    assert [len(backward_search(score, 6, patience=p).history) for p in (1, 2)] == [4, 5]


@pytest.mark.parametrize("seed", range(5))
def test_plus_l_minus_r_includes_forward_and_backward_search(seed):
    score = random_table(6, seed).get
    assert plus_l_minus_r_search(score, 6, 3, plus=1, minus=0) == forward_search(score, 6, 3)
    assert plus_l_minus_r_search(score, 6, plus=0, minus=1) == backward_search(score, 6)


@pytest.mark.parametrize(
    "n, size, count",
    [(30, 10, "30,045,015"), (np.int64(100), None, f"{2**100 - 1:,}"), (20_000, None, "4.0e.6020")],
)
def test_too_large_an_exhaustive_search_is_refused_with_its_count(n, size, count):
    with pytest.raises(ValueError, match=f"{count} subsets.*1,000,000"):
        exhaustive_search(pytest.fail, n, size)


@every_search
def test_bad_input_is_named(search):
    for arguments, cause in [
        ((len, 0), "n_features"),
        ((len, 3, 4), "size"),
        ((len, 3, 0), "size"),
        ((lambda subset: math.nan, 3), "NaN"),
    ]:
        with pytest.raises(ValueError, match=cause):
            search(*arguments)


@pytest.mark.parametrize(
    "search, name, value",
    [
        (forward_search, "patience", 0),
        (forward_search, "n_jobs", 0),
        (plus_l_minus_r_search, "plus", 1),
        (annealing_search, "temperature", -1),
        (genetic_search, "mutation_rate", 2),
        (genetic_search, "population_size", 1),
    ],
)
def test_impossible_options_are_named(search, name, value):
    with pytest.raises(ValueError, match=name):
        search(len, 4, **{name: value})


@every_search
def test_only_a_long_search_shows_progress(search, capsys, monkeypatch):
    monkeypatch.setattr("patlab.selection._scoreboard.QUIET_SECONDS", 3600)
    search(len, 4)
    monkeypatch.setattr("patlab.selection._scoreboard.QUIET_SECONDS", 0)
    search(len, 4, progress=False)
    assert capsys.readouterr() == ("", "")
    search(len, 4)
    assert "subsets" in capsys.readouterr().err
