"""The triangles that every format's reader returns, their limits, and how polygons are split into them."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import manifold3d
import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array, along, inverse, rotate
from sim.spelling import shortened

MAX_TRIANGLES = 2_000_000
MAX_FILE_BYTES = 600_000_000  # A text STL takes up to 300 bytes for each triangle.
MAX_PARTS = 2000
MAX_DEPTH = 64
NO_IMAGE = -1
FAR_TOO_MUCH = f"is past the limit of {MAX_TRIANGLES:,} triangles and their corners. Simplify it."
FLAT = "is flat, so it has no volume. Give it a thickness."
BAD_CORNERS = "has corners that are missing or not numbers. Export it again."
TOO_MANY_PARTS = f"has over {MAX_PARTS:,} parts. Join them."
TOO_DEEP = f"has parts nested over {MAX_DEPTH} deep. Join them."

Indices = NDArray[np.intp]


class ModelError(Exception):
    """A fault in a model, worded to finish the sentence "The model X ..."."""


class FlawError(ModelError):
    """A fault at one place in a model's surface. `load_model` gives that place in the file's own axes."""

    def __init__(self, fault: str, place: Array, advice: str) -> None:
        super().__init__(f"{fault}. {advice}")
        self.fault, self.place, self.advice = fault, place, advice


class Triangles(NamedTuple):
    """A model's surface as it is drawn: separate triangles, in the order of its file."""

    corners: Array  # triangle, corner, (x, y, z)
    colours: Array  # triangle, corner, sRGB from 0 to 1; NaN where the file gives none
    uvs: Array  # triangle, corner, (u, v) from the bottom left of the image
    images: Indices  # for each triangle, its image's number in the model's folder, or NO_IMAGE

    @classmethod
    def plain(cls, corners: Array) -> Self:
        """Return triangles with no colours and no images. Those arrays take no memory, and are read-only."""
        count = len(corners)
        colours, uvs = np.broadcast_to(np.nan, (count, 3, 3)), np.broadcast_to(0.0, (count, 3, 2))
        return cls(corners, colours, uvs, np.full(count, NO_IMAGE))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Return several sets of triangles as one."""
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(cls.plain(np.zeros((0, 3, 3))), *parts, strict=True)))

    def only(self, chosen: Indices | NDArray[np.bool_]) -> "Triangles":
        """Return the chosen triangles."""
        return Triangles(self.corners[chosen], self.colours[chosen], self.uvs[chosen], self.images[chosen])

    def flipped(self, chosen: NDArray[np.bool_] | bool) -> "Triangles":
        """Return the triangles with the chosen ones facing the other way."""
        if not (where := np.reshape(chosen, (-1, 1, 1))).any():
            return self
        corners, colours, uvs = (np.where(where, values[:, ::-1], values) for values in self[:3])
        return Triangles(corners, colours, uvs, self.images)

    def moved(self, matrices: Array) -> "Triangles":
        """Transform triangles by one matrix, or by one for each corner. Mirrored ones still face outwards."""
        linear = matrices[..., :3, :3]
        corners = np.einsum("...ij,...j->...i", linear, self.corners) + matrices[..., :3, 3]
        mirrored = np.broadcast_to(np.linalg.det(linear), corners.shape[:2]).sum(axis=1) < 0
        return self._replace(corners=corners).flipped(mirrored)


def cut_off(evidence: str) -> ModelError:
    """Return the error for a file that ends too soon."""
    return ModelError(f"is cut off: {evidence}. Copy or export it again.")


def miscounted(evidence: str) -> ModelError:
    """Return the error for a file whose counts disagree with what it holds."""
    return ModelError(f"is miscounted: {evidence}. Export it again.")


def bad_line(text: str, offset: int, fault: str = "") -> ModelError:
    """Return the error for the line of a text file that holds an offset. It gives its number, and quotes it.

    A carriage return counts as a line that was joined to the next.
    """
    number = text.count("\n", 0, offset) + text.count("\r", 0, offset) + 1
    start = text.rfind("\n", 0, offset) + 1
    line = " ".join(text[start : start + 1000].partition("\n")[0].split())
    place = f"at line {number:,}, {shortened(line)!r}"
    if not fault and re.search(r"\d,\d", line):
        return ModelError(f"has decimal commas {place}. Export it with decimal points.")
    return ModelError(f"{fault or 'is cut off or damaged'} {place}. Export it again.")


def is_padding(data: bytes) -> bool:
    """Say whether the bytes after a binary file's last record are only filler."""
    return not data.strip(b"\0\x1a \t\r\n")


