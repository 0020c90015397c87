"""The Conan bots against each other: 100 games a pairing, on seeds that nothing was tuned on."""

import time
from statistics import fmean

from sim.games.conan.bots.playout import playing
from sim.games.conan.rules import HEROES, Rules
from sim.games.conan.schema.scene import ConanScene
from sim.scene.load import load_scene

_SEEDS = range(1000, 1100)
_PAIRINGS = (("tactician", "tactician"), ("tactician", "random"), ("random", "tactician"))


def _game(rules: Rules, kinds: tuple[str, str], seed: int) -> tuple[bool, list[float]]:
    """Play one game, and return whether the heroes won, and the CPU seconds of each step."""
    steps, won, before = [], False, time.process_time()
    for _, state in playing(rules, kinds, seed):
        now = time.process_time()
        steps.append(now - before)
        won, before = state.winner == HEROES, now
    return won, steps


def measure() -> dict[str, object]:
    """Return, for each pairing of bots, the heroes' wins and how long games and decisions take."""
    scene = load_scene("conan-dragon")
    assert isinstance(scene, ConanScene)
    rules = Rules(scene)
    figures: dict[str, object] = {}
    for kinds in _PAIRINGS:
        wins, games = zip(*(_game(rules, kinds, seed) for seed in _SEEDS), strict=True)
        seconds = [sum(steps) for steps in games]
        figures[" v ".join(kinds)] = {
            "heroes_won": sum(wins),
            "game_s_mean_longest": [round(fmean(seconds), 2), round(max(seconds), 2)],
            "longest_decision_ms": round(1000 * max(map(max, games))),
        }
    return figures
