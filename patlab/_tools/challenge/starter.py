"""The notebook that states the rules and writes a first entry."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from patlab._tools.notebooks import serialise

RULES = """\
# The challenge

Learn from `train.csv`, and predict the class of every row of `test.csv`. Entries are ranked by the
balanced error rate (BER): the error rate within each class, averaged over the classes.

Some of the test rows give the leaderboard during the term. The others give the final result, so
tuning your entry to the leaderboard will not help you. Some columns may be probes: features that
have nothing to do with the class. The final leaderboard says how many of them you used.

Hand in one CSV or xlsx file with a row for each test row. `example_entry.csv` is the simplest.

| Column | Needed | Holds |
|:--|:--|:--|
| `id` | yes | the `id` from `test.csv` |
| `predicted` | yes | the class, spelt as in `train.csv` |
| `score_CLASS`, for each class | no | a number that is higher where that class is more likely. \
With two classes, one column `score` for the second of the `classes` below is enough |
| `features` | no | the columns that you used: one in each cell, or joined by `;` |
| `predicted_error` | no | in the first row, the BER that you expect, such as `0.25` |

Run this notebook as it is to write a first entry. Then improve it."""

IMPORTS = """\
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from patlab.evaluation import balanced_error_rate
from patlab.learners import LogisticRegression"""

READING = """\
target, classes = {target!r}, {classes!r}
train = pd.read_csv("train.csv", converters={{target: str}})
test = pd.read_csv("test.csv", index_col="id")
y = train[target].to_numpy(str)
train.head()"""

STEPS = {
    """\
## Choose the features and the classifier

This baseline uses every column, and a linear classifier. Each category becomes a column of zeros
and ones.""": """\
features = list(test.columns)
both = pd.get_dummies(pd.concat([train[features], test[features]])).to_numpy(float)
X, X_test = both[: len(train)], both[len(train) :]

classifier = LogisticRegression(class_weight="balanced")
model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), classifier)""",
    """\
## Predict your error

Cross-validation estimates it. The estimate is too low if you chose the features on these same rows
outside the pipeline, or kept the best of many trials.""": """\
predicted_error = balanced_error_rate(y, cross_val_predict(model, X, y, cv=5))
print(f"Cross-validated BER: {predicted_error:.3f}")""",
    """\
## Write the entry

Hand in `entry.csv`. If your classifier has no `predict_proba`, leave out the scores.""": """\
model.fit(X, y)
entry = pd.DataFrame({"predicted": model.predict(X_test)}, index=test.index)
for name, scores in zip(model.classes_, model.predict_proba(X_test).T):
    entry[f"score_{name}"] = scores
entry.loc[1, "features"] = ";".join(features)
entry.loc[1, "predicted_error"] = predicted_error
entry.to_csv("entry.csv")
entry.head()""",
}


def starter(classes: list[str], target: str) -> str:
    """The text of the notebook file."""
    reading = READING.format(target=target, classes=classes)
    cells = [new_markdown_cell(RULES), new_code_cell(IMPORTS), new_code_cell(reading)]
    for text, code in STEPS.items():
        cells += [new_markdown_cell(text), new_code_cell(code)]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return serialise(new_notebook(cells=cells, metadata={"kernelspec": kernel}))
