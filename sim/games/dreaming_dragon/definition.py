"""Dreaming Dragon's entry in the registry."""

from collections.abc import Iterator, Sequence

from sim.core.actions import Action
from sim.core.definition import Counter, GameDef, Hint, Share, Switch
from sim.core.game import Game
from sim.core.metrics import PileMetrics
from sim.core.records import Checkpoint, Player
from sim.engine.layout import Arrangement, Layout
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.dreaming_dragon.layout import fits, lay_out
from sim.games.dreaming_dragon.metrics import METRICS, DragonSpecimen
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.pile.geometry import DragonPile
from sim.games.dreaming_dragon.player_figures import PLAYER_FIGURES
from sim.games.dreaming_dragon.results import GAME_METRICS, results_table
from sim.games.dreaming_dragon.schema import DragonScene
from sim.games.dreaming_dragon.seating import SEATING


def _hints(layout: Layout, seed: int, checkpoint: Checkpoint, share: Share) -> Iterator[Hint]:
    game = DreamingDragon(layout, seed)
    with game.begin(checkpoint).world as world:
        yield from game.lookahead(checkpoint).hints(world, share)


def _reseat(
    scene: DragonScene, layout: Layout, first: Checkpoint, players: Sequence[Player]
) -> Checkpoint | None:
    if scene.eggs.by_hand:  # how many eggs wait depends on who plays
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
