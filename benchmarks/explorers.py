"""What moving a slider costs: python -m benchmarks.explorers [--all]

A redraw is timed in a real kernel, as the processor time from setting the widget's value to
having sent the new picture. The reference is `interact` drawing the same scene on a new figure.
With --all, every explorer of every lecture is timed against that reference, in its own kernel.
"""

import json
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.controls import control_times, explorers, milliseconds
from patlab._tools.notebooks import read_notebook
from patlab._tools.runner import Runner

ROOT = Path(__file__).parents[1]


def scene() -> tuple[Any, Any]:
    """Two panels, 150 × 150 regions and 300 points, fitted anew each time: both ways."""
    import matplotlib.pyplot as plt
    from ipywidgets import interact

    from patlab.datasets import make_moons
    from patlab.evaluation import confusion, roc_curve
    from patlab.learners import LinearDiscriminantAnalysis
    from patlab.plots import explore, plot_regions, use_style

    use_style()
    X, y = make_moons(300, noise=0.3, random_state=0)

    def draw(left: Any, right: Any, prior: float = 0.5) -> None:
        model = LinearDiscriminantAnalysis(priors=[1 - prior, prior]).fit(X, y)
        plot_regions(left, model, X, y)
        counts = confusion(y, model.predict(X))
        right.plot(*roc_curve(y, model.decision_function(X))[:2])
        right.plot(counts.false_alarm_rate, counts.hit_rate, "ko")
        right.set(xlabel="false alarm rate", ylabel="hit rate", title=f"prior {prior:.2f}")

    @interact(prior=(0.05, 0.95, 0.01))
    def new_figure(prior: float = 0.5) -> None:
        # Without the course's automatic layout, which would slow the reference by half again.
        draw(*plt.subplots(1, 2, figsize=(9, 3.6), layout="none")[1], prior)
        plt.show()

    return new_figure.widget.children[0], explore(prior=(0.05, 0.95, 0.01))(draw)


def measure_scene() -> None:
    """In a kernel: print both times. The two take turns, so a busy machine slows them alike."""
    slider, explorer = scene()
    widgets, drags = [slider, explorer._controls["prior"].widget], [[0.2, 0.4, 0.6, 0.8]] * 15
    times = [[median(milliseconds(widget, drag)) for widget in widgets] for drag in drags]
    print(json.dumps([median(column) for column in zip(*times)]))


def measure() -> None:
    """In a kernel: print the reference's time, and that of each explorer's slowest control."""
    slider, _ = scene()
    reference, rows = [], []
    for name, explorer in explorers().items():
        reference += milliseconds(slider, [0.2, 0.4, 0.6, 0.8])
        times = control_times(explorer, moves=12)
        widgets = [control.widget for control in explorer._controls.values()]
        dragged = [ms for ms, w in zip(times, widgets) if getattr(w, "continuous_update", False)]
        rows.append((name, max(times), max(dragged, default=0)))
    print(json.dumps([median(reference), rows]))


def run(sources: list[str], last: str) -> tuple[Any, Any, float]:
    """Run cells, then the named function: the two things that it prints, and the cells' seconds."""
    start = time.perf_counter()
    with Runner(ROOT, timeout=600) as runner:
        for source in sources:
            runner.run(source)
        seconds = time.perf_counter() - start
        result = runner.run(f"from benchmarks.explorers import {last}; {last}()")
    if result.fault:
        sys.exit(result.fault)
    reference, rows = json.loads(result.text("stdout").splitlines()[-1])
    return reference, rows, seconds


def main() -> None:
    theirs, ours, _ = run([], "measure_scene")
    print(f"Scene: interact {theirs:.0f} ms, explore {ours:.0f} ms, ratio {theirs / ours:.1f}")
    if "--all" not in sys.argv:
        return
    print("\n| Lecture | Runs in, s | KB | Redraw of each explorer ÷ interact (* on release) |")
    print("|:--|--:|--:|:--|")
    ratios, dragged = [], []
    for path in sorted(ROOT.glob("notebooks/[0-9]*.ipynb")):
        cells = read_notebook(path).cells
        sources = [cell.source for cell in cells if cell.cell_type == "code"]
        reference, rows, seconds = run(sources, "measure")
        ratios += [slowest / reference for _, slowest, _ in rows]
        dragged += [live / reference for _, _, live in rows]
        each = [f"`{name}` {ms / reference:.2f}{'' if live else '*'}" for name, ms, live in rows]
        print(
            f"| {path.stem} | {seconds:.0f} | {path.stat().st_size // 1000} | {', '.join(each)} |",
            flush=True,
        )
    print(
        f"\n{len(ratios)} explorers: median {median(ratios):.2f}, worst dragged {max(dragged):.2f}"
    )


if __name__ == "__main__":
    main()
