import numpy as np
import pytest
from sklearn.base import clone

from patlab import learners
from patlab.datasets import make_blobs

NEGATIVE = {"class_weight": {0: -1}}


@pytest.mark.parametrize(
    ("model", "mistake"),
    [
        (learners.Perceptron(), NEGATIVE),
        (learners.KernelPerceptron(), NEGATIVE),
        (learners.LogisticRegression(), NEGATIVE),
        (learners.MLPClassifier(random_state=0), NEGATIVE),
        (learners.KernelHebb(), {"kernel": "rbf"}),
        (learners.HebbClassifier(), {"priors": [1]}),
        (learners.GaussianNB(), {"var_smoothing": -1}),
        (learners.BernoulliNB(), {"alpha": 0}),
    ],
)
def test_a_refused_first_batch_can_be_offered_again(model, mistake):
    X, y = make_blobs(60, random_state=0)
    retried = clone(model).set_params(**mistake)
    with pytest.raises(ValueError, match=next(iter(mistake))):
        retried.partial_fit(X, y, classes=[0, 1, 2])
    retried.set_params(**model.get_params()).partial_fit(X, y, classes=[0, 1, 2])
    expected = clone(model).partial_fit(X, y, classes=[0, 1, 2]).decision_function(X)
    np.testing.assert_allclose(retried.decision_function(X), expected, atol=1e-12)
