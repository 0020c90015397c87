"""What a game tells the registry about itself."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from sim import registry
from sim.core.game import Game
from sim.core.metrics import GameMetrics, GameResult, PileMetrics, Specimen
from sim.core.players import Seating
from sim.core.records import Action, Checkpoint, Player
from sim.engine.layout import Arrangement, Layout
from sim.engine.world import World
from sim.errors import InputError
from sim.pincher.pile_geometry import PileGeometry
from sim.scene.measurable import Measurable, measurable_kinds
from sim.scene.schema import Scene

SceneType = TypeVar("SceneType", bound=Scene)


class Counter(NamedTuple):
    """A whole-number scene key that the menu offers."""

    label: str
    key: str


class Switch(NamedTuple):
    """A true-or-false scene key that the menu offers."""

    label: str
    key: str
    off: str
    on: str


class PlayerFigure(NamedTuple):
    """A column of the players' records, besides games and wins."""

    key: str
    label: str
    # This takes a game's history and a seat, and gives that game's figure.
    measure: Callable[[Sequence[Checkpoint], int], float]
    combine: Callable[[Sequence[float]], float]  # This merges the figures of all a player's games.


class Share(NamedTuple):
    """One worker's part of a list of jobs, which is `jobs[first::of]`."""

    first: int
    of: int


WHOLE = Share(0, 1)


class Hint(NamedTuple):
    """The points gained and lost by trying for one piece in a copy of the world."""

    piece: str
    gained: int  # Gains and losses are in points.
    lost: int
    is_buried: bool = False  # The jaws cannot reach a buried piece, so nothing is gained or lost.

    @property
    def worth(self) -> int:
        """The points gained less those lost."""
        return self.gained - self.lost


class ResultsTable(NamedTuple):
    """Many games between bots, as `autoplay` prints them."""

    heads: Sequence[str]
    rows: Sequence[Sequence[object]]
    footer: str = ""


def _stacks(scene: Scene) -> Arrangement:
    return Arrangement.STACKS


def _no_seats(scene: Scene) -> None:
    return None


def _no_spares(scene: Scene, layout: Layout) -> Layout:
    return layout


def _cannot_reseat(scene: Scene, layout: Layout, first: Checkpoint, players: Sequence[Player]) -> None:
    return None


def _no_loser(checkpoint: Checkpoint) -> None:
    return None


def _no_actions(game: Game, checkpoint: Checkpoint) -> Sequence[Action]:
    return ()


def _no_faults(game: Game) -> Sequence[str]:
    return ()


def _plain_results(results: Sequence[GameResult]) -> ResultsTable:
    heads = [key for key in results[0] if key != "state_hash"]
    return ResultsTable(heads, [[result[key] for key in heads] for result in results])


@dataclass(frozen=True)
class GameDef(Generic[SceneType]):
    """Everything that shared code needs from a game with no screen. Only the first four are required."""

    scene_type: type[SceneType]
    # Makes the pieces of a scene. The same scene must always give the same layout.
    lay_out: Callable[[SceneType], Layout]
    # Says whether a recorded layout has the pieces that the game will look for. Their shapes may be older.
    fits: Callable[[SceneType, Layout], bool]
    # Makes the game of a scene, a layout and a seed.
    start: Callable[[SceneType, Layout, int], Game]
    # Names the more general game of which this is one, and whose environments therefore take its scenes.
    family: str | None = None
    # Says how a scene's pieces lie, which decides how they are solved.
    arrangement: Callable[[SceneType], Arrangement] = _stacks
    # Gives a scene's seats and bots, or None if it has no referee.
    seating: Callable[[SceneType], Seating | None] = _no_seats
    # Adds the spare pieces that people may bring onto a table with no referee. `fits` must accept them.
    add_spares: Callable[[SceneType, Layout], Layout] = _no_spares
    # Turns a first checkpoint into the one that `set_up` would give for other players, or gives None if the
    # table must be set up again. With it, a slow set-up can be done while the players are being chosen.
    reseat: Callable[[SceneType, Layout, Checkpoint, Sequence[Player]], Checkpoint | None] = _cannot_reseat
    # Gives the seat that has lost a game whatever its score, if one has.
    loser: Callable[[Checkpoint], int | None] = _no_loser
    # Gives a sentence for each thing that would spoil the game, which `check` shows as warnings.
    faults: Callable[[Game], Sequence[str]] = _no_faults
    menu_options: tuple[Counter | Switch, ...] = ()
    player_figures: tuple[PlayerFigure, ...] = ()
    # Gives a row for each of some games between bots.
    results_table: Callable[[Sequence[GameResult]], ResultsTable] = _plain_results
    # Plays a game between bots with no physics, which `autoplay` prefers when it records nothing.
    play_without_physics: Callable[[SceneType, Sequence[Player], int], GameResult] | None = None
    # These two say what the lab can measure of a pile at rest, and of whole games.
    metrics: PileMetrics | None = None
    game_metrics: GameMetrics | None = None
    # Names the pieces that a person may measure, each with the scene keys that set its size and mass.
    measurable: Callable[[SceneType, Layout], Mapping[str, Measurable]] = measurable_kinds
    # Tries the moves at a checkpoint of a scene, layout and seed, the likeliest first. It may take seconds.
    hints: Callable[[SceneType, Layout, int, Checkpoint, Share], Iterator[Hint]] | None = None
    # Measures the pile in which a program's grips are found.
    survey: Callable[[Game, World], PileGeometry] | None = None
    # Lists the choices at a checkpoint for a program, in the order in which `Choice` numbers them.
    actions: Callable[[Game, Checkpoint], Sequence[Action]] = _no_actions


def lay_out(scene: Scene) -> Layout:
    """Return the layout of any game's scene."""
    return arranged_for(scene, registry.definition(scene.game).lay_out(scene))


def arranged_for(scene: Scene, layout: Layout) -> Layout:
    """Return a layout with the arrangement that the scene's game gives it."""
    return layout.replace(arrangement=registry.definition(scene.game).arrangement(scene))


def lay_out_for_play(scene: Scene) -> Layout:
    """Return the layout on which people play a scene, which has any spare pieces as well."""
    return registry.definition(scene.game).add_spares(scene, lay_out(scene))


def start_game(scene: Scene, seed: int, layout: Layout | None = None) -> Game:
    """Return the game that a scene asks for.

    A recording passes its own layout, so that later changes to the built-in pieces do not reach it.
    """
    return registry.definition(scene.game).start(scene, layout or lay_out(scene), seed)


def pile_metrics_of(scene: Scene) -> PileMetrics:
    """Return what the lab can measure of a scene's piles, or raise InputError if its game has none."""
    if metrics := registry.definition(scene.game).metrics:
        return metrics
    raise InputError(f"{scene.name} is a {scene.game} scene, with no pile to build. Use autoplay or sweep.")


def specimen_of(scene: Scene, layout: Layout, seed: int) -> Specimen:
    """Return one seed's pile of any game's scene, not yet built."""
    return pile_metrics_of(scene).specimen(scene, layout, seed)


def seating_of(scene: Scene) -> Seating | None:
    """Return the seats and bots of any game's scene, or None if it has no referee."""
    return registry.definition(scene.game).seating(scene)
