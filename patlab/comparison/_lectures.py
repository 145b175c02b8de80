"""Where the course explains each part of the report."""

import os
from pathlib import Path
from urllib.parse import quote

from patlab._core.files import shipped_course

SECTIONS = {
    "difference": ("14_fit_and_robustness", "Is one classifier really better?"),
    "optimism": ("14_fit_and_robustness", "The best score of a search is optimistic"),
    "cross-validation": ("14_fit_and_robustness", "Estimating the error"),
    "costs": ("14_fit_and_robustness", "Time and memory"),
    "balanced error": ("15_roc_evaluation", "When the error rate misleads"),
    "confusion": ("15_roc_evaluation", "Two ways to be wrong"),
    "ROC": ("15_roc_evaluation", "The ROC curve"),
    "lift": ("15_roc_evaluation", "The lift curve and the Gini coefficient"),
    "PCA": ("03_linear_reduction", "Principal component analysis"),
    "information": ("01_feature_selection", "Mutual information"),
    "leakage": ("16_challenge", "Optional: your own file"),
}


def references(report: Path) -> dict[str, tuple[str, str]]:
    """Each topic's lecture and section in words, and a link: to a copy that is near, if any.

    The report may be anywhere inside a copy of the course, or beside one named patlab-course.
    """
    here = report.resolve().parent
    near = [
        up / copy / "notebooks" for up in [here, *here.parents] for copy in ("patlab-course", "")
    ]
    near[2:2] = sorted(here.glob("*/notebooks"))  # a copy beside the report, by any other name
    found = {}
    for topic, (lecture, heading) in SECTIONS.items():
        name, address = f"{lecture}.ipynb", ""
        if files := [file for folder in near if os.access(file := folder / name, os.R_OK)]:
            address = quote(Path(os.path.relpath(files[0], here)).as_posix())
        elif (installed := shipped_course() / "notebooks" / name).exists():
            address = installed.as_uri()
        link = address and f"{address}#{quote(heading.replace(' ', '-'), safe=':?')}"
        found[topic] = f"lecture {int(lecture[:2])}, “{heading}”", link
    return found
