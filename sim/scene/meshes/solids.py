"""Makes a user's model into a sound solid, in mm with Z up, closing any openings in it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trimesh
from manifold3d import Manifold
from numpy.typing import NDArray

from sim.engine.geometry import Array
from sim.scene.meshes.booleans import arrays_of, solid_of, volumes_and_areas, without_cavities
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.triangles import (
    Indices,
    ModelError,
    Triangles,
    area_vector,
    fill_outlines,
    flattened,
)
from sim.scene.meshes.model_files import blaming, read_model
from sim.scene.meshes.shells import Shells, components, find_shells
from sim.scene.schema import MM_PER_UNIT, ModelSource

_THINNEST_MM = 0.05
_TO_Z_UP = {"x": [1, 2, 0], "y": [0, 2, 1], "z": [0, 1, 2]}
_SAMPLES = 2**16
# The multiples of these numbers, less their whole parts, fill a cube evenly and form no planes.
_SAMPLE_STEPS = 1.2207440846057596 ** -np.arange(1.0, 4.0)

MAX_HOLES = 5000

_SMALL_HOLE = 0.3  # A hole is small if its width is within this fraction of the model's diagonal.
_FLAT = 0.01  # A flat rim may stray from its plane by this fraction of its width.
_MOUTH = 0.25  # A cap with this fraction of its shell's mean cross-section could be the mouth of a cup.
_MAIN_SHELL = 0.1  # A shell with less than this fraction of the model's volume is a detail.
_GAP_MM = 0.05  # A cap this near to another shell or to the table is hidden by it.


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
    # glTF defines its units and up axis; the other formats say nothing, and mostly mean these.
    is_gltf = path.suffix.lower() in (".gltf", ".glb")
    units, up = source.units or ("m" if is_gltf else "mm"), source.up or ("y" if is_gltf else "z")
    with blaming(path):
        with np.errstate(over="ignore", invalid="ignore"):
            corners = drawn.corners[..., _TO_Z_UP[up]] * MM_PER_UNIT[units] * (1, -1 if up == "y" else 1, 1)
            _check_size(float(np.ptp(corners, axis=(0, 1)).max()), units, sizes_mm)
        solid, surface, mended = _mended(drawn._replace(corners=corners), may_be_hollow=source.hulls != 1)
        mesh = trimesh.Trimesh(*arrays_of(solid), process=False)
        notes = tuple(f"The model {path.name} {note}" for note in mended)
        return UserModel(path, mesh, solid, without_cavities(solid), surface, folder, notes)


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


def _check_size(longest: float, units: str, sizes_mm: tuple[float, float]) -> None:
    low, high = sizes_mm
    if not low <= longest <= high:
        fitting = [
            f'"{name}"'
            for name, mm in MM_PER_UNIT.items()
            if low <= longest * mm / MM_PER_UNIT[units] <= high
        ]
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
        raise ModelError("is flat, so it has no volume. Give it a thickness.")
    as_read = find_shells(drawn.corners)
    shells, lids = closed(as_read)
    solid, inverted = solid_of(shells.points, shells.faces, shells.labels)
    surface = drawn.only(shells.sources).flipped(shells.flipped)._replace(corners=shells.points[shells.faces])
    caps = slice(len(as_read.faces), None)
    for values in (surface.colours, surface.uvs):  # A cap takes the colour of a face beside it.
        values[caps] = values[caps].mean(axis=1, keepdims=True)
    return solid, surface.flipped(inverted), check_lids(shells, lids, solid, may_be_hollow)


class _Rim(NamedTuple):
    corners: list[int]  # These index the shells' points, in the direction in which the cap runs.
    face: int  # This is one of the faces along the rim.


def closed(shells: Shells) -> tuple[Shells, list[Indices]]:
    """Return the shells with caps after their faces, and the faces of each cap that is a lid.

    A lid spans a whole opening, unlike the ring between two walls. A cap's source is a triangle beside it.

    Raises:
        ModelError: if a hole is neither flat nor small.
    """
    rims = list(_rims(shells))
    if not rims:
        return shells, []
    if len(rims) > MAX_HOLES:
        raise ModelError(f"has over {MAX_HOLES:,} holes, too many to mend. Close them.")
    outlines = [shells.points[rim.corners] for rim in rims]
    diagonal = float(np.linalg.norm(np.ptp(shells.points, axis=0)))
    caps, lids, joined, beside = [], [], [], list[int]()
    for outer, *holes in _nested(outlines):
        across = np.ptp(outlines[outer], axis=0).max()
        if across > _SMALL_HOLE * diagonal and len(outlines[outer]) > 4 and not _is_flat(outlines[outer]):
            raise ModelError(
                f"has a hole {across:.0f} mm across that is not flat, too large to mend. Close it."
            )
        corners = np.concatenate([rims[each].corners for each in (outer, *holes)])
        caps.append(corners[fill_outlines([outlines[each] for each in (outer, *holes)])])
        if not holes:
            lids.append(len(shells.faces) + len(beside) + np.arange(len(caps[-1])))
        beside += [rims[outer].face] * len(caps[-1])
        joined += [(rims[outer].face, rims[hole].face) for hole in holes]
    # A cap with a hole joins two shells into one, such as the inner and outer walls of a pipe.
    starts, ends = shells.labels[np.array(joined, dtype=np.intp).reshape(-1, 2).T]
    labels = components(starts, ends, shells.labels.max() + 1)[shells.labels]
    faces, rows = np.vstack([shells.faces, *caps]), np.r_[: len(labels), beside]
    no_sides = np.zeros(faces.shape, dtype=bool)
    whole = Shells(shells.points, faces, labels[rows], shells.sources[rows], shells.flipped[rows], no_sides)
    return whole, lids


def check_lids(shells: Shells, lids: list[Indices], solid: Manifold, may_be_hollow: bool) -> list[str]:
    """Return notes on the lids that can be seen from outside, each to finish the sentence "The model X ...".

    Raises:
        ModelError: if one could be the mouth of a cup whose walls were drawn with no thickness.
    """
    if not lids:
        return []
    volumes = np.abs(volumes_and_areas(shells.points, shells.faces, shells.labels)[0])
    foot_mm, notes = arrays_of(solid)[0][:, 2].min(), set()
    for lid in lids:
        corners, shell = shells.points[shells.faces[lid]], shells.labels[lid[0]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
        if not (size := np.linalg.norm(normals.sum(axis=0))):
            continue
        normal, middles = normals.sum(axis=0) / size, corners.mean(axis=1)
        front, back = (
            np.array(solid.winding_number(middles + side * _GAP_MM * normal)) != 0 for side in (1, -1)
        )
        if volumes[shell] < _GAP_MM * size / 10:  # The shell is a sheet, and this lid is its back.
            if not (front | back).any():
                notes.add("has a part with no thickness, which is drawn but touches and weighs nothing.")
            continue
        if not (area := np.linalg.norm(normals[front != back], axis=1).sum()):
            continue
        notes.add("has one or more openings, which were closed to make it solid.")
        # A lone triangle is a flaw, and modellers often leave off the base that a piece stands on.
        is_flaw_or_base = len(lid) == 1 or corners[..., 2].max() <= foot_mm + _GAP_MM + _FLAT * size**0.5
        if may_be_hollow and not is_flaw_or_base and volumes[shell] >= _MAIN_SHELL * solid.volume():
            depth = np.ptp(shells.points[shells.faces[shells.labels == shell]] @ normal)
            if area * depth >= _MOUTH * volumes[shell]:
                raise ModelError(
                    f"has an opening {np.ptp(corners, axis=(0, 1)).max():.3g} mm across and walls with no "
                    "thickness, so it could be a cup or a block. For a cup, give its walls a thickness. "
                    "For a block, close it, or set hulls = 1."
                )
    return sorted(notes)


def _rims(shells: Shells) -> Iterator[_Rim]:
    """Follow the open sides of each shell backwards, and yield a rim whenever the path meets itself."""
    onward: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for face, side in np.argwhere(shells.open_sides).tolist():
        end, start = shells.faces[face, [side, (side + 1) % 3]].tolist()
        onward.setdefault((int(shells.labels[face]), start), []).append((end, face))
    for shell, first in onward:
        path, places = [first], {first: 0}
        while steps := onward.get((shell, path[-1])):
            point, face = steps.pop()
            if point in places:
                yield _Rim(path[places[point] :], face)
                while path[-1] != point:
                    del places[path.pop()]
            else:
                places[point] = len(path)
                path.append(point)


def _nested(outlines: list[Array]) -> Iterator[list[int]]:
    """Yield each outline that needs a cap, followed by those that are holes in that cap."""
    areas = np.array([area_vector(outline) for outline in outlines])
    sizes, firsts = np.linalg.norm(areas, axis=1), np.array([outline[0] for outline in outlines])
    free = np.array([len(outline) > 2 for outline in outlines])  # A slit is closed already.
    for outer in np.argsort(-sizes, kind="stable").tolist():
        if not free[outer]:
            continue
        free[outer] = False
        outline, area, holes = outlines[outer], areas[outer], list[int]()
        level = np.abs((firsts - outline[0]) @ area) <= _FLAT * np.ptp(outline, axis=0).max() * sizes[outer]
        others = np.flatnonzero(free & level & (areas @ area < -0.999 * sizes * sizes[outer]))
        others = others[np.argsort(-sizes[others], kind="stable")]
        others = others[_inside(firsts[others], outline, area)]
        while len(others):
            holes.append(int(others[0]))
            others = others[1:][~_inside(firsts[others[1:]], outlines[holes[-1]], area)]
        free[holes] = False
        yield [outer, *holes]


def _inside(points: Array, outline: Array, normal: Array) -> NDArray[np.bool_]:
    """Say which points lie within an outline, by counting how often a ray from each crosses it."""
    if not len(points):
        return np.zeros(0, dtype=bool)
    (x, y), flat = flattened(points, normal).T, flattened(outline, normal).tolist()
    inside = np.zeros(len(points), dtype=bool)
    for (ax, ay), (bx, by) in zip(flat, [*flat[1:], flat[0]], strict=True):
        if ay != by:
            inside ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
    return inside


def _is_flat(outline: Array) -> bool:
    spokes = outline - outline.mean(axis=0)
    normal = np.linalg.eigh(spokes.T @ spokes)[1][:, 0]
    return bool(np.abs(spokes @ normal).max() <= _FLAT * np.ptp(outline, axis=0).max())
