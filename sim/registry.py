"""The list of games. No other shared module names one, and each is imported only when it is needed."""

from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim.core.definition import GameDef
    from sim.view.game_view import GameView

# A scene's `game` key, and the package that holds that game. docs/adding-a-game.md says what a package has.
GAMES = {
    "sandbox": "sim.games.sandbox",
    "dreaming-dragon": "sim.games.dreaming_dragon",
    "conan": "sim.games.conan",
}

DEFAULT_SCENE = "dreaming-dragon"
FEATURED_SCENES = (DEFAULT_SCENE, "easy", "normal", "hard", "conan-dragon")  # a menu lists these first


def definition(game: str) -> "GameDef[Any]":
    """Return all that a game offers with no screen."""
    found: GameDef[Any] = import_module(f"{GAMES[game]}.definition").DEFINITION
    return found


def view(game: str) -> "GameView":
    """Return what a game adds to the window. This loads Panda3D."""
    found: GameView = import_module(f"{GAMES[game]}.view.definition").VIEW
    return found


def commands() -> Iterator[Callable[..., None]]:
    """Yield the subcommands that games add to the command line."""
    for package in GAMES.values():
        if find_spec(f"{package}.cli"):
            yield from import_module(f"{package}.cli").COMMANDS
