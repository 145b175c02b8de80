"""What is known about one submitted file once it has been graded."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from patlab._tools.marking import NOT_ATTEMPTED, Mark

GRADED = "graded"


@dataclass
class Essay:
    """A written answer. Its `points` are None until the instructor has marked it."""

    question: str
    max_points: float
    text: str
    points: float | None = None
    comment: str = ""


@dataclass
class Paper:
    """One row of the gradebook. A file that could not be graded has no points, and not zero."""

    file: str
    status: str
    note: str = ""
    sheet: str = ""
    student: str = ""
    marks: list[Mark] = field(default_factory=list)
    essays: list[Essay] = field(default_factory=list)
    digest: str = ""  # of the file and the solution that it was graded with

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        marks = [Mark(**mark) for mark in stored["marks"]]
        essays = [Essay(e["question"], e["max_points"], e["text"]) for e in stored["essays"]]
        return replace(cls(**stored), marks=marks, essays=essays)

    @property
    def sheet_was_run(self) -> bool:
        return self.status in (GRADED, NOT_ATTEMPTED)

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks)

    @property
    def max_points(self) -> float:
        return sum(mark.max_points for mark in self.marks)

    @property
    def written_points(self) -> float | None:
        """None while any written answer is unmarked."""
        marked = [essay.points for essay in self.essays if essay.points is not None]
        return sum(marked) if len(marked) == len(self.essays) else None

    @property
    def max_written_points(self) -> float:
        return sum(essay.max_points for essay in self.essays)

    @property
    def total(self) -> float | None:
        return None if self.written_points is None else self.points + self.written_points

    @property
    def max_total(self) -> float:
        return self.max_points + self.max_written_points
