"""Makes a user's model into a sound solid, in mm with Z up, closing any openings in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trimesh
from manifold3d import Manifold

from sim.engine.geometry import Array
from sim.scene.meshes.booleans import arrays_of, solid_of, without_cavities
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.triangles import FLAT, FlawError, ModelError, Triangles
from sim.scene.meshes.holes import check_lids, closed
from sim.scene.meshes.model_files import blaming, read_model
from sim.scene.meshes.scans import MAX_KEPT, simplified
from sim.scene.meshes.shells import find_shells
from sim.scene.schema import MM_PER_UNIT, ModelSource
from sim.stages import stage

_THINNEST_MM = 0.05
_TO_Z_UP = {"x": [1, 2, 0], "y": [0, 2, 1], "z": [0, 1, 2]}
_SAMPLES = 2**16
# The multiples of these numbers, less their whole parts, fill a cube evenly and form no planes.
_SAMPLE_STEPS = 1.2207440846057596 ** -np.arange(1.0, 4.0)


class UserModel(NamedTuple):
    """A user's model, in mm with Z up, about the origin of its file."""

    path: Path
    solid: Any  # a trimesh of the surface that bounds the material
    material: Manifold  # This is the same solid, for cutting and for asking what lies inside.
    outside: Manifold  # the solid with its sealed cavities filled
    surface: Triangles  # This surface is drawn. Its holes are closed, and every face looks outwards.
    folder: ModelFolder
    notes: tuple[str, ...]  # These tell the model's author what was mended.


class MassProperties(NamedTuple):
    """The figures of a solid of even density, in mm."""

    volume: float
    centre: Array
    inertia: Array  # the tensor about the centre, for a mass of 1


def load_model(source: ModelSource, sizes_mm: tuple[float, float]) -> UserModel:
    """Read a model, and mend its holes and flipped faces. `sizes_mm` bounds its longest side.

    Raises:
        SceneError: naming the file and what is wrong with it.
    """
    assert source.model, "only called for a piece that has a model"
    path = Path(source.model)
    drawn, folder = read_model(path)
    # glTF defines its units and up axis, and 3MF states its units. The others mostly mean these.
    is_gltf = path.suffix.lower() in (".gltf", ".glb")
    units, up = source.units or ("m" if is_gltf else "mm"), source.up or ("y" if is_gltf else "z")
    unit, unit_mm = folder.units if folder.units and not source.units else (units, MM_PER_UNIT[units])
    to_table = np.eye(3)[:, _TO_Z_UP[up]] * unit_mm * (1, -1 if up == "y" else 1, 1)
    with blaming(path):
        with np.errstate(over="ignore", invalid="ignore"):
            _check_size(float(np.ptp(drawn.corners, axis=(0, 1)).max() * unit_mm), unit, unit_mm, sizes_mm)
        changes = []
        if (count := len(drawn.corners)) > MAX_KEPT:
            with stage(f"Simplifying the {count:,} triangles of {path.name}"):
                drawn = simplified(drawn)
            changes.append(f"was simplified from {count:,} triangles to {len(drawn.corners):,}.")
        with stage(f"Making {path.name} solid"), _placed_in_the_file(to_table):
            solid, surface, mended = _mended(
                drawn._replace(corners=drawn.corners @ to_table), source.hulls != 1
            )
        mesh = trimesh.Trimesh(*arrays_of(solid), process=False)
        notes = tuple(f"The model {path.name} {note}" for note in (*changes, *mended))
        return UserModel(path, mesh, solid, without_cavities(solid), surface, folder, notes)


@contextmanager
def _placed_in_the_file(to_table: Array) -> Iterator[None]:
    """Give the place of a flaw that is found in the block in the file's own axes and units."""
    try:
        yield
    except FlawError as flaw:
        place = ", ".join(f"{each:.4g}" for each in flaw.place.round(2) @ np.linalg.inv(to_table) + 0.0)
        raise ModelError(
            f"{flaw.fault}. Look near ({place}) in the file's coordinates. {flaw.advice}"
        ) from None


def mass_properties(model: UserModel) -> MassProperties:
    """Return a model's volume, centre of mass and inertia, counting all the space inside it once.

    The integrals over its surface count a point as often as the surface winds round it. That is exact unless
    a shell passes through itself. The excess there is measured by sampling, and taken off.
    """
    mesh = model.solid
    origin, inertia = mesh.center_mass, mesh.moment_inertia
    spokes = mesh.vertices - mesh.vertices.mean(axis=0)
    axes = np.linalg.eigh(spokes.T @ spokes)[1]
    aligned = (mesh.vertices - origin) @ axes
    size, fractions = np.ptp(aligned, axis=0), (0.5 + np.arange(_SAMPLES)[:, None] * _SAMPLE_STEPS) % 1
    points = (aligned.min(axis=0) + fractions * size) @ axes.T
    windings = np.array(model.material.winding_number(points + origin))
    excess = (windings - (windings != 0)) * size.prod() / _SAMPLES
    volume = float(mesh.volume - excess.sum())
    shift = -(excess @ points) / volume
    moments = (points.T * excess) @ points + volume * np.outer(shift, shift)
    return MassProperties(volume, origin + shift, (inertia - moments.trace() * np.eye(3) + moments) / volume)


def _check_size(longest: float, units: str, unit_mm: float, sizes_mm: tuple[float, float]) -> None:
    low, high = sizes_mm
    if not low <= longest <= high:
        fitting = [f'"{name}"' for name, mm in MM_PER_UNIT.items() if low <= longest * mm / unit_mm <= high]
        advice = (
            f"Are its units wrong? Try units = {' or '.join(fitting)}."
            if fitting
            else "Check its units and scale."
        )
        raise ModelError(
            f"is too {'small' if longest < low else 'large'}: read in {units} it is "
            f"{longest:.4g} mm long, and this piece must be {low:g} to {high:g} mm. {advice}"
        )


def _mended(drawn: Triangles, may_be_hollow: bool) -> tuple[Manifold, Triangles, list[str]]:
    """Return the solid, its surface, and notes on what was mended."""
    centred = drawn.corners.reshape(-1, 3) - drawn.corners.mean(axis=(0, 1))
    if np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1][:, 0]) < _THINNEST_MM:
        raise ModelError(FLAT)
    as_read = find_shells(drawn.corners)
    shells, lids = closed(as_read)
    solid, inverted = solid_of(shells.points, shells.faces, shells.labels)
    surface = drawn.only(shells.sources).flipped(shells.flipped)._replace(corners=shells.points[shells.faces])
    caps = slice(len(as_read.faces), None)
    for values in (surface.colours, surface.uvs):  # A cap takes the colour of a face beside it.
        values[caps] = values[caps].mean(axis=1, keepdims=True)
    return solid, surface.flipped(inverted), check_lids(shells, lids, solid, may_be_hollow)
