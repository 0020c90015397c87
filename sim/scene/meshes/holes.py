"""Caps the holes in a model's shells, and refuses those that could be closed in more than one way."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from manifold3d import Manifold
from numpy.typing import NDArray

from sim.engine.geometry import Array
from sim.scene.meshes.booleans import volumes_and_areas
from sim.scene.meshes.formats.triangles import FlawError, Indices, area_vector, fill_outlines, flattened
from sim.scene.meshes.shells import Shells, components

MAX_HOLES = 5000

_SMALL_HOLE = 0.3  # A hole is small if its width is within this fraction of the model's diagonal.
_FLAT = 0.01  # A flat rim may stray from its plane by this fraction of its width.
_MOUTH = 0.25  # A cap with this fraction of its shell's mean cross-section could be the mouth of a cup.
_MAIN_SHELL = 0.1  # A shell with less than this fraction of the model's volume is a detail.
_GAP_MM = 0.05  # A cap this near to another shell or to the table is hidden by it.
_RAGGED = 0.1  # A rim within this fraction of a model's height from its foot is that of its base.
_BURIED = 2 / 3  # A large, uneven hole is unseen if other shells hide this fraction of its rim.


class Lid(NamedTuple):
    """A cap that spans a whole opening, unlike the ring between two walls."""

    faces: Indices
    # An uneven lid closes a large hole that is neither flat nor the base. Its faces share their last corner.
    is_uneven: bool


class _Rim(NamedTuple):
    corners: list[int]  # These index the shells' points, in the direction in which the cap runs.
    face: int  # This is one of the faces along the rim.


def closed(shells: Shells) -> tuple[Shells, list[Lid]]:
    """Return the shells with caps after their faces, and those caps that are lids, for `check_lids`.

    A cap's source is a triangle beside it.

    Raises:
        FlawError: if there are too many holes.
    """
    rims = list(_rims(shells))
    if not rims:
        return shells, []
    if len(rims) > MAX_HOLES:
        place = shells.points[rims[0].corners[0]]
        raise FlawError(f"has over {MAX_HOLES:,} holes, too many to mend", place, "Close them.")
    outlines = [shells.points[rim.corners] for rim in rims]
    diagonal = float(np.linalg.norm(np.ptp(shells.points, axis=0)))
    base_mm = _top_of_the_base(shells.points)
    caps, lids, hubs, joined, beside = [], [], list[Array](), [], list[int]()
    for outer, *holes in _nested(outlines):
        outline, corners = outlines[outer], np.concatenate([rims[each].corners for each in (outer, *holes)])
        is_large = np.ptp(outline, axis=0).max() > _SMALL_HOLE * diagonal
        is_base = outline[:, 2].max() <= base_mm
        if is_uneven := bool(is_large and len(outline) > 4 and not is_base and not _is_flat(outline)):
            if holes:
                raise FlawError("has a gap between two walls that is not flat", outline[0], "Close it.")
            # A fan stays within the shell that hides the rim, where a chord might cross the air.
            hub = np.full(len(corners), len(shells.points) + len(hubs))
            caps.append(np.column_stack([corners, np.roll(corners, -1), hub]))
            hubs.append(outline.mean(axis=0))
        else:
            caps.append(corners[fill_outlines([outlines[each] for each in (outer, *holes)])])
        if not holes:
            lids.append(Lid(len(shells.faces) + len(beside) + np.arange(len(caps[-1])), is_uneven))
        beside += [rims[outer].face] * len(caps[-1])
        joined += [(rims[outer].face, rims[hole].face) for hole in holes]
    # A cap with a hole joins two shells into one, such as the inner and outer walls of a pipe.
    starts, ends = shells.labels[np.array(joined, dtype=np.intp).reshape(-1, 2).T]
    labels = components(starts, ends, shells.labels.max() + 1)[shells.labels]
    faces, rows = np.vstack([shells.faces, *caps]), np.r_[: len(labels), beside]
    no_sides = np.zeros(faces.shape, dtype=bool)
    whole = Shells(
        np.vstack([shells.points, *hubs]),
        faces,
        labels[rows],
        shells.sources[rows],
        shells.flipped[rows],
        no_sides,
    )
    return whole, lids


def check_lids(shells: Shells, lids: list[Lid], solid: Manifold, may_be_hollow: bool) -> list[str]:
    """Return notes on the lids that can be seen from outside, each to finish the sentence "The model X ...".

    Raises:
        FlawError: if one is large, uneven and in plain sight, or could be the mouth of a cup whose walls were
            drawn with no thickness.
    """
    if not lids:
        return []
    volumes = np.abs(volumes_and_areas(shells.points, shells.faces, shells.labels)[0])
    bounds, notes = np.reshape(solid.bounding_box(), (2, 3)), set()
    for lid, is_uneven in lids:
        corners, shell = shells.points[shells.faces[lid]], shells.labels[lid[0]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
        across = np.ptp(corners, axis=(0, 1)).max()
        if is_uneven:
            _check_buried(
                corners, normals, solid, _SMALL_HOLE * float(np.linalg.norm(np.ptp(bounds, axis=0)))
            )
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
        level_mm = max(_top_of_the_base(bounds), bounds[0, 2] + _GAP_MM + _FLAT * size**0.5)
        is_flaw_or_base = len(lid) == 1 or corners[..., 2].max() <= level_mm
        if may_be_hollow and not is_flaw_or_base and volumes[shell] >= _MAIN_SHELL * solid.volume():
            depth = np.ptp(shells.points[shells.faces[shells.labels == shell]] @ normal)
            if area * depth >= _MOUTH * volumes[shell]:
                raise FlawError(
                    f"has an opening {across:.3g} mm across and walls with no thickness, so it could be a "
                    "cup or a block",
                    (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2,
                    "For a cup, give its walls a thickness. For a block, close it, or set hulls = 1.",
                )
    return sorted(notes)


def _top_of_the_base(points: Array) -> float:
    return float(points[:, 2].min() + _RAGGED * np.ptp(points[:, 2]))


def _check_buried(fan: Array, normals: Array, solid: Manifold, small_mm: float) -> None:
    """Refuse an uneven lid, unless other shells hide most of its rim and each stretch that shows is small."""
    starts, ends = fan[:, 0], fan[:, 1]
    middles, across = (starts + ends) / 2, np.ptp(starts, axis=0).max()
    outwards = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
    # Each probe lies just outside the lid, so only another shell can hold it.
    probes = middles + _FLAT * (fan[:, 2] - middles) + (_GAP_MM + _FLAT * across) * outwards
    shows, lengths = np.array(solid.winding_number(probes)) == 0, np.linalg.norm(ends - starts, axis=1)
    if not shows.any():
        return
    order = np.roll(np.arange(len(fan)), -shows.argmin())  # No stretch then runs over the end.
    stretches = np.split(order, np.flatnonzero(np.diff(shows[order])) + 1)
    longest = max((rows for rows in stretches if shows[rows[0]]), key=lambda rows: lengths[rows].sum())
    if lengths[~shows].sum() < _BURIED * lengths.sum() or lengths[longest].sum() > small_mm:
        fault = f"has a hole {across:.0f} mm across that is neither flat nor hidden, too large to mend"
        raise FlawError(fault, starts[longest[len(longest) // 2]], "Close it.")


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
