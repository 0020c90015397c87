"""Resolves a scene into the layout that the engine builds."""

import json
from itertools import cycle
from typing import Any

import numpy as np

from sim.engine import shapes
from sim.engine.geometry import ORIGIN, Pose, from_degrees, pose, vector
from sim.engine.layout import TABLE, Layout, Look, Material, Piece, PincherBuild, Stretch
from sim.engine.shapes import Capsule, Hull, Part, Shape
from sim.files import ASSETS
from sim.scene.schema import DragonScene, SandboxPiece, SandboxScene, Scene

LIZARD, EGG, DRAGON, BACK = "lizard", "egg", "dragon", "back"

TABLE_THICKNESS_MM = 120  # several steps of a piece that has fallen for metres
LIZARD_COLOURS = {
    "red": "#e8392f",
    "blue": "#2f7fe8",
    "green": "#74d12c",
    "yellow": "#ffd92e",
    "purple": "#ab52e6",
}
GOLD = "#ffd469"
_SANDBOX_COLOURS = ("#d9b382", "#d95f4b", "#4f8fd1", "#6fb567", "#e8c547", "#9a6fc4")
_TABLE_WOOD = Material(friction=0.5, restitution=0.2, density_g_cm3=0.7)


def resolve(scene: Scene) -> Layout:
    return _dragon(scene) if isinstance(scene, DragonScene) else _sandbox(scene)


def written_pose(piece: SandboxPiece) -> Pose:
    return pose(piece.position_mm, from_degrees(*piece.rotation_deg))


def _table(scene: Scene) -> tuple[Piece, Shape]:
    top_at_zero = pose((0, 0, -TABLE_THICKNESS_MM / 2))
    piece = Piece(name=TABLE, kind=TABLE, shape=TABLE, material=TABLE, fixed_at=top_at_zero)
    return piece, shapes.box((*scene.table.size_mm, TABLE_THICKNESS_MM))


def _sandbox(scene: SandboxScene) -> Layout:
    table, slab = _table(scene)
    pieces, solids = [table], {TABLE: slab}
    for written, colour in zip(scene.pieces, cycle(_SANDBOX_COLOURS)):
        kind, solid = _primitive(written)
        key = f"{kind} {written.box_mm or written.sphere_mm or written.cylinder_mm}"
        solids[key] = solid
        pieces.append(
            Piece(
                name=written.name,
                kind=kind,
                shape=key,
                material=written.material,
                look=Look(colour=written.colour or colour),
                fixed_at=written_pose(written) if written.fixed else None,
            )
        )
    materials = {TABLE: _TABLE_WOOD} | scene.materials
    return Layout(physics=scene.physics, materials=materials, shapes=solids, pieces=tuple(pieces))


def _primitive(piece: SandboxPiece) -> tuple[str, Shape]:
    if piece.box_mm:
        return "box", shapes.box(piece.box_mm)
    if piece.cylinder_mm:
        return "cylinder", shapes.cylinder(*piece.cylinder_mm)
    assert piece.sphere_mm, "the schema demands one shape"
    return "sphere", shapes.sphere(piece.sphere_mm)


def _dragon(scene: DragonScene) -> Layout:
    table, slab = _table(scene)
    whole, facts = _sculpted(DRAGON)
    as_sculpted = facts[BACK]
    back = Stretch(
        across=scene.dragon.back_width_mm / as_sculpted["width_mm"],
        level_mm=as_sculpted["floor_mm"],
        above_level=scene.dragon.back_depth_mm / as_sculpted["depth_mm"],
    )
    parts = [_stretched(part, back) for part in whole.parts]
    solids = {
        TABLE: slab,
        DRAGON: Shape(parts=tuple(part for part in parts if part.name != BACK)),
        BACK: Shape(parts=tuple(part for part in parts if part.name == BACK)),
        LIZARD: _scaled(_sculpted(LIZARD)[0], scene.lizards.scale),
        EGG: _scaled(_sculpted(EGG)[0], scene.eggs.scale),
        "jaw": _sculpted("jaw")[0],
    }
    middle = pose(ORIGIN)
    look = Look(model=DRAGON, stretch=back)
    pieces = [
        table,
        Piece(name=DRAGON, kind=DRAGON, shape=DRAGON, material=DRAGON, look=look, fixed_at=middle),
        Piece(name=BACK, kind=DRAGON, shape=BACK, material=DRAGON, fixed_at=middle),
        *(
            _toy(LIZARD, index, colour, scene.lizards.scale)
            for index, colour in zip(range(scene.lizards.count), cycle(LIZARD_COLOURS.values()))
        ),
        *(_toy(EGG, index, GOLD, scene.eggs.scale) for index in range(scene.eggs.count)),
    ]
    return Layout(
        physics=scene.physics,
        materials=scene.materials,
        shapes=solids,
        pieces=tuple(pieces),
        pincher=PincherBuild(shape="jaw", material="pincher", **scene.pincher.model_dump()),
    )


def _toy(kind: str, index: int, colour: str, scale: float) -> Piece:
    look = Look(model=kind, colour=colour, stretch=Stretch(across=scale, up=scale))
    return Piece(name=f"{kind}-{index + 1:02}", kind=kind, shape=kind, material=kind, look=look)


def _sculpted(name: str) -> tuple[Shape, dict[str, Any]]:
    """A built-in model's shape, and the other facts in its collider file."""
    facts = json.loads((ASSETS / "colliders" / f"{name}.json").read_text(encoding="utf-8"))
    return Shape.model_validate({key: facts[key] for key in Shape.model_fields if key in facts}), facts


def _scaled(shape: Shape, scale: float) -> Shape:
    return Shape(
        parts=tuple(_stretched(part, Stretch(across=scale, up=scale)) for part in shape.parts),
        volume_mm3=shape.volume_mm3 * scale**3,
        inertia_mm2=vector([moment * scale**2 for moment in shape.inertia_mm2]),
    )


def _stretched(part: Part, stretch: Stretch) -> Part:
    if isinstance(part, Hull):
        return part.but(points=tuple(map(vector, stretch.apply(part.corners()))))
    assert isinstance(part, Capsule), "only capsules and hulls are sculpted to be stretched"
    a, b = map(vector, stretch.apply(np.array([part.a, part.b])))
    return part.but(a=a, b=b, radius=part.radius * stretch.up)
