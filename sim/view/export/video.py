"""Films an excerpt of a recording as MP4 or GIF, one picture at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import OutputContainer
from PIL import GifImagePlugin, Image, ImageChops

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.files.writing import written_slowly
from sim.replay.excerpt import Excerpt
from sim.replay.timeline import Timeline
from sim.view.export.pictures import OffscreenRenderer, Size
from sim.view.render.orbit import Orbit
from sim.view.sound import FASTEST_HEARD, SAMPLE_RATE, Soundtrack

_RATES = {".mp4": 30, ".gif": 20}  # frames a second

# Players guess at the colours of a video that does not name them.
_H264 = {
    "crf": "21",
    "preset": "veryfast",
    "colorspace": "bt709",
    "color_primaries": "bt709",
    "color_trc": "bt709",
    "color_range": "tv",
}


class Film:
    """A video that is yet to be drawn: an .mp4 with sound, or a .gif."""

    def __init__(self, excerpt: Excerpt, out: Path, speed: float, linger: bool, dwell: bool = False) -> None:
        """Choose the frames. With `linger`, the last is held so that its caption can be read.

        With `dwell`, each fall and catch is in slow motion.
        """
        self._timeline = timeline = Timeline(excerpt.recording, excerpt.turn)
        self._out, self._speed, self._rate = out, speed, _RATES[out.suffix.lower()]
        start, end = timeline.position_of(excerpt.first), timeline.position_of(excerpt.last)
        positions = timeline.sampled(start, end, speed / self._rate, linger, dwell)
        self._speeds = (
            np.diff(positions, prepend=2 * start - positions[:2][-1]) * self._rate / TICKS_PER_SECOND
        )
        self._positions = positions.clip(max=end)
        self.frames = len(self._positions)

    def shoot(
        self,
        size: Size,
        quality: str,
        progress: Callable[[], object],
        view: Orbit | None = None,
        motion: bool = True,
    ) -> None:
        """Draw each frame and write the file, from the game's first view unless another is given.

        Without `motion`, the camera follows nothing, as with the setting of that name.
        """
        timeline, speed, setup = self._timeline, self._speed, self._timeline.recording.setup
        renderer = OffscreenRenderer(setup.scene, setup.layout, size, quality, motion)
        frames = zip(self._positions.tolist(), self._speeds.tolist(), strict=True)
        pictures = renderer.film(timeline, frames, self._rate, progress, view)
        if self._out.suffix.lower() == ".gif":
            write_gif(pictures, self._out, self._rate)
        else:
            sound = Soundtrack(timeline).mixed(self._positions, self._rate)
            write_mp4(pictures, self._out, self._rate, sound if speed <= FASTEST_HEARD else None)


def write_mp4(pictures: Iterator[Image.Image], out: Path, rate: int, sound: Iterator[Array] | None) -> None:
    """Write pictures as H.264 video at `rate` frames a second, with mono sound that comes by the second."""
    with (
        written_slowly(out, _copy_with_index_first) as nameless,
        _closing(av.open(nameless, "w", "mp4")) as file,
    ):
        video = file.add_stream("libx264", Fraction(rate), options=_H264)
        codec = video.codec_context
        codec.pix_fmt = "yuv420p"
        audio = file.add_stream("aac", SAMPLE_RATE, layout="mono") if sound else None
        shares: list[Array] = []  # The present second's sound is divided among the frames to come.
        for number, picture in enumerate(pictures):
            if not number:  # H.264 takes even sizes only
                codec.width, codec.height = (side - side % 2 for side in picture.size)
            pixels = np.asarray(picture.crop((0, 0, codec.width, codec.height)))
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            file.mux(video.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))
            if audio and sound:
                shares = shares or np.array_split(next(sound), rate)
                samples = av.AudioFrame.from_ndarray(shares.pop(0)[None].astype("f4"), "fltp", "mono")
                samples.sample_rate = SAMPLE_RATE
                file.mux(audio.encode(samples))
        file.mux(video.encode())
        if audio:
            file.mux(audio.encode())


@contextmanager
def _closing(file: OutputContainer) -> Iterator[OutputContainer]:
    """Close a video afterwards. After a failure, such as a full disk, its own error would hide the cause."""
    try:
        yield file
    except BaseException:
        with suppress(av.FFmpegError, OSError):
            file.close()
        raise
    file.close()


def _copy_with_index_first(source: IO[bytes], draft: Path) -> None:
    """Copy an MP4 file with its index before its pictures, so that it plays while it downloads."""
    with (
        av.open(source, "r", "mp4") as old,
        av.open(str(draft.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as new,
    ):
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        for packet in old.demux():
            if packet.size:
                packet.stream = streams[packet.stream_index]
                new.mux(packet)


def write_gif(pictures: Iterator[Image.Image], out: Path, rate: int) -> None:
    """Write pictures as a looping GIF, at `rate` frames a second.

    Each picture's changed part is written as it comes: Pillow's own saver holds a whole game in memory.
    """
    with written_slowly(out) as file:
        first = next(pictures)
        palette = first.quantize(256, Image.Quantize.FASTOCTREE, kmeans=4)
        file.writelines(GifImagePlugin.getheader(palette.copy(), info={"loop": 0, "optimize": False})[0])
        before = None
        for picture in chain([first], pictures):
            frame = picture.quantize(palette=palette, dither=Image.Dither.NONE)
            box = (
                (ImageChops.difference(picture, before).getbbox() or (0, 0, 1, 1))
                if before
                else (0, 0, *picture.size)
            )
            file.writelines(
                GifImagePlugin.getdata(frame.crop(box), box[:2], duration=1000 / rate, disposal=1)
            )
            before = picture
        file.write(b";")
