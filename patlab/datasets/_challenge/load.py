"""Finding a task's files: the user's own, those in the cache, or a download."""

import os
import tempfile
from pathlib import Path

import platformdirs

from patlab._core.errors import UserError
from patlab.datasets._challenge import download
from patlab.datasets._challenge.files import read_split
from patlab.datasets._challenge.tasks import TASKS, Task
from patlab.datasets._dataset import Dataset


def load_challenge(name: str, *, progress: bool = True) -> tuple[Dataset, Dataset]:
    """The train and valid splits of a task of the NIPS 2003 or WCCI 2006 challenge.

    The files are read from `challenge/NAME/` in the folder that the environment variable
    PATLAB_DATA names, if that is there. Otherwise they are downloaded, once, into the user's
    cache folder, or into the folder that PATLAB_CACHE names. They are checked at every reading.

    Parameters
    ----------
    name : str
        ARCENE, DEXTER, DOROTHEA, GISETTE, MADELON, ADA, GINA, HIVA, NOVA or SYLVA, in any case.
    progress : bool
        Show a progress bar during a download.

    Returns
    -------
    train, valid : Dataset
        Labels are -1 and 1. X is a CSR matrix for DEXTER, DOROTHEA and NOVA.

    Raises
    ------
    ValueError
        If the files are damaged or cannot be had. It says which files to put where.

    See Also
    --------
    make_madelon : a task of the same kind that needs no files.
    """
    task = TASKS.get(str(name).upper())
    if task is None:
        raise UserError(f"There is no task called {name!r}. The ten are {', '.join(TASKS)}.")
    cache = os.environ.get("PATLAB_CACHE") or platformdirs.user_cache_dir("patlab", False)
    roots = filter(None, [os.environ.get("PATLAB_DATA"), cache])
    folders = [Path(root).expanduser() / "challenge" / task.name for root in roots]
    for folder in folders:
        if folder.is_dir() and any(folder.iterdir()):
            try:
                return _read(folder, task)
            except (UserError, OSError) as error:
                raise UserError(f"{error}\n{_advice(task, folder)}") from None

    url = download.address(task)
    if url is None:
        raise UserError(f"No address is known for {task.name}.\n{_advice(task, folders[0])}")
    try:
        return _download(task, url, folders[-1], progress)
    except download.FAILURES as error:
        cause = str(getattr(error, "reason", error)).rstrip(".")
        raise UserError(
            f"Could not get {task.name} from {url}: {cause}.\n{_advice(task, folders[0])}"
        ) from None


def _read(folder: Path, task: Task) -> tuple[Dataset, Dataset]:
    if missing := [name for name in task.files if not (folder / name).is_file()]:
        raise UserError(f"{task.name} lacks {', '.join(missing)}.")
    return read_split(folder, task, "train"), read_split(folder, task, "valid")


def _download(task: Task, url: str, folder: Path, progress: bool) -> tuple[Dataset, Dataset]:
    """Work beside the folder, and give it its name only when the files have been checked."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".part", ".", folder.parent) as scratch:
        draft = Path(scratch) / task.name
        draft.mkdir()
        download.fetch(task, url, draft, progress)
        splits = _read(draft, task)
        try:
            if folder.is_dir():
                folder.rmdir()  # Windows will not rename onto even an empty folder
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # if it is, another process finished the same download first
                raise
    return splits


def _advice(task: Task, folder: Path) -> str:
    files = f"{', '.join(task.files)} and, if you have it, {task.param}"
    return f"Put intact copies of {files} in {folder}"
