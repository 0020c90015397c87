"""Exports an excerpt of a recording as an animated glTF file, in metres and with Y up."""

import hashlib
import io
import json
import math
import struct
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    CullFaceAttrib,
    Geom,
    GeomNode,
    MaterialAttrib,
    NodePath,
    RenderState,
    SamplerState,
    Texture,
    TextureAttrib,
)
from PIL import Image

from sim.engine.geometry import Array, from_degrees
from sim.engine.layout import TABLE, TICKS_PER_SECOND
from sim.files.writing import written_slowly
from sim.replay.excerpt import Excerpt
from sim.view.render.lighting import HighQuality
from sim.view.render.meshes import METRES, vertex_format
from sim.view.render.orbit import FIELD_OF_VIEW_DEG, Orbit
from sim.view.render.table_view import TableView
from sim.view.window import open_window

VERTICES, INDICES = 34962, 34963  # These codes say what a buffer view is for.

_COMPONENTS = {"<u2": 5123, "<u4": 5125, "<f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
_HEAD, _CHUNK_HEAD = struct.Struct("<4sII"), struct.Struct("<I4s")

Json = dict[str, Any]

_WRAPS = {SamplerState.WM_clamp: 33071, SamplerState.WM_mirror: 33648}
_REPEAT, _LINEAR, _MIPMAPPED = 10497, 9729, 9987
_LARGEST_PNG = 512 * 512  # An opaque image with more pixels is taken for a photograph, and kept as JPEG.

TOLERANCE_MM = 0.05
# This applies to each part of a quaternion, and comes to about a tenth of a degree.
TOLERANCE_OF_ROTATION = 0.0005
_TOLERANCES = np.array([TOLERANCE_MM] * 3 + [TOLERANCE_OF_ROTATION] * 4)

_PROP_STRIDE = 10  # Which props are showing is checked once in this many frames.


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


def y_up(vectors: Array) -> Array:
    """Return vectors, or quaternions that end in w, in glTF's axes: the table's Z is Y, and its Y is −Z."""
    turned = vectors.copy()
    turned[..., 1], turned[..., 2] = vectors[..., 2], -vectors[..., 1]
    return turned


class MeshWriter:
    """Adds nodes' triangles, materials and images to a glTF document."""

    def __init__(self, glb: Glb) -> None:
        self._glb = glb
        self._textures: dict[Texture, int] = {}
        self._format = vertex_format(textured=True)

    def mesh(self, node: NodePath, frame: NodePath) -> int | None:
        """Add all that is under a node, as it lies in a frame, and return the mesh if there is any.

        What has no material or image is a mark, such as the ring round an egg, and is left out.
        """
        primitives = []
        for part in (node, *node.find_all_matches("*/**")):
            if isinstance(drawn := part.node(), GeomNode):
                matrix = np.array(part.get_mat(frame))
                for geom, own_state in zip(drawn.get_geoms(), drawn.get_geom_states(), strict=True):
                    state = part.get_net_state().compose(own_state)
                    if geom.get_num_primitives() and (material := self._material(state)) is not None:
                        textured = _texture_in(state) is not None
                        primitives.append(self._primitive(geom, matrix, textured) | {"material": material})
        return self._glb.add("meshes", {"primitives": primitives}) if primitives else None

    def _primitive(self, geom: Geom, matrix: Array, textured: bool) -> Json:
        glb, vertices = self._glb, geom.get_vertex_data()
        table = np.frombuffer(vertices.convert_to(self._format).get_array(0).get_handle().get_data(), "f4")
        points, normals, colours, uvs = np.split(table.reshape(-1, 12).astype(float), [3, 6, 10], axis=1)
        matrix = matrix.round(6)  # Rounding makes two copies of a model come to the same bytes.
        normals = normals @ np.linalg.pinv(matrix[:3, :3]).T
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        normals = np.where(lengths > 1e-6, normals / np.maximum(lengths, 1e-6), (0, 0, 1))
        attributes = {
            "POSITION": glb.accessor(y_up(points @ matrix[:3, :3] + matrix[3, :3]), "<f4", VERTICES),
            "NORMAL": glb.accessor(y_up(normals), "<f4", VERTICES),
        }
        if vertices.has_column("color") and (colours < 1).any():
            attributes["COLOR_0"] = glb.accessor(np.rint(colours.clip(0, 1) * 65535), "<u2", VERTICES)
        if textured:
            attributes["TEXCOORD_0"] = glb.accessor(uvs * (1, -1) + (0, 1), "<f4", VERTICES)
        corners = b""
        for primitive in geom.decompose().get_primitives():
            triangles = primitive.make_copy()
            triangles.make_indexed()
            triangles.set_index_type(Geom.NT_uint32)
            corners += triangles.get_vertices().get_handle().get_data()
        indices = glb.accessor(np.frombuffer(corners, "u4"), "<u2" if len(points) < 65535 else "<u4", INDICES)
        return {"attributes": attributes, "indices": indices}

    def _material(self, state: RenderState) -> int | None:
        painted = cast(MaterialAttrib | None, state.get_attrib(MaterialAttrib))
        texture = _texture_in(state)
        if painted and not painted.is_off():
            paint = painted.get_material()
            surface: Json = {
                "baseColorFactor": [round(min(part, 1), 4) for part in paint.get_base_color()],
                "metallicFactor": round(paint.metallic, 4),
                "roughnessFactor": round(paint.roughness, 4),
            }
        elif texture:  # This is a print, which the window shows unlit.
            surface = {"metallicFactor": 0, "roughnessFactor": 1}
        else:
            return None
        material: Json = {"pbrMetallicRoughness": surface}
        if texture:
            surface["baseColorTexture"] = {"index": self._texture(texture)}
            if texture.num_components == 4:
                material["alphaMode"] = "MASK"
        culling = cast(CullFaceAttrib | None, state.get_attrib(CullFaceAttrib))
        if culling and culling.get_actual_mode() == CullFaceAttrib.M_cull_none:
            material["doubleSided"] = True
        return self._glb.add("materials", material)

    def _texture(self, texture: Texture) -> int:
        if texture not in self._textures:
            glb, mode = self._glb, "RGBA" if texture.num_components == 4 else "RGB"
            size, pixels = (texture.x_size, texture.y_size), bytes(texture.get_ram_image_as(mode))
            kind = "jpeg" if mode == "RGB" and size[0] * size[1] > _LARGEST_PNG else "png"
            image = Image.frombytes(mode, size, pixels, "raw", mode, 0, -1)
            image.save(packed := io.BytesIO(), kind, quality=90)
            source = glb.add(
                "images", {"bufferView": glb.view(packed.getvalue()), "mimeType": f"image/{kind}"}
            )
            across, down = (_WRAPS.get(wrap, _REPEAT) for wrap in (texture.wrap_u, texture.wrap_v))
            sampler = {"wrapS": across, "wrapT": down, "magFilter": _LINEAR, "minFilter": _MIPMAPPED}
            self._textures[texture] = glb.add(
                "textures", {"source": source, "sampler": glb.add("samplers", sampler)}
            )
        return self._textures[texture]


def _texture_in(state: RenderState) -> Texture | None:
    textures = cast(TextureAttrib | None, state.get_attrib(TextureAttrib))
    return textures.get_texture() if textures and textures.get_num_on_stages() else None


class Track(NamedTuple):
    """One piece's keys, between which it moves evenly. A pose is NaN from when the piece leaves play."""

    ticks: Array
    poses: Array


def tracks_of(frames: Iterable[tuple[int, Array]], last_tick: int) -> list[Track]:
    """Return a track for each row of the poses, which keeps within the tolerances at every tick.

    A piece gets a key when it has strayed from its last one, so a pile at rest costs nothing.
    """
    frames = iter(frames)
    tick, poses = next(frames)
    held, keyed_at = poses.copy(), np.full(len(poses), tick)
    every_row = np.arange(len(poses))
    keys = [np.column_stack([every_row, keyed_at, held])]

    def add(rows: np.typing.NDArray[np.intp], tick: int) -> None:
        keys.append(np.column_stack([rows, np.full(len(rows), tick), held[rows]]))
        keyed_at[rows] = tick

    for tick, poses in frames:
        # A quaternion and its negative are one rotation, and some players would go the long way round.
        poses = poses.copy()
        poses[(poses[:, 3:] * held[:, 3:]).sum(axis=1) < 0, 3:] *= -1
        came_or_went = np.isnan(poses[:, 0]) != np.isnan(held[:, 0])
        rows = np.flatnonzero(came_or_went | (np.abs(poses - held) > _TOLERANCES).any(axis=1))
        add(rows[keyed_at[rows] < tick - 1], tick - 1)  # The piece was still until now.
        held[rows] = poses[rows]
        add(rows, tick)
    add(every_row[keyed_at < last_tick], last_tick)
    table = np.concatenate(keys)
    table = table[np.argsort(table[:, 0], kind="stable")]
    by_row = np.split(table, np.searchsorted(table[:, 0], every_row[1:]))[: len(every_row)]
    return [Track(own[:, 1], own[:, 2:]) for own in by_row]


def export_gltf(excerpt: Excerpt, out: Path) -> int:
    """Write the table, the pieces and their motion as a .glb file, and return its number of keys.

    The animation runs by the recording's clock, from 0 at the excerpt's start. It opens the process's one
    window, off screen, to make the models; nothing is drawn.
    """
    setup, glb = excerpt.recording.setup, Glb()
    window = open_window((64, 64), on_screen=False)
    table = TableView(window, HighQuality(window), setup.scene, setup.layout)
    root, pieces = table.renderer.root, table.renderer.nodes
    meshes, animation = MeshWriter(glb), _Animation(glb, excerpt.first)
    tracks = dict(zip(setup.layout.rows, tracks_of(excerpt.frames(), excerpt.last), strict=True))
    nodes = [glb.add("nodes", _camera(glb, table.overlay.first_view(next(excerpt.frames())[1])))]
    for name, node in pieces.items():
        if name not in tracks:
            nodes.append(glb.add("nodes", {"name": name, "mesh": meshes.mesh(node, root)}))
        elif not np.isnan(tracks[name].poses).all():
            nodes.append(animation.add_piece({"name": name, "mesh": meshes.mesh(node, node)}, tracks[name]))
    # A viewer centres on all that there is, so with the room or the table's legs it would miss the game.
    not_props = {*pieces.values(), root.find("room")}
    props = [node for node in root.get_children() if node not in not_props]
    ticks, shown = _props_shown(table, excerpt, props)
    for number, (node, own) in enumerate(zip(props, shown.T, strict=True), start=1):
        if own.any() and (mesh := meshes.mesh(node, root)) is not None:
            nodes.append(animation.add_prop({"name": f"{TABLE} {number}", "mesh": mesh}, ticks, own))
    glb.add("scenes", {"name": setup.scene.name, "nodes": nodes})
    animation.finish(setup.scene.name)
    with written_slowly(out) as file:
        glb.write(file)
    return animation.keys


class _Animation:
    """The channels of the file's one animation. What is out of play has a scale of 0."""

    def __init__(self, glb: Glb, first_tick: int) -> None:
        self.keys = 0
        self._glb, self._first_tick = glb, first_tick
        self._samplers: list[Json] = []
        self._channels: list[Json] = []

    def add_piece(self, node: Json, track: Track) -> int:
        """Add a node that follows a track, and return its index."""
        present = ~np.isnan(track.poses[:, 0])
        places, rotations = y_up(track.poses[present, :3] * METRES), y_up(track.poses[present, 3:])
        at_first = {"translation": places[0].tolist(), "rotation": rotations[0].tolist()}
        index = self.add_prop(node | at_first, track.ticks, present)
        self._add_channel(index, "translation", track.ticks[present], places, "LINEAR")
        self._add_channel(index, "rotation", track.ticks[present], rotations, "LINEAR")
        return index

    def add_prop(self, node: Json, ticks: Array, shown: np.typing.NDArray[np.bool_]) -> int:
        """Add a node that shows or not from each of some ticks on, and return its index."""
        index = self._glb.add("nodes", node if shown[0] else node | {"scale": [0, 0, 0]})
        if not shown.all():
            kept = np.diff(shown, prepend=not shown[0])
            kept[-1] = True
            self._add_channel(index, "scale", ticks[kept], np.outer(shown[kept], np.ones(3)), "STEP")
        return index

    def finish(self, name: str) -> None:
        """Add the animation to the document, unless there is nothing in it."""
        if self._channels:
            self._glb.add(
                "animations", {"name": name, "samplers": self._samplers, "channels": self._channels}
            )

    def _add_channel(self, node: int, path: str, ticks: Array, values: Array, interpolation: str) -> None:
        # After three days of recording, single precision no longer tells two ticks apart.
        times, kept = np.unique(
            ((ticks - self._first_tick) / TICKS_PER_SECOND).astype("f4"), return_index=True
        )
        accessors = {
            "input": self._glb.accessor(times, "<f4"),
            "output": self._glb.accessor(values[kept], "<f4"),
        }
        self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        self._samplers.append(accessors | {"interpolation": interpolation})
        self.keys += len(times)


def _props_shown(
    table: TableView, excerpt: Excerpt, props: list[NodePath]
) -> tuple[Array, np.typing.NDArray[np.bool_]]:
    """Return some ticks, and which props show at each: a game may lift a roof from over its pieces."""
    ticks, shown = [], []
    for tick, poses in islice(excerpt.frames(), 0, None, _PROP_STRIDE):
        table.overlay.portrait(poses, excerpt.recording.take_at(tick).start.checkpoint)
        ticks.append(tick)
        shown.append([not node.node().is_overall_hidden() for node in props])
    return np.array(ticks, dtype=float), np.array(shown)


def _camera(glb: Glb, view: Orbit) -> Json:
    lens = {"yfov": math.radians(FIELD_OF_VIEW_DEG), "znear": view.distance_mm * METRES / 12}
    return {
        "name": "camera",
        "camera": glb.add("cameras", {"type": "perspective", "perspective": lens}),
        "translation": y_up(view.eye * METRES).tolist(),
        "rotation": from_degrees(-view.pitch_deg, view.heading_deg, 0),
    }
