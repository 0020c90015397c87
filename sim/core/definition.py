"""What a game tells the registry about itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sim import registry
from sim.core.game import Game
from sim.core.metrics import PileMetrics
from sim.core.players import Seating
from sim.core.records import Checkpoint, Player
from sim.engine.layout import Layout
from sim.scene.schema import Scene

SceneType = TypeVar("SceneType", bound=Scene)
GameResult = dict[str, Any]  # a game's `summary`, with its seed and state hash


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


class Hint(NamedTuple):
    """The points gained and lost by trying for one piece in a copy of the world."""

    piece: str
    gained: int  # points
    lost: int

    @property
    def worth(self) -> int:
        """The points gained less those lost."""
        return self.gained - self.lost


class ResultsTable(NamedTuple):
    """Many games between bots, as `autoplay` prints them."""

    heads: Sequence[str]
    rows: Sequence[Sequence[object]]
    footer: str


def _no_seats(scene: Scene) -> None:
    return None


def _plain_results(results: Sequence[GameResult], names: Sequence[str]) -> ResultsTable:
    heads = [key for key in results[0] if key != "state_hash"]
    return ResultsTable(heads, [[result[key] for key in heads] for result in results], ", ".join(names))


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
    # Gives a scene's seats and bots, or None if it has no referee.
    seating: Callable[[SceneType], Seating | None] = _no_seats
    menu_options: tuple[Counter | Switch, ...] = ()
    # Sums up games between bots, given the bots' names.
    results_table: Callable[[Sequence[GameResult], Sequence[str]], ResultsTable] = _plain_results
    # Plays a game between bots with no physics, which `autoplay` prefers when it records nothing.
    play_without_physics: Callable[[SceneType, Sequence[Player], int], GameResult] | None = None
    metrics: PileMetrics | None = None
    # Tries the moves at a checkpoint of a layout and seed, the likeliest first. It may take seconds.
    hints: Callable[[Layout, int, Checkpoint], Iterator[Hint]] | None = None


def lay_out(scene: Scene) -> Layout:
    """Return the layout of any game's scene."""
    return registry.definition(scene.game).lay_out(scene)


def start_game(scene: Scene, seed: int, layout: Layout | None = None) -> Game:
    """Return the game that a scene asks for.

    A recording passes its own layout, so that later changes to the built-in pieces do not reach it.
    """
    return registry.definition(scene.game).start(scene, layout or lay_out(scene), seed)


def seating_of(scene: Scene) -> Seating | None:
    """Return the seats and bots of any game's scene, or None if it has no referee."""
    return registry.definition(scene.game).seating(scene)
