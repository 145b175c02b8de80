import ast
import re
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from importlinter.cli import lint_imports

ROOT = Path(__file__).parents[1]
METHODS = ("selection", "reduction", "clustering", "learners")
PLUMBING = {
    "base", "compose", "datasets", "exceptions", "impute", "model_selection", "pipeline",
    "preprocessing", "utils",
}  # fmt: skip


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def borrowed_methods(source):
    # SelectorMixin is a base class, which happens to live among the selectors.
    names = [name.split(".") for name in imported(source) if not name.endswith(".SelectorMixin")]
    return [
        ".".join(name)
        for name in names
        if name[:2] == ["scipy", "cluster"]
        or (name[0] == "sklearn" and not PLUMBING & {*name[1:2]})
    ]


def test_imports_run_one_way(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert lint_imports(no_cache=True) == 0


def test_no_method_is_borrowed():
    assert borrowed_methods("from sklearn import svm\nimport scipy.cluster.vq") == [
        "sklearn.svm",
        "scipy.cluster.vq",
    ]
    for path in ROOT.glob("patlab/**/*.py"):
        assert borrowed_methods(path.read_text(encoding="utf-8")) == [], path


@pytest.mark.parametrize("package", METHODS)
def test_every_estimator_is_held_to_the_contract(package):
    module = import_module(f"patlab.{package}")
    texts = [path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py")]
    tested = "".join(text for text in texts if "keeps_contract(" in text)
    estimators = [name for name in module.__all__ if hasattr(getattr(module, name), "fit")]
    assert estimators and [name for name in estimators if name not in tested] == []


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "patlab", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "verify" in result.stdout and "click" in result.stderr
    assert not re.search("numpy|matplotlib|sklearn|jupyter|nbformat", result.stderr)


def test_both_routes_install_the_same_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = [*project["project"]["dependencies"], *project["dependency-groups"]["dev"]]
    wanted += sum(project["project"].get("optional-dependencies", {}).values(), [])
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_bytes())["dependencies"]
    spelt_as_on_pypi = {name.replace("-base", "").replace("_", "-") for name in conda + pip["pip"]}
    python = f"python{project['project']['requires-python']}"
    assert spelt_as_on_pypi == {w for w in wanted if "patlab" not in w} | {python, "pip", "-e ."}
