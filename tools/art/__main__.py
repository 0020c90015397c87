"""Rebuild the named assets, or all of them.

Usage: python -m tools.art [names...]
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from tools.art import dragon, egg, jaw, lizard
from tools.art.conan import catalogue
from tools.art.dragon import crowned_back, flat_back
from tools.art.model import Model
from tools.art.textures import cards, menu, parlour, room, shadow, wood

ASSETS = Path(__file__).resolve().parents[2] / "assets"
MODELS: dict[str, Callable[[], Model]] = {
    "curled-dragon": dragon.build,
    "flat-back": flat_back.build,
    "crowned-back": crowned_back.build,
    "lizard": lizard.build,
    "egg": egg.build,
    "jaw": jaw.build,
    **catalogue.MODELS,
}
TEXTURES: dict[str, tuple[str, Callable[[Path], None]]] = {
    "wood": ("wood.jpg", wood.write),
    "walls": ("walls.jpg", parlour.write_walls),
    "floor": ("floor.jpg", parlour.write_floor),
    "gold": ("gold.png", room.write_gold),
    "room": ("room.env", room.write_environment),
    "curled-dragon-shadow": ("curled-dragon-shadow.png", shadow.write),
    **catalogue.TEXTURES,
    **cards.TEXTURES,
    **menu.TEXTURES,  # These come last, since they are pictures of the other assets.
}


def main() -> None:
    """Rebuild the models and textures named on the command line, or all of them."""
    known = [*MODELS, *TEXTURES]
    parser = argparse.ArgumentParser(prog="python -m tools.art", description="Rebuild the game's assets.")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; the default is all")
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no asset is called {', '.join(unknown)}; choose from {', '.join(known)}")

    for folder in "models", "colliders", "textures/portraits", "textures/cards", "textures/menu":
        (ASSETS / folder).mkdir(parents=True, exist_ok=True)
    for name in names:
        if name in MODELS:
            model = MODELS[name]()
            model.write(ASSETS, name)
            triangles = f"{len(model.high.faces)} and {len(model.light.faces)} triangles"
            print(f"{name}: {triangles}, {len(model.parts)} collider parts")
        else:
            filename, write = TEXTURES[name]
            write(ASSETS / "textures" / filename)
            print(f"{name}: {filename}")


if __name__ == "__main__":
    main()
