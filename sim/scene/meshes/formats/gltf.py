"""Reads the scene of a glTF or GLB file, with its base colours, textures and vertex colours."""

import math
from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np

from sim.engine.geometry import IDENTITY, ORIGIN, Array, rotate
from sim.engine.visual_mesh import GAMMA, Wrap
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.gltf_data import GltfData, Json
from sim.scene.meshes.formats.triangles import (
    NO_IMAGE,
    Indices,
    ModelError,
    Triangles,
    check_count,
    corners_at,
)

MAX_PARTS = 2000
MAX_DEPTH = 64

_TRIANGLES, _STRIP, _FAN = 4, 5, 6  # the modes of a primitive that have a surface
_WRAPS: dict[int | None, Wrap] = {33071: "clamp", 33648: "mirror"}
_TOO_MANY_PARTS = f"has over {MAX_PARTS:,} parts. Join them."


def read_gltf(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of every node of the file's scene, each where it stands."""
    file = GltfData(data, folder)
    meshes, nodes = file.json.get("meshes", []), file.json.get("nodes", [])
    if sum(_parts(node, meshes) for node in nodes) > MAX_PARTS:
        raise ModelError(_TOO_MANY_PARTS)
    placed = [
        (primitive, matrix)
        for node, matrix in _placed_nodes(file.json)
        if "mesh" in node
        for primitive in meshes[node["mesh"]]["primitives"]
        if primitive.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN)
    ]
    check_count(sum(_triangle_count(file.json, primitive) for primitive, _ in placed))
    reader = _PrimitiveReader(file, folder)
    parts = []
    for primitive, matrix in placed:
        part = reader.triangles(primitive)
        moved = part._replace(corners=part.corners @ matrix[:3, :3].T + matrix[:3, 3])
        parts.append(moved.flipped(bool(np.linalg.det(matrix[:3, :3]) < 0)))  # as a mirror leaves them
    return Triangles.joined(parts)


def _parts(node: Json, meshes: list[Json]) -> int:
    return max(len(meshes[node["mesh"]]["primitives"]), 1) if "mesh" in node else 1


def _placed_nodes(file: Json) -> Iterator[tuple[Json, Array]]:
    """Yield each node of the scene, with the matrix that takes it to its place."""
    nodes = file.get("nodes", [])
    if scenes := file.get("scenes"):
        roots = scenes[file.get("scene", 0)].get("nodes", ())
    else:
        roots = sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))
    level, parts = [(number, np.eye(4)) for number in roots], 0
    for _ in range(MAX_DEPTH):
        below: list[tuple[int, Array]] = []
        for number, above in level:
            node = nodes[number]
            parts += _parts(node, file.get("meshes", []))
            if max(parts, len(below)) > MAX_PARTS:
                raise ModelError(_TOO_MANY_PARTS)
            matrix = above @ _matrix(node)
            yield node, matrix
            below += [(child, matrix) for child in node.get("children", ())]
        level = below
    if level:
        raise ModelError(f"has parts nested over {MAX_DEPTH} deep. Join them.")


def _matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], dtype=float).reshape(4, 4).T
    matrix, rotation = np.eye(4), np.array(node.get("rotation", IDENTITY), dtype=float)
    matrix[:3, :3] = rotate(rotation / np.linalg.norm(rotation), np.diag(node.get("scale", (1, 1, 1)))).T
    matrix[:3, 3] = node.get("translation", ORIGIN)
    return matrix


def _triangle_count(file: Json, primitive: Json) -> int:
    corners = int(file["accessors"][primitive.get("indices", primitive["attributes"]["POSITION"])]["count"])
    return max(corners // 3 if primitive.get("mode", _TRIANGLES) == _TRIANGLES else corners - 2, 0)


class _PrimitiveReader:
    """Reads the primitives of one file, which share its images."""

    def __init__(self, file: GltfData, folder: ModelFolder) -> None:
        self._file, self._folder = file, folder
        self._images: dict[tuple[int, Wrap, Wrap], int] = {}

    def triangles(self, primitive: Json) -> Triangles:
        """Return a primitive's triangles, in the frame of its node."""
        file, attributes = self._file, primitive["attributes"]
        points = file.array(attributes["POSITION"]).reshape(-1, 3)
        indices = self._indices(primitive, len(points))
        part = Triangles.plain(corners_at(points, indices))
        factor, texture = self._base_colour(primitive)
        if factor or "COLOR_0" in attributes:
            linear = np.ones_like(part.colours) * (factor or (1, 1, 1))[:3]
            if "COLOR_0" in attributes:
                linear *= file.array(attributes["COLOR_0"])[indices, :3]
            part = part._replace(colours=np.clip(linear, 0, 1) ** (1 / GAMMA))
        shift = texture.get("extensions", {}).get("KHR_texture_transform", {})
        uv_set = f"TEXCOORD_{shift.get('texCoord', texture.get('texCoord', 0))}"
        if texture and uv_set in attributes:
            uvs = _shifted(file.array(attributes[uv_set])[indices], shift)
            part = part._replace(uvs=uvs, images=np.full(len(uvs), self._image(texture["index"])))
        return part

    def _indices(self, primitive: Json, points: int) -> Indices:
        listed = self._file.array(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(points)
        steps = np.arange(_triangle_count(self._file.json, primitive))[:, None]
        places = {
            _TRIANGLES: 3 * steps + (0, 1, 2),
            _STRIP: steps + np.where(steps % 2, (0, 2, 1), (0, 1, 2)),
            _FAN: steps * (0, 1, 1) + (0, 1, 2),
        }
        indices: Indices = listed[places[primitive.get("mode", _TRIANGLES)]].astype(np.intp)
        return indices

    def _base_colour(self, primitive: Json) -> tuple[list[float] | None, Json]:
        material = self._file.json["materials"][primitive["material"]] if "material" in primitive else {}
        if older := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
            return older.get("diffuseFactor"), older.get("diffuseTexture", {})
        usual = material.get("pbrMetallicRoughness", {})
        return usual.get("baseColorFactor"), usual.get("baseColorTexture", {})

    def _image(self, number: int) -> int:
        file = self._file
        texture = file.json["textures"][number]
        others = (extension.get("source") for extension in texture.get("extensions", {}).values())
        source = texture.get("source", next(others, None))
        if source is None:
            return NO_IMAGE
        sampler = file.json["samplers"][texture["sampler"]] if "sampler" in texture else {}
        key = (source, _WRAPS.get(sampler.get("wrapS"), "repeat"), _WRAPS.get(sampler.get("wrapT"), "repeat"))
        if key not in self._images:
            uri = file.json["images"][source].get("uri", "data:")
            name = f"image {source}" if uri.startswith("data:") else unquote(uri)
            self._images[key] = self._folder.add_image(name, lambda: file.image(source), key[1:])
        return self._images[key]


def _shifted(uvs: Array, shift: Json) -> Array:
    """Apply a texture's transform, and count V from the image's bottom instead of its top."""
    cos, sin = math.cos(shift.get("rotation", 0)), math.sin(shift.get("rotation", 0))
    moved = uvs * shift.get("scale", 1) @ np.array([[cos, -sin], [sin, cos]]) + shift.get("offset", 0)
    upright: Array = moved * (1, -1) + (0, 1)
    return upright
