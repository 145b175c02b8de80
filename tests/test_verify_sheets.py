from pathlib import Path

import pytest

from tests.tools.sheets import patlab


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("solutions/*.ipynb")), ids=lambda path: path.stem
)
def test_the_solution_passes_and_the_blank_is_not_attempted(path):
    result = patlab("verify", path)
    assert result.exit_code == 0, result.output
