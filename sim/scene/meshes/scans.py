"""Simplifies a model that has very many triangles, such as a scan, and keeps its colours and images.

The result is kept in the user's cache folder.
"""

import hashlib
from contextlib import suppress
from zipfile import BadZipFile

import fast_simplification
import numpy as np
import trimesh
from scipy.spatial import KDTree

from sim.engine.geometry import Array
from sim.errors import InputError
from sim.files.locations import cache_folder
from sim.files.writing import written_atomically
from sim.scene.meshes.formats.triangles import NO_IMAGE, Indices, ModelError, Triangles

MAX_KEPT = 100_000  # A model with more triangles than this is simplified.
SIMPLIFIED_TO = 60_000

_METHOD = 1  # Raise this when a change here gives other triangles, so that cached ones are not used.
_WELD_BITS = 21  # Three coordinates of so many bits make one integer, which is quick to sort.
_WORKING_SIZE = 100  # The library's thresholds are absolute, and suit a model of this size.
_EAGERNESS = 5  # With more, the library is quicker, but takes edges in a worse order.
_DRIFT = 0.01  # Simplifying may change a model's volume and its sides by this fraction.
_SPECKS = 0.001  # This fraction of the corners, on each side, may belong to specks.
_CANDIDATES = 4  # The nearest triangle to a point is sought among those with the nearest centres.
_INSET = 0.02  # A corner is looked up this far towards its triangle's centre, to tell its side of a seam.
_MOST_STRETCH = 2  # A corner that lies this many times farther off in the image is across a seam.


def kept_count(triangles: int) -> int:
    """Return about how many of a model's triangles are kept."""
    return triangles if triangles <= MAX_KEPT else SIMPLIFIED_TO


def simplified(scan: Triangles) -> Triangles:
    """Return about SIMPLIFIED_TO triangles that have the shape and the look of very many.

    Raises:
        ModelError: if so few cannot keep its shape.
    """
    digest = hashlib.sha256()
    for values in scan:
        digest.update(np.ascontiguousarray(values if values.strides[0] else values[:1]).data)
    path = cache_folder() / "scans" / f"{digest.hexdigest()[:32]}-{SIMPLIFIED_TO}-{_METHOD}.npz"
    # A missing or damaged entry is made again.
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as stored:
        return Triangles(*(stored[name] for name in Triangles._fields))
    points, faces = decimated(*_welded(scan.corners), SIMPLIFIED_TO)
    if len(faces) > MAX_KEPT or not keeps_shape(scan.corners, points[faces], _DRIFT):
        raise ModelError(
            f"cannot be simplified from {len(scan.corners):,} triangles to {MAX_KEPT:,} and keep its shape: "
            "it has too many holes, loose parts or thin walls. Simplify it in your modelling program."
        )
    result = _painted_like(scan, points[faces])
    # If the cache cannot be written, the next load does this work again.
    with suppress(InputError), written_atomically(path, make_folder=True) as draft, draft.open("wb") as file:
        np.savez(file, **result._asdict())
    return result


def decimated(points: Array, faces: Indices, most: int) -> tuple[Array, Indices]:
    """Collapse the edges that matter least, until about `most` faces are left. The rims of holes stay."""
    if len(faces) <= most:
        return points, faces
    origin, scale = points.min(axis=0), _WORKING_SIZE / np.ptp(points, axis=0).max()
    points, faces = fast_simplification.simplify(
        (points - origin) * scale, faces, target_count=most, agg=_EAGERNESS, preserve_border=True
    )
    return points / scale + origin, faces.astype(np.intp)


