"""The keys of a Dreaming Dragon scene. docs/scenes.md describes them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.engine.layout import TABLE, PincherSettings
from sim.games.dexterity.schema import PINCHER, Dealing
from sim.scene.schema import ModelSource, Scene, check_materials

DREAMING_DRAGON = "dreaming-dragon"
LIZARD, EGG, DRAGON, BACK = "lizard", "egg", "dragon", "back"
MODELS = 3  # A scene may name three models: the dragon, the lizard and the egg.
Scale = Annotated[float, Field(ge=0.5, le=2)]


# A crowned back has these sizes unless the scene gives others. They make the standard game.
_CROWNED = {"back_width_mm": 195, "back_depth_mm": 3.6, "crown_mm": 11}


class Dragon(ModelSource):
    """The `[dragon]` table: its model, and the shape and size of its back."""

    back: Literal["flat", "crowned"] = "flat"  # This applies only to the built-in dragon.
    back_width_mm: Annotated[float, Field(ge=40, le=300)] = 150
    back_depth_mm: Annotated[float, Field(ge=0.5, le=40)] = 8
    crown_mm: Annotated[float, Field(ge=0, le=30)] = 0

    @model_validator(mode="before")
    @classmethod
    def _crowned_has_its_own_sizes(cls, keys: object) -> object:
        # If the built-in scene held these sizes, a scene that extends it with a model would inherit them.
        if isinstance(keys, dict) and keys.get("back") == "crowned" and not keys.get("model"):
            return _CROWNED | keys
        return keys

    @model_validator(mode="after")
    def _only_ours_is_reshaped(self) -> Self:
        for key in ("back_depth_mm", "crown_mm") if self.model else ():
            if getattr(self, key) != Dragon.model_fields[key].default:
                raise ValueError(f"{key} shapes the built-in dragon only; change your model instead")
        if self.crown_mm and self.back == "flat":
            raise ValueError('a flat back has no crown_mm; set it to 0, or set back = "crowned"')
        return self


class Lizards(ModelSource):
    """The `[lizards]` table: their model, number and size."""

    count: Annotated[int, Field(ge=1, le=60)] = 29
    scale: Scale = 1


class Eggs(ModelSource):
    """The `[eggs]` table: their model, number and size, and who lays them."""

    count: Annotated[int, Field(ge=0, le=15)] = 15
    scale: Scale = 1
    by_hand: bool = False  # If this is true, the players set the eggs on the pile with the pincher.


class DragonScene(Scene):
    """A whole Dreaming Dragon scene file."""

    game: Literal["dreaming-dragon"]
    dragon: Dragon = Dragon()
    lizards: Lizards = Lizards()
    eggs: Eggs = Eggs()
    heap: Dealing = Dealing()
    pincher: PincherSettings = PincherSettings()

    @model_validator(mode="after")
    def _materials_are_the_games(self) -> Self:
        check_materials(self, (DRAGON, LIZARD, EGG, PINCHER, TABLE), DREAMING_DRAGON)
        return self
