import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm
from sklearn import discriminant_analysis, naive_bayes, neighbors
from sklearn.preprocessing import scale

from patlab import datasets, learners

CONSISTENT = {
    "tilted": ["LDA", "QDA", "Parzen", "√m neighbours"],
    "nested": ["naive Bayes", "QDA", "Parzen", "√m neighbours"],
}


@pytest.mark.parametrize("problem", CONSISTENT)
def test_the_closed_form_is_the_error_of_the_bayes_rule(lecture, problem):
    X, y = lecture.make_problem(problem, 400_000, np.random.default_rng(0))
    error = np.mean(np.sign(lecture.best_f[problem](X)) != y)
    assert error == pytest.approx(lecture.bayes_error[problem], abs=0.002)


@pytest.mark.parametrize("problem", CONSISTENT)
def test_errors_approach_the_bayes_error_unless_an_assumption_is_false(lecture, problem):
    floor = lecture.bayes_error[problem]
    again = lecture.mean_errors(problem, 2000, 2, np.random.default_rng(1))
    for name, curve, other in zip(lecture.methods(1), lecture.curves[problem].T, again):
        if name in CONSISTENT[problem]:
            assert curve[0] > floor + 0.04, name
            assert [curve[-1], other] == pytest.approx([floor] * 2, abs=0.015), name
        else:
            assert min(curve[-1], other) > floor + 0.04, name
    assert lecture.curves[problem][-1, -1] < 2 * floor  # one neighbour
    assert list(lecture.methods(1))[lecture.curves[problem][0].argmin()] == CONSISTENT[problem][0]


def test_the_steps_to_the_two_bayes_errors(lecture):
    assert [round(error, 3) for error in lecture.bayes_error.values()] == [0.159, 0.162]
    assert lecture.curves["tilted"][-1, 2] == pytest.approx(norm.sf(0.6), abs=0.015)
    outside = np.exp(-lecture.r_squared / np.array([2, 18]))
    assert round(lecture.r_squared, 2) == 4.94 and outside.round(3).tolist() == [0.084, 0.76]


def test_the_linear_discriminant_mislabels_three_irises(lecture):
    assert lecture.iris_rows[1][:2] == ("LDA", 3)
    assert all(same for *_, same in lecture.iris_rows)


def test_the_gaussian_classifiers_in_the_page_agree_with_their_peers(lecture):
    X, y = datasets.load_wine()  # its classes have unequal sizes
    ours = {
        name: softmax(lecture.discriminants(X, gaussians), axis=1)
        for name, gaussians in lecture.three_models(X, y).items()
    }
    linear = discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    assert np.allclose(ours["LDA"], linear.predict_proba(X))
    naive = naive_bayes.GaussianNB(var_smoothing=0).fit(X, y)
    assert np.allclose(ours["naive Bayes"], naive.predict_proba(X))
    logs = [
        multivariate_normal.logpdf(X, part.mean(axis=0), np.cov(part.T, bias=True))
        + np.log(len(part))
        for part in (X[y == c] for c in np.unique(y))
    ]
    assert np.allclose(ours["QDA"], softmax(np.transpose(logs), axis=1))


def test_the_three_classifiers_agree_on_most_flowers(lecture):
    sepals, models = lecture.iris.X[:, :2], lecture.sepal_models.values()
    answers = [lecture.discriminants(sepals, gaussians).argmax(axis=1) for gaussians in models]
    assert np.mean(np.ptp(answers, axis=0) == 0) > 0.85


def test_the_other_loops_in_the_page_agree_with_their_peers(lecture):
    peer = neighbors.KernelDensity(bandwidth=0.3).fit(lecture.X)
    ours = lecture.parzen_density(lecture.X_test[:50], lecture.X, 0.3)
    assert np.allclose(ours, np.exp(peer.score_samples(lecture.X_test[:50])))
    assert np.allclose(lecture.parzen_posterior, lecture.package_posterior[:, 1])
    peer = naive_bayes.BernoulliNB().fit(lecture.ink, lecture.digit)
    assert np.allclose(lecture.scores, peer.predict_joint_log_proba(lecture.ink_test))
    assert lecture.neighbour_density(np.array([1]), lecture.few, 2) == pytest.approx(1 / 3)


def test_the_prior_and_then_the_loss_change_the_answer(lecture):
    assert lecture.likelihoods.round(3).tolist() == [0.027, 0.034]
    assert (1000 * lecture.priors).round().tolist() == [689, 311]
    assert lecture.posteriors.round(2).tolist() == [0.64, 0.36]
    assert (lecture.loss @ lecture.posteriors).argmin() == 1
    for curves, crossing in [(lecture.posterior_curves, 44.5), (lecture.risk_curves, 43.3)]:
        assert lecture.mm[np.ptp(curves, axis=1).argmin()] == pytest.approx(crossing)


def test_the_cases_by_hand(lecture):
    assert lecture.candidates[lecture.products.argmax()] == pytest.approx(40)
    ((_, mean, variance),) = lecture.fit_gaussians(lecture.three[:, None], np.zeros(3))
    assert (mean.item(), variance.item()) == pytest.approx(norm.fit(lecture.three) ** np.r_[1, 2])
    assert round(variance.item(), 1) == 8.7
    assert lecture.parzen_density([[1]], lecture.few[:, None], 1).round(3) == 0.215
    assert round(np.ptp(lecture.bill_means) / lecture.spread, 1) == 3.5
    scale_factor = lecture.spread**2 / np.ptp(lecture.bill_means)
    ratio = 4 * lecture.priors[1] / lecture.priors[0]
    assert (scale_factor, ratio) == pytest.approx((0.82, 1.8), abs=0.006)
    assert round(lecture.bill_means.mean() - scale_factor * np.log(ratio), 1) == 43.3


