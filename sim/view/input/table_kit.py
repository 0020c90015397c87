"""What the controls of a free table need to know about a game's pieces. Needs no Panda3D."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from PIL import Image

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, Quaternion
from sim.scene.schema import Scene


class Sort(NamedTuple):
    """Pieces that are alike, which the tray offers as one entry."""

    title: str
    pieces: Sequence[str]  # in play or not
    rotation: Quaternion  # A piece comes out of the tray with this rotation.
    picture: Callable[[], Image.Image] | None = None  # With none, the tray sketches the first piece.


class Slot(NamedTuple):
    """A place to which a piece snaps."""

    x: float
    y: float
    heading_deg: float | None = None  # If it is given, the piece is turned to this heading.


class TableKit(Protocol):
    """A game's sorts of piece, their names and slots, and its way of saving a table."""

    @property
    def sorts(self) -> Sequence[Sort]:
        """Every moving piece, each in one sort."""

    def title(self, piece: str, poses: Array) -> str:
        """Return what a player calls a piece, giving away nothing that is hidden."""

    def place(self, x: float, y: float) -> str:
        """Return the name of the area at a point, or nothing."""

    def slot(self, piece: str, spot: Array, poses: Array) -> Slot | None:
        """Return the place to which a piece snaps while it is carried over a spot, if there is one."""

    def scene(self, checkpoint: Checkpoint) -> tuple[Scene, list[str]]:
        """Return the scene that starts as a checkpoint lies, and some sentences on what it holds.

        Raises:
            SceneError: if no scene can.
        """
