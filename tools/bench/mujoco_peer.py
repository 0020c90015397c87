"""A layout in MuJoCo, and the settings that it is tried at."""

from typing import Any, NamedTuple

import mujoco
import numpy as np

from sim.engine.geometry import Array, Pose
from sim.engine.layout import Layout, Piece, Snapshot
from sim.engine.shapes import Box, Cylinder, Hull, Part


class Settings(NamedTuple):
    """One choice of MuJoCo's step and solver options."""

    steps_per_second: int = 500
    solver: str = "newton"
    impratio: float = 1  # above 1, friction is stiffer than the contact, and its cone is elliptic
    noslip: int = 0  # passes of the solver that removes slip
    impedance: float = 0.95
    iterations: int = 100
    tolerance: float = 1e-8

    def __str__(self) -> str:
        usual = self._field_defaults
        changes = [f"{name}={value}" for name, value in self._asdict().items() if value != usual[name]]
        return " ".join(changes) or "defaults"


SETTINGS = (
    Settings(),
    Settings(impratio=10),
    Settings(steps_per_second=250),
    Settings(steps_per_second=250, noslip=3),
    Settings(steps_per_second=250, impratio=10, impedance=0.99, tolerance=1e-3),
    Settings(steps_per_second=120, impratio=100, tolerance=1e-5),
    Settings(steps_per_second=120, impratio=10, impedance=0.99, tolerance=1e-3),
    Settings(steps_per_second=120, impratio=10, impedance=0.99, tolerance=1e-3, solver="cg"),
    Settings(steps_per_second=120, impratio=10, impedance=0.99, iterations=30, solver="pgs"),
    Settings(steps_per_second=90, impratio=10, impedance=0.99, tolerance=1e-3),
    Settings(steps_per_second=90, impratio=100, impedance=0.99, tolerance=1e-3),
    Settings(steps_per_second=60, impratio=10, impedance=0.99, tolerance=1e-3),
    Settings(steps_per_second=60, impratio=100, impedance=0.99, tolerance=1e-3),
)


class MuJoCo:
    """Pieces loaded into MuJoCo.

    Two pieces meet with the greater of their frictions, which is more than they have in our engine.

    Eggs have no rolling friction, which would double the size of their contacts.
    """

    def __init__(self, layout: Layout, pile: Snapshot, settings: Settings) -> None:
        self._layout = layout
        self._settings = settings
        self._spec = mujoco.MjSpec()
        self._configure()
        for piece in layout.pieces:
            self._add(piece, piece.fixed_at or pile[piece.name])
        self._model = self._spec.compile()
        self._data = mujoco.MjData(self._model)

    def run(self, seconds: float) -> None:
        """Step MuJoCo for so many simulated seconds."""
        mujoco.mj_step(self._model, self._data, round(seconds * self._settings.steps_per_second))

    def places_mm(self) -> Array:
        """Return each moving piece's position, or all NaN if the simulation has blown up."""
        # MuJoCo answers a blow-up by starting again, which would pass for standing still.
        if self._data.warning.number.any():
            return np.full((len(self._layout.moving), 3), np.nan)
        places: Array = 1000 * self._data.qpos.reshape(-1, 7)[:, :3]
        return places

    def overlap_mm(self) -> float:
        """Return the depth of the deepest contact."""
        return -1000 * float(self._data.contact.dist.min(initial=0))

    def close(self) -> None:
        """Free MuJoCo's model and data."""
        del self._data, self._model

    def _configure(self) -> None:
        option, settings = self._spec.option, self._settings
        self._spec.memory = 64 << 20
        option.gravity = (0, 0, -self._layout.physics.gravity_mm_s2 / 1000)
        option.timestep = 1 / settings.steps_per_second
        option.solver = getattr(mujoco.mjtSolver, f"mjSOL_{settings.solver.upper()}")
        option.impratio = settings.impratio
        if settings.impratio > 1:
            option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        option.noslip_iterations = settings.noslip
        option.iterations = settings.iterations
        option.tolerance = settings.tolerance

    def _add(self, piece: Piece, at: Pose) -> None:
        shape, material = self._layout.shapes[piece.shape], self._layout.materials[piece.material]
        body = self._spec.worldbody.add_body(pos=np.divide(at[:3], 1000), quat=np.roll(at[3:], 1))
        if not piece.fixed_at:
            body.add_freejoint()
            body.explicitinertial = True
            body.ipos = (0, 0, 0)
            body.mass = self._layout.mass_g(piece) / 1000
            body.inertia = body.mass * np.divide(shape.inertia_mm2, 1e6)
        impedance = self._settings.impedance
        for part in shape.parts:
            body.add_geom(
                friction=(material.friction, 0, 0),
                solref=(2 / self._settings.steps_per_second, 1),  # the stiffest that the step allows
                solimp=(2 * impedance - 1, impedance, 0.001, 0.5, 2),
                **self._geometry(part),
            )

    def _geometry(self, part: Part) -> dict[str, Any]:
        kinds = mujoco.mjtGeom
        if isinstance(part, Hull):
            name = f"hull {len(self._spec.meshes)}"
            self._spec.add_mesh(name=name, uservert=part.corners().ravel() / 1000)
            return {"type": kinds.mjGEOM_MESH, "meshname": name}
        if isinstance(part, Box):
            return {"type": kinds.mjGEOM_BOX, "size": np.divide(part.size, 2000)}
        if isinstance(part, Cylinder):
            return {"type": kinds.mjGEOM_CYLINDER, "size": (part.radius / 1000, part.height / 2000, 0)}
        if part.a == part.b:
            return {"type": kinds.mjGEOM_SPHERE, "size": (part.radius / 1000, 0, 0)}
        ends = np.divide((*part.a, *part.b), 1000)
        return {"type": kinds.mjGEOM_CAPSULE, "fromto": ends, "size": (part.radius / 1000, 0, 0)}
