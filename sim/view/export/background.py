"""Films a recording in a process of its own, which goes on to the end even if the window is closed."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from sim.errors import InputError
from sim.files.writing import draft_beside, move_to_free_name
from sim.replay.excerpt import Excerpt, excerpt_of_move
from sim.replay.recording import open_recording
from sim.view.folders import make_folder
from sim.view.render.orbit import Orbit
from sim.view.ui import palette

_NICENESS = 5  # so that the game keeps its pace


class VideoJob(NamedTuple):
    """What to film, from where, and into which file."""

    recording: Path
    part: tuple[int, int] | int  # its first and last tick, or a move, by how many came before it
    out: Path  # it is numbered if that name is taken by the time that the video is finished
    view: Orbit
    size: tuple[int, int]
    speed: float = 1
    quality: str = "auto"
    colour_blind: bool = False

    def to_json(self) -> str:
        """Return the job as ASCII, which holds even a path that is not valid Unicode."""
        return json.dumps(self._asdict() | {"view": asdict(self.view)}, default=str)

    @classmethod
    def from_json(cls, text: str) -> "VideoJob":
        """Return the job that `to_json` wrote."""
        fields = json.loads(
            text, object_hook=lambda found: {key: _tupled(each) for key, each in found.items()}
        )
        paths = {key: Path(fields[key]) for key in ("recording", "out")}
        return cls(**fields | paths | {"view": Orbit(**fields["view"])})


def _tupled(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value


class BackgroundFilm:
    """A job under way. Once it is `finished`, it has written `out` unless there is an `error`."""

    def __init__(self, job: VideoJob) -> None:
        self.out = job.out
        self.progress, self.finished, self.error = 0.0, False, ""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin, "it was asked for"
        with suppress(OSError), self._process.stdin as pipe:  # a process that has died is reported below
            pipe.write(job.to_json().encode())
        Thread(target=self._follow, daemon=True).start()

    def cancel(self) -> None:
        """Stop the work. It leaves no file, unless that was already whole."""
        self._process.kill()

    def _follow(self) -> None:
        assert self._process.stdout, "it was asked for"
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # a driver may print too
                    match json.loads(line):
                        case {"progress": progress}:
                            self.progress = progress
                        case {"out": out}:
                            self.out = Path(out)
                        case {"error": error}:
                            self.error = error
        if self._process.wait() and not self.error:
            self.error = "The drawing stopped unexpectedly. The command tabletop doctor may say why."
        self.finished = True


def _tell(**news: object) -> None:
    with suppress(OSError):  # the window has been closed
        os.write(1, json.dumps(news).encode() + b"\n")


def _film(job: VideoJob) -> None:
    from sim.view.export.video import Film  # the window need not load the codecs

    recording, part = open_recording(job.recording), job.part
    excerpt = excerpt_of_move(recording, part) if isinstance(part, int) else Excerpt(recording, *part)
    draft = draft_beside(job.out)
    film, drawn = Film(excerpt, draft, job.speed, linger=isinstance(part, int)), count(1)
    make_folder(job.out.parent)
    palette.choose(job.colour_blind)
    film.shoot(job.size, job.quality, lambda: _tell(progress=next(drawn) / film.frames), job.view)
    _tell(out=str(move_to_free_name(draft, job.out)))


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(_NICENESS)
    try:
        _film(VideoJob.from_json(sys.stdin.read()))
    except InputError as refusal:
        _tell(error=str(refusal))
        sys.exit(2)
