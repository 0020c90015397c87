"""The pincher: two hinged jaws on a carriage that stands in for the hand. It holds by friction alone."""

import math
from itertools import pairwise
from operator import sub

from sim.engine.backend import Joints, Mechanism
from sim.engine.geometry import Pose, Vector, clamped, from_degrees
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, PincherDesign
from sim.engine.shapes import Box, Shape

JAW, TONGS = "jaw", "tongs"  # These name the shapes of the usual pincher's jaw, and of a level one's.
USUAL_GAP_MM = PincherDesign().gap_mm  # The jaws open this wide, unless a scene says otherwise.
MAX_TILT_DEG = 60.0
LEVEL_DEG = 90.0  # This is the tilt of a level pincher, whatever it is told.
LOWEST_TIP_MM = 0.3  # The hand stops this far short of the table.
REACH_MM = 400.0
LAG_S = 1 / 36  # The pincher trails a moving hand by this time, closing 60% of the distance in each tick.

_PRELOAD_MM = 1.0  # A hand that is a spring holds its place as if it were already held back this far.
_YAW_SPEED_RAD_S = 7.0
_TILT_SPEED_RAD_S = 4.0
_TIP_HALF_WIDTH_MM = 2.5
_JAW_SPEED_MM_S = 28.0
_TONGS_MM, _PAD_MM, _TONGS_THICKNESS_MM = 90.0, 24.0, 2.5


class Pincher:
    """Follows commands through motors of capped speed and force, so it lags, stalls and slips.

    It runs at every tick, so it works in plain floats, which are several times as quick as small arrays.
    """

    state: PincherCommand  # This is its actual position, heading, gap and tilt, which lag behind its command.

    def __init__(
        self, mechanism: Mechanism, settings: PincherDesign, jaw_length_mm: float, start: PincherCommand
    ) -> None:
        self.travel_mm = 0.0  # No point of the tips moves farther than this in the coming tick.
        self._mechanism = mechanism
        self._settings = settings
        self._length = jaw_length_mm
        self._half_gap_mm = settings.gap_mm / 2
        self._push_force_n = settings.push_force_n
        self._velocity: Joints = (0.0,) * 7
        self._move_to(self._target_joints(start, math.radians(start.yaw_deg)))
        mechanism.set_joints(self._joints, self._velocity)

    def distance_mm(self, command: PincherCommand) -> float:
        """Return how far the tips must go to obey a command: by shifting or by turning, whichever is more."""
        now, target = self._joints, self._target_joints(command, self._joints[3])
        return max(math.dist(target[:3], now[:3]), math.dist(target[3:5], now[3:5]) * self._half_gap_mm)

    def bounds(self, margin_mm: float) -> tuple[Vector, Vector]:
        """Return the low and high corners of a box round the whole pincher and a margin, in mm."""
        side = self._half_gap_mm + 6 + margin_mm
        below = side if self._settings.level else margin_mm + _TIP_HALF_WIDTH_MM
        (x, y, z), (hinge_x, hinge_y, hinge_z) = self.state.tip, self._hinge
        return (
            (min(x, hinge_x) - side, min(y, hinge_y) - side, z - below),
            (max(x, hinge_x) + side, max(y, hinge_y) + side, hinge_z + side),
        )

    def jaw_poses(self) -> tuple[Pose, Pose]:
        """Return the pose of each jaw, whose origin is at the hinge."""
        yaw, tilt, first, second = map(math.degrees, self._joints[3:])
        hinge = self._hinge
        return hinge + from_degrees(first, tilt, yaw), hinge + from_degrees(second, -tilt, yaw + 180)

    def steer(self, command: PincherCommand | None) -> None:
        """Choose the speeds for the coming tick. With no command, the pincher holds where it is."""
        settings, target = self._settings, self._target_joints(command or self.state, self._joints[3])
        errors = map(sub, target, self._joints)
        # It must arrive in the end, so that a still hand records nothing.
        x, y, z, yaw, tilt, first, second = [0.0 if -1e-5 < error < 1e-5 else error for error in errors]
        behind_mm = math.hypot(x, y, z)
        if settings.stiffness_n_mm:
            self._push_force_n = min(
                settings.stiffness_n_mm * (behind_mm + _PRELOAD_MM), settings.push_force_n
            )
        braking = math.sqrt(settings.acceleration_mm_s2 * behind_mm)
        x, y, z = _capped(x / LAG_S, y / LAG_S, z / LAG_S, min(settings.speed_mm_s, braking))
        last_x, last_y, last_z = self._velocity[:3]
        x, y, z = _capped(x - last_x, y - last_y, z - last_z, settings.acceleration_mm_s2 / TICKS_PER_SECOND)
        x, y, z = last_x + x, last_y + y, last_z + z
        yaw = clamped(yaw / LAG_S, -_YAW_SPEED_RAD_S, _YAW_SPEED_RAD_S)
        tilt = clamped(tilt / LAG_S, -_TILT_SPEED_RAD_S, _TILT_SPEED_RAD_S)
        jaw_speed = _JAW_SPEED_MM_S / self._length
        jaw = clamped((first / LAG_S + second / LAG_S) / 2, -jaw_speed, jaw_speed)
        self._velocity = (x, y, z, yaw, tilt, jaw, jaw)
        speed = math.hypot(x, y, z) + math.hypot(yaw, tilt) * self._half_gap_mm
        self.travel_mm = (speed + abs(jaw) * self._length) / TICKS_PER_SECOND

    def glide(self) -> None:
        """Move for one tick through empty air, where the motors' answer is known without solving."""
        if self.travel_mm:
            moves = zip(self._joints, self._velocity, strict=True)
            self._move_to([joint + speed / TICKS_PER_SECOND for joint, speed in moves])
            self._mechanism.set_joints(self._joints, self._velocity)

    def drive(self) -> None:
        """Set the motors for the substeps of one tick."""
        self._mechanism.set_motors(self._velocity, self._push_force_n, self._settings.grip_force_n)

    def sense(self) -> None:
        """Read back where the substeps left the joints."""
        self._move_to(self._mechanism.joints())

    def _move_to(self, joints: Joints) -> None:
        x, y, z, yaw, tilt, first, second = self._joints = joints
        length = self._length
        self.state = PincherCommand(x, y, z, math.degrees(yaw), (first + second) * length, math.degrees(tilt))
        along_x, along_y, along_z = self.state.axis
        self._hinge = (x + along_x * length, y + along_y * length, z + along_z * length)

    def _target_joints(self, command: PincherCommand, yaw_now: float) -> Joints:
        """Return the joint positions that a command asks for, kept within the pincher's reach."""
        settings, heading = self._settings, math.radians(command.yaw_deg)
        if settings.level:
            yaw, tilt = yaw_now + math.remainder(heading - yaw_now, math.tau), math.radians(LEVEL_DEG)
        else:  # The jaws are alike, so the nearer of the two opposite headings will do.
            yaw = yaw_now + math.remainder(heading - yaw_now, math.pi)
            tilt = math.radians(clamped(command.tilt_deg, -MAX_TILT_DEG, MAX_TILT_DEG))
            tilt *= round(math.cos(yaw - heading))  # Either heading must lean the same way.
        lowest = LOWEST_TIP_MM + _TIP_HALF_WIDTH_MM * abs(math.sin(tilt))
        jaw = clamped(command.gap_mm, 0, settings.gap_mm) / 2 / self._length
        x, y = clamped(command.x, -REACH_MM, REACH_MM), clamped(command.y, -REACH_MM, REACH_MM)
        return (x, y, clamped(command.z, lowest, settings.reach_mm), yaw, tilt, jaw, jaw)


