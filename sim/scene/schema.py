"""The keys of a scene file, with their defaults and limits. docs/scenes.md describes them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.engine.geometry import ORIGIN, Vector
from sim.engine.layout import MAX_PIECES, TABLE, Colour, Material, Physics, PincherSettings
from sim.frozen import Frozen
from sim.scene.conan import Sections

FORMAT = 1
SANDBOX = "sandbox"
DREAMING_DRAGON = "dreaming-dragon"
CONAN = "conan"
CONAN_DRAGON = "conan-dragon"
MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
MAX_MODELS = 50
_CONAN_TABLE_MM = 1500

Name = Annotated[str, Field(min_length=1, max_length=80)]
Size = Annotated[float, Field(ge=0.5, le=5000)]
Place = Annotated[float, Field(ge=-100_000, le=100_000)]
Scale = Annotated[float, Field(ge=0.5, le=2)]
TableSide = Annotated[float, Field(ge=100, le=20_000)]


class Table(Frozen):
    size_mm: tuple[TableSide, TableSide] = (1200, 900)


class Modelled(Frozen):
    """A piece that may be the user's own model."""

    model: Annotated[str, Field(min_length=1, max_length=4096)] | None = None
    units: Literal["mm", "cm", "m", "in"] | None = None
    up: Literal["x", "y", "z"] | None = None

    @model_validator(mode="after")
    def _describes_a_model(self) -> Self:
        if not self.model and (self.units or self.up):
            raise ValueError('units and up describe a model file; add model = "my.stl", or remove them')
        return self


class SandboxPiece(Modelled):
    name: Name
    box_mm: tuple[Size, Size, Size] | None = None
    sphere_mm: Size | None = None
    cylinder_mm: tuple[Size, Size] | None = None
    material: Name
    position_mm: tuple[Place, Place, Place]
    rotation_deg: Vector = ORIGIN
    fixed: bool = False
    colour: Colour | None = None

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if [self.box_mm, self.sphere_mm, self.cylinder_mm, self.model].count(None) != 3:
            raise ValueError("give exactly one of box_mm, sphere_mm, cylinder_mm and model")
        return self


class Dragon(Modelled):
    back_width_mm: Annotated[float, Field(ge=40, le=300)] = 150
    back_depth_mm: Annotated[float, Field(ge=0.5, le=40)] = 8

    @model_validator(mode="after")
    def _only_ours_has_a_rim(self) -> Self:
        if self.model and self.back_depth_mm != Dragon.model_fields["back_depth_mm"].default:
            raise ValueError("back_depth_mm shapes the built-in dragon only; change your model instead")
        return self


class Lizards(Modelled):
    count: Annotated[int, Field(ge=1, le=60)] = 29
    scale: Scale = 1


class Eggs(Modelled):
    count: Annotated[int, Field(ge=0, le=15)] = 15
    scale: Scale = 1
    by_hand: bool = False  # the players set them on the pile with the pincher


class _Common(Frozen):
    format: Literal[1]
    name: Name
    physics: Physics = Physics()
    table: Table = Table()
    materials: dict[Name, Material] = Field(default_factory=dict)


class SandboxScene(_Common):
    game: Literal["sandbox"]
    pieces: Annotated[tuple[SandboxPiece, ...], Field(max_length=MAX_PIECES)] = ()

    @model_validator(mode="after")
    def _pieces_are_known(self) -> Self:
        if len({(p.model, p.units, p.up, p.fixed) for p in self.pieces if p.model}) > MAX_MODELS:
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


class DragonScene(_Common):
    game: Literal["dreaming-dragon"]
    dragon: Dragon = Dragon()
    lizards: Lizards = Lizards()
    eggs: Eggs = Eggs()
    pincher: PincherSettings = PincherSettings()

    @model_validator(mode="after")
    def _materials_are_the_games(self) -> Self:
        _check_materials(self, ("dragon", "lizard", "egg", "pincher", TABLE), DREAMING_DRAGON)
        return self


class ConanScene(Sections, _Common):
    game: Literal["conan"]
    referee: bool = True  # false is free mode: no rule is enforced

    @model_validator(mode="after")
    def _fits_the_table(self) -> Self:
        _check_materials(self, ("miniature", "die", "gem", "card", "tray", TABLE), CONAN_DRAGON)
        if "overlord" in self.heroes:
            raise ValueError("heroes.overlord has the other side's name; rename it")
        if min(self.table.size_mm) < _CONAN_TABLE_MM:
            raise ValueError(f"table.size_mm is too small for this game; give each side {_CONAN_TABLE_MM}")
        return self


def _check_materials(scene: _Common, needed: tuple[str, ...], built_in: str) -> None:
    if odd := sorted(set(needed) ^ set(scene.materials)):
        fault = "is missing" if odd[0] in needed else "is not used"
        raise ValueError(
            f"materials.{odd[0]} {fault}; this game's materials are {', '.join(needed)}, "
            f'and extends = "{built_in}" brings them all'
        )


Scene = SandboxScene | DragonScene | ConanScene
SCHEMAS: dict[str, type[Scene]] = {SANDBOX: SandboxScene, DREAMING_DRAGON: DragonScene, CONAN: ConanScene}
