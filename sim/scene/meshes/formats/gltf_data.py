"""Unpacks a glTF or GLB file: its JSON, and the arrays in its buffers.

trimesh's reader takes quantised numbers at their face value, and trusts the sizes that a file claims.
"""

import base64
import json
import struct
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

import numpy as np

from sim.engine.geometry import Array
from sim.files.reading import decode_text, describe_os_error
from sim.scene.meshes.formats.draco import decode_draco
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.triangles import FAR_TOO_MUCH, MAX_TRIANGLES, ModelError, cut_off, miscounted
from sim.spelling import shortened

Json = dict[str, Any]

# The head gives the length of the file, and that of the JSON that follows.
_GLB_HEAD = struct.Struct("<8xII4x")
_CHUNK_HEAD_BYTES = 8
_DRACO = "KHR_draco_mesh_compression"
_MESHOPT = {"EXT_meshopt_compression", "KHR_meshopt_compression"}
_EXTENSIONS = {
    _DRACO,
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    # These two change only the lighting, which is always the table's own.
    "KHR_lights_punctual",
    "KHR_materials_unlit",
}
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MOST_VALUES = 10_000_000
_MAX_ROWS = 16 * MAX_TRIANGLES  # A triangle has three corners, each with an index and a few attributes.


class GltfData:
    """One glTF file. Its buffers are read when they are first needed."""

    def __init__(self, data: bytes, folder: ModelFolder) -> None:
        self._folder = folder
        self._buffers: dict[int, memoryview] = {}
        self._own_buffer = memoryview(b"")
        self._decompressed: dict[int, Array] = {}  # the values of the accessors that Draco held
        self._rows_read = 0
        if data.startswith(b"glTF"):
            length, json_length = _GLB_HEAD.unpack_from(data)
            if len(data) < length:
                raise cut_off(f"its header counts {length:,} bytes, and it holds {len(data):,}")
            end = _GLB_HEAD.size + json_length
            data, self._own_buffer = data[_GLB_HEAD.size : end], memoryview(data)[end + _CHUNK_HEAD_BYTES :]
        if data.count(b",") + data.count(b"[") > _MOST_VALUES:
            raise ModelError(f"is past the limit of {_MOST_VALUES:,} values in its JSON. Join its parts.")
        try:
            self.json: Json = json.loads(decode_text(data))
        except json.JSONDecodeError as error:
            raise ModelError(
                f"is cut off or damaged at line {error.lineno:,}, column {error.colno:,} of its JSON. "
                "Export it again."
            ) from None
        unknown = set(self.json.get("extensionsRequired", ())) - _EXTENSIONS
        if unknown & _MESHOPT:
            raise ModelError("is compressed with meshopt. Export it with Draco, or with compression off.")
        if unknown:
            name = shortened(min(unknown))
            raise ModelError(f"requires the extension {name!r}, which is not read. Export it without that.")
        if sum(abs(accessor["count"]) for accessor in self.json.get("accessors", ())) > _MAX_ROWS:
            raise ModelError(FAR_TOO_MUCH)

    def decompress(self, primitives: list[Json]) -> None:
        """Decode any of these primitives that Draco compressed, so that their accessors can be read."""
        packed = {id(each): each for each in primitives if _DRACO in each.get("extensions", {})}.values()
        views = list({each["extensions"][_DRACO]["bufferView"]: None for each in packed})
        if not views:
            return
        meshes = dict(zip(views, decode_draco(self._view(view) for view in views), strict=True))
        accessors = self.json["accessors"]
        for primitive in packed:
            places = primitive["extensions"][_DRACO]
            faces, attributes = meshes[places["bufferView"]]
            # Draco gives a list of triangles, whatever it was given, and may have merged some vertices.
            primitive.pop("mode", None)
            primitive["indices"] = len(accessors)
            accessors.append({"componentType": 5125, "type": "SCALAR"})
            found = {
                primitive["attributes"][name]: attributes[at] for name, at in places["attributes"].items()
            }
            for number, values in (found | {primitive["indices"]: faces}).items():
                self._decompressed[number] = values.reshape(-1, _WIDTHS[accessors[number]["type"]])
                accessors[number]["count"] = len(self._decompressed[number])

    def array(self, number: int) -> Array:
        """Return an accessor's values, with a row for each. Quantised ones are scaled to their range."""
        accessor = self.json["accessors"][number]
        kind, shape = accessor["componentType"], (accessor["count"], _WIDTHS[accessor["type"]])
        # Accessors may be shared, so a small file could unpack to any size. A matrix counts as four rows.
        self._rows_read += abs(shape[0]) * max(shape[1] // 4, 1)
        if self._rows_read > _MAX_ROWS:
            raise ModelError(FAR_TOO_MUCH)
        if number in self._decompressed:
            values = self._decompressed[number].astype(float)
        else:
            values = self._unpacked(accessor, kind, shape) if "bufferView" in accessor else np.zeros(shape)
        if sparse := accessor.get("sparse"):
            count, places = min(sparse["count"], shape[0]), sparse["indices"]
            rows = self._unpacked(places, places["componentType"], (count, 1)).astype(np.intp)
            values[rows[:, 0]] = self._unpacked(sparse["values"], kind, (count, shape[1]))
        if accessor.get("normalized") and _COMPONENTS[kind] != "<f4":
            values = np.maximum(values / np.iinfo(_COMPONENTS[kind]).max, -1)
        return values

    def image(self, number: int) -> bytes:
        """Return the contents of an image's file.

        Raises:
            OSError: if it is another file, which cannot be read.
        """
        image = self.json["images"][number]
        if "uri" in image:
            return _at_uri(image["uri"], self._folder.search)
        return bytes(self._view(image["bufferView"]))

    def _unpacked(self, place: Json, component: int, shape: tuple[int, int]) -> Array:
        kind, view = np.dtype(_COMPONENTS[component]), place["bufferView"]
        stride = self.json["bufferViews"][view].get("byteStride") or kind.itemsize * shape[1]
        data, offset = self._view(view), place.get("byteOffset", 0)
        if min(offset, stride) < 0 or offset + stride * (shape[0] - 1) + kind.itemsize * shape[1] > len(data):
            raise miscounted("an accessor runs past the end of its data")
        return np.ndarray(shape, kind, data, offset, (stride, kind.itemsize)).astype(float)

    def _view(self, number: int) -> memoryview:
        view = self.json["bufferViews"][number]
        if view["buffer"] not in self._buffers:
            self._buffers[view["buffer"]] = self._buffer(self.json["buffers"][view["buffer"]].get("uri"))
        data = self._buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]
        if len(data) < view["byteLength"]:
            raise cut_off("one of its buffers is shorter than it says")
        return data

    def _buffer(self, uri: str | None) -> memoryview:
        if uri is None:
            return self._own_buffer
        try:
            return memoryview(_at_uri(uri, self._folder.read))
        except OSError as error:
            raise ModelError(
                f"keeps its shape in another file, {shortened(unquote(uri))}, which cannot be read: "
                f"{describe_os_error(error)}. Put that file beside it, or export it as one GLB."
            ) from error


def _at_uri(uri: str, read: Callable[[str], bytes]) -> bytes:
    return base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else read(unquote(uri))
