"""Models that users have pickled must load and answer as they did. models.py made the samples."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.released.models import answers, estimators

STORED = Path(__file__).parent / "format_1/models.pickle.gz"


@pytest.fixture(scope="module")
def stored():
    return pickle.loads(gzip.decompress(STORED.read_bytes()))


def test_every_model_answers_and_goes_on_learning_as_it_did(stored):
    assert len(stored["models"]) == 51
    for name, model in stored["models"].items():
        found = answers(model, stored["X"], stored["y"])
        for method, expected in stored["expected"][name].items():
            np.testing.assert_allclose(found[method], expected, 1e-6, 1e-8, err_msg=name)


def test_a_loaded_model_is_of_todays_class_and_is_stored_again_as_such(stored):
    today = {name: type(model) for name, model in estimators()}
    for name, model in pickle.loads(pickle.dumps(stored["models"])).items():
        assert type(stored["models"][name]) is type(model) is today[name.removeprefix("on-line ")]


def test_results_load_whole(stored):
    solution, descent, minimum, search, gap, comparison = stored["results"]
    assert solution.alpha.tolist() == [-1, 1] and solution.history[-1].violation == 0
    assert [step.weights[0] for step in descent.history] == [1, 0]
    assert [visit.x for visit in minimum.history] == [3, 2, 1, 0]
    assert (search.subset, search.best_by_size[1].score) == ((1, 2), 2)
    assert gap.ks.tolist() == [1, 2]
    assert comparison.table.index.tolist() == ["GaussianNB", "majority class"]
    assert "GaussianNB" in str(comparison)
