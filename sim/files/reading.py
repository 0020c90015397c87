"""Reads users' files, within bounds."""

import io
import math
import stat
from pathlib import Path

from charset_normalizer import from_bytes

# Latin-1 takes any bytes, so that a comment in some other code page does not keep a file from loading.
_ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "utf_32_le",
    "utf_32_be",
    "cp1252",
    "latin_1",
]


def describe_os_error(error: OSError) -> str:
    """Return the system's reason for an error, worded to follow a colon in a message."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]


def read_bounded(path: Path, most_bytes: int) -> bytes:
    """Return a file's bytes, refusing a huge file, or a pipe or a device, which would never end.

    Raises:
        OSError: also if it is not an ordinary file, or is too large.
    """
    facts = path.stat()
    if not stat.S_ISREG(facts.st_mode):
        raise OSError("it is not an ordinary file")
    if facts.st_size > most_bytes:
        raise OSError(f"it is over the limit of {most_bytes // 10**6} MB")
    with path.open("rb") as file:
        return file.read(facts.st_size)


def decode_text(data: bytes) -> str:
    """Decode any form of UTF, or Windows-1252, and make every line end in a newline alone."""
    text = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf).best()
    return io.StringIO(str(text), newline=None).read()
