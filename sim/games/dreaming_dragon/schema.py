"""The keys of a Dreaming Dragon scene. docs/scenes.md describes them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.engine.layout import (
    TABLE,
    PincherSettings,
)
from sim.scene.schema import ModelSource, Scene, check_materials

DREAMING_DRAGON = "dreaming-dragon"
MODELS = 3  # that a scene may name: the dragon, the lizard and the egg
Scale = Annotated[float, Field(ge=0.5, le=2)]


class Dragon(ModelSource):
    """The `[dragon]` table: its model, and the size of the hollow in its back."""

    back_width_mm: Annotated[float, Field(ge=40, le=300)] = 150
    back_depth_mm: Annotated[float, Field(ge=0.5, le=40)] = 8

    @model_validator(mode="after")
    def _only_ours_has_a_rim(self) -> Self:
        if self.model and self.back_depth_mm != Dragon.model_fields["back_depth_mm"].default:
            raise ValueError("back_depth_mm shapes the built-in dragon only; change your model instead")
        return self


class Lizards(ModelSource):
    """The `[lizards]` table: their model, number and size."""

    count: Annotated[int, Field(ge=1, le=60)] = 29
    scale: Scale = 1


class Eggs(ModelSource):
    """The `[eggs]` table: their model, number and size, and who lays them."""

    count: Annotated[int, Field(ge=0, le=15)] = 15
    scale: Scale = 1
    by_hand: bool = False  # the players set them on the pile with the pincher


class DragonScene(Scene):
    """A whole Dreaming Dragon scene file."""

    game: Literal["dreaming-dragon"]
    dragon: Dragon = Dragon()
    lizards: Lizards = Lizards()
    eggs: Eggs = Eggs()
    pincher: PincherSettings = PincherSettings()

    @model_validator(mode="after")
    def _materials_are_the_games(self) -> Self:
        check_materials(self, ("dragon", "lizard", "egg", "pincher", TABLE), DREAMING_DRAGON)
        return self


LIZARD, EGG, DRAGON, BACK = "lizard", "egg", "dragon", "back"
