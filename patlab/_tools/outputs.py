"""What a notebook shows for the messages that a kernel sends."""

from typing import Any

import nbformat


class OutputArea:
    """One cell's outputs. `shown` is what Jupyter shows, and `sent` all that was ever added.

    The areas of a kernel share `displays`, the outputs by display id, since any later cell
    may update one.
    """

    def __init__(self, displays: dict[str, list[Any]]) -> None:
        self.shown: list[Any] = []
        self.sent: list[Any] = []
        self._displays = displays
        self._clear_pending = False

    def receive(self, kind: str, content: dict[str, Any]) -> None:
        display_id = (content.get("transient") or {}).get("display_id")
        content = {key: value for key, value in content.items() if key != "transient"}
        for earlier in self._displays.get(display_id or "", []):
            earlier.update(nbformat.from_dict({key: content[key] for key in ("data", "metadata")}))
        if kind == "clear_output":
            self._clear_pending = bool(content.get("wait"))
            if not self._clear_pending:
                self.shown.clear()
        elif kind in ("stream", "display_data", "execute_result", "error"):
            if self._clear_pending:
                self.shown.clear()
                self._clear_pending = False
            for outputs in (self.shown, self.sent):
                if kind == "stream" and outputs and outputs[-1].get("name") == content["name"]:
                    outputs[-1].text += content["text"]
                else:
                    outputs.append(nbformat.from_dict(content | {"output_type": kind}))
            if display_id:
                self._displays.setdefault(display_id, []).append(self.shown[-1])

    def page(self, data: dict[str, Any]) -> None:
        """Show the help that `name?` asks for. It comes in the reply, and not as an output."""
        self.shown.append(nbformat.v4.new_output("display_data", data))
