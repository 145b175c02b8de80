"""JupyterLab's terminals, opened in the student's copy and with `patlab` on their path."""

from pathlib import Path
from typing import Any

from jupyter_server_terminals.terminalmanager import TerminalManager


class CourseTerminals(TerminalManager):
    """The server stays in the folder where it was started, so that relative paths in the user's
    options keep their meaning. Only its terminals move."""

    def __init__(self, shell_command: list[str], parent: Any, **options: Any) -> None:
        if parent.terminado_settings.get("shell_command") is None:
            # Jupyter may ask for a login shell, whose profile would take patlab off the path.
            shell_command = [word for word in shell_command if word != "-l"]
        super().__init__(shell_command=shell_command, parent=parent, **options)
        self._root = Path(parent.root_dir).resolve()

    def create(self, **options: Any) -> dict[str, Any]:
        folder = terminal_folder(options.get("cwd"), self._root, Path.cwd().resolve())
        return super().create(**options | {"cwd": str(folder)})


def terminal_folder(found: str | None, root: Path, start: Path) -> Path:
    """The folder that the file browser meant. Jupyter looks for it under `start` first, and in a
    clone it has then `found` the original exercises/ in place of the one under `root`."""
    folder = Path(found or root)
    if folder.is_relative_to(start) and (meant := root / folder.relative_to(start)).is_dir():
        return meant
    return folder
