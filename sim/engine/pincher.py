"""The pincher: two hinged jaws on a carriage that stands in for the hand. It holds by friction alone."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from sim.engine.bodies import surface
from sim.engine.bullet import UNITS_PER_GRAM, UNITS_PER_MM, UNITS_PER_NEWTON, Client, pybullet
from sim.engine.geometry import ORIGIN, UNTURNED, Array, Vector, capped, clamped, from_degrees, vector
from sim.engine.layout import TICKS_PER_SECOND, Layout, PincherBuild

MAX_GAP_MM = 22.0
LOWEST_TIP_MM = 0.3  # the hand stops short of the table
REACH_MM = 400.0
JAW_LINKS = (4, 5)

_HIGHEST_TIP_MM = 320.0  # a piece dropped from higher could pass through a part of the dragon
_GAIN_PER_S = 24.0  # each tick closes 40% of the remaining distance
_TURN_SPEED_RAD_S = 7.0
_JAW_SPEED_MM_S = 28.0
_TURN_LEVER_MM = 30.0
# Near the pieces' own masses, since the solver converges slowly across a large ratio.
_LINK_MASS = 2.0 * UNITS_PER_GRAM
_JOINTS = range(6)

Coordinate = Annotated[float, Field(ge=-1e4, le=1e4)]


class Command(NamedTuple):
    """Where the hand wants the pincher. The only way that a mouse, bot or replay acts on a world."""

    x: Coordinate  # of the point between the tips, in mm
    y: Coordinate
    z: Coordinate
    yaw_deg: Coordinate  # the heading of a limb that the jaws would straddle
    gap_mm: Coordinate  # between the tips; 0 squeezes

    @property
    def tip(self) -> Vector:
        return (self.x, self.y, self.z)

    @property
    def squeezes(self) -> bool:
        return self.gap_mm <= 0

    def rounded(self) -> "Command":
        """To a hundredth, which no hand can feel and a recording stores exactly in few bytes."""
        return Command(*(round(value * 100) / 100 for value in self))


class Pincher:
    """Follows commands through motors of capped speed and force, so it lags, stalls and slips."""

    def __init__(self, client: Client, layout: Layout, build: PincherBuild, jaw: int, start: Command) -> None:
        self._client = client
        self._build = build
        self._length = -float(layout.shapes[build.shape].corners()[:, 2].min())
        self.body = self._assemble(jaw)
        for link in JAW_LINKS:
            client.changeDynamics(
                self.body, link, frictionAnchor=True, **surface(layout.materials[build.material])
            )
        # Joints in our units: x, y, z in mm, then yaw and the two jaws in radians.
        self._scale = np.array([UNITS_PER_MM] * 3 + [1.0] * 3)
        self._joints = self._wanted(start, math.radians(start.yaw_deg))
        self._velocity = np.zeros(6)
        self._place()

    @property
    def state(self) -> Command:
        """Where the pincher really is."""
        gap = (self._joints[4] + self._joints[5]) * self._length
        return Command(*vector(self._joints), math.degrees(self._joints[3]), float(gap))

    @property
    def travel_mm(self) -> float:
        """The farthest that any point of the tips moves in the coming tick."""
        speed = math.hypot(*self._velocity[:3]) + abs(self._velocity[3]) * MAX_GAP_MM / 2
        return float(speed + abs(self._velocity[4]) * self._length) / TICKS_PER_SECOND

    def bounds(self, margin_mm: float) -> tuple[Array, Array]:
        """A box round the whole pincher, in mm."""
        side = MAX_GAP_MM / 2 + 6 + margin_mm
        tip = self._joints[:3]
        return tip - np.array([side, side, margin_mm]), tip + np.array([side, side, self._length + side])

    def jaw_poses(self) -> Array:
        x, y, z, yaw, first, second = self._joints.tolist()
        hinge = (x, y, z + self._length)
        return np.array(
            [
                hinge + from_degrees(math.degrees(first), 0, math.degrees(yaw)),
                hinge + from_degrees(math.degrees(second), 0, math.degrees(yaw) + 180),
            ]
        )

    def steer(self, command: Command | None) -> None:
        """Choose the speeds for the coming tick. With no command, the pincher holds where it is."""
        error = self._wanted(command or self.state, self._joints[3]) - self._joints
        error[np.abs(error) < 1e-5] = 0  # arrive in the end, so that a still hand records nothing
        velocity = error * _GAIN_PER_S
        build = self._build
        braking = math.sqrt(build.acceleration_mm_s2 * math.hypot(*error[:3]))
        wanted = capped(velocity[:3], min(build.speed_mm_s, braking))
        change = capped(wanted - self._velocity[:3], build.acceleration_mm_s2 / TICKS_PER_SECOND)
        velocity[:3] = self._velocity[:3] + change
        velocity[3] = clamped(velocity[3], -_TURN_SPEED_RAD_S, _TURN_SPEED_RAD_S)
        jaw_speed = _JAW_SPEED_MM_S / self._length
        velocity[4:] = clamped((velocity[4] + velocity[5]) / 2, -jaw_speed, jaw_speed)
        self._velocity = velocity

    def glide(self) -> None:
        """Move for one tick through empty air, where the motors' answer is known without solving."""
        if self._velocity.any():
            self._joints = self._joints + self._velocity / TICKS_PER_SECOND
            self._place()

    def drive(self) -> None:
        """Set the motors for the physics steps of one tick."""
        push = self._build.push_force_n * UNITS_PER_NEWTON
        turn = push * _TURN_LEVER_MM * UNITS_PER_MM
        grip = self._build.grip_force_n * UNITS_PER_NEWTON * self._length * UNITS_PER_MM
        self._client.setJointMotorControlArray(
            self.body,
            _JOINTS,
            pybullet.VELOCITY_CONTROL,
            targetVelocities=(self._velocity * self._scale).tolist(),
            forces=[push, push, push, turn, grip, grip],
        )

    def sense(self) -> None:
        """Read back where the physics steps left the joints."""
        states = self._client.getJointStates(self.body, _JOINTS)
        self._joints = np.array([state[0] for state in states]) / self._scale

    def _wanted(self, command: Command, yaw_now: float) -> Array:
        # The jaws are alike, so the nearer of the two opposite headings will do.
        yaw = yaw_now + math.remainder(math.radians(command.yaw_deg) - yaw_now, math.pi)
        jaw = clamped(command.gap_mm, 0, MAX_GAP_MM) / 2 / self._length
        x, y = clamped(command.x, -REACH_MM, REACH_MM), clamped(command.y, -REACH_MM, REACH_MM)
        return np.array([x, y, clamped(command.z, LOWEST_TIP_MM, _HIGHEST_TIP_MM), yaw, jaw, jaw])

    def _place(self) -> None:
        places, speeds = self._joints * self._scale, self._velocity * self._scale
        for joint in _JOINTS:
            self._client.resetJointState(self.body, joint, places[joint], speeds[joint])

    def _assemble(self, jaw: int) -> int:
        client = self._client
        length = self._length * UNITS_PER_MM
        hinge = (0, 0, length)
        body: int = client.createMultiBody(
            0,
            linkMasses=[_LINK_MASS] * 6,
            linkCollisionShapeIndices=[-1] * 4 + [jaw] * 2,
            linkVisualShapeIndices=[-1] * 6,
            linkPositions=[ORIGIN] * 4 + [hinge] * 2,
            linkOrientations=[UNTURNED] * 5 + [(0, 0, 1, 0)],
            linkInertialFramePositions=[ORIGIN] * 6,
            linkInertialFrameOrientations=[UNTURNED] * 6,
            linkParentIndices=[0, 1, 2, 3, 4, 4],
            linkJointTypes=[pybullet.JOINT_PRISMATIC] * 3 + [pybullet.JOINT_REVOLUTE] * 3,
            linkJointAxis=[(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 1), (1, 0, 0), (1, 0, 0)],
        )
        for link in _JOINTS:
            swing = _LINK_MASS * (length**2 if link in JAW_LINKS else 1)
            client.changeDynamics(body, link, localInertiaDiagonal=[swing, _LINK_MASS, _LINK_MASS])
        # Geared, the jaws close on the middle; otherwise the pair would flop to one side.
        first, second = JAW_LINKS
        gear = client.createConstraint(
            body, first, body, second, pybullet.JOINT_GEAR, (1, 0, 0), ORIGIN, ORIGIN
        )
        client.changeConstraint(gear, gearRatio=-1, maxForce=1e9, erp=0.2)
        return body
