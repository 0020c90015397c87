"""Stacks on our two back ends: beside MuJoCo, and beside statics and the results that others published."""

import math
import time
from collections import Counter
from collections.abc import Callable

import numpy as np

from sim.engine.layout import Layout, Material, Physics, Snapshot, ticks
from sim.engine.shapes import box, cylinder
from sim.engine.statics.analysis import as_written
from sim.engine.world import World
from tools.bench.awake_pile import Engine, Ours, on_rapier
from tools.bench.mujoco_peer import MuJoCo, Settings
from tools.stacks import (
    STANDING,
    Block,
    arch,
    column,
    falls,
    house_of_cards,
    ladder,
    laid_out,
    overhang,
    tower,
)

_SECONDS = 60
_LOOK_S = 0.1
_COLLAPSED_MM = 20  # after which an engine's time would no longer be that of a stack
_ENGINES = Physics(engine="pybullet"), Physics(engine="rapier")
_STONE = Material(friction=0.9, restitution=0)
_SMOOTH = Material(friction=0.4, restitution=0)
_STANDS_S = 3
_MOST_STEPS = 20
_RANDOM_SEEDS = range(1000, 1020)
_RANDOM_STACKS: dict[str, Callable[[np.random.Generator, Material], list[Block]]] = {
    "arches": lambda rng, of: arch(
        int(rng.integers(5, 37)), rng.uniform(15, 150), rng.uniform(0.12, 0.2), of
    ),
    "overhangs": lambda rng, of: overhang(int(rng.integers(2, 13)), rng.uniform(0.7, 0.97), material=of),
    "ladders": lambda rng, of: ladder(rng.uniform(45, 75), rng.uniform(60, 300), material=of),
    "towers": lambda rng, of: [
        block._replace(material=of) for block in tower(box((75, 25, 15)), int(rng.integers(4, 10)))
    ],
    "cards": lambda rng, of: house_of_cards(int(rng.integers(1, 3)), rng.uniform(12, 28), of),
}
_HARMONIC_SIX = sum(1 / (2 * blocks) for blocks in range(1, 7))


def _race(name: str) -> dict[str, object]:
    layout, poses = laid_out(STANDING[name]())
    engines: dict[str, Engine] = {
        "ours": Ours(layout, poses),
        "ours_rapier": Ours(on_rapier(layout), poses),
        "mujoco": MuJoCo(layout, poses, Settings()),
    }
    start = np.array(list(poses.values()))[:, :3]
    moved, spent, ran = (dict.fromkeys(engines, 0.0) for _ in range(3))
    for _ in range(round(_SECONDS / _LOOK_S)):
        for key, engine in engines.items():  # in turns, so that a busy spell of the machine slows both
            if moved[key] < _COLLAPSED_MM:
                began = time.process_time()
                engine.run(_LOOK_S)
                spent[key] += time.process_time() - began
                ran[key] += _LOOK_S
                farthest = float(np.linalg.norm(engine.places_mm() - start, axis=1).max())
                moved[key] = math.inf if math.isnan(farthest) else max(moved[key], farthest)
    figures: dict[str, object] = {}
    for key, engine in engines.items():
        engine.close()
        figures[f"{key}_moved_mm"] = round(moved[key], 2) if moved[key] < _COLLAPSED_MM else None
        figures[f"{key}_cpu_s_a_second"] = round(spent[key] / ran[key], 3)
    return figures


def measure_stacks() -> dict[str, object]:
    """Return for each stack how far any piece went in each engine, or None if it fell, and the time taken."""
    return {name: _race(name) for name in STANDING}


def _limit(
    blocks: Callable[[float], list[Block]], table: Material, falling: float, step: float
) -> dict[str, float | None]:
    """Return the first value at which a stack stands, going by steps from one at which it cannot."""

    def first(stands: Callable[[Layout, Snapshot], bool], physics: Physics, start: float) -> float | None:
        values = (round(start + step * count, 4) for count in range(_MOST_STEPS))
        return next((each for each in values if stands(*laid_out(blocks(each), table, physics))), None)

    figures = {"statics": first(lambda *stack: as_written(*stack).stands, Physics(), falling)}
    start = (figures["statics"] or falling) - 2 * step
    for physics in _ENGINES:
        figures[physics.engine] = first(
            lambda layout, poses: not falls(layout, poses, 0, _STANDS_S), physics, start
        )
    return figures


