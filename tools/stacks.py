"""Stacks that are known to stand, and the means to lay out others, for the tests and the benchmark."""

import math
from collections.abc import Callable, Collection, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import trimesh

from sim.core.disturbance import away_from
from sim.engine.geometry import ORIGIN, Array, Vector, from_degrees, pose, vector
from sim.engine.layout import TABLE, Layout, Material, Physics, Piece, Snapshot, ticks
from sim.engine.shapes import Hull, Shape, box, cylinder, sphere
from sim.engine.world import World

WOOD = Material(density_g_cm3=0.7)
AWAKE = Physics(sleeping=False)


class Block(NamedTuple):
    """A piece of any shape, and where it starts."""

    shape: Shape
    at: Vector
    degrees: Vector = ORIGIN
    material: Material = WOOD
    fixed: bool = False


def laid_out(
    blocks: Sequence[Block], table: Material = WOOD, physics: Physics = AWAKE
) -> tuple[Layout, Snapshot]:
    """Return the layout and the poses of blocks on a wide table. They are named by their numbers, from 0."""
    slab = Block(box((12_000, 12_000, 120)), (0, 0, -60), material=table, fixed=True)
    named = {TABLE: slab} | {str(number): block for number, block in enumerate(blocks)}
    keys = {block.shape: name for name, block in named.items()}
    poses = {name: pose(block.at, from_degrees(*block.degrees)) for name, block in named.items()}
    pieces = [
        Piece(
            name=name,
            kind="block",
            shape=keys[block.shape],
            material=name,
            fixed_at=poses.pop(name) if block.fixed else None,
        )
        for name, block in named.items()
    ]
    materials = {name: block.material for name, block in named.items()}
    shapes = {key: shape for shape, key in keys.items()}
    return Layout(physics=physics, materials=materials, shapes=shapes, pieces=tuple(pieces)), poses


def falls(
    layout: Layout, poses: Snapshot, degrees: float = 0, seconds: float = 1.0, bearing_deg: float = 0
) -> bool:
    """Say whether any piece goes a twentieth of the stack's size, once the table is tilted on a bearing."""
    with World(layout, poses) as world:
        start, size = world.poses[:, :3], max(np.ptp(world.poses[:, :3], axis=0).max(), 30)
        ramp = (1 - np.cos(np.linspace(0, math.pi, ticks(0.5) if degrees else 0))) / 2 * degrees
        for tick in range(len(ramp) + ticks(seconds)):
            if tick < len(ramp):
                world.tilt(vector(away_from(bearing_deg)), ramp[tick])
            world.tick()
            if np.abs(world.poses[:, :3] - start).max() > size / 20:
                return True
    return False


def hull(points: Array) -> Shape:
    """Return the convex hull of points that are symmetrical about the axes, as a model would give it."""
    solid = trimesh.convex.convex_hull(points)
    inertia = vector(np.diag(solid.moment_inertia) / solid.volume)
    return Shape(
        parts=(Hull(points=tuple(map(vector, points))),), volume_mm3=solid.volume, inertia_mm2=inertia
    )


def bevelled(size: Vector, bevel_mm: float = 1) -> Shape:
    """Return a box with its edges cut off."""
    corners = np.array(size) / 2 - bevel_mm * (1 - np.eye(3))
    return hull(
        np.array([sign * corner for sign in np.array([*product((-1, 1), repeat=3)]) for corner in corners])
    )


def prism(sides: int, diameter: float, height: float) -> Shape:
    """Return a regular prism that stands along Z."""
    angles = np.arange(sides) * math.tau / sides
    points = [(math.cos(angle), math.sin(angle), end) for angle in angles for end in (-1, 1)]
    return hull(np.array(points) * (diameter / 2, diameter / 2, height / 2))


def column(shape: Shape, count: int, material: Material = WOOD) -> list[Block]:
    """Return so many of a shape, each exactly on the last."""
    return [
        Block(shape, (0, 0, shape.below() * (2 * level + 1)), material=material) for level in range(count)
    ]


def tower(
    shape: Shape, layers: int = 18, without: Collection[tuple[int, int]] = ((2, -1), (2, 1))
) -> list[Block]:
    """Return crossed layers of three blocks, less some named by layer and by -1, 0 or 1."""
    third, half_height = np.ptp(shape.corners()[:, 0]) / 3, shape.below()
    return [
        Block(
            shape,
            (side * third * odd, side * third * (not odd), half_height * (2 * layer + 1)),
            (0, 0, 90 * odd),
        )
        for layer, side in product(range(layers), (-1, 0, 1))
        for odd in [layer % 2]
        if (layer, side) not in without
    ]


def untidy(blocks: Sequence[Block], mm: float, degrees: float, seed: int = 0) -> list[Block]:
    """Return upright blocks shifted sideways and rotated at random, as a hand would stack them."""
    errors = np.random.default_rng(seed).uniform(-1, 1, (len(blocks), 3)) * (mm, mm, degrees)
    return [
        block._replace(at=vector(np.add(block.at, (x, y, 0))), degrees=(0, 0, block.degrees[2] + yaw))
        for block, (x, y, yaw) in zip(blocks, errors.tolist(), strict=True)
    ]


