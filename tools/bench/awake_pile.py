"""Our two back ends, their bare engines and MuJoCo on the same piles, with sleeping off."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import NamedTuple, Protocol
from unittest.mock import patch

import numpy as np

from sim.core.definition import lay_out, start_game
from sim.engine.bullet.client import pybullet
from sim.engine.geometry import Array
from sim.engine.layout import Layout, Snapshot, ticks
from sim.engine.world import World
from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER
from tools.bench.bare_engines import BareRapier, StockPyBullet
from tools.bench.mujoco_peer import SETTINGS, MuJoCo

_SEEDS = range(5)
_BEDDING_S = 1.0  # untimed, for each engine's contacts to take the weight in their own way
_TIMED_S = 3.0
_SLICE_S = 0.5  # the engines take turns, so that a busy spell of the machine slows them alike
_MUJOCO_CREEP_MM = 1.0


class Engine(Protocol):
    """A physics engine that has been loaded with a pile, as the comparison drives it."""

    def run(self, seconds: float) -> None:
        """Simulate for so many seconds."""

    def places_mm(self) -> Array:
        """Return each moving piece's position, in the layout's order."""

    def overlap_mm(self) -> float:
        """Return the depth of the deepest overlap between two pieces."""

    def close(self) -> None:
        """Free the engine's memory."""


class Ours(World):
    """Our engine, run in whole ticks with all the Python that a game pays for."""

    def run(self, seconds: float) -> None:
        """Tick the world for so many simulated seconds."""
        for _ in range(ticks(seconds)):
            self.tick()

    def places_mm(self) -> Array:
        """Return each moving piece's position, leaving out the pincher's jaws."""
        return self.poses[: len(self.layout.moving), :3]

    def overlap_mm(self) -> float:
        """Return the depth of the deepest contact."""
        return -min(contact.gap_mm for contact in self.contacts())


def on_rapier(layout: Layout) -> Layout:
    """Return a layout with Rapier as its engine."""
    return layout.replace(physics=layout.physics.replace(engine="rapier"))


class Figures(NamedTuple):
    """One engine's speed and accuracy on a pile."""

    realtime_factor: float
    creep_mm: float  # of the median piece; infinite if the engine blew up
    overlap_mm: float  # the deepest, at the end

    @property
    def is_exact(self) -> bool:
        """Whether the pile creeps by 0.1 mm at most, and overlaps by 0.5 mm at most."""
        return self.creep_mm <= 0.1 and self.overlap_mm <= 0.5

    def rounded(self) -> dict[str, object]:
        """Return the figures rounded and ready for JSON, with None for an infinite creep."""
        creep = round(self.creep_mm, 3) if math.isfinite(self.creep_mm) else None
        speed, overlap = round(self.realtime_factor, 2), round(self.overlap_mm, 2)
        return {"realtime_factor": speed, "creep_mm": creep, "overlap_mm": overlap}


def _race(layout: Layout, pile: Snapshot) -> dict[str, Figures]:
    engines: dict[str, Engine] = {
        "ours": Ours(layout, pile),
        "ours_rapier": Ours(on_rapier(layout), pile),
        "stock_pybullet": StockPyBullet(layout, pile),
        "bare_rapier": BareRapier(layout, pile),
    }
    engines |= {str(settings): MuJoCo(layout, pile, settings) for settings in SETTINGS}
    for engine in engines.values():
        engine.run(_BEDDING_S)
    starts = {name: engine.places_mm() for name, engine in engines.items()}
    spent = dict.fromkeys(engines, 0.0)
    for _ in range(round(_TIMED_S / _SLICE_S)):
        for name, engine in engines.items():
            began = time.process_time()
            engine.run(_SLICE_S)
            spent[name] += time.process_time() - began
    figures = {}
    for name, engine in engines.items():
        creep = float(np.median(np.linalg.norm(engine.places_mm() - starts[name], axis=1)))
        creep = math.inf if math.isnan(creep) else creep
        figures[name] = Figures(_TIMED_S / spent[name], creep, engine.overlap_mm())
        engine.close()
    return figures


@contextmanager
def _stepping_clock() -> Iterator[Callable[[], float]]:
    """Yield a clock of the processor seconds spent inside Bullet's step."""
    spent, step = 0.0, pybullet.stepSimulation

    def timed(client: int) -> None:
        nonlocal spent
        began = time.process_time()
        step(client)
        spent += time.process_time() - began

    with patch.object(pybullet, "stepSimulation", timed):
        yield lambda: spent


def _python_fraction(layout: Layout, pile: Snapshot) -> float:
    with _stepping_clock() as stepping, Ours(layout, pile) as world:
        world.run(_BEDDING_S)
        bedded = stepping()
        began = time.process_time()
        world.run(_TIMED_S)
        return 1 - (stepping() - bedded) / (time.process_time() - began)


def measure_awake_pile() -> dict[str, object]:
    """Return each engine's median speed, creep and overlap over five piles, and our speed against theirs."""
    shipped = lay_out(load_scene())
    layout = shipped.replace(physics=shipped.physics.replace(sleeping=False))
    piles = [start_game(load_scene(), seed, shipped).set_up(ONLOOKER).pieces for seed in _SEEDS]
    runs = defaultdict(list)
    for pile in piles:
        for name, figures in _race(layout, pile).items():
            runs[name].append(figures)
    tried = {name: Figures(*map(median, zip(*each, strict=True))) for name, each in runs.items()}
    own = {name: tried.pop(name) for name in ("ours", "ours_rapier", "stock_pybullet", "bare_rapier")}
    ours, rapier, stock, bare = (figures.realtime_factor for figures in own.values())
    if steady := [name for name in tried if tried[name].creep_mm < _MUJOCO_CREEP_MM]:
        chosen = max(steady, key=lambda name: tried[name].realtime_factor)
    else:
        chosen = min(tried, key=lambda name: tried[name].creep_mm)
    exact = [name for name, figures in tried.items() if figures.is_exact]
    fastest_exact = max(exact, key=lambda name: tried[name].realtime_factor, default=None)
    return {
        **{name: figures.rounded() for name, figures in own.items()},
        "mujoco": tried[chosen].rounded() | {"settings": chosen},
        "mujoco_exact": fastest_exact and tried[fastest_exact].rounded() | {"settings": fastest_exact},
        "mujoco_tried": {name: figures.rounded() for name, figures in tried.items()},
        "times_stock_pybullet": round(ours / stock, 2),
        "times_mujoco": round(ours / tried[chosen].realtime_factor, 2),
        "rapier_times_mujoco": round(rapier / tried[chosen].realtime_factor, 2),
        "rapier_share_of_bare_percent": round(100 * rapier / bare),
        "python_share_percent": round(100 * median(_python_fraction(layout, pile) for pile in piles), 1),
        "seeds": len(piles),
    }