def _capped(x: float, y: float, z: float, limit: float) -> Vector:
    size = math.hypot(x, y, z)
    scale = limit / size if size > limit else 1
    return x * scale, y * scale, z * scale


def tongs(width_mm: float) -> Shape:
    """Return a jaw for a level pincher, whose pad lies flat on a block of this width.

    The usual jaw would touch a wide block only at its edge, and the block would droop.
    """
    lean = width_mm / 2 / _TONGS_MM
    # These are the distance from the middle, the height and the breadth at each bend, from tip to hinge.
    bends = [
        (0, -_TONGS_MM, 12),
        (_PAD_MM * lean, _PAD_MM - _TONGS_MM, 7),
        (6 + _PAD_MM * lean, -40, 9),
        (-1, 1, 0),
    ]
    parts = []
    for (y, z, breadth), (next_y, next_z, _) in pairwise(bends):
        angle = math.atan2(y - next_y, next_z - z)
        out_y, out_z = _TONGS_THICKNESS_MM / 2 * math.cos(angle), _TONGS_THICKNESS_MM / 2 * math.sin(angle)
        parts.append(
            Box(
                size=(breadth, _TONGS_THICKNESS_MM, math.hypot(next_y - y, next_z - z)),
                centre=(0, (y + next_y) / 2 + out_y, (z + next_z) / 2 + out_z),
                rotation=from_degrees(math.degrees(angle), 0, 0),
            )
        )
    return Shape(parts=tuple(parts))