def keeps_shape(before: Array, after: Array, drift: float) -> bool:
    """Say whether two sets of triangles' corners agree in volume and in bounds, within a fraction."""
    if not len(after):
        return False
    points = before.reshape(-1, 3)
    # Specks that float round a scan may vanish, so the bounds need only reach as far as its bulk does.
    inner_low, inner_high = np.quantile(points[:: len(points) // 10**5 + 1], (_SPECKS, 1 - _SPECKS), axis=0)
    low, high = points.min(axis=0), points.max(axis=0)
    later_low, later_high = after.min(axis=(0, 1)), after.max(axis=(0, 1))
    misses = [low - later_low, later_low - inner_low, inner_high - later_high, later_high - high]
    volume, later_volume = (_volume(each, (inner_low + inner_high) / 2) for each in (before, after))
    size = inner_high - inner_low
    # A surface that is drawn on both sides has no volume to compare with.
    allowed = drift * max(abs(volume), drift * size.prod())
    return bool(np.max(misses) <= drift * size.max() and abs(later_volume - volume) <= allowed)


def _volume(corners: Array, origin: Array) -> float:
    a, b, c = corners.transpose(1, 0, 2)
    return float(np.vdot(a - origin, np.cross(b - a, c - a))) / 6


def _welded(corners: Array) -> tuple[Array, Indices]:
    """Do as `shells.welded` does, but on a grid that fits the model, and many times as quickly."""
    listed = corners.reshape(-1, 3)
    keys = np.zeros(len(listed), dtype=np.int64)
    step = max(np.ptp(column) for column in listed.T) / (2**_WELD_BITS - 1)
    for column in listed.T:
        keys = keys << _WELD_BITS | ((column - column.min()) / step).round().astype(np.int64)
    distinct, places = np.unique(keys, return_inverse=True)
    points, faces = np.empty((len(distinct), 3)), places.reshape(-1, 3)
    points[places] = listed
    return points, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _painted_like(scan: Triangles, corners: Array) -> Triangles:
    """Give new triangles the colours, and the places in images, of the nearest points of a scan.

    A triangle takes the image at its centre. A corner that lies across a seam from there takes the centre's
    place in the image too, since the triangle would otherwise show all that lies between the two patches.
    """
    if (scan.images == NO_IMAGE).all() and np.isnan(scan.colours).all():
        return Triangles.plain(corners)
    centres = corners.mean(axis=1, keepdims=True)
    probes = np.concatenate([centres, centres + (corners - centres) * (1 - _INSET)], axis=1)
    nearest, weights = _nearest(scan.corners, probes.reshape(-1, 3))
    source = scan.only(nearest)
    colours, uvs, points = (
        np.einsum("pc,pcv->pv", weights, values).reshape(len(corners), 4, -1)
        for values in (source.colours, source.uvs, source.corners)
    )
    images = source.images.reshape(-1, 4)
    # This is how far the image moves for each unit of length, at most, on the triangle under each centre.
    uv_sides, sides = (_sides(values[::4]) for values in (source.uvs, source.corners))
    stretch = (uv_sides / np.maximum(sides, 1e-12)).max(axis=1, keepdims=True)
    spokes = uvs[:, 1:] - uvs[:, :1]
    reach = _MOST_STRETCH * stretch * np.linalg.norm(points[:, 1:] - points[:, :1], axis=2)
    is_joined = (images[:, 1:] == images[:, :1]) & (np.linalg.norm(spokes, axis=2) <= reach)
    placed = uvs[:, :1] + np.where(is_joined[..., None], spokes / (1 - _INSET), 0)
    is_alike = (images[:, 1:] == images[:, :1]) & np.isfinite(colours[:, 1:]).all(axis=2)
    return Triangles(
        corners, np.where(is_alike[..., None], colours[:, 1:], colours[:, :1]), placed, images[:, 0]
    )


def _sides(corners: Array) -> Array:
    lengths: Array = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
    return lengths


def _nearest(corners: Array, points: Array) -> tuple[Indices, Array]:
    """Return the nearest triangle to each point, and the weights of its corners at the nearest place."""
    tree = KDTree(corners.mean(axis=1), balanced_tree=False, compact_nodes=False)
    candidates = tree.query(points, _CANDIDATES)[1].T
    with np.errstate(all="ignore"):  # A triangle may have no area.
        closest = np.array([trimesh.triangles.closest_point(corners[rows], points) for rows in candidates])
        distances = np.nan_to_num(np.linalg.norm(closest - points, axis=2), nan=np.inf)
        best = distances.argmin(axis=0), np.arange(len(points))
        weights = trimesh.triangles.points_to_barycentric(corners[candidates[best]], closest[best])
    weights[~(np.abs(weights) <= 2).all(axis=1)] = 1 / 3
    return candidates[best], weights
