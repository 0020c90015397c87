"""Each player's side of the table: their pincher when it is idle, and what they have taken."""

import math

import numpy as np
from panda3d.core import NodePath

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, Pose, from_degrees, interpolate, pose
from sim.engine.layout import JAWS
from sim.games.dreaming_dragon.moves import SEAT_BEARINGS_DEG
from sim.games.dreaming_dragon.rules import State
from sim.games.dreaming_dragon.schema import EGG, LIZARD
from sim.view.render.pieces import PieceRenderer, set_pose

SEAT_COLOURS = ("#ff8a2b", "#f2f2ee", "#ff6fb5", "#45e0d2")

_OUT_MM = 178  # from the middle of the table to the middle of a side, for a dragon as sculpted
_FLIGHT_S = 0.7
_ARC_MM = 45
_LIZARDS_IN_A_LAYER = 5
_EGGS_IN_A_ROW = 4


def corner_of(seat: int, seats: int) -> tuple[int, int]:
    """Return where a seat is, as signs: left or right, and near, level or far."""
    bearing = math.radians(SEAT_BEARINGS_DEG[seats][seat])
    return (1 if math.cos(bearing) > 0 else -1), (0 if seats <= 2 else 1 if math.sin(bearing) > 0 else -1)


class Sides:
    """Draws the idle pinchers and the pieces that have been won, which are out of the physics."""

    def __init__(self, renderer: PieceRenderer, seats: int, dragon_scale: float) -> None:
        self._dragon_scale = dragon_scale
        self._renderer = renderer
        self._seats = seats
        self._flights: dict[int, tuple[Array, float]] = {}
        self._last: Array = np.full((len(renderer.layout.rows), 7), np.nan)
        self._given: tuple[int | None, bool] = (None, False)
        self._pinchers = [self._lay_pincher(seat) for seat in range(seats)]

    def arrange(self, poses: Array, checkpoint: Checkpoint, state: State, seconds: float) -> Array:
        """Return the poses to draw, with what has been won flying to its place for `seconds` more."""
        layout, poses = self._renderer.layout, poses.copy()
        in_hand = not (state.over or np.isnan(poses[-1, 0]))
        self._give_pincher(state.mover if in_hand else None, laying=state.laying is not None)
        if not in_hand:
            poses[-len(JAWS) :] = np.nan
        at_stake = checkpoint.pieces if in_hand and not state.laying else ()
        # Whatever has left the world during this turn is the mover's already.
        taken = [name for name in at_stake if np.isnan(poses[layout.rows[name], 0])]
        flights = {}
        for seat, player in enumerate(state.seats):
            owned = [*player.lizards, *player.eggs, *(taken if seat == state.mover else ())]
            for kind in (LIZARD, EGG):
                for count, name in enumerate(name for name in owned if layout.by_name[name].kind == kind):
                    row = layout.rows[name]
                    start, flown = self._flights.get(row, (self._last[row : row + 1], 0.0))
                    flights[row] = start, min(flown + seconds / _FLIGHT_S, 1)
                    poses[row] = _in_flight(*flights[row], self._place(seat, kind, count))
        self._flights, self._last = flights, poses
        return poses

    def _give_pincher(self, mover: int | None, laying: bool) -> None:
        """Colour the pincher in play for the mover, and show the others' idle ones.

        None shows while eggs are being placed, since the eggs lie where they would.
        """
        if (mover, laying) != self._given:
            self._given = mover, laying
            for seat, pincher in enumerate(self._pinchers):
                pincher.hide() if seat == mover or laying else pincher.show()
            if mover is not None:
                self._renderer.colour_pincher(SEAT_COLOURS[mover])

    def _spot(
        self, seat: int, out_mm: float, along_mm: float, height_mm: float
    ) -> tuple[float, float, float]:
        side, depth = corner_of(seat, self._seats)
        middle = {-1: -52, 0: 0, 1: 92}[depth]
        return side * (_OUT_MM * self._dragon_scale + 12 * depth + out_mm), middle + along_mm, height_mm

    def _place(self, seat: int, kind: str, count: int) -> Pose:
        side, _ = corner_of(seat, self._seats)
        if kind == EGG:
            row, column = divmod(count, _EGGS_IN_A_ROW)
            return pose(
                self._spot(seat, 44 + 21 * row, 17 * column - 30, 7.3), from_degrees(0, 0, 17 * count % 30)
            )
        layer, row = divmod(count, _LIZARDS_IN_A_LAYER)
        place = self._spot(seat, 3 * (layer % 2), 24 - 19 * row + 9 * (layer % 2), 4.2 + 5 * layer)
        return pose(place, from_degrees(4, 0, 90 + 90 * side + 37 * count % 24 - 12))

    def _lay_pincher(self, seat: int) -> NodePath:
        side, _ = corner_of(seat, self._seats)
        pincher = self._renderer.root.attach_new_node("idle pincher")
        for heading in (0, 180):
            jaw = self._renderer.prop("jaw", SEAT_COLOURS[seat])
            jaw.reparent_to(pincher)
            jaw.set_hpr(heading, 3, 0)
        set_pose(pincher, pose(self._spot(seat, 58, 56, 5.5), from_degrees(0, 90, 90 - 90 * side + 4)))
        return pincher


def _in_flight(start: Array, flown: float, end: Pose) -> Array:
    eased = flown * flown * (3 - 2 * flown)
    between: Array = interpolate(start, np.array([end]), eased)[0]
    between[2] += 0 if np.isnan(start[0, 0]) else _ARC_MM * math.sin(math.pi * eased)
    return between
