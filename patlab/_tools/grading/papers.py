"""What is known about one submitted file once it has been graded."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from patlab._tools.grading.students import Sender
from patlab._tools.marking import NOT_ATTEMPTED, Mark

GRADED = "graded"
BY_HAND = "marked by hand"  # the status of a paper that stands for a row of adjustments.csv
SET_ASIDE = "The instructor has set this file aside."


@dataclass(frozen=True)
class Adjustment:
    """The instructor's mark for a question or, with no question, points added to the total."""

    question: str
    points: float
    reason: str


@dataclass
class Essay:
    """A written answer. Its `points` are None until the instructor has marked it.

    The record keeps every field but `points` and `comment`, and holds all essays in memory.
    An answer has changed when its `text` or its `digest` has.
    """

    question: str
    max_points: float
    text: str
    points: float | None = None
    comment: str = ""
    beyond: str = ""  # what the page shows and `text` cannot, such as "a picture"
    digest: str = ""  # of the whole answer, pictures included
    # The names of fragments of HTML, which stay on disk.
    answer: str = ""
    doubtful: str = ""  # text in the question's cell that may be only an older wording
    wording: str = ""
    model: str = ""

    @property
    def is_answered(self) -> bool:
        return bool(self.text or self.answer)

    @property
    def cell(self) -> str:
        """The answer as a spreadsheet's cell can show it."""
        pointer = f"[See written.html for {self.beyond}.]\n" if self.beyond else ""
        return (pointer + self.text).strip()


@dataclass
class Paper:
    """One row of the gradebook. A file that could not be graded has no points, and not zero."""

    file: str
    status: str
    note: str = ""
    sheet: str = ""
    student: str = ""  # one label a person, the same all term and different for namesakes
    marks: list[Mark] = field(default_factory=list)
    essays: list[Essay] = field(default_factory=list)
    digest: str = ""  # of the file and the solution that it was graded with
    sender: Sender = Sender()
    content: str = ""  # a digest of the file alone
    key: str = ""  # tells this file from any other, even of the same name
    arrived: float = 0  # when it was first graded
    edition: str = ""  # a digest of the checks that it was graded with
    counts: bool = True  # of a student's files for one sheet, at most one does
    adjustments: list[Adjustment] = field(default_factory=list)
    titles: dict[str, str] = field(default_factory=dict)  # of the questions

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """A stored paper, without what the instructor's files decide on each run."""
        return replace(
            cls(**stored),
            marks=[Mark(**mark) for mark in stored["marks"]],
            essays=[Essay(**e | {"points": None, "comment": ""}) for e in stored["essays"]],
            sender=Sender(**stored.get("sender", {})),
            adjustments=[],
        )

    @property
    def sheet_was_run(self) -> bool:
        return self.status in (GRADED, NOT_ATTEMPTED, BY_HAND)

    @property
    def answers(self) -> list[Mark | Essay]:
        """The checked and the written, in the order of the sheet."""
        place = {question: n for n, question in enumerate(self.titles)}
        answers: list[Mark | Essay] = [*self.marks, *self.essays]
        return sorted(answers, key=lambda answer: place.get(answer.question, 0))

    def title(self, question: str) -> str:
        return self.titles.get(question, question)

    def override(self, question: str) -> Adjustment | None:
        return next((a for a in self.adjustments if a.question == question), None)

    def points_for(self, answer: Mark | Essay) -> float | None:
        """The points that stand for one question: the instructor's, if there are any."""
        return (self.override(answer.question) or answer).points

    @property
    def points(self) -> float:
        return sum(self.points_for(mark) or 0 for mark in self.marks)

    @property
    def max_points(self) -> float:
        return sum(mark.max_points for mark in self.marks)

    @property
    def written_points(self) -> float | None:
        """None while any written answer is unmarked."""
        marked = [points for points in map(self.points_for, self.essays) if points is not None]
        return sum(marked) if len(marked) == len(self.essays) else None

    @property
    def max_written_points(self) -> float:
        return sum(essay.max_points for essay in self.essays)

    @property
    def added_points(self) -> float:
        """Bonuses less penalties."""
        return sum(a.points for a in self.adjustments if not a.question)

    @property
    def total(self) -> float | None:
        """None unless the file was run, counts and is fully marked. A penalty stops at zero."""
        if not (self.sheet_was_run and self.counts) or self.written_points is None:
            return None
        return max(0, self.points + self.written_points + self.added_points)

    @property
    def max_total(self) -> float:
        return self.max_points + self.max_written_points
