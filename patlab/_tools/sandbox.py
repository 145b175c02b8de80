"""Confining a kernel with bubblewrap: no network, and no files but those that Python needs."""

import copy
import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from patlab._core.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]
SYSTEM = ["/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo"]
SYSTEM += ["/etc/alternatives", "/etc/ld.so.cache"]
ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
MAX_SCRATCH = 90  # bytes in the path of a folder for socket files, since theirs must be short


class Sandbox:
    """Raises UserError unless it works here and keeps the home and the `private` paths hidden."""

    def __init__(self, private: Iterable[Path]) -> None:
        program = shutil.which("bwrap")
        if not program:
            raise UserError("--sandbox needs Linux and bubblewrap, whose bwrap was not found.")
        visible = _needed_paths()
        for path in [*private, Path.home(), Path(tempfile.gettempdir())]:
            for folder in visible:
                if path.resolve().is_relative_to(folder.resolve()):
                    raise UserError(f"--sandbox cannot hide {path}, since Python needs {folder}.")
        self._command = [program, *ISOLATION, "--proc", "/proc", "--dev", "/dev"]
        self._mounts = _mounts(visible)
        self._try()

    def showing(self, folder: Path) -> Self:
        """The same sandbox, in which this folder can be read too if it exists."""
        wider, path = copy.copy(self), str(folder.resolve())
        wider._mounts = [*self._mounts, "--ro-bind-try", path, path]
        return wider

    def confine(
        self, command: list[str], folder: Path, scratch: Path, variables: dict[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """A command that can write only to `folder` and `scratch`, and its whole environment."""
        options = ["--bind", str(scratch / "tmp"), "/tmp", *self._mounts]
        for path in (folder.resolve(), scratch):
            options += ["--bind", str(path), str(path)]
        options += ["--remount-ro", "/", "--chdir", str(folder.resolve())]
        # A kernel that is told to watch a parent which it cannot see ends at once.
        options += ["--unsetenv", "JPY_PARENT_PID"]
        # The environment is given to bubblewrap itself, whose own can be read from inside.
        environment = variables | {
            "HOME": str(scratch),
            "USER": "student",
            "LANG": "C.UTF-8",
            "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
            "PYTHONUSERBASE": site.getuserbase(),
        }
        if PACKAGE.parent not in map(Path.resolve, _site_packages()):  # it runs from a checkout
            environment["PYTHONPATH"] = str(PACKAGE.parent)
        return [*self._command, *options, *command], environment

    def _try(self) -> None:
        with tempfile.TemporaryDirectory(prefix="patlab-") as name:
            if len(os.fsencode(name)) >= MAX_SCRATCH:
                raise UserError("--sandbox needs a temporary folder with a shorter path in TMPDIR.")
            Path(name, "tmp").mkdir()
            trial = [sys.executable, "-c", "import ipykernel, patlab.course"]
            command, environment = self.confine(trial, Path(name), Path(name), {})
            result = subprocess.run(
                command, env=environment, capture_output=True, text=True, errors="replace"
            )
        if result.returncode:
            cause = result.stderr.strip().rpartition("\n")[2]
            raise UserError(f"--sandbox does not work on this machine: {cause}")


def _site_packages() -> list[Path]:
    own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [Path(folder) for folder in [*site.getsitepackages(), *own]]


def _needed_paths() -> list[Path]:
    """Python, its libraries and patlab, but not what lies around them, which may be the course."""
    prefixes = [Path(sys.prefix), Path(sys.base_prefix), Path(sys.base_prefix).resolve()]
    paths = {prefix / part for prefix in prefixes for part in ("lib", "lib64", "pyvenv.cfg")}
    paths |= {*map(Path, SYSTEM), *_site_packages(), Path(sys.executable).resolve(), PACKAGE}
    return sorted(path for path in paths if path.exists() and not paths & {*path.parents})


def _mounts(visible: list[Path]) -> list[str]:
    """bubblewrap's options for showing these paths, but for the worked solutions among them."""
    options = [word for path in visible for word in ("--ro-bind", str(path), str(path))]
    python = Path(sys.executable)
    if not any(map(python.is_relative_to, visible)):
        options += ["--symlink", str(python.resolve()), str(python)]
    # Each installed copy of patlab carries the course, and so its worked solutions.
    copies = [PACKAGE, *(folder / "patlab" for folder in _site_packages())]
    copies += [found for path in visible for found in path.glob("python*/*-packages/patlab")]
    for material in sorted({each / "_material" for each in copies}):
        if material.is_dir():
            options += ["--tmpfs", str(material), "--remount-ro", str(material)]
    return options