def test_priors_and_costs_move_the_boundary(lecture):
    def cheapest(prior, miss_cost):
        left, right = Figure().subplots(1, 2)
        lecture.boundary.function(left, right, prior, miss_cost)
        curve, point = (line.get_xydata() for line in right.lines)
        assert point[0, 1] <= curve[:, 1].min()
        return point[0]

    low, high = lecture.bill_means
    assert round(cheapest(0.01, 1)[0], 1) == 47.6 and cheapest(0.01, 0.1)[0] > high
    assert cheapest(0.2, 4)[0] == pytest.approx((low + high) / 2)
    worst = cheapest(0.5, 1)[1]
    assert worst == pytest.approx(norm.sf((high - low) / lecture.spread / 2))
    assert round(worst, 2) == 0.04 and worst > max(cheapest(0.45, 1)[1], cheapest(0.55, 1)[1])


def test_copied_features_raise_confidence_and_not_accuracy(lecture):
    _, accuracy, confidence = np.transpose(lecture.copy_rows)
    assert np.ptp(accuracy) < 0.01 and 0.85 < accuracy[0] < 0.9
    assert accuracy[0] + 0.05 < confidence[0] < confidence[1] < confidence[2]


def test_three_components_beat_one_and_fifteen(lecture):
    one, three, fifteen = lecture.mixture_errors
    assert three < fifteen < one
    wins = 0
    for seed in range(1, 7):
        X, y = datasets.make_moons(3150, noise=0.22, random_state=seed)
        X = scale(X)
        one, three, fifteen = (
            learners.GaussianMixtureClassifier(J, reg_covar=0.002, random_state=0)
            .fit(X[:150], y[:150])
            .score(X[150:], y[150:])
            for J in (1, 3, 15)
        )
        assert three > one
        wins += three > fifteen
    assert wins >= 4


def test_the_best_window_is_neither_the_narrowest_nor_the_widest(lecture):
    errors = lecture.test_errors
    assert lecture.train_errors[0] == 0
    assert min(errors) < errors[0] < errors[-1]
    narrow, wide = (lecture.by_width[end].predict(lecture.X_test) for end in (0, -1))
    for decisions, peer in [
        (narrow, neighbors.KNeighborsClassifier(1)),
        (wide, neighbors.NearestCentroid()),
    ]:
        assert np.mean(decisions == peer.fit(lecture.X, lecture.y).predict(lecture.X_test)) > 0.98


def test_the_claims_on_real_data(lecture):
    digits = {name: errors[-1] for name, errors in lecture.real_errors.items()}
    for name in ("QDA", "naive Bayes"):
        assert digits[name] < 0.7 * digits[f"{name}, not regularised"]
    assert digits["QDA"] < digits["LDA"] < digits["naive Bayes"]
    assert all(digits[name] < digits["LDA"] for name in ("mixture of 2", "Parzen", "5 neighbours"))
    small = np.array(list(lecture.real_errors.values()))[:, :2]
    assert (small[0] < small.min(axis=0) + 0.01).all()


def test_smoothing_is_the_only_difference_from_scikit_learn(lecture):
    assert lecture.gaps[0] < 1e-6 and lecture.gaps[0.03] > 0.5
    assert learners.GaussianNB().var_smoothing == 0.03
    assert learners.QuadraticDiscriminantAnalysis().reg_param == 0.03


def test_the_sheets_answers_on_paper(sheet):
    p = sheet.variables["posteriors"](np.log([[0.1, 0.5, 0.25]]), np.array([0.5, 0.3, 0.2]))
    assert np.allclose(p, [[0.2, 0.6, 0.2]])
    loss = np.vstack([1 - np.eye(3), np.full(3, 0.3)])
    assert sheet.variables["cheapest_action"](p, loss) == [3]

    X, y = np.c_[[1, 3, 3, 3, 7, 7]], np.array([0, 0, 1, 1, 1, 1])
    queries = np.c_[[3, -1, 1, -4]]
    qda, lda = (sheet.variables["gaussian_posteriors"](X, y, queries, gamma) for gamma in (0, 1))
    assert np.allclose(qda[:2], 0.5) and qda[2:].argmax(axis=1).tolist() == [0, 1]
    joint = norm.pdf(queries, [2, 5], np.sqrt(3)) * [1, 2]
    assert np.allclose(lda, joint / joint.sum(axis=1, keepdims=True))
    assert lda[0].round(3).tolist() == [0.452, 0.548]


@pytest.mark.parametrize("seed", range(8))
def test_the_sheets_best_classifier_lies_between_qda_and_lda(sheet, seed):
    training, test = sheet.variables["wine_errors"](seed)
    assert training.max() < 0.005
    assert test[0] > 2 * test[1:].max() and test.min() < test[-1]


@pytest.mark.parametrize("seed", range(8))
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed):
    fees, trial = sheet.variables["fees"], sheet.variables["trial"]
    for decide in ("cheapest_action", "clerk_rule"):
        referred, wrong = trial(sheet.variables[decide], seed)
        assert (wrong[fees < 1e-3] > 5 * fees[fees < 1e-3]).all()
        assert wrong[0] < wrong[-1] / 2 and referred[0] < 0.5


ASSEMBLING = ["gaussian_posteriors", "read_or_refer"]
