"""The models of the worked example in scenes/examples.

Usage: python -m tools.art.examples
"""

from pathlib import Path
from typing import Any

import numpy as np
import trimesh

EXAMPLES = Path(__file__).resolve().parents[2] / "scenes" / "examples"
_RINGS, _SIDES = 56, 10


def snake() -> Any:
    """Make an S-shaped tube in mm, with a head at one end and a hook at both."""
    along = np.linspace(-1, 1, _RINGS)
    heading = 3.9 * np.abs(along) ** 1.7
    spine = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading), 0 * along]), axis=0) * 92 / _RINGS
    radius = np.interp(along, (-1, -0.97, -0.3, 0.78, 0.88, 0.97, 1), (0.6, 1.5, 2.7, 2.4, 3.7, 2.8, 1.2))
    sideways = np.column_stack([-np.sin(heading), np.cos(heading), 0 * along])
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)[:, None]
    rings = spine[:, None] + radius[:, None, None] * (
        np.cos(angles) * sideways[:, None] + np.sin(angles) * (0, 0, 1)
    )
    here = np.arange(_RINGS * _SIDES).reshape(_RINGS, _SIDES)
    beside = np.roll(here, -1, axis=1)
    quads = np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], axis=-1).reshape(-1, 4)
    mesh = trimesh.Trimesh(rings.reshape(-1, 3), quads)
    trimesh.repair.fill_holes(mesh, use_fan=True)
    trimesh.repair.fix_normals(mesh)
    return mesh


def gem() -> Any:
    """Make a convex stone, in metres with Y up as glTF has it."""
    return trimesh.creation.icosahedron().apply_scale((0.011, 0.008, 0.009))


if __name__ == "__main__":
    snake().export(EXAMPLES / "snake.stl")
    gem().export(EXAMPLES / "gem.glb")
