"""The Conan bots against each other over the pure rules, on seeds that nothing was tuned on.

`python -m tools.bench.conan --games N` prints each pairing as it ends, and takes the names of some to play.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

from numpy.random import Generator

from sim.games.conan.bots import Policy, choose, played_by, tactician
from sim.games.conan.rules import HEROES, OVERLORD, ConanAction, Kind, Rules, State, Step, conditions, moving
from sim.games.conan.schema import ConanScene
from sim.scene.load import load_scene

_FIRST_SEED = 5000
_GAMES = 60


def _all_rest(rules: Rules, state: State, rng: Generator) -> ConanAction:
    """Have every hero rest in round 1, and then play as the tactician."""
    if state.round == 1 and state.step == Step.STANCE:
        return next(action for action in rules.legal(state) if action.kind == Kind.CAUTIOUS)
    return tactician.choose(rules, state)


def _all_rush(rules: Rules, state: State, rng: Generator) -> ConanAction:
    """Have every hero go as near the Dragon as gems allow in round 1, and then play as the tactician."""
    if state.round == 1 and state.step == Step.STANCE:
        return next(action for action in rules.legal(state) if action.kind == Kind.AGGRESSIVE)
    if state.round > 1 or state.step != Step.ACT:
        return tactician.choose(rules, state)
    lair = conditions.area_of(state, rules.dragon)

    def left(action: ConanAction) -> tuple[int, int]:
        there = state.with_model(action.actor, area=action.area)
        return moving.routes(rules, there, action.actor or "", blocking=False)[lair].mp, action.gems

    for hero in rules.heroes:
        if not state.model(hero).walked and (moves := list(moving.moves(rules, state, hero))):
            return min(moves, key=left)
    return tactician.choose(rules, state)


def _last_first(rules: Rules, state: State, rng: Generator) -> ConanAction:
    """Play as the tactician, but with the heroes acting in reverse order throughout."""
    return tactician.choose(rules, state.replace(heroes=state.heroes[::-1]))


OPENINGS: dict[str, Policy] = {"all-rest": _all_rest, "all-rush": _all_rush, "last-first": _last_first}
PAIRINGS = (
    "tactician:tactician",
    "strategist:tactician",
    "tactician:strategist",
    "strategist:strategist",
    *(f"{opening}:strategist" for opening in OPENINGS),
    "all-rest:tactician",
    "tactician:random",
    "random:tactician",
)


def _game(rules: Rules, policies: Sequence[Policy], seed: int) -> dict[str, float]:
    """Play one game, and return how it ended, what was done in it and the CPU seconds that it took."""
    seconds, steps, before = [], [], time.process_time()
    for step in played_by(rules, policies, seed):
        seconds.append(time.process_time() - before)
        steps.append(step)
        before = time.process_time()
    end = steps[-1][1]
    won = end.winner == HEROES
    kept = [
        state.overlord.reserve
        for action, state in steps
        if action and action.kind == Kind.END_TURN and state.side != OVERLORD
    ]
    javelins = [card for card in end.cards if rules.cards[card.id].special == "javelin"]
    return {
        "heroes_won": won,
        "dragon_dead_by_round_2": won and end.round <= 2,
        "dragon_attacked": any(a and a.actor == rules.dragon and a.kind == Kind.MELEE for a, _ in steps),
        "lost_with_a_javelin": not won and any(card.place == "hero" for card in javelins),
        "overlord_turns": len(kept),
        "overlord_turns_leaving_no_gem": kept.count(0),
        "game_s": sum(seconds),
        "longest_decision_s": max(seconds),
    }


def _pairings(pairings: Sequence[str], games: int) -> Iterator[tuple[str, dict[str, float]]]:
    """Play each pairing, named as the heroes' bot or opening and the Overlord's bot, and yield its totals."""
    scene = load_scene("conan-dragon")
    assert isinstance(scene, ConanScene)
    rules = Rules(scene)
    for pairing in pairings:
        policies = [OPENINGS.get(name) or partial(choose, name) for name in pairing.split(":")]
        played = [_game(rules, policies, seed) for seed in range(_FIRST_SEED, _FIRST_SEED + games)]
        totals = {key: sum(game[key] for game in played) for key in played[0]}
        totals["game_s"] = round(fmean(game["game_s"] for game in played), 2)
        totals["longest_decision_s"] = round(max(game["longest_decision_s"] for game in played), 2)
        yield pairing, {"games": games, **totals}


def measure_conan() -> dict[str, object]:
    """Return, for each pairing, the heroes' wins, some counts of what happened, and the time taken."""
    return dict(_pairings(PAIRINGS, _GAMES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairings", nargs="*", default=PAIRINGS, metavar="HEROES:OVERLORD")
    parser.add_argument("--games", type=int, default=_GAMES)
    asked = parser.parse_args()
    for name, figures in _pairings(asked.pairings, asked.games):
        print(name, figures, flush=True)
