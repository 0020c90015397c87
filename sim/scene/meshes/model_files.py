"""Reads the triangles of an STL, OBJ, PLY or GLB file, within bounds, and opens no other file for it."""

import io
import json
import logging
import re
import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from sim.errors import SceneError
from sim.files.reading import decode_text, describe_os_error, read_bounded

MAX_TRIANGLES = 100_000
MAX_FILE_BYTES = 40_000_000
MAX_GLB_PARTS = 2000
MAX_GLB_DEPTH = 64

_STL_HEAD, _STL_TRIANGLE = 84, 50  # bytes
_GLB_HEAD = struct.Struct("<4s8xI4x")  # the magic word, and the length of the JSON that follows
_FAR_TOO_MUCH = f"is past the limit of {MAX_TRIANGLES:,} triangles and their corners. Simplify it."
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression"}


class _Unfit(Exception):
    """A fault in a model file, worded to finish the sentence "The model X ..."."""


def read_mesh(path: Path) -> Any:
    """Return all of a file's parts as one mesh, in the file's own units.

    Raises:
        SceneError: naming the file and what is wrong with it.
    """
    try:
        return _mesh(path, path.suffix.lower().removeprefix("."))
    except _Unfit as error:
        raise SceneError(f"The model {path} {error}") from None
    except FileNotFoundError:
        raise SceneError(f"The model {path} is missing. Put it back, or change the scene.") from None
    except OSError as error:
        raise SceneError(f"Cannot read the model {path}: {describe_os_error(error)}.") from error


def _mesh(path: Path, kind: str) -> Any:
    if kind not in _PREPARE:
        raise _Unfit("is not an STL, OBJ, PLY or GLB file. Export it as one.")
    data = read_bounded(path, MAX_FILE_BYTES)
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            mesh = _parsed(_PREPARE[kind](data), kind) if data.strip() else None
    except _Unfit:
        raise
    except Exception as error:  # each of trimesh's parsers fails in its own way
        raise _Unfit(f"is not a readable {kind.upper()} file. Export it again.") from error
    if mesh is None:
        raise _Unfit("is empty: it has no triangles. Export it again.")
    if not np.isfinite(mesh.vertices).all() or mesh.faces.min() < 0 or mesh.faces.max() >= len(mesh.vertices):
        raise _Unfit("has corners that are missing or not numbers. Export it again.")
    return mesh


def _parsed(data: bytes, kind: str) -> Any:
    # From bytes, so that the file can make trimesh open no other.
    scene = trimesh.load_scene(io.BytesIO(data), file_type=kind, skip_materials=True, process=False)
    placed = [(at, scene.geometry[name]) for at, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    solids = [(at, part) for at, part in placed if len(getattr(part, "faces", ()))]
    _check_count(sum(len(part.faces) for _, part in solids))
    bare = [
        trimesh.Trimesh(
            part.vertices[part.faces.ravel()], _in_threes(part.faces.size), process=False
        ).apply_transform(at)
        for at, part in solids
    ]
    return trimesh.util.concatenate(bare) if bare else None


def _in_threes(corners: int) -> Any:
    return np.arange(corners).reshape(-1, 3)


def _check_count(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise _Unfit(f"has {triangles:,} triangles; the limit is {MAX_TRIANGLES:,}. Simplify it.")


def _stl(data: bytes) -> bytes:
    count = int.from_bytes(data[_STL_HEAD - 4 : _STL_HEAD], "little")
    if count and (end := _STL_HEAD + _STL_TRIANGLE * count) <= len(data):  # text there counts higher
        _check_count(count)
        return bytes(_STL_HEAD - 4) + data[_STL_HEAD - 4 : end]
    text = decode_text(data).lower()
    if "facet" not in text:
        raise ValueError("neither text nor whole")
    _check_count(text.count("endfacet"))
    facets = re.sub(r"(?m)^[ \t]*+(end)?solid.*", "", text)  # as one solid, whatever their names
    return f"solid\n{facets}\nendsolid\n".encode()


def _obj(data: bytes) -> bytes:
    """Keep only the corners and faces: materials, groups, normals and lines have no bearing on a solid."""
    text = decode_text(data).replace("\\\n", " ")
    corners: list[str] = []
    faces: list[str] = []
    triangles = 0
    for line in re.finditer(r"(?m)^[ \t]*+([vf])[ \t]([^#\n]*+)", text):
        words = line[2].split(maxsplit=2 * MAX_TRIANGLES)
        triangles += max(len(words) - 2, 1) * (line[1] == "f")
        if triangles > MAX_TRIANGLES or len(corners) > 3 * MAX_TRIANGLES:
            raise _Unfit(_FAR_TOO_MUCH)
        if line[1] == "v":
            corners.append("v " + " ".join(words[:3]))
        elif len(words) > 2:
            numbers = (int(word.partition("/")[0]) for word in words)
            # A negative number counts back from the latest corner, not from the file's last.
            faces.append("f " + " ".join(str(n if n >= 0 else len(corners) + 1 + n) for n in numbers))
    return "\n".join([*corners, *faces, ""]).encode()


def _ply(data: bytes) -> bytes:
    head = data.partition(b"end_header")[0]
    for element, count in re.findall(rb"element\s+(\w+)\s+(\d+)", head):
        if int(count) > len(data):
            raise ValueError("it claims more than it holds")
        if element == b"face":
            _check_count(int(count))
    return decode_text(data).encode() if b"format ascii" in head else data


def _glb(data: bytes) -> bytes:
    magic, length = _GLB_HEAD.unpack_from(data)
    if magic != b"glTF":
        raise ValueError("not a GLB")
    head = json.loads(data[_GLB_HEAD.size : _GLB_HEAD.size + length])
    if _COMPRESSIONS.intersection(head.get("extensionsRequired", ())):
        raise _Unfit("is compressed. Export it with compression off.")
    if not all(buffer.get("uri", "data:").startswith("data:") for buffer in head.get("buffers", ())):
        raise _Unfit("keeps its shape in another file, which is not followed. Export it as one GLB.")
    primitives = [len(mesh["primitives"]) for mesh in head.get("meshes", ())]
    placed = sum(primitives[node["mesh"]] if "mesh" in node else 1 for node in head.get("nodes", ()))
    if max(placed, sum(primitives)) > MAX_GLB_PARTS:
        raise _Unfit(f"has over {MAX_GLB_PARTS:,} parts. Join them.")
    nodes = head.get("nodes", [])
    level = set(range(len(nodes)))
    for _ in range(MAX_GLB_DEPTH):
        level = {child for node in level for child in nodes[node].get("children", ())}
    if level:
        raise _Unfit(f"has parts nested over {MAX_GLB_DEPTH} deep. Join them.")
    # Views and accessors may overlap, so a small file could unpack to any size.
    counts = [accessor["count"] for accessor in head.get("accessors", ())]
    used = [
        counts[index]
        for mesh in head.get("meshes", ())
        for part in mesh["primitives"]
        for index in (*part["attributes"].values(), part.get("indices", 0))
    ]
    lengths = [view["byteLength"] for view in head.get("bufferViews", ())]
    if max(sum(map(abs, sizes)) for sizes in (counts, used)) > MAX_FILE_BYTES // 4 or (
        sum(map(abs, lengths)) > 2 * MAX_FILE_BYTES
    ):
        raise _Unfit(_FAR_TOO_MUCH)
    return data


_PREPARE = {"stl": _stl, "obj": _obj, "ply": _ply, "glb": _glb}
