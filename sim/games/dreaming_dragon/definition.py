"""Dreaming Dragon's entry in the registry, with its seats and the figures in its players' records."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from sim.core.definition import Counter, GameDef, PlayerFigure, Switch
from sim.core.game import Game
from sim.core.metrics import Metric, PileMetrics
from sim.core.records import Action, Checkpoint, Player
from sim.engine.layout import Arrangement, Layout
from sim.games.dexterity import definition as general
from sim.games.dexterity.faults import too_wide
from sim.games.dexterity.metrics import SHARED_METRICS, PileSpecimen
from sim.games.dexterity.schema import DEXTERITY
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.dreaming_dragon.layout import fits, lay_out, measurable
from sim.games.dreaming_dragon.results import GAME_METRICS, results_table
from sim.games.dreaming_dragon.schema import DragonScene
from sim.games.dreaming_dragon.state import lizards_less_eggs, state_of

SEATING = general.SEATING._replace(who_starts="Who last saw a lizard? They start.")
METRICS = {
    "lizards": Metric("Lizards on", resolution=1, untested="an input"),
    "eggs": Metric("Eggs on", resolution=1, untested="an input"),
    **SHARED_METRICS,
}


def _eggs(history: Sequence[Checkpoint], seat: int) -> float:
    return len(state_of(history[-1]).seats[seat].dropped)


def _best_lift(history: Sequence[Checkpoint], seat: int) -> float:
    """Return the most that a seat gained in one turn: the lizards that it took less the eggs that fell."""
    # The seat is taken by a slice, since a file from elsewhere may change its number of seats.
    totals = (total for checkpoint in history for total in lizards_less_eggs(checkpoint)[seat : seat + 1])
    return max([0, *(after - before for before, after in pairwise(totals))])


PLAYER_FIGURES = (
    PlayerFigure("eggs_a_game", "Eggs a game", _eggs, fmean),
    PlayerFigure("best_lift", "Best lift", _best_lift, max),
)


def _specimen(scene: DragonScene, layout: Layout, seed: int) -> PileSpecimen:
    game = DreamingDragon(layout, seed, scene.heap)
    return PileSpecimen(game, {"lizards": game.book.targets, "eggs": game.book.others})


def _reseat(
    scene: DragonScene, layout: Layout, first: Checkpoint, players: Sequence[Player]
) -> Checkpoint | None:
    if scene.eggs.by_hand:  # How many eggs wait depends on who plays.
        return None
    return general.reseat(scene, layout, first, players)


def _actions(game: Game, checkpoint: Checkpoint) -> list[Action]:
    return [Action("place the rest", "Place the rest of the eggs")] if state_of(checkpoint).laying else []


DEFINITION = GameDef(
    scene_type=DragonScene,
    lay_out=lay_out,
    fits=fits,
    start=lambda scene, layout, seed: DreamingDragon(layout, seed, scene.heap, scene.eggs.by_hand),
    family=DEXTERITY,
    arrangement=lambda scene: Arrangement.HEAP,
    seating=lambda scene: SEATING,
    reseat=_reseat,
    faults=lambda game: list(too_wide(general.dexterity(game).arena, "lizards.scale")),
    menu_options=(Counter("Eggs", "eggs.count"), Switch("", "eggs.by_hand", off="Ready laid", on="By hand")),
    player_figures=PLAYER_FIGURES,
    results_table=results_table,
    metrics=PileMetrics(METRICS, _specimen),
    game_metrics=GAME_METRICS,
    measurable=measurable,
    hints=general.hints,
    survey=general.survey,
    actions=_actions,
)
