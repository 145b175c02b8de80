"""The worked solutions that an instructor has published. The copy's own files are the record."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from patlab._core.errors import UserError
from patlab._tools.publishing.handout import choose, course_folder
from patlab._tools.sheets import read_solution
from patlab._tools.worked import worked_file, worked_solutions


def worked_name(sheet: str) -> str:
    return f"worked/{Path(sheet).stem}.json"


def worked_files(
    sheets: Collection[str], solved: Mapping[str, Path], words: Sequence[str], earlier: Path
) -> dict[str, bytes]:
    """The files for these sheets: what the `earlier` copy has, and what words such as 05 or
    06:quantise ask for. A question that a sheet gains later is not published unasked."""

    def available(sheet: str) -> dict[str, str]:
        if sheet in solved:
            return worked_solutions(read_solution(solved[sheet]))
        return _read(course_folder() / worked_name(sheet))

    published = {sheet: set(_read(earlier / worked_name(sheet))) for sheet in sheets}
    for word in words:
        start, colon, question = word.partition(":")
        try:
            chosen = choose(sheets, [start])
        except UserError:
            raise UserError(
                f"--worked {word}: release that sheet too, with --only or its --solutions."
            ) from None
        for sheet in chosen:
            if not (questions := available(sheet)) or (colon and question not in questions):
                others = ", ".join(questions) or "none"
                raise UserError(f"There is no worked solution of {word}. {sheet} has: {others}.")
            published[sheet] |= {question} if colon else set(questions)
    return {
        worked_name(sheet): worked_file(
            {question: text for question, text in available(sheet).items() if question in questions}
        ).encode()
        for sheet, questions in published.items()
        if questions
    }


def _read(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError):
        raise UserError(f"{path} is damaged. Delete it, and run this again.") from None
