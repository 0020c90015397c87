"""Makes model files for tests."""

import io
import json
import zipfile

import numpy as np
import trimesh
from helpers import sandbox
from PIL import Image

from sim.core.definition import lay_out
from sim.scene.meshes.booleans import arrays_of

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
ASKEW = trimesh.transformations.euler_matrix(0.3, 0.7, 1.1) @ trimesh.transformations.translation_matrix(
    (9, 5, 70)
)


def block(size, at=(0, 0, 0)):
    return trimesh.creation.box(size).apply_translation(at)


def inverted(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces[:, ::-1], process=False)


def mesh_of(manifold):
    return trimesh.Trimesh(*arrays_of(manifold), process=False)


def stl(folder, *meshes, name="piece.stl"):
    """Write shells one after another, as they are, and return the file's path."""
    (folder / name).write_bytes(trimesh.util.concatenate(meshes).export(file_type="stl"))
    return folder / name


def three_mf_mesh(mesh, keys=lambda a, b, c: ""):
    """Return a mesh as 3MF's XML, with more keys for each triangle."""
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>\n' for x, y, z in mesh.vertices)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}" {keys(a, b, c)}/>\n' for a, b, c in mesh.faces)
    return f"<mesh><vertices>{points}</vertices><triangles>{faces}</triangles></mesh>"


def three_mf_part(resources, build="", keys=""):
    schemas = "http://schemas.microsoft.com/3dmanufacturing"
    return (
        f'<model xmlns="{schemas}/core/2015/02" xmlns:m="{schemas}/material/2015/02" '
        f'xmlns:p="{schemas}/production/2015/06" {keys}>'
        f"<resources>{resources}</resources><build>{build}</build></model>"
    )


def three_mf(resources, build='<item objectid="9"/>', keys="", files=None):
    """Return the bytes of a 3MF file, whose root part is 3D/main.model."""
    kind = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"
    links = f'<Relationships><Relationship Target="/3D/Main.model" Type="{kind}"/></Relationships>'
    parts = {"_rels/.rels": links, "3D/main.model": three_mf_part(resources, build, keys)}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (parts | (files or {})).items():
            archive.writestr(name, data)
    return file.getvalue()


def piece(path, position_mm=(0, 0, 50), **keys):
    return {"model": str(path), "position_mm": position_mm} | keys


def layout_of(path, **keys):
    return lay_out(sandbox(piece(path, **keys)))


def shape_of(path, **keys):
    return layout_of(path, **keys).shape_of("piece 0")


def surface_of(path, **keys):
    (surface,) = layout_of(path, **keys).surfaces.values()
    return surface


def encoded(image, kind="PNG"):
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()


def quarters(side=32):
    """An image that is red and green along its top, and blue and yellow along its bottom."""
    pixels = np.array([[RED, GREEN], [BLUE, YELLOW]], dtype="u1")
    return Image.fromarray(pixels).resize((side, side), Image.Resampling.NEAREST)


def tile_gltf(folder, change=lambda file: None, size=(0.2, 0.01, 0.2)):
    """Write a tile that shows `quarters` upright from above, as a .gltf with two files beside it."""
    tile = block(size)
    uvs = tile.vertices[:, [0, 2]] / (size[0], size[2]) + 0.5
    arrays = [tile.vertices.astype("<f4"), tile.faces.astype("<u4").reshape(-1, 1), uvs.astype("<f4")]
    starts = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "indices": 1, "material": 0}
    file = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "skins/my%20skin.png"}],
        "accessors": [
            {"bufferView": view, "componentType": component, "count": len(arrays[view]), "type": kind}
            for view, (component, kind) in enumerate([(5126, "VEC3"), (5125, "SCALAR"), (5126, "VEC2")])
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": array.nbytes}
            for start, array in zip(starts, arrays, strict=False)
        ],
        "buffers": [{"uri": "tile.bin", "byteLength": starts[-1]}],
    }
    change(file)
    (folder / "skins").mkdir(parents=True, exist_ok=True)
    (folder / "skins" / "my skin.png").write_bytes(encoded(quarters()))
    (folder / "tile.bin").write_bytes(b"".join(array.tobytes() for array in arrays))
    (folder / "tile.gltf").write_text(json.dumps(file))
    return folder / "tile.gltf"


def tile_obj(folder, material="Kd 0.5 0.5 0.5\nmap_Kd -bm 1 -s 1 1 1 My Skin.PNG", library="tile.mtl"):
    """Write the same tile as an OBJ, with its MTL and its image."""
    tile = block((200, 200, 10))
    lines = [
        f"mtllib {library}",
        *(f"v {x} {y} {z}\nvt {x / 200 + 0.5} {y / 200 + 0.5}" for x, y, z in tile.vertices),
    ]
    lines += ["usemtl my paint", *(f"f {a}/{a} {b}/{b} {c}/{c}" for a, b, c in tile.faces + 1)]
    folder.mkdir(exist_ok=True)
    (folder / "my skin.png").write_bytes(encoded(quarters()))
    (folder / "tile.mtl").write_text(f"newmtl other\nKd 0 0 0\nnewmtl my paint\n{material}\n")
    (folder / "tile.obj").write_text("\n".join(lines))
    return folder / "tile.obj"
