"""The Conan bots against each other over the pure rules, on seeds that nothing was tuned on.

`python -m tools.bench.conan --games N` prints each pairing as it ends, and takes the names of some to play.
With `--pace` it times the Overlord's turn on the table instead.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean, median

from numpy.random import Generator

from sim.core.inputs import Choice
from sim.core.records import Player
from sim.engine.layout import TICKS_PER_SECOND
from sim.games.conan.bots import Policy, choose, played_by, tactician
from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, OVERLORD, ConanAction, Kind, Rules, State, Step, conditions, moving
from sim.games.conan.schema import ConanScene
from sim.scene.load import load_scene
from sim.session.session import Session

_FIRST_SEED = 5000
_GAMES = 60
_PACE_GAMES = 10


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


@dataclass
class _OverlordsTurn:
    """What the heroes' player sits through in one turn of a bot Overlord."""

    watching_s: float = 0  # This counts the ticks and the pauses before the bot's moves.
    computing_s: float = 0  # This is the CPU time between moves, in which the table stands still.
    decisions: int = 0  # These fall to the heroes. The referee answers those that are not prompts.
    prompts: int = 0
    attacks: int = 0


def _overlords_turns(rules: Rules, seed: int) -> list[_OverlordsTurn]:
    """Play a game on the table against the strategist, answering each prompt as the tactician would."""
    turns: dict[int, _OverlordsTurn] = defaultdict(_OverlordsTurn)
    players = Player(name="Ann"), Player(name="Strategist bot", bot="strategist")
    with Session.new(rules.scene, seed, players) as session:
        while not session.over:
            state, move, start = Position.of(session.checkpoint).state, session.move, session.tick
            turn = turns[state.round] if state.side == OVERLORD else _OverlordsTurn()
            answer = None
            turn.decisions += rules.decider(state) == HEROES
            if session.bot_is_moving:
                turn.watching_s += session.game.bot_pause_s
            else:
                turn.prompts += 1
                answer = Choice(option=rules.legal(state).index(tactician.choose(rules, state)))
            while session.move is move:
                before = time.process_time()
                events = session.step(answer)
                turn.attacks += sum(event.kind == "acted" and len(event.pieces) == 2 for event in events)
            turn.computing_s += time.process_time() - before
            turn.watching_s += (session.tick - start) / TICKS_PER_SECOND
    return list(turns.values())


def measure_conan_pace(games: int = _PACE_GAMES) -> dict[str, object]:
    """Return the seconds and the prompts of the Overlord's turns: all of them, and those with an attack."""
    scene = load_scene("conan-dragon")
    assert isinstance(scene, ConanScene)
    seeds = range(_FIRST_SEED, _FIRST_SEED + games)
    turns = [turn for seed in seeds for turn in _overlords_turns(Rules(scene), seed)]
    return {
        name: {
            "turns": len(some),
            "median_watching_s": round(median(turn.watching_s for turn in some), 1),
            "longest_watching_s": round(max(turn.watching_s for turn in some), 1),
            "median_computing_s": round(median(turn.computing_s for turn in some), 1),
            "decisions_a_turn": round(fmean(turn.decisions for turn in some), 2),
            "prompts_a_turn": round(fmean(turn.prompts for turn in some), 2),
            "attacks_a_turn": round(fmean(turn.attacks for turn in some), 2),
        }
        for name, some in (("all", turns), ("with_an_attack", [turn for turn in turns if turn.attacks]))
    }


def measure_conan() -> dict[str, object]:
    """Return, for each pairing, the heroes' wins, some counts of what happened, and the time taken."""
    return dict(_pairings(PAIRINGS, _GAMES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairings", nargs="*", default=PAIRINGS, metavar="HEROES:OVERLORD")
    parser.add_argument("--games", type=int, help=f"The default is {_GAMES}, or {_PACE_GAMES} with --pace.")
    parser.add_argument("--pace", action="store_true")
    asked = parser.parse_args()
    for name, figures in (
        measure_conan_pace(asked.games or _PACE_GAMES).items()
        if asked.pace
        else _pairings(asked.pairings, asked.games or _GAMES)
    ):
        print(name, figures, flush=True)
