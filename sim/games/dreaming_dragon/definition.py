"""Dreaming Dragon's entry in the registry, with its seats and the figures in its players' records."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from sim.core.definition import Counter, GameDef, Hint, PlayerFigure, Share, Switch
from sim.core.game import Game
from sim.core.metrics import PileMetrics
from sim.core.players import Seating
from sim.core.records import Action, Checkpoint, Player
from sim.engine.backend import installed_engines
from sim.engine.layout import Arrangement, Layout
from sim.games.dreaming_dragon.bots import BOTS
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.dreaming_dragon.layout import fits, lay_out
from sim.games.dreaming_dragon.metrics import METRICS, DragonSpecimen
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.pile import DragonPile
from sim.games.dreaming_dragon.results import GAME_METRICS, results_table
from sim.games.dreaming_dragon.rules import MAX_PLAYERS
from sim.games.dreaming_dragon.schema import DragonScene

SEATING = Seating(
    bots=tuple(BOTS),
    counts=range(1, MAX_PLAYERS + 1),
    how_many=f"2 to {MAX_PLAYERS} players, or 1 for practice",
    opponent="careful",
    autoplayers=("careful", "careless"),
    who_starts="Who last saw a lizard? They start.",
)


def _eggs(history: Sequence[Checkpoint], seat: int) -> float:
    return len(state_of(history[-1]).seats[seat].eggs)


def _best_lift(history: Sequence[Checkpoint], seat: int) -> float:
    """Return the most that a seat gained in one turn: the lizards that it took less the eggs that fell."""
    # The seat is taken by a slice, since a file from elsewhere may change its number of seats.
    players = (player for checkpoint in history for player in state_of(checkpoint).seats[seat : seat + 1])
    totals = (len(player.lizards) - len(player.eggs) for player in players)
    return max([0, *(after - before for before, after in pairwise(totals))])


PLAYER_FIGURES = (
    PlayerFigure("eggs_a_game", "Eggs a game", _eggs, fmean),
    PlayerFigure("best_lift", "Best lift", _best_lift, max),
)


def _hints(layout: Layout, seed: int, checkpoint: Checkpoint, share: Share) -> Iterator[Hint]:
    """Work the hints out on the quickest engine, whichever the game is played on."""
    physics = layout.physics.replace(engine=installed_engines()[-1])
    return DreamingDragon(layout.replace(physics=physics), seed).hints(checkpoint, share)


def _reseat(
    scene: DragonScene, layout: Layout, first: Checkpoint, players: Sequence[Player]
) -> Checkpoint | None:
    if scene.eggs.by_hand:  # How many eggs wait depends on who plays.
        return None
    return DreamingDragon(layout, seed=0).first_checkpoint(players, first.pieces)


def _actions(game: Game, checkpoint: Checkpoint) -> list[Action]:
    return [Action("place the rest", "Place the rest of the eggs")] if state_of(checkpoint).laying else []


DEFINITION = GameDef(
    scene_type=DragonScene,
    lay_out=lay_out,
    fits=fits,
    start=lambda scene, layout, seed: DreamingDragon(layout, seed, scene.eggs.by_hand),
    arrangement=lambda scene: Arrangement.HEAP,
    seating=lambda scene: SEATING,
    reseat=_reseat,
    menu_options=(Counter("Eggs", "eggs.count"), Switch("", "eggs.by_hand", off="Ready laid", on="By hand")),
    player_figures=PLAYER_FIGURES,
    results_table=results_table,
    metrics=PileMetrics(METRICS, lambda scene, layout, seed: DragonSpecimen(layout, seed)),
    game_metrics=GAME_METRICS,
    hints=_hints,
    survey=DragonPile,
    actions=_actions,
)
