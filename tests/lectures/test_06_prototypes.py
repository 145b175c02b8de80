import numpy as np
import pytest
from sklearn import mixture
from sklearn.model_selection import train_test_split

from patlab.clustering import FuzzyKMeans, GaussianMixture, KohonenMap
from patlab.learners import KNeighborsClassifier


def test_the_loops_in_the_page_agree_with_their_peers(lecture):
    assert np.allclose(lecture.our_centers, lecture.package_centers, atol=0.01)
    assert np.array_equal(lecture.predicted, lecture.packaged.predict(lecture.X_test))
    units = lecture.compete(lecture.apart, lecture.far_start, 0.05)
    assert np.allclose(units, lecture.streamed.cluster_centers_)
    peer = mixture.GaussianMixture(2, tol=1e-10, max_iter=1000, random_state=0)
    peer.fit(lecture.flippers[:, None])
    order = peer.means_.ravel().argsort()
    for ours, theirs in zip(lecture.mixture, [peer.weights_, peer.means_, peer.covariances_]):
        assert np.allclose(ours, theirs.ravel()[order], rtol=1e-3)
    assert lecture.verdicts[2, 2] == pytest.approx(lecture.reference_bic, abs=0.1)


def test_the_case_by_hand(lecture):
    assert lecture.r_by_hand[:, 0].round(3).tolist() == [0.982, 0.5, 0.018]
    assert lecture.m_step(lecture.three, lecture.r_by_hand)[1][0].round(3) == 0.715


def test_the_bound_touches_the_likelihood_from_below_and_the_m_step_finds_its_top(lecture):
    assert (np.diff(lecture.likelihoods) > -1e-9).all()
    for now, then in zip(lecture.visited, lecture.visited[1:]):
        r = lecture.e_step(lecture.flippers, *lecture.with_mean(now))
        bound = np.array([lecture.lower_bound(r, mu) for mu in lecture.candidates])
        likelihood = lecture.log_likelihood(lecture.flippers, *lecture.with_mean(now))
        assert (bound <= np.add(lecture.curve, 1e-9)).all()
        assert lecture.lower_bound(r, now) == pytest.approx(likelihood)
        assert lecture.candidates[bound.argmax()] == pytest.approx(then, abs=0.13)
    assert then == pytest.approx(lecture.candidates[np.argmax(lecture.curve)], abs=0.3)


def test_the_bic_finds_three_components_and_the_training_likelihood_does_not(lecture):
    training, held_out, bic = lecture.verdicts.T
    assert (np.diff(training) > 0).all() and bic.argmin() == 2
    assert held_out[3:].max() < held_out[2] + 0.01
    for seed in (2, 3):
        X = lecture.make_streaks(np.random.default_rng(seed))
        assert np.argmin([lecture.judge(k, X, X)[2] for k in (2, 3, 4)]) == 1


def test_fuzziness_near_one_approaches_a_solution_of_kmeans(lecture):
    _, moved, on_digits = np.transpose(lecture.fuzzy_rows)
    assert moved[0] < 0.005 and (np.diff(moved) > 0).all()
    assert round(on_digits[-1], 2) == 0.1


def test_the_likelihood_never_falls_unless_the_guard_is_large(lecture):
    assert [row[1:] for row in lecture.iris_rows[:2]] == [("no", 5), ("no", 5)]
    assert lecture.iris_rows[2][1] == "yes"
    for shape in ("full", "diag", "spherical"):
        for seed in range(6):
            assert (
                np.diff([step.log_likelihood for step in lecture.em_run(shape, seed)]) >= 0
            ).all()


def test_a_tenth_as_many_averaged_prototypes_cost_under_one_and_a_half_points(lecture):
    whole, averaged, actual, random = (row[2] for row in lecture.final_rows)
    condensed = lecture.percent_wrong(lecture.condensed).mean()
    assert round(lecture.final_rows[0][1] / len(lecture.fits["averaged", 12][0].prototypes_)) == 10
    assert 0 < averaged - whole < 1.5 and averaged < actual < random
    assert (round(averaged - whole), round(actual - whole)) == (1, 2)
    assert abs(condensed - actual) < 0.7


def test_it_holds_on_other_splits(lecture):
    accuracies = []
    for seed in range(5, 13):
        X, X_test, y, y_test = train_test_split(*lecture.digits, test_size=1 / 3, random_state=seed)
        models = [KNeighborsClassifier(1).fit(X, y)]
        models += [lecture.reduced(kind, 12, X, y) for kind in lecture.kinds]
        accuracies.append([model.score(X_test, y_test) for model in models])
    whole, averaged, actual, random = np.mean(accuracies, axis=0)
    assert averaged > whole - 0.015 and averaged > actual > random


