import json
import warnings

import numpy as np

from patlab._tools.authoring.probe import probe, report
from patlab.plots import explore


def test_the_probe_finds_warnings_and_unsteady_data_but_allows_a_control_of_one_mode():
    @explore(mode=["flat", "sloped"], slope=(0, 4))
    def modes(ax, mode="flat", slope=1):
        ax.plot([0, 1], [0, slope * (mode == "sloped")])
        ax.set_ylim(-1, 5)

    assert probe(modes) == []
    rng = np.random.default_rng(0)

    @explore(k=(0, 4))
    def noisy(ax, k=0):
        ax.plot(rng.random(5))
        if k == 2:
            warnings.warn("careful", stacklevel=1)

    unsteady, warned = probe(noisy)
    assert "another picture" in unsteady and warned == "at k = 2: UserWarning: careful"


def test_the_report_finds_a_live_explorer_and_its_dead_control(capsys):
    @explore(k=(0, 2))
    def only_a_title(ax, k=0):
        ax.set_title(f"k = {k}")

    report()
    faults = json.loads(capsys.readouterr().out)["faults"]
    assert "explorer only_a_title: the control k changes nothing inside the axes" in faults
