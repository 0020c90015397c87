"""Closes a model's shells: caps flat openings of any size, and patches small holes of any shape."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from manifold3d import Manifold
from numpy.typing import NDArray

from sim.engine.geometry import Array
from sim.scene.meshes.booleans import arrays_of, volumes_and_areas
from sim.scene.meshes.formats.polygons import area_vector, fill_outlines, flattened
from sim.scene.meshes.formats.triangles import Indices, ModelError
from sim.scene.meshes.shells import Shells, components

MAX_HOLES = 5000

_SMALL_HOLE = 0.3  # across, as a fraction of the model's diagonal
_FLAT = 0.01  # how far a flat rim may stray from its plane, as a fraction of its width
_MOUTH = 0.25  # A cap with this fraction of its shell's mean cross-section could be the mouth of a cup.
_MAIN_SHELL = 0.1  # A shell with less than this fraction of the model's volume is a detail.
_GAP_MM = 0.05  # A cap this near to another shell or to the table is hidden by it.


class _Rim(NamedTuple):
    corners: list[int]  # places in the shells' points, in the direction that its cap runs
    face: int  # one of the faces along it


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
    free = np.array([len(outline) > 2 for outline in outlines])  # a slit is closed already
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
