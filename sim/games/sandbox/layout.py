"""Turns a sandbox scene into the layout that the engine builds, and a table laid by hand into a scene."""

from collections.abc import Hashable
from itertools import count
from pathlib import Path

import numpy as np

from sim.core.free_table import TableState, grouped, with_spares
from sim.core.records import Checkpoint
from sim.engine.geometry import ORIGIN, compose, inverse, vector
from sim.engine.layout import TABLE, Layout, Piece, Snapshot, inventory
from sim.errors import PileError, SceneError
from sim.games.sandbox.schema import SandboxScene
from sim.scene.load import vary
from sim.scene.paths import is_file
from sim.scene.pieces import lay_out_pieces, placed_poses

_NAME_STEM = 72  # A spare's name is cut to this length, so that a scene can hold it with its number.
_DECIMALS = 3


def lay_out(scene: SandboxScene) -> Layout:
    """Return the table and the scene's pieces."""
    return lay_out_pieces(scene, scene.pieces)


def written_poses(scene: SandboxScene, layout: Layout) -> Snapshot:
    """Return the pose in which the scene puts each moving piece."""
    return placed_poses(scene.pieces, layout)


def _sort_key(piece: Piece) -> Hashable:
    return piece.shape, piece.material, piece.look, piece.mass_g, piece.fixed_at


def sorts_of(layout: Layout) -> list[list[Piece]]:
    """Return the moving pieces in lists of those that are alike, with the spares last in each."""
    return grouped(layout.moving, _sort_key)


def add_spares(scene: SandboxScene, layout: Layout) -> Layout:
    """Return the layout with spare copies of its moving pieces, named as in `marble (2)`."""
    taken = set(layout.by_name)

    def name(original: str, number: int) -> str:
        names = (f"{original[:_NAME_STEM]} ({later})" for later in count(number + 1))
        taken.add(free := next(each for each in names if each not in taken))
        return free

    return with_spares(layout, [sort[0] for sort in sorts_of(layout)], name)


def fits(scene: SandboxScene, layout: Layout) -> bool:
    """Say whether a recorded layout has the scene's pieces and their supports, spares, and no pincher."""
    spares = {_sort_key(piece) for piece in layout.pieces if piece.spare}
    if not spares <= {_sort_key(piece) for piece in layout.moving if not piece.spare}:
        return False
    written = {(piece.name, piece.fixed) for piece in scene.pieces}
    if layout.pincher or {(name, fixed) for name, _, fixed in inventory(layout.pieces)} != written:
        return False
    try:
        written_poses(scene, layout)
    except PileError:
        return False
    return True


def laid_scene(scene: SandboxScene, layout: Layout, checkpoint: Checkpoint) -> tuple[SandboxScene, list[str]]:
    """Return the scene whose pieces start as they lie, with locked ones fixed, and notes for the user.

    Raises:
        SceneError: if the file of a piece's model is not on this computer, or a scene's limit is passed.
    """
    from trimesh.transformations import euler_from_quaternion  # This is slow to import.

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
        # A colour that is not written would follow the pieces' order.
        if piece.look and not piece.look.own_colours:
            laid = laid.replace(colour=piece.look.colour)
        if at := checkpoint.pieces.get(piece.name):
            x, y, z, w = compose(at[3:], inverse(layout.shapes[piece.shape].axes))
            angles = np.degrees(euler_from_quaternion((w, x, y, z), "sxyz"))
            laid = laid.replace(
                on=None,
                position_mm=vector(np.round(at[:3], _DECIMALS) + 0),
                rotation_deg=vector(np.round(angles, _DECIMALS) + 0),
                fixed=piece.name in state.locked,
                velocity_mm_s=ORIGIN,
                spin_deg_s=ORIGIN,
            )
        elif piece.fixed_at and laid.on:  # Its support may have been moved or taken away.
            laid = laid.replace(on=None, position_mm=piece.fixed_at[:3])
        pieces.append(laid)
    notes = [
        f"Its pieces, {len(pieces)} in all, start where they lie now.",
        "Those that are locked are fixed in it." * bool(state.locked),
        "Life counters are kept in the recording only." * bool(state.life),
    ]
    saved = vary(scene, {"pieces": [piece.model_dump(mode="json") for piece in pieces]})
    return saved, list(filter(None, notes))
