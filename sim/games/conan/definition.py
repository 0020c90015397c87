"""Conan's entry in the registry, and the results of games between bots that it gives the lab."""

from collections.abc import Sequence

from sim.core.definition import GameDef, ResultsTable, Switch
from sim.core.metrics import GameMetrics, GameResult, Metric
from sim.core.players import Seating
from sim.engine.layout import Arrangement
from sim.games.conan.bots import BOTS
from sim.games.conan.game import Conan, legal_actions, play_without_physics
from sim.games.conan.rules import HEROES
from sim.games.conan.rules.roster import hero_order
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


def seating(scene: ConanScene) -> Seating | None:
    """Return a scene's seats: one for the heroes or one for each hero, and then the Overlord's."""
    if not scene.referee:
        return None
    team = tuple(scene.heroes[hero].name for hero in hero_order(scene))
    if len(team) == 1:
        return SEATING
    return SEATING._replace(
        counts=range(2, len(team) + 2, len(team) - 1),
        how_many=f"{SEATING.how_many}, or {len(team) + 1}: {', '.join(team)} and the Overlord",
        team=team,
    )


def results_table(played: Sequence[GameResult]) -> ResultsTable:
    """Return a row for each game."""
    rows = []
    for game in played:
        *heroes, overlord = game["bots"]
        rows.append(
            (game["seed"], ", ".join(heroes), overlord, game["rounds"], game["dragon_life"], game["winner"])
        )
    return ResultsTable(["Seed", "Heroes", "Overlord", "Rounds", "Dragon's life", "Won by"], rows)


def _winning_seats(game: GameResult) -> list[int]:
    *heroes, overlord = range(len(game["bots"]))
    return heroes if game["winner"] == HEROES else [overlord]


GAME_METRICS = GameMetrics(
    known={
        "rounds": Metric("Rounds a game", margin=0.5, resolution=1, needs_bot=True),
        "dragon_life": Metric("Dragon's life at the end", resolution=1, needs_bot=True),
    },
    bot="tactician",
    length="rounds",
    measure=lambda game: {key: game[key] for key in ("rounds", "dragon_life")},
    winning_seats=_winning_seats,
    two_sides=True,
)


DEFINITION = GameDef(
    scene_type=ConanScene,
    lay_out=lay_out,
    fits=lambda scene, layout: fits(scene, layout) and spares_fit(scene, layout),
    start=lambda scene, layout, seed: (Conan if scene.referee else FreeConan)(scene, layout, seed),
    arrangement=lambda scene: Arrangement.SPREAD,
    seating=seating,
    add_spares=add_spares,
    menu_options=(Switch("Referee", "referee", off="Off: move anything", on="On: the rules are enforced"),),
    results_table=results_table,
    play_without_physics=play_without_physics,
    game_metrics=GAME_METRICS,
    actions=legal_actions,
)
