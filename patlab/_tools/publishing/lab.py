"""`patlab lab`: give the student a copy of the course, and open JupyterLab in it."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from patlab._core.errors import UserError
from patlab._tools.ledger import Ledger, visible_files
from patlab._tools.notebooks import STUDENTS_COPY, notebooks_in, shipped_course

SWITCHES = ("--no-browser", "--allow-root", "--debug")  # JupyterLab's options without a value
DEFAULTS = Path(__file__).with_name("jupyter")  # no news or nbgrader, and our terminals


def split_arguments(arguments: Sequence[str]) -> tuple[Path, list[str]]:
    """The student's folder, and JupyterLab's options. In `--port 8900`, 8900 is no folder."""
    options = list(arguments)
    for index, word in enumerate(options):
        previous = options[index - 1] if index else ""
        is_value = previous.startswith("--") and "=" not in previous and previous not in SWITCHES
        if not word.startswith("-") and not is_value:
            return Path(options.pop(index)), options
    return Path(STUDENTS_COPY), options


def copy_course(folder: Path, source: Path | None = None) -> Iterator[str]:
    """Add what is missing and refresh what is untouched, yielding what the student should know."""
    source = source or shipped_course()
    if folder.resolve() == source.resolve():
        raise UserError(f"{folder} is the course's original. Name another folder for your copy.")
    files = {
        f"{part}/{name}": path.read_bytes()
        for part in ("notebooks", "exercises")
        for name, path in visible_files(source / part).items()
    }
    for name in Ledger(folder).publish(files):
        yield f"Kept your {name}. For the newer one too, rename yours and run this again."
    yield f"Your copy of the course is in {folder}."


def open_lab(folder: Path, options: Sequence[str]) -> None:
    """Become JupyterLab, on the first lecture. Its token and loopback address stay as they are."""
    from jupyter_core.paths import SYSTEM_CONFIG_PATH
    from jupyterlab.labapp import LabApp

    def given(*names: str) -> bool:
        return any(option.partition("=")[0].endswith(names) for option in options)

    ours = []
    if (lectures := notebooks_in(folder / "notebooks")) and not given("LabApp.default_url"):
        ours.append(f"--LabApp.default_url=/lab/tree/notebooks/{quote(lectures[0].name)}")
    if hasattr(os, "geteuid") and os.geteuid() == 0 and not given("allow-root", "allow_root"):
        ours.append("--allow-root")  # in a container there is often no other user
    if not given("root_dir", "notebook-dir", "notebook_dir"):
        ours.append(f"--ServerApp.root_dir={folder.resolve()}")
    # JupyterLab starts kernels as plain `python`, which must be this one even if not activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    # The last folder that Jupyter searches, so that the user's own settings outrank these.
    SYSTEM_CONFIG_PATH.append(str(DEFAULTS))
    sys.argv = ["jupyter-lab", *ours, *options]
    LabApp.launch_instance()