def check_last_line(text: str, corners: Array) -> None:
    """Refuse a text file that stops partway through a face, perhaps within a number.

    Whole files may lack the last newline too, so the last triangle must also have a side with no neighbour.
    """
    if len(corners) and text[text.rfind("\n") + 1 :].strip(" \t"):
        has_corner = np.array([(corners == corner).all(axis=2).any(axis=1) for corner in corners[-1]])
        if (has_corner & np.roll(has_corner, 1, axis=0)).sum(axis=1).min() < 2:
            last = text.count("\n") + 1
            raise cut_off(f"its last line, line {last:,}, is not ended, and its surface is open there")


def check_count(triangles: int) -> None:
    """Refuse a model that has too many triangles."""
    if triangles > MAX_TRIANGLES:
        raise ModelError(f"has {triangles:,} triangles; the limit is {MAX_TRIANGLES:,}. Simplify it.")


def corners_at(points: Array, indices: Indices) -> Array:
    """Return the points that a file's faces refer to, refusing any that is missing or not a number."""
    if ((indices >= 0) & (indices < len(points))).all() and np.isfinite(corners := points[indices]).all():
        return corners
    raise ModelError(BAD_CORNERS)


def rows_by_label(labels: Indices) -> list[Indices]:
    """Return the rows that have each label, from 0 up to the highest."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def split_polygons(corners: Array, sizes: Indices) -> tuple[Indices, Indices]:
    """Return the triangles of polygons whose corners are listed one after another, and each one's polygon.

    A triangle is three places in `corners`. A polygon of fewer than three corners gives none.
    """
    counts = np.maximum(sizes - 2, 0)
    check_count(int(counts.sum()))
    if (sizes == 3).all():
        return np.arange(len(corners)).reshape(-1, 3), np.arange(len(sizes))
    starts, first_triangles = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    polygons = np.repeat(np.arange(len(sizes)), counts)
    steps = np.arange(len(polygons)) - first_triangles[polygons]
    triangles = starts[polygons, None] + np.column_stack([0 * steps, steps + 1, steps + 2])
    # That is a fan, which is right unless some of its triangles face against their polygon.
    a, b, c = corners[triangles].transpose(1, 0, 2)
    normals, whole = np.cross(b - a, c - a), np.zeros((len(sizes), 3))
    np.add.at(whole, polygons, normals)
    for polygon in np.unique(polygons[(normals * whole[polygons]).sum(axis=1) < 0]):
        start, first = starts[polygon], first_triangles[polygon]
        outline = corners[start : start + sizes[polygon]]
        triangles[first : first + counts[polygon]] = start + fill_outlines([outline])
    return triangles, polygons


def fill_outlines(outlines: Sequence[Array]) -> Indices:
    """Return triangles that fill the first outline, less the others: holes, which run the other way round.

    A triangle is three places in all the outlines' points, listed one after another.
    """
    normal = area_vector(outlines[0])
    flat = [flattened(outline, normal) for outline in outlines]
    return np.asarray(manifold3d.triangulate(flat, allow_convex=False), dtype=np.intp)


def area_vector(outline: Array) -> Array:
    """Return the normal of a closed outline, with the length of the area that it encloses."""
    spokes = outline - outline[0]
    area: Array = np.cross(spokes[:-1], spokes[1:]).sum(axis=0) / 2
    return area


def flattened(points: Array, normal: Array) -> Array:
    """Return points in two dimensions, as seen from the side that a normal points to."""
    seen = rotate(inverse(along(normal)), points)
    return np.ascontiguousarray(seen[:, :2] if normal[2] >= 0 else seen[:, 1::-1])
