"""From a slider's move to the painted picture, in JupyterLab: python -m benchmarks.browser

The scene is that of benchmarks.explorers, drawn by `interact` and by `explore`. Each move is an
arrow key. The clock runs in the page, until the frame after the new picture has been decoded.
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import nbformat

from tests.system.chromium import offline_page
from tests.system.lab import running_lab
from tests.system.notebook import command, wait_until_idle

MOVE = """async ([index, key]) => {
    const picture = () => document.querySelectorAll(".jp-OutputArea .jp-RenderedImage img")[index]
    const frame = () => new Promise(requestAnimationFrame)
    const handle = document.querySelectorAll(".noUi-handle")[index]
    const pictures = () => document.querySelectorAll(".jp-OutputArea .jp-RenderedImage img").length
    const before = picture().src, start = performance.now()
    handle.dispatchEvent(new KeyboardEvent("keydown", { key }))
    while (pictures() < 2 || picture().src === before) await frame()
    await picture().decode()
    await frame()
    return performance.now() - start
}"""


def main() -> None:
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell("from benchmarks.explorers import scene\n_ = scene()")],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab([sys.executable, "-m", "patlab"], Path(folder)) as lab,
        offline_page() as page,
    ):
        nbformat.write(notebook, Path(folder, "patlab-course/scene.ipynb"))
        page.goto(f"{lab['url']}lab/tree/scene.ipynb?token={lab['token']}")
        wait_until_idle(page, "scene.ipynb")
        command(page, "notebook:run-all-cells")
        page.locator(".noUi-handle").nth(1).wait_for()
        times: list[list[float]] = [[], []]
        for _ in range(40):  # the two take turns, so a busy machine slows them alike
            for index in (0, 1):
                page.wait_for_timeout(200)
                times[index].append(page.evaluate(MOVE, [index, "ArrowRight"]))
    theirs, ours = map(median, times)
    print(f"Move to paint: interact {theirs:.0f} ms, explore {ours:.0f} ms")
    print(f"Ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
