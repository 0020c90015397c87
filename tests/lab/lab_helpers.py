import math
import sqlite3
import warnings
from contextlib import closing, suppress

from helpers import SAMPLES, sandbox

from sim.lab import autoplay as lab_autoplay
from sim.lab import requests
from sim.lab import stability as lab_stability
from sim.lab import sweep as lab_sweep
from sim.lab.measure import piles
from sim.lab.measure import topple as lab_topple
from sim.lab.measure.procedure import known_metrics
from sim.lab.tune import space

BLOCK = SAMPLES / "scenes/scene-1-sandbox.toml"  # flat, so that it slips
QUICK = ["--metrics", "tilt_deg", "--bearings", "1"]


def with_keywords(command, request_type):
    """A lab command that takes its request's fields as keywords, and returns the lab's own result."""
    return lambda scene, warn=warnings.warn, **keys: command(
        request_type(scene, **keys), requests.Feedback(warn)
    )


autoplay = with_keywords(lab_autoplay.autoplay, requests.AutoplayRequest)
stability = with_keywords(lab_stability.stability, requests.StabilityRequest)
topple = with_keywords(lab_topple.topple, requests.ToppleRequest)


def sweep(scene, vary, **keys):
    return with_keywords(lab_sweep.sweep, requests.SweepRequest)(scene, vary=vary, **keys)


def tune(scene, vary, targets, **keys):
    from sim.lab.tune import tuner

    run = with_keywords(tuner.tune, requests.TuneRequest)
    return run(scene, vary=requests.parse_limits(vary), target=targets, **keys)


def parse_ranges(texts, scene):
    return space.ranges_of(requests.parse_limits(texts), scene)


def block(width, depth, height, x=0, floor=0, **keys):
    return {"box_mm": [width, depth, height], "position_mm": [x, 0, floor + height / 2], **keys}


def exact(*pieces, friction=1):
    return sandbox(*pieces, friction=friction).replace(placement_error_mm=0)


def degrees(slope):
    return math.degrees(math.atan(slope))


def make_up_piles(monkeypatch, world):
    """Let a function of a job stand for the physics. It gives some figures, or None for no pile."""
    jobs = []

    def measure(job):
        jobs.append(job)
        figures = world(job)
        blank = {"seed": job.seed, "stalled": False, "warnings": [], "why_not": "It fell."}
        return (
            dict.fromkeys(known_metrics(job.scene)) | blank | {"built": figures is not None} | (figures or {})
        )

    monkeypatch.setattr(piles, "measure_pile", measure)
    return jobs


def stored(study, kind="pile"):
    """The number of piles, games or trials in a study, which may be in use."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{study.as_uri()}?mode=ro", uri=True)) as database:
        return database.execute("SELECT count(*) FROM results WHERE key LIKE ?", [f"{kind}%"]).fetchone()[0]
    return 0
