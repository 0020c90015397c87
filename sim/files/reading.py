"""Reads users' files, within bounds."""

import io
import stat
from pathlib import Path

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be", "cp1252"]


def describe_os_error(error: OSError) -> str:
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]


def read_bounded(path: Path, most_bytes: int) -> bytes:
    """Read a file that someone else may have named: a pipe or a device would never end.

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

    Raises:
        UnicodeError: if the bytes are not text.
    """
    text = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if text is None:
        raise UnicodeError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return io.StringIO(str(text), newline=None).read()
