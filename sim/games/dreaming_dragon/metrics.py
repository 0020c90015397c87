"""Builds one pile and measures it. docs/lab.md defines each metric."""

import math
from collections.abc import Callable

import numpy as np

from sim.core.metrics import Metric, Pile, PileJob
from sim.core.players import BOT_PREFIX, seat_players
from sim.engine.geometry import Vector, vector
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World, state_hash
from sim.errors import PileError
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.dreaming_dragon.pile.geometry import DragonPile
from sim.games.dreaming_dragon.seating import SEATING
from sim.replay.format import Cause
from sim.session.headless import ONLOOKER, play_move
from sim.session.session import Session

_CREEP_TICKS = ticks(3)
_TILT_DEG_S, _MAX_TILT_DEG = 5, 90
_KNOCK_STEP_MM_S, _MAX_KNOCK_MM_S = 25, 2000
_AFTER_KNOCK_TICKS = ticks(0.25)
_HOOK_RISE_MM = 10.0
_OVER_THE_EDGE = 1.05  # of the way from the middle of the back to the outside of its rim
_BEARING_STREAM = 3  # the game has the streams before it

EGGS_LOST = "eggs_lost"
METRICS = {
    "lizards": Metric("Lizards on", resolution=1),
    "eggs": Metric("Eggs on", resolution=1),
    "settle_s": Metric("Time to settle (s)"),
    "creep_mm": Metric("Creep in 3 s (mm)"),
    "height_mm": Metric("Height (mm)"),
    "overlap_mm": Metric("Deepest overlap (mm)"),
    "hooked_pairs": Metric("Hooked pairs", resolution=1),
    "tilt_deg": Metric("Tilt to first fall (°)"),
    "knock_mm_s": Metric("Knock to first fall (mm/s)", resolution=_KNOCK_STEP_MM_S),
    EGGS_LOST: Metric("Eggs lost a game", resolution=1, needs_bot=True),
}


def measure(job: PileJob) -> Pile:
    """Build the pile of a job's seed, and return its metrics.

    Each test starts from the pile as `play` deals it. A metric that was not measured is None.
    """
    layout, seed, wanted, bot = job
    game = DreamingDragon(layout, seed)
    builder = game.builder()
    result: Pile = {
        "seed": seed,
        "built": False,
        **dict.fromkeys(METRICS),
        "state_hash": None,
        "why_not": None,
    }
    try:
        pile = builder.build()
    except PileError as error:
        return result | {"why_not": str(error)}
    start = game.first_checkpoint(ONLOOKER, pile)
    angle = np.random.default_rng([seed, _BEARING_STREAM]).uniform(0, math.tau)
    bearing = (math.cos(angle), math.sin(angle), 0.0)
    with game.begin(start).world as world:
        result |= {"built": True, "state_hash": state_hash(world.poses), **_at_rest(world)}
    result["settle_s"] = builder.settling_ticks / TICKS_PER_SECOND
    if {"creep_mm", "lizards", "eggs"}.intersection(wanted):
        awake = DreamingDragon(layout.replace(physics=layout.physics.replace(sleeping=False)), seed)
        with awake.begin(start).world as world:
            result["creep_mm"] = _creep(world)
            stayed = set(world.present) - game.fallen(world)
            result |= {f"{kind}s": len(stayed.intersection(layout.names(kind))) for kind in ("lizard", "egg")}
    tests: dict[str, Callable[[World, Vector], float]] = {"tilt_deg": _tilt, "knock_mm_s": _knock}
    for metric, test in tests.items():
        if metric in wanted:
            with game.begin(start).world as world:
                result[metric] = test(world, bearing)
    if bot and EGGS_LOST in wanted:
        first = game.first_checkpoint(seat_players([BOT_PREFIX + bot] * 2, SEATING), pile)
        with Session(game, [first], None, 0, Cause.SET_UP) as session:
            while not session.over:
                play_move(session)
            result[EGGS_LOST] = sum(seat["eggs"] for seat in game.summary(session.history)["players"])
    return result


def _at_rest(world: World) -> Pile:
    """Return the metrics that can be read from the pile without advancing it."""
    geometry = DragonPile(world)
    lizards = ~geometry.is_egg
    blocks = np.array([geometry.in_the_way(name, _HOOK_RISE_MM)[lizards] for name in geometry.targets])
    return {
        "height_mm": float(
            (geometry.centres[:, 2] + geometry.radii).max() - geometry.ground(np.zeros((1, 2)))[0]
        ),
        "overlap_mm": max([0.0, *(-contact.gap_mm for contact in world.contacts())]),
        "hooked_pairs": int((blocks & blocks.T).sum()) // 2,
    }


def _creep(world: World) -> float:
    """Return the median distance in mm that the pieces drift when left alone."""
    before = world.poses
    for _ in range(_CREEP_TICKS):
        world.tick()
    return float(np.median(np.linalg.norm((world.poses - before)[: len(world.layout.moving), :3], axis=1)))


def _first_fall(world: World, disturb: Callable[[int], float], limit: float) -> float:
    """Disturb the pile more at each tick, and return how much it took for a piece to go over the edge."""
    back, count = DragonPile(world).back, len(world.layout.moving)
    tick = 0
    while (amount := disturb(tick)) < limit:
        world.tick()
        if (back.outwardness(world.poses[:count]) > _OVER_THE_EDGE).any():
            return amount
        tick += 1
    return limit


def _tilt(world: World, bearing: Vector) -> float:
    def tip(tick: int) -> float:
        world.tilt(bearing, degrees := _TILT_DEG_S * tick / TICKS_PER_SECOND)
        return degrees

    return _first_fall(world, tip, _MAX_TILT_DEG)


def _knock(world: World, bearing: Vector) -> float:
    def jolt(tick: int) -> float:
        earlier, since = divmod(tick, _AFTER_KNOCK_TICKS)
        speed = _KNOCK_STEP_MM_S * (earlier + 1)
        if not since:
            world.knock(vector(np.array(bearing) * speed))
        return speed

    return _first_fall(world, jolt, _MAX_KNOCK_MM_S)
