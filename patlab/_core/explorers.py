"""What explorers and the tools that handle their notebooks have in common."""

from typing import Any
from weakref import WeakValueDictionary

# Those that are alive in this kernel, in order of creation: how `patlab verify` finds them.
EXPLORERS: WeakValueDictionary[str, Any] = WeakValueDictionary()

WIDGET = "application/vnd.jupyter.widget-view+json"
STDERR = "application/vnd.jupyter.stderr"  # Jupyter shows it as a warning

# What stands in place of the controls when there is no kernel behind them.
ASLEEP = "To get the controls ({}), run all the cells: choose Run > Run All Cells."
ASLEEP_PATTERN = r"To get the controls \((.*)\), run all|Run this cell to get the controls: (.*)"
