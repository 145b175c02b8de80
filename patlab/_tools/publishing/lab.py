"""`patlab lab`: open JupyterLab in the student's copy of the course."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from patlab._tools.notebooks import STUDENTS_COPY, notebooks_in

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
