"""The keys of a piece that a scene describes itself: what it is, and where it starts.

docs/scenes.md describes them, and `sim.scene.pieces` makes the pieces.
"""

from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Self

from pydantic import Field, model_validator

from sim.engine.geometry import ORIGIN, Vector
from sim.engine.layout import TABLE, Colour, Mass
from sim.scene.schema import ModelSource, Name
from sim.spelling import advice, shortened, slug

MAX_MODELS = 50
_LEAST_MM, _MOST_MM = 0.1, 5000

Size = Annotated[float, Field(ge=_LEAST_MM, le=_MOST_MM)]
Place = Annotated[float, Field(ge=-100_000, le=100_000)]
Speed = Annotated[float, Field(ge=-10_000, le=10_000)]
Spin = Annotated[float, Field(ge=-7200, le=7200)]


class PieceDesign(ModelSource):
    """A box, sphere, cylinder or model, with its size, material, mass and colour."""

    box_mm: tuple[Size, Size, Size] | None = None
    sphere_mm: Size | None = None
    cylinder_mm: tuple[Size, Size] | None = None
    scale: Annotated[float, Field(ge=0.01, le=100)] = 1
    material: Name
    colour: Colour | None = None
    mass_g: Mass | None = None  # A mass that is given replaces the one from the material's density.

    @property
    def form(self) -> tuple[object, ...]:
        """All that decides the piece's shape. Pieces of the same form share one."""
        primitives = (self.box_mm, self.sphere_mm, self.cylinder_mm)
        return (*primitives, self.scale, self.model, self.units, self.up, self.hulls, self.is_fixed)

    @property
    def is_fixed(self) -> bool:
        """Whether the piece never moves, which only a placed one can ask for."""
        return False

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        self.check_shape()
        return self

    def check_shape(self) -> None:
        """Raise ValueError unless the design has exactly one shape, of a size within the limits."""
        if [self.box_mm, self.sphere_mm, self.cylinder_mm, self.model].count(None) != 3:
            raise ValueError("give exactly one of box_mm, sphere_mm, cylinder_mm and model")
        for size in self.box_mm or self.cylinder_mm or filter(None, [self.sphere_mm]):
            if not _LEAST_MM <= size * self.scale <= _MOST_MM:
                raise ValueError(
                    f"scale makes a size of {size * self.scale:g} mm, "
                    f"but each must be from {_LEAST_MM} to {_MOST_MM} mm"
                )


class PlacedPiece(PieceDesign):
    """A piece with a name of its own, and the place and motion with which it starts."""

    name: Name
    # This names the piece on to which it is lowered. An override removes it with an empty name.
    on: Annotated[str, Field(max_length=80)] | None = None
    position_mm: Annotated[tuple[Place, ...], Field(min_length=2, max_length=3)]
    rotation_deg: Vector = ORIGIN
    fixed: bool = False
    velocity_mm_s: tuple[Speed, Speed, Speed] = ORIGIN
    spin_deg_s: tuple[Spin, Spin, Spin] = ORIGIN  # The spin is about the fixed X, Y and Z axes.

    @property
    def is_fixed(self) -> bool:
        """Whether the piece never moves."""
        return self.fixed

    @property
    def starts_moving(self) -> bool:
        """Whether the piece is given a starting velocity or spin."""
        return any((*self.velocity_mm_s, *self.spin_deg_s))

    @model_validator(mode="after")
    def _has_one_height(self) -> Self:
        if self.on and len(self.position_mm) == 3:
            raise ValueError("on decides the height, so give position_mm only X and Y, or remove on")
        if not self.on and len(self.position_mm) == 2:
            raise ValueError('position_mm has no height; add a third number, or on = "table" or a piece')
        return self

    @model_validator(mode="after")
    def _stays_if_fixed(self) -> Self:
        if self.fixed and self.starts_moving:
            raise ValueError("a fixed piece cannot move; remove fixed, or velocity_mm_s and spin_deg_s")
        return self


def check_pieces(
    placed: Sequence[PlacedPiece], materials: Collection[str], kinds: Mapping[str, PieceDesign] | None = None
) -> None:
    """Raise ValueError if a scene's placed pieces, and any kinds of piece, do not go together."""
    taken = {TABLE}
    for piece in placed:
        if piece.name in taken:
            raise ValueError(f"the name {piece.name!r} is taken; give each piece its own")
        taken.add(piece.name)
    designs = [*((piece.name, piece) for piece in placed), *(kinds or {}).items()]
    if len({design.form for _, design in designs if design.model}) > MAX_MODELS:
        raise ValueError(f"the pieces have over {MAX_MODELS} different models; use fewer")
    for name, design in designs:
        if design.material != TABLE and design.material not in materials:
            raise ValueError(
                f"the piece {name!r} is made of {design.material!r}, which is not defined; "
                f"add a [materials.{design.material}] section"
            )
    supports_of(placed)


def supports_of(placed: Sequence[PlacedPiece]) -> dict[str, str]:
    """Return the support of each piece that has `on`, in an order that has supports before their loads.

    Raises:
        ValueError: if a support does not exist, or pieces are on each other in a loop.
    """
    if not any(piece.on for piece in placed):
        return {}
    names = [TABLE, *(piece.name for piece in placed)]
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(slug(name), []).append(name)
    supports = {}
    for piece in placed:
        if piece.on:
            alike = spellings.get(slug(piece.on), [])
            if piece.on not in alike and len(alike) != 1:
                fix = advice(piece.on, [name for name in names if name != piece.name])
                raise ValueError(f"{piece.name} is on {piece.on!r}, but no piece has that name. {fix}")
            supports[piece.name] = piece.on if piece.on in alike else alike[0]
    try:
        order = TopologicalSorter({name: [support] for name, support in supports.items()}).static_order()
        return {name: supports[name] for name in order if name in supports}
    except CycleError as error:
        first, *others = reversed(error.args[1])
        loop = shortened(", which is on ".join(others), 200)
        raise ValueError(f"{first} is on {loop}; put one piece of this loop on something else") from None
