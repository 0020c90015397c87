"""Reads PLY files, text or binary, with the colours of their vertices or faces.

trimesh's reader takes a binary file's faces to be all of one size, and splits polygons as fans.
"""

import re
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array
from sim.files.reading import decode_text
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.triangles import (
    FAR_TOO_MUCH,
    MAX_TRIANGLES,
    ModelError,
    Triangles,
    check_count,
    check_last_line,
    corners_at,
    cut_off,
    is_padding,
    miscounted,
    split_polygons,
)

_TOO_SHORT = "it holds less than its header counts"
_BYTE_ORDERS: dict[str, Literal["=", "<", ">"]] = {
    "ascii": "=",
    "binary_little_endian": "<",
    "binary_big_endian": ">",
}
# The other names, such as "uint8" and "float32", are numpy's own.
_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
}


class _Property(NamedTuple):
    name: str
    kind: np.dtype[Any]
    length_kind: np.dtype[Any] | None  # None unless it is a list


class _Element(NamedTuple):
    name: str
    rows: int
    properties: list[_Property]


class _Body:
    """Hands out the numbers after the header, in order. Text is first packed as doubles."""

    def __init__(self, data: bytes, is_text: bool) -> None:
        self._data = np.array(data.split(), dtype=float).tobytes() if is_text else data
        self._is_text = is_text
        self._offset = 0

    def columns(self, element: _Element) -> dict[str, Any]:
        """Return the values of each property: an array, or for a list an array in each row."""
        if all(each.length_kind is None for each in element.properties):
            row = np.dtype([(each.name, self._stored(each.kind)) for each in element.properties])
            table = self._take(row, element.rows)
            return {each.name: table[each.name] for each in element.properties}
        if element.rows * len(element.properties) > 20 * MAX_TRIANGLES:
            raise ModelError(FAR_TOO_MUCH)
        columns: dict[str, list[Any]] = {each.name: [] for each in element.properties}
        for _ in range(element.rows):
            for name, kind, length_kind in element.properties:
                length = 1 if length_kind is None else int(self._take(self._stored(length_kind), 1)[0])
                values = self._take(self._stored(kind), length)
                columns[name].append(values[0] if length_kind is None else values)
        return columns

    def check_finished(self) -> None:
        """Refuse a file that has numbers left after those that its header counts."""
        rest = self._data[self._offset :]
        if rest and (self._is_text or not is_padding(rest)):
            raise miscounted("it holds more than its header counts")

    def _stored(self, kind: np.dtype[Any]) -> np.dtype[Any]:
        return np.dtype(float) if self._is_text else kind

    def _take(self, kind: np.dtype[Any], count: int) -> NDArray[Any]:
        if count < 0:
            raise miscounted("a count is negative")
        if self._offset + count * kind.itemsize > len(self._data):
            raise cut_off(_TOO_SHORT)
        values = np.frombuffer(self._data, kind, count, self._offset)
        self._offset += values.nbytes
        return values


def read_ply(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of all the file's faces."""
    if b"format binary" not in data.partition(b"end_header")[0]:
        data = decode_text(data).encode()
    head, rest = re.split(rb"end_header[ \t]*\r?\n", data, maxsplit=1)
    elements, is_text = _elements(head.decode("latin-1"))
    if any(element.rows > len(rest) for element in elements.values()):
        raise cut_off(_TOO_SHORT)
    if "face" in elements:
        check_count(elements["face"].rows)
    body = _Body(rest, is_text)
    read = {name: body.columns(element) for name, element in elements.items() if element.properties}
    body.check_finished()
    if "face" not in elements or not elements["face"].rows:
        return Triangles.joined([])
    vertices, faces = read["vertex"], read["face"]
    lists = faces.get("vertex_index") or faces["vertex_indices"]
    sizes = np.array(list(map(len, lists)))
    check_count(int(np.maximum(sizes - 2, 0).sum()))
    indices = np.concatenate(lists).astype(np.intp)
    positions = corners_at(np.column_stack([vertices[axis] for axis in "xyz"]).astype(float), indices)
    triangles, polygons = split_polygons(positions, sizes)
    plain = Triangles.plain(positions[triangles])
    if is_text:
        check_last_line(rest.decode(), plain.corners)
    if (colours := _colours(elements["face"], faces)) is not None:
        return plain._replace(colours=colours[polygons, None].repeat(3, axis=1))
    if (colours := _colours(elements["vertex"], vertices)) is not None:
        return plain._replace(colours=colours[indices[triangles]])
    return plain


def _elements(head: str) -> tuple[dict[str, _Element], bool]:
    """Return the elements that a header declares, and whether the rest of the file is text."""
    elements: dict[str, _Element] = {}
    form, properties = "", list[_Property]()

    def kind(name: str) -> np.dtype[Any]:
        named = np.dtype(_TYPES.get(name, name))
        if named.kind not in "iuf":
            raise ValueError("not a type of number")
        return named.newbyteorder(_BYTE_ORDERS[form])

    for line in head.splitlines():
        match line.split():
            case ["format", form, *_]:
                pass
            case ["element", name, rows]:
                elements[name] = _Element(name, int(rows), properties := [])
            case ["property", "list", length, each, name]:
                properties.append(_Property(name, kind(each), kind(length)))
            case ["property", each, name]:
                properties.append(_Property(name, kind(each), None))
    return elements, form == "ascii"


def _colours(element: _Element, columns: dict[str, Any]) -> Array | None:
    kinds = {each.name: each.kind for each in element.properties}
    for names in (("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue")):
        if kinds.keys() >= set(names):
            values = np.column_stack([columns[name] for name in names]).astype(float)
            return values / 255 if kinds[names[0]].kind != "f" or (values > 2).any() else values
    return None
