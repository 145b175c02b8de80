"""`patlab release`: a copy of the course for students, which installs and runs by itself."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from patlab._core.errors import UserError
from patlab._tools.ledger import Ledger, digest, visible_files
from patlab._tools.notebooks import serialise, shipped_course
from patlab._tools.publishing.colab import adapt, check_url, github_repository
from patlab._tools.publishing.handout import choose, course_folder, handout, unlink_absent
from patlab._tools.publishing.project import project_files

COLAB_URL = ".patlab-colab"  # keeps the address for later releases into the same folder
REFERENCE = {"notebooks/primer.ipynb", "notebooks/glossary.ipynb"}  # every lecture links to them


def release(
    folder: Path, only: Sequence[str] = (), solutions: Path | None = None, colab: str | None = None
) -> Iterator[str]:
    """Write the copy, adding to what earlier releases put there. A faulty sheet stops it all."""
    target = folder.resolve()
    for source in (course_folder().resolve(), shipped_course()):
        parts = [source / part for part in ("notebooks", "exercises", "solutions", "patlab")]
        if target == source or any(target.is_relative_to(part) for part in parts):
            raise UserError(f"{folder} is the course itself. Name a new folder for the copy.")
    if (folder / "solutions").exists():
        raise UserError(f"{folder} holds solutions. Name a new folder for the copy.")
    ledger = Ledger(folder)
    colab = _earlier_url(folder) if colab is None else colab
    if colab is not None:
        check_url(colab)
    notebooks, files = handout(solutions)
    names = set(notebooks)
    if only:
        names &= choose(notebooks, only) | ledger.written.keys()
    if any(name.startswith("notebooks/") for name in names):
        names |= REFERENCE & notebooks.keys()
    files |= _package()
    if colab:
        files[COLAB_URL] = f"{colab}\n".encode()
    for name in names:
        if colab:
            adapt(name, notebooks[name], colab)
        unlink_absent(name, notebooks[name], {*names, *files})
        files[name] = serialise(notebooks[name]).encode()
    files |= project_files(sorted(names), colab)
    pins = digest(files["constraints.txt"])
    pins_moved = ledger.written.get("constraints.txt", pins) != pins

    ledger.withdraw(files)
    for name in ledger.publish(files):
        yield f"Kept {folder / name}, which was changed by hand. Remove it to have it renewed."
    if pins_moved:
        yield "The libraries here differ from those of the last release. Run patlab verify on them."
    if colab and not github_repository(colab):
        yield "Colab opens notebooks only from GitHub, so students will have to upload these."
    lectures = sum(name.startswith("notebooks/") for name in names - REFERENCE)
    sheets = sum(name.startswith("exercises/") for name in names)
    yield f"{folder} is ready for students. Lectures: {lectures}. Sheets: {sheets}."


def _package() -> dict[str, bytes]:
    """patlab's own source, less the notebooks that an installed copy carries."""
    source = visible_files(Path(__file__).resolve().parents[2])
    return {
        f"patlab/{name}": path.read_bytes()
        for name, path in source.items()
        if not name.startswith("_material/")
    }


def _earlier_url(folder: Path) -> str | None:
    path = folder / COLAB_URL
    return path.read_text(encoding="utf-8", errors="replace").strip() if path.is_file() else None
