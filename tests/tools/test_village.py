"""The Pict village is joined as the published board is, and its pieces fit wherever the data puts them."""

import json
import tomllib
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import trimesh
from matplotlib.path import Path as Polygon
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import pdist

from sim.games.conan.schema import Board

ROOT = Path(__file__).resolve().parents[2]
ASSETS = ROOT / "assets"
AREAS = Board.model_validate(
    tomllib.loads((ROOT / "scenes" / "parts" / "pict-village.toml").read_text())["board"]
).areas
SPOTS = np.array([spot for area in AREAS.values() for spot in area.spots_mm])
CACHES = np.array([area.cache_mm for area in AREAS.values()])
BASE_RADIUS, CACHE_RADIUS, TALLEST = 12, 13, 46

# For each area: its percentage of the board, its borders (f for a flap, b for boulders), and what it sees.
TABLE = {
    1: (4.0, "4 5", "4 5 7 8 15"),
    2: (1.9, "5 7", "5 7"),
    3: (2.4, "9 6f", "9 13"),
    4: (3.2, "1 20", "1"),
    5: (3.6, "1 2 7", "1 2 7 8 15"),
    6: (1.5, "3f", ""),
    7: (2.7, "2 5 8 15 11f", "1 2 5 9"),
    8: (1.6, "7 9 16", "1 5 9 16"),
    9: (2.4, "3 8 13", "3 7 8 13 19"),
    10: (1.6, "14f", ""),
    11: (1.3, "7f", ""),
    12: (1.4, "16f", ""),
    13: (3.7, "9 17 19 18f", "3 9 19"),
    14: (1.4, "10f 15f", ""),
    15: (1.9, "7 16 25 14f", "1 5 16 17 27"),
    16: (3.1, "8 15 17 26 12f", "8 15 17"),
    17: (1.3, "13 16 23", "15 16"),
    18: (1.0, "13f", ""),
    19: (2.0, "13 24", "9 13 24 28"),
    20: (2.3, "4 27", "27"),
    21: (1.5, "25f", ""),
    22: (1.4, "23f", ""),
    23: (2.7, "17 22f 26b", ""),
    24: (3.5, "19 28", "19 28"),
    25: (3.4, "15 26 27 21f", "27"),
    26: (3.0, "16 25 23b", "27"),
    27: (5.2, "20 25 28", "15 20 25 26"),
    28: (3.1, "24 27", "19 24"),
}
# The flapless sides of each wooden hut.
WOODEN_WALLS = {
    10: (5, 7, 15),
    11: (8, 15, 16),
    12: (8, 9, 13, 17),
    14: (25,),
    18: (17, 23),
    22: (16, 17, 26),
}
STONE_HUTS = (6, 21)

PEOPLE = ("conan", "belit", "pelias", "zogar-sag", "pict-hunter", "pict-warrior", "pict-archer")
PIECES = (*PEOPLE, "marches-dragon", "chest", "gem")
ROOFS = [f"roof-{number}" for number in (*WOODEN_WALLS, *STONE_HUTS)]
TRIANGLE_BUDGETS = {
    **dict.fromkeys(PEOPLE, (7000, 800)),
    **dict.fromkeys(ROOFS, (3000, 250)),
    "marches-dragon": (20_000, 2500),
    "village": (90_000, 9000),
    "chest": (1000, 150),
    "gem": (40, 40),
    "base-ring": (300, 50),
}

both_qualities = pytest.mark.parametrize("suffix", ["", "-light"])


@cache
def drawn(name, suffix=""):
    (mesh,) = trimesh.load(ASSETS / "models" / f"{name}{suffix}.glb", process=False).geometry.values()
    x, up, toward_viewer = mesh.vertices.T * 1000
    return trimesh.Trimesh(np.column_stack([x, -toward_viewer, up]), mesh.faces, process=False)


@cache
def hulls(name):
    parts = json.loads((ASSETS / "colliders" / f"{name}.json").read_text())["parts"]
    return [np.array(part["points"]) for part in parts]


def sole(name):
    return np.vstack(hulls(name))[:, 2].min()


def rim(corners):
    """Points along a polygon's edges, at most half a millimetre apart."""
    ends = zip(np.array(corners), np.roll(corners, -1, axis=0), strict=True)
    return np.vstack([np.linspace(a, b, int(2 * np.linalg.norm(b - a)) + 2) for a, b in ends])


