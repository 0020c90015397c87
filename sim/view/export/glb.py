"""The binary glTF 2.0 container: a JSON document, and the arrays and images that it points into."""

import hashlib
import json
import struct
from collections import defaultdict
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

VERTICES, INDICES = 34962, 34963  # what a buffer view is for

_COMPONENTS = {"<u2": 5123, "<u4": 5125, "<f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
_HEAD, _CHUNK_HEAD = struct.Struct("<4sII"), struct.Struct("<I4s")

Json = dict[str, Any]


class Glb:
    """A glTF document that is being put together. Whatever is added twice is stored once."""

    def __init__(self) -> None:
        self._lists: defaultdict[str, list[Json]] = defaultdict(list)
        self._indices: dict[object, int] = {}
        self._buffer = bytearray()

    def add(self, kind: str, item: Json) -> int:
        """Add an item to one of the document's lists, such as "materials", and return its index."""
        items = self._lists[kind]
        index = self._indices.setdefault((kind, json.dumps(item)), len(items))
        if index == len(items):
            items.append(item)
        return index

    def view(self, data: bytes, target: int | None = None, use: object = None) -> int:
        """Add bytes, and return the index of their buffer view. Only those of one `use` share a view."""
        key = (hashlib.sha256(data).digest(), target, use)
        if key not in self._indices:
            view = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(data)}
            self._indices[key] = self.add("bufferViews", view | ({"target": target} if target else {}))
            self._buffer += data + bytes(-len(data) % 4)
        return self._indices[key]

    def accessor(self, values: NDArray[Any], dtype: str, target: int | None = None) -> int:
        """Add numbers or rows of them, and return their accessor's index. Whole rows count as fractions."""
        rows = np.asarray(values, dtype).reshape(len(values), -1)
        accessor = {
            "bufferView": self.view(rows.tobytes(), target, (rows.shape, dtype)),
            "componentType": _COMPONENTS[dtype],
            "type": _TYPES[rows.shape[1]],
            "count": len(rows),
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        if target == VERTICES and rows.dtype.kind == "u":
            accessor["normalized"] = True
        return self.add("accessors", accessor)

    def write(self, file: IO[bytes]) -> None:
        """Write the whole file, whose scene is the first that was added."""
        document = {
            "asset": {"version": "2.0", "generator": "Dragon Tabletop"},
            "scene": 0,
            "buffers": [{"byteLength": len(self._buffer)}],
            **self._lists,
        }
        text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        file.write(_HEAD.pack(b"glTF", 2, _HEAD.size + 2 * _CHUNK_HEAD.size + len(text) + len(self._buffer)))
        file.write(_CHUNK_HEAD.pack(len(text), b"JSON") + text)
        file.write(_CHUNK_HEAD.pack(len(self._buffer), b"BIN\0") + self._buffer)
