"""What runs in a lecture's kernel after its last cell. execution.py reads the two files."""

import functools
import json
import os
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import cloudpickle
from IPython import get_ipython
from IPython.utils.capture import capture_output

from patlab._tools.authoring import probe


def hand_over():
    """Save the variables, and only then move the controls, which might change them."""
    shell, values, left_behind = get_ipython(), {}, {}
    names = shell.run_line_magic("who_ls", "")
    # What is pickled by its name in the lecture must fail here, and not when it is loaded.
    lecture, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    for name in names:
        try:
            save(shell.user_ns[name], os.devnull)
            values[name] = shell.user_ns[name]
        except Exception as error:
            left_behind[name] = f"it cannot leave the lecture's kernel ({error})"
    save((values, left_behind), "variables.pickle")
    sys.modules["__main__"] = lecture

    with capture_output() as output:
        probe.report()
    report = json.loads(output.stdout.splitlines()[-1])
    if output.stderr.strip():
        report["faults"].append(f"it warned: {output.stderr}")
    Path("controls.json").write_text(json.dumps(report), encoding="utf-8")


def save(value, path):
    with Path(path).open("wb") as file:
        Pickler(file).dump(value)


class Pickler(cloudpickle.Pickler):
    """Keeps an explorer's `function` without its widgets, and a function without its cache."""

    def __init__(self, file):
        super().__init__(file)
        self.explorers = {id(explorer) for explorer in probe.EXPLORERS.values()}

    def reducer_override(self, value):
        if id(value) in self.explorers:
            return SimpleNamespace, (), {"function": value.function}
        if hasattr(type(value), "cache_info") and value.__module__ == "__main__":
            return functools.cache, (value.__wrapped__,)
        return super().reducer_override(value)
