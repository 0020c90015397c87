"""Sets up Conan positions and plays them with chosen dice."""

from functools import cache

from sim.files import SCENES
from sim.games.conan.rules import Rules
from sim.scene import load
from sim.scene.schema import ConanScene


def conan_scene(*overrides):
    table = load._read_with_parents(SCENES / "parts" / "conan-rules.toml")
    for override in overrides:
        load._override(table, override)
    return ConanScene.model_validate(table)


@cache
def conan_rules(*overrides):
    return Rules(conan_scene(*overrides))
