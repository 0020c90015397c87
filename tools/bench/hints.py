"""Times the hints on whole piles, and checks them against what happens on the default engine.

They are timed as the window gets them, from the key press, by the clock. They are also timed by CPU, as each
of two workers would spend it once it has started, which other work on the machine disturbs less.
"""

import time
from statistics import fmean, median
from typing import NamedTuple

from sim.core.definition import Hint, Share, start_game
from sim.core.records import Player
from sim.games.dexterity.definition import dexterity
from sim.games.dexterity.definition import hints as hints_of
from sim.games.dexterity.view.hints import BURIED, UNTRIED, Hints
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.lab.run.workers import local_workers
from sim.live import start_simulation
from sim.live.protocol import HintRequest
from sim.scene.load import load_scene

_SEEDS = range(5)
_LONGEST_S = 120
_WORKERS = 2


def _timed(seed: int) -> tuple[float, float, int]:
    """Return the seconds until the first hint and until the last, and how many there were."""
    ready, scene = start_simulation(), load_scene()  # it loads while the pile is built
    game = start_game(scene, seed)
    request = HintRequest(scene, game.layout, seed, game.set_up([Player(name="Ann")]))
    began, first_s = time.monotonic(), 0.0
    hints = Hints(dexterity(game).book, request, ready)
    untried = dict(hints.tints)
    while hints.are_coming and time.monotonic() < began + _LONGEST_S:
        time.sleep(0.02)
        hints.update()
        if not first_s and hints.tints != untried:
            first_s = time.monotonic() - began
    hints.destroy()
    return (
        first_s,
        time.monotonic() - began,
        sum(tint not in (BURIED, UNTRIED) for tint in hints.tints.values()),
    )


class _Checked(NamedTuple):
    first_s: float
    all_s: float
    outcomes: list[tuple[bool, bool]]  # Each says whether a lizard was called safe, and whether an egg fell.


def _checked(seed: int) -> _Checked:
    """Work out one pile's hints, and then play each lizard on the game's own engine."""
    scene = load_scene()
    game = start_game(scene, seed)
    assert isinstance(game, DreamingDragon), "the default scene is the dragon's"
    checkpoint = game.set_up([Player(name="Ann")])
    hints: dict[str, Hint] = {}
    times_s = []
    for worker in range(_WORKERS):
        began = time.process_time()
        for hint in hints_of(scene, game.layout, seed, checkpoint, Share(worker, _WORKERS)):
            if not hint.is_buried:
                hints[hint.piece] = hint
            times_s.append(time.process_time() - began)
    safe = {name for name, hint in hints.items() if hint.gained and not hint.lost}
    played = (each for each in game.hints(checkpoint) if each.piece in hints and not each.is_buried)
    return _Checked(times_s[0], max(times_s), [(each.piece in safe, each.lost > 0) for each in played])


def _accuracy(piles: list[_Checked]) -> dict[str, object]:
    figures: dict[str, object] = {
        "first_cpu_s_worst": round(max(pile.first_s for pile in piles), 2),
        "all_cpu_s_worst": round(max(pile.all_s for pile in piles), 1),
    }
    for kind, called_safe in (("safe", True), ("other", False)):
        drops = [dropped for pile in piles for safe, dropped in pile.outcomes if safe == called_safe]
        figures[f"{kind}_lizards"] = len(drops)
        figures[f"share_of_{kind}_that_drop_an_egg"] = round(fmean(drops), 2) if drops else None
    return figures


def measure_hints() -> dict[str, object]:
    """Return the median and the worst wait for the first hint and for all, and how often they are right."""
    first, last, counts = zip(*map(_timed, _SEEDS), strict=True)
    with local_workers(None, len(_SEEDS)) as parallel_map:
        piles = list(parallel_map(_checked, _SEEDS))
    return {
        "first_s_median_worst": [round(median(first), 2), round(max(first), 2)],
        "all_s_median_worst": [round(median(last), 1), round(max(last), 1)],
        "lizards_tried": median(counts),
        **_accuracy(piles),
    }
