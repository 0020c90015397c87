"""Gets pictures from a process of their own, since Panda3D allows a process one window and takes it over."""

import json
import os
import subprocess
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from tempfile import TemporaryFile
from threading import Lock, Timer

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError
from sim.replay.format import Setup
from sim.session.session import Session

_COMMAND = [sys.executable, "-P", "-m", "sim.view.export.picture_process"]
_LONGEST_S = 120  # for a picture, the first of which loads every model
_KEPT = 2  # processes, each of which holds a few hundred MB


def picture_of(session: Session, size: tuple[int, int], quality: str) -> NDArray[np.uint8]:
    """Return the table as it is now, as rows of red, green and blue.

    Raises:
        InputError: if this computer cannot draw.
    """
    setup = Setup(started="", seed=0, scene=session.scene, layout=session.game.layout)
    opening = json.dumps({"setup": setup.model_dump(mode="json"), "size": size, "quality": quality})
    moment = {"poses": session.move.world.poses.tolist(), "checkpoint": session.checkpoint.model_dump()}
    try:
        pixels = _painter(os.getpid(), opening).paint(json.dumps(moment), 3 * size[0] * size[1])
    except BaseException:  # even after Ctrl+C, half an answer may be left in the pipe
        _painter.cache_clear()
        raise
    return np.frombuffer(bytearray(pixels), np.uint8).reshape(size[1], size[0], 3)


class _Painter:
    """One drawing process. sim/view/export/picture_process.py is the other end."""

    def __init__(self, opening: str) -> None:
        self._complaints = TemporaryFile()  # noqa: SIM115
        self._child = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
            # These keep a Ctrl+C between pictures from ending it, on POSIX and on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._unsent = opening + "\n"
        self._one_at_a_time = Lock()
        weakref.finalize(self, _stop, self._child, self._complaints.close)

    def paint(self, moment: str, length: int) -> bytes:
        child, pixels = self._child, b""
        assert child.stdin and child.stdout, "both were asked for"
        with self._one_at_a_time, suppress(OSError):  # it has died, and its last words say why
            (watchdog := Timer(_LONGEST_S, child.kill)).start()
            try:
                child.stdin.write(f"{self._unsent}{moment}\n".encode())
                child.stdin.flush()
                self._unsent, pixels = "", child.stdout.read(length)
            finally:
                watchdog.cancel()
        if len(pixels) < length:
            self._complaints.seek(0)
            *_, cause = ["It took too long.", *self._complaints.read().decode(errors="replace").splitlines()]
            raise InputError(f"No picture could be drawn. {cause}")
        return pixels


@lru_cache(_KEPT)
def _painter(process_id: int, opening: str) -> _Painter:
    """Return the painter of a scene and size. A forked process must not share its parent's."""
    return _Painter(opening)


def _stop(child: "subprocess.Popen[bytes]", close_file: Callable[[], None]) -> None:
    with suppress(OSError), child:
        child.kill()
    close_file()
