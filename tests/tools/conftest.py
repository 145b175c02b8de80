import pytest

from tests.tools.sheets import save, solution


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An instructor's folder with one solved sheet, as the working directory."""
    monkeypatch.chdir(tmp_path)
    save(solution(), tmp_path / "solutions/times.ipynb")
    return tmp_path
