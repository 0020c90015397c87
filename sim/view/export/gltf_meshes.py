"""Turns what Panda3D would draw into glTF meshes, so that a file holds the same models as the window."""

import io
from typing import cast

import numpy as np
from panda3d.core import (
    CullFaceAttrib,
    Geom,
    GeomNode,
    GeomVertexArrayFormat,
    GeomVertexFormat,
    MaterialAttrib,
    NodePath,
    RenderState,
    SamplerState,
    Texture,
    TextureAttrib,
)
from PIL import Image

from sim.engine.geometry import Array
from sim.view.export.glb import INDICES, VERTICES, Glb, Json

_WRAPS = {SamplerState.WM_clamp: 33071, SamplerState.WM_mirror: 33648}
_REPEAT, _LINEAR, _MIPMAPPED = 10497, 9729, 9987
_LARGEST_PNG = 512 * 512  # pixels; a larger opaque image is a photograph's size, and is kept as JPEG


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
        columns = GeomVertexArrayFormat()
        columns.add_column("vertex", 3, Geom.NT_float32, Geom.C_point)
        columns.add_column("normal", 3, Geom.NT_float32, Geom.C_normal)
        columns.add_column("color", 4, Geom.NT_float32, Geom.C_color)
        columns.add_column("texcoord", 2, Geom.NT_float32, Geom.C_texcoord)
        self._format = GeomVertexFormat.register_format(columns)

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
        matrix = matrix.round(6)  # so that two copies of a model come to the same bytes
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
        elif texture:  # a print that the window shows unlit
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
