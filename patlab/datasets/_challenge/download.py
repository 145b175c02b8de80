"""Fetching a task from a public repository, and laying it out as the challenges did."""

import json
import shutil
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit
from urllib.request import urlopen

import arff
import numpy as np
from tqdm import tqdm

from patlab.datasets._challenge.files import ORIGIN
from patlab.datasets._challenge.tasks import SPLITS, Task

UCI = "https://archive.ics.uci.edu/static/public"
OPENML = "https://www.openml.org/api/v1/json/data"
TIMEOUT = 30  # seconds of silence from a server
FAILURES = (OSError, ValueError, HTTPException, zipfile.BadZipFile, zlib.error, arff.ArffException)


def address(task: Task) -> str | None:
    if task.uci:
        return f"{UCI}/{task.uci}/{task.name.lower()}.zip"
    return f"{OPENML}/{task.openml}" if task.openml else None


def fetch(task: Task, url: str, folder: Path, progress: bool) -> None:
    """Fill an empty folder with the task's files, or raise one of FAILURES."""
    received, note = folder / "received", f"Downloaded from {url}."
    if task.uci:
        save(url, received, task.name, progress)
        unpack_archive(received, task, folder)
    else:
        save(table_address(url), received, task.name, progress)
        split_table(received, task, folder)
        if not task.sums:
            note += (
                f" That copy marks no split, so its first {task.rows[0]:,} rows were taken as "
                "train. This may not be the challenge's own split."
            )
    received.unlink()
    (folder / ORIGIN).write_text(note, encoding="utf-8")


def save(url: str, path: Path, title: str, progress: bool) -> None:
    with urlopen(url, timeout=TIMEOUT) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        bar = tqdm(desc=title, total=size or None, unit="B", unit_scale=True, disable=not progress)
        with bar:
            while block := response.read(2**16):
                bar.update(file.write(block))
        if file.tell() < size:
            raise OSError(f"the connection ended after {file.tell():,} of {size:,} bytes")


def unpack_archive(path: Path, task: Task, folder: Path) -> None:
    """Members are found by base name: UCI keeps the valid labels apart from the rest."""
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(name).name.lower(): name for name in archive.namelist()}
        if missing := [name for name in task.files if name not in members]:
            raise ValueError(f"the archive has no {missing[0]}")
        for name in members.keys() & {*task.files, task.param}:
            with archive.open(members[name]) as source, (folder / name).open("wb") as target:
                shutil.copyfileobj(source, target)


def table_address(url: str) -> str:
    """OpenML describes a data set at one address, and names there the address of its table."""
    with urlopen(url, timeout=TIMEOUT) as response:
        try:
            table = str(json.load(response)["data_set_description"]["url"])
        except (ValueError, KeyError, TypeError):
            raise ValueError("the answer does not describe a data set") from None
    if urlsplit(table).scheme not in ("https", urlsplit(url).scheme):
        raise ValueError(f"the answer names {table}, which is not a secure web address")
    return table


def split_table(path: Path, task: Task, folder: Path) -> None:
    """An ARFF table holds the train rows and then the valid ones, with the label last."""
    with path.open(encoding="utf-8") as file:
        rows = arff.load(file, return_type=arff.DENSE_GEN)["data"]
        table = np.array([np.array(row, dtype=float) for row in rows], ndmin=2)
    for split, part in zip(SPLITS, np.split(table, [task.rows[0]])):
        np.savetxt(folder / task.file(split, "data"), part[:, :-1], fmt="%.15g")
        np.savetxt(folder / task.file(split, "labels"), part[:, -1:], fmt="%g")
