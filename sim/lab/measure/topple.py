"""Finds the tilt and the knock that a pile holds on each bearing, and records one test for `topple`."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from itertools import count
from statistics import fmean
from typing import Literal, NamedTuple, NotRequired, TypedDict

import numpy as np

from sim.core.definition import lay_out, specimen_of
from sim.core.disturbance import (
    MAX_KNOCK_MM_S,
    MAX_TABLE_TILT_DEG,
    TILT_STEP_DEG,
    Disturbance,
    DisturbedMove,
    Kind,
)
from sim.core.metrics import Metric, Specimen, StackSpecimen
from sim.engine import Engine
from sim.engine.geometry import Array
from sim.engine.layout import Arrangement, Snapshot
from sim.engine.statics import How
from sim.errors import InputError
from sim.lab.measure import statics
from sim.lab.requests import Feedback, ToppleRequest
from sim.lab.results import Json, engine_line, figure
from sim.lab.subject import Subject
from sim.replay.fingerprint import build_fingerprint
from sim.replay.format import Cause, Setup, Start, timestamp
from sim.replay.recorder import Recorder
from sim.replay.storage import refuse_existing
from sim.session.headless import ONLOOKER

# Each knock is 4% faster than the one before. Bisection searches them in seven tests.
_KNOCKS_MM_S: list[float] = np.geomspace(10, MAX_KNOCK_MM_S, 2**7 - 1).round(1).tolist()

# The search of a heap starts at this knock, and first strides over this many.
_USUAL_KNOCK_MM_S, _FIRST_STRIDE = 270, 4

_REFINEMENTS: tuple[Literal[2, 4], ...] = (2, 4)

_TILT = Metric("Tilt held (°)", margin=2, resolution=TILT_STEP_DEG, most=MAX_TABLE_TILT_DEG)
_KNOCK = Metric("Knock held (mm/s)", margin=25, resolution=5, most=MAX_KNOCK_MM_S)
METRICS = {
    "tilt_deg": _TILT,
    "weakest_tilt_deg": _TILT._replace(label="Weakest tilt (°)"),
    "knock_mm_s": _KNOCK,
    "weakest_knock_mm_s": _KNOCK._replace(label="Weakest knock (mm/s)"),
}
# Each kind of test gives two metrics: the mean over the bearings, and the least.
METRICS_OF: dict[Kind, tuple[str, str]] = {
    "tilt": ("tilt_deg", "weakest_tilt_deg"),
    "knock": ("knock_mm_s", "weakest_knock_mm_s"),
}
UNITS: dict[Kind, str] = {"tilt": "°", "knock": " mm/s"}  # Each unit is written as it follows a number.


class LimitRecord(TypedDict):
    """A `Limit` as JSON and a study hold it. Only a stack's tilt has the last three keys."""

    bearing_deg: float
    held: float
    first_to_fall: str | None
    from_mm: list[float] | None
    how: NotRequired[How | None]  # A study from release 2 lacks this.
    static_deg: NotRequired[float]
    refinement: NotRequired[int]
    why_differs: NotRequired[str | None]


class Limit(NamedTuple):
    """The most that a pile holds on one bearing, and the test that shows it."""

    held: float  # This is in degrees for a tilt, and in mm/s for a knock.
    test: Disturbance
    first_to_fall: str | None  # This is None if the pile holds the severest test.
    from_mm: list[float] | None  # This is where the first piece to fall lay before the test.
    progress: Array  # This says how far each moving piece had gone towards falling when the first one fell.
    how: How | None
    static_deg: float | None = None  # This is the limit by statics, if that can judge the stack.
    why_differs: str | None = None

    def to_dict(self) -> LimitRecord:
        """Return the bearing, what was held, and which piece fell from where, ready for JSON."""
        record: LimitRecord = {
            "bearing_deg": self.test.bearing_deg,
            "held": self.held,
            "first_to_fall": self.first_to_fall,
            "from_mm": self.from_mm,
            "how": self.how,
        }
        if self.static_deg is not None:
            record["static_deg"] = round(self.static_deg, 3)
            record["refinement"] = self.test.refinement
            record["why_differs"] = self.why_differs
        return record


def against_statics(tilt: LimitRecord) -> str:
    """Return a tilt test's static limit in words, with the reason for any difference, or ""."""
    if "static_deg" not in tilt:
        return ""
    return f"Statics gives {figure(tilt['static_deg'])}°. {tilt['why_differs'] or ''}".strip()


def bearings_of(specimen: Specimen, count: int) -> list[float]:
    """Return `count` evenly spread bearings, rounded to a tenth of a degree so that users can type them."""
    return [round((specimen.first_bearing_deg + 360 * step / count) % 360, 1) % 360 for step in range(count)]


def find_limit(
    specimen: Specimen, pile: Snapshot, kind: Kind, bearing_deg: float, static_deg: float | None
) -> Limit:
    """Return the tilt or the knock that a pile holds on one bearing. Each test starts afresh.

    A tilt that differs from `static_deg` is repeated at finer time steps, until it agrees or stops changing.
    """

    @cache
    def tried(speed_mm_s: float, refinement: Literal[1, 2, 4] = 1) -> DisturbedMove:
        move = DisturbedMove(
            specimen,
            pile,
            Disturbance(kind=kind, bearing_deg=bearing_deg, speed_mm_s=speed_mm_s, refinement=refinement),
        )
        move.decide()
        return move

    why_differs = None
    if kind == "tilt":
        move = tried(0)
        if static_deg is not None and isinstance(specimen, StackSpecimen):
            tilts, finer = [move.held_deg], list(_REFINEMENTS)
            while abs(move.held_deg - static_deg) > statics.AGREEMENT_DEG:
                if not finer or statics.has_converged(tilts):
                    why_differs = statics.why_differs(specimen, static_deg, tilts, move.shifted_mm)
                    break
                move = tried(0, finer.pop(0))
                tilts.append(move.held_deg)
        held = move.held_deg
    else:
        is_heap = specimen.layout.arrangement is Arrangement.HEAP
        felling = _least_felling(lambda speed: tried(speed).first_to_fall is not None, is_heap)
        move = tried(_KNOCKS_MM_S[min(felling, len(_KNOCKS_MM_S) - 1)])
        held = _KNOCKS_MM_S[felling - 1] if felling else 0.0
    piece = move.first_to_fall
    from_mm = [round(mm, 1) for mm in pile[piece][:3]] if piece else None
    return Limit(held, move.disturbance, piece, from_mm, move.progress, move.how(), static_deg, why_differs)


