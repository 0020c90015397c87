"""Finds the part of the window in which pieces have changed since it was last drawn."""

from typing import NamedTuple

import numpy as np
from panda3d.core import BoundingSphere, BoundingVolume, PandaNode, UpdateSeq

from sim.view.window import Window

_GRID = 32  # pixels; Panda3D keeps a render state for each rectangle, so they should recur
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])

Rectangle = tuple[float, float, float, float]  # left, right, bottom and top, as fractions of the window
WHOLE: Rectangle = (0, 1, 0, 1)


def version(node: PandaNode) -> int:
    """Return a number that changes when anything under a node is moved, painted, hidden or added."""
    node.get_bounds(found := UpdateSeq())
    return int(found.get_seq())


def _address(node: PandaNode) -> int:
    """Return what identifies a node, since Panda3D makes a new Python object each time it hands one out."""
    return int(node.this)  # type: ignore[attr-defined]


class _Seen(NamedTuple):
    node: PandaNode  # kept, so that its address is not given to another
    version: int
    bounds: BoundingVolume


class Damage:
    """Tracks the nodes under each `PieceRenderer`. Any other change is to the whole window."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._view: object = None
        self._seen: dict[int, _Seen] = {}

    def since_last_asked(self) -> Rectangle:
        """Return a rectangle that covers all that has changed since the last call."""
        window = self._window
        roots = window.render.node().children
        lens = np.array(window.render.get_mat(window.cam) * window.camLens.get_projection_mat())
        view = (lens.tobytes(), [(_address(root), root.state, root.transform) for root in roots])
        before, self._seen, changed = self._seen, {}, []
        for node in (node for root in roots for node in root.children):
            was = before.pop(_address(node), None)
            if was is None or was.version != version(node):
                now = _Seen(node, version(node), node.get_bounds())
                changed += [now, was] if was else [now]
                was = now
            self._seen[_address(node)] = was
        same_view, self._view = view == self._view, view
        bounds = [seen.bounds for seen in (*changed, *before.values()) if not seen.bounds.is_empty()]
        spheres = [each for each in bounds if isinstance(each, BoundingSphere)]
        if not (same_view and bounds) or len(spheres) < len(bounds):
            return WHOLE
        balls = np.array([(*ball.center, ball.radius) for ball in spheres])
        corners = (balls[:, None, :3] + balls[:, None, 3:] * _CORNERS).reshape(-1, 3) @ lens[:3] + lens[3]
        if not (corners[:, 3] > 0).all():  # behind the camera
            return WHOLE
        size = np.maximum(window.size, 1)
        cells = (corners[:, :2] / corners[:, 3:] + 1) / 2 * size / _GRID
        ends = np.array([np.floor(cells.min(axis=0)), np.ceil(cells.max(axis=0))])
        (left, bottom), (right, top) = np.clip(ends * _GRID / size, 0, 1).tolist()
        return (left, right, bottom, top) if left < right and bottom < top else WHOLE
