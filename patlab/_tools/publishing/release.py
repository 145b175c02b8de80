"""`patlab release`: a copy of the course for students, which installs and runs by itself."""

import json
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from urllib.parse import quote

from patlab._core.errors import UserError
from patlab._tools.ledger import Ledger, visible_files
from patlab._tools.notebooks import serialise, shipped_course
from patlab._tools.publishing.handout import choose, course_folder, handout, unlink_absent

README = """\
# A course in pattern classification

With Python 3.11 or newer, run this in the present folder:

```sh
pip install uv && uv run patlab lab
```

JupyterLab opens on your own copy of the lectures and exercises, in `patlab-course/`. Work there.
When you get a newer version of this folder, keep `patlab-course/` and run the command again: it
adds the new material and never overwrites a file that you have changed.

Before you hand in a sheet, check it from a fresh start:

```sh
uv run patlab check patlab-course/{sheet}
```

The methods that the lectures teach are in `patlab/`, and are written to be read.

{contents}
"""

PROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "patlab"
version = "{version}"
license = "MIT"
requires-python = "{python}"
dependencies = {dependencies}

[project.scripts]
patlab = "patlab.cli:main"

[tool.uv]
compile-bytecode = true

[tool.pytest.ini_options]
testpaths = ["notebooks"]
addopts = "--nbval-current-env"

[tool.hatch.build.targets.wheel]
packages = ["patlab"]

[tool.hatch.build.targets.wheel.force-include]
{material}
"""


def release(folder: Path, only: Sequence[str] = (), solutions: Path | None = None) -> Iterator[str]:
    """Write the copy, adding to what earlier releases put there. A faulty sheet stops it all."""
    target = folder.resolve()
    for source in (course_folder().resolve(), shipped_course()):
        parts = [source / part for part in ("notebooks", "exercises", "solutions", "patlab")]
        if target == source or any(target.is_relative_to(part) for part in parts):
            raise UserError(f"{folder} is the course itself. Name a new folder for the copy.")
    if (folder / "solutions").exists():
        raise UserError(f"{folder} holds solutions. Name a new folder for the copy.")
    ledger = Ledger(folder)
    notebooks, files = handout(solutions)
    names = (
        choose(notebooks, only) | (ledger.written.keys() & notebooks.keys()) if only else notebooks
    )
    files |= _package()
    for name in names:
        unlink_absent(name, notebooks[name], {*names, *files})
        files[name] = serialise(notebooks[name]).encode()
    files |= _project(sorted(names))

    ledger.withdraw(files)
    for name in ledger.publish(files):
        yield f"Kept {folder / name}, which was changed by hand. Remove it to have it renewed."
    lectures = sum(name.startswith("notebooks/") for name in names)
    yield f"{folder} is ready for students. Lectures: {lectures}. Sheets: {len(names) - lectures}."


def _package() -> dict[str, bytes]:
    """patlab's own source and licence, less the notebooks that an installed copy carries."""
    source = visible_files(Path(__file__).resolve().parents[2])
    files = {
        f"patlab/{name}": path.read_bytes()
        for name, path in source.items()
        if not name.startswith("_material/")
    }
    licence = metadata.distribution("patlab").read_text("licenses/LICENSE") or ""
    return files | {
        "LICENSE": licence.encode(),
        ".gitignore": b".venv/\n__pycache__/\npatlab-course/\nuv.lock\n",
    }


def _project(notebooks: list[str]) -> dict[str, bytes]:
    """The README and pyproject.toml of a copy that holds these notebooks."""
    package = metadata.distribution("patlab")
    parts = sorted({name.partition("/")[0] for name in notebooks})
    project = PROJECT.format(
        version=package.version,
        python=package.metadata["Requires-Python"],
        dependencies=json.dumps([r for r in package.requires or [] if "extra" not in r], indent=4),
        material="\n".join(f'{part} = "patlab/_material/{part}"' for part in parts),
    )
    rows = ["| Topic | Lecture | Exercises |", "|:--|:--|:--|"]
    for file in sorted({Path(name).name for name in notebooks}):
        places = [f"{part}/{file}" for part in ("notebooks", "exercises")]
        links = [f"[open]({quote(place)})" if place in notebooks else "" for place in places]
        rows.append(f"| {Path(file).stem.replace('_', ' ')} | {' | '.join(links)} |")
    sheet = next((name for name in notebooks if name.startswith("exercises/")), "exercises/SHEET")
    readme = README.format(sheet=quote(sheet), contents="\n".join(rows))
    return {"README.md": readme.encode(), "pyproject.toml": project.encode()}
