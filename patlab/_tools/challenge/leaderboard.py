"""Scoring a class's entries, as a page and as a CSV file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from patlab._core.errors import UserError
from patlab._core.html import templates_of
from patlab._core.types import Mask
from patlab._tools.challenge.entrants import Entrant, entrants
from patlab._tools.challenge.entries import Entry
from patlab._tools.challenge.key import Key
from patlab._tools.challenge.measures import Truth
from patlab._tools.grading.reports import publish
from patlab._tools.grading.spreadsheets import to_csv
from patlab._tools.ledger import Ledger

COLUMNS = (
    "rank", "entrant", "balanced_error", "low", "high", "tied_with_leader", "auc", "features",
    "probes", "predicted_error", "prediction_gap", "note", "platform_id", "late", "file",
)  # fmt: skip
Row = dict[str, Any]


def score(
    folder: Path, export: Path, *, final: bool = False, encoding: str | None = None
) -> Iterator[str]:
    """Write the term's leaderboard, or the final one, in the challenge's folder."""
    key, part = Key.read(folder), "final" if final else "term"
    out = folder / part
    if out.resolve().is_relative_to(export.resolve()):
        raise UserError(
            f"{export} holds the challenge itself. Keep the entries in their own folder."
        )
    used = np.array(key.parts) == part
    rows = _rows(entrants(export, key, encoding), key, used, final)
    ranked = [row for row in rows if row["rank"]]
    page = (
        templates_of("patlab._tools.challenge")
        .get_template("leaderboard.html")
        .render(
            title="Final leaderboard" if final else "Leaderboard",
            final=final,
            ranked=ranked,
            refused=rows[len(ranked) :],
            rows_used=used.sum(),
            rows=len(used),
            chance=1 - 1 / len(key.classes),
            features=len(key.features),
            probes=list(key.features.values()).count(None) if final else 0,
        )
    )
    files = {"leaderboard.html": page, "leaderboard.csv": "\ufeff" + to_csv(COLUMNS, rows)}
    yield from publish(Ledger(out), {n: text.encode(errors="replace") for n, text in files.items()})
    for row in rows:
        if row["note"]:
            line = f"{row['entrant']}{'' if row['rank'] else ' (not scored)'}: {row['note']}"
            yield line if line.isprintable() else repr(line)[1:-1]
    yield f"Scored {len(ranked)} of {len(rows)} entrants, on the {used.sum():,} {part} rows."
    yield f"The leaderboard is in {out / 'leaderboard.html'}, and in leaderboard.csv beside it."


def _rows(people: list[Entrant], key: Key, used: Mask, final: bool) -> list[Row]:
    """A row for each entrant, from the leader to those who could not be scored."""
    truth = Truth(np.array(key.labels)[used], np.array(key.groups)[used])
    people = sorted(people, key=lambda person: person.name)
    rows = [_about(person) for person in people]
    scored = [(row, person.entry) for row, person in zip(rows, people) if person.entry]
    for row, entry in scored:
        row |= _figures(entry, truth, used)
        if final and entry.features:  # During the term, this count would show which are probes.
            row["probes"] = sum(key.features[name] is None for name in entry.features)
    scored.sort(key=lambda pair: pair[0]["balanced_error"])
    errors = [row["balanced_error"] for row, _ in scored]
    for row, entry in scored:
        behind = truth.is_behind(entry.predicted[used], scored[0][1].predicted[used], len(scored))
        row["rank"] = errors.index(row["balanced_error"]) + 1
        row["tied_with_leader"] = "no" if behind else "yes"
    return sorted(rows, key=lambda row: row["rank"] or len(rows) + 1)


def _about(person: Entrant) -> Row:
    return dict.fromkeys(COLUMNS) | {
        "entrant": person.name,
        "note": " ".join(person.notes),
        "platform_id": person.sender.id,
        "late": "yes" if person.sender.late else "",
        "file": person.file,
    }


def _figures(entry: Entry, truth: Truth, used: Mask) -> Row:
    error = round(truth.error(entry.predicted[used]), 12)  # so that equal errors share a rank
    low, high = truth.interval(entry.predicted[used])
    row: Row = {"balanced_error": error, "low": low, "high": high}
    if entry.scores:
        row["auc"] = truth.auc({c: scores[used] for c, scores in entry.scores.items()})
    if entry.features:
        row["features"] = len(entry.features)
    if entry.predicted_error is not None:
        row["predicted_error"] = entry.predicted_error
        row["prediction_gap"] = error - entry.predicted_error
    return row
