"""Finding the course, reading bytes as text, and writing files whole or not at all."""

import uuid
from pathlib import Path

from charset_normalizer import from_bytes

from patlab._core.errors import UserError

# The encodings that a file may have. Of those that fit it, the lowest rank is taken, because the
# library's own ranking can prefer nonsense to valid UTF-8. "utf_16" and "utf_32" need a byte
# order mark, and Latin-1 admits the five bytes that Windows-1252 leaves undefined.
RANKS = {
    "utf_8": 0, "utf_16": 0, "utf_32": 0, "cp1252": 1, "latin_1": 2, "utf_16_le": 3, "utf_16_be": 3,
}  # fmt: skip


def shipped_course() -> Path:
    """The folder that holds patlab's own notebooks/ and exercises/: in the wheel, or a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_material" if (package / "_material").is_dir() else package.parent


def to_text(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text without a byte order mark, and its encoding, which is detected unless given."""
    if not encoding:
        # The default threshold rejects valid tables that are rich in symbols. This one rejects
        # little but UTF-16 taken for single bytes, where every other is NUL: that scores 4.
        fits = from_bytes(
            content,
            steps=1,
            chunk_size=200,
            threshold=3,
            cp_isolation=list(RANKS),
            preemptive_behaviour=False,
        )
        if not fits:
            raise UserError("It is not text in Unicode or Windows-1252. Is it compressed?")
        encoding = min((fit.encoding for fit in fits), key=lambda name: RANKS[name])
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError):
        raise UserError(f"It is not text in {encoding}. Set the option `encoding`.") from None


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
