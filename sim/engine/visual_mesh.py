"""A user's model as it is drawn, packed so that it travels inside a layout."""

import base64
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from sim.engine.geometry import Array
from sim.frozen import Frozen


class VisualMesh(Frozen):
    """A triangle mesh that is only drawn, stored as text so that it fits in JSON."""

    points: str  # base64 of little-endian float32 x, y, z in mm, in the frame of the piece's shape
    triangles: str  # base64 of little-endian uint32 corners

    @classmethod
    def of(cls, points: Array, triangles: NDArray[np.integer]) -> Self:
        """Pack points in mm, and triangles that index them, into a mesh."""
        packed = (
            base64.b64encode(array.tobytes()).decode()
            for array in (points.astype("<f4"), triangles.astype("<u4"))
        )
        return cls(points=next(packed), triangles=next(packed))

    def arrays(self) -> tuple[Array, NDArray[np.uint32]]:
        """Return the points in mm, and the three point indices of each triangle."""
        points = np.frombuffer(base64.b64decode(self.points), "<f4").reshape(-1, 3).astype(float)
        return points, np.frombuffer(base64.b64decode(self.triangles), "<u4").reshape(-1, 3)

    @model_validator(mode="after")
    def _check_triangles(self) -> Self:
        points, triangles = self.arrays()
        if not (len(triangles) and triangles.max() < len(points) and np.isfinite(points).all()):
            raise ValueError("a model's triangles do not fit its points")
        return self
