"""The selected pieces of a free table, and the marks that show them."""

from collections.abc import Iterable, Sequence

import numpy as np
from panda3d.core import NodePath

from sim.core.free_table import TableState
from sim.engine.geometry import Array, vector
from sim.engine.inputs import MAX_GROUP
from sim.engine.layout import Layout
from sim.view.input.picking import Boxes
from sim.view.input.play_controls import PlayContext
from sim.view.input.table_kit import Sort
from sim.view.render import marks
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit
from sim.view.ui import outlines
from sim.view.ui.widgets import GOLD, Pill, panel, rgba

_NAME_SIZE = 0.036
_FRAME_PIXELS = 3
_PROUD_MM = 1.2  # The frame is raised this far above whatever the piece stands on.


class PieceSelection:
    """The selected pieces, in the order in which they were chosen."""

    def __init__(self, layout: Layout, sorts: Sequence[Sort]) -> None:
        self.pieces: tuple[str, ...] = ()
        self.state = TableState()  # at the start of the present move
        self._layout = layout
        self._late: tuple[str, ...] = ()  # These are in hand or set down, but no frame has shown them yet.
        self._sorts = {piece: sort for sort in sorts for piece in sort.pieces}

    def choose(self, pieces: Iterable[str], adding: bool = False) -> bool:
        """Select pieces, in place of the others or as well. Say whether they were all within the limit."""
        wanted = tuple(dict.fromkeys((*self.pieces * adding, *pieces)))
        self.pieces, self._late = wanted[:MAX_GROUP], ()
        return self.pieces == wanted

    def click(self, piece: str | None, adding: bool) -> None:
        """Select only the piece that was clicked, or with `adding` change whether it is selected."""
        if adding and piece in self.pieces:
            self.pieces = tuple(each for each in self.pieces if each != piece)
        else:
            self.choose([piece] if piece and piece in self._layout.rows else [], adding)

    def keep_in_play(self, poses: Array, arriving: Sequence[str]) -> None:
        """Drop the pieces that have left the table. New ones stay selected, however late they come."""
        wanted, late = dict.fromkeys((*self.pieces, *self._late)), {*self._late, *arriving}
        self._late = tuple(each for each in wanted if each in late and not self._is_in(each, poses))
        self.pieces = tuple(each for each in wanted if each in arriving or self._is_in(each, poses))

    def in_box(self, poses: Array, corners: Array, orbit: Orbit, size: tuple[int, int]) -> list[str]:
        """Return the pieces whose middles are seen between two pixels: the loose ones, if there are any."""
        low, high, eye, forward = corners.min(axis=0), corners.max(axis=0), orbit.eye, orbit.axes[1]
        found = []
        for name, row in self._layout.rows.items():
            if (poses[row, :3] - eye) @ forward > 0:  # neither out of play, nor behind the camera
                pixel = orbit.pixel(vector(poses[row]), size)
                found += [name] * bool(((low <= pixel) & (pixel <= high)).all())
        return self.unlocked(found) or found

    def aimed_at(self, pointed: str | None) -> tuple[str, ...]:
        """Return what a key acts on: a piece that is pointed at and not selected, or else the selection."""
        return (
            (pointed,)
            if pointed and pointed in self._layout.rows and pointed not in self.pieces
            else self.pieces
        )

    def unlocked(self, pieces: Iterable[str]) -> list[str]:
        """Return those of the pieces that are not locked."""
        locked = set(self.state.locked)
        return [name for name in pieces if name not in locked]

    def loose(self, poses: Array) -> list[str]:
        """Return every piece that is in play and not locked."""
        return self.unlocked(self._layout.moving[row].name for row in np.flatnonzero(~np.isnan(poses[:, 0])))

    def spares(self, sort: Sort, poses: Array) -> list[str]:
        """Return the pieces of a sort that are out of play."""
        return [name for name in sort.pieces if not self._is_in(name, poses)]

    def copies(self, pieces: Sequence[str], poses: Array) -> list[str] | Sort:
        """Return a spare like each of the pieces, or else a sort that has too few."""
        copies: list[str] = []
        for sort in map(self._sorts.__getitem__, pieces):
            if not (spares := [name for name in self.spares(sort, poses) if name not in copies]):
                return sort
            copies.append(spares[0])
        return copies

    def rows(self, pieces: Iterable[str]) -> tuple[int, ...]:
        """Return the pieces' rows, by which an input names them."""
        return tuple(self._layout.rows[name] for name in pieces)

    def _is_in(self, piece: str, poses: Array) -> bool:
        return not np.isnan(poses[self._layout.rows[piece], 0])


