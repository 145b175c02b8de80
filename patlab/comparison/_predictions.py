"""The recommended classifier's answers for a new table, as a CSV file."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._core.types import Data
from patlab.comparison._trial import class_scores
from patlab.datasets import Dataset

# What a spreadsheet would run. A signed number, or a sign alone, is only a label.
FORMULA = re.compile(r"(?![+-]?[\d.,]*\Z)\s*[=+\-@]")


def check_unused(path: Path) -> None:
    """Refuse to write over any file: even earlier predictions may have been edited."""
    if path.exists():
        raise UserError(f"{path} exists. Choose another name for the predictions, or delete it.")
    if files := [parent for parent in path.parents if parent.is_file()]:
        raise UserError(f"{files[0]} is a file, so the predictions cannot go inside it.")


def write_predictions(path: Path, best: Pipeline, training: Dataset, new: Dataset) -> str:
    """Write a row for each new pattern, and say what the score is and how many are wrong."""
    X, model = best[:-1].transform(new), best[-1]
    predicted, classes = model.predict(X), model.classes_
    is_probability = hasattr(model, "predict_proba")
    scores: Data = model.predict_proba(X) if is_probability else class_scores(model, X)
    # With two classes, scores for one and the same class can make an ROC curve.
    scored = np.full(len(predicted), classes[1]) if len(classes) == 2 else predicted
    scores = scores[np.arange(len(scored)), np.searchsorted(classes, scored)]

    spellings = {str(label): text for label, text in (training.spellings or {}).items()}
    spelt = {label: spellings.get(str(label), str(label)) for label in classes}
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["row", "predicted", "score"])
    for row, (label, score) in enumerate(zip(predicted, scores), start=1):
        guard = "'" if FORMULA.match(spelt[label]) else ""
        writer.writerow([row, guard + spelt[label], f"{score:.6g}"])
    check_unused(path)
    text = file.getvalue()
    write_whole(path, text if text.isascii() else f"\ufeff{text}")  # Excel needs the mark for UTF-8

    of = f"class {spelt[classes[1]]}" if len(classes) == 2 else "the predicted class"
    if is_probability:
        summary = f"The score is the estimated probability of {of}."
    else:
        summary = f"The score is no probability, but a higher one is more evidence for {of}."
    if new.y is not None:
        is_text = new.y.dtype.kind == "U"
        wrong = new.y != (predicted.astype(str) if is_text else pd.to_numeric(predicted, "coerce"))
        summary += (
            f"\nBy the new file's own labels, {wrong.sum():,} are wrong ({wrong.mean():.1%})."
        )
    return summary
