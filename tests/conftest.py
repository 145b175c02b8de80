import os
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("agg")


def pytest_configure():
    # Not at the top: this file is read before ../conftest.py can see that the dev group is missing.
    from hypothesis import settings

    settings.register_profile(
        "quick", max_examples=25, derandomize=True, deadline=None, database=None
    )
    settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of real data sets that are too large, or not ours, to ship."""
    if not os.environ.get("PATLAB_DATA"):
        pytest.skip("PATLAB_DATA does not name a folder of public data")
    return Path(os.environ["PATLAB_DATA"]).resolve()
