"""Models as tools export them, and models that ask for too much."""

import json
import os
import struct

import numpy as np
import pytest
import trimesh

from sim.errors import SceneError
from sim.scene.meshes.solids import load_model
from sim.scene.schema import ModelSource

BOX = trimesh.creation.box((20, 40, 10))
BINARY_STL, TEXT_STL = BOX.export(file_type="stl"), BOX.export(file_type="stl_ascii")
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


EXPORTS = {
    "binary, headed like text.stl": b"solid Teil \xe4".ljust(80) + BINARY_STL[80:],
    "padded.STL": BINARY_STL + bytes(6),
    "text.stl": TEXT_STL,
    "capitals.stl": TEXT_STL.upper().replace("\n", "\r\n"),
    "named.stl": TEXT_STL.replace("solid", "solid vertex Würfel").encode("cp1252"),
    "wide.stl": TEXT_STL.encode("utf-16"),
    "quads.obj": obj(),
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


REFUSED = {
    "outside.glb": (glb(lambda head: head["buffers"][0].update(uri="shape.bin")), "another file"),
    "draco.glb": (
        glb(lambda head: head.update(extensionsRequired=["KHR_draco_mesh_compression"])),
        "compressed",
    ),
    "claims.glb": (glb(lambda head: head["accessors"].append({"count": 10**9})), "past the limit"),
    "crowd.glb": (glb(lambda head: head["nodes"].extend([{"mesh": 0}] * 3000)), "over 2,000 parts"),
    "loop.glb": (glb(lambda head: head["nodes"][0].update(children=[0])), "nested over 64"),
    "claims.ply": (b"ply\nformat ascii 1.0\nelement vertex 999999999\nend_header\n", "not a readable PLY"),
    "fan.obj": (obj() + "f" + " 1" * 200_000, "past the limit"),
    "cut.stl": (BINARY_STL[:-9], "not a readable STL"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_model_that_asks_for_too_much_is_refused(tmp_path, name):
    data, cause = REFUSED[name]
    with pytest.raises(SceneError, match=f"{name} .*{cause}"):
        loaded(tmp_path, name, data)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_opened_neither_as_a_model_nor_as_its_material(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.stl")  # opening it would wait for ever
    assert loaded(tmp_path, "a.obj", obj(head=f"mtllib {pipe}\n")).volume == pytest.approx(BOX.volume)
    with pytest.raises(SceneError, match="not an ordinary file"):
        load_model(ModelSource(model=str(pipe)), (2, 2000))
