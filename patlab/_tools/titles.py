"""The first line by which Colab names a folded cell."""

import re

UNNAMED = "# @title Code\n"


def with_title(source: str) -> str:
    """The code, with its opening comment as its title."""
    if re.match(r"%%|# ?@title", source):  # a cell magic must stay on the first line
        return source
    return f"# @title {source[2:]}" if source.startswith("# ") else UNNAMED + source


def without_title(source: str) -> str:
    """The code as it was before `with_title`."""
    return re.sub(r"^# @title ", "# ", source.removeprefix(UNNAMED))
