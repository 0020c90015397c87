"""A model's mass, centre and inertia are those of its true solid."""

import re
import struct

import numpy as np
import pytest
import trimesh
from helpers import run, sandbox, started
from manifold3d import Manifold
from model_helpers import ASKEW, block, inverted, mesh_of, piece, shape_of, stl, surface_of, tile_gltf

from sim.errors import SceneError
from sim.scene.meshes.booleans import union
from sim.scene.meshes.hulls import filled_by
from sim.scene.meshes.solids import load_model
from sim.scene.schema import ModelSource

CUBE, CAVITY = block((40, 40, 40)), block((16, 36, 36), (10, 0, 0))
SMALL, BESIDE = block((10, 10, 10), (10, 0, 0)), block((40, 40, 40), (20, 0, 0))
U = [(0, 0), (60, 0), (60, 50), (48, 50), (48, 12), (12, 12), (12, 50), (0, 50)]


def solid_at(path):
    return load_model(ModelSource(model=str(path)), (2, 2000)).solid


def both_sides(mesh):
    return trimesh.Trimesh(mesh.vertices, np.hstack([mesh.faces, mesh.faces[:, ::-1]]).reshape(-1, 3))


def without(mesh, normal):
    return trimesh.Trimesh(mesh.vertices, mesh.faces[mesh.face_normals @ normal < 0.99], process=False)


# The shells in a file, and the boxes that the solid is: each as its size, centre, and 1 or -1.
HOLLOW = [((40, 40, 40), (0, 0, 0), 1), ((16, 36, 36), (10, 0, 0), -1)]
WHOLE, LONG = HOLLOW[:1], [((60, 40, 40), (10, 0, 0), 1)]
SOLIDS = {
    "a cavity": ([CUBE, inverted(CAVITY)], HOLLOW),
    "a cavity listed first": ([inverted(CAVITY), CUBE], HOLLOW),
    "a cavity, all inside out": ([inverted(CUBE), CAVITY], HOLLOW),
    "a cavity, all twice over": ([CUBE, inverted(CAVITY)] * 2, HOLLOW),
    "an island in a cavity": ([CUBE, inverted(CAVITY), SMALL], [*HOLLOW, ((10, 10, 10), (10, 0, 0), 1)]),
    "a solid within a solid": ([CUBE, SMALL], WHOLE),
    "overlapping": ([CUBE, BESIDE], LONG),
    "overlapping, one inside out": ([CUBE, inverted(block((30, 40, 40), (25, 0, 0)))], LONG),
    "overlapping, with edges in common": ([CUBE, block((60, 40, 40), (10, 0, 0))], LONG),
    "a cavity across two": (
        [CUBE, BESIDE, inverted(block((50, 9, 9), (10, 0, 0)))],
        [*LONG, ((50, 9, 9), (10, 0, 0), -1)],
    ),
    "touching at a face": ([CUBE, block((20, 40, 40), (30, 0, 0))], LONG),
    "touching at an edge": (
        [CUBE, block((40, 40, 40), (40, 40, 0))],
        [*WHOLE, ((40, 40, 40), (40, 40, 0), 1)],
    ),
    "drawn on both sides": ([both_sides(CUBE)], WHOLE),
    "a face twice": ([CUBE, CUBE.submesh([[3]])[0]], WHOLE),
    "a label on it": ([CUBE, block((9, 9, 41)).submesh([[4, 6]])[0]], WHOLE),
    "a triangle missing": ([CUBE.submesh([range(11)])[0]], WHOLE),
    "an opening hidden in another shell": (
        [CUBE, without(block((30, 39, 39), (15, 0, 0)), (-1, 0, 0))],
        [*WHOLE, ((10, 39, 39), (25, 0, 0), 1)],
    ),
    "walls with an open rim": (
        [without(CUBE, (0, 0, 1)), inverted(without(block((30, 30, 30), (0, 0, 5)), (0, 0, 1)))],
        [*WHOLE, ((30, 30, 30), (0, 0, 5), -1)],
    ),
}


@pytest.mark.parametrize("placing", [np.eye(4), ASKEW], ids=["square", "askew"])
@pytest.mark.parametrize("name", SOLIDS)
def test_shells_make_the_true_solid(tmp_path, name, placing):
    shells, boxes = SOLIDS[name]
    solid = solid_at(stl(tmp_path, *(shell.copy().apply_transform(placing) for shell in shells)))
    solid.apply_transform(np.linalg.inv(placing))
    sizes, centres, signs = map(np.array, zip(*boxes, strict=True))
    volumes = sizes.prod(axis=1) * signs
    centre = volumes @ centres / volumes.sum()
    squares = volumes @ (sizes**2 / 12 + (centres - centre) ** 2)
    assert solid.volume == pytest.approx(volumes.sum(), rel=1e-4)
    assert solid.center_mass == pytest.approx(centre, abs=1e-3)
    assert solid.moment_inertia.diagonal() == pytest.approx(squares.sum() - squares, rel=1e-4)


