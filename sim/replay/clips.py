"""Packs up to a second of poses into one message that can be read without any other."""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array

MAX_FRAMES = 60

# A pose is stored as whole steps: so many to a mm, and to a unit of a quaternion, which is then fine enough
# to match at the tip of a tail.
POSE_STEPS = np.array([100.0] * 3 + [16384.0] * 4)
MAX_STEPS = 2**30
_ABSENT = -(2**31)
_HEAD = struct.Struct("<HH")  # frames, rows


class Frames(NamedTuple):
    """A clip's unpacked contents: the rounded poses, and a checksum of each exact pose."""

    poses: Array  # frame, row, 7
    checksums: NDArray[np.uint8]  # frame, row


def checksums(poses: Array) -> NDArray[np.uint8]:
    """Return a one-byte checksum of each pose's exact bits, by which a difference is traced to a piece."""
    octets = np.ascontiguousarray(np.nan_to_num(poses), dtype="<f8").view(np.uint8)
    return np.asarray(octets @ np.arange(1, 112, 2, dtype=np.uint8), dtype=np.uint8)


def pack(ticks: Sequence[int], frames: Sequence[Array]) -> bytes:
    """Return the bytes of a clip that holds these ticks' poses, rounded and compressed."""
    poses = np.array(frames)
    rounded = np.clip(np.rint(poses * POSE_STEPS), -MAX_STEPS, MAX_STEPS)
    steps = np.where(np.isnan(poses), _ABSENT, rounded).astype("<i4")
    change = np.diff(steps, axis=0, prepend=np.zeros_like(steps[:1]))
    # Zigzag numbers, laid out by byte, then piece, then time, leave long runs of zeros to compress.
    zigzag = ((change << 1) ^ (change >> 31)).view(np.uint8).reshape(*change.shape, 4)
    body = zigzag.transpose(3, 1, 2, 0).tobytes() + checksums(poses).T.tobytes()
    return _HEAD.pack(*poses.shape[:2]) + np.array(ticks, dtype="<u4").tobytes() + zlib.compress(body, 3)


class Clip:
    """Up to a second of poses, packed until they are needed, so that a long recording takes little memory."""

    def __init__(self, data: bytes, rows: int | None = None) -> None:
        """Take a packed clip, or raise ValueError if it has not so many rows."""
        frames, own_rows = _HEAD.unpack_from(data)
        if not 0 < frames <= MAX_FRAMES or rows not in (None, own_rows):
            raise ValueError("a clip does not fit the scene")
        self.ticks = np.frombuffer(data, "<u4", frames, _HEAD.size).astype(np.int64)
        self.data, self.rows = data, own_rows

    def unpack(self) -> Frames:
        """Return the clip's poses and checksums, or raise ValueError if it is damaged."""
        frames, rows = len(self.ticks), self.rows
        size = frames * rows * 29
        try:
            packed = self.data[_HEAD.size + 4 * frames :]
            body = np.frombuffer(zlib.decompressobj().decompress(packed, size + 1), np.uint8)
        except zlib.error as error:
            raise ValueError("a clip's poses do not unpack") from error
        if len(body) != size:
            raise ValueError("a clip's poses are of the wrong size")
        planes, sums = np.split(body, [frames * rows * 28])
        zigzag = planes.reshape(4, rows, 7, frames).transpose(3, 1, 2, 0).copy().view("<u4")[..., 0]
        steps = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), axis=0, dtype="<u4").view("<i4")
        poses = np.where(steps == _ABSENT, np.nan, steps / POSE_STEPS)
        poses[..., 3:] /= np.maximum(np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True), 1e-9)
        return Frames(poses, sums.reshape(rows, frames).T)