def _fourth_rock_deg(physics: Physics) -> float:
    """Return the lean at the fourth peak of a block of 20 by 160 mm, let go at 80% of its tipping angle."""
    rough, slender, half = Material(friction=1, restitution=0), math.atan(20 / 160), math.hypot(10, 80)
    lean = 0.8 * slender
    centre = (10 - half * math.sin(slender - lean), 0, half * math.cos(slender - lean))
    block = Block(box((20, 60, 160)), centre, (0, math.degrees(lean), 0), rough)
    leans = []
    with World(*laid_out([block], rough, physics)) as world:
        for _ in range(ticks(2.5)):
            world.tick()
            leans.append(abs(2 * math.asin(world.poses[0, 4])))
    peaks = [now for last, now, soon in zip(leans, leans[1:], leans[2:], strict=False) if last < now >= soon]
    return round(math.degrees(peaks[3]), 2)


def _last_slide_over_spin(physics: Physics) -> float:
    """Return a disc's speed over that of its rim, just before it stops sliding and spinning."""
    ice, ratios = Material(friction=0.1), []
    with World(*laid_out(column(cylinder(80, 4), 1, ice), ice, physics)) as world:
        world.set_velocity("0", (800, 0, 0), (0, 0, 31))
        for _ in range(ticks(2)):
            world.tick()
            if (velocity := world.velocities()[0])[0] > 30:
                ratios.append(velocity[0] / (40 * velocity[5]))
    return float(np.round(ratios[-1], 3))


def measure_published() -> dict[str, object]:
    """Return the rows of the table in docs/physics.md."""
    return {
        "thinnest_arch": _limit(lambda share: arch(18, 100, share, _STONE), _STONE, 0.1, 0.001),
        "greatest_overhang": _limit(
            lambda lengths: overhang(6, lengths / _HARMONIC_SIX, material=_STONE), _STONE, 1.244, -0.005
        ),
        "flattest_ladder_deg": _limit(lambda degrees: ladder(degrees, 150, 1, _SMOOTH), _SMOOTH, 45, 0.1),
        "fourth_rock_deg": {each.engine: _fourth_rock_deg(each) for each in _ENGINES},
        "last_slide_over_spin": {each.engine: _last_slide_over_spin(each) for each in _ENGINES},
    }


def _error_deg(layout: Layout, poses: Snapshot, bearing_deg: float) -> int | None:
    """Return the whole degrees within which a stack's limit is that of statics, or None if over three."""
    (limit,) = as_written(layout, poses).limits([bearing_deg])
    for error in (1, 2, 3):
        holds = not falls(layout, poses, max(limit.tilt_deg - error, 0), 0.6, bearing_deg)
        if holds and (not limit.how or falls(layout, poses, limit.tilt_deg + error, _STANDS_S, bearing_deg)):
            return error
    return None


def measure_tilt_limits() -> dict[str, object]:
    """Count the random stacks of each kind that, on a random bearing, are within 1°, 2° and 3° of statics."""
    figures: dict[str, object] = {}
    for name, draw in _RANDOM_STACKS.items():
        for physics in _ENGINES:
            errors = Counter[int | None]()
            for seed in _RANDOM_SEEDS:
                rng = np.random.default_rng(seed)
                material = _STONE.replace(friction=rng.uniform(0.6, 1.1))
                stack = laid_out(draw(rng, material), material, physics)
                errors[_error_deg(*stack, bearing_deg=rng.uniform(0, 360))] += 1
            figures[f"{name}_on_{physics.engine}"] = {str(error): errors[error] for error in (1, 2, 3, None)}
    return figures
