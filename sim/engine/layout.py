"""Everything that a world is built from, as plain data: pieces, materials and solver settings."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from sim.engine import DEFAULT_ENGINE, Engine
from sim.engine.geometry import Array, Pose
from sim.engine.shapes import Shape
from sim.engine.visual_mesh import MAX_LAYOUT_PIXELS, VisualMesh
from sim.frozen import Frozen

TICKS_PER_SECOND = 60
MAX_SUBSTEPS = 256  # No tick has more.
MAX_PIECES = 2000
MAX_LAYOUT_BYTES = 30_000_000  # A recording's first message must be able to hold the layout as JSON.
WIDEST_GAP_MM = 80
TABLE = "table"
JAWS = ("jaw-1", "jaw-2")

Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
Mass = Annotated[float, Field(ge=0.001, le=1e6)]
Factor = Annotated[float, Field(ge=0, le=100)]

# The pose of each moving piece at rest. A world can be built from a layout and a snapshot alone.
Snapshot = dict[str, Pose]


def ticks(seconds: float) -> int:
    """Return the whole number of ticks nearest to a time in seconds."""
    return round(seconds * TICKS_PER_SECOND)


class Arrangement(StrEnum):
    """How the pieces lie on the table, which decides how a back end solves them."""

    # Anything may be stacked, and must stand true. Accuracy comes first.
    STACKS = "stacks"
    # One stack is played on, and must keep up with the clock. It is solved as stacks are, without statics.
    TOWER = "tower"
    # Loose pieces lie tangled, and a few of them are stirred at a time. Speed comes first.
    HEAP = "heap"
    # Most pieces lie apart, as on a game board. Each is solved as in stacks, but only once it is disturbed.
    SPREAD = "spread"


class Physics(Frozen):
    """The engine, gravity, and the solver's settings that trade accuracy for speed."""

    engine: Engine = DEFAULT_ENGINE
    gravity_mm_s2: Annotated[float, Field(ge=0, le=100_000)] = 9810
    # More substeps or iterations make contacts stiffer, at a proportional cost. None means as needed.
    steps_per_second: Annotated[int, Field(ge=60, le=3840, multiple_of=TICKS_PER_SECOND)] | None = None
    solver_iterations: Annotated[int, Field(ge=1, le=1000)] | None = None
    # Above 0, no piece goes farther than this in a substep, and `steps_per_second` is only a ceiling.
    stride_mm: Annotated[float, Field(ge=0, le=5)] = 0
    # Whether a world in which everything is still stops being stepped.
    sleeping: bool = True

    @property
    def substep_range(self) -> tuple[int, int]:
        """The fewest and the most substeps that these keys allow in a tick."""
        if self.steps_per_second is None:
            return 1, MAX_SUBSTEPS
        given = self.steps_per_second // TICKS_PER_SECOND
        return (1 if self.stride_mm else given), given


class Material(Frozen):
    """How a piece slides, bounces and rolls, and how dense it is."""

    friction: Annotated[float, Field(ge=0, le=10)] = 0.5
    restitution: Annotated[float, Field(ge=0, le=1)] = 0.2
    density_g_cm3: Annotated[float, Field(ge=0.01, le=25)] = 1.0
    # The rolling resistance coefficient: the resisting torque over the normal force. At 0 a ball never stops.
    rolling_friction_mm: Annotated[float, Field(ge=0, le=10)] = 0
    # The rate at which spin dies away, even in the air. No built-in scene has any.
    spin_damping_per_s: Annotated[float, Field(ge=0, le=30)] = 0


class PincherSettings(Frozen):
    """The limits on the pincher's speed and force."""

    speed_mm_s: Annotated[float, Field(ge=20, le=1200)] = 260
    acceleration_mm_s2: Annotated[float, Field(ge=100, le=40_000)] = 2600
    push_force_n: Annotated[float, Field(ge=0.2, le=5)] = 0.5
    grip_force_n: Annotated[float, Field(ge=0.001, le=5)] = 0.5


class PincherDesign(PincherSettings):
    """The pincher's limits, with the way in which it is held and how far it opens and reaches."""

    level: bool = False  # A level pincher comes from the side, and takes a block by its end.
    gap_mm: Annotated[float, Field(ge=5, le=WIDEST_GAP_MM)] = 22  # The tips open this wide.
    # The tips go this high. From much above the default, a dropped piece could pass through a thin one.
    reach_mm: Annotated[float, Field(ge=50, le=1000)] = 320
    # If given, the hand is a spring, which pushes this much harder for each mm by which it is held back.
    stiffness_n_mm: Annotated[float, Field(ge=0.01, le=5)] | None = None


class PincherBuild(PincherDesign):
    """The pincher's limits, with the shape and material of its jaws."""

    shape: str  # This is the shape of one jaw, which hangs from its hinge at the origin.
    material: str


class Dome(Frozen):
    """A rise that is greatest over the origin, and falls as a parabola to nothing at an ellipse."""

    rise_mm: Annotated[float, Field(ge=0, le=1000)]
    half_axes_mm: tuple[PositiveFloat, PositiveFloat]


