from pathlib import Path

import pytest

from tests.tools.sheets import patlab


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)
def test_every_control_works(path):
    result = patlab("verify", path)
    assert result.exit_code == 0, result.output
    assert " 0 explorers" not in result.output
