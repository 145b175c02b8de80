import json

import pytest

from patlab._tools.authoring import audit
from patlab._tools.authoring.mutants import mutants
from tests.tools.sheets import patlab, save, solution

IMPORTS = "import numpy as np\nfrom patlab.course import Case, Hidden, check\n"


def test_the_usual_mistakes_are_made_and_only_on_the_given_lines():
    source = "a = 1 + 2\nb = X.T.sum(axis=0)[:k] > abs(c)"
    found = {mutant for _, mutant in mutants(source, [2])}
    assert all(mutant.startswith("a = 1 + 2\n") for mutant in found) and source not in found
    assert {mutant.partition("b = ")[2] for mutant in found} >= {
        "X.sum(axis=0)[:k] > abs(c)",
        "X.T.mean(axis=0)[:k] > abs(c)",
        "X.T.sum(axis=1)[:k] > abs(c)",
        "X.T.sum()[:k] > abs(c)",
        "X.T.sum(axis=0)[:k + 1] > abs(c)",
        "X.T.sum(axis=0)[:k] >= abs(c)",
        "X.T.sum(axis=0)[:k] > c",
    }


@pytest.mark.parametrize(
    ("mistakes", "options", "faults"),
    [
        ("(5, 'A'), (6, 'B')", "", 0),
        ("(5, 'A'), (5, 'A')", "", 0),
        ("(5, 'A'), (5.0, 'B')", "", 1),
        ("(5, 'A'), (5.01, 'B')", "tolerance=0.01", 1),
        ("(5, 'A'), (-5, 'B')", "up_to=abs", 1),
        ("(lambda r: r > 4.5, 'A'), (5, 'B')", "", 1),
        ("(4, 'A')", "", 1),
    ],
)
def test_mistakes_that_a_case_cannot_tell_apart(mistakes, options, faults):
    visible = f"{IMPORTS}check('f', Case({{'x': 2}}, expect=4, mistakes=[{mistakes}]), {options})"
    assert len(list(audit.ambiguities({}, visible))) == faults


def test_a_mutant_is_refused_missed_or_the_same_and_one_that_hangs_is_left_out():
    answer = (
        "def f(x):\n    n = 0\n    while n < 1:\n        n += 1\n    return x * 2 * 1 if n else 0"
    )
    visible = f"{IMPORTS}check('f', Case({{'x': 2}}, expect=4))"
    whole = f"{visible[:-1]}, Hidden(lambda rng: {{'x': 3}}, expect=lambda x: 6, hint=''))"
    namespace = {}
    found = dict(audit.try_mutants(namespace, answer, visible, whole))
    assert found["line 5: 2 → 3"] == audit.REFUSED
    assert found["a constant result"] == audit.MISSED
    assert found["line 5: x * 2 * 1 → x * 2"] == audit.SAME
    assert "line 4: n += 1 → n -= 1" not in found and namespace == {}


def test_a_mutant_that_earns_only_partial_credit_is_wrong():
    found = dict(audit.try_mutants({}, "x = 2", "x > 0", "3.0 if x == 2 else 1.5", points=3))
    assert found == {"line 1: 2 → 3": audit.MISSED, "line 1: 2 → 1": audit.MISSED}


def test_verify_reports_survivors_and_ambiguous_hints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sheet = solution()
    sheet.cells[2].source = sheet.cells[2].source.replace('added.")', 'added."), (7, "Plus 2.")')
    save(sheet, tmp_path / "solutions/times.ipynb")
    patlab("build")
    result = patlab("verify", "--mutate")
    assert result.exit_code == 1
    assert "double: case 1 gives one value for 'You added.' and for 'Plus 2.'" in result.output
    assert "triple: only a hidden test refuses a constant result" in result.output
    assert "under 95%" in result.output


def test_build_keeps_worked_solutions_current_but_never_starts_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sheet, path = solution(), tmp_path / "worked/times.json"
    why = "    # Why it works: twice\n    # is double.\n    ### END"
    sheet.cells[1].source = sheet.cells[1].source.replace("    ### END", why)
    save(sheet, tmp_path / "solutions/times.ipynb")
    path.parent.mkdir()
    patlab("build")
    assert not path.exists()
    path.touch()
    patlab("build")
    worked = json.loads(path.read_bytes())
    assert worked.keys() == {"double", "triple", "why"}
    assert worked["double"].endswith("    return 2 * x\n````\n\nWhy it works: twice is double.")
    assert "Why it works" not in (tmp_path / "exercises/times.ipynb").read_text(encoding="utf-8")
