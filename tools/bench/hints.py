"""Times the hints on whole piles as the window gets them, from the key press, by the clock."""

import time
from statistics import median

from sim.core.definition import start_game
from sim.core.records import Player
from sim.games.dreaming_dragon.view.hints import Hints
from sim.live import start_simulation
from sim.live.protocol import HintRequest
from sim.scene.load import load_scene

_SEEDS = range(5)
_LONGEST_S = 120


def _timed(seed: int) -> tuple[float, float, int]:
    """Return the seconds until the first hint and until the last, and how many there were."""
    ready, scene = start_simulation(), load_scene()  # it loads while the pile is built
    game = start_game(scene, seed)
    request = HintRequest(scene.game, game.layout, seed, game.set_up([Player(name="Ann")]))
    began, first_s = time.monotonic(), 0.0
    hints = Hints(request, ready)
    untried = dict(hints.tints)
    while hints.are_coming and time.monotonic() < began + _LONGEST_S:
        time.sleep(0.02)
        hints.update()
        if not first_s and hints.tints != untried:
            first_s = time.monotonic() - began
    hints.destroy()
    return first_s, time.monotonic() - began, len(hints.tints.items() - untried.items())


def measure_hints() -> dict[str, object]:
    """Return the median and the worst wait for the first hint and for all, and the lizards tried."""
    first, last, counts = zip(*map(_timed, _SEEDS), strict=True)
    return {
        "first_s_median_worst": [round(median(first), 2), round(max(first), 2)],
        "all_s_median_worst": [round(median(last), 1), round(max(last), 1)],
        "lizards_tried": median(counts),
    }