def test_a_loaded_die_rests_with_its_centre_low(tmp_path):
    path = stl(tmp_path, CUBE, inverted(CAVITY))
    world = started(sandbox(piece(path, (0, 0, 17), rotation_deg=(0, -90, 0))))
    assert run(world, 1)[-1, 0, 2] == pytest.approx(15.2, abs=0.1)


def test_an_open_base_is_capped_and_drawn_so(tmp_path):
    path = stl(tmp_path, without(cone := trimesh.creation.cone(10, 30, 16), (0, 0, -1)))
    assert shape_of(path).volume_mm3 == pytest.approx(cone.volume, rel=1e-4)
    assert trimesh.Trimesh(*surface_of(path).arrays()).volume == pytest.approx(cone.volume, rel=1e-4)
    assert surface_of(path).notes == (
        "The model piece.stl has one or more openings, which were closed to make it solid.",
    )


@pytest.mark.parametrize("placing", [np.eye(4), ASKEW], ids=["square", "askew"])
@pytest.mark.parametrize("whole", [CUBE, block((90, 60, 5)), trimesh.creation.cylinder(3, 200, sections=12)])
def test_an_open_shell_that_could_be_a_cup_is_refused_unless_it_is_one_hull(tmp_path, whole, placing):
    path = stl(tmp_path, without(whole, (0, 0, 1)).apply_transform(placing))
    with pytest.raises(SceneError, match="no thickness, so it could be a cup or a block"):
        shape_of(path)
    assert shape_of(path, hulls=1).volume_mm3 == pytest.approx(whole.volume, rel=1e-4)


BALL = trimesh.creation.icosphere(3, 20)


def dome(wave):
    """The top of BALL, whose rim rises and falls like a saddle's."""
    x, _, z = BALL.triangles_center.T
    return BALL.submesh([np.flatnonzero(z > wave * ((x / 20) ** 2 - 1) - 4)])[0]


@pytest.mark.parametrize("top", [0, -5], ids=["hidden", "all but hidden"])
def test_a_dome_whose_uneven_rim_is_sunk_in_a_block_is_solid(tmp_path, top):
    plinth = block((60, 60, 30), (0, 0, top - 15))
    cap = Manifold.hull_points(BALL.vertices).trim_by_plane((0, 0, 1), top)
    solid = solid_at(stl(tmp_path, dome(10), plinth))
    assert solid.volume - plinth.volume == pytest.approx(cap.volume(), rel=0.01)
    assert solid.euler_number == 2  # No tunnel runs under the dome.


@pytest.mark.parametrize("under", [[], [block((60, 60, 30), (0, 0, -26))]], ids=["alone", "half sunk"])
def test_an_uneven_hole_in_plain_sight_is_refused_with_its_place_in_the_file(tmp_path, under):
    y_up = np.array([(0.1, 0, 0, 7), (0, 0, 0.1, 0), (0, -0.1, 0, 3), (0, 0, 0, 1)])
    shells = [shell.copy().apply_transform(y_up) for shell in (dome(10), *under)]
    with pytest.raises(SceneError, match="neither flat nor hidden") as refusal:
        shape_of(stl(tmp_path, *shells), units="cm", up="y")
    place = np.array(re.search(r"near \((.*)\)", str(refusal.value))[1].split(","), dtype=float)
    rim = shells[0].vertices[shells[0].outline().referenced_vertices]
    assert np.linalg.norm(rim - place, axis=1).min() < 0.01


def test_a_ragged_open_base_is_capped(tmp_path):
    cone = without(whole := trimesh.creation.cone(20, 60, 32), (0, 0, -1))
    cone.vertices[:, 2] += np.random.default_rng(0).uniform(-1.5, 1.5, len(cone.vertices)) * (
        cone.vertices[:, 2] < 1
    )
    assert shape_of(stl(tmp_path, cone), hulls=2).volume_mm3 == pytest.approx(whole.volume, rel=0.03)


