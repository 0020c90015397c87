"""Reads users' files, within bounds."""

import io
import stat
from pathlib import Path

import chardet

from sim.errors import SceneError

_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    "cp1252",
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
    """Decode any form of UTF, or Windows-1252, and make every line end in a newline alone.

    chardet tests all the bytes for valid UTF-8 before it considers Windows-1252, so it never weighs one
    against the other. Undefined bytes are replaced, so that a comment in another code page does no harm.

    Raises:
        SceneError: if the bytes are not text.
    """
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise SceneError("it is not plain text. Save it as UTF-8 text.")
    return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace").read()
