import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from patlab.comparison import compare
from patlab.datasets import load_wine
from patlab.learners import LinearDiscriminantAnalysis
from patlab.selection import WrapperSelector

pytestmark = pytest.mark.system


def test_a_cluster_gives_the_same_results():
    X, y = load_wine()

    def work(n_jobs):
        table = compare(X, y, cv=2, n_jobs=n_jobs).table[["error", "balanced_error", "auc", "note"]]
        selector = WrapperSelector(LinearDiscriminantAnalysis(), 3, n_jobs=n_jobs).fit(X, y)
        return table, selector.get_support().tolist()

    table, subset = work(1)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            remote_table, remote_subset = work(-1)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        loaded = client.run(lambda: "patlab.selection" in __import__("sys").modules)
    assert all(done.values()) and all(loaded.values())
    pd.testing.assert_frame_equal(remote_table, table)
    assert remote_subset == subset
