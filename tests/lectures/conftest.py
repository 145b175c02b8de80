"""tests/lectures/test_NN_topic.py tests the lecture and the sheet called NN_topic.

It gets them as the fixtures `lecture` and `sheet`, and it gains the tests of
harness/every_lecture.py, for which it must list in ASSEMBLING the questions that call earlier
answers. Right and wrong answers to the sheet are in answers/NN_topic.toml.
"""

from pathlib import Path

import pytest

pytest.register_assert_rewrite(
    "tests.lectures.harness.every_lecture", "tests.lectures.harness.sheet"
)

from tests.lectures.harness import every_lecture  # noqa: E402
from tests.lectures.harness.execution import Run  # noqa: E402
from tests.lectures.harness.sheet import Sheet  # noqa: E402

ROOT = Path(__file__).parents[2]


class LectureTests(pytest.Module):
    def collect(self):
        has_sheet = self.path.stem != "test_primer"
        for name, test in vars(every_lecture).items():
            if name.startswith("test_") and (has_sheet or "sheet" not in name):
                assert not hasattr(self.obj, name), f"every_lecture.py has a {name} already"
                setattr(self.obj, name, test)
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return LectureTests.from_parent(parent, path=module_path)


@pytest.fixture(scope="module")
def notebook(request):
    """Gives the path of this topic's notebook in a folder of the course."""
    return lambda folder: ROOT / folder / f"{request.path.stem.removeprefix('test_')}.ipynb"


@pytest.fixture(scope="module")
def lecture_run(notebook, tmp_path_factory):
    return Run(notebook("notebooks"), tmp_path_factory.mktemp("lecture"))


@pytest.fixture(scope="module")
def lecture(lecture_run):
    """Copies of the lecture's variables and functions, as its last cell left them."""
    return lecture_run.variables()


@pytest.fixture(scope="module")
def sheet(notebook):
    return Sheet(notebook("solutions"))
