import numpy as np
import pytest

from patlab import selection


def spelt(lecture, result):
    return [lecture.spell(subset) for subset, _ in result.history]


def test_the_best_subsets_are_not_nested(lecture):
    assert spelt(lecture, lecture.everything)[:4] == ["A", "GH", "AGH", "BCGH"]
    assert lecture.blood((0, 1, 2)) == pytest.approx(lecture.blood((1, 2)))
    assert lecture.blood((6, 7)) ** 2 == pytest.approx(0.09 + (-0.2 - 0.294) ** 2 / (1 - 0.98**2))


def test_forward_search_misses_a_pair_that_only_works_together(lecture):
    assert not set("GH") & set(spelt(lecture, lecture.forward)[5])
    assert spelt(lecture, lecture.backward)[-2:] == ["GH", "G"]
    assert lecture.backward.best_by_size[2].score > lecture.forward.best_by_size[5].score


def test_floating_search_escapes_nesting(lecture):
    routes = lecture.routes
    assert spelt(lecture, routes["forward"]) == ["A", "AB", "ABC", "ABCD"]
    assert spelt(lecture, routes["floating"]) == ["A", "AB", "ABC", "BC", "BCD", "BCDE"]
    timetabled = spelt(lecture, routes["plus 2, take away 1"])
    assert (timetabled[-1], len(timetabled)) == ("BCDE", 12)
    assert routes["forward"].score < routes["floating"].score < routes["backward"].score
    assert [round(lecture.blood(s), 2) for s in [(0, 1), (1, 2)]] == [1.85, 2.13]


def test_on_noise_selecting_before_looks_good_and_selecting_inside_gives_chance(lecture):
    fresh = np.random.default_rng(1).normal(size=(10, 50, 1000))
    again = [lecture.before_and_inside(lecture.best_ten, X, lecture.coins) for X in fresh]
    for accuracies in (*lecture.on_noise.values(), again):
        before, inside = np.transpose(accuracies)
        assert before.min() > 0.55 and before.mean() > 0.68
        assert inside.mean() == pytest.approx(0.5, abs=0.08)


def test_standardising_changes_no_decision_of_the_linear_discriminant(lecture):
    raw, y = lecture.load_breast_cancer()
    a, b = (lecture.learner.fit(X[::2], y[::2]).predict(X[1::2]) for X in (raw, lecture.X))
    assert np.array_equal(a, b)


def test_the_random_searches(lecture):
    def mean(runs):
        return np.mean([run.score for run in runs])

    assert mean(lecture.annealed[0.1]) > mean(lecture.annealed[10]) + 0.05
    assert mean(lecture.bred[0.1]) > mean(lecture.bred[1])
    for run in lecture.annealed[0]:
        assert np.all(np.diff([value for _, value in run.history]) >= 0)
    typical = [np.median([run.score for run in lecture.bred[rate]]) for rate in (0, 0.1)]
    assert typical[0] == pytest.approx(typical[1], abs=0.02)
    assert all(run.history[20] == run.history[-1] for run in lecture.bred[0])
    scores = [run.score for runs in lecture.contest.values() for run in runs]
    assert min(scores) < lecture.greedy.score < max(scores) < 1.025 * min(scores)
    for name in ("floating", "plus 2, take away 1"):
        assert lecture.contest[name][0].subset == lecture.greedy.subset


def test_recursive_elimination_drops_the_best_single_test_and_keeps_the_pair(lecture):
    assert np.isnan(lecture.squared_weights[1, 0]) and lecture.rfe.support_[6:].all()
    for seed in range(1, 6):
        rng = np.random.default_rng(seed)
        X = rng.multivariate_normal(np.zeros(8), lecture.covariance, 400)
        X += np.outer(lecture.y_blood, lecture.gaps / 2)
        ranking = selection.RFE(lecture.learner, 2).fit(X, lecture.y_blood).ranking_
        assert ranking[0] >= 5 and ranking[6:].tolist() == [1, 1]


def test_false_discoveries_grow_with_features_and_fall_with_patterns(lecture):
    found = lecture.false_discoveries
    assert (round(found[50][1]), round(found[50][-1])) == (1, 4)
    assert np.all(np.diff(found[50]) > 0) and found[200][-1] < 0.1


def test_the_wrapper_is_least_stable_and_the_filter_most(lecture):
    steady, wrapped, embedded = lecture.reruns.values()
    assert steady.agreement > 0.8 > embedded.agreement > 0.4 > wrapped.agreement
    assert np.count_nonzero(wrapped.frequencies) > 15


def test_every_search_is_optimistic_on_these_splits_and_on_others(lecture):
    *searched, (_, seen, everything) = lecture.trials.values()
    assert seen == pytest.approx(everything, abs=0.005)
    assert all(round(tested - seen, 2) in (0.02, 0.03) for _, seen, tested in searched)
    assert all(tested > everything - 1.5 / 285 for *_, tested in searched)
    others = [lecture.trial(selection.forward_search, lecture.halves(s)) for s in range(8, 18)]
    size, seen, tested = np.mean(others, axis=0)
    assert size < 7 and tested > seen + 0.01


