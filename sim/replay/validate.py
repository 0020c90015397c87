"""Checks that what a recording holds belongs to its scene, before a game or a window relies on it."""

import math
from collections.abc import Iterable
from pathlib import PureWindowsPath

import numpy as np

from sim import registry
from sim.core.records import Checkpoint
from sim.engine.layout import TABLE, Layout
from sim.engine.shapes import Box, Shape
from sim.files.locations import ASSETS
from sim.replay.format import Setup
from sim.scene.paths import is_remote, sections_with_models

_FARTHEST_MM = 1e6
_VOLUMES_MM3 = (1e-6, 1e12)
_INERTIAS_MM2 = (1e-6, 1e9)


def check_setup(setup: Setup) -> Setup:
    """Validate a recording's set-up, and return it with any model's network path cut to a file name.

    Playing its scene again would otherwise go to that network.

    Raises:
        ValueError: if its layout could not have come from its scene.
    """
    scene, layout = setup.scene, setup.layout
    if not (_has_a_table(layout) and registry.definition(scene.game).fits(scene, layout)):
        raise ValueError("its pieces are not its scene's")
    if setup.disturbance and not (registry.definition(scene.game).metrics and layout.moving):
        raise ValueError("it tests a pile, and its scene has none")
    models = {piece.look.model for piece in layout.pieces if piece.look and piece.look.model}
    if not all((ASSETS / "models" / f"{model}-light.glb").is_file() for model in models):
        raise ValueError("a piece has a built-in model that this version lacks")
    moving = {piece.shape for piece in layout.moving}
    if not all(_is_valid_shape(shape, key in moving) for key, shape in layout.shapes.items()):
        raise ValueError("a piece's shape is impossible")
    for texture in (texture for surface in layout.surfaces.values() for texture in surface.textures):
        texture.opened()  # The layout has checked only the images' headers.
    _check_poses(piece.fixed_at for piece in layout.pieces if piece.fixed_at)
    table = scene.model_dump(mode="json")
    for section in (remote := [each for each in sections_with_models(table) if is_remote(each["model"])]):
        section["model"] = PureWindowsPath(section["model"]).name or "model"
    return setup.replace(scene=type(scene).model_validate(table)) if remote else setup


def check_checkpoint(checkpoint: Checkpoint) -> None:
    """Raise ValueError if a checkpoint has a piece impossibly far away, or with no valid rotation."""
    _check_poses(checkpoint.pieces.values())


def _has_a_table(layout: Layout) -> bool:
    table = layout.by_name[TABLE]
    return bool(table.kind == TABLE and table.fixed_at and isinstance(layout.shape_of(TABLE).parts[0], Box))


def _is_valid_shape(shape: Shape, moves: bool) -> bool:
    rotations = [shape.axes, *(part.rotation for part in shape.parts if isinstance(part, Box))]
    if not (all(map(_is_a_rotation, rotations)) and np.abs(shape.corners()).max() < _FARTHEST_MM):
        return False
    return not moves or (
        _VOLUMES_MM3[0] < shape.volume_mm3 < _VOLUMES_MM3[1]
        and all(_INERTIAS_MM2[0] < moment < _INERTIAS_MM2[1] for moment in shape.inertia_mm2)
    )


def _check_poses(poses: Iterable[tuple[float, ...]]) -> None:
    if not all(max(map(abs, at[:3])) < _FARTHEST_MM and _is_a_rotation(at[3:]) for at in poses):
        raise ValueError("a piece lies where none can")


def _is_a_rotation(quaternion: Iterable[float]) -> bool:
    return math.isclose(math.hypot(*quaternion), 1, abs_tol=0.01)
