"""What a piece costs in a sandbox of 44 and of 440: heaps of the same depth, kept awake."""

import math
import time
from itertools import cycle

import numpy as np

from sim.core.definition import start_game
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.games.sandbox.schema import SandboxScene

_COUNTS = (44, 440)
_LAYERS = 4
_SPACING_MM = 30
_FORMS: tuple[dict[str, object], ...] = (
    {"box_mm": (24, 16, 8)},
    {"box_mm": (16, 16, 16)},
    {"cylinder_mm": (18, 8)},
    {"sphere_mm": 16},
)
_SECONDS = 4  # of falling, tumbling and lying


def _heap(count: int) -> World:
    rng = np.random.default_rng(0)
    side = math.ceil(math.sqrt(count / _LAYERS))
    pieces = []
    for number, form in zip(range(count), cycle(_FORMS)):
        column, layer = divmod(number, _LAYERS)
        x, y = np.array(divmod(column, side)) - side / 2
        place = np.array([x, y, layer + 1]) * _SPACING_MM
        rotation = rng.uniform(0, 360, size=3)
        pieces.append(
            {
                "name": str(number),
                "material": "wood",
                "position_mm": tuple(place),
                "rotation_deg": tuple(rotation),
            }
            | form
        )
    scene = SandboxScene.model_validate(
        {
            "format": 1,
            "name": "Heap",
            "game": "sandbox",
            "physics": {"sleeping": False},
            "materials": {"wood": {"rolling_friction_mm": 0.5}},
            "pieces": pieces,
        }
    )
    game = start_game(scene, 0)
    return game.begin(game.set_up([])).world


def measure_sandbox() -> dict[str, object]:
    """Return the speed of each heap, and its cost for each piece and tick."""
    worlds = {count: _heap(count) for count in _COUNTS}
    spent = dict.fromkeys(worlds, 0.0)
    for _ in range(_SECONDS):
        for count, world in worlds.items():
            began = time.process_time()
            for _ in range(ticks(1)):
                world.tick()
            spent[count] += time.process_time() - began
    for world in worlds.values():
        world.close()
    few, many = (1e6 * spent[count] / count / ticks(_SECONDS) for count in _COUNTS)
    return {
        "realtime_factor_44_440": [round(_SECONDS / spent[count], 2) for count in _COUNTS],
        "us_a_piece_and_tick_44_440": [round(few), round(many)],
        "cost_ratio": round(many / few, 2),
    }