@cache
def boundary(number):
    return KDTree(rim(AREAS[number].outline_mm))


def depth_in(corners, points):
    """Negative outside."""
    distances, _ = KDTree(rim(corners)).query(points)
    return np.where(Polygon(corners).contains_points(points), distances, -distances)


def shadows(name, ceiling):
    """Seen from above, what each hull of a standing piece has below the ceiling."""
    found = []
    for hull in hulls(name):
        heights = hull[:, 2] - sole(name) - ceiling
        low, high = np.flatnonzero(heights <= 0), np.flatnonzero(heights > 0)
        cuts = [
            hull[a] + (hull[b] - hull[a]) * heights[a] / (heights[a] - heights[b]) for a in low for b in high
        ]
        if len(low):
            points = np.vstack([hull[low], *cuts])[:, :2]
            found.append(points[ConvexHull(points).vertices])
    return found


@cache
def dragon_shadow(number):
    x, y, heading = AREAS[number].dragon_spot
    cos, sin = np.cos(np.radians(heading)), np.sin(np.radians(heading))
    points = np.vstack(shadows("marches-dragon", TALLEST))
    return points[ConvexHull(points).vertices] @ np.array([(cos, sin), (-sin, cos)]) + (x, y)


def test_borders_and_sight_are_the_tables():
    assert AREAS.keys() == TABLE.keys()
    for number, (_, borders, sees) in TABLE.items():
        area = AREAS[number]
        listed = {*map(str, area.borders), *(f"{n}f" for n in area.flaps), *(f"{n}b" for n in area.boulders)}
        assert listed == set(borders.split()), number
        assert set(area.sees) == set(map(int, sees.split())), number


def test_huts_have_the_walls_of_their_kind():
    assert {n: area.walls for n, area in AREAS.items() if area.kind == "wooden-hut"} == WOODEN_WALLS
    assert tuple(n for n, area in AREAS.items() if area.kind == "stone-hut") == STONE_HUTS
    for number, area in AREAS.items():
        assert all({number, other} & WOODEN_WALLS.keys() for other in area.walls)
        assert all({number, other} & {*STONE_HUTS} for other in area.stone_walls)


def test_names_tell_the_areas_apart():
    assert len({area.name for area in AREAS.values()}) == len(AREAS)


def test_outlines_share_an_edge_only_where_areas_are_joined():
    for first, second in combinations(AREAS, 2):
        gaps, _ = boundary(second).query(boundary(first).data, distance_upper_bound=5)
        if second in dict(AREAS[first].neighbours()):
            assert (gaps < 0.5).sum() > 40, f"{first} and {second} share less than 20 mm"
        else:
            assert gaps.min() > 4, f"{first} and {second} touch"


def test_outlines_keep_to_the_board_and_their_share_of_it_and_never_overlap():
    grid = np.mgrid[-430.3:430:2, -370.1:370:2].reshape(2, -1).T
    held = np.array([Polygon(area.outline_mm).contains_points(grid) for area in AREAS.values()])
    assert held.sum(axis=0).max() == 1
    assert (abs(grid[held.any(axis=0)]) < (420, 360)).all()
    percentages = held.sum(axis=1) * 4 / (840 * 720) * 100
    assert percentages == pytest.approx([TABLE[number][0] for number in AREAS], rel=0.5)


def test_areas_hold_their_dot_spots_cache_and_dragon():
    for number, area in AREAS.items():
        assert 6 <= area.capacity <= (6 if area.is_hut else 12), number
        assert depth_in(area.outline_mm, [area.dot_mm]) > 5, number
        assert depth_in(area.outline_mm, area.spots_mm).min() > BASE_RADIUS, number
        assert depth_in(area.outline_mm, [area.cache_mm]) > CACHE_RADIUS, number
        assert depth_in(area.outline_mm, rim(dragon_shadow(number))).min() > 0, number


def test_spots_and_caches_keep_apart():
    assert pdist(np.vstack([SPOTS, CACHES])).min() >= 26


def test_the_dragon_takes_three_spots_and_clears_the_rest_of_the_board():
    for number, area in AREAS.items():
        touched = SPOTS[depth_in(dragon_shadow(number), SPOTS) > -BASE_RADIUS - 0.5]
        assert {*map(tuple, touched)} == {area.spots_mm[index] for index in area.dragon_covers}, number
        assert len(touched) == 3
        assert depth_in(dragon_shadow(number), CACHES).max() < -CACHE_RADIUS, number


