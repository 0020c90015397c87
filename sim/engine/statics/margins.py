"""Works out how stiff an engine's contacts must be for each stack to hold what statics says that it holds.

An engine's contacts give a little under load. That costs nothing far from a stack's limit, but near it there
are two ways to fall too soon. The stack leans on its soft joints, by an angle that must be a small part of
its margin. It also springs on them, with an energy that must be too little to lift it over its edge.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from sim.engine.geometry import Array, Pose
from sim.engine.layout import TABLE, Layout, Snapshot
from sim.engine.statics import CannotJudgeError
from sim.engine.statics.patches import SETTLED_TOUCH_MM, Patch, patches_of
from sim.frozen import ByIdentity

if TYPE_CHECKING:
    from sim.engine.statics.analysis import Limit

_LEANING = 100.0  # These three factors were measured on arches, overhangs and columns.
_SPRINGING = 32.0
_DROOPING = 120.0  # This keeps the end of an overhang within a quarter of a millimetre, whatever its margin.
# No stack is given more stiffness than these margins need. Slipping depends less on stiffness than tipping.
_LEAST_MARGIN_DEG = {"tipped": 1.0, "slid": 2.0}
_FAR_DEG = 5.0  # A stack whose joints are level or upright is far from its limit at a greater margin.
_CLOSE_DEG = 3.0  # A tilted stack with a smaller margin than this counts as being at its limit.
_LOST_DEG = -2.0  # A stack that is this far past its limit falls at any stiffness.
_MOST_PIECES = 100  # The analysis of a larger stack would hold up the table for seconds.
_BROKEN_MM = 1.0  # Once most of its pieces have moved this far, a stack is no longer the one that was judged.
_FALLEN_MM = 5.0  # A stack that cannot stand is watched until most of its pieces have moved this far.
_STILL_MM = 0.05  # A piece that goes less far in a glance is still enough to be judged.
_TURN_MM = 120.0  # A change of quaternion counts as this much movement, which makes a degree about 1 mm.
_GLANCE_TICKS = 10
_PATIENCE_TICKS = 600  # A stack that statics cannot hold has been misjudged if it has not fallen by now.


class Stack:
    """Some pieces that lean on each other, with the ways in which they can give way."""

    def __init__(self, layout: Layout, poses: Snapshot, patches: Sequence[Patch]) -> None:
        # SciPy takes a third of a second to import, which a table with no stack is spared.
        from sim.engine.statics.analysis import Statics

        self.rows = [layout.rows[name] for name in poses]
        self.at_ridges = {name for patch in patches if patch.is_ridge for name in patch[:2]} & poses.keys()
        self._lies_level = not any(0.02 < abs(patch.normal[2]) < 0.999 for patch in patches)
        self._statics = Statics(layout, poses, patches)
        self.stands = self._statics.stands
        self._level_limits: list[Limit] = []
        self._tilted_limits: dict[int, list[Limit]] = {}
        if self.stands:
            foot_mm = min(patch.corners[:, 2].min() for patch in patches)
            self._height_mm = max(float(np.mean([at[2] for at in poses.values()]) - foot_mm), 1)
            self._compliance = self._statics.compliance(least_width_mm=self._height_mm / 10)
            self._level_limits = self._statics.rough_limits(range(0, 360, 90))

    def margins_deg(self, gravity: Array) -> list[tuple[float, str]]:
        """Return how much more tilt would set each of the stack's mechanisms going, and how it would go."""
        limits = list(self._level_limits)
        if self.stands and gravity[:2].any():
            bearing = round(math.degrees(math.atan2(gravity[1], gravity[0]))) % 360
            if bearing not in self._tilted_limits:
                self._tilted_limits[bearing] = self._statics.limits([bearing])
            limits = self._tilted_limits[bearing] + [each for each in limits if each.how == "tipped"]
        return [(limit.margin_deg(gravity), limit.how) for limit in limits if limit.how]

    def is_collapsing(self, gravity: Array) -> bool:
        """Say whether the stack cannot stand, or has just been tilted past its limit."""
        return not self.stands or any(_LOST_DEG < degrees < -0.01 for degrees, _ in self.margins_deg(gravity))

    def is_at_limit(self, gravity: Array) -> bool:
        """Say whether the stack has been tilted to within a few degrees of its limit, on either side."""
        margins = self.margins_deg(gravity) if gravity[:2].any() else []
        return any(_LOST_DEG < degrees < _CLOSE_DEG for degrees, _ in margins)

    def stiffness(self, gravity: Array) -> float:
        """Return the stiffness that a joint needs for each gram of its lighter piece, in 1/s²."""
        margins = [(degrees, how) for degrees, how in self.margins_deg(gravity) if how in _LEAST_MARGIN_DEG]
        if not margins or min(margins)[0] < _LOST_DEG:
            return 0
        needs = [_DROOPING * self._compliance.droop_mm]
        is_far = min(margins)[0] > _FAR_DEG and self._lies_level and not gravity[:2].any()
        for degrees, how in () if is_far else margins:
            margin = math.radians(max(degrees, _LEAST_MARGIN_DEG[how]))
            needs.append(_LEANING * self._compliance.lean_per_mm / margin)
            if how == "tipped" or self.at_ridges:
                needs.append(_SPRINGING * self._compliance.sag_mm / (self._height_mm * margin**2))
        return math.hypot(*gravity) * max(needs)


