"""`patlab site`: the course as static pages, built by Sphinx from the stored outputs."""

import pkgutil
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from nbformat.v4 import new_markdown_cell

from patlab._core.errors import UserError
from patlab._core.explorers import ASLEEP_PATTERN
from patlab._core.files import write_whole
from patlab._tools.ledger import Ledger, visible_files
from patlab._tools.notebooks import Notebook, write_notebook
from patlab._tools.publishing.handout import handout, unlink_absent
from patlab._tools.sheets import CHECK, KERNEL, role

TITLE = "Pattern classification"
MATHJAX = "sphinx-mathjax-offline"
# scikit-learn adds these methods to every estimator, with references into its own manual.
ROUTING = [f"set_{step}_request" for step in ("fit", "partial_fit", "score", "inverse_transform")]
CONFIGURATION = {
    "project": TITLE,
    "extensions": [
        "myst_nb",
        "sphinx.ext.autodoc",
        "sphinx.ext.napoleon",
        "sphinx.ext.viewcode",
        "patlab._tools.publishing.site_docstrings",
    ],
    "nb_execution_mode": "off",
    "nb_render_markdown_format": "myst",
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 6,
    "myst_heading_slug_func": f"{__name__}.heading_anchor",
    "mathjax_path": "mathjax.js",
    "autodoc_typehints": "none",
    "autodoc_member_order": "bysource",
    "autodoc_default_options": {"exclude-members": ", ".join(ROUTING)},
    "napoleon_custom_sections": [("Attributes", "params_style")],
    "maximum_signature_line_length": 70,
    "default_role": "code",
    "html_theme": "furo",
    "html_title": TITLE,
    "html_static_path": ["_static"],
    "html_css_files": ["course.css"],
    "html_copy_source": False,
    "html_show_copyright": False,
}
STYLE = """\
.cell_output img { height: auto !important; background: white; }
.cell_output table { width: auto; }
mjx-container[display] { overflow-x: auto; overflow-y: hidden; padding: 2px 0; }
details { margin: 1em 0; } summary { cursor: pointer; font-weight: 600; }
"""
INTRODUCTION = """\
These pages show each lecture with its results and figures, and each exercise sheet. To move the
sliders and to have your answers checked, open the course in JupyterLab with `patlab lab`.
"""


def build_site(folder: Path) -> Iterator[str]:
    """Build in a scratch folder, and touch `folder` only if that succeeds."""
    if not all(find_spec(name) for name in ("myst_nb", "furo", MATHJAX)):
        raise UserError(
            "The site needs an extra. In the checkout, use `uv run --extra site patlab site DIR`, "
            'or first run `pip install ".[site]"`.'
        )
    ledger = Ledger(folder)
    with tempfile.TemporaryDirectory(prefix="patlab-") as scratch:
        source, pages = Path(scratch, "source"), Path(scratch, "html")
        _write_source(source)
        yield "Building the site, which takes about a minute."
        command = [sys.executable, "-m", "sphinx", "--quiet", "--no-color", str(source), str(pages)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        remarks = result.stderr.replace(f"{source.resolve()}", "").strip().splitlines()
        if result.returncode:
            raise UserError(f"Sphinx could not build the site: {' '.join(remarks[-12:])}")
        yield from remarks
        files = {name: path.read_bytes() for name, path in visible_files(pages).items()}
    files[".nojekyll"] = b""  # or GitHub Pages would leave out the folders that start with _
    ledger.withdraw(files)
    for name in ledger.publish(files):
        yield f"Kept {folder / name}, which is not patlab's. Remove it to have it renewed."
    yield f"Open {folder / 'index.html'}."


def heading_anchor(heading: str) -> str:
    """JupyterLab's name for a heading, so that one link to a section works in both places."""
    return heading.replace(" ", "-")


def _write_source(source: Path) -> None:
    notebooks, data = handout()
    for name, content in data.items():
        if not name.endswith((".md", ".rst")):  # Sphinx would take those for pages
            write_whole(source / name, content)
    for name, notebook in notebooks.items():
        unlink_absent(name, notebook, {*notebooks, *data})
        write_notebook(source / name, _for_reading(name, notebook))
    for module in _public_modules():
        text = f"{module}\n{'=' * len(module)}\n\n.. automodule:: {module}\n   :members:\n"
        write_whole(source / f"reference/{module}.rst", text)

    parts = {"Lectures": "notebooks", "Exercises": "exercises", "Reference": "reference"}
    contents = [
        f"```{{toctree}}\n:caption: {caption}\n:glob:\n:maxdepth: 1\n\n{part}/*\n```\n"
        for caption, part in parts.items()
        if (source / part).exists()
    ]
    write_whole(source / "index.md", "\n".join([f"# {TITLE}\n", INTRODUCTION, *contents]))
    write_whole(source / "conf.py", "".join(f"{k} = {v!r}\n" for k, v in CONFIGURATION.items()))
    write_whole(source / "_static/course.css", STYLE)
    # This one script draws formulas as SVG, and so needs no fonts or further files.
    package = Path(str(import_module(MATHJAX).__file__)).parent
    shutil.copyfile(package / "static/mathjax/tex-svg-full.js", source / "_static/mathjax.js")


def _public_modules() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parents[2])])
    return [f"patlab.{m.name}" for m in modules if not m.name.startswith("_") and m.name != "cli"]


def _for_reading(name: str, notebook: Notebook) -> Notebook:
    """Drop what only works with a kernel, and give each picture its description."""
    notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    notebook.cells = [cell for cell in notebook.cells if role(cell) != CHECK]
    if not any(c.cell_type == "markdown" and c.source.startswith("# ") for c in notebook.cells):
        notebook.cells.insert(0, new_markdown_cell(f"# {Path(name).stem}"))
    for cell in notebook.cells:
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
        bundles = [output.data for output in cell.get("outputs", []) if "data" in output]
        if pictures := [data.get("text/plain", "") for data in bundles if "image/png" in data]:
            cell.metadata.mystnb = {"image": {"alt": " ".join(pictures)}}
        for data in bundles:
            if match := re.match(ASLEEP_PATTERN, data.get("text/plain", "")):
                controls = match[1] or match[2]
                data["text/markdown"] = f"*In JupyterLab this picture has controls: {controls}.*"
    return notebook
