"""Models as tools export them, and models that are damaged or ask for too much."""

import base64
import json
import os
import struct

import numpy as np
import pytest
import trimesh
from model_helpers import block, three_mf, three_mf_mesh, three_mf_part

from sim.errors import SceneError
from sim.scene.meshes.solids import load_model
from sim.scene.schema import ModelSource

BOX = trimesh.creation.box((20, 40, 10))
BINARY_STL, TEXT_STL = BOX.export(file_type="stl"), BOX.export(file_type="stl_ascii")
BINARY_PLY, TEXT_PLY = BOX.export(file_type="ply"), BOX.export(file_type="ply", encoding="ascii")
CORNERS = [(x, y, z) for x in (-10, 10) for y in (-20, 20) for z in (-5, 5)]
QUADS = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]


def obj(corner="{}", head="", tail="", shift=0):
    points = "".join(f"v {x} {y} {z}{tail}\n" for x, y, z in CORNERS)
    faces = [" ".join(corner.format(number + shift) for number in quad) for quad in QUADS]
    return f"{head}{points}vt 0 0\nvn 0 0 1\n" + "".join(f"usemtl m{n}\nf {f}\n" for n, f in enumerate(faces))


def halves(mirrored=False):
    """Two nodes under a third, which share one mesh and touch."""
    scene = trimesh.Scene()
    scene.graph.update("both", matrix=np.diag([1, 2, 1, 1]))
    scene.add_geometry(trimesh.creation.box((10, 20, 10)), "left", "half", "both", moved(-5))
    right = moved(5) @ np.diag([-1 if mirrored else 1, 1, 1, 1])
    scene.graph.update("right", "both", matrix=right, geometry="half")
    scene.add_geometry(trimesh.PointCloud([(99, 99, 99)]))
    return scene.export(file_type="glb")


def moved(x):
    return trimesh.transformations.translation_matrix((x, 0, 0))


def glb(change):
    data = BOX.export(file_type="glb")
    end = 20 + int.from_bytes(data[12:16], "little")
    change(head := json.loads(data[20:end]))
    text = json.dumps(head).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def loaded(tmp_path, name, data):
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return load_model(ModelSource(model=str(tmp_path / name), units="mm", up="z"), (2, 2000)).solid


def solid_3mf(number=9, mesh=BOX, keys=""):
    return f'<object id="{number}" {keys}>{three_mf_mesh(mesh)}</object>'


def group_3mf(number, *uses):
    listed = "".join(f"<component {use}/>" for use in uses)
    return f'<object id="{number}"><components>{listed}</components></object>'


def sliced():
    """As a slicer writes it: two halves, one mirrored, of an object in another part that has the same id."""
    half = 'p:path="/3D/Objects/a%20half.model" objectid="9" transform="{} 0 0 0 1 0 0 0 1 0 0 0"'
    other = three_mf_part(solid_3mf(mesh=block((2, 2, 1), (1, 0, 0))), keys='unit="centimeter"')
    return three_mf(
        group_3mf(9, half.format(1), half.format(-1), 'objectid="3"')
        + solid_3mf(3, block((99, 9, 9)), 'type="support"'),
        '<item objectid="9" transform="0 1 0 -1 0 0 0 0 1 0 0 0"/>',
        'requiredextensions="p"',
        {"3D/Objects/a half.model": other},
    )


