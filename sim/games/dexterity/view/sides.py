"""Each player's side of the table: their pincher when it is idle, and what they have taken."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from panda3d.core import NodePath

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, Pose, compose, eased, from_degrees, interpolate, pose, rotate
from sim.engine.layout import JAWS
from sim.games.dexterity.pile import Arena
from sim.games.dexterity.rules import State
from sim.games.dexterity.turn import SEAT_BEARINGS_DEG
from sim.view.render.pieces import PieceRenderer, set_pose

SEAT_COLOURS = ("#ff8a2b", "#f2f2ee", "#ff6fb5", "#45e0d2")

_FLIGHT_S = 0.7
_ARC_MM = 45
_MARGIN_MM = 22  # A side begins this far from the base.
_LENGTH_MM = 90  # The takings lie in a row of this length, and then on top of one another.
_GAP_MM = 2


def corner_of(seat: int, seats: int) -> tuple[int, int]:
    """Return where a seat is, as signs: left or right, and near, level or far."""
    bearing = math.radians(SEAT_BEARINGS_DEG[seats][seat])
    return (1 if math.cos(bearing) > 0 else -1), (0 if seats <= 2 else 1 if math.sin(bearing) > 0 else -1)


class Sides:
    """Draws the idle pinchers and the pieces that have been won, which are out of the physics."""

    def __init__(self, renderer: PieceRenderer, arena: Arena, seats: int, out_mm: float) -> None:
        """`out_mm` is how far it is from the middle of the pile to the middle of a side."""
        self._arena, self._out_mm = arena, out_mm
        self._renderer = renderer
        self._seats = seats
        self.places: Array = np.empty((0, 3))  # where the pieces that have been won come to lie
        self._flights: dict[int, tuple[Array, float]] = {}
        self._last: Array = np.full((len(renderer.layout.rows), 7), np.nan)
        self._given: tuple[int | None, bool] = (None, False)
        self._pinchers = [self._lay_pincher(seat) for seat in range(seats)]

    def arrange(self, poses: Array, checkpoint: Checkpoint, state: State, seconds: float) -> Array:
        """Return the poses to draw, with what has been won flying to its place for `seconds` more."""
        layout, book, poses = self._renderer.layout, self._arena.book, poses.copy()
        in_hand, preparing = not (state.over or np.isnan(poses[-1, 0])), self._is_preparing(state)
        self._give_pincher(state.mover if in_hand else None, preparing)
        if not in_hand:
            poses[-len(JAWS) :] = np.nan
        at_stake = checkpoint.pieces if in_hand and not preparing else ()
        # Whatever has left the world during this turn is the mover's already.
        taken = [name for name in at_stake if np.isnan(poses[layout.rows[name], 0])]
        flights, places = {}, []
        for seat, player in enumerate(state.seats):
            kept = player.taken if book.keys.then == "keep" else ()
            owned = [*kept, *book.scoring(player.dropped), *(taken if seat == state.mover else ())]
            for is_target in (True, False):
                alike = (name for name in owned if (name in book.targets) == is_target)
                # The wreck of a lost game stays where it lies.
                for count, name in enumerate(
                    name for name in alike if in_hand or name not in checkpoint.pieces
                ):
                    row = layout.rows[name]
                    start, flown = self._flights.get(row, (self._last[row : row + 1], 0.0))
                    flights[row] = start, min(flown + seconds / _FLIGHT_S, 1)
                    places.append(self._place(seat, name, count))
                    poses[row] = _in_flight(*flights[row], places[-1])
        self._flights, self._last, self.places = flights, poses, np.reshape(places, (-1, 7))[:, :3]
        return poses

    def _is_preparing(self, state: State) -> bool:
        """Say whether the players are still making the pile, so that the sides are bare."""
        return False

    def _give_pincher(self, mover: int | None, preparing: bool) -> None:
        """Colour the pincher in play for the mover, and show the others' idle ones."""
        if (mover, preparing) != self._given:
            self._given = mover, preparing
            for seat, pincher in enumerate(self._pinchers):
                pincher.hide() if seat == mover or preparing else pincher.show()
            if mover is not None:
                self._renderer.colour_pincher(SEAT_COLOURS[mover])

    def _spot(
        self, seat: int, out_mm: float, along_mm: float, height_mm: float
    ) -> tuple[float, float, float]:
        side, depth = corner_of(seat, self._seats)
        middle = {-1: -52, 0: 0, 1: 92}[depth]
        x, y = self._arena.oval.centre.tolist()
        return x + side * (self._out_mm + 12 * depth + out_mm), y + middle + along_mm, height_mm

    def _place(self, seat: int, name: str, count: int) -> Pose:
        """Return where a seat's piece lies, after so many of its sort: targets near, the rest behind."""
        shape, is_target = self._arena.layout.shape_of(name), name in self._arena.book.targets
        length, width, height = self._sizes[is_target]
        layer, row = divmod(count, max(int(_LENGTH_MM // (width + _GAP_MM)), 1))
        out_mm = 0 if is_target else (self._sizes[True][0] + length) / 2 + 4 * _GAP_MM
        along_mm = (_LENGTH_MM - width) / 2 - (width + _GAP_MM) * row - 20
        place = self._spot(seat, out_mm, along_mm, shape.below(shape.lying) + height * layer)
        return pose(place, compose(from_degrees(0, 0, 37 * count % 5 - 2), shape.lying))

    @cached_property
    def _sizes(self) -> dict[bool, Array]:
        book = self._arena.book
        return {True: _room_for(self._arena, book.targets), False: _room_for(self._arena, book.others)}

    def _lay_pincher(self, seat: int) -> NodePath:
        side, _ = corner_of(seat, self._seats)
        pincher = self._renderer.root.attach_new_node("idle pincher")
        for heading in (0, 180):
            jaw = self._renderer.jaw(SEAT_COLOURS[seat])
            jaw.reparent_to(pincher)
            jaw.set_hpr(heading, 3, 0)
        set_pose(pincher, pose(self._spot(seat, 58, 56, 5.5), from_degrees(0, 90, 90 - 90 * side + 4)))
        return pincher


def distance_to_the_sides(arena: Arena) -> float:
    """Return how far from the pile's middle the takings must lie to be clear of it and of its base."""
    base_mm = np.abs(arena.base_corners[:, 0] - arena.oval.centre[0]).max()
    length_mm = _room_for(arena, arena.book.targets)[0]
    return float(max(base_mm, arena.oval.half_axes[0]) + _MARGIN_MM + length_mm / 2)


def _room_for(arena: Arena, names: Iterable[str]) -> Array:
    """Return the sides of a box that holds any one of some pieces as it lies."""
    shapes = (arena.layout.shapes[key] for key in {arena.layout.by_name[name].shape for name in names})
    sizes = [np.ptp(rotate(shape.lying, shape.corners()), axis=0) for shape in shapes]
    room: Array = np.max([np.zeros(3), *sizes], axis=0)
    return room


def _in_flight(start: Array, flown: float, end: Pose) -> Array:
    share = eased(flown)
    between: Array = interpolate(start, np.array([end]), share)[0]
    between[2] += 0 if np.isnan(start[0, 0]) else _ARC_MM * math.sin(math.pi * share)
    return between
