"""Reads PLY files, text or binary, with their images or the colours of their vertices or faces.

trimesh's reader takes a binary file's faces to be all of one size, and splits polygons as fans.
"""

import re
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array
from sim.files.reading import decode_text
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.triangles import (
    FAR_TOO_MUCH,
    MAX_FILE_BYTES,
    MAX_TRIANGLES,
    NO_IMAGE,
    Indices,
    ModelError,
    Triangles,
    bad_line,
    check_count,
    check_last_line,
    corners_at,
    cut_off,
    is_padding,
    miscounted,
    split_polygons,
)

_TOO_SHORT = "it holds less than its header counts"
_LONGEST_HEAD = 1_000_000
_SOME_WORDS = re.compile(rb"(?s).{1,1000000}+\S*+")
_NOT_A_NUMBER = re.compile(rb"[^-+.\deE\s]")
_TEXTURE_FILE = re.compile(r"(?mi)^comment TextureFile (.*\S)")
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


class _Lists(NamedTuple):
    values: NDArray[Any]  # those of all the rows, one after another
    sizes: Indices


class _Body:
    """Hands out the numbers after the header, in order. Text is first packed as doubles."""

    def __init__(self, data: bytes, start: int, is_text: bool) -> None:
        self._data, self._offset = (_packed(data, start), 0) if is_text else (data, start)
        self._is_text = is_text

    def columns(self, element: _Element) -> dict[str, Any]:
        """Return the values of each property: an array, or `_Lists`."""
        if not element.rows:
            return {}
        start = self._offset
        first, self._offset = self._row(element), start
        # Nearly always, each row is laid out as the first is, and all can be taken at once.
        fields: list[tuple[str, np.dtype[Any], tuple[int, ...]]] = []
        for (name, kind, length_kind), values in zip(element.properties, first, strict=True):
            if length_kind is not None:
                fields.append((f"{name} size", self._stored(length_kind), ()))
            fields.append((name, self._stored(kind), values.shape))
        with suppress(ModelError):
            table = self._take(np.dtype(fields), element.rows)
            lists = [each.name for each in element.properties if each.length_kind is not None]
            if all((table[f"{name} size"] == table[name].shape[1]).all() for name in lists):
                flat = {each.name: table[each.name].ravel() for each in element.properties}
                return flat | {
                    name: _Lists(flat[name], table[f"{name} size"].astype(np.intp)) for name in lists
                }
        if all(each.length_kind is None for each in element.properties):
            raise cut_off(_TOO_SHORT)
        self._offset = start
        return self._uneven_columns(element)

    def _uneven_columns(self, element: _Element) -> dict[str, Any]:
        if element.rows * len(element.properties) > 2 * MAX_TRIANGLES:
            raise ModelError(FAR_TOO_MUCH)
        columns: dict[str, Any] = {}
        rows = [self._row(element) for _ in range(element.rows)]
        for (name, _, length_kind), parts in zip(element.properties, zip(*rows, strict=True), strict=True):
            values = np.concatenate(parts)
            columns[name] = values if length_kind is None else _Lists(values, np.array(list(map(len, parts))))
        return columns

    def _row(self, element: _Element) -> list[NDArray[Any]]:
        return [
            self._take(
                self._stored(kind), 1 if length is None else int(self._take(self._stored(length), 1)[0])
            )
            for _, kind, length in element.properties
        ]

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


def _packed(data: bytes, start: int) -> bytes:
    """Return the numbers of a text as doubles. It is split a part at a time, to spare memory."""
    parts = []
    for part in _SOME_WORDS.finditer(data, start):
        try:
            parts.append(np.array(part[0].split(), dtype=float).tobytes())
        except ValueError:
            damage = _NOT_A_NUMBER.search(data, part.start())
            raise bad_line(data.decode("latin-1"), (damage or part).start()) from None
        if sum(map(len, parts)) > MAX_FILE_BYTES:
            raise ModelError(FAR_TOO_MUCH)
    return b"".join(parts)


def read_ply(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of all the file's faces."""
    if b"format binary" not in data[: data.find(b"end_header")]:
        data = decode_text(data).encode()
    if not (end := re.search(rb"end_header[ \t]*\r?\n", data[:_LONGEST_HEAD])):
        raise ValueError("no header")
    head = data[: end.start()].decode(errors="replace")
    elements, is_text = _elements(head)
    if any(element.rows > len(data) - end.end() for element in elements.values()):
        raise cut_off(_TOO_SHORT)
    if "face" in elements:
        check_count(elements["face"].rows)
    body = _Body(data, end.end(), is_text)
    read = {name: body.columns(element) for name, element in elements.items() if element.properties}
    body.check_finished()
    if not read.get("face"):
        return Triangles.joined([])
    vertices, faces = read["vertex"], read["face"]
    listed, sizes = faces.get("vertex_index") or faces["vertex_indices"]
    check_count(int(np.maximum(sizes - 2, 0).sum()))
    indices = listed.astype(np.intp)
    positions = corners_at(np.column_stack([vertices[axis] for axis in "xyz"]).astype(float), indices)
    triangles, polygons = split_polygons(positions, sizes)
    plain = Triangles.plain(positions[triangles])
    if is_text:
        check_last_line(data.decode(), plain.corners)
    if (names := _TEXTURE_FILE.findall(head)) and (uvs := _uvs(vertices, faces, indices)) is not None:
        numbers = [folder.add_image(name, partial(folder.search, name), ("repeat",) * 2) for name in names]
        chosen = faces.get("texnumber", np.zeros(len(sizes))).astype(np.intp).clip(0, len(names) - 1)
        if max(numbers) != NO_IMAGE:
            return plain._replace(uvs=uvs[triangles], images=np.array(numbers)[chosen[polygons]])
    if (colours := _colours(elements["face"], faces)) is not None:
        return plain._replace(colours=colours[polygons, None].repeat(3, axis=1))
    if (colours := _colours(elements["vertex"], vertices)) is not None:
        return plain._replace(colours=colours[indices[triangles]])
    return plain


def _uvs(vertices: dict[str, Any], faces: dict[str, Any], indices: Indices) -> Array | None:
    """Return the place in an image of each face's corners, one after another, or None if there are none."""
    if isinstance(listed := faces.get("texcoord"), _Lists) and len(listed.values) == 2 * len(indices):
        return listed.values.reshape(-1, 2).astype(float)
    for u, v in (("s", "t"), ("u", "v"), ("texture_u", "texture_v")):
        if u in vertices and v in vertices:
            return np.column_stack([vertices[u], vertices[v]]).astype(float)[indices]
    return None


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
