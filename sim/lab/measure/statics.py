"""Measures a stack by statics, and says why a simulated tilt test differs from it."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import numpy as np

from sim.core.disturbance import TILT_STEP_DEG
from sim.core.metrics import STATIC_METRICS, Specimen, StackSpecimen
from sim.engine.statics import CannotJudgeError
from sim.lab.results import Json, figure

if TYPE_CHECKING:
    from sim.engine.statics.analysis import Limit

AGREEMENT_DEG = 1.0  # A tilt test agrees with statics if it is within this angle of it.
_ALL_ROUND = 8  # The weakest of this many bearings will do for the weakest of all.
_SHIFT_MM = 0.1  # A stack that has moved farther than this is no longer the one that statics judged.


class JointRecord(TypedDict):
    """A `Joint` as JSON and a study hold it."""

    piece: str
    on: str
    corners_mm: list[list[float]]
    at_mm: list[float]
    force_n: list[float]
    opening: float
    slipping: float
    gives_way: bool  # Whether the joint parts or slips on the stack's weakest bearing.


class Judgement(NamedTuple):
    """What statics finds of a specimen. It finds nothing of a heap."""

    limits: Sequence["Limit"] = ()  # There is one for each bearing, or none if it cannot judge.
    falling: str | None = None  # This is the lowest piece that gives way on a level table.
    reason: str | None = None  # This says why it cannot judge a stack.


def judge(specimen: Specimen, bearings_deg: Sequence[float]) -> Judgement:
    """Return whether a specimen stands by statics, and its limit on each bearing."""
    if not isinstance(specimen, StackSpecimen):
        return Judgement()
    try:
        statics = specimen.statics()
        limits = statics.limits(bearings_deg)
        return Judgement(limits, None if statics.stands else limits[0].pieces[0])
    except CannotJudgeError as error:
        return Judgement(reason=str(error))


def figures_of(limits: Sequence["Limit"], wanted: Collection[str]) -> Json:
    """Return the static metrics and the limit on each bearing, if there are any and they are wanted."""
    if not limits or STATIC_METRICS.keys().isdisjoint(wanted):
        return {}
    tilts = [round(limit.tilt_deg, 3) for limit in limits]
    records = [
        {"bearing_deg": limit.bearing_deg, "held": tilt, "gives_way": list(limit.pieces), "how": limit.how}
        for limit, tilt in zip(limits, tilts, strict=True)
    ]
    return dict(zip(STATIC_METRICS, (fmean(tilts), min(tilts)), strict=True)) | {"static_tilts": records}


def joints_of(specimen: StackSpecimen, judged: Judgement) -> list[JointRecord]:
    """Return a stack's joints, the nearest to going first, or none if statics cannot judge or hold it."""
    try:
        statics = specimen.statics()
        limits = judged.limits if len(judged.limits) >= _ALL_ROUND else [statics.weakest()]
        joints, giving = statics.joints(), min(limits, key=lambda limit: round(limit.tilt_deg, 3)).joints
    except CannotJudgeError:
        return []
    return [
        {
            "piece": joint.piece,
            "on": joint.on,
            "corners_mm": np.round(joint.corners_mm, 3).tolist(),
            "at_mm": np.round(joint.at_mm, 3).tolist(),
            "force_n": [float(f"{round(newtons, 8) + 0.0:.4g}") for newtons in joint.force_n],
            "opening": round(joint.opening, 3),
            "slipping": round(joint.slipping, 3),
            "gives_way": frozenset((joint.piece, joint.on)) in giving,
        }
        for joint in joints
    ]


def has_converged(held_deg: Sequence[float]) -> bool:
    """Say whether halving the time step last changed a tilt by no more than the test can tell."""
    return len(held_deg) > 1 and abs(held_deg[-1] - held_deg[-2]) <= TILT_STEP_DEG


def why_differs(stack: StackSpecimen, static_deg: float, held_deg: Sequence[float], shifted_mm: float) -> str:
    """Return what the evidence says of a tilt test that still differs from statics.

    `held_deg` has its result at each time step. In the last, the stack had moved `shifted_mm` before it fell.
    """
    if not has_converged(held_deg):
        tilts = ", ".join(f"{each:g}°" for each in held_deg)
        return f"The answer had not converged: as the time step was halved, it went {tilts}."
    if stack.settled_mm:
        errors = " It takes the gaps that placement errors leave in sloping joints as closed."
        return (
            f"The pieces moved by up to {figure(stack.settled_mm)} mm as they settled, and statics judges "
            f"them as they were placed.{errors * bool(stack.error_mm)}"
        )
    if shifted_mm > _SHIFT_MM:
        return (
            f"Under the tilt the pieces moved by up to {figure(shifted_mm)} mm and came to rest again. "
            "Statics judges only the places in which they began."
        )
    if stack.statics().has_ridges:
        return (
            "Two pieces meet edge to edge, where the least shift turns the force between them. Statics "
            "assumes its middle direction, so a real stack may hold a few degrees more or less."
        )
    if held_deg[-1] < static_deg:
        return "Statics gives an upper bound. The simulated stack did not find the forces that would hold it."
    return f"No cause was found: no piece moved by over {_SHIFT_MM:g} mm, and a finer time step agreed."
