"""Writing files whole or not at all."""

import uuid
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    """Write beside the target and then rename, so that an interruption leaves the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(
            content.encode("utf-8", "replace") if isinstance(content, str) else content
        )
        draft.replace(path)
    except OSError as error:  # as when Excel holds the file open: name the file, not the draft
        raise type(error)(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
