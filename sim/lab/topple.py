"""Runs one tilt or knock test on one pile, and records it for the replay viewer."""

import math
import warnings
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from sim.core.definition import lay_out, specimen_of
from sim.core.disturbance import DisturbedMove, Kind
from sim.core.metrics import Specimen
from sim.engine.layout import Snapshot
from sim.errors import InputError
from sim.lab import toppling
from sim.lab.limits import DEFAULT_BEARINGS, MOST_BEARINGS, require_count
from sim.lab.tables import figure
from sim.replay.fingerprint import build_fingerprint
from sim.replay.format import Cause, Setup, Start, timestamp
from sim.replay.recorder import Recorder
from sim.replay.storage import refuse_existing
from sim.scene.schema import Scene
from sim.session.headless import ONLOOKER
from sim.session.session import Warn


class ToppleResult(NamedTuple):
    """What one seed's pile held in one test."""

    seed: int
    limit: toppling.Limit

    def to_dict(self) -> dict[str, Any]:
        """Return the command's JSON."""
        return {"seed": self.seed, "test": self.limit.test.kind, **self.limit.to_dict()}

    def text(self) -> str:
        """Return what was held and what fell, in words."""
        held, test, piece, from_mm, _ = self.limit
        amount = f"{figure(held)}{toppling.UNITS[test.kind]}"
        place = ", ".join(str(round(mm)) for mm in from_mm or ())
        fall = f"The first to fall is {piece}, from {place} mm." if piece else "That is the severest test."
        return f"Seed {self.seed} holds a {test.kind} of {amount} towards {test.bearing_deg:g}°. {fall}"


def topple(
    scene: Scene,
    *,
    seed: int = 0,
    kind: Kind = "tilt",
    bearing_deg: float | None = None,
    bearings: int = DEFAULT_BEARINGS,
    record: Path | None = None,
    warn: Warn = warnings.warn,
) -> ToppleResult:
    """Test a seed's pile as `stability` does: on one bearing, or else on the weakest of so many.

    Raises:
        InputError: if the scene has no pile, the pile does not stand, or the recording exists.
    """
    require_count("--bearings", bearings, most=MOST_BEARINGS)
    if not math.isfinite(bearing_deg or 0):
        raise InputError("--bearing must be a number of degrees.")
    if record:
        refuse_existing(record)
    specimen = specimen_of(scene, lay_out(scene), seed)
    pile = specimen.build()
    for warning in specimen.measure(pile, ()).get("warnings", ()):
        warn(warning)
    if bearing_deg is None:
        limit = toppling.weakest(toppling.find_limits(specimen, pile, kind, bearings))
    else:
        limit = toppling.find_limit(specimen, pile, kind, bearing_deg % 360 % 360)  # twice, for -1e-20
    if record:
        setup = Setup(
            started=timestamp(), seed=seed, scene=scene, layout=specimen.layout, disturbance=limit.test
        )
        with closing(Recorder.new(record, setup, warn)) as recorder:
            _record(specimen, pile, DisturbedMove(specimen, pile, limit.test), recorder)
    return ToppleResult(seed, limit)


def _record(specimen: Specimen, pile: Snapshot, move: DisturbedMove, recorder: Recorder) -> None:
    checkpoint = specimen.checkpoint(pile, ONLOOKER)
    start = Start(tick=0, cause=Cause.SET_UP, engine=build_fingerprint(), checkpoint=checkpoint)
    with move.world as world:
        recorder.start(start, world.poses)
        ticks = count(1)
        while not move.result:
            events = move.tick()
            recorder.tick(next(ticks), None, world.poses, events)
