"""Sends poses as what has changed since the last that crossed the same link."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from sim.engine.geometry import Array
from sim.engine.layout import JAWS, MAX_PIECES
from sim.frozen import Frozen
from sim.replay.clips import MAX_STEPS, POSE_STEPS

_Row = Annotated[int, Field(ge=0, lt=MAX_PIECES + len(JAWS))]
_Change = Annotated[int, Field(ge=-2 * MAX_STEPS, le=2 * MAX_STEPS)]


class _Changes(Frozen):
    rows: Annotated[int, Field(ge=0, le=MAX_PIECES + len(JAWS))]
    moved: list[tuple[_Row, _Change, _Change, _Change, _Change, _Change, _Change, _Change]]
    gone: list[_Row]


class PoseChanges:
    """One end's memory of the poses that last crossed a link. A piece that is out of play counts as all 0."""

    def __init__(self) -> None:
        self._steps = np.zeros((0, 7), np.int64)

    def since_last(self, poses: Array) -> dict[str, Any]:
        """Return the rows that have moved, with by how much, and those that have left play."""
        steps = np.clip(np.rint(np.nan_to_num(poses) * POSE_STEPS), -MAX_STEPS, MAX_STEPS).astype(np.int64)
        steps[np.isnan(poses).any(axis=1)] = 0
        change, self._steps = steps - self._resized(len(steps)), steps
        changed, present = change.any(axis=1), steps.any(axis=1)
        moved = np.flatnonzero(changed & present)
        return {
            "rows": len(steps),
            "moved": np.column_stack([moved, change[moved]]).tolist(),
            "gone": np.flatnonzero(changed & ~present).tolist(),
        }

    def after(self, given: object) -> Array:
        """Return the poses after some changes, or raise ValueError if those are malformed."""
        changes = _Changes.model_validate(given)
        moved = np.array(changes.moved, np.int64).reshape(-1, 8)
        if max([*changes.gone, *moved[:, 0]], default=-1) >= changes.rows:
            raise ValueError("a pose belongs to no piece")
        steps = self._resized(changes.rows).copy()
        steps[moved[:, 0]] += moved[:, 1:]
        steps[changes.gone] = 0
        self._steps = np.clip(steps, -MAX_STEPS, MAX_STEPS)
        poses: Array = self._steps / POSE_STEPS
        lengths = np.linalg.norm(poses[:, 3:], axis=1)
        poses[lengths == 0] = np.nan
        poses[:, 3:] /= lengths[:, None]
        return poses

    def _resized(self, rows: int) -> Any:
        return self._steps if len(self._steps) == rows else np.zeros((rows, 7), np.int64)


def _read(given: object, info: ValidationInfo) -> Array:
    assert isinstance(info.context, PoseChanges), "the codec gives it"
    return info.context.after(given)


def _written(poses: Array, info: SerializationInfo) -> dict[str, Any]:
    assert isinstance(info.context, PoseChanges), "the codec gives it"
    return info.context.since_last(poses)


# The type of a message's field that holds a row for each piece.
Poses = Annotated[Array, PlainValidator(_read), PlainSerializer(_written)]
