"""Gets pictures from a process of their own, since Panda3D allows a process one window and takes it over."""

import os
import weakref
from contextlib import suppress
from functools import lru_cache
from tempfile import TemporaryFile
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.errors import InputError
from sim.processes import Child
from sim.replay.format import Setup
from sim.session.session import Session

_LONGEST_S = 120  # A picture may take this long, since the first loads every model.
_KEPT_PROCESSES = 2  # Each holds a few hundred MB.


def picture_of(session: Session, size: tuple[int, int], quality: str) -> NDArray[np.uint8]:
    """Return the table as it is now, as rows of red, green and blue.

    Raises:
        InputError: if this computer cannot draw.
    """
    setup = Setup(started="", seed=0, scene=session.scene, layout=session.game.layout)
    try:
        painter = _painter(os.getpid(), setup.model_dump_json(), size, quality)
        pixels = painter.paint(session.move.world.poses, session.checkpoint)
    except BaseException:  # After Ctrl+C too, a late answer would be taken for the next picture.
        _painter.cache_clear()
        raise
    return np.frombuffer(bytearray(pixels), np.uint8).reshape(size[1], size[0], 3)


class _Painter:
    """A process that draws one table at one size."""

    def __init__(self, setup_json: str, size: tuple[int, int], quality: str) -> None:
        self._stderr = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._stderr.close)
        self._child = Child("sim.view.export.pictures", "serve", stderr=self._stderr)
        self._one_at_a_time = Lock()
        with suppress(OSError):  # If it has died, `paint` says why.
            self._child.send((setup_json, size, quality))

    def paint(self, poses: Array, checkpoint: Checkpoint) -> bytes:
        with self._one_at_a_time, suppress(EOFError, TimeoutError):
            pixels: bytes = self._child.ask((poses, checkpoint), _LONGEST_S)
            return pixels
        self._child.close()
        self._stderr.seek(0)
        *_, cause = ["It took too long.", *self._stderr.read().decode(errors="replace").splitlines()]
        raise InputError(f"No picture could be drawn. {cause}")


@lru_cache(_KEPT_PROCESSES)
def _painter(process_id: int, setup_json: str, size: tuple[int, int], quality: str) -> _Painter:
    """Return the painter of a scene and size. A forked process must not share its parent's."""
    return _Painter(setup_json, size, quality)