class Margins:
    """Follows the stacks on a table, and judges them again whenever they have come to rest in a new way."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._stacks: Sequence[Stack] = ()
        self._judged: Array = np.empty((0, 7))
        self._glanced = self._judged
        self._gravity = [0.0] * 3
        self._stiffness = 0.0
        self.is_at_limit = False  # Whether some stack has been tilted to about its limit.
        self._ticks = self._ticks_since_changed = 0

    def is_collapsing(self, gravity: Array) -> bool:
        """Say whether statics cannot hold some stack, however slowly it has begun to move."""
        is_recent = self._ticks_since_changed < _PATIENCE_TICKS
        return is_recent and any(stack.is_collapsing(gravity) for stack in self._stacks)

    @property
    def standing(self) -> set[str]:
        """The pieces of the stacks that statics can hold."""
        return {self._layout.moving[row].name for stack in self._stacks if stack.stands for row in stack.rows}

    @property
    def at_ridges(self) -> set[str]:
        """The pieces that meet another edge to edge, as two cards that lean together do."""
        return {name for stack in self._stacks for name in stack.at_ridges}

    def stiffness(self, poses: Array, gravity: Array) -> float:
        """Take in the poses before a tick, and return the most stiffness that any stack needs."""
        self._ticks += 1
        self._ticks_since_changed += 1
        stacks, is_tilted = self._stacks, gravity.tolist() != self._gravity
        if is_tilted:
            self._gravity, self._ticks_since_changed = gravity.tolist(), 0
        if self._ticks == 1:
            self._judge(poses[: len(self._layout.moving)])
        elif self._ticks % _GLANCE_TICKS == 0:
            self._glance(poses[: len(self._layout.moving)])
        if is_tilted or self._stacks != stacks:
            self._stiffness = max((stack.stiffness(gravity) for stack in self._stacks), default=0.0)
            self.is_at_limit = any(stack.is_at_limit(gravity) for stack in self._stacks)
        return self._stiffness

    def _glance(self, poses: Array) -> None:
        """Forget the stacks that have broken up, and judge again pieces that lie still in a new way."""
        moved_mm = _moved_mm(self._judged, poses)
        if moved_mm.max() > _BROKEN_MM:
            self._stacks = [
                stack
                for stack in self._stacks
                if np.median(moved_mm[stack.rows]) < (_BROKEN_MM if stack.stands else _FALLEN_MM)
            ]
            if _moved_mm(self._glanced, poses).max() < _STILL_MM:
                self._judge(poses)
        self._glanced = poses.copy()

    def _judge(self, poses: Array) -> None:
        self._judged = self._glanced = poses.copy()
        self._ticks_since_changed = 0
        present = zip(self._layout.rows, map(tuple, poses.tolist()), strict=False)
        self._stacks = _stacks_of(
            ByIdentity(self._layout), tuple(each for each in present if not math.isnan(each[1][0]))
        )


@lru_cache(maxsize=2)  # The lab builds many worlds of one stack.
def _stacks_of(key: ByIdentity[Layout], placed: tuple[tuple[str, Pose], ...]) -> Sequence[Stack]:
    """Return each group of pieces that statics can judge, except a piece that lies alone on the table."""
    if not key.value.physics.gravity_mm_s2 or not placed:
        return ()
    poses, stacks = dict(placed), []
    for names, patches in touching_groups(poses, patches_of(key.value, poses, SETTLED_TOUCH_MM)):
        if len(names) <= _MOST_PIECES and any(patch.b != TABLE for patch in patches):
            try:
                stacks.append(Stack(key.value, {name: poses[name] for name in names}, patches))
            except CannotJudgeError:
                continue
    return stacks


def touching_groups(poses: Snapshot, patches: Sequence[Patch]) -> Iterator[tuple[list[str], list[Patch]]]:
    """Yield each group of moving pieces that touch one another, with its patches."""
    groups = {name: [name] for name in poses}
    for a, b, *_ in patches:
        if b in groups and groups[a] is not groups[b]:
            groups |= dict.fromkeys(groups[a] + groups[b], groups[a] + groups[b])
    for names in {group[0]: group for group in groups.values()}.values():
        yield sorted(names), [patch for patch in patches if groups[patch.a] is names]


def _moved_mm(before: Array, after: Array) -> Array:
    """Return how far each piece has moved. One that has come or gone has moved a long way."""
    change = after - before
    shifts, turns = change[:, :3], change[:, 3:]
    moved: Array = np.fmax(
        np.sqrt(np.vecdot(shifts, shifts)) + np.sqrt(np.vecdot(turns, turns)) * _TURN_MM, 0
    )
    moved[np.isnan(before[:, 0]) != np.isnan(after[:, 0])] = math.inf
    return moved
