"""Chooses the convex hulls that stand in for a solid. A split is kept in the user's cache folder."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from manifold3d import Manifold
from pydantic import TypeAdapter
from scipy.spatial import ConvexHull

from sim.engine.geometry import Array
from sim.engine.shapes import Hull
from sim.errors import InputError
from sim.files.locations import cache_folder
from sim.files.writing import written_atomically
from sim.scene.meshes.booleans import arrays_of, manifold_of, union
from sim.scene.meshes.coacd_process import has_coacd, run_coacd
from sim.scene.meshes.convex import cut_into_parts, heights, hull_of, join_hulls, thickness
from sim.scene.meshes.formats.triangles import FLAT, ModelError
from sim.scene.meshes.scans import decimated, keeps_shape

# A model is split into at most this many hulls, unless the scene asks for another number.
HULLS_MOVING, HULLS_FIXED = 12, 48

_METHOD = 4  # Raise this when a change here gives other hulls, so that cached ones are not used.
_POINTS_FOR_A_CONVEX_MODEL = 160
_CONVEX_ENOUGH = 0.97  # A solid that fills this fraction of its hull counts as convex.
# How deep a dent may be, in mm and as a fraction of the solid's thickness, and still be filled in.
_ENGRAVING = (1.5, 0.15)  # A die's pips are an example.
_ROUGHNESS = (0.1, 0.05)
_SLOW_FACES = 3000  # A solid with more faces is simplified as far as its roughness allows.
_FEW_FACES = 20_000  # Cutting along faces is tried only on a solid with no more than this many.
# A solid is a scan if it has more faces than this once flat ones are merged. A rough copy of it is cut.
_SCAN_FACES = 8000
_FACES_PER_HULL = 80  # This is about as many as a hull can have.
_ROUGH_DRIFT = 0.05  # The rough copy may differ from the scan by this fraction, in volume and in its sides.
_MANY_PARTS = 600  # More loose parts than this take too long to join pair by pair.
_CLOSE_ENOUGH = 0.15  # CoACD is not run if the cuts miss by less than this fraction of the volume.
_STORED = TypeAdapter(tuple[Hull, ...])


def hulls_of(solid: Manifold, asked: int | None, fixed: bool) -> tuple[Hull, ...]:
    """Return hulls that together stand in for a solid: as many as it needs, up to the number asked for.

    Engraving is filled in unless a number is asked for.

    Raises:
        ModelError: if the solid cannot be split.
    """
    points, faces = arrays_of(solid)
    if not (whole := hull_of(points, _POINTS_FOR_A_CONVEX_MODEL)):
        raise ModelError(FLAT)
    across_mm = thickness(whole.corners())
    engraving_mm, roughness_mm = (min(mm, fraction * across_mm) for mm, fraction in (_ENGRAVING, _ROUGHNESS))
    if asked == 1 or _is_convex(solid, whole, roughness_mm if asked else engraving_mm):
        return (whole,)
    most = asked or (HULLS_FIXED if fixed else HULLS_MOVING)
    digest = hashlib.sha256(points.astype("<f4").tobytes() + faces.astype("<u4").tobytes())
    path = cache_folder() / "hulls" / f"{digest.hexdigest()[:32]}-{most}-{_METHOD}-{has_coacd():d}.json"
    with suppress(OSError, ValueError):  # A missing or damaged entry is made again.
        if stored := _STORED.validate_json(path.read_bytes()):
            return stored
    if not (hulls := _decomposed(solid, most, roughness_mm)):
        raise ModelError(
            f"has too many loose parts to be split into {most} hulls. Join them, or set hulls = 1."
        )
    # If the cache cannot be written, the next load does this work again.
    with suppress(InputError), written_atomically(path, make_folder=True) as draft:
        draft.write_bytes(_STORED.dump_json(hulls))
    return hulls


def filled_by(hulls: Iterable[Hull]) -> Manifold:
    """Return the space that some hulls take up."""
    return union([Manifold.hull_points(hull.corners()) for hull in hulls])


def _is_convex(solid: Manifold, hull: Hull, tolerance_mm: float) -> bool:
    """Say whether a solid has no hole through it, and no dent deeper than a tolerance."""
    if solid.genus() > 0 or solid.volume() < _CONVEX_ENOUGH * solid.hull().volume():
        return False
    points, faces = arrays_of(solid)
    samples = np.vstack([points, points[faces].mean(axis=1)])
    return bool(-heights(samples, ConvexHull(hull.corners()).equations).min() <= tolerance_mm)


def _decomposed(solid: Manifold, most: int, tolerance_mm: float) -> tuple[Hull, ...]:
    """Split a solid by plane cuts if they suit it, and otherwise by whichever method fits it better."""
    plain = solid.simplify(tolerance_mm / 10)
    if rough := _rough_copy(plain, most):
        plain = rough
    elif plain.num_tri() > _SLOW_FACES:
        plain = solid.simplify(tolerance_mm)

    def error(hulls: tuple[Hull, ...]) -> float:
        filled = filled_by(hulls)
        return float((filled - plain).volume() + (plain - filled).volume())

    splits = []
    if (plain.num_tri() <= _FEW_FACES or not has_coacd()) and len(plain.decompose()) <= _MANY_PARTS:
        splits.append(min(map(_hulls, cut_into_parts(plain, most, tolerance_mm)), key=error))
        allowed = _CLOSE_ENOUGH * max(plain.volume(), plain.hull().volume() - plain.volume())
        # On a scan, CoACD takes over ten times as long as the cuts, and fits no better.
        if rough or error(splits[0]) <= allowed:
            return splits[0]
    if has_coacd():
        # CoACD stops at hollows of this depth, in half lengths of the model. More hulls allow finer ones.
        threshold = max(0.03 * min(HULLS_FIXED / most, 1), 0.01)
        parts = run_coacd(*arrays_of(plain), most, threshold)
        if most < len(parts) <= _MANY_PARTS:  # CoACD joins only parts that touch.
            parts = join_hulls(list(map(Manifold.hull_points, parts)), most, tolerance_mm)
        if len(parts) <= most:
            splits.append(_hulls(parts))
    return min(splits, key=error, default=())


def _rough_copy(solid: Manifold, hulls: int) -> Manifold | None:
    """Return a scan with only the faces that so many hulls need.

    Return None if the solid is not a scan, or would lose its shape.
    """
    if solid.num_tri() <= _SCAN_FACES:
        return None
    points, faces = arrays_of(solid)
    few_points, few_faces = decimated(
        points, faces, min(max(_FACES_PER_HULL * hulls, _SLOW_FACES), _SCAN_FACES)
    )
    if keeps_shape(points[faces], few_points[few_faces], _ROUGH_DRIFT):
        with suppress(ModelError):
            return manifold_of(few_points, few_faces)
    return None


def _hulls(parts: list[Array]) -> tuple[Hull, ...]:
    return tuple(filter(None, map(hull_of, parts)))
