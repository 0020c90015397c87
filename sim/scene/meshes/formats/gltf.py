"""Reads the scene of a glTF or GLB file, with its base colours, textures and vertex colours."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count, takewhile
from urllib.parse import unquote

import numpy as np

from sim.engine.geometry import IDENTITY, ORIGIN, Array, rotate
from sim.engine.visual_mesh import GAMMA, Wrap
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.gltf_data import GltfData, Json
from sim.scene.meshes.formats.triangles import (
    MAX_DEPTH,
    MAX_PARTS,
    NO_IMAGE,
    TOO_DEEP,
    TOO_MANY_PARTS,
    Indices,
    ModelError,
    Triangles,
    check_count,
    corners_at,
    miscounted,
)

_TRIANGLES, _STRIP, _FAN = 4, 5, 6  # the modes of a primitive that have a surface
_WRAPS: dict[int | None, Wrap] = {33071: "clamp", 33648: "mirror"}


def read_gltf(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of every node of the file's scene, each where it stands."""
    file = GltfData(data, folder)
    meshes, nodes = file.json.get("meshes", []), file.json.get("nodes", [])
    if sum(_parts(node, meshes) for node in nodes) > MAX_PARTS:
        raise ModelError(TOO_MANY_PARTS)
    scenes = file.json.get("scenes")
    roots = scenes[file.json.get("scene", 0)].get("nodes", ()) if scenes else _roots(nodes)
    placed = [
        (nodes[number], primitive, matrix)
        for number, matrix in _placed_nodes(file.json, roots)
        if "mesh" in nodes[number]
        for primitive in meshes[nodes[number]["mesh"]]["primitives"]
        if primitive.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN)
    ]
    instances = [_instance_count(file.json, node) for node, _, _ in placed]
    if sum(instances) > MAX_PARTS:
        raise ModelError(TOO_MANY_PARTS)
    file.decompress([primitive for _, primitive, _ in placed])
    counts = [_triangle_count(file.json, primitive) for _, primitive, _ in placed]
    check_count(sum(each * max(copies, 1) for each, copies in zip(counts, instances, strict=True)))
    reader = _PrimitiveReader(file, folder)
    return Triangles.joined([part for each in placed for part in reader.placed(*each)])


def _instancing(node: Json) -> Json:
    """Return the accessors that place the copies of a node's mesh. Most nodes have none."""
    attributes: Json = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    return attributes


def _instance_count(file: Json, node: Json) -> int:
    return max((abs(file["accessors"][number]["count"]) for number in _instancing(node).values()), default=1)


def _roots(nodes: list[Json]) -> list[int]:
    return sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))


def _parts(node: Json, meshes: list[Json]) -> int:
    return max(len(meshes[node["mesh"]]["primitives"]), 1) if "mesh" in node else 1


def _placed_nodes(file: Json, roots: Iterable[int]) -> Iterator[tuple[int, Array]]:
    """Yield the number of each root and each node below it, with the matrix that takes it to its place."""
    nodes = file.get("nodes", [])
    level, parts = [(number, np.eye(4)) for number in roots], 0
    for _ in range(MAX_DEPTH):
        below: list[tuple[int, Array]] = []
        for number, above in level:
            node = nodes[number]
            parts += _parts(node, file.get("meshes", []))
            if max(parts, len(below)) > MAX_PARTS:
                raise ModelError(TOO_MANY_PARTS)
            matrix = above @ _matrix(node)
            yield number, matrix
            below += [(child, matrix) for child in node.get("children", ())]
        level = below
    if level:
        raise ModelError(TOO_DEEP)


def _matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], dtype=float).reshape(4, 4).T
    matrix, rotation = np.eye(4), np.array(node.get("rotation", IDENTITY), dtype=float)
    matrix[:3, :3] = rotate(rotation / np.linalg.norm(rotation), np.diag(node.get("scale", (1, 1, 1)))).T
    matrix[:3, 3] = node.get("translation", ORIGIN)
    return matrix


