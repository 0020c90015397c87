"""The list of games. No other shared module names one, and each is imported only when it is needed."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from sim.core.definition import GameDef
    from sim.view.game_view import GameView

# A scene's `game` key, and the package that holds that game. docs/adding-a-game.md says what a package has.
GAMES = {
    "sandbox": "sim.games.sandbox",
    "dreaming-dragon": "sim.games.dreaming_dragon",
    "dexterity": "sim.games.dexterity",
    "conan": "sim.games.conan",
}

DEFAULT_SCENE = "dreaming-dragon"


class Difficulty(NamedTuple):
    """A built-in scene that the menu offers as an easier or a harder form of another."""

    label: str
    scene: str
    about: str


class Featured(NamedTuple):
    """A built-in scene that the menu shows first, with its picture from `assets/textures/menu`."""

    scene: str
    game: str
    title: str
    about: str
    difficulties: tuple[Difficulty, ...] = ()


FEATURED = (
    Featured(
        DEFAULT_SCENE,
        "dreaming-dragon",
        "Dreaming Dragon",
        "Lift the lizards off a sleeping dragon, and drop none of its eggs.",
        (
            Difficulty("Easy", "easy", "A flatter back, which holds its eggs."),
            Difficulty("Normal", "normal", "A rounded back. Pull slowly."),
            Difficulty("Hard", "hard", "A steep back, which sheds its eggs."),
        ),
    ),
    Featured(
        "pick-up-sticks", "dexterity", "Pick-up Sticks", "Lift one stick off the heap, and let no other stir."
    ),
    Featured("block-tower", "dexterity", "Block Tower", "Draw a block out of the tower, and set it on top."),
    Featured("conan-dragon", "conan", "Conan", "Three heroes hunt a dragon through a village full of Picts."),
    Featured(
        "toy-blocks", "sandbox", "Sandbox", "Blocks and a marble, with no rules. Stack them and topple them."
    ),
)


def definition(game: str) -> "GameDef[Any]":
    """Return all that a game offers with no screen."""
    found: GameDef[Any] = import_module(f"{GAMES[game]}.definition").DEFINITION
    return found


def view(game: str) -> "GameView":
    """Return what a game adds to the window. This loads Panda3D."""
    found: GameView = import_module(f"{GAMES[game]}.view.definition").VIEW
    return found


def title(game: str) -> str:
    """Return a game's name as players are shown it."""
    return game.replace("-", " ").title()


def featured_scenes() -> list[str]:
    """Return the names of the featured scenes, each followed by its difficulties."""
    return [name for each in FEATURED for name in (each.scene, *(level.scene for level in each.difficulties))]


def gathered(module: str, name: str) -> Iterator[Any]:
    """Yield the items of a list that any game may declare, such as `COMMANDS` in its module `cli`."""
    for package in GAMES.values():
        if find_spec(f"{package}.{module}"):
            yield from getattr(import_module(f"{package}.{module}"), name, ())