@pytest.mark.parametrize("placing", [np.eye(4), ASKEW], ids=["square", "askew"])
def test_a_shell_that_passes_through_itself_counts_the_overlap_once(tmp_path, placing):
    # A bar goes round a square, and its end passes through its start.
    path = [(0, 0), (50, 0), (50, 50), (20, 50), (20, -20), (30, -20), (30, 40), (40, 40), (40, 10), (0, 10)]
    points = [(x, y, z) for z in (0, 1) for x, y in path]
    points = [(x, y, (12 if z else -2) if y == -20 else 10 * z) for x, y, z in points]
    top = [(0, 1, 8, 9), (1, 2, 7, 8), (2, 3, 6, 7), (3, 4, 5, 6)]
    quads = [*(quad[::-1] for quad in top), *np.add(top, 10), *prism(path, 1)[1][2:]]
    crossed = trimesh.Trimesh(points, trimesh.geometry.triangulate_quads(quads), process=False)
    bars = [Manifold.hull_points(np.array(points, float)[[*quad, *np.add(quad, 10)]]) for quad in top]
    true = mesh_of(union(bars)).apply_transform(placing)
    assert crossed.volume > 1.04 * true.volume
    shape = shape_of(stl(tmp_path, crossed.apply_transform(placing)))
    assert shape.volume_mm3 == pytest.approx(true.volume, rel=0.003)
    assert shape.centre_mm == pytest.approx(true.center_mass, abs=0.05)
    assert shape.inertia_mm2 == pytest.approx(true.principal_inertia_components / true.volume, rel=0.003)
    assert filled_by(shape.parts).volume() == pytest.approx(true.volume, rel=0.02)


def test_a_sheet_is_reported_unless_it_is_a_label_on_the_solid(tmp_path):
    label, sail = (block((9, 9, height)).submesh([[4, 6]])[0] for height in (40, 60))
    assert surface_of(stl(tmp_path, CUBE, label)).notes == ()
    assert "a part with no thickness" in surface_of(stl(tmp_path, CUBE, sail)).notes[0]


def prism(outline, height):
    count = len(outline)
    sides = [(n, (n + 1) % count, (n + 1) % count + count, n + count) for n in range(count)]
    faces = [tuple(range(count))[::-1], tuple(range(count, 2 * count)), *sides]
    return [(x, y, z) for z in (0, height) for x, y in outline], faces


def polygon_file(form, points, faces):
    if form == "obj":
        lines = [*(("v", *point) for point in points), *(("f", *np.add(face, 1)) for face in faces)]
        return "\n".join(" ".join(map(str, line)) for line in lines).encode()
    head = (
        f"ply\nformat {form} 1.0\nelement vertex {len(points)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar uint vertex_indices\nend_header\n"
    ).encode()
    if form == "ascii":
        rows = [*points, *((len(face), *face) for face in faces)]
        return head + "\n".join(" ".join(map(str, row)) for row in rows).encode()
    order = "<" if "little" in form else ">"
    lists = (struct.pack(f"{order}B{len(face)}I", len(face), *face) for face in faces)
    return head + np.array(points, dtype=f"{order}f4").tobytes() + b"".join(lists)


@pytest.mark.parametrize("form", ["obj", "ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize(("outline", "area"), [(U, 1632), ([(0, 0), (30, 10), (60, 0), (30, 40)], 900)])
def test_concave_polygons_of_mixed_sizes_are_not_roofed_over(tmp_path, form, outline, area):
    path = tmp_path / ("a.obj" if form == "obj" else "a.ply")
    path.write_bytes(polygon_file(form, *prism(outline, 20)))
    drawn = trimesh.Trimesh(*surface_of(path).arrays())
    walls = 20 * np.linalg.norm(np.roll(outline, 1, axis=0) - outline, axis=1).sum()
    assert (drawn.volume, drawn.area) == pytest.approx((20 * area, 2 * area + walls), rel=1e-4)
    hulls = [trimesh.convex.convex_hull(part.corners()) for part in shape_of(path).parts]
    assert sum(hull.volume for hull in hulls) == pytest.approx(20 * area, rel=1e-3)


def test_a_quantised_gltf_has_its_true_size(tmp_path):
    def quantise(file):
        file["nodes"][0]["scale"] = [0.02] * 3
        file["accessors"][0] |= {"componentType": 5122, "normalized": True}
        file["bufferViews"][0]["byteStride"] = 12

    path = tile_gltf(tmp_path, quantise)
    points = np.pad(block((2, 0.5, 1)).vertices * 32767, ((0, 0), (0, 3))).astype("<i2").tobytes()
    (tmp_path / "tile.bin").write_bytes(points + (tmp_path / "tile.bin").read_bytes()[len(points) :])
    assert solid_at(path).extents == pytest.approx((40, 20, 10), abs=0.01)


@pytest.mark.parametrize("thickness", [0.1, 0.3])
def test_a_card_lies_on_the_table_as_a_box_or_a_model(tmp_path, thickness):
    size = (88, 63, thickness)
    box = {"box_mm": size, "position_mm": (0, 0, thickness / 2)}
    world = started(sandbox(box, piece(stl(tmp_path, block(size)), (100, 0, thickness / 2))))
    assert run(world, 0.5)[-1, :, 2] == pytest.approx([thickness / 2] * 2, abs=0.03)
