"""A whole Conan scene: the rules' sections, and the table that it is played on."""

from typing import Literal, Self

from pydantic import model_validator

from sim.engine.layout import TABLE
from sim.games.conan.schema.sections import Sections
from sim.scene.schema import Scene, check_materials

CONAN_DRAGON = "conan-dragon"
_CONAN_TABLE_MM = 1500


class ConanScene(Sections, Scene):
    """A validated scene file whose game is Conan."""

    game: Literal["conan"]
    referee: bool = True  # false is free mode: no rule is enforced

    def names_in_use(self) -> dict[str, set[str]]:
        """Return the equipment and the spells that are held by anyone, or lie in a chest."""
        heroes = self.heroes.values()
        return {
            "equipment": {*self.scenario.deck, *(card for hero in heroes for card in hero.equipment)},
            "spells": {
                *(spell for hero in heroes for spell in hero.spells),
                *(spell for tile in self.tiles.values() for spell in tile.spells),
            },
        }

    @model_validator(mode="after")
    def _fits_the_table(self) -> Self:
        check_materials(self, ("miniature", "die", "gem", "card", "tray", TABLE), CONAN_DRAGON)
        if "overlord" in self.heroes:
            raise ValueError("heroes.overlord has the other side's name; rename it")
        if min(self.table.size_mm) < _CONAN_TABLE_MM:
            raise ValueError(f"table.size_mm is too small for this game; give each side {_CONAN_TABLE_MM}")
        return self