def test_the_answers_about_em(lecture):
    def ending(shape, seed):
        return lecture.em_run(shape, seed)[-1].log_likelihood

    assert [seed for seed in range(6) if ending("full", seed) < -3.2] == [4]
    assert max(ending(shape, seed) for shape in ("diag", "spherical") for seed in range(6)) < -3.5
    gains = np.diff([step.log_likelihood for step in lecture.em_run("full", 0)])
    assert gains[20:].max() > 20 * gains[:20].min()
    start = lecture.em_run("full", 4)[0].means
    patient = GaussianMixture(3, means_init=start, tol=1e-10, max_iter=5000).fit(lecture.streaks)
    assert patient.lower_bound_ < -3.5


def test_the_answers_about_units(lecture):
    assert np.sort(lecture.contests[False].wins_)[1] < 5
    assert np.bincount(lecture.contests[True].labels_).tolist() == [80, 80, 80]
    sheet, chain, winner_only, conscience = lecture.rules.values()
    assert np.linalg.norm(sheet.cluster_centers_, axis=1).min() < 0.45
    assert len(set(chain.labels_)) == len(set(conscience.labels_)) == 36
    assert np.sum(winner_only.wins_ == 0) > 18
    assert len({len(model.history_) for model in lecture.rules.values()}) == 1


def test_the_other_numbers_in_the_prose(lecture):
    leftmost = lecture.fuzzy[2].memberships([[-2, -1], [-12, -1], [-1e6, -1]])[:, 0]
    assert leftmost[0] > 0.95 > 0.5 > leftmost[1] > leftmost[2] == pytest.approx(1 / 3, abs=1e-3)

    def enough(kind):
        target = lecture.whole_errors.mean() + 1
        return min(size for size in lecture.sizes if lecture.errors[kind, size].mean() < target)

    assert enough("averaged") in (8, 12) and enough("actual") == 48
    assert min(lecture.kinds, key=lambda kind: lecture.errors[kind, 1].mean()) == "averaged"
    assert len(lecture.everything.prototypes_) == 1198
    apart, overlapping = (len(model.prototypes_) for model in lecture.condensers.values())
    assert apart < 15 and overlapping > 60


@pytest.mark.parametrize("seed", range(1, 4))
def test_the_claims_hold_for_other_seeds(lecture, seed):
    X = lecture.digits.X
    assert FuzzyKMeans(10, n_init=1, random_state=seed).fit(X).memberships(X).max() < 0.105
    chain = KohonenMap((1, 36), **lecture.common | {"random_state": seed}).fit(lecture.ring)
    assert len(set(chain.labels_)) >= 34


@pytest.mark.parametrize("seed", range(10))
def test_the_sheets_em_finds_the_kinds_of_coin(sheet, seed):
    weights, biases, likelihoods = sheet.variables["draw_and_fit"](seed)
    assert np.allclose(weights, sheet.variables["true_weights"], atol=0.08)
    assert np.allclose(biases, sheet.variables["true_biases"], atol=0.05)
    assert (np.diff(likelihoods) > -1e-8).all()
    heads, tosses = np.random.default_rng(seed).integers(1, 9, 20), np.full(20, 9)
    _, equal, _ = sheet.variables["coin_em"](heads, tosses, np.full(3, 1 / 3), np.full(3, 0.2), 5)
    assert np.ptp(equal) < 1e-9


def test_the_sheets_answers_on_paper(sheet):
    coin = [np.array(values) for values in ([2, 3], [2, 3], [0.8, 0.2], [0.5, 0.9])]
    two_heads, three_heads = sheet.variables["coin_shares"](*coin)
    assert two_heads.round(2).tolist() == [0.55, 0.45] and three_heads[1] > 0.5


@pytest.mark.parametrize(
    ("seed", "edit"), list(enumerate(["trusted", "agrees_with_neighbours"] * 2))
)
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, edit):
    whole, averaged, condensed = sheet.variables["trial"](sheet.variables[edit], seed).values()
    assert condensed[1] > whole[1] and condensed[1] > averaged[1] > averaged[3]
    assert condensed[0] > 4 * condensed[2] and condensed[3] < condensed[1] / 3


ASSEMBLING = ["coin_em"]
