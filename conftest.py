"""Settings for every test process, and for the kernels that they start.

After a plain `pip install .` there is only pytest and nbval, so nothing else may be needed here.
"""

import os
import sys
from pathlib import Path

import pytest

# The tests run in parallel already, and small matrices gain nothing from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Many containers forbid bytecode, and then each worker and kernel compiles its imports again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

TESTS = Path(__file__).parent / "tests"
LECTURES, SYSTEM, TOOLS = TESTS / "lectures", TESTS / "system", TESTS / "tools"


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """Share the files among the cores, if xdist is there and more than one file is to be run."""
    if not config.pluginmanager.hasplugin("xdist") or hasattr(config, "workerinput"):
        return
    option, paths = config.option, {Path(argument.split("::")[0]) for argument in config.args}
    if option.numprocesses is None and (len(paths) > 1 or any(map(Path.is_dir, paths))):
        option.numprocesses, option.maxprocesses = "auto", option.maxprocesses or 4
    if option.dist == "no":
        option.dist = "loadscope"  # a notebook's cells, or a lecture's tests, share one run
    option.loadscopereorder = False  # keep the order that is made below


def pytest_ignore_collect(collection_path, config):
    """Spare other runs the system tests' imports, which take seconds."""
    if collection_path == SYSTEM and config.option.markexpr in ("not system", "quick"):
        return True


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the quick tests, and put the long files first so that the workers end together."""
    for item in items:
        if item.path.parent not in (LECTURES, SYSTEM) and item.path.suffix != ".ipynb":
            item.add_marker("quick")
    items.sort(key=lambda item: (item.path.parent != LECTURES, TOOLS not in item.path.parents))
