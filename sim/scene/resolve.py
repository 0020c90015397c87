"""Resolves a scene into the layout that the engine builds.

Users' models are imported on demand: trimesh and scipy take a second that most scenes need not wait.
"""

from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import numpy as np

from sim.engine import shapes
from sim.engine.geometry import ORIGIN, Pose, compose, from_degrees, pose, vector
from sim.engine.layout import TABLE, Layout, Look, Material, Piece, PincherBuild, Snapshot, Stretch
from sim.engine.shapes import Capsule, Hull, Part, Shape
from sim.engine.surface import Surface
from sim.errors import SceneError
from sim.scene.conan_pieces import conan_pieces
from sim.scene.schema import ConanScene, DragonScene, Eggs, Lizards, SandboxPiece, SandboxScene, Scene
from sim.scene.sculpted import sculpted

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
_OWN_DRAGON_COLOUR = "#2a8f94"
_SANDBOX_KINDS = {"box": "box_mm", "sphere": "sphere_mm", "cylinder": "cylinder_mm", "model": "model"}
_SIZES_MM = {LIZARD: (15, 150), EGG: (6, 50), "model": (2, 2000)}  # of the longest side of a user's model
MAX_SCENE_TRIANGLES = 300_000  # what a recording's first message can hold
_TABLE_WOOD = Material(friction=0.5, restitution=0.2, density_g_cm3=0.7)


def resolve(scene: Scene) -> Layout:
    if isinstance(scene, ConanScene):
        return _conan(scene)
    return _dragon(scene) if isinstance(scene, DragonScene) else _sandbox(scene)


def written_poses(scene: SandboxScene, layout: Layout) -> Snapshot:
    moving = (piece for piece in scene.pieces if piece.name in layout.rows)
    return {piece.name: _written_pose(piece, layout.shape_of(piece.name)) for piece in moving}


def _written_pose(piece: SandboxPiece, shape: Shape) -> Pose:
    return pose(piece.position_mm, compose(from_degrees(*piece.rotation_deg), shape.axes))


def _table(scene: Scene) -> tuple[Piece, Shape]:
    top_at_zero = pose((0, 0, -TABLE_THICKNESS_MM / 2))
    piece = Piece(name=TABLE, kind=TABLE, shape=TABLE, material=TABLE, fixed_at=top_at_zero)
    return piece, shapes.box((*scene.table.size_mm, TABLE_THICKNESS_MM))


def _conan(scene: ConanScene) -> Layout:
    (table, slab), (pieces, solids) = _table(scene), conan_pieces(scene)
    return Layout(
        physics=scene.physics,
        materials=scene.materials,
        shapes={TABLE: slab} | solids,
        pieces=(table, *pieces),
    )


def _sandbox(scene: SandboxScene) -> Layout:
    table, slab = _table(scene)
    pieces, solids = [table], {TABLE: slab}
    _check_triangles(scene)
    surfaces: dict[str, Surface] = {}
    keys: dict[object, str] = {}
    for written, colour in zip(scene.pieces, cycle(_SANDBOX_COLOURS)):
        kind = next(kind for kind, field in _SANDBOX_KINDS.items() if getattr(written, field))
        form = (kind, getattr(written, _SANDBOX_KINDS[kind]), written.units, written.up, written.fixed)
        key = keys.setdefault(form, f"{kind} {len(keys) + 1}")
        if key not in solids and written.model:
            from sim.scene.own_pieces import own_piece

            solids[key], surfaces[key] = own_piece(written, _SIZES_MM[kind], written.fixed)
        elif key not in solids:
            solids[key] = _primitive(written)
        pieces.append(
            Piece(
                name=written.name,
                kind=kind,
                shape=key,
                material=written.material,
                look=Look(surface=key if written.model else None, colour=written.colour or colour),
                fixed_at=_written_pose(written, solids[key]) if written.fixed else None,
            )
        )
    materials = {TABLE: _TABLE_WOOD} | scene.materials
    return Layout(
        physics=scene.physics, materials=materials, shapes=solids, pieces=tuple(pieces), surfaces=surfaces
    )


def _check_triangles(scene: SandboxScene) -> None:
    """Before any model is split into hulls, which is slow."""
    triangles = 0
    for model, *_ in dict.fromkeys((p.model, p.units, p.up, p.fixed) for p in scene.pieces if p.model):
        from sim.scene.model_files import read_mesh

        if (triangles := triangles + len(read_mesh(Path(model)).faces)) > MAX_SCENE_TRIANGLES:
            raise SceneError(
                f"The scene's models have over {MAX_SCENE_TRIANGLES:,} triangles in all. Simplify them."
            )


def _primitive(piece: SandboxPiece) -> Shape:
    if piece.box_mm:
        return shapes.box(piece.box_mm)
    if piece.cylinder_mm:
        return shapes.cylinder(*piece.cylinder_mm)
    assert piece.sphere_mm, "the schema demands one shape"
    return shapes.sphere(piece.sphere_mm)


def _dragon(scene: DragonScene) -> Layout:
    table, slab = _table(scene)
    surfaces: dict[str, Surface] = {}
    whole, facts = sculpted(DRAGON)
    back = Stretch(
        across=scene.dragon.back_width_mm / facts[BACK]["width_mm"],
        level_mm=facts[BACK]["floor_mm"],
        above_level=scene.dragon.back_depth_mm / facts[BACK]["depth_mm"],
    )
    look = Look(model=DRAGON, stretch=back)
    if scene.dragon.model:
        from sim.scene.own_pieces import own_dragon

        whole, surfaces[DRAGON] = own_dragon(scene.dragon, BACK)
        look = Look(surface=DRAGON, colour=_OWN_DRAGON_COLOUR, stretch=back)
    parts = [_stretched(part, back) for part in whole.parts]
    solids = {
        TABLE: slab,
        DRAGON: Shape(parts=tuple(part for part in parts if part.name != BACK)),
        BACK: Shape(parts=tuple(part for part in parts if part.name == BACK)),
        "jaw": sculpted("jaw")[0],
    }
    middle = pose(ORIGIN)
    pieces = [
        table,
        Piece(name=DRAGON, kind=DRAGON, shape=DRAGON, material=DRAGON, look=look, fixed_at=middle),
        Piece(name=BACK, kind=DRAGON, shape=BACK, material=DRAGON, fixed_at=middle),
    ]
    toys: tuple[tuple[str, Lizards | Eggs, Iterable[str]], ...] = (
        (LIZARD, scene.lizards, LIZARD_COLOURS.values()),
        (EGG, scene.eggs, [GOLD]),
    )
    for kind, toy, colours in toys:
        size = Stretch(across=toy.scale, up=toy.scale)
        if toy.model:
            from sim.scene.own_pieces import own_piece

            shape, surfaces[kind] = own_piece(toy, _SIZES_MM[kind])
            look = Look(surface=kind, stretch=size)
        else:
            shape, look = sculpted(kind)[0], Look(model=kind, stretch=size)
        solids[kind] = _scaled(shape, toy.scale)
        pieces += [
            Piece(
                name=f"{kind}-{number:02}", kind=kind, shape=kind, material=kind, look=look.but(colour=colour)
            )
            for number, colour in zip(range(1, toy.count + 1), cycle(colours))
        ]
    return Layout(
        physics=scene.physics,
        materials=scene.materials,
        shapes=solids,
        pieces=tuple(pieces),
        pincher=PincherBuild(shape="jaw", material="pincher", **scene.pincher.model_dump()),
        surfaces=surfaces,
    )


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
