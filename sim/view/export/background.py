"""Films a recording in a process of its own, which goes on to the end even if the window is closed."""

import subprocess
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from sim.errors import InputError
from sim.files.writing import draft_beside, move_to_free_name
from sim.processes import Channel, Child, lower_priority
from sim.replay.excerpt import Excerpt, excerpt_of_move
from sim.replay.recording import open_recording
from sim.view.folders import make_folder
from sim.view.render.orbit import Orbit
from sim.view.ui import palette

_NICENESS = 5  # The game must keep its pace meanwhile.
_LONGEST_SILENCE_S = 600  # A process that reports no progress for this long has hung.
_EXITING_S = 10


class VideoJob(NamedTuple):
    """What to film, from where, and into which file."""

    recording: Path
    # This is a first and a last tick, or the number of moves before the one to film.
    part: tuple[int, int] | int
    out: Path  # A number is added if this name is taken by the time that the video is finished.
    view: Orbit
    size: tuple[int, int]
    speed: float = 1
    quality: str = "auto"
    colour_blind: bool = False
    motion: bool = True


class BackgroundFilm:
    """A job under way. Once it is `finished`, it has written `out` unless there is an `error`."""

    def __init__(self, job: VideoJob) -> None:
        self.out = job.out
        self.progress, self.finished, self.error = 0.0, False, ""
        self._child = Child(__name__, "serve", grace_s=None, stderr=subprocess.DEVNULL)
        with suppress(OSError):  # If it has died, `_follow` says so.
            self._child.send(job)
        Thread(target=self._follow, daemon=True).start()

    def cancel(self) -> None:
        """Stop the work. It leaves no file, unless that was already whole."""
        self._child.close()

    def _follow(self) -> None:
        with suppress(EOFError):
            while self._child.poll(_LONGEST_SILENCE_S):
                match self._child.receive():
                    case "progress", progress:
                        self.progress = progress
                    case "out", out:
                        self.out = out
                    case "error", error:
                        self.error = error
        if self._child.close(_EXITING_S) != 0 and not self.error:
            self.error = "The drawing stopped unexpectedly. The command tabletop doctor may say why."
        self.finished = True


def serve(window: Channel) -> None:
    """Film the job that the window sends. This runs in the child process."""

    def tell(topic: str, news: object) -> None:
        with suppress(OSError):  # The window has been closed.
            window.send((topic, news))

    lower_priority(_NICENESS)
    try:
        _film(window.receive(), tell)
    except InputError as refusal:
        tell("error", str(refusal))


def _film(job: VideoJob, tell: Callable[[str, object], None]) -> None:
    from sim.view.export.video import Film  # The window need not load the codecs.

    recording, part = open_recording(job.recording), job.part
    excerpt = excerpt_of_move(recording, part) if isinstance(part, int) else Excerpt(recording, *part)
    draft = draft_beside(job.out)
    is_a_move, drawn = isinstance(part, int), count(1)
    film = Film(excerpt, draft, job.speed, linger=is_a_move, dwell=is_a_move and job.motion)
    make_folder(job.out.parent)
    palette.choose(job.colour_blind)
    film.shoot(
        job.size, job.quality, lambda: tell("progress", next(drawn) / film.frames), job.view, job.motion
    )
    tell("out", move_to_free_name(draft, job.out))
