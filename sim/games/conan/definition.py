"""Conan's entry in the registry."""

from sim.core.definition import GameDef, Switch
from sim.core.players import Seating
from sim.engine.layout import Arrangement
from sim.games.conan.bots import BOTS
from sim.games.conan.game import Conan, legal_actions, play_without_physics
from sim.games.conan.results import GAME_METRICS, results_table
from sim.games.conan.schema import ConanScene
from sim.games.conan.table.free_mode import FreeConan
from sim.games.conan.table.pieces import add_spares, fits, lay_out, spares_fit

SEATING = Seating(
    bots=BOTS,
    counts=range(2, 3),
    how_many="2 players, the heroes and then the Overlord",
    opponent="strategist",
    autoplayers=("tactician", "tactician"),
    roles=("Heroes", "Overlord"),
)

DEFINITION = GameDef(
    scene_type=ConanScene,
    lay_out=lay_out,
    fits=lambda scene, layout: fits(scene, layout) and spares_fit(scene, layout),
    start=lambda scene, layout, seed: (Conan if scene.referee else FreeConan)(scene, layout, seed),
    arrangement=lambda scene: Arrangement.SPREAD,
    seating=lambda scene: SEATING if scene.referee else None,
    add_spares=add_spares,
    menu_options=(Switch("Referee", "referee", off="Off: move anything", on="On: the rules are enforced"),),
    results_table=results_table,
    play_without_physics=play_without_physics,
    game_metrics=GAME_METRICS,
    actions=legal_actions,
)
