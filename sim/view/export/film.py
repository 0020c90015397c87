"""Films an excerpt of a recording into a video file."""

from collections.abc import Callable
from pathlib import Path

from sim.replay.excerpt import Excerpt
from sim.replay.timeline import Timeline
from sim.view.export.pictures import OffscreenRenderer, Size
from sim.view.export.video import write_gif, write_mp4
from sim.view.render.orbit import Orbit
from sim.view.sound import FASTEST_HEARD, Soundtrack

_RATES = {".mp4": 30, ".gif": 20}  # frames a second


class Film:
    """A video that is yet to be drawn: an .mp4 with sound, or a .gif."""

    def __init__(self, excerpt: Excerpt, out: Path, speed: float, linger: bool) -> None:
        """Choose the frames. With `linger`, the last is held so that its caption can be read."""
        self._timeline = timeline = Timeline(excerpt.recording, excerpt.turn)
        self._out, self._speed, self._rate = out, speed, _RATES[out.suffix.lower()]
        self._start, self._end = timeline.position_of(excerpt.first), timeline.position_of(excerpt.last)
        self._positions = timeline.sampled(self._start, self._end, speed / self._rate, linger)
        self.frames = len(self._positions)

    def shoot(
        self, size: Size, quality: str, progress: Callable[[], object], view: Orbit | None = None
    ) -> None:
        """Draw each frame and write the file, from the game's first view unless another is given."""
        timeline, speed, setup = self._timeline, self._speed, self._timeline.recording.setup
        renderer = OffscreenRenderer(setup.scene, setup.layout, size, quality)
        pictures = renderer.film(timeline, self._positions, speed / self._rate, progress, view)
        if self._out.suffix.lower() == ".gif":
            write_gif(pictures, self._out, self._rate)
        else:
            sound = Soundtrack(timeline).mixed(self._start, self._end, speed)
            write_mp4(pictures, self._out, self._rate, sound if speed <= FASTEST_HEARD else None)
