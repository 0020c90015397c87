"""Splits a solid into convex hulls, once: the result is kept in the user's cache folder."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from pydantic import TypeAdapter
from scipy.spatial import ConvexHull, QhullError

from sim.engine.geometry import Array, vector
from sim.engine.shapes import Hull
from sim.errors import InputError, SceneError
from sim.files.writing import written_atomically

_METHOD = 1  # raise it when a change here gives other hulls
_CONVEX_ENOUGH = 0.97  # of its hull's volume
_POINTS_PER_HULL = 40  # the cost of a contact grows with them
_POINTS_FOR_A_CONVEX_MODEL = 160
_STORED = TypeAdapter(tuple[Hull, ...])


def cache_folder() -> Path:
    """Return the folder in which the hulls of concave models are kept."""
    return platformdirs.user_cache_path("dragon-tabletop", appauthor=False) / "hulls"


def hulls_of(mesh: Any, most: int) -> tuple[Hull, ...]:
    """Return at most `most` convex hulls that together stand in for a solid."""
    if mesh.volume > _CONVEX_ENOUGH * mesh.convex_hull.volume:
        return (_hull(mesh.vertices, _POINTS_FOR_A_CONVEX_MODEL),)
    digest = hashlib.sha256(mesh.vertices.astype("<f4").tobytes() + mesh.faces.astype("<u4").tobytes())
    path = cache_folder() / f"{digest.hexdigest()[:32]}-{most}-{_METHOD}.json"
    with suppress(OSError, ValueError):  # a missing or damaged entry is made again
        if stored := _STORED.validate_json(path.read_bytes()):
            return stored
    hulls = _decomposed(mesh, most)
    with suppress(OSError, InputError):  # without a cache it is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_atomically(path) as draft:
            draft.write_bytes(_STORED.dump_json(hulls))
    return hulls


def cut(hull: Hull, level_mm: float) -> tuple[Hull | None, Hull | None]:
    """Return the parts of a hull below and above a level. A side with no volume is None."""
    points = hull.corners()
    below, above = points[points[:, 2] <= level_mm], points[points[:, 2] > level_mm]
    if not (len(below) and len(above)):
        return (hull, None) if len(below) else (None, hull)
    rise = above[:, None] - below
    crossings = (below + rise * ((level_mm - below[:, 2]) / rise[..., 2])[..., None]).reshape(-1, 3)

    def part(own: Array) -> Hull | None:
        with suppress(QhullError):  # a sliver
            return _hull(np.vstack([own, crossings]), 2 * _POINTS_PER_HULL)
        return None

    return part(below), part(above)


def _decomposed(mesh: Any, most: int) -> tuple[Hull, ...]:
    try:
        import coacd
    except (ImportError, OSError) as error:
        raise SceneError(
            "A concave model needs CoACD, which is not installed or has no build for this computer. "
            "Use convex models, or the built-in pieces."
        ) from error
    coacd.set_log_level("off")
    solid = coacd.Mesh(mesh.vertices, mesh.faces)
    parts = coacd.run_coacd(
        solid,
        threshold=0.03,
        max_convex_hull=most,
        resolution=1000,
        mcts_nodes=8,
        mcts_iterations=40,
        mcts_max_depth=2,
    )
    hulls = []
    for points, _ in parts:
        with suppress(QhullError):  # a sliver
            hulls.append(_hull(points, _POINTS_PER_HULL))
    return tuple(hulls)


def _hull(points: Array, most: int) -> Hull:
    """Return a hull of at most `most` corners, by adding the one that sticks out farthest each time."""
    corners = np.asarray(points)[ConvexHull(points).vertices]
    if len(corners) > most:
        kept = list(
            {*corners.argmin(axis=0), *corners.argmax(axis=0), *range(0, len(corners), len(corners) // 4)}
        )
        while len(kept) < most:
            planes = ConvexHull(corners[kept], qhull_options="QJ").equations
            kept.append(int((corners @ planes[:, :3].T + planes[:, 3]).max(axis=1).argmax()))
        corners = corners[sorted(set(kept))]
    return Hull(points=tuple(map(vector, corners.round(3))))