def heavy_on_light(shape: Shape, ratio: float) -> list[Block]:
    """Return two of a shape, the upper so many times as dense."""
    return [
        block._replace(material=Material(density_g_cm3=density))
        for block, density in zip(column(shape, 2), (0.1, 0.1 * ratio), strict=True)
    ]


STANDING: dict[str, Callable[[], list[Block]]] = {
    "mid-game tower": lambda: tower(box((75, 25, 15))),
    "tower of bevelled hulls": lambda: tower(bevelled((75, 25, 15))),
    "10 cubes": lambda: column(box((30, 30, 30)), 10),
    "20 chips": lambda: column(cylinder(39, 3.3), 20),
    "20 untidy chips": lambda: untidy(column(cylinder(39, 3.3), 20), 1, 180),
    "15 hexagonal hulls": lambda: untidy(column(prism(6, 30, 10), 15), 1, 30),
    "20 cards of 0.5 mm": lambda: column(box((88, 63, 0.5)), 20),
    "20 cards of 0.3 mm": lambda: column(box((88, 63, 0.3)), 20),
    "100:1 in mass": lambda: heavy_on_light(box((20, 20, 20)), 100),
    "250:1, off centre": lambda: untidy(heavy_on_light(box((20, 20, 20)), 250), 2, 20),
    "100:1 in hulls": lambda: untidy(heavy_on_light(bevelled((20, 20, 20)), 100), 1, 20),
    "lying cylinder": lambda: [Block(cylinder(20, 20), (0, 0, 10), (90, 0, 0))],
    "coin on edge": lambda: [Block(cylinder(24, 2), (10, 5, 12), (90, 0, 30))],
    "marble on a card": lambda: [
        Block(box((88, 63, 0.3)), (0, 0, 0.15)),
        Block(sphere(16), (8, 5, 8.3), material=Material(density_g_cm3=2.5)),
    ],
    "ball on a loose plank": lambda: [
        Block(box((600, 200, 20)), (0, 0, 10)),
        Block(sphere(20), (100, 30, 30)),
    ],
}


def arch(count: int, radius: float, thickness: float, material: Material = WOOD) -> list[Block]:
    """Return a half circle of wedges across X. `thickness` is a share of the radius of its middle line."""
    half, depth = math.pi / count / 2, radius / 2
    radii = radius * (1 - thickness / 2), radius * (1 + thickness / 2)
    points = [
        (side * r * math.sin(half), y * depth / 2, r * math.cos(half))
        for r, side, y in product(radii, (-1, 1), (-1, 1))
    ]
    centre = trimesh.convex.convex_hull(points).center_mass
    wedge = hull(np.array(points) - centre)
    angles = (2 * np.arange(count) + 1) * half - math.pi / 2
    return [
        Block(
            wedge, (centre[2] * math.sin(at), 0, centre[2] * math.cos(at)), (0, math.degrees(at), 0), material
        )
        for at in angles.tolist()
    ]


def overhang(
    count: int, share: float, size: Vector = (100, 30, 10), material: Material = WOOD
) -> list[Block]:
    """Return a harmonic stack that reaches this share of its greatest overhang beyond a fixed ledge."""
    length, width, height = size
    ends = np.cumsum(share * length / 2 / np.arange(count, 0, -1)).tolist()
    ledge = Block(box((2 * length, 2 * width, 50)), (-length, 0, 25), material=material, fixed=True)
    return [
        *(
            Block(box(size), (end - length / 2, 0, 50 + height * (level + 0.5)), material=material)
            for level, end in enumerate(ends)
        ),
        ledge,
    ]


def ladder(
    degrees: float, length: float = 150, thickness: float = 4, material: Material = WOOD
) -> list[Block]:
    """Return a plank that leans at an angle to the table against a fixed wall at x = 0."""
    sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    at = ((length * cosine + thickness * sine) / 2, 0, (length * sine + thickness * cosine) / 2)
    wall = Block(box((20, length, 2 * length)), (-10, 0, length), material=material, fixed=True)
    return [Block(box((length, length / 3, thickness)), at, (0, degrees, 0), material), wall]


def house_of_cards(storeys: int, degrees: float = 20, material: Material = WOOD) -> list[Block]:
    """Return pairs of cards that lean together at an angle to the vertical, with roofs between storeys."""
    thickness, width, length = 0.3, 63, 88
    sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    out, height = (length * sine + thickness * cosine) / 2, length * cosine + thickness * sine
    pitch, cards = 4 * out + 4, []
    for storey in range(storeys):
        floor, pairs = storey * (height + thickness), storeys - storey
        for pair in range(pairs):
            x = (pair - (pairs - 1) / 2) * pitch
            for side in (-1, 1):
                at, lean = (x + side * out, 0, floor + height / 2), (0, -side * degrees, 0)
                cards.append(Block(box((thickness, width, length)), at, lean, material))
            if pair:
                roof = box((length if storeys == 2 else pitch, width, thickness))
                cards.append(
                    Block(roof, (x - pitch / 2, 0, floor + height + thickness / 2), ORIGIN, material)
                )
    return cards
