"""Writes a stream of pictures as MP4 or GIF, one at a time."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from sim.files.writing import written_atomically


def write_mp4(pictures: Iterator[Image.Image], out: Path, rate: int) -> None:
    """Write pictures as H.264 video, at `rate` frames a second."""
    import av

    with written_atomically(out) as draft, av.open(str(draft), "w", format="mp4") as file:
        stream = file.add_stream("libx264", Fraction(rate), options={"crf": "21", "preset": "veryfast"})
        stream.pix_fmt = "yuv420p"
        for number, picture in enumerate(pictures):
            if not number:  # H.264 takes even sizes only
                stream.width, stream.height = (side - side % 2 for side in picture.size)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(picture), format="rgb24")))
        file.mux(stream.encode())


def write_gif(pictures: Iterator[Image.Image], out: Path, rate: int) -> None:
    """Write pictures as a looping GIF, at `rate` frames a second.

    Each picture's changed part is written as it comes: Pillow's own saver holds a whole game in memory.
    """
    with written_atomically(out) as draft, draft.open("wb") as file:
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
