"""Publishing a folder as a repository, whatever the user's own git settings."""

import os
import subprocess


def git(*arguments):
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *arguments], check=True, capture_output=True, env=environment)


def commit(folder):
    git("init", folder)
    git("-C", folder, "add", ".")
    author = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    git("-C", folder, *author, "commit", "--message", "Release")
