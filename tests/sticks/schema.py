"""The keys of a Sticks scene."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.scene.schema import Scene, check_materials


class SticksScene(Scene):
    """A heap of so many sticks."""

    game: Literal["sticks"]
    sticks: Annotated[int, Field(ge=1, le=20)] = 5

    @model_validator(mode="after")
    def _has_its_materials(self) -> Self:
        check_materials(self, ("stick", "pincher", "table"), "sticks.toml")
        return self