def assert_clear_of(points):
    assert KDTree(points).query(SPOTS)[0].min() > BASE_RADIUS + 0.5
    assert KDTree(points).query(CACHES)[0].min() > CACHE_RADIUS
    for number in AREAS:
        assert not Polygon(dragon_shadow(number)).contains_points(points).any(), number


def test_no_collider_of_the_scenery_is_in_a_pieces_way():
    assert np.vstack(hulls("village"))[:, 2].max() <= 40
    obstacles = shadows("village", 40)
    assert not any(Polygon(obstacle).contains_points(SPOTS).any() for obstacle in obstacles)
    assert_clear_of(np.vstack([rim(obstacle) for obstacle in obstacles]))


@both_qualities
def test_no_scenery_is_drawn_where_a_piece_stands(suffix):
    mesh = drawn("village", suffix)
    assert mesh.bounds[1, 2] <= 40
    assert_clear_of(np.vstack([mesh.vertices, trimesh.sample.sample_surface(mesh, 40_000, seed=0)[0]])[:, :2])


@both_qualities
def test_roofs_cover_their_huts_and_little_more(suffix):
    for name in ROOFS:
        points, outline = drawn(name, suffix).vertices, AREAS[int(name.removeprefix("roof-"))].outline_mm
        assert points[:, 2].max() <= 45, name
        assert depth_in(outline, points[:, :2]).min() > -7, name
        assert depth_in(points[ConvexHull(points[:, :2]).vertices, :2], outline).min() > 0, name


@pytest.mark.parametrize("name", PEOPLE)
def test_miniatures_keep_within_their_bases(name):
    for points in drawn(name).vertices, drawn(name, "-light").vertices, np.vstack(hulls(name)):
        assert np.hypot(*points[:, :2].T).max() < BASE_RADIUS + 0.01
        assert 40 <= np.ptp(points[:, 2]) <= TALLEST


def silhouette(name, suffix):
    """What a figure covers above its base, seen from the front and 30 degrees up, at 4 pixels to the mm."""
    mesh, picture = drawn(name, suffix), Image.new("1", (120, 220))
    x, y, z = (mesh.vertices - (0, 0, sole(name))).T
    pixels = 4 * np.column_stack([y + 15, 48 - 0.87 * z + 0.5 * x])
    for face in mesh.faces[z[mesh.faces].max(axis=1) > 5.5]:
        ImageDraw.Draw(picture).polygon(pixels[face].ravel().tolist(), 1)
    return np.asarray(picture)


@both_qualities
def test_the_kinds_of_pict_differ_in_outline(suffix):
    for one, other in combinations([silhouette(name, suffix) for name in PEOPLE if "pict" in name], 2):
        assert (one & other).sum() < 0.6 * (one | other).sum()


@both_qualities
def test_the_dragon_overhangs_its_feet_only_above_the_miniatures(suffix):
    points = drawn("marches-dragon", suffix).vertices
    assert (abs(points[points[:, 2] - sole("marches-dragon") < TALLEST + 2, :2]) < (26.5, 20.5)).all()


@pytest.mark.parametrize("name", PIECES)
def test_pieces_stand_as_drawn_and_right_themselves_from_25_degrees(name):
    points = np.vstack(hulls(name))
    foot = ConvexHull(points[points[:, 2] < sole(name) + 1e-3, :2])
    assert np.degrees(np.arctan2(-foot.equations[:, 2].max(), -sole(name))) > 25
    assert drawn(name).bounds[0, 2] == pytest.approx(sole(name), abs=0.5)


def test_meshes_keep_to_their_triangle_budgets():
    for name, (high, light) in TRIANGLE_BUDGETS.items():
        assert len(drawn(name).faces) <= high, name
        assert len(drawn(name, "-light").faces) <= light, name


@pytest.mark.parametrize("name", [*PEOPLE, "marches-dragon"])
def test_portraits_show_a_figure_on_a_clear_ground(name):
    alpha = np.asarray(Image.open(ASSETS / "textures" / "portraits" / f"{name}.webp").getchannel("A"))
    assert alpha.shape == (256, 256)
    assert 0.25 < (alpha > 0).mean() < 0.8