def damaged_draco(head):
    packed = {"bufferView": 0, "attributes": {"POSITION": 0}}
    head["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packed}


EXPORTS = {
    "plain.3mf": three_mf(solid_3mf()),
    "sliced.3MF": sliced(),
    "moved.3mf": three_mf(
        solid_3mf(mesh=block((10, 40, 10), (1, 2, 3))),
        '<item objectid="9" transform="2 0 0 0 1 0 0 0 1 -2 -2 -3"/>',
    ),
    "binary, headed like text.stl": b"solid Teil \xe4".ljust(80) + BINARY_STL[80:],
    "padded.STL": BINARY_STL + bytes(6),
    "text.stl": TEXT_STL,
    "capitals.stl": TEXT_STL.upper().replace("\n", "\r\n"),
    "named.stl": TEXT_STL.replace("solid", "solid vertex Würfel").encode("cp1252"),
    "wide.stl": TEXT_STL.encode("utf-16"),
    "quads.obj": obj(),
    "no last newline.obj": obj().rstrip(),
    "no last newline.ply": TEXT_PLY.rstrip(),
    "padded.ply": BINARY_PLY + b"\n",
    "padded to a block.stl": BINARY_STL.ljust(1024, b"\0"),
    "without its mtl.OBJ": obj("{}/1/1", "mtllib gone.mtl\no Cube\ns off\n"),
    "normals.obj": obj("{}//1", "# Würfel\n").replace("\n", "\r\n").encode("cp1252"),
    "coloured.obj": obj(tail=" 0.5 0.5 0.5").replace(" ", "\t").encode("utf-8-sig"),
    "relative.obj": obj(shift=-9) + "v 0 0 0\nl 1 2\n",
    "continued.obj": obj().replace("f 1 2 ", "f 1 2 \\\n"),
    "text.ply": BOX.export(file_type="ply", encoding="ascii").replace(b"\n", b"\r\n"),
    "nodes.glb": halves(),
    "mirrored.GLB": halves(mirrored=True),
    "texture elsewhere.glb": glb(lambda head: head.update(images=[{"uri": "skin.png"}])),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_is_the_same_solid(tmp_path, name):
    mesh = loaded(tmp_path, name, EXPORTS[name])
    assert mesh.bounds == pytest.approx(BOX.bounds)
    assert mesh.volume == pytest.approx(BOX.volume)
    assert mesh.moment_inertia == pytest.approx(BOX.moment_inertia, abs=1e-3)


@pytest.mark.parametrize(("unit", "mm"), [("inch", 25.4), ("micron", 0.001)])
def test_a_3mf_is_in_the_units_that_it_states_unless_the_scene_gives_others(tmp_path, unit, mm):
    (path := tmp_path / "a.3mf").write_bytes(
        three_mf(solid_3mf(mesh=block([20 / mm] * 3)), keys=f'unit="{unit}"')
    )
    stated, given = (
        load_model(ModelSource(model=str(path), units=units), (0, 1e6)) for units in (None, "cm")
    )
    assert (stated.solid.extents[0], given.solid.extents[0]) == pytest.approx((20, 200 / mm))


REFUSED = {
    "outside.glb": (glb(lambda head: head["buffers"][0].update(uri="shape.bin")), "another file"),
    "meshopt.glb": (glb(lambda head: head.update(extensionsRequired=["EXT_meshopt_compression"])), "meshopt"),
    "draco.glb": (glb(damaged_draco), "Draco data that cannot be decoded"),
    "zip bomb.3mf": (three_mf(" " * 9_000_000), "would unpack to 9 MB"),
    "elements.3mf": (three_mf("<a>" * 300_000), "past the limit of 200,000 elements"),
    "entities.3mf": (
        three_mf("", files={"3D/main.model": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}),
        "document type",
    ),
    "doubling.3mf": (
        three_mf(solid_3mf(49) + "".join(group_3mf(n, *[f'objectid="{n + 1}"'] * 2) for n in range(9, 49))),
        "over 2,000 parts",
    ),
    "loop.3mf": (three_mf(group_3mf(9, 'objectid="9"')), "nested over 64"),
    "no object.3mf": (three_mf(solid_3mf(1)), "an object, number 9"),
    "no part.3mf": (three_mf(group_3mf(9, 'objectid="1" p:path="/gone.model"')), "lacks its part '/gone"),
    "word.3mf": (three_mf(solid_3mf().replace('v1="7"', 'v1="x"')), "at line 2. of '/3D/Main.model'"),
    "lattice.3mf": (three_mf(solid_3mf(), keys='xmlns:b="beams" requiredextensions="b"'), "requires .*beams"),
    "carved.3mf": (
        three_mf(solid_3mf(), files={"Metadata/model_settings.config": '<part subtype="negative_part"/>'}),
        "negative parts",
    ),
    "word.stl": (TEXT_STL.replace("vertex", "vertex x", 1), "at line 4, 'vertex x"),
    "word.ply": (TEXT_PLY.replace(b"end_header\n", b"end_header\n\n1,5 "), "decimal commas at line 12"),
    "no vertex.obj": (obj(head="# \\\n\n").replace("f 5 7", "f 5 77"), "does not have at line 16, 'f 5 77"),
    "claims.glb": (glb(lambda head: head["accessors"].append({"count": 10**9})), "past the limit"),
    "crowd.glb": (glb(lambda head: head["nodes"].extend([{"mesh": 0}] * 3000)), "over 2,000 parts"),
    "loop.glb": (glb(lambda head: head["nodes"][0].update(children=[0])), "nested over 64"),
    "claims.ply": (
        b"ply\nformat ascii 1.0\nelement vertex 999999999\nend_header\n",
        "cut off: it holds less",
    ),
    "fan.obj": (obj() + "f" + " 1" * 200_000, "past the limit"),
    "cut.stl": (BINARY_STL[:-9], "cut off: its header counts 12 triangles, and it holds 11"),
    "low.stl": (BINARY_STL[:80] + struct.pack("<I", 10) + BINARY_STL[84:], "miscounted: .* 10 .* 12"),
    "second lost.stl": (TEXT_STL + TEXT_STL.partition("facet")[0], "cut off"),
    "no end.stl": (TEXT_STL.partition("endsolid")[0], "cut off"),
    "quads.stl": (TEXT_STL.replace("endloop", "vertex 0 0 0\nendloop"), "miscounted"),
    "second lost.obj": (obj() + obj().partition("vt")[0], "cut off: no face uses its last 8"),
    "in a face.obj": (obj()[:-3], "cut off: its last line"),
    "in a vertex.obj": (obj() + "v 1 2", "cut off or damaged at line 23, 'v 1 2'"),
    "commas.obj": (obj().replace("v 10", "v 10,5"), "decimal commas at line 5"),
    "nurbs.obj": (obj() + "surf 0 1 0 1 1 2 3 4\n", "free-form"),
    "cut.ply": (BINARY_PLY[:-13], "cut off"),
    "low.ply": (BINARY_PLY.replace(b"face 12", b"face 11"), "miscounted"),
    "low text.ply": (TEXT_PLY.replace(b"face 12", b"face 11"), "miscounted"),
    "few vertices.ply": (TEXT_PLY.replace(b"vertex 8", b"vertex 7"), "(miscounted|cut off)"),
    "cut.glb": (BOX.export(file_type="glb")[:-4], "cut off"),
    "short.glb": (glb(lambda head: head["bufferViews"][1].update(byteLength=999)), "cut off"),
    "low.glb": (glb(lambda head: head["accessors"][0].update(count=35)), "miscounted"),
    "future.glb": (glb(lambda head: head.update(extensionsRequired=["EXT_new"])), "requires .*EXT_new"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_model_that_cannot_be_read_rightly_is_refused_with_the_cause(tmp_path, name):
    data, cause = REFUSED[name]
    with pytest.raises(SceneError, match=f"{name} .*{cause}"):
        loaded(tmp_path, name, data)


PAIR = trimesh.creation.icosphere(0, 10) + trimesh.creation.icosphere(0, 10).apply_translation((30, 0, 0))


@pytest.mark.parametrize(
    ("kind", "options"),
    [("stl", {}), ("stl_ascii", {}), ("obj", {}), ("ply", {}), ("ply", {"encoding": "ascii"}), ("glb", {})],
)
def test_a_file_cut_anywhere_is_refused_or_still_gives_the_whole_solid(tmp_path, kind, options):
    data = PAIR.export(file_type=kind, **options)
    for end in [*range(1, len(data), len(data) // 40), *range(len(data) - 20, len(data))]:
        try:
            volume = loaded(tmp_path, f"a.{kind[:3]}", data[:end]).volume
        except SceneError:
            continue
        assert volume == pytest.approx(PAIR.volume), end


def gltf(nodes, attributes=None, arrays=(), targets=(), weights=(), **keys):
    """A file of BOX, whose corners are accessor 0. The arrays are accessors 2 and up."""
    arrays = [np.array(each, dtype="<f4") for each in (BOX.vertices, BOX.faces.reshape(-1, 1), *arrays)]
    kinds = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
    primitive = {"attributes": {"POSITION": 0} | (attributes or {}), "indices": 1, "targets": targets}
    file = {
        "nodes": nodes,
        "meshes": [{"primitives": [primitive], "weights": weights}],
        "accessors": [
            {"bufferView": n, "componentType": 5126, "count": len(each), "type": kinds[each.shape[1]]}
            for n, each in enumerate(arrays)
        ],
        "bufferViews": [{"buffer": n, "byteLength": each.nbytes} for n, each in enumerate(arrays)],
        "buffers": [{"uri": f"data:;base64,{base64.b64encode(each.tobytes()).decode()}"} for each in arrays],
    }
    return json.dumps(file | keys)


def rigged(top_joint):
    """BOX with its base bound to one joint and its top to two, under an armature that shrinks it."""
    weights = [(0.5, 0.5, 0, 0) if z > 0 else (1, 0, 0, 0) for z in BOX.vertices[:, 2]]
    binding = np.diag([100, 100, 100, 1]) @ moved(-7)
    armature = {"scale": [0.01] * 3, "translation": [7, 0, 0], "children": [1, 2, 3]}
    return gltf(
        [armature, {}, top_joint, {"mesh": 0, "skin": 0}],
        {"JOINTS_0": 2, "WEIGHTS_0": 3},
        [[(0, 1, 0, 0)] * 8, weights, [binding.T.ravel()] * 2],
        skins=[{"joints": [1, 2], "inverseBindMatrices": 4}],
    )


def instanced(count):
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2, "SCALE": 3}}}
    return gltf(
        [{"mesh": 0, "scale": [2, 1, 1], "extensions": copies}],
        arrays=[[(30 * n, 0, 0) for n in range(count)], [(1, 1, (-1) ** n) for n in range(count)]],
    )


TALLER = {"arrays": [BOX.vertices * (0, 0, 1)], "targets": [{"POSITION": 2}], "weights": [0.5]}
POSED = {
    "skinned, at rest": (rigged({}), (10, 20, 5), 8000),
    "skinned, posed": (rigged({"translation": [0, 0, 2000]}), (10, 20, 15), 16_000),
    "instanced": (instanced(3), (140, 20, 5), 48_000),
    "morphed by its mesh": (gltf([{"mesh": 0}], **TALLER), (10, 20, 7.5), 12_000),
    "morphed by its node": (gltf([{"mesh": 0, "weights": [1]}], **TALLER), (10, 20, 10), 16_000),
}


@pytest.mark.parametrize("name", POSED)
def test_a_gltf_has_the_shape_that_a_viewer_shows(tmp_path, name):
    data, far_corner, volume = POSED[name]
    solid = loaded(tmp_path, "a.gltf", data)
    assert (*solid.bounds[1], solid.volume) == pytest.approx((*far_corner, volume), rel=1e-5)


def test_instances_count_as_parts(tmp_path):
    with pytest.raises(SceneError, match="over 2,000 parts"):
        loaded(tmp_path, "a.gltf", instanced(2001))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_opened_neither_as_a_model_nor_as_its_material(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.stl")  # opening it would wait for ever
    assert loaded(tmp_path, "a.obj", obj(head=f"mtllib {pipe}\n")).volume == pytest.approx(BOX.volume)
    with pytest.raises(SceneError, match="not an ordinary file"):
        load_model(ModelSource(model=str(pipe)), (2, 2000))