def test_scikit_learn_chooses_the_same_features(lecture):
    assert all(ours == theirs for _, ours, theirs in lecture.practice_rows)
    assert {"0", "3", "20", "23"} < set(lecture.practice_rows[1][1].split(", "))
    weights = lecture.rivals["RFE"][0].estimator_.coef_[0]
    assert weights[0] * weights[1] < 0 and weights[3] * weights[4] < 0


def test_the_experiment_supports_the_model_answer(sheet):
    honest, leaky = sheet.variables["honest"], sheet.variables["leaky"]
    assert honest[-1] < honest[0] - 0.05 and leaky[-1] > leaky[0] + 0.1


MISTAKES = {
    "backward_cost": [
        ("1 + sum", "sum", "full set is scored too"),
        ("range(k + 1,", "range(k,", "one step too many"),
        ("sum(range(k + 1, n + 1))", "n * (n - k)", "subset shrinks"),
    ],
    "starting_temperature": [
        ("changes[changes < 0]", "-abs(changes)", "all the moves"),
        ("changes < 0", "changes <= 0", "zero is not a fall"),
        ("/ np.log", "* np.log", "logarithm divides"),
        ("log(chance)", "log(1 - chance)", "refused with this chance"),
    ],
    "swap_search": [
        ("subset = best", "return sorted(best)", "after one exchange"),
        ("np.ix_(list(subset), list(subset))", "list(subset), list(subset)", "repeat each other"),
        ("worth[np.ix_", "np.triu(worth)[np.ix_", "repeat each other"),
        (
            "max((subset ^ {i, j} for i in subset for j in outsiders), key=score)",
            "next((s for i in subset for j in outsiders"
            " if score(s := subset ^ {i, j}) > score(subset)), subset)",
            "not the first that helps",
        ),
    ],
    "mean_jaccard": [
        ("np.triu_indices(len(supports), 1)", "np.indices((3, 3)).reshape(2, -1)", "with itself"),
        ("(a | b).sum(axis=1)", "a.shape[1]", "divides by n"),
        ("len(supports), 1)", "len(supports))", "with itself"),
        ("(a | b).sum(axis=1)", "(a.sum(1) + b.sum(1))", "shared features twice"),
        (
            "def mean_jaccard(s):\n"
            "    both, sizes = s @ s.T, s.sum(axis=1)\n"
            "    return (both / (sizes[:, None] + sizes - both))[np.triu_indices(3, 1)].mean()",
            "convert to int",
        ),
        ("sum(axis=1)", "sum()", "ratio of totals"),
        ("def mean_jaccard(s): return np.mean([s[i] == s[i - 1] for i in range(3)])", "left out"),
    ],
    "widest_gaps": [
        ("np.abs(gaps)", "gaps", "size of the gap"),
        ("[-k:]", "[:k]", "narrowest"),
        (".mean(", ".sum(", "not their sums"),
    ],
    "honest_accuracy": [
        ("widest_gaps(X[others], y[others], k)", "widest_gaps(X, y, k)", "must have no say"),
        ("!= i", ">= 0", "found itself"),
        ("y[others][distances", "y[distances", "left out of y"),
        ("X[:, widest_gaps(X[others], y[others], k)]", "X", "all the features"),
    ],
}

OTHER_METHODS = {
    "backward_cost": "def backward_cost(n, k): return 1 + (n - k) * (n + k + 1) / 2",
    "starting_temperature": (
        "def starting_temperature(c, p): return np.minimum(c, 0).sum() / sum(c < 0) / np.log(p)"
    ),
    "swap_search": """
def swap_search(worth, start):
    z = np.isin(np.arange(len(worth)), start)
    pull, own = 2 * worth @ z, np.diag(worth)
    gain = (own - pull)[:, None] + (own + pull) - 2 * worth
    gain = np.where(np.outer(z, ~z), gain, 0)
    i, j = np.unravel_index(gain.argmax(), gain.shape)
    return swap_search(worth, [*set(start) ^ {i, j}]) if gain[i, j] > 0 else tuple(start)
""",
    "mean_jaccard": (
        "from scipy.spatial.distance import pdist\n"
        "def mean_jaccard(s): return 1 - pdist(s, 'jaccard').mean()"
    ),
    "widest_gaps": (
        "def widest_gaps(X, y, k): return list(np.argsort(-((y - y.mean()) @ X) ** 2)[:k])"
    ),
    "honest_accuracy": """
from patlab.learners import KNeighborsClassifier
def honest_accuracy(X, y, k):
    total = 0
    for out in np.eye(len(y), dtype=bool):
        Z = X[:, widest_gaps(X[~out], y[~out], k)]
        total += KNeighborsClassifier(1).fit(Z[~out], y[~out]).predict(Z[out])[0] == y[out][0]
    return total / len(y)
""",
}

ASSEMBLING = ["honest_accuracy"]