class SelectionMarks:
    """Draws a piece's name, the dragged box and the selection. It is destroyed with the context's layers."""

    def __init__(self, context: PlayContext) -> None:
        renderer = context.table_view.renderer
        self._window, self._layout, self._boxes = context.window, renderer.layout, Boxes(renderer.layout)
        self._middle = context.hud.anchor()
        self._tag = self._middle.attach_new_node("name")
        self._name = Pill(self._tag, 0, _NAME_SIZE, 1.2)
        self._box = NodePath("box")
        self._frames = marks.unlit(renderer.root.attach_new_node("selection"), 3)
        self._frames.set_color_scale(renderer.lighting.flat(GOLD))
        self._framed: object = None

    def name(self, text: str, piece: str | None, poses: Array, orbit: Orbit) -> None:
        """Show a name under a piece, or none if the text is empty."""
        self._name.say(text)
        if text and piece:
            at = np.array(self._layout.by_name[piece].fixed_at or poses[self._layout.rows[piece]])[:3]
            below = orbit.axes[2] * 0.8 * min(self._layout.shape_of(piece).reach(), 50)
            x, y = self._place(np.round(orbit.pixel(vector(at - below), self._window.size)))
            if not self._tag.get_pos().almost_equal((x, 0, y - 0.07)):  # Moving it forces a redraw.
                self._tag.set_pos(x, 0, y - 0.07)

    def box(self, corners: Array | None) -> None:
        """Draw a box between two pixels, or none."""
        self._box.remove_node()
        if corners is not None:
            (left, top), (right, bottom) = self._place(corners.min(axis=0)), self._place(corners.max(axis=0))
            self._box = self._middle.attach_new_node("box")
            panel(self._box, (left, right, bottom, top), GOLD + "28", 0)
            edge = outlines.ring((left, right, bottom, top), 0, 0.004)
            edge.set_color(rgba(GOLD))
            edge.reparent_to(self._box)

    def select(self, pieces: Sequence[str], poses: Array, orbit: Orbit) -> None:
        """Draw a frame round the foot of each piece."""
        rows = [self._layout.rows[name] for name in pieces]
        width_mm = round(
            _FRAME_PIXELS * self._window.display_scale * orbit.mm_per_pixel(self._window.size), 1
        )
        if (framed := (poses[rows].tobytes(), width_mm * bool(rows))) == self._framed:
            return
        self._framed = framed
        self._frames.get_children().detach()
        low, high = (side[rows] for side in self._boxes.bounds(poses))
        for near, far in zip(low, high, strict=True):
            if not np.isnan(near).any():
                half = (far - near)[:2] / 2
                frame = marks.band(
                    marks.SQUARE * (half + 1.5 * width_mm), marks.SQUARE * (half + 0.5 * width_mm)
                )
                frame.reparent_to(self._frames)
                frame.set_pos(*np.array([*near[:2] + half, max(near[2], 0) + _PROUD_MM]) * METRES)

    def hide(self) -> None:
        """Hide all of it, until it is next shown."""
        self._name.say("")
        self.box(None)
        if self._framed:
            self._frames.get_children().detach()
            self._framed = None

    def _place(self, pixel: Array) -> tuple[float, float]:
        x, y = 2 * pixel / np.maximum(self._window.size, 1) - 1
        point = self._middle.get_relative_point(self._window.render2d, (x, 0, -y))
        return point.x, point.z
