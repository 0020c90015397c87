"""Reads a sandbox that was laid out by hand as a scene."""

from pathlib import Path

import numpy as np

from sim.core.records import Checkpoint
from sim.core.table_edits import TableState
from sim.engine.geometry import ORIGIN, compose, inverse, vector
from sim.engine.layout import TABLE, Layout
from sim.errors import SceneError
from sim.games.sandbox.layout import sorts_of
from sim.games.sandbox.schema import SandboxScene
from sim.scene.load import vary
from sim.scene.parsing.paths import is_file

_DECIMALS = 3


def laid_scene(scene: SandboxScene, layout: Layout, checkpoint: Checkpoint) -> tuple[SandboxScene, list[str]]:
    """Return the scene whose pieces start as they lie, with locked ones fixed, and notes for the user.

    Raises:
        SceneError: if the file of a piece's model is not on this computer, or a scene's limit is passed.
    """
    from trimesh.transformations import euler_from_quaternion  # slow to import

    state, written = TableState.of(checkpoint), {piece.name: piece for piece in scene.pieces}
    for sort in sorts_of(layout):
        like = next(written[piece.name] for piece in sort if not piece.spare)
        written |= {piece.name: like.replace(name=piece.name) for piece in sort if piece.spare}
    pieces = []
    for piece in layout.pieces:
        if piece.name == TABLE or not (piece.fixed_at or piece.name in checkpoint.pieces):
            continue
        laid = written[piece.name]
        if laid.model and not is_file(Path(laid.model)):
            raise SceneError(f"The model of {piece.name}, {laid.model}, is not on this computer.")
        if piece.look and not piece.look.own_colours:  # one that is not written follows the pieces' order
            laid = laid.replace(colour=piece.look.colour)
        if at := checkpoint.pieces.get(piece.name):
            x, y, z, w = compose(at[3:], inverse(layout.shapes[piece.shape].axes))
            angles = np.degrees(euler_from_quaternion((w, x, y, z), "sxyz"))
            laid = laid.replace(
                position_mm=vector(np.round(at[:3], _DECIMALS) + 0),
                rotation_deg=vector(np.round(angles, _DECIMALS) + 0),
                fixed=piece.name in state.locked,
                velocity_mm_s=ORIGIN,
                spin_deg_s=ORIGIN,
            )
        pieces.append(laid)
    notes = [
        f"Its pieces, {len(pieces)} in all, start where they lie now.",
        "Those that are locked are fixed in it." * bool(state.locked),
        "Life counters are kept in the recording only." * bool(state.life),
    ]
    saved = vary(scene, {"pieces": [piece.model_dump(mode="json") for piece in pieces]})
    return saved, list(filter(None, notes))
