"""Reads STL files, text or binary."""

import io
import re
from contextlib import suppress

import numpy as np
from trimesh.exchange.stl import load_stl

from sim.errors import SceneError
from sim.files.reading import decode_text
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.triangles import (
    Triangles,
    bad_line,
    check_count,
    cut_off,
    is_padding,
    miscounted,
)

_HEAD_BYTES, _TRIANGLE_BYTES = 84, 50
_SOLID_LINE = re.compile(r"(?m)^[ \t]*+(end ?)?solid.*")
_BAD_VERTEX = re.compile(r"vertex(?!(?:\s++[-+]?+[\d.]++(?:e[-+]?+\d++)?+){3}\s++(?:vertex|endloop))")


def read_stl(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of all the file's solids. STL has no colours, and names no other file."""
    loaded = load_stl(io.BytesIO(_normalised(data)))
    return Triangles.plain(np.asarray(loaded.get("vertices", ()), dtype=float).reshape(-1, 3, 3))


def _normalised(data: bytes) -> bytes:
    count = int.from_bytes(data[_HEAD_BYTES - 4 : _HEAD_BYTES], "little")
    end, held = _HEAD_BYTES + _TRIANGLE_BYTES * count, (len(data) - _HEAD_BYTES) // _TRIANGLE_BYTES
    # A text file cannot pass this test, since its letters read as far more triangles than it has room for.
    if count and (held == count or (held > count and is_padding(data[end:]))):
        check_count(count)
        return bytes(_HEAD_BYTES - 4) + data[_HEAD_BYTES - 4 : end]
    with suppress(SceneError):  # It is not text.
        if "vertex" in (text := decode_text(data).lower()):
            return _as_one_solid(text)
    if held < 0 or count >= 2**24 or held == count:
        raise ValueError("neither text nor binary")
    fault = cut_off if held < count else miscounted
    raise fault(f"its header counts {count:,} triangles, and it holds {held:,}")


def _as_one_solid(text: str) -> bytes:
    """Return a text file's facets without the names of its solids, which could be taken for keywords."""
    *_, last_line, after = ["", *_SOLID_LINE.split(text)]
    if not last_line or "facet" in after:
        lines = text.rstrip().count("\n") + 1
        raise cut_off(f'it ends at line {lines:,}, without "endsolid"')
    facets = _SOLID_LINE.sub("", text)
    count, corners = facets.count("endfacet"), facets.count("vertex")
    check_count(count)
    if damage := _BAD_VERTEX.search(facets):
        raise bad_line(facets, damage.start())
    if corners != 3 * count:
        raise miscounted(f"its {count:,} facets have {corners:,} corners, and each must have three")
    return f"solid\n{facets}\nendsolid\n".encode()