class Stretch(Frozen):
    """Scales a model about its origin, scales again whatever stands above a level, then domes it."""

    across: Factor = 1
    up: Factor = 1
    level_mm: float = 0
    above_level: Factor = 1
    band_mm: PositiveFloat | None = None  # Only this band above the level is scaled. The rest is shifted.
    dome: Dome | None = None

    def apply(self, points: Array) -> Array:
        """Return a stretched copy of the points."""
        scaled: Array = points * np.array([self.across, self.across, self.up])
        scaled[:, 2] += np.clip(scaled[:, 2] - self.level_mm, 0, self.band_mm) * (self.above_level - 1)
        if self.dome:
            outward = ((scaled[:, :2] / self.dome.half_axes_mm) ** 2).sum(axis=1)
            scaled[:, 2] += self.dome.rise_mm * np.maximum(1 - outward, 0)
        return scaled


class Visual(Frozen):
    """How to draw a piece: as a built-in model, a mesh in `Layout.surfaces`, or else its collider."""

    model: Annotated[str, Field(pattern=r"^[a-z0-9-]+$")] | None = None
    surface: str | None = None
    colour: Colour = "#ffffff"
    # Whether its mesh keeps its own colours. If not, it is all of `colour`, with any markings darker.
    own_colours: bool = False
    stretch: Stretch = Stretch()

    def coloured(self, mesh: VisualMesh | None, otherwise: str) -> Self:
        """Return this visual in its mesh's own colours, or in another colour if there are none."""
        if mesh and mesh.colours:
            return self.replace(colour="#ffffff", own_colours=True)
        return self.replace(colour=otherwise)


class Piece(Frozen):
    """One rigid body, which names its shape and material. It moves unless `fixed_at` gives it a pose."""

    name: str
    kind: str
    shape: str
    material: str
    look: Visual | None = None  # A piece with no look is drawn as part of another.
    fixed_at: Pose | None = None
    mass_g: Mass | None = None  # With None, the mass follows from the volume and the density.
    spare: bool = False  # A spare is not in the scene, and is there for a player to add to a free table.


class Layout(Frozen):
    """The pieces of a scene, with the shapes, materials and settings needed to simulate and draw them."""

    physics: Physics
    arrangement: Arrangement = Arrangement.STACKS
    materials: dict[str, Material]
    shapes: dict[str, Shape]
    pieces: Annotated[tuple[Piece, ...], Field(max_length=MAX_PIECES + 1)]
    pincher: PincherBuild | None = None
    surfaces: dict[str, VisualMesh] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        users: list[Piece | PincherBuild] = [*self.pieces, *filter(None, [self.pincher])]
        for user in users:
            if user.shape not in self.shapes or user.material not in self.materials:
                raise ValueError(f"the shape {user.shape!r} or the material {user.material!r} is missing")
        if not all(self.shapes[piece.shape].volume_mm3 for piece in self.moving):
            raise ValueError("a moving piece has no volume")
        if any(piece.look and piece.look.surface not in (None, *self.surfaces) for piece in self.pieces):
            raise ValueError("a piece's model is missing")
        if sum(surface.pixels() for surface in self.surfaces.values()) > MAX_LAYOUT_PIXELS:
            raise ValueError("the models' images are too large")
        if len(self.by_name) != len(self.pieces) or TABLE not in self.by_name:
            raise ValueError("a layout needs a table, and a different name for each piece")
        return self

    @cached_property
    def by_name(self) -> dict[str, Piece]:
        """Every piece, keyed by its name."""
        return {piece.name: piece for piece in self.pieces}

    @cached_property
    def moving(self) -> tuple[Piece, ...]:
        """The pieces that are not fixed, in the order of their rows."""
        return tuple(piece for piece in self.pieces if piece.fixed_at is None)

    @cached_property
    def fixed_names(self) -> frozenset[str]:
        """The pieces that never move, the table among them."""
        return frozenset(piece.name for piece in self.pieces if piece.fixed_at is not None)

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each moving piece, then of each jaw, in an array of poses."""
        names = [piece.name for piece in self.moving] + list(JAWS if self.pincher else ())
        return {name: row for row, name in enumerate(names)}

    @cached_property
    def reaches_mm(self) -> tuple[float, ...]:
        """How far each moving piece extends from its origin, in the order of their rows."""
        return tuple(self.shapes[piece.shape].reach() for piece in self.moving)

    @property
    def has_level_pincher(self) -> bool:
        """Whether there is a pincher, and it works from the side."""
        return self.pincher is not None and self.pincher.level

    def names(self, kind: str) -> tuple[str, ...]:
        """Return the names of the pieces of one kind, in the layout's order."""
        return tuple(piece.name for piece in self.pieces if piece.kind == kind)

    def shape_of(self, name: str) -> Shape:
        """Return the shape of the named piece."""
        return self.shapes[self.by_name[name].shape]

    def material_of(self, name: str) -> Material:
        """Return the material of the named piece or jaw."""
        return self.materials[
            (self.pincher if self.pincher and name in JAWS else self.by_name[name]).material
        ]

    def mass_g(self, piece: Piece) -> float:
        """Return the mass that a piece was given, or else that of its volume of its material."""
        if piece.mass_g is not None:
            return piece.mass_g
        return self.shapes[piece.shape].volume_mm3 / 1000 * self.materials[piece.material].density_g_cm3


def inventory(pieces: Iterable[Piece]) -> set[tuple[str, str, bool]]:
    """Return each piece's name, kind and whether it is fixed, leaving out the table and the spares."""
    own = (piece for piece in pieces if piece.name != TABLE and not piece.spare)
    return {(piece.name, piece.kind, piece.fixed_at is not None) for piece in own}
