"""The keys that all scene files share, with their defaults and limits. docs/scenes.md describes them."""

from collections.abc import Collection, Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from sim import registry
from sim.engine import DEFAULT_ENGINE, Engine
from sim.engine.backend import backend_type
from sim.engine.layout import Material, Physics
from sim.errors import InputError
from sim.frozen import Frozen
from sim.spelling import advice

FORMAT = 1
MAX_HULLS = 256
MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}

Name = Annotated[str, Field(min_length=1, max_length=80)]
TableSide = Annotated[float, Field(ge=100, le=20_000)]


class TableSettings(Frozen):
    """The `[table]` section: the table top's width and depth."""

    size_mm: tuple[TableSide, TableSide] = (1200, 900)


class ModelSource(Frozen):
    """The keys by which a piece names the user's own model file, and says how to read it."""

    model: Annotated[str, Field(min_length=1, max_length=4096)] | None = None
    units: Literal["mm", "cm", "m", "in"] | None = None
    up: Literal["x", "y", "z"] | None = None
    # The model is split into at most this many hulls.
    hulls: Annotated[int, Field(ge=1, le=MAX_HULLS)] | None = None

    @model_validator(mode="after")
    def _describes_a_model(self) -> Self:
        if not self.model and (self.units or self.up):
            raise ValueError('units and up describe a model file; add model = "my.stl", or remove them')
        if not self.model and self.hulls:
            raise ValueError('hulls describes a model file; add model = "my.stl", or remove it')
        return self


class Scene(Frozen):
    """The keys that every scene has. Each game's scene adds its own, and narrows `game` to its name."""

    format: Literal[1]
    name: Name
    physics: Physics = Physics()
    table: TableSettings = TableSettings()
    materials: dict[Name, Material] = Field(default_factory=dict)
    game: str

    @property
    def resting_pieces(self) -> Collection[str]:
        """The loose pieces whose places the scene's author has written, with no starting motion."""
        return ()

    @property
    def blurb(self) -> str:
        """The scene's own words on what its game is about, if it has any."""
        return ""

    def on_engine(self, engine: Engine | None = None) -> Self:
        """Return the scene with `physics.engine` overridden, or with None, on its own engine.

        Raises:
            InputError: if this computer cannot run that engine.
        """
        engine = engine or self.physics.engine
        if engine != DEFAULT_ENGINE:  # The default is always installed, and loading it would slow a window.
            try:
                backend_type(engine)
            except InputError as error:
                raise InputError(f"{error} Use the default engine, {DEFAULT_ENGINE}.") from error
        if engine == self.physics.engine:
            return self
        return self.replace(physics=self.physics.replace(engine=engine))

    def names_in_use(self) -> Mapping[str, Collection[str]]:
        """Return the names that are used, for each section that may also define unused ones."""
        return {}

    def why_unused(self, key: str) -> str | None:
        """Return a message with the likely name if a dotted key is part of something unused, or else None."""
        section, _, rest = key.partition(".")
        used = self.names_in_use().get(section)
        if used is None or not rest or any(f"{rest}.".startswith(f"{name}.") for name in used):
            return None
        name = rest.partition(".")[0]
        return f"nothing in the scene uses {section}.{name}. {advice(name, sorted(used), 'It uses')}"


def check_materials(scene: Scene, needed: tuple[str, ...], built_in: str) -> None:
    """Raise ValueError unless a scene has exactly the needed materials, which scene `built_in` has."""
    if odd := sorted(set(needed) ^ set(scene.materials)):
        fault = "is missing" if odd[0] in needed else "is not used"
        raise ValueError(
            f"materials.{odd[0]} {fault}; this game's materials are {', '.join(needed)}, "
            f'and extends = "{built_in}" brings them all'
        )


def _as_its_games_scene(value: object) -> object:
    if isinstance(value, Scene):
        return value
    game = value.get("game") if isinstance(value, dict) else None
    if not isinstance(game, str) or game not in registry.GAMES:
        raise ValueError("the scene is of no known game")
    return registry.definition(game).scene_type.model_validate(value)


# The type of a field that holds a scene of any registered game.
AnyScene = Annotated[SerializeAsAny[Scene], BeforeValidator(_as_its_games_scene)]
