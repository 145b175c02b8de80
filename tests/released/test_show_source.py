"""Students' copies of the first lectures name functions that may since have been renamed."""

import pytest

from patlab import clustering, evaluation
from patlab.plots import show_source


@pytest.mark.parametrize(
    ("public", "name", "shown"),
    [
        (clustering.KMeans, "lloyd", "lloyd"),
        (clustering.AgglomerativeClustering, "chain_merges", "agglomerate"),
        (clustering.FuzzyKMeans, "share_out", "fuzzy_steps"),
        (evaluation.bootstrap_error, "blend", "point632_rules"),
    ],
)
def test_a_name_that_is_gone_shows_the_method_with_a_note(public, name, shown, capsys):
    show_source(public, name)
    text = capsys.readouterr().out
    assert f"def {shown}(" in text
    assert (f"has no `{name}`" in text) == (name != shown)
