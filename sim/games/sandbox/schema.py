"""The keys of a sandbox scene. docs/scenes.md describes them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.engine.geometry import ORIGIN, Vector
from sim.engine.layout import MAX_PIECES, TABLE, Colour, Mass
from sim.scene.schema import ModelSource, Name, Scene

MAX_MODELS = 50
Size = Annotated[float, Field(ge=0.1, le=5000)]
Place = Annotated[float, Field(ge=-100_000, le=100_000)]
Speed = Annotated[float, Field(ge=-10_000, le=10_000)]
Spin = Annotated[float, Field(ge=-7200, le=7200)]


class SandboxPiece(ModelSource):
    """A box, sphere, cylinder or model, with its material and the place where it starts."""

    name: Name
    box_mm: tuple[Size, Size, Size] | None = None
    sphere_mm: Size | None = None
    cylinder_mm: tuple[Size, Size] | None = None
    material: Name
    position_mm: tuple[Place, Place, Place]
    rotation_deg: Vector = ORIGIN
    fixed: bool = False
    colour: Colour | None = None
    mass_g: Mass | None = None  # A mass that is given replaces the one from the material's density.
    velocity_mm_s: tuple[Speed, Speed, Speed] = ORIGIN
    spin_deg_s: tuple[Spin, Spin, Spin] = ORIGIN  # The spin is about the fixed X, Y and Z axes.

    @property
    def form(self) -> tuple[object, ...]:
        """All that decides the piece's shape. Pieces of the same form share one."""
        primitives = (self.box_mm, self.sphere_mm, self.cylinder_mm)
        return (*primitives, self.model, self.units, self.up, self.hulls, self.fixed)

    @property
    def starts_moving(self) -> bool:
        """Whether the piece is given a starting velocity or spin."""
        return any((*self.velocity_mm_s, *self.spin_deg_s))

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if [self.box_mm, self.sphere_mm, self.cylinder_mm, self.model].count(None) != 3:
            raise ValueError("give exactly one of box_mm, sphere_mm, cylinder_mm and model")
        return self

    @model_validator(mode="after")
    def _stays_if_fixed(self) -> Self:
        if self.fixed and self.starts_moving:
            raise ValueError("a fixed piece cannot move; remove fixed, or velocity_mm_s and spin_deg_s")
        return self


class SandboxScene(Scene):
    """A scene that lists its own pieces, and has no rules."""

    game: Literal["sandbox"]
    # In the lab, the most by which each seed misplaces a piece. Play starts from the places as written.
    placement_error_mm: Annotated[float, Field(ge=0, le=20)] = 0.2
    pieces: Annotated[tuple[SandboxPiece, ...], Field(max_length=MAX_PIECES)] = ()

    @property
    def resting_pieces(self) -> set[str]:
        """The pieces that are neither fixed nor thrown."""
        return {piece.name for piece in self.pieces if not (piece.fixed or piece.starts_moving)}

    def names_in_use(self) -> dict[str, set[str]]:
        """Return the materials of the table and the pieces."""
        return {"materials": {TABLE, *(piece.material for piece in self.pieces)}}

    @model_validator(mode="after")
    def _pieces_are_known(self) -> Self:
        if len({piece.form for piece in self.pieces if piece.model}) > MAX_MODELS:
            raise ValueError(f"the pieces have over {MAX_MODELS} different models; use fewer")
        taken = {TABLE}
        for piece in self.pieces:
            if piece.name in taken:
                raise ValueError(f"the name {piece.name!r} is taken; give each piece its own")
            taken.add(piece.name)
            if piece.material not in {*self.materials, TABLE}:
                raise ValueError(
                    f"the piece {piece.name!r} is made of {piece.material!r}, which is not defined; "
                    f"add a [materials.{piece.material}] section"
                )
        return self