def _triangle_count(file: Json, primitive: Json) -> int:
    corners = int(file["accessors"][primitive.get("indices", primitive["attributes"]["POSITION"])]["count"])
    if primitive.get("mode", _TRIANGLES) != _TRIANGLES:
        return max(corners - 2, 0)
    if corners % 3:
        raise miscounted(f"a mesh has {corners:,} corners, which do not make whole triangles")
    return max(corners // 3, 0)


class _PrimitiveReader:
    """Reads the primitives of one file, which share its images."""

    def __init__(self, file: GltfData, folder: ModelFolder) -> None:
        self._file, self._folder = file, folder
        self._images: dict[tuple[int, Wrap, Wrap], int] = {}

    def placed(self, node: Json, primitive: Json, matrix: Array) -> Iterator[Triangles]:
        """Yield each instance of a node's primitive where it stands, in its default pose."""
        points = self._morphed(node, primitive)
        indices = self._indices(primitive, len(points))
        part = self._painted(Triangles.plain(corners_at(points, indices)), primitive, indices)
        if "skin" in node and "JOINTS_0" in primitive["attributes"]:
            # The joints alone place a skinned mesh. The format says to ignore its node's transform.
            yield part.moved(self._skin_matrices(node["skin"], primitive["attributes"], indices))
            return
        columns = {name.lower(): self._file.array(number) for name, number in _instancing(node).items()}
        for row in range(_instance_count(self._file.json, node)):
            yield part.moved(matrix @ _matrix({name: values[row] for name, values in columns.items()}))

    def _morphed(self, node: Json, primitive: Json) -> Array:
        """Return a primitive's points, with its morph targets added by their default weights."""
        points = self._file.array(primitive["attributes"]["POSITION"]).reshape(-1, 3)
        weights = node.get("weights", self._file.json["meshes"][node["mesh"]].get("weights", ()))
        for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
            if weight and "POSITION" in target:
                points += weight * self._file.array(target["POSITION"]).reshape(points.shape)
        return points

    @cached_property
    def _node_matrices(self) -> dict[int, Array]:
        return dict(_placed_nodes(self._file.json, _roots(self._file.json["nodes"])))

    def _skin_matrices(self, number: int, attributes: Json, indices: Indices) -> Array:
        """Return a matrix for each corner: the weighted mean of the matrices of its joints."""
        file, skin = self._file, self._file.json["skins"][number]
        if len(skin["joints"]) > MAX_PARTS:
            raise ModelError(TOO_MANY_PARTS)
        joints = np.array([self._node_matrices[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            joints = joints @ file.array(skin["inverseBindMatrices"])[: len(joints)].reshape(-1, 4, 4).mT
        used, places = np.unique(indices, return_inverse=True)
        sums = np.zeros((len(used), 4, 4))
        for group in takewhile(lambda group: f"JOINTS_{group}" in attributes, count()):
            chosen = file.array(attributes[f"JOINTS_{group}"])[used]
            weights = file.array(attributes[f"WEIGHTS_{group}"])[used]
            for joint, weight in zip(chosen.T.astype(np.intp), weights.T, strict=True):
                sums += weight[:, None, None] * joints[np.where(weight, joint, 0)]
        totals = sums[:, 3:, 3:]  # Each matrix has a 1 there, so this is the sum of the weights.
        if (totals <= 0).any():
            raise ModelError("has skinned vertices that follow no joint. Export it without its armature.")
        matrices: Array = (sums / totals)[places.reshape(indices.shape)]
        return matrices

    def _painted(self, part: Triangles, primitive: Json, indices: Indices) -> Triangles:
        file, attributes = self._file, primitive["attributes"]
        factor, texture = self._base_colour(primitive)
        if factor or "COLOR_0" in attributes:
            linear = np.ones(part.colours.shape) * (factor or (1, 1, 1))[:3]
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
        if (mode := primitive.get("mode", _TRIANGLES)) != _TRIANGLES:
            steps = np.arange(_triangle_count(self._file.json, primitive))[:, None]
            strip = steps + np.where(steps % 2, (0, 2, 1), (0, 1, 2))
            listed = listed[strip if mode == _STRIP else steps * (0, 1, 1) + (0, 1, 2)]
        return listed.astype(np.intp).reshape(-1, 3)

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
