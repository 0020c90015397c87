"""Thins a recording's frames to the keys that an animation needs."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array

TOLERANCE_MM = 0.05
TOLERANCE_OF_ROTATION = 0.0005  # in each part of a quaternion, which is about a tenth of a degree in all
_TOLERANCES = np.array([TOLERANCE_MM] * 3 + [TOLERANCE_OF_ROTATION] * 4)


class Track(NamedTuple):
    """One piece's keys, between which it moves evenly. A pose is NaN from when the piece leaves play."""

    ticks: Array
    poses: Array


def tracks_of(frames: Iterable[tuple[int, Array]], last_tick: int) -> list[Track]:
    """Return a track for each row of the poses, which keeps within the tolerances at every tick.

    A piece gets a key when it has strayed from its last one, so a pile at rest costs nothing.
    """
    frames = iter(frames)
    tick, poses = next(frames)
    held, keyed_at = poses.copy(), np.full(len(poses), tick)
    every_row = np.arange(len(poses))
    keys = [np.column_stack([every_row, keyed_at, held])]

    def add(rows: np.typing.NDArray[np.intp], tick: int) -> None:
        keys.append(np.column_stack([rows, np.full(len(rows), tick), held[rows]]))
        keyed_at[rows] = tick

    for tick, poses in frames:
        # A quaternion and its negative are one rotation, and some players would go the long way round.
        poses = poses.copy()
        poses[(poses[:, 3:] * held[:, 3:]).sum(axis=1) < 0, 3:] *= -1
        came_or_went = np.isnan(poses[:, 0]) != np.isnan(held[:, 0])
        rows = np.flatnonzero(came_or_went | (np.abs(poses - held) > _TOLERANCES).any(axis=1))
        add(rows[keyed_at[rows] < tick - 1], tick - 1)  # it was still until now
        held[rows] = poses[rows]
        add(rows, tick)
    add(every_row[keyed_at < last_tick], last_tick)
    table = np.concatenate(keys)
    table = table[np.argsort(table[:, 0], kind="stable")]
    by_row = np.split(table, np.searchsorted(table[:, 0], every_row[1:]))[: len(every_row)]
    return [Track(own[:, 1], own[:, 2:]) for own in by_row]
