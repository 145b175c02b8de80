"""Worked solutions, which are kept with the installed course and not in a student's sheets."""

import json

from patlab._core.files import shipped_course


def show_solution(sheet: int | str, question: str) -> None:
    """Show the model answer to one question, with a few lines on why it works.

    If an instructor gave you the course, it has only the solutions that they have published.

    Parameters
    ----------
    sheet : int or str
        The sheet's number, such as 6, or its name.
    question : str
        The name that the question's check prints.
    """
    from IPython.display import display

    start = str(sheet).zfill(2).removesuffix(".ipynb")
    solutions: dict[str, str] = {}
    for path in shipped_course().glob("worked/*.json"):
        if f"{path.stem}_".startswith(f"{start}_"):
            solutions |= json.loads(path.read_bytes())
    if question in solutions:
        text = solutions[question]
        display({"text/markdown": text, "text/plain": text}, raw=True)
    else:
        print(f"○ No worked solution of {question} on sheet {sheet} has been published.")
        if solutions:
            print(f"  These have been: {', '.join(solutions)}.")
