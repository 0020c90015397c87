"""Turns a Dreaming Dragon scene into the layout that the engine builds."""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import ORIGIN, pose, vector
from sim.engine.layout import TABLE, Dome, Layout, Piece, PincherBuild, Stretch, Visual, inventory
from sim.engine.pincher import JAW
from sim.engine.shapes import Capsule, Hull, Part, Shape
from sim.engine.visual_mesh import VisualMesh
from sim.games.dexterity.schema import PINCHER
from sim.games.dreaming_dragon.schema import (
    BACK,
    DRAGON,
    EGG,
    LIZARD,
    MODELS,
    Dragon,
    DragonScene,
    Eggs,
    Lizards,
)
from sim.scene.built_in import built_in_shape, table_top
from sim.scene.measurable import Measurable
from sim.scene.schema import ModelSource

LIZARD_COLOURS = {
    "red": "#e8392f",
    "blue": "#2f7fe8",
    "green": "#74d12c",
    "yellow": "#ffd92e",
    "purple": "#ab52e6",
}
GOLD = "#ffd469"
# Recordings from releases 1 and 2 name the model "dragon", an earlier body that is kept for them to show.
BODY = "curled-dragon"
_CROWNED_BACK, _FLAT_BACK = "crowned-back", "flat-back"
_OWN_DRAGON_COLOUR = "#2a8f94"
# The longest side of a user's model must be within these limits.
_SIZES_MM = {LIZARD: (15, 150), EGG: (6, 50)}


_DRAGON_SIZES_MM = (60, 600)
_BACK_ABOVE = 0.5  # The back of a user's dragon is all that lies above this fraction of its height.
_SLENDER = 1 / 3  # If that is under this fraction of the whole width, it is a post, and the back lies lower.


def lay_out(scene: DragonScene) -> Layout:
    """Return the layout of a scene: the table, the dragon, the lizards, the eggs and the pincher."""
    table, slab = table_top(scene)
    surfaces: dict[str, VisualMesh] = {}
    body, back = _dragon(scene.dragon, surfaces)
    solids = {TABLE: slab, DRAGON: body.shape, BACK: back.shape, JAW: built_in_shape(JAW)[0]}
    pieces = [table] + [
        Piece(name=name, kind=DRAGON, shape=name, material=DRAGON, look=part.look, fixed_at=pose(ORIGIN))
        for name, part in ((DRAGON, body), (BACK, back))
    ]
    toys: tuple[tuple[str, Lizards | Eggs, Iterable[str]], ...] = (
        (LIZARD, scene.lizards, LIZARD_COLOURS.values()),
        (EGG, scene.eggs, [GOLD]),
    )
    for kind, toy, colours in toys:
        size = Stretch(across=toy.scale, up=toy.scale)
        if toy.model:
            from sim.scene.meshes.model_shapes import model_shape

            shape, surfaces[kind] = model_shape(toy, _SIZES_MM[kind], models=MODELS)
            visual = Visual(surface=kind, stretch=size)
        else:
            shape, visual = built_in_shape(kind)[0], Visual(model=kind, stretch=size)
        solids[kind] = shape.scaled(toy.scale)
        pieces += [
            Piece(
                name=f"{kind}-{number:02}",
                kind=kind,
                shape=kind,
                material=kind,
                look=visual.coloured(surfaces.get(kind), colour),
            )
            for number, colour in zip(range(1, toy.count + 1), cycle(colours))
        ]
    return Layout(
        physics=scene.physics,
        materials=scene.materials,
        shapes=solids,
        pieces=tuple(pieces),
        pincher=PincherBuild(shape=JAW, material=PINCHER, **scene.pincher.model_dump()),
        surfaces=surfaces,
    )


class _DragonPart(NamedTuple):
    shape: Shape
    look: Visual | None


