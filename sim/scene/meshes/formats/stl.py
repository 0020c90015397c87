"""Reads STL files, text or binary."""

import io
import re

import numpy as np
from trimesh.exchange.stl import load_stl

from sim.files.reading import decode_text
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.triangles import Triangles, check_count, corners_at

_HEAD_BYTES, _TRIANGLE_BYTES = 84, 50


def read_stl(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of all the file's solids. STL has no colours, and names no other file."""
    loaded = load_stl(io.BytesIO(_normalised(data)))
    points = np.asarray(loaded.get("vertices", ()), dtype=float).reshape(-1, 3)
    return Triangles.plain(corners_at(points, np.arange(len(points)).reshape(-1, 3)))


def _normalised(data: bytes) -> bytes:
    count = int.from_bytes(data[_HEAD_BYTES - 4 : _HEAD_BYTES], "little")
    if count and (end := _HEAD_BYTES + _TRIANGLE_BYTES * count) <= len(data):  # text there counts higher
        check_count(count)
        return bytes(_HEAD_BYTES - 4) + data[_HEAD_BYTES - 4 : end]
    text = decode_text(data).lower()
    if "facet" not in text:
        raise ValueError("neither text nor whole")
    check_count(text.count("endfacet"))
    facets = re.sub(r"(?m)^[ \t]*+(end)?solid.*", "", text)  # as one solid, whatever their names
    return f"solid\n{facets}\nendsolid\n".encode()
