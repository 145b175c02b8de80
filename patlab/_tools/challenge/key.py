"""What the organiser keeps, and the names of the files that everybody gets."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from patlab._core.errors import UserError

KEY, PUBLIC, FORMAT = "key.json", "public", 1
TRAIN, TEST, EXAMPLE, STARTER = "train.csv", "test.csv", "example_entry.csv", "starter.ipynb"
PARTS = ("train", "term", "final")


@dataclass(frozen=True)
class Key:
    """The answers. `labels`, `parts` and `groups` have an item for each test row, by id from 1."""

    seed: int
    classes: list[str]  # as train.csv spells them. Of two, the second is the positive one
    features: dict[str, str | None]  # each public name's true name, or None for a probe
    labels: list[int]  # positions in `classes`
    parts: list[str]
    groups: list[int]  # rows with one number are copies, or share a group such as the patient

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / KEY
        if not path.is_file():
            raise UserError(f"{folder} has no {KEY}. Name the folder that `challenge make` wrote.")
        try:
            stored = json.loads(path.read_bytes())
            if stored.pop("format") <= FORMAT:
                return cls(**stored)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise UserError(f"{path} is damaged. Restore it from your backup.") from None
        raise UserError(f"{path} was made by a newer patlab. Upgrade patlab to open it.")
