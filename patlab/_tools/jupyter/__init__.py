"""What patlab adds to Jupyter: this extension of the server, and one of JupyterLab in extension/.

Installing patlab turns both on. They touch nothing but figures, explorers and sheets' checks.
"""

import re
from typing import Any

from patlab._core.explorers import ASLEEP, ASLEEP_PATTERN, WIDGET


def drop_controls(model: dict[str, Any], **_: Any) -> None:
    """Before a notebook is saved, put advice in place of controls that need today's kernel."""
    if model.get("type") != "notebook" or not isinstance(model.get("content"), dict):
        return
    for cell in model["content"].get("cells", []):
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            match = re.match(ASLEEP_PATTERN, "".join(data.get("text/plain", "")))
            if match and WIDGET in data:
                output["data"] = {"text/plain": ASLEEP.format(match[1] or match[2] or "")}


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(drop_controls)