def _least_felling(fells: Callable[[float], bool], is_heap: bool) -> int:
    """Return the index of the slowest knock that makes a piece fall, or the number of knocks if none does."""
    low, high = 0, len(_KNOCKS_MM_S)
    # A heap's limit is seldom far from the usual one, so the search gallops out from there before it bisects.
    index, stride = bisect_left(_KNOCKS_MM_S, _USUAL_KNOCK_MM_S), _FIRST_STRIDE
    for tries in count(1):
        if not (is_heap and low <= index < high):
            break
        if fells(_KNOCKS_MM_S[index]):
            high, index = index, index - stride
        else:
            low, index = index + 1, index + stride
        stride *= 2 if tries > 1 else 1
    return bisect_left(_KNOCKS_MM_S, True, low, high, key=fells)


def find_limits(
    specimen: Specimen, pile: Snapshot, kind: Kind, bearings_deg: Sequence[float], judged: statics.Judgement
) -> list[Limit]:
    """Return what a pile holds on each bearing, given what statics finds on them."""
    static_deg = {limit.bearing_deg: limit.tilt_deg for limit in judged.limits if kind == "tilt"}
    return [find_limit(specimen, pile, kind, bearing, static_deg.get(bearing)) for bearing in bearings_deg]


def weakest(limits: Sequence[Limit]) -> Limit:
    """Return the first of the limits that holds least."""
    return min(limits, key=lambda limit: limit.held)


def figures_of(kind: Kind, limits: Sequence[Limit]) -> Json:
    """Return the metrics of one kind of test, its weakest bearing, and what it found on each."""
    mean, least = METRICS_OF[kind]
    return {
        mean: fmean(limit.held for limit in limits),
        least: weakest(limits).held,
        f"weakest_{kind}_bearing_deg": weakest(limits).test.bearing_deg,
        f"{kind}s": [limit.to_dict() for limit in limits],
    }


class ToppleResult(NamedTuple):
    """What one seed's pile held in one test."""

    seed: int
    engine: Engine
    limit: Limit

    def to_dict(self) -> Json:
        """Return the command's JSON."""
        return {
            "seed": self.seed,
            "engine": self.engine,
            "test": self.limit.test.kind,
            **self.limit.to_dict(),
        }

    def text(self) -> str:
        """Return what was held and what fell, in words."""
        held, test, piece, from_mm, _, how, *_ = self.limit
        amount = f"{figure(held)}{UNITS[test.kind]}"
        place = ", ".join(str(round(mm)) for mm in from_mm or ())
        fall = (
            f"The first to fall is {piece}, from {place} mm. It {how}."
            if piece
            else "That is the severest test."
        )
        holds = f"Seed {self.seed} holds a {test.kind} of {amount} towards {test.bearing_deg:g}°."
        words = f"{holds} {fall} {against_statics(self.limit.to_dict())}".strip()
        return f"{engine_line([self.engine])}\n{words}"


def topple(request: ToppleRequest, feedback: Feedback) -> ToppleResult:
    """Test a seed's pile as `stability` does, on the given bearing or else on the weakest.

    Raises:
        InputError: if the scene has no pile, the pile does not stand, or the recording exists.
    """
    scene, seed, record = Subject.of(request.scene, request.engine).scene, request.seed, request.record
    if not math.isfinite(request.bearing or 0):
        raise InputError("--bearing must be a number of degrees.")
    if record:
        refuse_existing(record)
    specimen = specimen_of(scene, lay_out(scene), seed)
    pile = specimen.build()
    for warning in specimen.measure(pile, ()).get("warnings", ()):
        feedback.warn(warning)
    # The first modulo rounds a tiny negative bearing up to 360, and the second makes that 0.
    bearings = (
        bearings_of(specimen, request.bearings) if request.bearing is None else [request.bearing % 360 % 360]
    )
    judged = statics.judge(specimen, bearings) if request.test == "tilt" else statics.Judgement()
    limit = weakest(find_limits(specimen, pile, request.test, bearings, judged))
    if record:
        setup = Setup(
            started=timestamp(), seed=seed, scene=scene, layout=specimen.layout, disturbance=limit.test
        )
        with closing(Recorder.new(record, setup, feedback.warn)) as recorder:
            _record(specimen, pile, DisturbedMove(specimen, pile, limit.test), recorder)
    return ToppleResult(seed, scene.physics.engine, limit)


def _record(specimen: Specimen, pile: Snapshot, move: DisturbedMove, recorder: Recorder) -> None:
    checkpoint = specimen.checkpoint(pile, ONLOOKER)
    build = build_fingerprint(specimen.layout.physics.engine)
    start = Start(tick=0, cause=Cause.SET_UP, engine=build, checkpoint=checkpoint)
    with move.world as world:
        recorder.start(start, world.poses)
        ticks = count(1)
        while not move.result:
            events = move.tick()
            recorder.tick(next(ticks), None, world.poses, events)