def _dragon(keys: Dragon, surfaces: dict[str, VisualMesh]) -> tuple[_DragonPart, _DragonPart]:
    """Return the dragon's body and its back. The mesh of a user's model is added to `surfaces`."""
    model = _CROWNED_BACK if keys.back == "crowned" and not keys.model else _FLAT_BACK
    shape, facts = built_in_shape(model)
    sizes = facts[BACK]
    scale = keys.back_width_mm / sizes["width_mm"]
    body = Stretch(across=scale, up=scale if model == _CROWNED_BACK else 1)
    back = body.replace(
        level_mm=body.up * sizes["floor_mm"], above_level=keys.back_depth_mm / (body.up * sizes["depth_mm"])
    )
    if keys.model:
        whole, surfaces[DRAGON] = _own_dragon(keys)
        visual = Visual(surface=DRAGON, stretch=back).coloured(surfaces[DRAGON], _OWN_DRAGON_COLOUR)
        return (
            _DragonPart(_reshaped(whole, back, back=False), visual),
            _DragonPart(_reshaped(whole, back, back=True), None),
        )
    if model == _CROWNED_BACK:
        half_axes_mm = (scale * sizes["width_mm"] / 2, scale * sizes["breadth_mm"] / 2)
        back = back.replace(
            band_mm=scale * sizes["depth_mm"], dome=Dome(rise_mm=keys.crown_mm, half_axes_mm=half_axes_mm)
        )
    return (
        _DragonPart(_reshaped(built_in_shape(BODY)[0], body, back=False), Visual(model=BODY, stretch=body)),
        _DragonPart(_reshaped(shape, back, back=True), Visual(model=model, stretch=back)),
    )


def _reshaped(shape: Shape, stretch: Stretch, back: bool) -> Shape:
    """Return the parts of a shape that are the dragon's back, or else the others, stretched."""
    return Shape(
        parts=tuple(_stretched(part, stretch) for part in shape.parts if (part.name == BACK) == back)
    )


def _stretched(part: Part, stretch: Stretch) -> Part:
    if isinstance(part, Hull):
        return part.replace(points=tuple(map(vector, stretch.apply(part.corners()))))
    assert isinstance(part, Capsule), "a dragon has no boxes or cylinders"
    a, b = map(vector, stretch.apply(np.array([part.a, part.b])))
    return part.replace(a=a, b=b, radius=part.radius * stretch.up)


def fits(scene: DragonScene, layout: Layout) -> bool:
    """Say whether a recorded layout has the pincher, the dragon, and the scene's lizards and eggs."""
    toys = ((LIZARD, scene.lizards.count), (EGG, scene.eggs.count))
    wanted = {(f"{kind}-{number + 1:02}", kind, False) for kind, count in toys for number in range(count)}
    return (
        layout.pincher is not None
        and inventory(layout.pieces) == wanted | {(DRAGON, DRAGON, True), (BACK, DRAGON, True)}
        and all(piece.shape == (piece.name if piece.fixed_at else piece.kind) for piece in layout.pieces)
    )


def measurable(scene: DragonScene, layout: Layout) -> dict[str, Measurable]:
    """Return the lizard and the egg, unless the scene has no eggs, with the keys that set their sizes."""
    sections = {LIZARD: "lizards", EGG: "eggs"}
    return {
        kind: Measurable(name, (section, "scale"))
        for kind, section in sections.items()
        for name in layout.names(kind)[:1]
    }


def _own_dragon(source: ModelSource) -> tuple[Shape, VisualMesh]:
    """Return the collider and the visual mesh of a user's dragon.

    It stands on the table with its back, whose parts are named BACK, in the middle.
    """
    # These are slow to import, and most scenes have no model of their own.
    from sim.scene.meshes.convex import cut
    from sim.scene.meshes.model_shapes import model_hulls
    from sim.scene.meshes.solids import load_model
    from sim.scene.meshes.visuals import visual_mesh

    model = load_model(source, _DRAGON_SIZES_MM)
    whole, notes = model_hulls(model, source, fixed=True)
    foot, top = model.solid.bounds[:, 2]
    for height in (top - foot) * _BACK_ABOVE ** np.arange(1, 6):
        lower, upper = zip(*(cut(hull, foot + height) for hull in whole), strict=True)
        outline = np.vstack([hull.corners() for hull in upper if hull])
        if np.ptp(outline[:, :2], axis=0).max() >= _SLENDER * np.ptp(model.solid.bounds[:, :2], axis=0).max():
            break
    origin = np.array([*(outline.min(axis=0) + outline.max(axis=0))[:2] / 2, foot])
    parts = tuple(
        Hull(name=name, points=tuple(map(vector, hull.corners() - origin)))
        for name, hulls in (("", lower), (BACK, upper))
        for hull in hulls
        if hull
    )
    return Shape(parts=parts), visual_mesh(model, origin, np.eye(3), notes, MODELS)
