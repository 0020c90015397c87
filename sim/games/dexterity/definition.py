"""The dexterity game's entry in the registry, with what every such game shares."""

from collections.abc import Iterator, Sequence

from sim.core.definition import GameDef, Hint, Share, start_game
from sim.core.game import Game
from sim.core.metrics import PileMetrics
from sim.core.players import Seating
from sim.core.records import Checkpoint, Player
from sim.engine.backend import installed_engines
from sim.engine.layout import Arrangement, Layout
from sim.engine.world import World
from sim.games.dexterity.bots import BOTS
from sim.games.dexterity.faults import out_of_reach, too_heavy, too_wide
from sim.games.dexterity.game import Dexterity, state_of
from sim.games.dexterity.layout import SceneArena, fits, lay_out, measurable
from sim.games.dexterity.metrics import METRICS, PileSpecimen
from sim.games.dexterity.pile import Pile
from sim.games.dexterity.results import GAME_METRICS, results_table
from sim.games.dexterity.rules import MAX_PLAYERS
from sim.games.dexterity.schema import DexterityScene
from sim.scene.schema import Scene

SEATING = Seating(
    bots=tuple(BOTS),
    counts=range(1, MAX_PLAYERS + 1),
    how_many=f"2 to {MAX_PLAYERS} players, or 1 for practice",
    opponent="careful",
    autoplayers=("careful", "careless"),
    who_starts="Who starts?",
)


def dexterity(game: Game) -> Dexterity:
    """Return a game that is known to be one of dexterity, with that type."""
    assert isinstance(game, Dexterity), "the registry gives each game its own definition"
    return game


def hints(scene: Scene, layout: Layout, seed: int, checkpoint: Checkpoint, share: Share) -> Iterator[Hint]:
    """Work the hints out on the quickest engine, whichever the game is played on."""
    quick = layout.replace(physics=layout.physics.replace(engine=installed_engines()[-1]))
    return dexterity(start_game(scene, seed, quick)).hints(checkpoint, share)


def reseat(scene: Scene, layout: Layout, first: Checkpoint, players: Sequence[Player]) -> Checkpoint:
    """Return the first checkpoint of the same pile for other players."""
    return dexterity(start_game(scene, 0, layout)).first_checkpoint(players, first.pieces)


def survey(game: Game, world: World) -> Pile:
    """Return the geometry of a game's pile."""
    return dexterity(game).arena.survey(world)


def _faults(game: Game) -> list[str]:
    arena = dexterity(game).arena
    return [*too_wide(arena), *too_heavy(arena), *out_of_reach(arena)]


def _arrangement(scene: DexterityScene) -> Arrangement:
    if scene.is_tower or scene.tower:
        return Arrangement.TOWER
    return Arrangement.HEAP if scene.dealt else Arrangement.STACKS


def _start(scene: DexterityScene, layout: Layout, seed: int) -> Dexterity:
    return Dexterity(SceneArena(scene, layout), seed)


def _specimen(scene: DexterityScene, layout: Layout, seed: int) -> PileSpecimen:
    game = _start(scene, layout, seed)
    return PileSpecimen(game, {"pieces": game.book.kind_of})


DEFINITION = GameDef(
    scene_type=DexterityScene,
    lay_out=lay_out,
    fits=fits,
    start=_start,
    arrangement=_arrangement,
    seating=lambda scene: SEATING,
    reseat=reseat,
    loser=lambda checkpoint: state_of(checkpoint).loser,
    faults=_faults,
    results_table=results_table,
    metrics=PileMetrics(METRICS, _specimen),
    game_metrics=GAME_METRICS,
    measurable=measurable,
    hints=hints,
    survey=survey,
)
