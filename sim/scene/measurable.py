"""Says which scene keys set the size and mass of each piece that a person can name and measure."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sim.engine.layout import TABLE, Layout
from sim.scene.keys import KeyPath
from sim.scene.lowering import resting_rise_mm
from sim.scene.piece_keys import PlacedPiece, supports_of
from sim.scene.pieces import placed_poses
from sim.scene.schema import Scene

_TOUCHING_MM = 0.1
_MOST_GAP_MM = 1.0  # A piece that is written this little above a support is meant to rest on it.


class Measurable(NamedTuple):
    """A piece or a kind of piece, and the keys that fit it to a real one. The layout gives its material."""

    piece: str  # This is the name of one such piece in the layout.
    scale_key: KeyPath | None = None  # This is None if the game fixes the size.
    mass_key: KeyPath | None = None  # This is None if the mass always follows from the material's density.
    # Given whether the piece will grow, this returns the keys that keep placed pieces on their supports.
    supports: Callable[[bool], dict[KeyPath, object]] | None = None


def measurable_kinds(scene: Scene, layout: Layout) -> dict[str, Measurable]:
    """Return each kind of moving piece, with no keys. A kind of several shapes is listed piece by piece."""
    found: dict[str, Measurable] = {}
    for kind in dict.fromkeys(piece.kind for piece in layout.moving):
        names = [piece.name for piece in layout.moving if piece.kind == kind]
        are_alike = len({layout.by_name[name].shape for name in names}) == 1
        found |= {kind: Measurable(names[0])} if are_alike else {name: Measurable(name) for name in names}
    return found


def measurable_placed(placed: Sequence[PlacedPiece], layout: Layout) -> dict[str, Measurable]:
    """Return each piece of a scene's `pieces` under its own name."""
    return {
        piece.name: Measurable(
            piece.name,
            ("pieces", index, "scale"),
            ("pieces", index, "mass_g"),
            partial(kept_on_supports, placed, layout, [piece.name]),
        )
        for index, piece in enumerate(placed)
    }


def kept_on_supports(
    placed: Sequence[PlacedPiece], layout: Layout, resized: Collection[str], grows: bool
) -> dict[KeyPath, object]:
    """Return the keys that replace written heights by `on`, for some pieces and all that rests on them."""
    beneath = _resting_on(placed, layout)
    moved = set(resized)
    while loads := {name for name, supports in beneath.items() if not moved.isdisjoint(supports)} - moved:
        moved |= loads
    keys: dict[KeyPath, object] = {}
    for index, piece in enumerate(placed):
        if piece.name in moved and beneath[piece.name] and not piece.on:
            # A piece that spans several supports ends up on the highest.
            keys["pieces", index, "on"] = max(beneath[piece.name], key=lambda name: (name in moved) == grows)
            keys["pieces", index, "position_mm"] = list(piece.position_mm[:2])
    return keys


def _resting_on(placed: Sequence[PlacedPiece], layout: Layout) -> dict[str, list[str]]:
    """Return what each placed piece rests on, as the scene is written."""
    poses = {piece.name: piece.fixed_at for piece in layout.pieces if piece.fixed_at}
    poses |= placed_poses(placed, layout)
    names, written = [TABLE, *(piece.name for piece in placed)], supports_of(placed)
    places = np.array([poses[name][:3] for name in names])
    reaches = np.array([layout.shape_of(name).reach() for name in names])

    def nearest_beneath(name: str, others: Iterable[str]) -> list[str]:
        rises_mm = {}
        for other in others:
            rise_mm = resting_rise_mm(
                layout.shape_of(name), poses[name], layout.shape_of(other), poses[other]
            )
            if rise_mm is not None and -_MOST_GAP_MM <= rise_mm <= _TOUCHING_MM:
                rises_mm[other] = rise_mm
        return [
            other for other, rise_mm in rises_mm.items() if rise_mm >= max(rises_mm.values()) - _TOUCHING_MM
        ]

    beneath = {}
    for row, name in enumerate(names[1:], 1):
        gaps = np.linalg.norm(places - places[row], axis=1) - reaches - reaches[row]
        near = (names[other] for other in np.flatnonzero(gaps <= _MOST_GAP_MM) if other != row)
        beneath[name] = [written[name]] if name in written else nearest_beneath(name, near)
    return beneath
