"""Which pieces of a free table are selected, and what can be done with them. Needs no Panda3D."""

from collections.abc import Iterable, Sequence

import numpy as np

from sim.core.table_edits import TableState
from sim.engine.geometry import Array, vector
from sim.engine.inputs import MAX_GROUP
from sim.engine.layout import Layout
from sim.view.input.table_kit import Sort
from sim.view.render.orbit import Orbit


class Selection:
    """The selected pieces, in the order in which they were chosen."""

    def __init__(self, layout: Layout, sorts: Sequence[Sort]) -> None:
        self.pieces: tuple[str, ...] = ()
        self.state = TableState()  # at the start of the present move
        self._layout = layout
        self._sorts = {piece: sort for sort in sorts for piece in sort.pieces}

    def choose(self, pieces: Iterable[str], adding: bool = False) -> bool:
        """Select pieces, in place of the others or as well. Say whether they were all within the limit."""
        wanted = tuple(dict.fromkeys((*self.pieces * adding, *pieces)))
        self.pieces = wanted[:MAX_GROUP]
        return self.pieces == wanted

    def click(self, piece: str | None, adding: bool) -> None:
        """Select only the piece that was clicked, or with `adding` change whether it is selected."""
        if adding and piece in self.pieces:
            self.pieces = tuple(each for each in self.pieces if each != piece)
        else:
            self.choose([piece] if piece and piece in self._layout.rows else [], adding)

    def keep_in_play(self, poses: Array, arriving: Sequence[str]) -> None:
        """Drop the pieces that have left the table, but not those that are on their way to it."""
        self.pieces = tuple(each for each in self.pieces if each in arriving or self._is_in(each, poses))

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
