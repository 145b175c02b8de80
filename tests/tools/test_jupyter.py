"""The extensions of Jupyter. tests/system/test_explorers.py tries them in a browser."""

import copy
from pathlib import Path

from patlab._core.explorers import ASLEEP, ASLEEP_PATTERN, WIDGET
from patlab._tools import jupyter


def test_saving_drops_the_controls_of_explorers_and_nothing_else():
    texts = [ASLEEP.format("k, σ"), ["Run this cell to get the controls: k, σ"], "IntSlider()"]
    outputs = [{"data": {WIDGET: {"model_id": "1"}, "text/plain": text}} for text in texts]
    outputs += [{"data": {"image/png": "AAAA"}}, {"name": "stdout", "text": texts[0]}]
    others = copy.deepcopy(outputs[2:])
    jupyter.drop_controls({"type": "notebook", "content": {"cells": [{}, {"outputs": outputs}]}})
    assert outputs == [{"data": {"text/plain": ASLEEP.format("k, σ")}}] * 2 + others


def test_the_script_and_the_package_agree():
    script = Path(jupyter.__file__).with_name("extension") / "static/remoteEntry.js"
    assert all(text in script.read_text("utf-8") for text in (WIDGET, ASLEEP, ASLEEP_PATTERN))
