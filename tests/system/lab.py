"""Starting `patlab lab` on loopback, with settings of its own."""

import contextlib
import json
import os
import socket
import subprocess
import time

SETTINGS = {
    # Keep every cell in the page, so that a test can find those that are out of sight.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running_lab(command, folder):
    """Yield the server's own account of itself: its url, token and root_dir."""
    home = folder / "jupyter"
    for name, values in SETTINGS.items():
        path = home / f"config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    places = {
        f"JUPYTER_{kind.upper()}_DIR": str(home / kind) for kind in ("config", "data", "runtime")
    }
    options = [
        "--no-browser",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
    ]
    with (folder / "lab.log").open("wb") as log:
        server = subprocess.Popen(
            [*command, "lab", *options], cwd=folder, env=os.environ | places, stdout=log, stderr=log
        )
        try:
            deadline = time.monotonic() + 180
            while b"is running at" not in (text := (folder / "lab.log").read_bytes()):
                assert server.poll() is None and time.monotonic() < deadline, text
                time.sleep(0.2)
            info = json.loads(next(home.glob("runtime/jpserver-*.json")).read_bytes())
            while not is_listening(info["port"]):  # it announces itself a moment too early
                assert time.monotonic() < deadline
                time.sleep(0.2)
            yield info | {"url": f"http://127.0.0.1:{info['port']}/"}
        finally:
            server.terminate()
            server.wait(60)
