"""What a game supplies so that the lab can measure it, and the measures of a pile at rest.

docs/lab.md defines each metric.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from sim.core.records import Checkpoint, Player
from sim.engine.geometry import Array
from sim.engine.layout import Layout, Snapshot, ticks
from sim.engine.world import World

if TYPE_CHECKING:
    from sim.engine.statics.analysis import Statics

# A result is a game's `summary`, with its seed, bots and state hash. Means leave out games that `stalled`.
GameResult = dict[str, Any]


class Metric(NamedTuple):
    """One figure of a pile or of a game."""

    label: str
    margin: float = 1  # This is the least difference that matters to a designer.
    resolution: float = 1e-9  # The metric's values are rounded to steps of this size.
    least: float = 0
    most: float = math.inf
    # A comparison does not test a metric that says nothing of the design, and gives this reason.
    untested: str | None = None
    needs_bot: bool = False
    is_simulated: bool = True
    is_rate: bool = False  # A rate's values are mostly its least or its most, as for a loss and a win.
    # A metric that needs a game between these bots costs a game of its own, so it must be asked for by name.
    own_bots: tuple[str, ...] = ()
    # A count grows with the number of pieces, and so cannot compare unlike numbers of them.
    is_count: bool = False


class Specimen(Protocol):
    """One seed's pile, as the lab builds and tests it."""

    layout: Layout
    first_bearing_deg: float  # The bearings of the tilt and knock tests are spread evenly from this one.

    def build(self) -> Snapshot:
        """Build the pile, and return it at rest.

        Raises:
            PileError: if it does not stand.
        """

    def checkpoint(self, pile: Snapshot, players: Sequence[Player]) -> Checkpoint:
        """Return the checkpoint that starts a game on the pile, as the game's own set-up would for bots."""

    def world(self, pile: Snapshot, refinement: int = 1) -> World:
        """Return a new world that holds only the pile, at rest. Its time step is divided by `refinement`."""

    def fall_gauge(self, start: Array) -> Callable[[Array], Array]:
        """Return a function from a world's poses to each moving piece's progress towards falling.

        Progress is 0 at the poses `start`, and 1 or more once the piece has fallen.
        """

    def measure(self, pile: Snapshot, wanted: Collection[str]) -> dict[str, Any]:
        """Return the pile's `state_hash`, any `warnings`, and at least the wanted ones of its metrics."""


@runtime_checkable
class StackSpecimen(Specimen, Protocol):
    """A specimen whose pieces are put in known places, so that statics can judge it with no simulation."""

    error_mm: float  # This is the most by which a seed misplaces a piece. At 0 all seeds are alike.
    settled_mm: float  # This is how far a piece moved in `build`, or 0 if the stack only sagged.

    def placed(self) -> Snapshot:
        """Return the pieces as this seed places them, or raise PileError if they overlap."""

    def statics(self) -> "Statics":
        """Return the statics of the pieces as they are placed, or raise CannotJudgeError."""

    def statics_as_written(self) -> "Statics":
        """Return the statics of the pieces as play starts them, or raise CannotJudgeError."""

    def measure_placed(self, wanted: Collection[str]) -> dict[str, Any]:
        """Return any `warnings`, and the wanted ones of its own metrics that are not simulated."""


class PileMetrics(NamedTuple):
    """The metrics of a game's piles. The lab adds tilt and knock, which it measures itself."""

    known: Mapping[str, Metric]
    # This makes a specimen from a scene, its layout and a seed.
    specimen: Callable[[Any, Layout, int], Specimen]


class Proportion(NamedTuple):
    """A metric that divides a count of pieces by the number of such pieces in the scene."""

    of_metric: str  # This metric holds the count.
    total_key: str  # This dotted scene key holds the number of pieces.
    metric: Metric


class GameMetrics(NamedTuple):
    """The metrics of whole games. The lab adds the first seat's advantage."""

    known: Mapping[str, Metric]
    bot: str  # This kind of bot plays if the user names none.
    length: str  # This names the metric that gives a game's length.
    measure: Callable[[GameResult], Mapping[str, float | None]]
    winning_seats: Callable[[GameResult], Sequence[int]]  # A tie has several winning seats.
    # Some keys of a result hold a list of counts. This gives a label for each count.
    breakdowns: Mapping[str, Sequence[str]] = {}
    shares: Mapping[str, Proportion] = {}
    # These metrics stand in for the counts, between unlike numbers of pieces.
    per_attempt: Sequence[str] = ()
    two_sides: bool = False  # In such a game several winning seats are a team that has won, and not a tie.


_CREEP_TICKS = ticks(3)

REST_METRICS = {
    "settle_s": Metric("Time to settle (s)", margin=0.5),
    "creep_mm": Metric("Creep in 3 s (mm)", untested="solver error"),
    "height_mm": Metric("Height (mm)", margin=2),
    "overlap_mm": Metric("Deepest overlap (mm)", untested="solver error"),
}


# These are the mean over the bearings, and the least. The lab measures them of a `StackSpecimen`.
_STATIC_TILT = Metric("Static tilt limit (°)", margin=2, resolution=0.01, most=90, is_simulated=False)
STATIC_METRICS = {
    "static_tilt_deg": _STATIC_TILT,
    "weakest_static_tilt_deg": _STATIC_TILT._replace(label="Weakest static tilt limit (°)"),
}


def never_sleeping(layout: Layout) -> Layout:
    """Return a layout whose worlds are stepped however still they are."""
    return layout.replace(physics=layout.physics.replace(sleeping=False))


def creep_mm(world: World) -> float:
    """Run a world for 3 s, and return how far the median piece's centre has moved."""
    before = world.poses
    for _ in range(_CREEP_TICKS):
        world.tick()
    return float(np.median(np.linalg.norm((world.poses - before)[: len(world.layout.moving), :3], axis=1)))


def overlap_mm(world: World) -> float:
    """Return the deepest overlap at any contact."""
    return max([0.0, *(-contact.gap_mm for contact in world.contacts())])


class TravelGauge:
    """Measures how far each moving piece's surface has gone between two sets of poses."""

    def __init__(self, layout: Layout) -> None:
        self._spans_mm = 2 * np.array(layout.reaches_mm)

    def travel_mm(self, before: Array, after: Array) -> Array:
        """Return each piece's shift, plus the most that its rotation can have carried any part of it."""
        before, after = before[: len(self._spans_mm)], after[: len(self._spans_mm)]
        # This is the cosine of half the angle of rotation.
        alignment = np.vecdot(before[:, 3:], after[:, 3:])
        swing_mm = self._spans_mm * np.sqrt(np.maximum(1 - alignment**2, 0))
        travel: Array = np.linalg.norm(after[:, :3] - before[:, :3], axis=1) + swing_mm
        return travel
