"""The tilt test and the knock test, as moves, so that they are recorded and replayed as play is."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sim.core.inputs import Input
from sim.core.metrics import Specimen, TravelGauge
from sim.core.records import Checkpoint, Event
from sim.core.surfaces import shape_points
from sim.engine.geometry import Array, compose, inverse, pose, rotate, transform, vector
from sim.engine.layout import Arrangement, Layout, Snapshot, ticks
from sim.engine.statics import How
from sim.engine.world import World
from sim.frozen import Frozen

TILT_STEP_DEG, MAX_TABLE_TILT_DEG = 0.5, 90
MAX_KNOCK_MM_S = 2000

# The pile is checked for stillness at this interval, so each step of tilt lasts at least this long.
_CHECK_TICKS = ticks(0.05)
# A pile is still if no piece moves this far between two checks. A piece that is one step of tilt past
# its limit accelerates at 85 mm/s², and so moves farther.
_STILL_MM = 0.05
# A heap slips a little at nearly every step, and waiting for each slip would take most of a test. So it is
# tilted by a step at every tick until a piece goes this far in one. The table then goes back by the steps
# in which the piece gained that speed, and waits until no piece goes as far as `_CALM_MM` between two checks.
_SETTING_OFF_MM, _STEPS_BACK, _CALM_MM = 0.15, 2, 0.15
_MAX_HOLD_TICKS = ticks(3)  # A piece that moves for this long without falling is only creeping or rocking.
_DOUBT_TICKS = ticks(1.5)  # A stack that seems still past its static limit is given this long to fall.
_AS_ONE = 0.03  # Pieces fall as one body if their progress towards falling differs by less than this.
_LEAD_IN_TICKS, _AFTERMATH_TICKS = ticks(0.5), ticks(1.5)
_ONSET_MM = 4.0  # How a piece gives way is judged from this much of its fall, before it tumbles.
# An outline is round if it has this many corners, and its radius varies by less than this factor.
_ROUND_CORNERS, _ROUND_RATIO = 10, 1.8

Kind = Literal["tilt", "knock"]


class Disturbance(Frozen):
    """A test of a pile: the table is tilted until a piece falls, or is knocked once."""

    kind: Kind
    # The pieces are sent in this direction, anticlockwise from +X.
    bearing_deg: Annotated[float, Field(ge=0, lt=360)]
    speed_mm_s: Annotated[float, Field(ge=0, le=MAX_KNOCK_MM_S)] = 0  # Only a knock has a speed.
    refinement: Literal[1, 2, 4] = 1  # The time step is divided by this.


def away_from(bearing_deg: float) -> Array:
    """Return the level unit vector opposite to a bearing."""
    bearing = math.radians(bearing_deg)
    return np.array([-math.cos(bearing), -math.sin(bearing), 0])


class DisturbedMove:
    """A `Move` that takes no input, in which a pile is tested and then left to fall for a moment."""

    accepts_input = False
    under_way = True

    def __init__(self, specimen: Specimen, pile: Snapshot, disturbance: Disturbance) -> None:
        self.disturbance = disturbance
        self.world = specimen.world(pile, disturbance.refinement)
        self.result: Checkpoint | None = None
        self.decided = False
        self.first_to_fall: str | None = None
        self.held_deg = 0.0  # This is the steepest tilt that the pile has held.
        # Each moving piece's progress runs from 0 at rest to 1 when it has fallen.
        self.progress = np.zeros(len(specimen.layout.moving))
        self._history = [self.progress]
        self._start = self.world.poses
        self._path = [self._start]  # These are the poses in each tick since the pile was last at rest.
        self._heights_mm = self.world.poses[:, 2]
        self._fall_gauge = specimen.fall_gauge(self.world.poses)
        self._travel_mm = TravelGauge(specimen.layout).travel_mm
        self._is_heap = specimen.layout.arrangement is Arrangement.HEAP
        self._away = away_from(disturbance.bearing_deg)
        self._ticks = self._play()

    def tick(self, given: Input | None = None) -> list[Event]:
        """Advance the test by one tick."""
        return next(self._ticks)

    def decide(self) -> None:
        """Run the test until a piece falls or the pile has held, and close its world."""
        with self.world:
            while not self.decided:
                self.tick()

    @property
    def shifted_mm(self) -> float:
        """The farthest that any piece had moved when the pile was last at rest."""
        return float(self._travel_mm(self._start, self._path[0]).max())

    def how(self) -> How | None:
        """Say how the first piece to fall moved, or return None if none has fallen."""
        return (
            how_it_gave_way(self.world.layout, self.first_to_fall, self._path) if self.first_to_fall else None
        )

    def _play(self) -> Iterator[list[Event]]:
        # This pause is for whoever watches the recording. The pile is at rest, so it is not stepped.
        for _ in range(_LEAD_IN_TICKS):
            yield []
        yield from self._tilt() if self.disturbance.kind == "tilt" else self._knock()
        self.decided = True
        if piece := self.first_to_fall:
            held = f" The pile held {self.held_deg:g}°." * (self.disturbance.kind == "tilt")
            yield [Event(kind="fell", text=f"First to fall: {piece}.{held}", pieces=(piece,))]
        else:
            yield [Event(kind="held", text="Nothing fell.")]
        for _ in range(_AFTERMATH_TICKS):
            self.world.tick()
            yield []
        self.result = Checkpoint(moves=1, pieces=self.world.snapshot())
        yield []

    def _tilt(self) -> Iterator[list[Event]]:
        """Tilt by one step whenever the pile is still, so that a slow fall does not inflate the result."""
        while self.held_deg < MAX_TABLE_TILT_DEG:
            if self._is_heap:
                yield from self._ramp()
            degrees = self.held_deg + TILT_STEP_DEG
            yield from self._hold(self._tilt_to(degrees))
            if self.first_to_fall:
                return
            self.held_deg = degrees

    def _ramp(self) -> Iterator[list[Event]]:
        """Tilt by one step at every tick until a piece sets off, and count the steps before that as held."""
        world, degrees = self.world, self.held_deg
        while degrees < MAX_TABLE_TILT_DEG:
            degrees += TILT_STEP_DEG
            caption, before = self._tilt_to(degrees), world.poses
            world.tick()
            yield [Event(kind="tilt", text=caption)]
            if self._travel_mm(before, world.poses).max() > _SETTING_OFF_MM:
                degrees -= _STEPS_BACK * TILT_STEP_DEG
                break
        self.held_deg = max(self.held_deg, degrees - TILT_STEP_DEG)

    def _tilt_to(self, degrees: float) -> str:
        """Tilt the table, and return the caption."""
        self.world.tilt(vector(self._away), degrees)
        return f"Tilted by {degrees:.1f}° towards {self.disturbance.bearing_deg:g}°"

    def _knock(self) -> Iterator[list[Event]]:
        speed = self.disturbance.speed_mm_s
        self.world.knock(vector(self._away * speed))
        return self._hold(f"Knocked at {speed:g} mm/s towards {self.disturbance.bearing_deg:g}°")

    def _hold(self, caption: str) -> Iterator[list[Event]]:
        """Run the world until the pile is still or a piece has fallen."""
        world, earlier = self.world, self.world.poses
        self._path = [earlier]
        for tick in range(1, _MAX_HOLD_TICKS + 1):
            world.tick()
            yield [Event(kind=self.disturbance.kind, text=caption)] if tick == 1 else []
            self.progress = self._fall_gauge(world.poses)
            self._history.append(self.progress)
            self._path.append(world.poses)
            if self.progress.max() >= 1:
                going = _going_as_one(np.array(self._history))
                self.progress[going] = 1
                # The lowest of the falling pieces is where the pile gave way.
                self.first_to_fall = world.layout.moving[going[self._heights_mm[going].argmin()]].name
                return
            if tick % _CHECK_TICKS == 0:
                # `at_rest` takes longer to decide, but it also accepts a pile that jitters for ever.
                is_still = self._travel_mm(earlier, world.poses).max() < (
                    _CALM_MM if self._is_heap else _STILL_MM
                )
                if (is_still and (tick > _DOUBT_TICKS or not world.backend.is_collapsing)) or world.at_rest():
                    return
                earlier = world.poses


def how_it_gave_way(layout: Layout, name: str, path: Sequence[Array]) -> How:
    """Say whether a piece slid, tipped or rolled, given all the poses in each tick from rest to its fall.

    A round piece rolled if its turning explains half of its way. Any other tipped if it turned, and some
    point on which it rested kept its place. Otherwise it slid.
    """
    own = np.array([poses[layout.rows[name]] for poses in path])
    gone_mm = np.linalg.norm(own[:, :3] - own[0, :3], axis=1)
    onset = int((gone_mm >= min(_ONSET_MM, gone_mm.max())).argmax())
    turn = _level_turn(own[0], own[onset])
    points = shape_points(layout.shape_of(name), pose(own[0, :3], own[0, 3:])) - own[0, :3]
    if radius_mm := _rolling_radius_mm(points, turn):
        rolled_mm = radius_mm * np.linalg.norm(list(map(_level_turn, own[:-1], own[1:])), axis=1).sum()
        way_mm = np.linalg.norm(np.diff(own[:, :3], axis=0), axis=1).sum()
        return "rolled" if rolled_mm > way_mm / 2 else "slid"
    rows = {piece.name: row for row, piece in enumerate(layout.moving) if not np.isnan(path[0][row, 0])}

    def carried(piece: str, point: Array) -> Array:
        if piece not in rows:
            return point
        before, after = path[0][rows[piece]], path[onset][rows[piece]]
        return transform(after, rotate(inverse(before[3:]), point - before[:3]))

    at_rest = {piece: pose(path[0][row, :3], path[0][row, 3:]) for piece, row in rows.items()}
    with World(layout, at_rest) as world:
        world.tick()
        slips = [
            carried(a, np.array(point)) - carried(b, np.array(point))
            for a, b, point, normal, _ in world.contact_forces(name)
            if (a == name and normal[2] > -0.1) or (b == name and normal[2] < 0.1)
        ]
    slip_mm = min(map(float, map(np.linalg.norm, slips)), default=0)
    # A piece may ride on others that tip, about a point as low as the lowest of them.
    lever_mm = np.linalg.norm(points, axis=1).max() + own[0, 2] - min(at[2] for at in at_rest.values())
    has_turned = np.linalg.norm(turn) * lever_mm > gone_mm[onset] / 4
    return "tipped" if has_turned and slip_mm < gone_mm[onset] / 2 else "slid"


def _level_turn(before: Array, after: Array) -> Array:
    """Return the rotation between two poses about the X and Y axes, in radians, if it is small."""
    x, y, _, w = compose(tuple(after[3:]), inverse(tuple(before[3:])))
    scale = math.copysign(2, w)
    return np.array([scale * x, scale * y])


def _rolling_radius_mm(points: Array, turn: Array) -> float:
    """Return the mean radius of some points' outline about a level axis, or 0 if that is not round."""
    heading, angles = math.atan2(turn[1], turn[0]), np.linspace(0, math.tau, 36, endpoint=False) + 0.05
    outline = np.column_stack([points[:, :2] @ [-math.sin(heading), math.cos(heading)], points[:, 2]])
    reaches = outline @ [np.cos(angles), np.sin(angles)]
    radii, corners = reaches.max(axis=0), outline[reaches.argmax(axis=0)]
    count = (np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1) > radii.mean() / 10).sum()
    return float(radii.mean()) if count >= _ROUND_CORNERS and radii.max() < _ROUND_RATIO * radii.min() else 0


def _going_as_one(history: Array) -> NDArray[np.intp]:
    """Return the fallen pieces' indices, and those of any that kept up for the first quarter of the fall.

    `history` has a row of progress for each tick. A tower tips as one body at first, and then breaks up.
    """
    foremost = history[:, [history[-1].argmax()]]
    early = slice(int((foremost >= 0.25).argmax()) + 1)
    kept_pace = (np.abs(history - foremost)[early] < _AS_ONE).all(axis=0)
    return np.flatnonzero(kept_pace | (history[-1] >= 1))
