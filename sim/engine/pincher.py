"""The pincher: two hinged jaws on a carriage that stands in for the hand. It holds by friction alone."""

import math

import numpy as np

from sim.engine.backend import Mechanism
from sim.engine.geometry import Array, Vector, capped, clamped, from_degrees, vector
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, PincherSettings

MAX_GAP_MM = 22.0
MAX_TILT_DEG = 60.0
LOWEST_TIP_MM = 0.3  # The hand stops this far short of the table.
REACH_MM = 400.0
LAG_S = 1 / 36  # The pincher trails a moving hand by this time, closing 60% of the distance in each tick.

_HIGHEST_TIP_MM = 320.0  # A piece dropped from higher could pass through a thin fixed part.
_YAW_SPEED_RAD_S = 7.0
_TILT_SPEED_RAD_S = 4.0
_TIP_HALF_WIDTH_MM = 2.5
_JAW_SPEED_MM_S = 28.0


class Pincher:
    """Follows commands through motors of capped speed and force, so it lags, stalls and slips."""

    def __init__(
        self, mechanism: Mechanism, settings: PincherSettings, jaw_length_mm: float, start: PincherCommand
    ) -> None:
        self._mechanism = mechanism
        self._settings = settings
        self._length = jaw_length_mm
        self._joints = self._target_joints(start, math.radians(start.yaw_deg))
        self._velocity = np.zeros(7)
        mechanism.set_joints(self._joints, self._velocity)

    @property
    def state(self) -> PincherCommand:
        """The pincher's actual position, heading, gap and tilt, which lag behind its command."""
        x, y, z, yaw, tilt, first, second = self._joints.tolist()
        return PincherCommand(x, y, z, math.degrees(yaw), (first + second) * self._length, math.degrees(tilt))

    @property
    def travel_mm(self) -> float:
        """The farthest that any point of the tips moves in the coming tick."""
        speed = math.hypot(*self._velocity[:3]) + math.hypot(*self._velocity[3:5]) * MAX_GAP_MM / 2
        return float(speed + abs(self._velocity[5]) * self._length) / TICKS_PER_SECOND

    def distance_mm(self, command: PincherCommand) -> float:
        """Return how far the tips must go to obey a command: by shifting or by turning, whichever is more."""
        error = self._target_joints(command, self._joints[3]) - self._joints
        return max(math.hypot(*error[:3]), math.hypot(*error[3:5]) * MAX_GAP_MM / 2)

    def bounds(self, margin_mm: float) -> tuple[Array, Array]:
        """Return the low and high corners of a box round the whole pincher and a margin, in mm."""
        side = MAX_GAP_MM / 2 + 6 + margin_mm
        ends = np.array([self._joints[:3], self._hinge()])
        return ends.min(axis=0) - (side, side, margin_mm + _TIP_HALF_WIDTH_MM), ends.max(axis=0) + side

    def jaw_poses(self) -> Array:
        """Return the pose of each jaw, whose origin is at the hinge."""
        yaw, tilt, first, second = np.degrees(self._joints[3:]).tolist()
        hinge = self._hinge()
        return np.array(
            [hinge + from_degrees(first, tilt, yaw), hinge + from_degrees(second, -tilt, yaw + 180)]
        )

    def steer(self, command: PincherCommand | None) -> None:
        """Choose the speeds for the coming tick. With no command, the pincher holds where it is."""
        error = self._target_joints(command or self.state, self._joints[3]) - self._joints
        error[np.abs(error) < 1e-5] = 0  # It must arrive in the end, so that a still hand records nothing.
        velocity = error / LAG_S
        settings = self._settings
        braking = math.sqrt(settings.acceleration_mm_s2 * math.hypot(*error[:3]))
        wanted = capped(velocity[:3], min(settings.speed_mm_s, braking))
        change = capped(wanted - self._velocity[:3], settings.acceleration_mm_s2 / TICKS_PER_SECOND)
        velocity[:3] = self._velocity[:3] + change
        velocity[3] = clamped(velocity[3], -_YAW_SPEED_RAD_S, _YAW_SPEED_RAD_S)
        velocity[4] = clamped(velocity[4], -_TILT_SPEED_RAD_S, _TILT_SPEED_RAD_S)
        jaw_speed = _JAW_SPEED_MM_S / self._length
        velocity[5:] = clamped((velocity[5] + velocity[6]) / 2, -jaw_speed, jaw_speed)
        self._velocity = velocity

    def glide(self) -> None:
        """Move for one tick through empty air, where the motors' answer is known without solving."""
        if self._velocity.any():
            self._joints = self._joints + self._velocity / TICKS_PER_SECOND
            self._mechanism.set_joints(self._joints, self._velocity)

    def drive(self) -> None:
        """Set the motors for the substeps of one tick."""
        self._mechanism.set_motors(self._velocity, self._settings.push_force_n, self._settings.grip_force_n)

    def sense(self) -> None:
        """Read back where the substeps left the joints."""
        self._joints = self._mechanism.joints()

    def _hinge(self) -> Vector:
        return vector(self._joints[:3] + np.multiply(self.state.axis, self._length))

    def _target_joints(self, command: PincherCommand, yaw_now: float) -> Array:
        """Return the joint positions that a command asks for, kept within the pincher's reach."""
        # The jaws are alike, so the nearer of the two opposite headings will do.
        yaw = yaw_now + math.remainder(math.radians(command.yaw_deg) - yaw_now, math.pi)
        tilt = math.radians(clamped(command.tilt_deg, -MAX_TILT_DEG, MAX_TILT_DEG))
        tilt *= round(math.cos(yaw - math.radians(command.yaw_deg)))  # Either heading must lean the same way.
        lowest = LOWEST_TIP_MM + _TIP_HALF_WIDTH_MM * abs(math.sin(tilt))
        jaw = clamped(command.gap_mm, 0, MAX_GAP_MM) / 2 / self._length
        x, y = clamped(command.x, -REACH_MM, REACH_MM), clamped(command.y, -REACH_MM, REACH_MM)
        return np.array([x, y, clamped(command.z, lowest, _HIGHEST_TIP_MM), yaw, tilt, jaw, jaw])
