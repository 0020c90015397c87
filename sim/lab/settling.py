"""Adds piles until every verdict is reached or the time is up, for `stability --until-settled`."""

import math
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from sim.lab.comparison import compare_scenes
from sim.lab.measure import statistics
from sim.lab.measure.piles import Findings
from sim.lab.requests import MOST_JOBS, Direction
from sim.lab.results import Json, counted
from sim.lab.sample import Sample

_SHARE_BETWEEN_LOOKS = 0.03  # A long study grows by this share between looks, which then cost little.


class Settling(NamedTuple):
    """How far a study went: its piles of each scene, and the metrics that they left open."""

    piles: int
    unsettled: Sequence[str]
    scenes: int

    def __str__(self) -> str:
        if not self.unsettled:
            meaning = " of each scene" if self.scenes > 1 else ": each mean is known to within its margin"
            return f"Settled after {counted(self.piles, 'pile')}{meaning}."
        return (
            f"Not settled after {counted(self.piles, 'pile')}: {', '.join(self.unsettled)}. "
            "Give more --minutes, or fewer --metrics. With --study, the same command goes on."
        )

    def to_dict(self) -> Json:
        """Return it ready for JSON."""
        return {"settled": not self.unsettled, "piles": self.piles, "unsettled": list(self.unsettled)}


def settle(sample: Sample, least: int, minutes: float, direction: Direction | None) -> None:
    """Extend a sample seed by seed, to `least` piles and then until a look finds nothing unsettled.

    The looks come after fixed numbers of seeds, so the workers affect nothing unless the time runs out.
    """
    run, began = sample.run, monotonic()
    next_look = needed = least
    with run.working(MOST_JOBS):
        while sample.size < MOST_JOBS:
            spent_s = monotonic() - began
            if sample.size and spent_s >= 60 * minutes and sample.jobs_left(sample.size + 1):
                return
            in_time = run.steps_done * (60 * minutes / spent_s - 1) if run.steps_done * spent_s else math.inf
            run.expect(math.ceil(min(sample.jobs_left(needed), max(in_time, 0))))
            sample.take_a_seed()
            if sample.size >= next_look:
                if not (still_open := unsettled(sample.findings(), direction)):
                    return
                next_look = sample.size + math.ceil(sample.size * _SHARE_BETWEEN_LOOKS)
                needed = max(next_look, *(each or 2 * sample.size for each in still_open.values()))


def unsettled(findings: Sequence[Findings], direction: Direction | None) -> dict[str, int | None]:
    """Return the metrics that are still open, with the number of piles that would settle each, if known.

    Of two scenes, they are those with no verdict. Of one, they are those not yet known to within a margin.
    """
    if len(findings) > 1:
        return compare_scenes(*findings, direction=direction).unsettled
    (only,) = findings
    still_open: dict[str, int | None] = {}
    for name, metric in only.asked.items():
        found = only.summary.metrics[name]
        if metric.untested or (only.summary.built and not found["n"]):
            continue
        if found["low"] is None or found["high"] is None:
            still_open[name] = None
        elif (margins := (found["high"] - found["low"]) / 2 / metric.margin) > 1:
            still_open[name] = statistics.advised(math.ceil(len(only.piles) * margins**2), len(only.piles))
    return still_open
