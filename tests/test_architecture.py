import ast
import pkgutil
import re
import subprocess
import sys
import tomllib
from collections import Counter
from importlib import import_module
from pathlib import Path
from pprint import pformat

import pytest
import yaml
from importlinter.cli import lint_imports

from patlab._tools.ledger import visible_files

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "patlab"
METHODS = ("selection", "reduction", "clustering", "learners")
PLUMBING = {
    "base", "compose", "datasets", "exceptions", "impute", "model_selection", "pipeline",
    "preprocessing", "utils",
}  # fmt: skip


def imported(source, module=""):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = ".".join([*module.split(".")[: -node.level], *filter(None, [node.module])])
            yield from (f"{parent}.{alias.name}" for alias in node.names)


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


def held_to_the_contract(path):
    """The estimators that a file's tests give to `keeps_contract`, without running the tests.

    A call counts if it stands directly in a test's body. Its first argument is evaluated, with
    the module's variables and each of the test's parameters.
    """
    for test in ast.parse(path.read_bytes()).body:
        if not (isinstance(test, ast.FunctionDef) and test.name.startswith("test_")):
            continue
        for call in (line.value for line in test.body if isinstance(line, ast.Expr)):
            if ast.unparse(call).startswith("keeps_contract("):
                module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
                for case in cases(getattr(module, test.name)):
                    yield eval(ast.unparse(call.args[0]), vars(module) | case)


def cases(test):
    """Each set of parameters that a test runs with. A test that may be skipped has none."""
    found = [{}]
    for mark in getattr(test, "pytestmark", []):
        if mark.name in ("skip", "skipif", "xfail"):
            return []
        if mark.name == "parametrize":
            names, rows = mark.args
            names = re.findall(r"\w+", names) if isinstance(names, str) else names
            rows = [[row] for row in rows] if len(names) == 1 else rows
            found = [case | dict(zip(names, row)) for case in found for row in rows]
    return found


def test_every_estimator_is_held_to_the_contract():
    modules = [import_module(f"patlab.{package}") for package in METHODS]
    exported = [getattr(module, name) for module in modules for name in module.__all__]
    estimators = {value for value in exported if hasattr(value, "fit")}
    files = ROOT.glob("tests/**/test_*.py")
    held = {type(estimator) for path in files for estimator in held_to_the_contract(path)}
    assert estimators and estimators - held == set()


def test_no_folder_is_crowded():
    sizes = Counter(path.parent for path in visible_files(PACKAGE).values())
    assert 0 < sizes[PACKAGE] <= 6
    assert {folder: size for folder, size in sizes.items() if size > 16} == {}


def foreign_private_names(source, module):
    """What a module names of other subpackages' private files, in imports and in strings."""
    nodes = ast.walk(ast.parse(source))
    strings = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    text = " ".join([*imported(source, module), *strings])
    own = module.split(".")[1]
    # _material is no code: it is where a wheel carries the notebooks.
    allowed = {own, "_core", "_material", {"cli": "_tools", "__init__": "_moved"}.get(own)}
    return [
        name
        for name, part in re.findall(r"\b(patlab[./](\w+)(?:[./]\w+)*)", text)
        if part not in allowed and re.search(r"[./]_(?!_)", name)
    ]


@pytest.mark.parametrize(
    ("module", "source", "found"),
    [
        ("patlab.plots._tree", "from patlab.learners._trees import cart", 1),
        ("patlab.plots._tree", "from patlab.learners import _trees", 1),
        ("patlab.plots._tree", "from ..learners._trees import cart", 1),
        ("patlab.plots._tree", "load(f'patlab.learners._trees.{name}')", 1),
        ("patlab.plots._tree", "import patlab._tools.kernel", 1),
        ("patlab.plots._tree", "import patlab._core.arrays, patlab.plots._style", 0),
        ("patlab.cli", "import patlab._tools.kernel; from patlab import __version__", 0),
    ],
)
def test_private_names_are_found_however_they_are_spelt(module, source, found):
    assert len(foreign_private_names(source, module)) == found


def test_no_subpackage_names_the_private_files_of_another():
    found = {}
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "_moved.py"}:  # the table for old pickles
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        if names := foreign_private_names(path.read_bytes(), module):
            found[module] = names
    assert not found, pformat(found)


def test_a_students_imports_and_checks_load_no_tool():
    public = [m.name for m in pkgutil.iter_modules([PACKAGE], "patlab.") if "._" not in m.name]
    public.remove("patlab.cli")
    script = f"""
import sys, {", ".join(public)}
from patlab.course import Case, check
def double(x): return 2 * x
check("double", Case({{"x": 5}}, expect=10))
print(*sys.modules)
"""
    command = [sys.executable, "-X", "utf8", "-c", script]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "double: passed" in output and "patlab.learners" in output
    assert re.findall(r"patlab\._tools\S*", output) == []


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
    python = f"python{project['project']['requires-python'].removeprefix('>')}"
    assert spelt_as_on_pypi == {w for w in wanted if "patlab" not in w} | {python, "pip", "-e ."}
